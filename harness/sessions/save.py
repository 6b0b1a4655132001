"""Making a save, in one pass over the transcript. It keeps the reader's items, which suit any client."""

from __future__ import annotations

import gzip
import io
import json
import os
import time
from collections.abc import Iterator
from typing import Any

from harness import UserError
from harness.base import disk, times
from harness.clients import Event
from harness.clients.choice import chosen_client
from harness.clients.transcript import ApprovedPlan, Call, Compaction, Prompt, Reader, Text, extent_of
from harness.clients.transcript_files import latest, session_of
from harness.guard.transcript_redactor import TranscriptRedactor
from harness.plans.active import active_plan
from harness.sessions import SESSION, TRANSCRIPT, TURN, own_session, saves_itself
from harness.sessions.clipping import clip
from harness.sessions.save_store import HANDOVER, PACKED, PLAIN, PLAN, RECOVERED, Save, SaveStore, discard
from harness.sessions.tree import commit_of, uncommitted_of
from harness.sessions.work_summary import WorkSummary


def save(
    saves: SaveStore, transcript: str, session: str, reason: str, note: str = "", force: bool = False
) -> tuple[Save | None, bool]:
    """Save a session. Returns the save, and whether it is new. With no conversation, only a note makes one."""
    now, extent = time.time(), extent_of(transcript)
    transcript, size = (transcript, extent.size) if extent else ("", 0)
    tree: dict[str, Any] = {"branch": saves.branch, "commit": commit_of(saves), "uncommitted": uncommitted_of(saves)}
    last = None if force or note else saves.latest_of(session)
    if last and last.is_provisional and reason != TURN:  # the next one would replace it
        last = None
    if last and last._replace(transcript_bytes=size, **tree) == last:
        return last, False
    known = {"session": session, "time": now, "reason": reason, "note": note, "root": saves.root, **tree}
    made = _make(saves, transcript, size, {**known, "next_task": _next_task(saves)})
    return made, bool(made)


def caught_up(saves: SaveStore, old: Save) -> Save:
    """The save or, if its session went on and was killed before it saved again, a new one of all that it said.

    The work tree as the session left it is not known, so the new save keeps the old one's.
    """
    extent = extent_of(old.transcript)
    if not extent or extent.size <= old.transcript_bytes or old.reason in ("manual", "end") or old.is_finished:
        return old
    if old.session == own_session(saves.workspace) or saves.latest_of(old.session) != old:
        return old
    kept = ("session", "note", "root", "branch", "commit", "uncommitted", "next_task")
    known = {field: getattr(old, field) for field in kept}
    try:
        made = _make(saves, old.transcript, extent.size, {**known, "time": old.time + 0.001, "reason": RECOVERED})
    except (OSError, UserError):  # with a full disk, the old one is still worth having
        return old
    return made or old


def _make(saves: SaveStore, transcript: str, size: int, known: dict[str, Any]) -> Save | None:
    """Write a save. `known` has the fields that do not come from the transcript."""
    name = f"{times.file_stamp(known['time'])}-{os.urandom(3).hex()}"
    redactor = TranscriptRedactor(saves.workspace)
    summary, draft = WorkSummary(saves, known["session"], known["root"], redactor), saves.draft(name)
    try:
        _write(saves, draft, _entries(transcript, summary, redactor))
        if not summary.has_user and not known["note"]:
            return None
        texts = {"note": redactor.prompt(known["note"]), "next_task": clip(redactor.text(known["next_task"]), 300)}
        made = Save(id=name, transcript=transcript, transcript_bytes=size, **{**known, **texts}, **summary.fields())
        if summary.plan:
            saves.store.write(f"{draft}/{PLAN}", summary.plan.encode("utf-8", "replace"))
        saves.store.write(f"{draft}/{HANDOVER}", json.dumps(made._asdict(), indent=1).encode())
        os.rename(draft, saves.path(made))
    finally:
        discard(draft)
    if made.reason != RECOVERED:  # the id that led to it must go on working
        saves.remove(saves.superseded(made.session))
        if saves.config.flag("session.autoCleanup"):
            saves.remove(saves.surplus())
    return made


def save_now(event: Event) -> None:
    """The hook that saves: before a compaction, whose end needs the result, and in the detached process."""
    if saves_itself(event):
        is_compaction = event.hook == "pre-compact" or event.source == "compact"
        reason = "compaction" if is_compaction else event.requested("trigger") or "manual"
        saves = SaveStore(event.workspace, event.workspace.current_root)
        save(saves, event.transcript_path, event.caller.session, reason, force=reason not in ("interval", TURN))


def save_by_hand(saves: SaveStore, note: str, force: bool) -> tuple[Save, bool]:
    """Save the session whose shell this is or, from a terminal, the work tree's latest."""
    workspace = saves.workspace
    own = workspace.env.get(TRANSCRIPT)
    transcript = own or latest(workspace, saves.root, chosen_client(workspace))
    session = (own and workspace.env.get(SESSION)) or session_of(transcript)
    made, is_new = save(saves, transcript, session, "manual", note.strip(), force)
    if not made:
        raise UserError('there is no conversation here yet. To save the state of the work alone, give a "note".')
    return made, is_new


def _next_task(saves: SaveStore) -> str:
    try:
        plan = active_plan(saves.workspace, saves.root)
    except (OSError, UserError):  # a plan that cannot be read must not cost the save
        return ""
    if not plan or not (task := plan.next_task()):
        return ""
    return f"{disk.relative(plan.path, saves.root)}: {task.id} {task.title}".strip()


def _entries(transcript: str, summary: WorkSummary, redactor: TranscriptRedactor) -> Iterator[dict[str, object]]:
    for item in redactor.watch(Reader().read(transcript) if transcript else ()):
        if isinstance(item, Prompt):
            text = redactor.text(_with_questions(item)).strip()
            summary.hear(item, text)
            yield {"type": "user", "time": item.at.time, "text": text}
        elif isinstance(item, ApprovedPlan):
            text = redactor.text(item.text)
            summary.approve(item._replace(text=text))
            yield {"type": "plan", "time": item.at.time, "text": text}
        elif isinstance(item, Text):
            text = redactor.text(item.text)
            if not item.at.in_subagent:
                summary.reply(text)
            yield {"type": "assistant", "time": item.at.time, "text": text}
        elif isinstance(item, Call):
            given, result = redactor.input_of(item), redactor.result_of(item)
            summary.see(item, result)
            call = {"tool": item.tool, "outcome": item.outcome, "text": given, "result": result}
            yield {"type": "call", "time": item.at.time, **call}
        elif isinstance(item, Compaction):
            yield {"type": "compaction", "time": item.at.time, "text": item.trigger}


def _with_questions(prompt: Prompt) -> str:
    """The user's words; of an answer, each line with what was asked."""
    pairs = zip(prompt.questions, prompt.text.split("\n"))
    return "\n".join(f'Asked "{" ".join(asked.split())}", answered: {answer}' for asked, answer in pairs) or prompt.text


def _write(saves: SaveStore, draft: str, entries: Iterator[dict[str, object]]) -> None:
    is_packed = saves.config.flag("session.compressionEnabled")
    level = min(9, saves.config.number("session.compressionLevel"))
    encode = json.JSONEncoder(ensure_ascii=False).encode
    with open(os.open(f"{draft}/{PACKED if is_packed else PLAIN}", os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
        with io.BufferedWriter(gzip.GzipFile("", "wb", level, file), 1 << 16) if is_packed else file as out:
            for entry in entries:
                out.write(encode(entry).encode("utf-8", "replace") + b"\n")
