"""What the guard says about a call that it could not read, or could not check."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import CRASHED, Action, Site
from harness.guard.rules.model import ASK, Finding, Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.guard.effects.model import Effect
    from harness.guard.rules.model import JudgedCall
    from harness.workspace import Workspace

SPLIT_IT = "Use the Bash tool, and split a very large call into smaller ones."
READ_IT = "Run the steps that you need one by one. A script that is committed and unchanged is not asked about."


def unread(call: JudgedCall) -> Iterator[Finding]:
    for effect in call.effects:
        if not isinstance(effect, Action) or effect.kind != "unreadable":
            continue
        if not effect.site.script or effect.what == CRASHED:
            yield Finding(effect, effect.what, instead=SPLIT_IT)
        elif not _needs_no_reading(effect, call):
            yield Finding(effect, effect.what, instead=READ_IT)


def _needs_no_reading(effect: Action, call: JudgedCall) -> bool:
    """Whether the script is committed and unchanged, or else a dependency or build output, which is like a binary."""
    from harness.guard.rules.scripts import in_reviewed_script, is_written
    from harness.workspace.only_copy import is_disposable

    script, workspace = effect.site.script, call.workspace
    if in_reviewed_script(effect, call):
        return True
    if is_written(script, call.effects) or not disk.kind(script):
        return False
    if workspace.is_scratch(script) or not workspace.repository(script):
        return False
    is_temporary = not {"tmp", "temp", ".tmp", ".temp"}.isdisjoint(disk.relative(script, workspace.project).split("/"))
    return not is_temporary and is_disposable(workspace, script)


def unchecked(effects: list[Effect], workspace: Workspace, cause: str, rule: Rule | None) -> Finding:
    """The ask that stands in for a verdict which hangs on something that could not be learned."""
    telling = [effect for effect in effects if effect.kind not in ("run", "read")] or effects
    subject = Action("unreadable", cause)
    subject.by, subject.site = "The call", Site(workspace.cwd, {})
    check = f"being checked for {rule.id}" if rule else "being checked"
    finding = Finding([*telling, subject][0], f"run without {check}: {cause}", ASK, "Put that right, or tell the user.")
    finding.rule, finding.in_place_of = UNJUDGED, rule
    return finding


UNJUDGED = Rule(
    id="unjudged",
    subject="Calls that cannot be judged: past the limits, in PowerShell, or when git gives no answer",
    verdict=ASK,
    check=unread,
    why="What this call would do is not fully known, so undo may not cover it.",
    stops=(
        "(" * 200 + "ls" + " )" * 200,
        ("feature", "sh big.sh", "yes '# a comment' | head -n 20000 > big.sh"),
    ),
    passes=(
        "( " * 100 + "ls" + " )" * 100,
        ("feature", "sh big.sh", "yes '# a comment' | head -n 20000 > big.sh; git add big.sh; git commit -qm big"),
    ),
)

KINDS = "unreadable"
RULES = [UNJUDGED]
