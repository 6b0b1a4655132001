"""A fix that has worked: what it changes, which failures it answers, and how far it is trusted."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, takewhile
from typing import Any

from harness.base.store import digest
from harness.guard.effects.model import UNKNOWN
from harness.memory.backlog import Event
from harness.memory.known_fix import FINDINGS, NO_CAUSE
from harness.memory.learn import causes
from harness.memory.learn.changes import Change
from harness.memory.learn.steps import Step, as_shell, is_variable, steps_in, without_timeout

LONGEST_SHOWN = 200
SOLVED = "This error was solved here before:"


@dataclass
class Remedy:
    head: list[str]  # the program of the command that failed, and its subcommands
    change: Change | None
    setup: list[str]  # commands to run first
    folder: str
    cause: str
    needs: Sequence[Sequence[str]]
    signatures: list[str] = field(default_factory=list)  # of the failures that it ended
    sessions: list[str] = field(default_factory=list)  # the last in which it worked
    failed: Sequence[str] = ()  # the words of the last command that needed it
    is_evident: bool = False  # whether once was enough to tell it from chance
    is_fixer: bool = False  # whether its set-up rewrites what a linter finds, which helps with some findings only
    trust: int = 0  # up when it works, down when a failure ends without it

    @classmethod
    def stored(cls, fields: Any) -> Remedy | None:
        """The remedy in a compaction's notes; None if they are damaged."""
        try:
            return cls(**{**fields, "change": fields["change"] and Change(*fields["change"])})
        except (TypeError, KeyError):
            return None

    @property
    def id(self) -> str:
        how = re.sub(r"\b\d+[sm]?\b", "0", str(self.change or "").replace("=", " "))
        return digest(f"{self.head} {how} {self.setup}")[-8:]

    @property
    def is_recurring(self) -> bool:
        return len(self.sessions) > 1

    @property
    def is_offered(self) -> bool:
        return self.trust > 0 and bool(self.signatures) and (self.is_evident or self.is_recurring)

    def key_of(self, failure: Event) -> str:
        """What stands for the failure among the signatures."""
        is_finding = self.is_fixer and not causes.label(failure.get("error", ""))
        return FINDINGS if is_finding else failure.get("signature") or NO_CAUSE

    def step_to_mend(self, failure: Event) -> Step | None:
        """The step of a failed line that this applies to. With no cause to go by, it must be the line's only one."""
        key = self.key_of(failure)
        steps = steps_in(failure) if key in self.signatures else ()
        has_cause = key not in (NO_CAUSE, FINDINGS)
        if any(step.text in self.setup for step in steps) or not (has_cause or len(suspects(steps)) == 1):
            return None
        return next((step for step in steps if self._fits(step, 1 if has_cause else None)), None)

    def _fits(self, step: Step, head_words: int | None) -> bool:
        has_path = self.change and any(word.startswith(".") for word in (*self.change.old, *self.change.new))
        is_elsewhere = (self.setup or has_path) and step.folder != self.folder
        if is_elsewhere or head_of(step)[:head_words] != self.head[:head_words]:
            return False
        if self.is_fixer:
            return not step.is_fixer
        return not self.change or self.change.applied(step.words) is not None

    def mended(self, step: Step) -> list[str]:
        return (self.change and self.change.applied(step.words)) or list(step.words)

    def text(self) -> str:
        """The entry. It quotes commands, and never a tool's output."""
        old = self.change.old if self.change else ()
        options = [word for word in self.failed if word == "--check" or (word in old and word.startswith("-"))]
        command = as_shell([*self.head, *options])
        if self.is_fixer:
            return f"When `{command}` fails: `{self.setup[0]}` has often been enough."
        return f"When `{command}` fails{f' ({self.cause})' if self.cause else ''}: {self._advice()}."

    def advice_for(self, step: Step) -> str:
        """What to do about this step, with the whole command if it is short and all of it is known."""
        if self.is_fixer:
            return f"This check has often passed here after just `{self.setup[0]}`. Run that, and see what is left."
        command = as_shell(self.mended(step))
        # A stored command has `.` for the root, which would mislead anywhere else.
        is_exact = UNKNOWN not in command and (step.folder == "." or " ." not in f" {command}")
        is_shown = self.change and is_exact and len(command) <= LONGEST_SHOWN
        return f"{SOLVED} {self._advice()}" + (f", as in `{command}`." if is_shown else ".")

    def _advice(self) -> str:
        first = ["first run " + ", then ".join(f"`{command}`" for command in self.setup)] if self.setup else []
        return ", then ".join([*first, str(self.change)] if self.change else first)


def head_of(step: Step) -> list[str]:
    """The program and its subcommands, such as `gh pr diff`."""
    program, *rest = without_timeout(list(dropwhile(is_variable, step.words)) or step.words)
    plain = list(takewhile(re.compile(r"[a-z][a-z0-9:_-]{0,30}").fullmatch, rest))
    return [program, *plain[: 3 if "run" in plain[:2] else 2]]


def suspects(steps: Sequence[Step]) -> list[Step]:
    """The steps that may have made a line fail: those that do more than look or set a variable, if it has any."""
    return [step for step in steps if step.kind != "Look" and step.program != "export"] or list(steps)
