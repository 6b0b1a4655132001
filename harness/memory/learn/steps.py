"""A command line as the steps that matter to memory: what builds, tests, lints, runs or sets up."""

from __future__ import annotations

import posixpath
import re
import shlex
from functools import lru_cache
from typing import NamedTuple

from harness import LimitError
from harness.guard.shell.nodes import Simple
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


@lru_cache(maxsize=8192)
def steps_of(command: str, folder: str) -> tuple[Step, ...]:
    if len(command) > 400 or "[REDACTED" in command.upper():
        return ()
    try:
        body = parse(command)
    except LimitError:
        return ()
    steps = []
    for statement in body:
        for index, pipeline in enumerate(statement.pipelines):
            first = pipeline.commands[0]
            if not isinstance(first, Simple) or not first.words:
                continue
            values = ["".join(getattr(part, "value", "\0") for part in each.value.parts) for each in first.assignments]
            words = ["\0" if word.literal is None else word.literal for word in first.words]
            if words[0] == "cd":
                folder = posixpath.normpath(posixpath.join(folder, words[-1] if words[1:] else "~"))
            elif not folder.startswith(("/", "..", "~")) and "\0" not in "".join([folder, *words, *values]):
                prefix = f"cd {shlex.quote(folder)} && " * (folder != ".")
                prefix += "".join(f"{each.name}={shlex.quote(v)} " for each, v in zip(first.assignments, values))
                is_last = statement is body[-1] and all(each.joiner != "||" for each in statement.pipelines[index:])
                is_proven = is_last and len(pipeline.commands) == 1 and not (statement.background or pipeline.negated)
                steps += _step(words, folder, prefix, is_proven)
    return tuple(steps)


def _step(words: list[str], folder: str, prefix: str, is_proven: bool) -> list[Step]:
    if words[0] == "timeout":
        words = words[2:]
    if not words or words[0] in ("test", "[") or {"--help", "--version", "-h"} & {*words}:
        return []
    words = [word for word in words if word not in NOISE] or words
    rest = words
    while rest[2:] and f"{posixpath.basename(rest[0])} {rest[1]}" in WRAPPERS:
        rest = rest[2:]
    if rest[1:] and rest[0] in INTERPRETERS:
        rest = rest[1:]
    program, operands = posixpath.basename(rest[0]), rest[1:]
    is_script = ("/" in rest[0] or program.endswith((".sh", ".py", ".js"))) and "bin/" not in rest[0]
    if rest[0].startswith(("-", "/tmp/")) or not (is_script or program in PROGRAMS or rest is not words):
        return []
    task = rest[0] if is_script else program
    needs = [(rest[0], "")] * (is_script and not rest[0].startswith("/"))
    if program in INSTALLERS or program == "manage.py":
        operands = operands[1:] if operands[:1] == ["run"] and operands[1:] else operands
        task, operands = (operands or ["build"])[0], operands[1:]
        if program in RUNNERS and not task.startswith("-") and task not in SETUP:
            needs.append((RUNNERS[program], task if words[1:] and words[:2] != ["bun", "test"] else ""))
        elif program in MANIFESTS and folder == ".":
            needs.append((MANIFESTS[program], ""))
    elif program == "ruff" and operands[:1] in (["check"], ["format"]):
        task, operands = operands[0], operands[1:]
    names = re.split(r"[\W_]+", task)
    kind = next((KIND_OF[name] for name in names if name in KIND_OF), "")
    starts_services = program == "docker" and {"up", "start"} & {*operands}
    if not kind and (SETUP & {*names} or starts_services or program in ("source", ".", "export")):
        kind = "Setup"
    paths = [(posixpath.normpath(f"{folder}/{path}"), word) for path, word in needs] + [(folder, "")] * (folder != ".")
    return [Step(kind, program, tuple(words), tuple(operands), prefix, tuple(paths), is_proven)]
