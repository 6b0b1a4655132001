"""Asks about a step of a script that the user approved earlier in the session."""

from __future__ import annotations

from harness.base import disk
from harness.base.session_notes import NoteKind, SessionNotes
from harness.guard.effects.model import Write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.model import Effect
    from harness.guard.rules.model import Finding

APPROVED = NoteKind("approved")
PLAIN_TYPES = (str, bool, list, tuple)  # of the fields that are spelled the same in every process


class Approvals:
    """The approvals of one session, as they bear on the call that has these `effects`."""

    def __init__(self, notes: SessionNotes, effects: list[Effect]) -> None:
        self.given = set(notes.of(APPROVED))
        self._rewritten = {effect.path for effect in effects if isinstance(effect, Write) and effect.how != "mode"}
        self._script_hashes: dict[str, str] = {}

    def key(self, finding: Finding, target: str) -> str:
        """What an approval of this finding is remembered by; empty if its script cannot be pinned down.

        It names the effect and the script's content: with other arguments, the same step may reach other things.
        """
        effect, script = finding.effect, finding.effect.site.script
        content = self._hash_of(script)
        if not content:
            return ""
        fields = sorted((name, value) for name, value in vars(effect).items() if isinstance(value, PLAIN_TYPES))
        facts = (finding.rule.id, script, content, effect.site.host, target, type(effect).__name__, fields)
        return _hash(ascii(facts).encode())

    def _hash_of(self, script: str) -> str:
        if script not in self._script_hashes:
            content = b"" if script in self._rewritten else disk.read_bytes(script)
            self._script_hashes[script] = _hash(content) if content else ""
        return self._script_hashes[script]


def _hash(data: bytes) -> str:
    import hashlib

    return hashlib.sha256(data).hexdigest()
