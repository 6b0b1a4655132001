"""Making a save, in one pass over the transcript. It keeps the reader's items, which suit any client."""

from __future__ import annotations

import gzip
import io
import json
import os
import time
from typing import Iterator

from harness import UserError
from harness.base import disk
from harness.clients.transcript import Call, Compaction, Prompt, Reader, Text
from harness.plans import active_plan
from harness.sessions import SESSION, TRANSCRIPT
from harness.sessions.privacy import PrivacyFilter
from harness.sessions.save_store import HANDOVER, PACKED, PLAIN, Save, SaveStore, discard
from harness.sessions.tree import commit_of, uncommitted_of
from harness.sessions.wording import clip
from harness.sessions.work_summary import WorkSummary


def save(
    shelf: SaveStore, transcript: str, session: str, reason: str, note: str = "", force: bool = False
) -> tuple[Save | None, bool]:
    """The save, and whether it is new. With no conversation there is one only for a note."""
    now, size = time.time(), os.path.getsize(transcript) if transcript else 0
    commit, uncommitted = commit_of(shelf), uncommitted_of(shelf)
    last = None if force or note else next((each for each in shelf.saves() if each.session == session), None)
    state = (size, shelf.branch, commit, uncommitted)
    if last and (last.transcript_bytes, last.branch, last.commit, last.uncommitted) == state:
        return last, False
    name = f"{time.strftime('%Y%m%d-%H%M%S', time.localtime(now))}-{os.urandom(3).hex()}"
    censor = PrivacyFilter(shelf.workspace)
    thread, draft = WorkSummary(shelf.root, censor), shelf.draft(name)
    try:
        if not _write(shelf, draft, _entries(transcript, thread, censor)) and not note:
            return None, False
        made = Save(
            id=name,
            session=session,
            time=now,
            reason=reason,
            note=censor.clean(note),
            root=shelf.root,
            branch=shelf.branch,
            commit=commit,
            uncommitted=uncommitted,
            goal=thread.goal,
            instructions=list(thread.instructions),
            todos=thread.todos,
            todos_done=len(thread.tasks) - len(thread.todos),
            next_task=clip(censor.clean(_next_task(shelf)), 300),
            files=list(thread.files)[::-1],
            last_test=thread.last_test,
            last_reply=thread.last_reply,
            transcript_bytes=size,
        )
        shelf.store.write(f"{draft}/{HANDOVER}", json.dumps(made._asdict(), indent=1).encode())
        os.rename(draft, shelf.path(made))
    finally:
        discard(draft)
    if shelf.config.flag("session.autoCleanup"):
        shelf.remove(shelf.surplus())
    return made, True


def save_by_hand(shelf: SaveStore, note: str, force: bool) -> tuple[Save, bool]:
    """The session whose shell this is or, from a terminal, the work tree's latest."""
    from harness.clients.choice import chosen_client
    from harness.clients.transcript_files import latest, session_of

    workspace = shelf.workspace
    own = workspace.env.get(TRANSCRIPT)
    transcript = own or latest(workspace, shelf.root, chosen_client(workspace))
    session = (own and workspace.env.get(SESSION)) or session_of(transcript)
    made, is_new = save(shelf, transcript if disk.kind(transcript) else "", session, "manual", note.strip(), force)
    if not made:
        raise UserError('there is no conversation here yet. To save the state of the work alone, give a "note".')
    return made, is_new


def _next_task(shelf: SaveStore) -> str:
    try:
        plan = active_plan(shelf.workspace, shelf.root)
    except (OSError, UserError):  # a plan that cannot be read must not cost the save
        return ""
    task = plan.next_task() if plan else None
    return f"{task.id} {task.title}".strip() if task else ""


def _entries(transcript: str, thread: WorkSummary, censor: PrivacyFilter) -> Iterator[dict[str, object]]:
    for item in Reader().read(transcript) if transcript else ():
        if isinstance(item, Prompt):
            text = censor.clean(item.text).strip()
            thread.hear(item, text)
            yield {"type": "user", "time": item.at.time, "text": text}
        elif isinstance(item, Text):
            text = censor.clean(item.text)
            thread.last_reply = thread.last_reply if item.at.in_subagent else clip(text, 400)
            yield {"type": "assistant", "time": item.at.time, "text": text}
        elif isinstance(item, Call):
            given, result = censor.input_of(item), censor.result_of(item)
            thread.see(item, result)
            call = {"tool": item.tool, "outcome": item.outcome, "text": given, "result": result}
            yield {"type": "call", "time": item.at.time, **call}
        elif isinstance(item, Compaction):
            yield {"type": "compaction", "time": item.at.time, "text": item.trigger}


def _write(shelf: SaveStore, draft: str, entries: Iterator[dict[str, object]]) -> int:
    is_packed, count = shelf.config.flag("session.compressionEnabled"), 0
    level = min(9, shelf.config.number("session.compressionLevel"))
    encode = json.JSONEncoder(ensure_ascii=False).encode
    with open(os.open(f"{draft}/{PACKED if is_packed else PLAIN}", os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
        with io.BufferedWriter(gzip.GzipFile("", "wb", level, file), 1 << 16) if is_packed else file as out:
            for entry in entries:
                out.write(encode(entry).encode("utf-8", "replace") + b"\n")
                count += 1
    return count
