"""The private values and secrets that have been seen in any session, as fingerprints in `~/.harness/fingerprints/`."""

from __future__ import annotations

import time

from harness import UserError
from harness.base import DAY, disk
from harness.base.store import Store
from harness.workspace import Workspace, once

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.text.fingerprints import Fingerprints

FOLDER = "fingerprints"
# A file for each kind, with a line for each value: its time, and its fingerprint.
PRIVATE, SECRET, GUESS = "private", "secrets", "guesses"
MOST = {PRIVATE: 2000, SECRET: 300, GUESS: 300}  # the latest ones count; each costs every hook a microsecond
LINE_BYTES = 48
GUESS_SECONDS = DAY  # a guess is an ordinary word, which must not be blanked out for ever


class KnownValues:
    def __init__(self, home: str) -> None:
        self._store = Store(home)
        self._kinds: dict[str, Fingerprints] = {}
        self._with_unkept: set[str] = set()
        for kind in MOST.keys() & disk.entries(self._store.path(FOLDER)):
            self._load(kind)

    def spans(self, text: str) -> list[tuple[int, int]]:
        return [span for known in self._kinds.values() for span in known.spans(text)]

    @property
    def has_private(self) -> bool:
        return PRIVATE in self._kinds

    def private_spans(self, text: str) -> list[tuple[int, int]]:
        return self._kinds[PRIVATE].spans(text) if self.has_private else []

    def add(self, kind: str, values: list[str], is_kept: bool = True) -> None:
        """Know the values from now on. If they cannot be kept, this process still knows them."""
        if not values:
            return
        from harness.text.fingerprints import Fingerprints

        known = self._kinds.setdefault(kind, Fingerprints())
        new = [known.learn(value) for value in list(dict.fromkeys(values))[: MOST[kind]] if not known.knows(value)]
        if new and not is_kept:
            self._with_unkept.add(kind)
        elif new and not Store.read_only:
            try:
                self._store.append(f"{FOLDER}/{kind}", "\n".join([f"{int(time.time())} {line}" for line in new]))
            except (OSError, UserError):
                pass

    def forget_unkept(self) -> None:
        """Forget the secrets and guesses of one old session, which would only slow down and blank out the next."""
        for kind in self._with_unkept:
            self._load(kind)
        self._with_unkept.clear()

    def _load(self, kind: str) -> None:
        from harness.text.fingerprints import Fingerprints

        data = disk.read_tail(self._store.path(f"{FOLDER}/{kind}"), MOST[kind] * LINE_BYTES)
        oldest = time.time() - GUESS_SECONDS if kind == GUESS else 0
        lines = [line.partition(" ") for line in data.decode("ascii", "replace").split("\n")[-MOST[kind] - 1 :]]
        self._kinds[kind] = Fingerprints([rest for at, _, rest in lines if at.isdecimal() and int(at) > oldest])


@once
def known_values_for(workspace: Workspace) -> KnownValues:
    """Those that this call's redactor knows, for a caller that has no text to redact."""
    return KnownValues(workspace.home)
