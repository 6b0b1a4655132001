"""`if`, `case` and loops."""

from __future__ import annotations

from harness.base.patterns import matches
from harness.guard.effects import expansion
from harness.guard.effects.branches import either
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.scope import ERREXIT
from harness.guard.effects.values import Captured, Stream, stream
from harness.guard.shell.nodes import Case, If

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.guard.effects.interpreter import Interpreter
    from harness.guard.effects.model import Site
    from harness.guard.shell.nodes import Body, Loop

MAX_REPEATS = 256  # past this, a loop is walked once, with its variable standing for every item


def run_compound(shell: Interpreter, command: If | Case | Loop) -> None:
    if isinstance(command, If):
        _run_if(shell, command.branches)
    elif isinstance(command, Case):
        _run_case(shell, command)
    elif command.name:
        _run_for(shell, command)
    else:
        expansion.arguments(shell, command.words)  # the header of `for ((…))` may run commands
        shell.open_ended_loops += 1
        _run_while(shell, command)
        shell.open_ended_loops -= 1


def _run_if(shell: Interpreter, branches: list[tuple[Body, Body]]) -> None:
    ways: list[Callable[[], object]] = []
    for condition, body in branches:
        before = shell.site
        shell.scope[ERREXIT], errexit = "on", shell.scope.get(ERREXIT)  # the body runs only if a `cd` here worked
        status = shell.body(condition) if condition else True
        shell.scope[ERREXIT] = errexit
        after, shell.site = shell.site, before

        def way(body: Body = body, site: Site = after) -> None:
            shell.site = site
            shell.body(body)

        if status is not False:
            ways.append(way)
        if status:
            break
    else:
        ways.append(lambda: None)
    either(shell, ways)


def _run_case(shell: Interpreter, case: Case) -> None:
    subject = expansion.text(shell, case.subject.parts)
    certain = UNKNOWN not in subject and shell.alternatives == 1
    ways: list[Callable[[], object]] = []
    for words, body in case.arms:
        patterns = [expansion.pattern(shell, word.parts) for word in words]
        fits = _fits(patterns, subject) if certain else None
        if fits is not False:
            ways.append(lambda body=body: shell.body(body))  # type: ignore[misc]
        if fits or "*" in patterns:
            break
    else:
        ways.append(lambda: None)
    shell.alternatives = 1
    either(shell, ways)


def _fits(patterns: list[str], subject: str) -> bool | None:
    """Whether one of the patterns fits; None if that hangs on an unknown part, a group or a range of numbers."""
    if any(matches(pattern, subject) for pattern in patterns):
        return True
    return None if any(UNKNOWN in pattern or "(" in pattern or "<" in pattern for pattern in patterns) else False


def _loop_items(shell: Interpreter, loop: Loop, names: list[str]) -> list[str]:
    """What the loop's variables are set to, one after another."""
    items = expansion.arguments(shell, loop.words)
    if len(items) * shell.repeats > MAX_REPEATS:
        every = "\n".join(items)
        items = [stream(load=lambda: every)]
    if len(names) > 1 and any(isinstance(item, Stream) for item in items):  # any name may get any item
        return [item for item in items for _ in names]
    return items


def _run_for(shell: Interpreter, loop: Loop) -> None:
    names = loop.name.split()
    items = _loop_items(shell, loop, names)
    repeats = shell.repeats
    shell.repeats *= max(len(items), 1)
    for start in range(0, len(items), len(names)):
        for name, item in zip(names, items[start : start + len(names)] + [""] * len(names)):
            shell.scope[name] = stream(item.sources, item.load, item) if isinstance(item, Captured) else item
        if not _once(shell, loop.body, certain=not isinstance(items[start], Stream)):
            break
    shell.repeats = repeats


def _run_while(shell: Interpreter, loop: Loop) -> None:
    """Walk the loop once, unless it is eating the script's arguments: then for as long as it does."""
    while True:
        arguments = shell.scope.get("@")
        status = shell.body(loop.condition)
        if status is not None and status == loop.until:
            return
        if not _once(shell, loop.body, certain=status is not None):
            return
        left = shell.scope.get("@")
        if not (isinstance(arguments, list) and isinstance(left, list) and len(left) < len(arguments)):
            return


def _once(shell: Interpreter, body: Body, certain: bool) -> bool:
    """Walk a loop's body; False if the loop ends there."""
    if certain:
        shell.body(body)
    else:
        either(shell, [lambda: shell.body(body), lambda: None])
    leaving = shell.leaving
    if leaving in ("break", "continue"):
        shell.leaving = ""
    return leaving in ("", "continue")
