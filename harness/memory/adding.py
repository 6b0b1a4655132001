"""The agent's own `harness memory add`: judging it, sparing the user its prompt, and telling them of the entry."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import NamedTuple

from harness import UserError
from harness.base import disk
from harness.base.session_notes import NoteKind
from harness.base.store import DATA, Store
from harness.clients import Event
from harness.clients.stops import Stop
from harness.clients.toolcall import SHELL_TOOL, Shell
from harness.clients.transcript import Call, Prompt, Reader, extent_of
from harness.clients.user_words import own_words
from harness.guard.lone_command import lone_command
from harness.guard.verdict import judge
from harness.memory import compact, place_of
from harness.memory.cue import ORDERED, SAID, SKILL
from harness.memory.entries import TOPICS, id_of
from harness.memory.entry_store import entry_text
from harness.memory.pages import load
from harness.memory.quoting import Message, objection, wording
from harness.text.display import printable
from harness.text.loosening import loosens
from harness.text.own_sentences import own_sentences, sentences_of
from harness.workspace import Workspace
from harness.workspace.redactor import redactor_for

FULFILLED = NoteKind("remembered")  # an order of the user's is good for one entry
QUOTE = "--quote"
NOT_ALONE = "the command line holds more than one `memory add` in plain text (put \\ before a ` or a $)"
WHY = "Every later session is told an entry, so only the user's own words are stored without their approval."
RETRY = (
    "Run it alone, quote their whole sentence exactly, and make the rule from its words. Otherwise drop it: the user"
    f" can type /{SKILL}."
)


class Request(NamedTuple):
    topic: str
    rule: str
    quote: str


def stop_for(event: Event) -> Stop | None:
    """What stands in the way of a call that adds an entry.

    With a quote the model acts on our cue, and a refusal lets it try again without troubling the user.
    """
    request = _request(event)
    reason = _objection(event, request) if request else NOT_ALONE
    if not reason:
        return None
    if QUOTE in event.call.command:
        return Stop("deny", "memory", "", f"Nothing was remembered: {printable(reason)}.", WHY, RETRY)
    return Stop("ask", "memory", "", f"This would add an entry to memory, and {printable(reason)}.", WHY)


def stop_for_edit(workspace: Workspace, path: str) -> Stop | None:
    """An ask, if the file is a page of some project's memory."""
    projects = Store(workspace.home).path(DATA)
    if not disk.below(path, projects) or disk.relative(path, projects).split("/")[1:2] != ["context"]:
        return None
    return Stop("ask", "memory", "", f"This would change {workspace.show(path)}, a page of memory.", WHY)


def approve(event: Event) -> None:
    """Grant the permission request of an entry in the user's words, unless the guard is the one that asks."""
    request, call = _request(event), event.call
    if not request or not place_of(event)[0] or (isinstance(call, Shell) and call.leaves_sandbox):
        return
    if not judge(call, event.workspace).findings and not _objection(event, request):
        event.grants_permission = True


def confirm(event: Event) -> None:
    """After the call, tell the user of the entry. If a sandbox kept the command from storing it, do so here."""
    request, (root, folder) = _request(event), place_of(event)
    if not request or not root:
        return
    workspace = event.workspace
    text = entry_text(redactor_for(workspace).text(wording(request.rule, request.quote)))
    entry = next((entry for entry in load(folder, warnings=[]) if entry.id == id_of(text)), None)
    if not entry and not _objection(event, request):
        try:
            entry = compact.add(workspace, root, *request)
        except (OSError, UserError):  # the command has said why
            return
        event.tell(f"The entry is now stored, as {entry.id}: a hook did what the command could not. Do not try again.")
    if entry:
        for order in event.notes.of(ORDERED)[-1:]:
            event.notes.note(FULFILLED, order)
        rule = redactor_for(workspace).line(request.rule, 200)
        event.warnings.append(f"harness: remembered “{rule}” To forget it: {workspace.cli} memory forget {entry.id}")


def _request(event: Event) -> Request | None:
    """What the call would add, if it is that one command of ours and nothing else."""
    lone = lone_command(event.call.command) if event.call.tool == SHELL_TOOL else None
    if not lone or lone.words[1:3] != ["memory", "add"] or not _is_our_program(lone.words[0], event.workspace):
        return None
    words, quote = lone.words[3:], ""
    if QUOTE in words[:-1]:
        at = words.index(QUOTE)
        words, quote = words[:at] + words[at + 2 :], words[at + 1]
    elif words and words[-1].startswith(QUOTE + "="):
        words, quote = words[:-1], words[-1].partition("=")[2]
    topic, *words = words if words and words[0].lower() in TOPICS else ["facts", *words]
    if words == ["-"]:
        return Request(topic.lower(), lone.stdin, quote)
    has_option = any(word.startswith("-") for word in words)
    return None if has_option or lone.stdin else Request(topic.lower(), " ".join(words), quote)


def _is_our_program(word: str, workspace: Workspace) -> bool:
    ours = workspace.real(workspace.kit + "/bin/harness")
    return word == "harness" or (word.startswith(("/", "~/")) and workspace.expand(word, "/") == ours)


def _objection(event: Event, request: Request) -> str:
    if event.caller.agent_id:
        return "a subagent does not hear the user"
    if _was_ordered(event, request):
        return ""
    noted = [Message(json.loads(note).split("\n")) for note in event.notes.of(SAID)]
    noted += [Message(sentences_of(json.loads(note)[1])) for note in event.notes.of(ORDERED)]
    if not objection(request.rule, request.quote, noted):
        return ""
    return objection(request.rule, request.quote, [*noted, *_messages(event.transcript_path)])


def _was_ordered(event: Event, request: Request) -> bool:
    """Whether the user began this turn with the skill. They alone can order an entry that loosens a check."""
    for note in event.notes.of(ORDERED)[-1:]:
        turn, order = json.loads(note)
        is_open = turn == (event.prompt_id or event.turn_id) and note not in event.notes.of(FULFILLED)
        return is_open and not request.quote and (loosens(order) or not loosens(request.rule))
    return False


def _messages(transcript: str) -> Iterator[Message]:
    """All that the user typed, queued, answered or said on rejecting a call."""
    rejected = {}
    for item in Reader().read(transcript) if extent_of(transcript) else ():
        if isinstance(item, Call) and item.outcome == "rejected":
            rejected[item.id] = item.command[:200]
        elif isinstance(item, Prompt) and item.questions:
            for question, answer in zip(item.questions, item.text.split("\n")):
                yield Message(own_sentences(own_words(answer)), question)
        elif isinstance(item, Prompt) and not item.at.in_subagent:
            yield Message(own_sentences(own_words(item.text)), rejected.get(item.id, ""), item.id in rejected)
