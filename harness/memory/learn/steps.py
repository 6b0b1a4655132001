"""A command line as the steps that matter to memory: what builds, tests, lints, runs or sets up."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from harness import LimitError
from harness.guard.shell.nodes import Simple, Statement
from harness.guard.shell.parser import parse

NODE = ("npm", "pnpm", "yarn", "bun")
RUNNERS = {"make": "Makefile", "just": "justfile", **dict.fromkeys(NODE, "package.json")}
MANIFESTS = {"cargo": "Cargo.toml", "go": "go.mod", "mvn": "pom.xml"}
BUILDERS = {*RUNNERS, *MANIFESTS, *"mise task gradle gradlew mvnw dotnet swift mix deno rake rails zig flutter".split()}
INSTALLERS = {*BUILDERS, *"pip pip3 uv poetry bundle composer brew apt apt-get prisma alembic playwright".split()}
SETUP = {*"install i ci add sync generate codegen migrate upgrade tidy download setup bootstrap clean up".split()}
KINDS = {
    "Test": "test tests pytest unittest jest vitest rspec phpunit tox nox ctest nextest e2e",
    "Lint": "lint ruff mypy pyright eslint flake8 clippy vet golangci shellcheck rubocop typecheck check tsc biome",
    "Format": "fmt format prettier black",
    "Build": "build compile package",
    "Run": "dev start serve runserver",
}
KIND_OF = {name: kind for kind, names in KINDS.items() for name in names.split()}
WRAPPERS = {"uv run", "poetry run", "pipenv run", "bundle exec", "pnpm exec", "python -m", "python3 -m"}
INTERPRETERS = ("bash", "sh", "python", "python3", "node", "npx", "bunx")
PROGRAMS = {*INSTALLERS, *KIND_OF, *INTERPRETERS, *"pipenv docker source export . timeout golangci-lint".split()}
NOISE = ("-v", "-vv", "-q", "--verbose", "--quiet", "--silent", "-x")
UNKNOWN = "\0"  # stands for what only the shell could work out
LONGEST_COMMAND = 400


class Step(NamedTuple):
    kind: str  # one of KINDS, "Setup", or empty
    program: str
    words: tuple[str, ...]
    operands: tuple[str, ...]  # what follows the task's name
    prefix: str  # its folder and variables, as shell
    needs: tuple[tuple[str, str], ...]
    is_proven: bool  # whether the line would have failed with it

    @property
    def text(self) -> str:
        return self.prefix + shlex.join(self.words)


class Task(NamedTuple):
    """What a program is asked to do, such as `lint` in `npm run lint src`."""

    program: str
    name: str
    operands: list[str]
    needs: list[tuple[str, str]]  # each a path, and a word that the file must hold


@lru_cache(maxsize=8192)
def steps_of(command: str, folder: str) -> tuple[Step, ...]:
    """The steps of a command line that was run in `folder`, which is relative to the work tree."""
    steps = []
    for simple, is_proven in _simple_commands(command):
        words = [UNKNOWN if word.literal is None else word.literal for word in simple.words]
        if words[0] == "cd":
            folder = posixpath.normpath(posixpath.join(folder, words[-1] if words[1:] else "~"))
            continue
        prefix = _prefix(simple, folder)
        is_repeatable = not folder.startswith(("/", "..", "~")) and UNKNOWN not in "".join([prefix, *words])
        if is_repeatable and (step := _step(words, folder, prefix, is_proven)):
            steps.append(step)
    return tuple(steps)


def _simple_commands(command: str) -> Iterator[tuple[Simple, bool]]:
    """The first command of each pipeline, and whether the line would have failed with it."""
    if len(command) > LONGEST_COMMAND or "[REDACTED" in command.upper():
        return
    try:
        body = parse(command)
    except LimitError:
        return
    for statement in body:
        for index, pipeline in enumerate(statement.pipelines):
            first = pipeline.commands[0]
            if isinstance(first, Simple) and first.words:
                yield first, statement is body[-1] and _fails_with(statement, index)


def _fails_with(statement: Statement, index: int) -> bool:
    """Whether the statement fails when the first command of that pipeline does."""
    pipeline = statement.pipelines[index]
    has_fallback = any(later.joiner == "||" for later in statement.pipelines[index:])
    return len(pipeline.commands) == 1 and not (has_fallback or statement.background or pipeline.negated)


def _prefix(simple: Simple, folder: str) -> str:
    prefix = "" if folder == "." else f"cd {shlex.quote(folder)} && "
    for assignment in simple.assignments:
        value = "".join(getattr(part, "value", UNKNOWN) for part in assignment.value.parts)
        prefix += f"{assignment.name}={shlex.quote(value)} "
    return prefix


def _step(words: list[str], folder: str, prefix: str, is_proven: bool) -> Step | None:
    words = _telling_words(words)
    task = _task(words, folder) if words else None
    if not task:
        return None
    needs = [(posixpath.normpath(f"{folder}/{path}"), word) for path, word in task.needs]
    if folder != ".":
        needs.append((folder, ""))
    return Step(_kind(task), task.program, tuple(words), tuple(task.operands), prefix, tuple(needs), is_proven)


def _telling_words(words: list[str]) -> list[str]:
    """The command without `timeout` and the options for verbosity. Empty for one that does no work."""
    if words[0] == "timeout":
        words = words[2:]
    if not words or words[0] in ("test", "[") or {"--help", "--version", "-h"} & {*words}:
        return []
    return [word for word in words if word not in NOISE] or words


def _task(words: list[str], folder: str) -> Task | None:
    """The task of a project's script, of a program that we know, or of whatever a wrapper runs."""
    path, *operands = inner = _unwrapped(words)
    program, is_script = posixpath.basename(path), _is_script(path)
    if path.startswith(("-", "/tmp/")) or not (is_script or program in PROGRAMS or inner != words):
        return None
    needs = [(path, "")] if is_script and not path.startswith("/") else []
    name, operands = _subcommand(program, operands)
    if name is None:
        return Task(program, path if is_script else program, operands, needs)
    return Task(program, name, operands, needs + _manifest_needs(program, name, words, folder))


def _unwrapped(words: list[str]) -> list[str]:
    while words[2:] and f"{posixpath.basename(words[0])} {words[1]}" in WRAPPERS:
        words = words[2:]
    return words[1:] if words[1:] and words[0] in INTERPRETERS else words


def _is_script(path: str) -> bool:
    return ("/" in path or path.endswith((".sh", ".py", ".js"))) and "bin/" not in path


def _subcommand(program: str, operands: list[str]) -> tuple[str | None, list[str]]:
    """The word that names the program's task, if it takes one, and the operands after it."""
    if program in INSTALLERS or program == "manage.py":
        if operands[:1] == ["run"] and operands[1:]:
            operands = operands[1:]
        return operands[0] if operands else "build", operands[1:]
    if program == "ruff" and operands[:1] in (["check"], ["format"]):
        return operands[0], operands[1:]
    return None, operands


def _manifest_needs(program: str, task: str, words: list[str], folder: str) -> list[tuple[str, str]]:
    if program in RUNNERS and not task.startswith("-") and task not in SETUP:
        is_named_there = words[1:] and words[:2] != ["bun", "test"]
        return [(RUNNERS[program], task if is_named_there else "")]
    return [(MANIFESTS[program], "")] if program in MANIFESTS and folder == "." else []


def _kind(task: Task) -> str:
    names = re.split(r"[\W_]+", task.name)
    starts_services = task.program == "docker" and {"up", "start"} & {*task.operands}
    is_setup = SETUP & {*names} or starts_services or task.program in ("source", ".", "export")
    return next((KIND_OF[name] for name in names if name in KIND_OF), "Setup" if is_setup else "")
