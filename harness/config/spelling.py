"""Matching a name that the user typed to the known ones."""

from __future__ import annotations

import difflib
from collections.abc import Iterable


def spelled(name: str, known: Iterable[str]) -> str:
    """The known name that `name` is in any letter case; empty if there is none."""
    return next((candidate for candidate in known if candidate.lower() == name.lower()), "")


def closest(name: str, known: Iterable[str], likeness: float) -> str:
    """The known name most like `name`, in any letter case; empty if none reaches `likeness`, from 0 to 1."""
    names = {candidate.lower(): candidate for candidate in known}
    close = difflib.get_close_matches(name.lower(), names, 1, likeness)
    return names[close[0]] if close else ""


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the closest known one or, if none is close, all of them."""
    names, last = list(dict.fromkeys(known)), name.lower().rpartition(".")[2]
    in_another_table = [candidate for candidate in names if candidate.lower().rpartition(".")[2] == last]
    slip = closest(name, names, 0.9)  # likelier than the wrong table
    close = slip or closest(name, in_another_table, 0) or closest(name, names, 0.5)
    return f"did you mean {close}?" if close else f"the choices are {', '.join(names)}"
