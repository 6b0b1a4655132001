"""Matching a name that the user typed to the known ones."""

from __future__ import annotations

import difflib
from collections.abc import Iterable


def spelled(name: str, known: Iterable[str]) -> str:
    """The known name that `name` is in any letter case; empty if there is none."""
    return next((candidate for candidate in known if candidate.lower() == name.lower()), "")


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the closest known one or, if none is close, all of them."""
    names = {candidate.lower(): candidate for candidate in known}
    last = name.lower().rpartition(".")[2]
    in_another_table = [candidate for candidate in names if candidate.rpartition(".")[2] == last]
    close = difflib.get_close_matches(name.lower(), names, 1, 0.9) or in_another_table  # a slip is likelier
    close = difflib.get_close_matches(name.lower(), close or list(names), 1, 0 if close else 0.5)
    return f"did you mean {names[close[0]]}?" if close else f"the choices are {', '.join(names.values())}"
