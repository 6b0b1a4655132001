"""Findings as the agent and the user read them: what, why, and what to do instead."""

from __future__ import annotations

from harness.guard.rules.model import DENY, Finding
from harness.text.redact import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace import Workspace

MAX_RULES = 3
MAX_WHAT = 600


def message(findings: list[Finding], workspace: Workspace) -> str:
    """The first finding of each rule that reached the strictest verdict."""
    first: dict[str, Finding] = {}
    for finding in findings:
        if finding.verdict == findings[0].verdict:
            first.setdefault(finding.rule.id, finding)
    return "\n\n".join([_paragraph(finding, workspace) for finding in list(first.values())[:MAX_RULES]])


def headline(finding: Finding) -> str:
    effect = finding.effect
    where = f" (in {effect.site.script.rpartition('/')[2]})" if effect.site.script else ""
    return one_line(f"`{effect.by}`{where} would {finding.what}") + "."


def _paragraph(finding: Finding, workspace: Workspace) -> str:
    rule = finding.rule
    lines = [f"{'BLOCKED' if finding.verdict == DENY else 'ASK'} [{rule.id}]: {headline(finding)}"]
    lines.append(f"Why: {one_line(rule.why)}")
    if finding.instead or rule.instead:
        lines.append(f"Instead: {one_line(finding.instead or rule.instead, 10 * MAX_WHAT)}")
    if finding.verdict != DENY and not finding.unliftable:
        from harness.guard.overrides.apply import root_of

        root = root_of(finding.effect, workspace)
        move = "" if root == workspace.session_root else f"cd {workspace.quote(root)} && "
        allow = one_line(f"{move}{workspace.cli} allow {rule.id} --for 1h")
        lines.append(f"To stop being asked, the user can run this in their own terminal: {allow}")
    return "\n".join(lines)


def one_line(text: str, limit: int = MAX_WHAT) -> str:
    """Names come from the command and the disk: none may show a secret, start a line or drive the terminal."""
    text = redact(text).strip()
    text = text if len(text) <= limit else text[:limit] + "\0"
    return "".join([each if each.isprintable() else {"\0": "…", "\n": " "}.get(each, "?") for each in text])
