"""Which tests a command runs: a whole suite, or a choice from it."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from harness.base import disk
from harness.guard.effects.model import UNKNOWN
from harness.guard.runs.command_line import Step, steps_of
from harness.text import runners
from harness.text.runners import ANY, NODE, PYTHON, RUNNERS, SCRIPT, TEST_TASKS
from harness.workspace.detect import SOURCE, TEST_FILE

EXTENSIONS = {PYTHON: (".py",), NODE: ("js", "jsx", "ts", "tsx"), "go": (".go",), "cargo": (".rs",)}
TARGET = re.compile(r"(?:--)?tests?(?:[:_-].+)?|nextest|check")
FOLDER_OPTIONS = ("-C", "--prefix", "--dir", "--cwd", "--directory")
VALUED = frozenset(
    "-n -p -W -j -c -o --tb --maxfail --cov --cov-report --durations --timeout -timeout -count --color --reporter"
    " --test-reporter --config --maxWorkers --junitxml --test-dir --features --dist --log-level --import-mode"
    " --workers --retries --max-failures --repeat-each --trace --browser".split()
)
FILLERS = ("run", "run-script", "discover", "--")
TEST_FOLDERS = frozenset("test tests spec __tests__".split())
NOT_SUITES = frozenset("example examples docs fixtures testdata vendor third_party node_modules".split())


class Suite(NamedTuple):
    family: str
    name: str  # empty for the usual one; else such as `test:e2e`
    folder: str
    paths: list[str]  # what it was limited to, as seen from `folder`
    is_narrowed: bool  # by an option

    def is_kin(self, other: Suite) -> bool:
        return self.family == other.family or ANY in (self.family, other.family)

    def covers(self, other: Suite, tests: list[str]) -> bool:
        """Whether it runs all that `other` does. `tests` has the paths of the tree's test files."""
        if self == other:
            return True
        if self.is_narrowed or not self.is_kin(other) or self.name != other.name:
            return False
        if not self.paths and disk.within(other.folder, self.folder) and (other.family != ANY or self.family == ANY):
            return True
        theirs = other.files(tests)
        return theirs <= self.files(tests) if theirs else not self.paths and self.folder == other.folder

    def files(self, tests: list[str]) -> set[str]:
        places = [os.path.normpath(os.path.join(self.folder, path)) for path in self.paths] or [self.folder]
        own = [path for path in tests if path.endswith(EXTENSIONS.get(self.family, ""))]
        return {path for path in own if any(disk.within(path, place) for place in places)}


def files_with_tests(names: list[str]) -> list[str]:
    found = []
    for name in filter(SOURCE.search, names):
        *folders, file = name.lower().split("/")
        if NOT_SUITES.isdisjoint(folders) and (TEST_FILE.fullmatch(file) or not TEST_FOLDERS.isdisjoint(folders)):
            found.append(name)
    return found


def suites_in(command: str, folder: str) -> list[Suite]:
    return list(filter(None, map(suite_of, steps_of(command, folder, {}))))


def hidden_status(steps: list[Step]) -> str:
    """Why a line's exit code is not that of its tests; empty if it is."""
    return next((f"{step.hidden_by} hid its exit code" for step in steps if step.hidden_by and suite_of(step)), "")


def hidden_failures(steps: list[Step], counts: dict[str, int]) -> str:
    """Why a line that exited 0 has not passed; empty if it has. A script can drop its runner's exit code."""
    suites = list(filter(None, map(suite_of, steps)))
    is_scripted = not suites or any(suite.family in (ANY, NODE) for suite in suites)
    has_failures = counts.get("failed") or counts.get("packages failed")
    return "it exited 0, but its output reports failed tests" if is_scripted and has_failures else ""


def suite_of(step: Step) -> Suite | None:
    """None for a command that is not known to run tests."""
    words = step.words
    if re.fullmatch(r"python[\d.]*", step.program):
        words = words[words.index("-m") + 1 :] if "-m" in words[:4] else words[1:]
        words = words[words.index("-m") + 1 :] if words[:1] == ["coverage"] and "-m" in words else words
    if not words:
        return None
    path, *arguments = runners.without_package_manager(words)
    program = runners.program_of(path)
    if runners.only_runs_tests(program) or runners.is_test_script(path):
        return _read(program, "", arguments, step)
    return _target_of(program, arguments, step) if program in RUNNERS else None


def _target_of(tool: str, arguments: list[str], step: Step) -> Suite | None:
    family = RUNNERS[tool].family
    target = next(filter(TARGET.fullmatch, arguments), "")
    if not target or (target == "check" and family != ANY) or (tool == "node" and target != "--test"):
        return None
    at = arguments.index(target)
    if not {"install", "add", "i", "remove", "build", "vet"}.isdisjoint(arguments[:at]):
        return None
    rest = [word for word in arguments[:at] if word != "clean"] + arguments[at + 1 :]
    return _read(tool, "" if target in TEST_TASKS else target, rest, step)


def _read(program: str, name: str, arguments: list[str], step: Step) -> Suite | None:
    arguments = [*arguments, *step.env.get("PYTEST_ADDOPTS", "").split()]
    if runners.runs_nothing(program, arguments):
        return None
    runner = RUNNERS.get(program, SCRIPT)
    if runner.family == PYTHON and "-m" in arguments:  # the usual run may leave those out
        name = "marked"
    if runner.family == "go":  # with no package, it tests only the folder's own
        is_recursive = "./..." in arguments or "-r" in arguments
        arguments = [word for word in arguments if word != "./..."] if is_recursive else [*arguments, UNKNOWN]
    folder, paths = _places(arguments, step.folder)
    return Suite(runner.family, name or runner.suite, folder, paths, runners.is_narrowed(program, arguments))


def _places(arguments: list[str], folder: str) -> tuple[str, list[str]]:
    """The folder that it runs in, and the words that are neither options nor their values."""
    paths, words = [], iter(arguments)
    for word in words:
        option, has_value, value = word.partition("=")
        if option in FOLDER_OPTIONS:
            folder = os.path.normpath(os.path.join(folder, value if has_value else next(words, "")))
        elif word in VALUED:
            next(words, "")
        elif not word.startswith("-") and word not in (*FILLERS, "."):
            paths.append(word)
    return folder, paths
