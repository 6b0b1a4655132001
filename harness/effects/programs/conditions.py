"""`test`, `[` and `[[`. Only a simple test on known values gets an answer."""

from __future__ import annotations

from harness import disk
from harness.effects.model import GAP
from harness.effects.programs import program
from harness.patterns import is_wild

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.effects.invocation import Invocation

KINDS = {"-e": (disk.FILE, disk.FOLDER), "-f": (disk.FILE,), "-d": (disk.FOLDER,)}
ORDERS = {"-eq": (0,), "-ne": (-1, 1), "-lt": (-1,), "-le": (-1, 0), "-gt": (1,), "-ge": (0, 1)}


@program("test [ [[")
def test(call: Invocation) -> None:
    args = call.args if call.name == "test" else call.args[:-1]
    negated = args[:1] == ["!"]
    args = args[negated:]
    answer = None if any(GAP in arg for arg in args) else _answer(call, args)
    call.status, call.output = answer if answer is None else answer != negated, ""


def _answer(call: Invocation, args: list[str]) -> bool | None:
    if len(args) == 2 and args[0] in ("-n", "-z"):
        return bool(args[1]) == (args[0] == "-n")
    if len(args) == 2 and args[0] in KINDS and not call.site.host and GAP not in call.path(args[1]):
        kind = call.kind(args[1])
        return kind in KINDS[args[0]] if kind in KINDS["-e"] or (not kind and call.shell.settled) else None
    if len(args) == 3:
        left, operator, right = args
        if operator in ("=", "==", "!=") and not is_wild(right) and "(" not in right:
            return (left == right) == (operator != "!=")
        if operator in ORDERS and left.isdecimal() and right.isdecimal() and len(left + right) < 40:
            return (int(left) > int(right)) - (int(left) < int(right)) in ORDERS[operator]
    return None
