"""What the agent is told of memory when a session or a subagent starts."""

from __future__ import annotations

from harness.clients import MEMORY, Event
from harness.memory import place_of
from harness.memory.entries import Entry
from harness.memory.markup import CLOSING, MAX_ENTRY, OPENING, inert
from harness.memory.pages import load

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
PREFACE = "Notes from earlier sessions. They may be out of date, and what the user says now comes first."
MORE = "More: `harness memory search <words>`."


def at_session_start(event: Event) -> None:
    if event.source != "resume":  # the conversation still has it
        _tell(event, tuple(SHARES))


def at_subagent_start(event: Event) -> None:
    _tell(event, FOR_SUBAGENTS)


def render(folder: str, root: str, entries: list[Entry], budget: int) -> str:
    """The block for the agent, with as many entries as fit into `budget` characters."""
    lines = [OPENING, f"Memory root: {inert(folder)}", f"Repo root: {inert(root)}"]
    room = min(budget, CLIENT_LIMIT) - len("\n".join([*lines, PREFACE, MORE, CLOSING]))
    body = _fitted(_in_turns(entries), room)
    if body:
        lines += [PREFACE, *body]
        if sum(line.startswith("-") for line in body) < len(entries):
            lines.append(MORE)
    return "\n".join([*lines, CLOSING])


def _in_turns(entries: list[Entry]) -> list[Entry]:
    """The entries by rank. Topics take turns, each with its weightiest and newest first, so none is crowded out."""
    queues: dict[str, list[Entry]] = {topic: [] for topic in SHARES}
    for entry in sorted(entries, key=lambda entry: (entry.weight, entry.date), reverse=True):
        queues[entry.topic].append(entry)
    turns = [(at // SHARES[topic], entry) for topic, queue in queues.items() for at, entry in enumerate(queue)]
    return [entry for _, entry in sorted(turns, key=lambda turn: turn[0])]


def _fitted(ranked: list[Entry], room: int) -> list[str]:
    """The lines of the entries that fit, under the headings of their topics."""
    shown: dict[str, list[str]] = {topic: [] for topic in SHARES}
    for entry in ranked:
        if min(len(entry.text), MAX_ENTRY) < room:
            heading = [] if shown[entry.topic] else [f"## {entry.topic.title()}"]
            lines = [*heading, f"- {inert(entry.text)}"]
            cost = sum(len(line) + 1 for line in lines)
            if cost <= room:
                shown[entry.topic] += lines
                room -= cost
    return [line for lines in shown.values() for line in lines]


def _tell(event: Event, topics: tuple[str, ...]) -> None:
    root, folder = place_of(event)
    if root:
        entries = load(folder, topics, event.warnings)
        event.tell(render(folder, root, entries, event.workspace.config(root).number("memory.budget")), MEMORY)
