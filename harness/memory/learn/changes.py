"""The words that changed between a failed command and its retry, where the retry still does the same job."""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from harness.guard.effects.model import UNKNOWN
from harness.memory.learn import causes
from harness.memory.learn.steps import KINDS, Step, as_shell, is_variable, steps_of

MOST_WORDS = 5
# With one of these a command passes because it checks less, runs less, or overrides a refusal.
LOOSENING = re.compile(
    r"sudo|doas|(?-i:-[a-z]?f|-[Dknt])|-run|-short|--(?:force|no-verif|no-gpg|no-check|no-strict|no-sandbox|no-fail|no-cov|"
    r"skip|ignore|exclude|deselect|disable|allow|insecure|unsafe|dangerous|break-system|admin|hard|yes|fix|write|update|"
    r"snapshot-update|pass-?with|exit-zero|max-warn|filter|grep|only|dry-run|co$|collect-only|lf$|last-failed).*|-u|"
    r"\w*(?:SKIP|HUSKY|LEFTHOOK|VERIFY|INSECURE|UNAUTHORIZED|ALLOW|FORCE|DISABLE|UPDATE)\w*=.*|"
    r".*(?:hookspath|gpgsign|sslverify)=.*",
    re.IGNORECASE,
)
STRICT = ("--check", "--exit-code", "--dry-run", "--strict", "--frozen", "--locked", "--ff-only")


class Change(NamedTuple):
    old: Sequence[str]
    new: Sequence[str]
    at: int = 0  # for words that are only added: how many come before them, or -1 for all

    def applied(self, words: Sequence[str]) -> list[str] | None:
        """The words with this change. None if they lack what it takes away, or have what it adds."""
        if not self.old:
            at = len(words) if self.at < 0 else self.at
            return None if _find(words, self.new) >= 0 else [*words[:at], *self.new, *words[at:]]
        at = _find(words, self.old)
        return None if at < 0 else [*words[:at], *self.new, *words[at + len(self.old) :]]

    def __str__(self) -> str:
        old, new = as_shell(self.old), as_shell(self.new)
        if old and new:
            return f"use `{new}` in place of `{old}`"
        if len(self.old) == 2 and self.old[0].startswith("-") and self.old[1] == ".":  # the root, however it was typed
            return f"drop `{self.old[0]}` and its path"
        return f"drop `{old}`" if old else f"add `{new}`" if self.at else f"put `{new}` in front"


def in_words(failed_command: str, retry_command: str, error: str = "") -> str:
    """What changed from one command line to the other, such as "drop `nice`". Empty if the second is no retry."""
    pairs = ((failed, retry) for failed in steps_of(failed_command, ".") for retry in steps_of(retry_command, "."))
    return next((str(change) for failed, retry in pairs if (change := between(failed, retry, error))), "")


def between(failed: Step, retry: Step, error: str) -> Change | None:
    """The one change that can have ended this error. None if the retry does another job, or less of it."""
    if failed.folder != retry.folder or failed.words == retry.words or not _has_same_role(failed, retry):
        return None
    found = _differences(failed.words, retry.words)
    change = _blamed(found, failed, retry, error)
    if not change or not _is_worth_telling(change):
        return None
    is_looser = any(
        LOOSENING.fullmatch(word) for difference in found for word in difference.new if word not in difference.old
    )
    drops_check = causes.label(error) != causes.NO_OPTION and any(word.startswith(STRICT) for word in change.old)
    return None if is_looser or drops_check else change


def _is_worth_telling(change: Change) -> bool:
    text = " ".join([*change.old, *change.new])
    return UNKNOWN not in text and "/tmp/" not in text and max(len(change.old), len(change.new)) <= MOST_WORDS


def _has_same_role(failed: Step, retry: Step) -> bool:
    """`which jest` and `npm install jest` are no retries of `jest`."""
    if failed.kind in KINDS and retry.kind in KINDS:
        return failed.kind == retry.kind
    is_wrapped = _find(failed.words, retry.words) > 0
    return failed.kind == retry.kind or is_wrapped or _is_renamed(failed, retry) or retry.kind not in ("Look", "Setup")


def _is_renamed(failed: Step, retry: Step) -> bool:
    """Whether another program gets the same arguments, as with `docker-compose up -d` and `docker compose up -d`."""
    program, *arguments = failed.words
    return len(arguments) > 1 and program not in retry.words and list(retry.words[-len(arguments) :]) == arguments


def _differences(old: Sequence[str], new: Sequence[str]) -> list[Change]:
    return [
        Change(old[start:end], new[new_start:new_end], -1 if 0 < start == len(old) else start)
        for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        if tag != "equal"
    ]


def _blamed(found: list[Change], failed: Step, retry: Step, error: str) -> Change | None:
    """Of the differences, the one that the error points to, or else the only one."""
    cause, first = causes.label(error), found[0]
    if cause == causes.NO_OPTION and (refused := _refused_option(found, error)):
        return refused if failed.words[0] == retry.words[0] else None
    if first.at == 0 and _is_launcher(first, failed, retry, error) and _is_enough(found, cause):
        return first
    if _is_same_task(failed, retry, error):
        return first if len(found) == 1 else Change(failed.words, retry.words)
    may_be_option = len(found) == 1 and not causes.is_about_code(error) and cause != causes.NO_PROGRAM
    return first if may_be_option and _is_of_options(first) else None


def _is_enough(found: list[Change], cause: str) -> bool:
    """Whether a new way to launch the command explains the outcome, whatever else has changed."""
    first, *others = found
    if cause == causes.NO_PROGRAM and first.old and len(others) == 1:
        return True
    return not others or (bool(cause) and all(map(_is_of_options, others)))


def _refused_option(found: list[Change], error: str) -> Change | None:
    for change in found:
        for at, word in enumerate(change.old):
            if word.startswith("-") and causes.names(error, [word]):
                values = [value for value in change.old[at + 1 : at + 2] if "=" not in word and value[:1] != "-"]
                is_replaced = len(found) == 1 and [word, *values] == [*change.old] and _is_of_options(change)
                return change if is_replaced else Change([word, *values], ())
    return None


def _is_of_options(change: Change) -> bool:
    """Whether both sides hold only options, each with one value at most."""
    return all(
        word.startswith("-") or (at > 0 and side[at - 1].startswith("-") and "=" not in side[at - 1])
        for side in (change.old, change.new)
        for at, word in enumerate(side)
    )


def _is_launcher(change: Change, failed: Step, retry: Step, error: str) -> bool:
    """Whether the first words only say what runs the rest: a wrapper, a variable, or a stand-in for the program."""
    if not change.old or not change.new or all(map(is_variable, [*change.old, *change.new])):
        return True
    if failed.program == retry.program and failed.task == retry.task != "":
        return True
    is_missing = causes.label(error) in (causes.NO_PROGRAM, causes.NO_MODULE)
    is_alike = failed.kind == retry.kind or _is_renamed(failed, retry)
    return is_missing and is_alike and len(change.old) < min(len(failed.words), 4)


def _is_same_task(failed: Step, retry: Step, error: str) -> bool:
    """Whether it is one task in other words, as `bun test` and `bun run test`, or the stand-in for a missing one."""
    if failed.kind not in KINDS or failed.kind != retry.kind or _targets(failed) != _targets(retry):
        return False
    if causes.label(error) in (causes.NO_TASK, causes.NO_PROGRAM):
        return causes.names(error, failed.words)
    return (failed.task, failed.operands) == (retry.task, retry.operands)


def _targets(step: Step) -> list[str]:
    return [word for word in step.operands if not word.startswith("-") and word != "."]


def _find(words: Sequence[str], part: Sequence[str]) -> int:
    """Where the part starts among the words, or -1. Any number matches another, as after `timeout`."""
    whole, sought = ([re.sub(r"^\d+[sm]?$", "0", word) for word in side] for side in (words, part))
    return next((at for at in range(len(whole)) if whole[at : at + len(sought)] == sought), -1)
