"""Asks that the user approved earlier in the session, and how far an approval reaches."""

from __future__ import annotations

from harness.base import disk
from harness.base.session_notes import NoteKind, SessionNotes
from harness.guard.effects.model import CONVERSATION, UNKNOWN, Action, Delete, Read, Run, Write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.model import Effect
    from harness.guard.rules.model import Finding
    from harness.workspace import Workspace

APPROVED = NoteKind("approved")
PLAIN_TYPES = (str, bool, list, tuple)  # of the fields that are spelled the same in every process
# Each run of these rules' writes, and of any other kind of action, does new harm.
HARMFUL_EACH_TIME = ("R05", "R11", "R16", "R24", "no-undo", "unjudged")
LASTING_ACTIONS = ("accounts", "expose", "privilege", "service", "settings", "trust")
TAKE_ANY_COMMAND = ("sh", "bash", "zsh", "dash", "env", "xargs")
DESTROYERS = ("rm", "rmdir", "unlink", "shred", "truncate", "dd", "mv")  # unseen, on another machine


class Approvals:
    """The approvals of one session, as they bear on the call that has these `effects`."""

    def __init__(self, workspace: Workspace, session: str, effects: list[Effect]) -> None:
        known = workspace.approved
        self.given = set(SessionNotes(workspace.home, session).of(APPROVED)) if known is None else known
        self._runs_around = _runs_around(effects)
        self._effects = effects
        self._destroys = any(map(_destroys, effects))
        self._script_hashes: dict[str, str] = {}

    def key(self, finding: Finding, target: str) -> tuple[str, str]:
        """What an approval of the finding is remembered by, and in words what it covers. Both are empty if nothing."""
        facts, covers = self._of_target(finding)
        if not facts and finding.effect.site.script:
            facts, covers = self._of_script_step(finding, target), "this step of the unchanged script"
        if not facts:
            return "", ""
        return _hash(ascii((finding.rule.id, finding.effect.site.host, facts)).encode()), covers

    def _of_target(self, finding: Finding) -> tuple[tuple[object, ...], str]:
        """The file, or the program, that a later ask must have in common with this one."""
        effect = finding.effect
        if finding.rule.id in HARMFUL_EACH_TIME:
            return (), ""
        if isinstance(effect, Write) and not effect.tree and UNKNOWN not in effect.path:
            return ("write", effect.path), "changing this file"
        if isinstance(effect, Read) and effect.to == CONVERSATION and UNKNOWN not in effect.subject:
            return ("read", effect.origin, effect.subject), "showing this"
        if isinstance(effect, Action) and effect.kind in LASTING_ACTIONS and UNKNOWN not in effect.what:
            return self._of_action(effect)
        return (), ""

    def _of_action(self, action: Action) -> tuple[tuple[object, ...], str]:
        own, started = self._runs_around.get(action, (None, None))
        if action.kind != "privilege":  # its words alone may not say which service or setting
            return (action.kind, action.what, own and own.args), "the same command"
        if self._destroys or not started or started.program in TAKE_ANY_COMMAND or UNKNOWN in started.program:
            return (), ""
        return (action.what, started.program), f"running `{started.program}` that way"

    def _of_script_step(self, finding: Finding, target: str) -> tuple[object, ...]:
        """The effect and the script's content: with other arguments, the same step may reach other things."""
        effect, script = finding.effect, finding.effect.site.script
        content = self._hash_of(script)
        fields = sorted((name, value) for name, value in vars(effect).items() if isinstance(value, PLAIN_TYPES))
        return (script, content, target, type(effect).__name__, fields) if content else ()

    def _hash_of(self, script: str) -> str:
        if script not in self._script_hashes:
            from harness.guard.rules.scripts import is_written

            content = b"" if is_written(script, self._effects) else disk.read_bytes(script)
            self._script_hashes[script] = _hash(content) if content else ""
        return self._script_hashes[script]


def _runs_around(effects: list[Effect]) -> dict[Effect, list[Run | None]]:
    """For each action, the program that it is of, and the next one to start: for `sudo`, the one that it runs."""
    around: dict[Effect, list[Run | None]] = {}
    latest: Run | None = None
    waiting: list[Effect] = []
    for effect in effects:
        if isinstance(effect, Run):
            around.update({action: [latest, effect] for action in waiting})
            latest, waiting = effect, []
        elif isinstance(effect, Action):
            around[effect] = [latest, None]
            waiting.append(effect)
    return around


def _destroys(effect: Effect) -> bool:
    if isinstance(effect, Run) and effect.program == "find":
        from harness.guard.effects.programs.find_words import FindLine

        return bool(FindLine(effect.args).values("-delete"))
    if isinstance(effect, Run):
        return effect.program in DESTROYERS
    return isinstance(effect, Delete)


def _hash(data: bytes) -> str:
    from _blake2 import blake2b  # `hashlib` would load OpenSSL

    return blake2b(data, digest_size=20).hexdigest()
