"""The way into `gh` and its kin. Most of their calls only read, and those never load the table in `forges`."""

from __future__ import annotations

from harness.guard.effects.programs import program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

READING = frozenset("view list ls diff checks watch".split())


@program("gh glab tea")
def forge(call: Invocation) -> None:
    args = call.args
    if len(args) > 1 and args[1] in READING and args[0] != "gist":
        return
    if args[:1] == ["api"] and all(_is_plain_get(arg) for arg in args):
        return
    from harness.guard.effects.programs.forges import judge

    judge(call)


def _is_plain_get(arg: str) -> bool:
    """Whether an argument of `api` gives no method, no body and no file to fetch."""
    if arg.startswith("-"):
        return arg in ("--jq", "-q", "--paginate", "--slurp", "-H", "-i", "--template")
    return "/contents/" not in arg
