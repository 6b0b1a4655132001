"""Which module knows which program. Finding out loads them all, so an installed kit has the answer in its bundle."""

from __future__ import annotations

from harness.base import bundle
from harness.guard.effects import programs


def survey() -> dict[str, str]:
    """The programs of each module, as one string padded with spaces: that loads far quicker than a key for each."""
    bundle.load_all(programs)
    index = dict.fromkeys(sorted(programs.FAMILIES.values()), " ")
    for name, family in sorted(programs.FAMILIES.items()):
        index[family] += name + " "
    return index


INDEX = bundle.stored_index(__name__) or survey()
