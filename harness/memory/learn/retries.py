"""A failure, followed until a command ends it. A retry teaches a fix only if nothing else can explain its success."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from harness.guard.effects.model import UNKNOWN
from harness.memory.backlog import Event
from harness.memory.learn import causes, changes
from harness.memory.learn.changes import LOOSENING, Change
from harness.memory.learn.remedy import Remedy, head_of, suspects
from harness.memory.learn.steps import KINDS, Step, steps_in
from harness.text.command_text import VIEWERS

MOST_SETUP = 2
CHECKS = ("Test", "Lint", "Types", "Format")
KNOWN, FIXER, OTHER = "known", "fixer", "other"  # kinds of set-up step
# Each changes this one work tree or process in a way that nobody should be told to repeat.
ONE_OFF = {
    *"rm rmdir mv cp ln touch tee sed perl patch cat echo printf kill pkill killall xargs".split(),
    *"checkout switch restore reset stash commit merge rebase revert apply push".split(),
    *"down drop dropdb delete remove uninstall prune destroy -c -e -".split(),
}


def opened(event: Event) -> Event:
    """The failure, with what happens after it: how many commands ran, which may have set up, and any other change."""
    return {**event, "calls": 0, "setup": [], "setup_kinds": [], "has_changed": False}


def _is_rid_of(step: Step, error: str) -> bool:
    """Whether a step of a line that did not fail is known to be rid of the error: its output would have shown it."""
    is_refusal = causes.label(error) in (*causes.REFUSALS, causes.NO_MODULE)
    return step.has_passed or (is_refusal and bool(step.shown))


def follow(failure: Event, steps: Sequence[Step]) -> tuple[bool, Remedy | None]:
    """Whether a line that did not fail ends the failure, and the fix that it shows."""
    tried, error = steps_in(failure), failure.get("error", "")
    for step in steps:
        pair = _retried(tried, step, steps, error)
        if pair and _is_rid_of(step, error):
            return True, None if UNKNOWN in head_of(pair[0])[0] else _remedy(failure, *pair, step)
        if not pair and step.words not in [earlier.words for earlier in tried]:
            _note_between(failure, step)
    if not steps:  # too long or too involved to read
        failure["has_changed"] = True
    return False, None


def _retried(tried: Sequence[Step], step: Step, line: Sequence[Step], error: str) -> tuple[Step, Change | None] | None:
    """The step that failed and how `step` differs from it, if it is that one's retry."""
    candidates = suspects(tried)
    missing = [earlier for earlier in candidates if earlier.words not in [later.words for later in line]]
    if not missing:
        last = candidates[-1]
        return (last, None) if (last.words, last.folder) == (step.words, step.folder) else None
    for earlier in tried:
        change = changes.between(earlier, step, error)
        if change and (missing == [earlier] or _is_refused(change, error, earlier)):
            return earlier, change
    return None


def _is_refused(change: Change, error: str, failed: Step) -> bool:
    """Whether the error refuses what the change takes away, or the word that a dropped wrapper stumbled over."""
    cause, count = causes.label(error), len(change.old)
    if cause == causes.NO_TASK and change == Change(failed.words[:count], ()):
        return causes.names(error, failed.words[: count + 1])
    return cause in causes.REFUSALS and causes.names(error, change.old)


def _note_between(failure: Event, step: Step) -> None:
    """Take note of a step between the failure and its retry."""
    is_loose = any(map(LOOSENING.fullmatch, step.words))
    if step.kind == "Look" or (step.kind in CHECKS and not is_loose and not step.is_fixer):
        return
    kind = _kind_of_setup(step, is_loose) if step.is_repeatable else ""
    if not kind:
        failure["has_changed"] = True
    elif step.text not in failure["setup"]:
        failure["setup"].append(step.text)
        failure["setup_kinds"].append(kind)


def _kind_of_setup(step: Step, is_loose: bool) -> str:
    """Empty for a step that is not to be repeated."""
    if step.is_fixer:
        return FIXER if step.is_general else ""
    if is_loose or (step.kind != "Setup" and not ONE_OFF.isdisjoint(step.words[:3])):
        return ""
    return KNOWN if step.kind in ("Setup", "Build") or step.words[:2] in (("git", "pull"), ("chmod", "+x")) else OTHER


def _remedy(failure: Event, failed: Step, change: Change | None, retry: Step) -> Remedy | None:
    error, needs = failure.get("error", ""), retry.needs if retry.is_repeatable else ()
    head = _head_at_fault(failed, error) if change else head_of(failed)
    remedy = Remedy(head, change, failure["setup"], failed.folder, causes.label(error), needs, failed=failed.words)
    if change and _is_refused(change, error, failed):  # the error itself says that these words were the cause
        return replace(remedy, setup=[], is_evident=True)
    if failure["has_changed"]:
        return None
    if FIXER in failure["setup_kinds"]:
        is_alone = len(remedy.setup) == 1 and not (change or remedy.cause)
        return replace(remedy, is_fixer=True) if is_alone and failed.kind in ("Lint", "Format") else None
    is_explained = _change_explains(failure, failed, change) if change else _setup_explains(failure, failed)
    if not is_explained or len(remedy.setup) > MOST_SETUP:
        return None
    return replace(remedy, is_evident=_is_evident(failure, change))


def _head_at_fault(failed: Step, error: str) -> list[str]:
    """The command up to the program or task that is missing, if one is: what follows makes no difference."""
    head = head_of(failed)
    named = [at for at, word in enumerate(head) if causes.names(error, [word])]
    return head[: named[-1] + 1] if named and causes.label(error) in (causes.NO_PROGRAM, causes.NO_TASK) else head


def _setup_explains(failure: Event, failed: Step) -> bool:
    is_alone = len([step for step in suspects(steps_in(failure)) if step.kind != "Setup"]) <= 1
    return bool(failure["setup"] and failure.get("signature") and is_alone and failed.kind != "Look")


def _change_explains(failure: Event, failed: Step, change: Change) -> bool:
    if not (failed.shown or failed.is_proven):  # it may be the filter that failed
        return False
    # With no cause given, the exit code may be the answer: a search that finds nothing, or a check that is red.
    is_answer = failed.program in VIEWERS or (failed.kind in KINDS and change.at != 0)
    return bool(failure.get("signature") or not (is_answer or failure["setup"]))


def _is_evident(failure: Event, change: Change | None) -> bool:
    """Whether chance is unlikely: a test that is red, or a service that is slow, may pass by itself."""
    error = failure.get("error", "")
    if not failure.get("signature") or causes.is_about_code(error) or causes.may_pass_by_itself(error):
        return False
    return not failure["setup"] or (OTHER not in failure["setup_kinds"] and bool(causes.label(error) or not change))
