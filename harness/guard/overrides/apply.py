"""The user's say in a finding: the configured verdict, grants, and asks approved earlier in the session."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import Delete, Git, Read, Write
from harness.guard.overrides import grants
from harness.guard.rules.model import ASK, DENY, PASS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.model import Effect
    from harness.guard.rules.model import Finding, Rule
    from harness.guard.verdict import Verdict
    from harness.workspace import Workspace

STRICTNESS = (PASS, ASK, DENY).index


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
    if isinstance(effect, Git):
        return effect.checkout.root if effect.checkout else "/"
    return disk.join("/", effect.site.cwd)


class Overrides:
    """A call can have thousands of findings, so each fact is looked up once."""

    def __init__(self, verdict: Verdict, session: str) -> None:
        self.verdict = verdict
        self.workspace = verdict.workspace
        self.session = session
        self._grants: dict[str, list[grants.Grant]] = {}
        self._scripts: dict[str, str] = {}
        self._approved: set[str] | None = None

    def apply(self) -> None:
        """Move to `noted` the findings that stop nothing."""
        outcomes = [(finding, self._lifted_by(finding)) for finding in self.verdict.findings]
        self.verdict.noted = [(finding, why) for finding, why in outcomes if why or finding.verdict == PASS]
        self.verdict.findings = [finding for finding, why in outcomes if not why and finding.verdict != PASS]

    def _lifted_by(self, finding: Finding) -> str:
        """What lifts the finding, if anything. A configured verdict short of that is written into it."""
        workspace, rule = self.workspace, finding.rule
        if workspace.config().is_off("hooks.enable", "hooks.pre_tool_use"):
            return "hooks off"  # the hook never gets this far, and `explain` must agree with it
        root = root_of(finding.effect, workspace)
        wanted = workspace.config(root).values.get("rules." + rule.id, rule.verdict)
        if STRICTNESS(wanted) > STRICTNESS(rule.verdict) and (finding.verdict != PASS or rule.verdict == PASS):
            finding.verdict = max(finding.verdict, wanted, key=STRICTNESS)
        if finding.unliftable or finding.verdict == PASS:
            return ""
        if STRICTNESS(wanted) < STRICTNESS(rule.verdict):
            if wanted == PASS:
                return "config"
            finding.verdict = wanted
        if any(grant.covers(rule.id) for grant in self._grants_for(finding.effect, root)):
            return "grant"
        if finding.in_place_of and self._is_lifted(finding.in_place_of, finding.effect, root):
            return "grant"
        mark = self._mark(finding) if self.session and finding.verdict == ASK else ""
        if mark and mark in self._approved_marks():
            return "approved"
        self.verdict.on_approval += [mark] if mark else []
        return ""

    def _is_lifted(self, rule: Rule, effect: Effect, root: str) -> bool:
        if self.workspace.config(root).values.get("rules." + rule.id) == PASS:
            return True
        return any(grant.covers(rule.id) for grant in self._grants_for(effect, root))

    def _grants_for(self, effect: Effect, root: str) -> list[grants.Grant]:
        target = _target(effect)
        folders = [root]
        if target != "/" and not self.workspace.work_tree(target):
            folders.append(target if disk.kind(target) == disk.FOLDER else disk.parent(target))
        for folder in folders:
            if folder not in self._grants:
                self._grants[folder] = grants.in_force(self.workspace, folder)
        return [grant for folder in folders for grant in self._grants[folder]]

    def _approved_marks(self) -> set[str]:
        if self._approved is None:
            from harness.base.session_notes import SessionNotes

            self._approved = set(SessionNotes(self.workspace.home, self.session).kept())
        return self._approved

    def _mark(self, finding: Finding) -> str:
        """Names this effect of the script as it is now: with other arguments, it may reach other things."""
        effect, script = finding.effect, finding.effect.site.script
        if script and script not in self._scripts:
            written = [each for each in self.verdict.effects if isinstance(each, Write) and each.how != "mode"]
            content = b"" if any(each.path == script for each in written) else disk.read_bytes(script)
            self._scripts[script] = _hash(content) if content else ""
        if not script or not self._scripts[script]:
            return ""
        fields = sorted(item for item in vars(effect).items() if isinstance(item[1], (str, bool, list, tuple)))
        facts = (finding.rule.id, script, self._scripts[script], effect.site.host, _target(effect), fields)
        return _hash(ascii(facts).encode())


def _hash(data: bytes) -> str:
    import hashlib

    return hashlib.sha256(data).hexdigest()
