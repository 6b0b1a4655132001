"""Finding a stored thing by as much of its id as the user typed."""

from __future__ import annotations

from harness import UserError
from harness.text.counts import first_few


def place_of_id(typed: str, ids: list[str], things: str, command: str) -> int:
    """Where the one id is that `typed` is or starts. An error names the `things`, and the `command` to list them."""
    start = typed.strip().lower()
    found = [at for at, id in enumerate(ids) if start and id.lower().startswith(start)]
    found = [at for at in found if len(ids[at]) == len(start)] or found
    if not found:
        raise UserError(f"no {things} have an id that starts with {typed!r}. See: {command}")
    if len(found) > 1:
        named = first_few([ids[at] for at in found])
        raise UserError(f"{len(found)} {things} have an id that starts with {typed!r}: {named}. Give more of the id.")
    return found[0]
