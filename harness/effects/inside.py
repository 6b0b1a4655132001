"""Walking a script or a task. However large, slow or self-calling it is, the walk ends soon and without an ask."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` imports `enum`

from harness import LimitError, disk
from harness.effects.model import GAP, Run, Site
from harness.effects.values import loaded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.effects.interpreter import Interpreter
    from harness.effects.invocation import Invocation

MAX_SIZE = 1 << 17
MAX_NESTING = 16
SECONDS = 0.5  # of processor time, so that a busy machine gives the same verdict; for all the scripts of one call

_seconds_left: dict[Interpreter, float] = {}  # for the call being judged


class TooSlow(BaseException):
    """Like an interrupt, it must get past every `except Exception`."""


def text_of(call: Invocation, name: str, limit: int = MAX_SIZE) -> str:
    """A file's text as the command will find it; GAP if it is missing, binary or too large."""
    path = call.path(name)
    if call.site.host or GAP in path:
        return GAP
    planned = call.files.content(path)
    if planned is None:
        origin = call.files.on_disk(path)
        found = disk.status(origin, follow=True)
        if not found or found.st_size > limit or found.st_mode & disk.TYPE_BITS != disk.FILE:
            return GAP
        text = disk.read_text(origin)
    else:
        text = loaded(planned)
    return GAP if len(text) > limit or (planned is None and GAP in text) else text.replace("\r\n", "\n")


def look_inside(call: Invocation, file: str, entry: list[str], walk: Callable[[], object]) -> None:
    """Do `walk` as the content of `file`. `entry` is the task and arguments, to tell when it comes round again."""
    shell, site, label = call.shell, call.site, GAP.join([file, *entry])
    if label in shell.active:
        return
    if len(shell.active) >= MAX_NESTING:
        call.opaque()
        return
    start = len(shell.effects)
    call.site = Site(site.cwd, site.switched, site.host, file)
    active, shell.active = shell.active, [*shell.active, label]
    if any(GAP in each for each in active):  # the outermost script keeps the time
        walk()
    elif not _in_time(shell, walk):
        call.opaque()
    shell.active, call.site = active, site
    if any(isinstance(effect, Run) and effect.opaque for effect in shell.effects[start:]):
        call.opaque()


def _in_time(shell: Interpreter, walk: Callable[[], object]) -> bool:
    """False if the walk was given up. The effects found until then stand."""
    seconds = _seconds_left.get(shell, SECONDS)
    if not seconds:
        return False
    start = shell.checkpoint()
    earlier = _signal.signal(_signal.SIGPROF, _give_up)
    try:
        try:
            _signal.setitimer(_signal.ITIMER_PROF, seconds)
            walk()
        finally:
            seconds = _signal.setitimer(_signal.ITIMER_PROF, 0)[0]
    except (TooSlow, LimitError, RecursionError) as error:
        if _signal.getitimer(_signal.ITIMER_REAL)[1]:
            raise  # the guard's alarm repeats once the time for the whole verdict is up
        shell.return_to(start)
        seconds = 0 if isinstance(error, TooSlow) else seconds
        return False
    finally:
        _signal.signal(_signal.SIGPROF, earlier)
        _seconds_left.clear()
        _seconds_left[shell] = seconds
    return True


def _give_up(*_: object) -> None:
    raise TooSlow
