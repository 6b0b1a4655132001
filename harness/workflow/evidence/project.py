"""What a work tree has to test, and the command that tests its own code."""

from __future__ import annotations

import shlex
from pathlib import Path

from harness.base import disk
from harness.guard.effects.model import UNKNOWN
from harness.guard.runs.command_line import steps_of
from harness.guard.runs.suites import TEST_FOLDERS, Suite, files_with_tests, suite_of, suites_in
from harness.text.runners import NODE, PYTHON, RUNNERS, may_run_tests
from harness.workflow.changes import changed_since, untracked
from harness.workflow.evidence.own_code import Foreign, foreign_code, json_object
from harness.workflow.evidence.records import Record
from harness.workspace.branches import fork_point
from harness.workspace.detect import TEST_FILE, commands
from harness.workspace.repository import Repository

PYTEST_RAN_NOTHING = (4, 5)  # its exit codes for a wrong argument, and for no test found
# These may be pointed at the tests, but do not run them.
NO_TEST_RUNNERS = frozenset(
    "ruff mypy pyright flake8 pylint black isort compileall py_compile eslint prettier biome tsc shellcheck rubocop"
    " gofmt vet clippy pip git ls cat grep find echo true".split()
)
PROSE = (".md", ".rst", ".adoc", ".bounded", "LICENSE")


def _as_its_project_has_it(suite: Suite) -> Suite:
    """Playwright's tests are the usual suite where `npm test` runs just them."""
    if suite.name not in RUNNERS or UNKNOWN in suite.folder:
        return suite
    scripts = json_object(f"{suite.folder}/package.json").get("scripts")
    script = scripts.get("test") if isinstance(scripts, dict) else None
    names = {own.name for own in suites_in(script, suite.folder)} if isinstance(script, str) else set()
    return suite._replace(name="") if names == {suite.name} else suite


class Project:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository = repository.waiting()
        self.names = repository.files()
        self.tests = [f"{repository.root}/{name}" for name in files_with_tests(self.names)]
        self.command = " && ".join(commands(Path(repository.root), self.names).get("Test", ()))
        self.suites = suites_in(self.command, repository.root)

    @property
    def has_tests(self) -> bool:
        """A Python manifest may name pytest before there is any test. Those that the branch removed still count."""
        has_suite = any(suite.family != PYTHON for suite in self.suites)
        return bool(self.tests or has_suite or files_with_tests(self.changes()))

    def changes(self) -> list[str]:
        """The files that the branch has added, changed or removed."""
        base = fork_point(self.repository)
        return changed_since(self.repository, base) + untracked(self.repository) if base else []

    def changes_only_prose(self) -> bool:
        names = self.changes()
        if self.repository.checkout().is_protected:  # its own commits are not among them
            return False
        return bool(names) and all(name.endswith(PROSE) and TEST_FOLDERS.isdisjoint(name.split("/")) for name in names)

    def foreign_code(self, command: str, folder: str) -> Foreign | None:
        """What a shell line would import from another checkout. One that names no known runner may run any."""
        steps = steps_of(command, folder, self.repository.workspace.env)
        return foreign_code(self.repository, self.names, list(filter(suite_of, steps)) or steps[-1:])

    def on_own_code(self, command: str) -> str:
        """A line for the root, with the import path that makes Python take this tree's packages."""
        found = self.foreign_code(command, self.repository.root)
        if not found or not found.python_path:
            return command
        setting = f"PYTHONPATH={shlex.quote(found.python_path)}"
        return f"export {setting} && {command}" if "&&" in command else f"{setting} {command}"

    def suites_of(self, run: Record) -> list[Suite]:
        """The suites of a run, as if it had been in this work tree."""
        root = self.repository.root
        suites = suites_in(run.command, str(Path(run.root, run.folder).resolve()))
        return [_as_its_project_has_it(suite._replace(folder=root + suite.folder[len(run.root) :])) for suite in suites]

    def is_covered_by(self, runs: list[Record]) -> bool:
        """Whether the runs, taken together, are of all the tests."""
        ran = [suite for run in runs for suite in self.suites_of(run)]
        if any(not self.suites_of(run) and self._may_be_all(run) for run in runs):
            return True
        if not self.has_tests:
            return bool(runs)
        wanted = self.suites or [
            suite._replace(folder=self.repository.root, paths=[], is_narrowed=False) for suite in ran
        ]
        covered = [any(suite.covers(other, self.tests) for suite in ran) for other in wanted]
        return all(covered) if self.suites else any(covered)

    def _may_be_all(self, run: Record) -> bool:
        """Whether a command that we cannot read, such as a script or a container, stands for the project's own."""
        if not self.has_tests:
            return True
        steps = steps_of(run.command, self.repository.root, {})
        words = [
            word for step in steps if NO_TEST_RUNNERS.isdisjoint(map(disk.name, step.words[:3])) for word in step.words
        ]
        test_files = {name for name in map(disk.name, self.tests) if TEST_FILE.fullmatch(name.lower())}
        if set() < test_files.intersection(map(disk.name, words)) < test_files:  # as in `python tests/test_a.py`
            return False
        if run.counts.get("passed"):
            return True
        if may_run_tests(run.command):  # a runner that was told to run nothing
            return False
        is_own_script = not set(map(disk.name, self.names)).isdisjoint(map(disk.name, words[:2]))
        is_own_check = is_own_script or not {"ci", "verify", "spec"}.isdisjoint(words)
        return any("test" in word for word in words) or (is_own_check and not self.suites)

    def is_made_good(self, failed: Record, passed: Record) -> bool:
        """Whether a later run has passed all the tests of one that failed."""
        old, new = self.suites_of(failed), self.suites_of(passed)
        real = [suite for suite in old if failed.counts.get("failed") or self._exists(suite, failed)]
        return bool(old and new) and all(any(suite.covers(other, self.tests) for suite in new) for other in real)

    def _exists(self, suite: Suite, failed: Record) -> bool:
        """False for a wrong guess, such as a script that the project lacks. No later run could make that good."""
        if suite.family == PYTHON:
            return failed.exit_code not in PYTEST_RAN_NOTHING and any(path.endswith(".py") for path in self.tests)
        if suite.family == NODE and not suite.is_narrowed and suite.name not in RUNNERS:
            manifests = [f"{self.repository.root}/{name}" for name in self.names if disk.name(name) == "package.json"]
            return not suite.name or any(f'"{suite.name}"' in disk.read_text(path) for path in manifests)
        return True

    def in_own_environment(self) -> str:
        """The test command, with the Python of the tree's own virtual environment, unless a fit one is active."""
        pythons = [f"{name}/bin/python" for name in (".venv", "venv")]
        python = next((path for path in pythons if Path(self.repository.root, path).exists()), "")
        if not python or not self.command.startswith("python3 "):
            return self.command
        is_active = self.repository.workspace.env.get("VIRTUAL_ENV")
        if is_active and not self.foreign_code(self.command, self.repository.root):
            return self.command
        return python + self.command[len("python3") :]
