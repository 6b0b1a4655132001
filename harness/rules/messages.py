"""Findings as the agent and the user read them: what, why, and what to do instead."""

from __future__ import annotations

from harness.rules.model import DENY, Finding

MAX_RULES = 3
MAX_WHAT = 600


def message(findings: list[Finding]) -> str:
    """The first finding of each rule that reached the strictest verdict."""
    first: dict[str, Finding] = {}
    for finding in findings:
        if finding.verdict == findings[0].verdict:
            first.setdefault(finding.rule.id, finding)
    return "\n\n".join([_paragraph(finding) for finding in list(first.values())[:MAX_RULES]])


def _paragraph(finding: Finding) -> str:
    rule, effect = finding.rule, finding.effect
    where = f" (in {effect.site.script.rpartition('/')[2]})" if effect.site.script else ""
    what = _one_line(f"`{effect.by}`{where} would {finding.what}")
    lines = [f"{'BLOCKED' if finding.verdict == DENY else 'ASK'} [{rule.id}]: {what}.", f"Why: {rule.why}"]
    if finding.instead or rule.instead:
        lines.append(f"Instead: {finding.instead or rule.instead}")
    return "\n".join(lines)


def _one_line(text: str) -> str:
    """Names come from the command and the disk: none may start a line of its own or drive the terminal."""
    text = text if len(text) <= MAX_WHAT else text[:MAX_WHAT] + "\0"
    return "".join([each if each.isprintable() else "…" if each == "\0" else "?" for each in text])
