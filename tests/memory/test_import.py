import json

from harness.clients.claude.transcripts import slug
from harness.clients.transcript import Call, Compaction, Prompt, Reader, Usage
from support import KIT

HARNESS = f"bash '{KIT}/bin/harness'"


def user(content, **more):
    return {"type": "user", "message": {"content": content}, **more}


def call(name, tokens=1):
    use = {"type": "tool_use", "id": name, "name": "Bash", "input": {"command": "npm test"}}
    return {"message": {"id": "m", "content": [use], "usage": {"output_tokens": tokens}}, "type": "assistant"}


def error(name, text):
    return user([{"type": "tool_result", "tool_use_id": name, "content": text, "is_error": True}])


def test_the_traps_of_a_transcript():
    records = [
        {"type": "queue-operation", "operation": "enqueue", "content": "go"},
        user("go"),
        user("a skill", isMeta=True),
        user("a parent", isSidechain=True),
        user("<bash-stdout>x</bash-stdout>"),
        {"type": "progress", "data": user("repeated")},
        *(call(name, tokens) for name, tokens in zip("abcd", (3, 9, 2, 2))),
        error("a", "Exit code 1"),
        error("b", "The user doesn't want to proceed with this tool use. the user said:\nuse pnpm"),
        error("c", "PreToolUse:Bash hook error: no"),
        user("[Request interrupted by user]"),
        {"type": "system", "subtype": "compact_boundary", "compactMetadata": {"preTokens": 7}},
        user("retold", isCompactSummary=True),
        {"type": "new"},
        {"type": "user"},
    ]
    reader = Reader()
    lines = [
        b"\xef\xbb\xbf\r\n",
        *(json.dumps(record).encode() + b"\r\n" for record in records),
        b'{"type":"progress","d',
    ]
    items = list(reader.items(lines))
    said = [(item.kind, item.text) for item in items if isinstance(item, Prompt)]
    assert said == [("typed", "go"), ("correction", "use pnpm"), ("interrupt", "")]
    assert [item.outcome for item in items if isinstance(item, Call)] == ["failed", "rejected", "blocked", "unanswered"]
    assert [item.output for item in items if isinstance(item, Usage)] == [9]
    assert [item.tokens_before for item in items if isinstance(item, Compaction)] == [7]
    assert reader.skipped == {"bad": 2, "unknown": 1}


def transcript(box, session, cwd, text):
    record = user(text, sessionId=session, uuid=session, cwd=cwd, timestamp="2026-01-01T00:00:00Z")
    box.write("home", {f".claude/projects/{slug(cwd)}/{session}.jsonl": json.dumps(record) + "\n"})


def test_import_takes_this_projects_unrecorded_sessions_once(fresh):
    root = str(fresh.path("feature"))
    transcript(fresh, "old", root + "/.worktrees/gone", "Never use yarn in this project.")
    transcript(fresh, "other", root + "-neighbour", "Never use tabs in this project.")
    assert "1 transcripts: 1 new events" in fresh.run(f"{HARNESS} memory import", "feature")
    assert "yarn" in fresh.run(f"{HARNESS} memory show", "feature")
    (ledger,) = fresh.home.glob(".harness/projects/*/imported.json")
    ledger.unlink()  # the events that were set aside are enough to tell
    assert "0 new events" in fresh.run(f"{HARNESS} memory import", "feature")
    (events,) = fresh.home.glob(".harness/projects/*/events")
    prompts = events / "user-prompts.jsonl"
    for aged in events.iterdir():
        aged.unlink()
    prompts.write_text(json.dumps({"time": 1767225600.5, "session": "live", "id": "", "text": "Hello"}) + "\n")
    transcript(fresh, "live", root, "Hello")
    assert "2 transcripts: 0 new events" in fresh.run(f"{HARNESS} memory import", "feature")


def test_a_session_that_went_on_is_read_from_where_it_was_left(fresh):
    root = str(fresh.path("feature"))
    transcript(fresh, "old", root, "Never use yarn in this project.")
    fresh.run(f"{HARNESS} memory import", "feature")
    later = json.dumps(user("Never use tabs.", sessionId="old", uuid="later", timestamp="2026-01-02T00:00:00Z")) + "\n"
    with (fresh.home / f".claude/projects/{slug(root)}/old.jsonl").open("a") as file:
        file.write(later * 2)
    assert "1 new events" in fresh.run(f"{HARNESS} memory import", "feature")
    (ledger,) = fresh.home.glob(".harness/projects/*/imported.json")
    ledger.write_text('{"old.jsonl": "damaged", "sizes": []}')
    assert "0 new events" in fresh.run(f"{HARNESS} memory import", "feature")


def test_progress_counts_every_byte_of_either_client():
    for first in (user("go"), {"type": "session_meta", "payload": {}}):
        lines, sizes = [json.dumps(first).encode() + b"\n", b"\n", b"{}\n"], []
        list(Reader(sizes.append).items(lines))
        assert sizes == list(map(len, lines))
