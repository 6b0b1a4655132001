"""The user's say in a finding: the configured verdict, grants, and asks approved earlier in the session."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import Delete, GitEffect, Read, Write
from harness.guard.overrides import grants
from harness.guard.overrides.configured import hooks_are_off, is_set_to_pass, strictness, verdict_of
from harness.guard.rules.model import ASK, PASS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.model import Effect
    from harness.guard.overrides.approvals import Approvals
    from harness.guard.rules.model import Finding, Rule
    from harness.workspace import Workspace

# What can lift a finding, in the words of the stop log.
HOOKS_OFF, CONFIG, GRANT, APPROVAL = "hooks off", "config", "grant", "approved"


def root_of(effect: Effect, workspace: Workspace) -> str:
    """Whose config and grants count: the work tree that holds the effect's target, or else the session's."""
    return workspace.work_tree(_target(effect)) or workspace.session_root


def _target(effect: Effect) -> str:
    if effect.site.host:
        return "/"
    if isinstance(effect, (Write, Delete)):
        return disk.join("/", effect.path)
    if isinstance(effect, Read) and effect.origin in ("file", "tree"):
        return disk.join("/", effect.subject)
    if isinstance(effect, GitEffect):
        return effect.checkout.root if effect.checkout else "/"
    return disk.join("/", effect.site.cwd)


class Overrides:
    """Sorts the findings of one call. There can be thousands, so each fact is looked up once.

    `standing` has those that still stop the call. `noted` has the others, each with what lifted it; with no reason if
    it is only to be logged. `on_approval` has the keys that spare the session these asks, should the user approve.
    """

    def __init__(self, effects: list[Effect], workspace: Workspace, session: str) -> None:
        self.effects = effects
        self.workspace = workspace
        self.session = session
        self.standing: list[Finding] = []
        self.noted: list[tuple[Finding, str]] = []
        self.on_approval: list[str] = []
        self._grants: dict[str, list[grants.Grant]] = {}
        self._approvals: Approvals | None = None

    def apply(self, findings: list[Finding]) -> None:
        """Give each finding its configured verdict, and add it to `standing` or `noted`."""
        for finding in findings:
            lifted_by = self._lifted_by(finding)
            if lifted_by or finding.verdict == PASS:
                self.noted.append((finding, lifted_by))
            else:
                self.standing.append(finding)

    def _lifted_by(self, finding: Finding) -> str:
        """What lifts the finding, if anything. A configured verdict short of that is written into it."""
        if hooks_are_off(self.workspace.config()):
            return HOOKS_OFF  # the hook never gets this far, and `explain` must agree with it
        root = root_of(finding.effect, self.workspace)
        wanted = verdict_of(finding.rule, self.workspace.config(root))
        _tighten(finding, wanted)
        if finding.unliftable or finding.verdict == PASS:
            return ""
        if strictness(wanted) < strictness(finding.rule.verdict):
            if wanted == PASS:
                return CONFIG
            finding.verdict = wanted
        if self._is_granted(finding.rule, finding.effect, root) or self._stands_in_for_lifted_rule(finding, root):
            return GRANT
        return APPROVAL if self._was_approved(finding) else ""

    def _is_granted(self, rule: Rule, effect: Effect, root: str) -> bool:
        return any(grant.covers(rule.id) for grant in self._grants_for(effect, root))

    def _stands_in_for_lifted_rule(self, finding: Finding, root: str) -> bool:
        """Whether the finding only says that a rule could not decide, and that rule is lifted anyway."""
        rule = finding.in_place_of
        if not rule:
            return False
        return is_set_to_pass(rule.id, self.workspace.config(root)) or self._is_granted(rule, finding.effect, root)

    def _was_approved(self, finding: Finding) -> bool:
        """Whether the user approved the like of this before. If not, its key goes into `on_approval`."""
        if finding.verdict != ASK or not (self.session or self.workspace.approved is not None):
            return False
        if self._approvals is None:
            from harness.guard.overrides.approvals import Approvals

            self._approvals = Approvals(self.workspace, self.session, self.effects)
        key, finding.approval_covers = self._approvals.key(finding, _target(finding.effect))
        if not key:
            return False
        if key not in self._approvals.given:
            self.on_approval.append(key)
        return key in self._approvals.given

    def _grants_for(self, effect: Effect, root: str) -> list[grants.Grant]:
        target = _target(effect)
        folders = [root]
        if target != "/" and not self.workspace.work_tree(target):
            folders.append(target if disk.kind(target) == disk.FOLDER else disk.parent(target))
        for folder in folders:
            if folder not in self._grants:
                self._grants[folder] = grants.in_force(self.workspace, folder)
        return [grant for folder in folders for grant in self._grants[folder]]


def _tighten(finding: Finding, wanted: str) -> None:
    """Raise the finding to a configured verdict that is stricter than its rule's. What a rule only notes stays so."""
    usual = finding.rule.verdict
    if strictness(wanted) > strictness(usual) and (finding.verdict != PASS or usual == PASS):
        finding.verdict = max(finding.verdict, wanted, key=strictness)
