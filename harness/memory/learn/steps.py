"""A command line as its steps, and what each is for: to build, test, lint, run, set up, or only to look."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from harness import LimitError
from harness.guard.effects.model import UNKNOWN
from harness.guard.runs.command_line import step_of
from harness.guard.shell.exit_status import ExitStatus
from harness.guard.shell.nodes import Parameter, Pipeline, Simple, Text, Word
from harness.guard.shell.parser import parse
from harness.memory.backlog import Event
from harness.text import ELLIPSIS, runners
from harness.text.command_text import VIEWERS
from harness.text.redact import is_redacted

if TYPE_CHECKING:
    from harness.guard.shell.nodes import Part

NODE = ("npm", "pnpm", "yarn", "bun")
TASK_FILES = {"make": "Makefile", "just": "justfile", **dict.fromkeys(NODE, "package.json")}
MANIFESTS = {"cargo": "Cargo.toml", "go": "go.mod", "mvn": "pom.xml"}
BUILDERS = {
    *TASK_FILES,
    *MANIFESTS,
    *"mise task gradle gradlew mvnw dotnet swift mix deno rake rails zig flutter".split(),
}
INSTALLERS = {*BUILDERS, *"pip pip3 uv poetry bundle composer brew apt apt-get prisma alembic playwright".split()}
SETUP = {*"install i ci add sync generate codegen migrate upgrade tidy download setup bootstrap clean up".split()}
# Their name alone says that tests run, also in that of a script. `cypress:open` runs none.
TEST_PROGRAMS = [name for name, runner in runners.RUNNERS.items() if not (runner.has_tasks or runner.other_work)]
KINDS = {
    "Test": " ".join(["test tests nextest e2e", *TEST_PROGRAMS]),
    "Lint": "lint ruff eslint flake8 clippy vet golangci shellcheck rubocop check biome",
    "Types": "typecheck type types tsc mypy pyright",
    "Format": "fmt format prettier black",
    "Build": "build compile package",
    "Run": "dev start serve runserver",
}
KIND_OF = {name: kind for kind, names in KINDS.items() for name in names.split()}
PYTHONS = ("python", "python3")
INTERPRETERS = ("bash", "sh", *PYTHONS, "node", "npx", "bunx")
PROGRAMS = {*INSTALLERS, *KIND_OF, *INTERPRETERS, *"pipenv docker source export . golangci-lint".split()}
NOISE = ("-v", "-vv", "-q", "--verbose", "--quiet", "--silent", "-x")
WHOLE_PROJECT = {".", "./...", "src", "tests", "test", "run", "check", "discover"}
LOOKERS = {
    *VIEWERS,
    *"ls find fd tree wc pwd echo printf which type command whereis file stat du df ps pgrep lsof sleep date".split(),
    *"true test [ [[ printenv man".split(),
}
LOOKING_TASKS = {*"status log logs diff show list ls view info why ps doc help version rev-parse blame".split()}
END, START, NOTHING = "end", "start", ""
LONGEST_COMMAND = 999  # a longer one was cut when it was stored


class Step(NamedTuple):
    kind: str  # one of KINDS, "Setup", "Look", or empty
    program: str
    task: str
    words: tuple[str, ...]  # with its variables in front, and without a check's options for verbosity
    operands: tuple[str, ...]  # what follows the task's name
    folder: str
    needs: tuple[tuple[str, str], ...]
    is_proven: bool  # whether the line would have failed with it
    shown: str  # how much of what it printed is in the output: END, START or NOTHING, as far as that is sure

    @property
    def text(self) -> str:
        return ("" if self.folder == "." else f"cd {shlex.quote(self.folder)} && ") + as_shell(self.words)

    @property
    def has_passed(self) -> bool:
        """In a line that did not fail: whether a failure of this step would have been seen."""
        return self.is_proven or (self.shown == END and self.kind in KINDS)

    @property
    def is_general(self) -> bool:
        """Whether it covers the whole project, and not one file or one test."""
        if runners.is_narrowed(self.program, self.operands) or runners.runs_nothing(self.program, self.operands):
            return False
        return all(word.startswith("-") or word.rstrip("/") in WHOLE_PROJECT for word in self.operands)

    @property
    def is_fixer(self) -> bool:
        """Whether it is a formatter or a linter that rewrites what it finds."""
        asks = set(re.split(r"[\W_]+", " ".join(self.words)))
        if self.kind == "Format":
            return "check" not in asks
        return self.kind == "Lint" and not asks.isdisjoint(("fix", "write", "autocorrect"))

    @property
    def is_repeatable(self) -> bool:
        """Whether its text says all of it, and holds in any worktree."""
        return not self.folder.startswith(("/", "..", "~", "$")) and UNKNOWN not in "".join([self.folder, *self.words])


class Task(NamedTuple):
    """What a program is asked to do, such as `lint` in `npm run lint src`."""

    program: str
    name: str
    operands: list[str]
    needs: list[tuple[str, str]]  # each a path, and a word that the file must hold


def is_variable(word: str) -> bool:
    return bool(re.match(r"[A-Za-z_]\w*=", word))


def as_shell(words: Sequence[str]) -> str:
    """The words as one would type them: of a variable, only the value is quoted."""
    parts = (word.partition("=") if is_variable(word) else ("", "", word) for word in words)
    return " ".join(name + sign + _quoted(value) for name, sign, value in parts)


def _quoted(word: str) -> str:
    if re.fullmatch(r"(?:\$HOME|\$PATH|[\w/.:-])*", word) and "$" in word:
        return f'"{word}"'
    return "~/" + shlex.quote(word[2:]) if word.startswith("~/") and word[2:] else shlex.quote(word)


def steps_in(event: Event) -> tuple[Step, ...]:
    return steps_of(event.get("command", ""), event.get("cwd") or ".")


@lru_cache(maxsize=8192)
def steps_of(command: str, folder: str) -> tuple[Step, ...]:
    """The steps of a command line that was run in `folder`, which is relative to the work tree."""
    steps = []
    for simple, is_proven, shown in _simple_commands(command):
        if simple.words[0].literal == "cd":
            folder = _entered(folder, _known(simple.words[-1]) if simple.words[1:] else "~")
        else:
            steps.append(_step(simple, folder, is_proven, shown))
    return tuple(steps)


def _simple_commands(command: str) -> Iterator[tuple[Simple, bool, str]]:
    """The first command of each pipeline, whether the line would have failed with it, and what it has shown."""
    try:
        body = parse(command) if len(command) <= LONGEST_COMMAND else []
    except LimitError:
        return
    for placed in ExitStatus().commands(body):
        first = placed.command
        if placed.starts_pipeline and isinstance(first, Simple) and first.words:
            yield (
                first,
                not placed.hidden_by,
                NOTHING if placed.statement.background else _shown(first, placed.pipeline),
            )


def _shown(first: Simple, pipeline: Pipeline) -> str:
    later = {
        command.words[0].literal if isinstance(command, Simple) and command.words else ""
        for command in pipeline.commands[1:]
    }
    is_redirected = any(">" in redirect.operator and redirect.operator != ">&" for redirect in first.redirects)
    if is_redirected or later - {"head", "tail", "tee", "cat"}:
        return NOTHING
    return START if "head" in later else END


def _known(word: Word) -> str:
    """The word's text. `$HOME` and `$PATH` stay as they are, since they mean the same in any session."""
    text = word.literal if word.literal is not None else "".join(map(_known_part, word.parts))
    return UNKNOWN if UNKNOWN in text or ELLIPSIS in text or is_redacted(text) else text


def _known_part(part: Part) -> str:
    if isinstance(part, Text):
        return part.value if part.quoted or not re.search(r"[*?[{]", part.value) else UNKNOWN
    is_plain = isinstance(part, Parameter) and part.name in ("HOME", "PATH") and not part.operator
    return f"${getattr(part, 'name', '')}" if is_plain else UNKNOWN


def _entered(folder: str, target: str) -> str:
    """The folder after `cd target`. A stored command has `.` for the root, and a hook may be told the new folder."""
    path = posixpath.normpath(target)
    if target.partition("/")[0] in (".", "~", "$HOME"):
        return path
    return (
        folder
        if f"/{folder}".endswith(f"/{path}") and path != ".."
        else posixpath.normpath(posixpath.join(folder, path))
    )


def _variables(simple: Simple) -> list[str]:
    return [f"{assignment.name}={_known(assignment.value)}" for assignment in simple.assignments]


def _step(simple: Simple, folder: str, is_proven: bool, shown: str) -> Step:
    words = [_known(word) for word in simple.words]
    quiet = [word for word in words if word not in NOISE] or words
    task = _task(without_timeout(quiet), folder)
    needs = [(posixpath.normpath(f"{folder}/{path}"), word) for path, word in task.needs]
    if folder != ".":
        needs.append((folder, ""))
    kind = "Look" if _only_looks(words) and not _writes(simple, words) else _kind(task)
    whole = (*_variables(simple), *(quiet if kind in KINDS else words))  # to other programs, `-v` may mean more
    return Step(kind, task.program, task.name, whole, tuple(task.operands), folder, tuple(needs), is_proven, shown)


def without_timeout(words: Sequence[str]) -> list[str]:
    return list(words[2:] if words[2:] and words[0] in ("timeout", "gtimeout") else words)


def _only_looks(words: list[str]) -> bool:
    """Whether the command changes nothing and checks nothing. An unknown first word may be a wrapper."""
    is_wrapped = words[0] not in PROGRAMS and words[1:2] != ["test"] and not LOOKERS.isdisjoint(words[1:2])
    asks = not LOOKING_TASKS.isdisjoint(words[1:3]) or not {"--help", "--version", "-h"}.isdisjoint(words)
    return words[0] in LOOKERS or is_wrapped or asks


def _writes(simple: Simple, words: list[str]) -> bool:
    is_saved = any(
        ">" in redirect.operator and redirect.target.literal not in ("1", "2", "/dev/null")
        for redirect in simple.redirects
    )
    return is_saved or ("sed" in words[:2] and any(word.startswith("-i") for word in words))


def _task(words: list[str], folder: str) -> Task:
    """The task of a project's script, of a program that we know, or of whatever a wrapper runs. Others have no name."""
    path, *operands = inner = _unwrapped(words)
    program, is_script = posixpath.basename(path), _is_script(path)
    if path.startswith(("-", "/tmp/")) or not (is_script or program in PROGRAMS or inner != words):
        return Task(program, "", operands, [])
    needs = [(path, "")] if is_script and not path.startswith("/") else []
    name, operands = _subcommand(program, operands)
    if name is None:
        return Task(program, path if is_script else program, operands, needs)
    return Task(program, name, operands, needs + _manifest_needs(program, name, words, folder))


def _unwrapped(words: list[str]) -> list[str]:
    """The command inside the wrappers and the interpreter. A line that is given to `sh -c` is not read."""
    inner = runners.without_package_manager(step_of(words, "", {}).words)
    if not inner or " " in inner[0]:
        return words
    if inner[2:] and posixpath.basename(inner[0]) in PYTHONS and inner[1] == "-m":
        return _unwrapped(inner[2:])
    return inner[1:] if inner[1:] and inner[0] in INTERPRETERS else inner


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
    if program in TASK_FILES and not task.startswith("-") and task not in SETUP:
        is_named_there = words[1:] and words[:2] != ["bun", "test"]
        return [(TASK_FILES[program], task if is_named_there else "")]
    return [(MANIFESTS[program], "")] if program in MANIFESTS and folder == "." else []


def _kind(task: Task) -> str:
    names = re.split(r"[\W_]+", task.name)
    starts_services = task.program == "docker" and {"up", "start"} & {*task.operands}
    is_setup = SETUP & {*names} or starts_services or task.program in ("source", ".", "export")
    kinds = [KIND_OF[name] for name in names if name in KIND_OF]
    if "Types" in kinds and not is_setup:  # as in `check-types`
        return "Types"
    return next((kind for kind in kinds if kind != "Types"), "Setup" if is_setup else "")
