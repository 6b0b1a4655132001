"""Making a save, in one pass over the transcript. It keeps the reader's items, which suit any client."""

from __future__ import annotations

import gzip
import io
import json
import os
import time
from collections.abc import Iterator

from harness import UserError
from harness.base import disk
from harness.clients import Event
from harness.clients.choice import chosen_client
from harness.clients.transcript import Call, Compaction, Prompt, Reader, Text
from harness.clients.transcript_files import latest, session_of
from harness.plans.active import active_plan
from harness.sessions import SESSION, TRANSCRIPT, saves_itself
from harness.sessions.privacy import PrivacyFilter
from harness.sessions.save_store import HANDOVER, PACKED, PLAIN, Save, SaveStore, discard
from harness.sessions.tree import commit_of, uncommitted_of
from harness.sessions.wording import clip
from harness.sessions.work_summary import WorkSummary


def save(
    saves: SaveStore, transcript: str, session: str, reason: str, note: str = "", force: bool = False
) -> tuple[Save | None, bool]:
    """Save a session. Returns the save, and whether it is new. With no conversation, only a note makes one."""
    now, size = time.time(), os.path.getsize(transcript) if transcript else 0
    commit, uncommitted = commit_of(saves), uncommitted_of(saves)
    last = None if force or note else saves.latest_of(session)
    state = (size, saves.branch, commit, uncommitted)
    if last and (last.transcript_bytes, last.branch, last.commit, last.uncommitted) == state:
        return last, False
    name = f"{time.strftime('%Y%m%d-%H%M%S', time.localtime(now))}-{os.urandom(3).hex()}"
    privacy = PrivacyFilter(saves.workspace)
    summary, draft = WorkSummary(saves.root, privacy), saves.draft(name)
    try:
        if not _write(saves, draft, _entries(transcript, summary, privacy)) and not note:
            return None, False
        made = Save(
            id=name,
            session=session,
            time=now,
            reason=reason,
            note=privacy.clean(note),
            root=saves.root,
            branch=saves.branch,
            commit=commit,
            uncommitted=uncommitted,
            goal=summary.goal,
            instructions=list(summary.instructions),
            todos=summary.todos,
            todos_done=len(summary.tasks) - len(summary.todos),
            next_task=clip(privacy.clean(_next_task(saves)), 300),
            files=list(summary.files)[::-1],
            last_test=summary.last_test,
            last_reply=summary.last_reply,
            transcript_bytes=size,
        )
        saves.store.write(f"{draft}/{HANDOVER}", json.dumps(made._asdict(), indent=1).encode())
        os.rename(draft, saves.path(made))
    finally:
        discard(draft)
    if saves.config.flag("session.autoCleanup"):
        saves.remove(saves.surplus())
    return made, True


def save_now(event: Event) -> None:
    """The hook that saves: before a compaction, whose end needs the result, and in the detached process."""
    if saves_itself(event):
        reason = "compaction" if event.hook == "pre-compact" else event.requested("trigger") or "manual"
        saves = SaveStore(event.workspace, event.workspace.current_root)
        save(saves, event.transcript_path, event.caller.session, reason, force=reason != "interval")


def save_by_hand(saves: SaveStore, note: str, force: bool) -> tuple[Save, bool]:
    """Save the session whose shell this is or, from a terminal, the work tree's latest."""
    workspace = saves.workspace
    own = workspace.env.get(TRANSCRIPT)
    transcript = own or latest(workspace, saves.root, chosen_client(workspace))
    session = (own and workspace.env.get(SESSION)) or session_of(transcript)
    made, is_new = save(saves, transcript if disk.kind(transcript) else "", session, "manual", note.strip(), force)
    if not made:
        raise UserError('there is no conversation here yet. To save the state of the work alone, give a "note".')
    return made, is_new


def _next_task(saves: SaveStore) -> str:
    try:
        plan = active_plan(saves.workspace, saves.root)
    except (OSError, UserError):  # a plan that cannot be read must not cost the save
        return ""
    task = plan.next_task() if plan else None
    return f"{task.id} {task.title}".strip() if task else ""


def _entries(transcript: str, summary: WorkSummary, privacy: PrivacyFilter) -> Iterator[dict[str, object]]:
    for item in Reader().read(transcript) if transcript else ():
        if isinstance(item, Prompt):
            text = privacy.clean(item.text).strip()
            summary.hear(item, text)
            yield {"type": "user", "time": item.at.time, "text": text}
        elif isinstance(item, Text):
            text = privacy.clean(item.text)
            summary.last_reply = summary.last_reply if item.at.in_subagent else clip(text, 400)
            yield {"type": "assistant", "time": item.at.time, "text": text}
        elif isinstance(item, Call):
            given, result = privacy.input_of(item), privacy.result_of(item)
            summary.see(item, result)
            call = {"tool": item.tool, "outcome": item.outcome, "text": given, "result": result}
            yield {"type": "call", "time": item.at.time, **call}
        elif isinstance(item, Compaction):
            yield {"type": "compaction", "time": item.at.time, "text": item.trigger}


def _write(saves: SaveStore, draft: str, entries: Iterator[dict[str, object]]) -> int:
    is_packed, count = saves.config.flag("session.compressionEnabled"), 0
    level = min(9, saves.config.number("session.compressionLevel"))
    encode = json.JSONEncoder(ensure_ascii=False).encode
    with open(os.open(f"{draft}/{PACKED if is_packed else PLAIN}", os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
        with io.BufferedWriter(gzip.GzipFile("", "wb", level, file), 1 << 16) if is_packed else file as out:
            for entry in entries:
                out.write(encode(entry).encode("utf-8", "replace") + b"\n")
                count += 1
    return count
