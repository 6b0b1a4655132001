"""What the agent is told: the memory when a session or subagent starts, and a known fix when a command fails."""

from __future__ import annotations

from harness.base import disk
from harness.base.store import Store
from harness.clients import MEMORY
from harness.memory import place_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event
    from harness.memory.entries import Entry

# The topics in the order shown, each with how many entries it may place in a round.
SHARES = {
    "constraints": 4,
    "commands": 2,
    "pitfalls": 2,
    "decisions": 2,
    "facts": 1,
    "architecture": 1,
    "glossary": 1,
    "links": 1,
}
FOR_SUBAGENTS = ("constraints", "commands")
CLIENT_LIMIT = 9000  # past 10,000 characters from one hook, the client shows only a preview
MAX_ENTRY = 600
PREFACE = "Notes from earlier sessions. They may be out of date, and what the user says now comes first."
CLOSING = "</harness-memory>"
MORE = "More: `harness memory search <words>`."


def at_session_start(event: Event) -> None:
    if event.text("source") != "resume":  # the conversation still has it
        _tell(event, tuple(SHARES))


def at_subagent_start(event: Event) -> None:
    _tell(event, FOR_SUBAGENTS)


def offer_fix(event: Event, folder: str, signature: str) -> None:
    fix = Store(event.workspace.home).record(folder + "/fixes.json").get(signature)
    if fix and isinstance(fix, str):
        event.tell(f"<harness-memory>\nThis error was solved here before: {inert(fix)}\n{CLOSING}", MEMORY)


def render(folder: str, root: str, entries: list[Entry], budget: int) -> str:
    """Topics take turns, each with its weightiest and newest entries first, so that none crowds out the rest."""
    head = ["<harness-memory>", f"Memory root: {inert(folder)}", f"Repo root: {inert(root)}"]
    room = min(budget, CLIENT_LIMIT) - len("\n".join([*head, PREFACE, MORE, CLOSING]))
    queues: dict[str, list[Entry]] = {topic: [] for topic in SHARES}
    for entry in sorted(entries, key=lambda entry: (entry.weight, entry.date), reverse=True):
        queues[entry.topic].append(entry)
    turns = [(at // SHARES[topic], entry) for topic, queue in queues.items() for at, entry in enumerate(queue)]
    shown: dict[str, list[str]] = {topic: [] for topic in SHARES}
    for _, entry in sorted(turns, key=lambda turn: turn[0]):
        if min(len(entry.text), MAX_ENTRY) < room:
            lines = [f"## {entry.topic.title()}"] * (not shown[entry.topic]) + [f"- {inert(entry.text)}"]
            cost = sum(len(line) + 1 for line in lines)
            if cost <= room:
                shown[entry.topic] += lines
                room -= cost
    body = [line for lines in shown.values() for line in lines]
    has_more = sum(line[0] == "-" for line in body) < len(entries)
    return "\n".join([*head, *[PREFACE] * bool(body), *body, *[MORE] * (bool(body) and has_more), CLOSING])


def inert(text: str) -> str:
    """On one line, with nothing unseen, and with no `<` that could start a tag. A shell's `< file` stays."""
    text = " ".join(text.split())
    if not text.isprintable():
        from harness.text.display import shows

        text = "".join(filter(shows, text))
    first, *parts = text.split("<")
    for part in parts:
        name = part.lstrip(" /").partition(">")[0].rstrip()
        is_tag = part[:1] not in " =(<" or (">" in part and " " not in name) or name.lower().startswith("harness-")
        first += ("&lt;" if is_tag else "<") + part
    return first if len(first) <= MAX_ENTRY else first[: MAX_ENTRY - 1] + "…"


def _tell(event: Event, topics: tuple[str, ...]) -> None:
    root, folder = place_of(event)
    if root:
        entries = []
        if disk.kind(folder + "/context"):
            from harness.memory.pages import load

            entries = load(folder, topics, event.warnings)
        event.tell(render(folder, root, entries, event.workspace.config(root).number("memory.budget")), MEMORY)
