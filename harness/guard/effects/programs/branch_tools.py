"""Graphite, git-flow and Git Town, where they make or change to a branch."""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.programs.table import tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.options import Options


def creates(call: Invocation, options: Options, rest: list[str]) -> None:
    call.opaque()
    call.run(["git", "-C", options.value("--cwd", "."), "switch", "-c", (rest or [UNKNOWN])[0]])


def switches(call: Invocation, options: Options, rest: list[str]) -> None:
    call.opaque()
    call.run(["git", "-C", options.value("--cwd", "."), "switch", (rest or [UNKNOWN])[0]])


tool(__name__, "gt", {"create|c": creates, "checkout|co": switches}, "-m -o --message --onto --cwd", "-h")
tool(__name__, "git:flow", {"feature|bugfix|hotfix|release start": creates}, harmless="-h")
tool(__name__, "git:town git-town", {"hack|append|prepend !--dry-run": creates}, "-m --message", "-h")
