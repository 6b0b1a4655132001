"""`judge`: the one function behind the hook and `harness explain`."""

from __future__ import annotations

import time

from harness import LimitError
from harness.base import alarm, disk
from harness.guard.effects import effects_of
from harness.guard.effects.model import CRASHED, RISKY_KINDS, Action, Delete, Run, Site, Write
from harness.guard.rules import find_rule, rules_for
from harness.workspace import Inquiry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Caller
    from harness.clients.stops import Stop
    from harness.clients.toolcall import ToolCall
    from harness.config import Config
    from harness.guard.effects.model import Effect
    from harness.guard.rules.model import AtRisk, Finding, JudgedCall, Rule
    from harness.workspace import Workspace

SECONDS = 3.0  # past the client's own timeout the call would simply run, so we give up first and ask
LONG_COMMAND = 50_000  # characters; a longer one gets twice the time


class Verdict:
    """What the guard makes of a call. `findings` has the strictest first. `faults` are the guard's own errors.

    `at_risk` is what the call would destroy; None if it can destroy nothing, or undo is turned off.
    `noted` has the findings that stop nothing, each with what lifted it; with no reason if it is only to be logged.
    `on_approval` has the notes that spare the session this ask from now on, should the user approve it.
    """

    def __init__(self, workspace: Workspace, caller: Caller) -> None:
        self.workspace = workspace
        self.caller = caller
        self.started = time.monotonic()
        self.effects: list[Effect] = []
        self.findings: list[Finding] = []
        self.at_risk: AtRisk | None = None
        self.noted: list[tuple[Finding, str]] = []
        self.on_approval: list[str] = []
        self.faults: list[tuple[str, Exception]] = []

    @property
    def decision(self) -> str:
        return self.findings[0].verdict if self.findings else "pass"

    def stops(self) -> list[Stop]:
        """What the agent or the user is to be told; empty for a pass."""
        if not self.findings:
            return []
        from harness.guard.messages import stops

        return stops(self.findings, self.workspace)


def judge(call: ToolCall, workspace: Workspace, only: str = "") -> Verdict:
    """The verdict on one tool call, by every rule or by the one with `only` as its id or name.

    It changes nothing but our own caches.
    """
    verdict, cause = Verdict(workspace, call.caller), ""
    try:
        _judge_in_time(verdict, call, only)
    except LimitError as error:
        cause = f"run without being judged: {error}"
    except (RecursionError, MemoryError):
        cause = "run without being judged: it is too deeply nested or too large"
    except Exception as error:
        cause = CRASHED
        verdict.faults.append(("reading the call", error))
    verdict.faults += workspace.faults[:1]
    workspace.faults.clear()
    if cause:  # out here, the memory that the error's traceback held is free again
        unread = Action("unreadable", cause)
        unread.by, unread.site = call.tool, Site(workspace.cwd, {})
        _apply_rules(verdict, [unread], workspace, "")
    if verdict.findings:
        _apply_overrides(verdict)
    verdict.findings.sort(key=lambda finding: finding.verdict != "deny")
    return verdict


def _judge_in_time(verdict: Verdict, call: ToolCall, only: str) -> None:
    """Fill in the effects and the findings, or raise LimitError with those found so far."""
    workspace = verdict.workspace
    seconds = 2 * SECONDS if len(call.command) > LONG_COMMAND else SECONDS

    def work() -> None:
        inquiry = Inquiry(workspace)
        verdict.effects = effects_of(call, workspace)
        if inquiry.blind_spot and not only:
            verdict.findings.append(_unchecked(verdict.effects, workspace, inquiry.blind_spot, None))
        _apply_rules(verdict, verdict.effects, workspace, only)

    alarm.WALL_TIME.limit(seconds, work, lambda: LimitError(f"judging it takes more than {seconds:g} seconds"))


def _apply_overrides(verdict: Verdict) -> None:
    """Give the user's config, grants and approvals their say. If that fails, nothing is lifted."""
    try:
        from harness.guard.overrides.apply import Overrides

        overrides = Overrides(verdict.effects, verdict.workspace, verdict.caller.session)
        overrides.apply(verdict.findings)
        verdict.findings, verdict.noted = overrides.standing, overrides.noted
        verdict.on_approval = overrides.on_approval
    except Exception as error:
        verdict.findings = [finding for finding in verdict.findings if finding.verdict != "pass"]
        verdict.faults.append(("lifting", error))


def rules_at(config: Config) -> list[Rule]:
    """Every rule that holds under a config: the built-in ones by id, then its own."""
    built_in = sorted(rules_for(), key=lambda rule: rule.id.swapcase() if rule.id != "unjudged" else "~")
    return [*built_in, *_custom_rules([config])]


def _apply_rules(verdict: Verdict, effects: list[Effect], workspace: Workspace, only: str) -> None:
    """Add the findings of the rules that look at these effects, and what the effects put at risk."""
    kinds = {effect.kind for effect in effects}
    rules = [*rules_for(kinds), *_custom_rules(_configs(effects, workspace))]
    if only:
        chosen = find_rule(only, rules)
        rules = [chosen] if chosen else []
    if not rules:
        return
    from harness.guard.rules.model import JudgedCall

    call = JudgedCall(effects, workspace, verdict.caller)
    for rule in rules:
        _apply_rule(rule, verdict, call)
    if not only and not kinds.isdisjoint(RISKY_KINDS):
        from harness.guard.rules.at_risk import what_is_at_risk

        verdict.at_risk = what_is_at_risk(call)


def _apply_rule(rule: Rule, verdict: Verdict, call: JudgedCall) -> None:
    """Add the rule's findings. If it lacked a fact, or crashed, an ask that says so goes before them."""
    inquiry, first = Inquiry(call.workspace), len(verdict.findings)
    try:
        for finding in rule.check(call):
            finding.rule = rule
            finding.verdict = finding.verdict or rule.verdict
            verdict.findings.append(finding)
        cause = inquiry.blind_spot
    except (RecursionError, MemoryError):
        raise
    except Exception as error:  # one broken rule must not silence the others
        verdict.faults.append((f"rule {rule.id}", error))
        cause = "the rule crashed"
    if cause:
        verdict.findings.insert(first, _unchecked(call.effects, call.workspace, cause, rule))


def _unchecked(effects: list[Effect], workspace: Workspace, cause: str, rule: Rule | None) -> Finding:
    from harness.guard.rules.unjudged import unchecked

    return unchecked(effects, workspace, cause, rule)


def _configs(effects: list[Effect], workspace: Workspace) -> list[Config]:
    """The session's config, and that of each work tree in which the call runs or changes something."""
    places = {effect.site.cwd for effect in effects if isinstance(effect, Run) and not effect.site.host}
    places.update([effect.path for effect in effects if isinstance(effect, (Write, Delete))])
    roots = {workspace.work_tree(disk.join("/", place)) for place in places}
    return [workspace.config(root) for root in sorted({"", *roots})]


def _custom_rules(configs: list[Config]) -> list[Rule]:
    entries = {str(entry): entry for config in configs for entry in config.values.get("custom_rules", ())}
    if not entries:
        return []
    from harness.guard.rules.custom import custom_rule

    return [custom_rule(entry) for entry in entries.values()]
