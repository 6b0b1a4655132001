"""Disks that ignore letter case and the form of accents, as a Mac's does. Loaded only once one has been met."""

from __future__ import annotations

from harness.base import disk


class Caseless:
    """Rules compare paths as text, so each file needs one spelling: the stored one or, for a new file, the first seen.

    `probed` says, of the folders that have been tried, whether they ignore case. The others go by the folder above.
    """

    def __init__(self, probed: dict[str, bool]) -> None:
        self._probed = probed
        self._listings: dict[str, set[str]] = {}
        self._by_folded: dict[str, dict[str, str]] = {}

    def holds(self, path: str) -> bool:
        while path not in self._probed and path != "/" and path.startswith("/"):
            path = disk.parent(path)
        return self._probed.get(path, False)

    def listing(self, folder: str) -> set[str]:
        if folder not in self._listings:
            self._listings[folder] = set(disk.entries(folder))
        return self._listings[folder]

    def name(self, folder: str, name: str) -> str:
        if not self.holds(folder) or name in self.listing(folder):
            return name
        if folder not in self._by_folded:
            self._by_folded[folder] = {disk.folded(stored): stored for stored in self.listing(folder)}
        return self._by_folded[folder].setdefault(disk.folded(name), name)

    def path(self, path: str) -> str:
        result = "/"
        for name in filter(None, path.split("/")):
            result = disk.join(result, self.name(result, name))
        return result
