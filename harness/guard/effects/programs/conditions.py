"""`test`, `[` and `[[`. Only a test on known values gets an answer."""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import is_wild
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.programs import program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

KINDS = {"-e": (disk.FILE, disk.FOLDER), "-f": (disk.FILE,), "-d": (disk.FOLDER,)}
ORDERS = {"-eq": (0,), "-ne": (-1, 1), "-lt": (-1,), "-le": (-1, 0), "-gt": (1,), "-ge": (0, 1)}


@program("test [ [[")
def test(call: Invocation) -> None:
    args = call.args if call.name == "test" else call.args[:-1]
    call.status, call.output = None if "(" in args else _combined(call, args), ""


def _combined(call: Invocation, args: list[str]) -> bool | None:
    """One decisive part settles an `or` or an `and`, even if the others are unknown."""
    for joiners, decisive in ((("||", "-o"), True), (("&&", "-a"), False)):
        cuts = [index for index, arg in enumerate(args) if arg in joiners]
        if cuts:
            parts = [args[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(args)])]
            answers = [_combined(call, part) for part in parts]
            return decisive if decisive in answers else None if None in answers else not decisive
    negated = args[:1] == ["!"]
    answer = None if any(UNKNOWN in arg for arg in args) else _answer(call, args[negated:])
    return answer if answer is None else answer != negated


def _answer(call: Invocation, args: list[str]) -> bool | None:
    if len(args) == 2 and args[0] in ("-n", "-z"):
        return bool(args[1]) == (args[0] == "-n")
    if len(args) == 2 and args[0] in KINDS:
        return call.is_there(args[1], KINDS[args[0]])
    if len(args) == 2 and args[0] in ("-s", "-r"):
        return (call.is_untouched(args[1]) and bool(disk.read_bytes(call.path(args[1]), 1))) or None
    if len(args) == 3:
        left, operator, right = args
        if operator in ("=", "==", "!=") and not is_wild(right) and set("(<^#~").isdisjoint(right):
            return (left == right) == (operator != "!=")
        if operator in ORDERS and left.isdecimal() and right.isdecimal() and len(left + right) < 40:
            return (int(left) > int(right)) - (int(left) < int(right)) in ORDERS[operator]
    return None
