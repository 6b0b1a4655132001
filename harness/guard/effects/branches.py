"""Walking what may or may not run, and going on with all that it may leave behind."""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.guard.effects.interpreter import Interpreter, Status
    from harness.guard.effects.model import Site
    from harness.guard.effects.scope import Key, Scope, Value
    from harness.guard.shell.nodes import Pipeline, Simple

MAX_ALTERNATIVES = 8


def either(shell: Interpreter, ways: list[Callable[[], object]]) -> None:
    """Judge each of the ways, of which one will be taken."""
    start = shell.site
    frames, sites, leavings = [], [], []
    for way in ways:
        shell.site, shell.leaving = start, ""
        shell.scope.enter()
        way()
        frame = shell.scope.leave()
        leavings.append(shell.leaving)
        if shell.leaving != "exit":
            frames.append(frame)
            sites.append(shell.site)
    _merge(shell.scope, frames)
    shell.site = next((site for site in sites if site is not start), start)
    # If every way leaves, the mildest holds. By length they are exit, break, return and continue.
    shell.leaving = max(leavings, key=len) if all(leavings) else ""


def run_fallback(shell: Interpreter, pipeline: Pipeline, before: Site) -> Status:
    """Walk the right side of `a || b`, where `a` started at `before` and may have failed."""
    if shell.site_on_failure:
        return _recover(shell, pipeline, shell.site_on_failure)
    after, shell.site = shell.site, before
    either(shell, [lambda: shell.pipeline(pipeline), lambda: None])
    if after is not before:
        shell.site = after
    shell.site_on_failure = None
    return None


def _recover(shell: Interpreter, pipeline: Pipeline, failed_at: Site) -> Status:
    """Walk the right side of `cd missing || …`. If that leaves the shell, the rest runs only after a success."""
    hoped_for, shell.site, shell.site_on_failure = shell.site, failed_at, None
    status = shell.pipeline(pipeline)
    if shell.leaving:
        shell.site, shell.leaving = hoped_for, ""
    return status


def run_alternatives(shell: Interpreter, command: Simple, site: Site, first: Status) -> Status:
    """Walk a command again from `site`, for each further value of its variables. The first gave the status `first`."""
    statuses = {first}

    def way(alternative: int) -> Callable[[], None]:
        def walk() -> None:
            shell.alternative, shell.site = alternative, site
            statuses.add(shell.simple(command))

        return walk

    either(shell, [lambda: None, *map(way, range(1, shell.alternatives))])
    return first if len(statuses) == 1 else None


def _merge(scope: Scope, frames: list[dict[Key, Value]]) -> None:
    """Take over what these frames set, given that one of them ran."""
    for key in {key for frame in frames for key in frame}:
        values = [frame[key] if key in frame else scope.get(key) for frame in frames]
        texts = _texts(values, is_variable=isinstance(key, str) and key.isidentifier())
        scope[key] = _one_of(texts) if texts else _longest(values)


def _texts(values: list[Value], is_variable: bool) -> tuple[str, ...]:
    """The different texts among the values. A variable that a branch left unset may hold anything."""
    texts: list[str] = []
    for value in values:
        if isinstance(value, str):
            texts.append(value)
        elif isinstance(value, tuple):
            texts += value
        elif value is None and is_variable:
            texts.append(UNKNOWN)
    return tuple(dict.fromkeys(texts))


def _one_of(texts: tuple[str, ...]) -> Value:
    if len(texts) == 1:
        return texts[0]
    return texts if len(texts) <= MAX_ALTERNATIVES else UNKNOWN


def _longest(values: list[Value]) -> Value:
    """The longest of several arrays, or the first of several functions."""
    known = [value for value in values if value is not None]
    return max(known, key=lambda value: len(value) if isinstance(value, list) else 0, default=None)
