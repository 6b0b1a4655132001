"""`judge`: the one function behind the hook and `harness explain`."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` imports `enum`

from harness import LimitError
from harness.effects import effects_of
from harness.effects.model import Action, Site
from harness.rules import rules_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from harness.effects.model import Effect
    from harness.rules.model import Finding
    from harness.workspace import Workspace

SECONDS = 3.0  # past the client's own timeout the call would simply run, so we give up first and ask


class Verdict:
    """`decision` is pass, ask or deny. `findings` has the strictest first. `faults` are the guard's own errors."""

    def __init__(self) -> None:
        self.effects: list[Effect] = []
        self.findings: list[Finding] = []
        self.faults: list[tuple[str, Exception]] = []

    @property
    def decision(self) -> str:
        return self.findings[0].verdict if self.findings else "pass"

    @property
    def message(self) -> str:
        from harness.rules.messages import message

        return message(self.findings)


def judge(tool: str, given: dict[str, Any], workspace: Workspace, only: str = "") -> Verdict:
    """The verdict on one tool call, by every rule or by `only` one. It changes nothing but our own caches."""
    verdict = Verdict()
    earlier = _signal.signal(_signal.SIGALRM, _out_of_time)
    _signal.setitimer(_signal.ITIMER_REAL, SECONDS)
    try:
        try:
            verdict.effects = effects_of(tool, given, workspace)
            _apply_rules(verdict, verdict.effects, workspace, only)
        finally:
            _signal.setitimer(_signal.ITIMER_REAL, 0)
            _signal.signal(_signal.SIGALRM, earlier)
    except (LimitError, RecursionError, MemoryError) as error:
        reason = error if isinstance(error, LimitError) else "it is too deeply nested or too large"
        unread = Action("unreadable", f"run without being judged: {reason}")
        unread.by, unread.site = tool, Site(workspace.cwd, {})
        _apply_rules(verdict, [unread], workspace, "")
    verdict.findings.sort(key=lambda finding: finding.verdict != "deny")
    return verdict


def _out_of_time(*_: object) -> None:
    raise LimitError(f"judging it takes more than {SECONDS:g} seconds")


def _apply_rules(verdict: Verdict, effects: list[Effect], workspace: Workspace, only: str) -> None:
    for rule in rules_for({effect.kind for effect in effects}):
        try:
            for finding in rule.check(effects, workspace) if only in ("", rule.id) else ():
                finding.rule = rule
                finding.verdict = finding.verdict or rule.verdict
                verdict.findings.append(finding)
        except Exception as error:  # one broken rule must not silence the others
            verdict.faults.append((f"rule {rule.id}", error))
