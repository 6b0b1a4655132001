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
ORDERS = {
    "-eq": int.__eq__,
    "-ne": int.__ne__,
    "-lt": int.__lt__,
    "-le": int.__le__,
    "-gt": int.__gt__,
    "-ge": int.__ge__,
}


@program("test [ [[")
def test(call: Invocation) -> None:
    args = call.args if call.name == "test" else call.args[:-1]
    call.status, call.output = None if "(" in args else _combined(call, args), ""


def _combined(call: Invocation, args: list[str]) -> bool | None:
    """The answer to tests joined by `or` and `and`. One decisive part settles it, even if the others are unknown."""
    for joiners, decisive in ((("||", "-o"), True), (("&&", "-a"), False)):
        cuts = [index for index, arg in enumerate(args) if arg in joiners]
        if cuts:
            answers = [_combined(call, args[start + 1 : end]) for start, end in zip([-1, *cuts], [*cuts, len(args)])]
            if decisive in answers:
                return decisive
            return None if None in answers else not decisive
    return _single(call, args)


def _single(call: Invocation, args: list[str]) -> bool | None:
    if any(UNKNOWN in arg for arg in args):
        return None
    negated = args[:1] == ["!"]
    words = args[1:] if negated else args
    if len(words) == 2:
        answer = _unary(call, *words)
    else:
        answer = _comparison(*words) if len(words) == 3 else None
    return None if answer is None else answer != negated


def _unary(call: Invocation, operator: str, operand: str) -> bool | None:
    if operator in ("-n", "-z"):
        return bool(operand) == (operator == "-n")
    if operator in KINDS:
        return call.is_there(operand, KINDS[operator])
    if operator in ("-s", "-r") and call.is_untouched(operand) and disk.read_bytes(call.path(operand), 1):
        return True
    return None


def _comparison(left: str, operator: str, right: str) -> bool | None:
    if operator in ("=", "==", "!=") and not is_wild(right) and set("(<^#~").isdisjoint(right):
        return (left == right) == (operator != "!=")
    if operator in ORDERS and left.isdecimal() and right.isdecimal() and len(left + right) < 40:
        return ORDERS[operator](int(left), int(right))
    return None
