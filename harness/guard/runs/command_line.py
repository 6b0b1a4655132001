"""The simple commands of a shell line, and whether the line's exit code is theirs."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field

from harness.base import disk
from harness.guard.effects.model import UNKNOWN
from harness.guard.shell import nodes
from harness.guard.shell.exit_status import ExitStatus
from harness.guard.shell.parser import parse
from harness.text.runners import MANAGERS

SET_UP = ("cd", "export", "set", "source", ".")
WRAPPER = re.compile(r"env|time|timeout|nice|command|exec|rtk|npx|bunx|xvfb-run|bash|sh")
RUNS_NOTHING = re.compile(r"command -p?[vV]|(?:ba)?sh -[a-z]*n[a-z]*")  # these find a program, or check its syntax
WRAPPER_OPTIONS = ("--with", "--extra", "--group", "--python", "-p", "-u", "-n", "-k", "-s", "--source")  # with a value


@dataclass
class Step:
    """A simple command without its wrappers, such as `timeout 60` or `uv run`. `env` has what the line sets."""

    words: list[str]
    folder: str
    env: dict[str, str]
    hidden_by: str = ""  # what keeps its status from being the line's
    wrappers: list[str] = field(default_factory=list)

    @property
    def program(self) -> str:
        return os.path.basename(self.words[0]) if self.words else ""


def steps_of(command: str, folder: str, env: dict[str, str]) -> list[Step]:
    """The steps in order. Those inside a loop, a condition or a substitution are left out."""
    shell = _Shell(folder, env)
    shell.read(parse(command), "")
    return shell.steps


def step_of(words: list[str], folder: str, env: dict[str, str], hidden_by: str = "") -> Step:
    step = Step(words, folder, dict(env), hidden_by)
    while step.words:
        name, is_set, value = step.words[0].partition("=")
        if is_set and name.isidentifier():
            step.env[name] = value
            step.words = step.words[1:]
        elif not _unwrap(step):
            break
    return step


def _unwrap(step: Step) -> bool:
    """Take one wrapper and its options off the front. False if there is none."""
    start = " ".join([step.program, *step.words[1:2]])
    is_manager = start in MANAGERS
    if not is_manager and not WRAPPER.fullmatch(step.program):
        return False
    if RUNS_NOTHING.fullmatch(start):
        return False
    step.wrappers.append(step.program)
    words = step.words[2 if is_manager else 1 :]
    while words and re.match(r"-|\d", words[0]):
        words = words[2 if words[0] in WRAPPER_OPTIONS else 1 :]
    step.words = words
    return True


class _Shell:
    def __init__(self, folder: str, env: dict[str, str]) -> None:
        self.folder = folder
        self.env = dict(env)
        self.steps: list[Step] = []
        self.status = ExitStatus()

    def read(self, body: nodes.Body, hidden_by: str) -> None:
        for placed in self.status.commands(body, hidden_by):
            command, hider = placed.command, placed.hidden_by
            if isinstance(command, nodes.Simple):
                self._read_simple(command, hider)
            elif isinstance(command, nodes.Group):
                shell = self._child(self.env, self.status.pipefail) if command.subshell else self
                shell.read(command.body, hider)
            else:  # it may have gone anywhere
                self.steps.append(Step([UNKNOWN], self.folder, self.env, hider))
                self.folder = UNKNOWN

    def _child(self, env: dict[str, str], pipefail: bool) -> _Shell:
        child = _Shell(self.folder, env)
        child.steps, child.status = self.steps, ExitStatus(pipefail)
        return child

    def _read_simple(self, command: nodes.Simple, hidden_by: str) -> None:
        assigned = {assignment.name: self._text(assignment.value) for assignment in command.assignments}
        step = step_of(list(map(self._text, command.words)), self.folder, {**self.env, **assigned}, hidden_by)
        if step.wrappers[-1:] in (["sh"], ["bash"]) and " " in "".join(step.words[:1]):  # `sh -c 'a line'`
            self._child(step.env, pipefail=False).read(parse(step.words[0]), hidden_by)
        else:
            self.steps.append(step)
            self._follow(step, assigned)

    def _follow(self, step: Step, assigned: dict[str, str]) -> None:
        """Do what the step does to the shell's folder and variables."""
        last = step.words[-1] if len(step.words) > 1 else ""
        if not step.words:
            self.env.update(assigned)
        elif step.program in ("cd", "pushd", "popd"):
            self.folder = os.path.normpath(os.path.join(self.folder, last)) if last not in ("", "-") else UNKNOWN
        elif step.program == "export":
            self.env.update(word.partition("=")[::2] for word in step.words[1:] if "=" in word)
        elif step.program in ("source", ".") and last.endswith("/activate"):
            self.env["PATH"] = f"{os.path.dirname(os.path.join(self.folder, last))}:{self.env.get('PATH', '')}"

    def _text(self, word: nodes.Word) -> str:
        text = "".join(map(self._part, word.parts)) if word.literal is None else word.literal
        return disk.from_home(text, self.env.get("HOME", "~"))

    def _part(self, part: nodes.Part) -> str:
        if isinstance(part, nodes.Text):
            return part.value
        if isinstance(part, nodes.Parameter) and not part.operator:
            return self.folder if part.name == "PWD" else self.env.get(part.name, UNKNOWN)
        return UNKNOWN
