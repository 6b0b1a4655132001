"""The progress file of a superpowers plan, with lines like `Task 3: complete`."""

from __future__ import annotations

from harness.base import disk
from harness.plans.markers import ACCEPTED, BLOCKED, DONE, DROPPED, REQUESTED, TODO, WIP
from harness.plans.text import line_end, without_noise

WORDS = {
    DONE: "complete",
    WIP: "in progress",
    TODO: "not started",
    BLOCKED: "blocked",
    DROPPED: "withdrawn",
    ACCEPTED: "complete (approved)",
    REQUESTED: "requested",
}


def path_for(plan: str, root: str = "") -> str:
    if not root:
        root = disk.parent(plan)
        while root != "/" and not disk.kind(f"{root}/.git") and not disk.kind(f"{root}/.superpowers/sdd"):
            root = disk.parent(root)
    if root == "/":  # outside a repository
        root = plan.rpartition("/docs/")[0] or disk.parent(plan)
    name = disk.name(plan)
    return f"{root}/.superpowers/sdd/{name.rpartition('.')[0] or name}/progress.md"


def entry(line: str) -> tuple[str, str]:
    """The task that a line is about, and the state that it gives. A mere note gives no state."""
    head, colon, rest = without_noise(line).lower().replace("*", "").lstrip("- \t").partition(":")
    words = head.split()
    if not colon or len(words) != 2 or words[0] != "task":
        return "", ""
    said = [state for state, word in WORDS.items() if rest.strip().startswith(word)]
    return words[1], said[-1] if said else ""


def states(text: str) -> dict[str, str]:
    """The last word on each task. One with only notes, such as a round of fixes, is in progress."""
    found: dict[str, str] = {}
    for id, state in map(entry, text.split(line_end(text))):
        if id:
            found[id] = state or found.get(id, WIP)
    return found
