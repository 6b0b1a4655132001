"""`harness retro metrics`, on transcripts written here."""

import json

import pytest

from harness.cli import main
from harness.clients.claude.transcripts import slug

BLOCK = "PreToolUse:Bash hook error: [h.sh]: BLOCKED [R06]: no.\nWhy: x\nInstead: git push --force-with-lease <remote>"
REFUSAL = "The user doesn't want to proceed with this tool use. "
SECRET = "ghp_" + "aB3dE5fG7h" * 3 + "J9kL1m"
HOSTILE = f"<script>alert(1)</script> a|b\n[x](http://e.test) \x1b[2J\u202e\ud83d {SECRET} <private>diary</private>"


def user(content, **fields):
    return {"type": "user", "message": {"content": content}, **fields}


def reply(name, blocks=(), output=1):
    usage = {"input_tokens": 10, "output_tokens": output}
    return {"type": "assistant", "message": {"id": name, "model": "m", "content": list(blocks), "usage": usage}}


def call(name, command="ls", error="", tool="Bash", within="", **fields):
    use = {"type": "tool_use", "id": name, "name": tool, "input": {"command": command}}
    result = {"type": "tool_result", "tool_use_id": name, "content": error, "is_error": bool(error)}
    return [reply(within or name, [use]), user([result], **fields)]


def write(path, records, **fields):
    path.parent.mkdir(parents=True, exist_ok=True)
    common = {"sessionId": path.stem, "cwd": "/shop", "timestamp": "2026-02-01T10:00:00Z", **fields}
    path.write_text("".join(json.dumps({**common, **record}) + "\n" for record in records))


@pytest.fixture
def metrics(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)

    def run(records=(), *flags, at=tmp_path):
        if records:
            write(tmp_path / "one.jsonl", records)
        try:
            status = main(["retro", "metrics", str(at), *map(str, flags)])
        except SystemExit as refusal:  # of an option's value
            status = refusal.code
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if out.startswith("{") else out

    return run


def test_a_fork_counts_once_with_the_largest_usage(metrics, tmp_path):
    compaction = {"type": "system", "subtype": "compact_boundary"}
    records = [user("go", uuid="u"), reply("a"), *call("c"), compaction]
    write(tmp_path / "two.jsonl", [*records, reply("a", output=50), user("more")])
    found = metrics(records)
    assert [found["totals"][name] for name in ("prompts", "replies", "tool_calls", "compactions")] == [2, 2, 1, 1]
    assert found["models"]["m"]["output"] == 51


def test_a_project_has_its_worktrees_and_subagents(metrics, tmp_path):
    project = tmp_path.resolve() / "shop"
    write(project / "data.jsonl", [user("not a session of this project")])
    for name, cwd in (("a", str(project)), ("b", f"{project}/.worktrees/x")):
        folder = tmp_path / "home/.claude/projects" / slug(cwd)
        write(folder / f"{name}.jsonl", [user(name)], cwd=cwd)
    write(folder / "b/subagents/agent-1.jsonl", [user("task"), *call("c")], sessionId="b", isSidechain=True)
    totals = metrics(at=project)["totals"]
    assert [totals[name] for name in ("sessions", "worktrees", "subagents", "prompts")] == [2, 2, 1, 2]


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (call("n", "git push -f"), "tried the same call"),
        (call("n", "git push --force-with-lease origin"), "took the advice"),
        (call("n", "git push --force", BLOCK), "stopped again"),
        (call("n", tool="AskUserQuestion"), "asked the user"),
        (call("n"), "made another call"),
        ([*call("n", within="s"), user("hm")], "the user spoke"),
        ([], "nothing more"),
    ],
)
def test_what_followed_a_stop(metrics, after, expected):
    assert metrics([*call("s", "git push -f", BLOCK), *after])["stops"]["R06"]["next"][expected] == 1


@pytest.mark.parametrize(
    ("error", "fields", "expected"),
    [
        ("Exit code 1", {}, "approved"),
        (REFUSAL + "To tell you how to proceed, the user said:\nkeep it", {}, "rejected"),
        ("Not now.", {"permissionDecision": {"decision": "reject", "source": "user_reject"}}, "rejected"),
        ("ASK [R11]: x", {}, "nothing more"),  # nobody was there to ask
    ],
)
def test_only_an_ask_whose_call_ran_was_approved(metrics, error, fields, expected):
    answer = {"hookSpecificOutput": {"permissionDecision": "ask", "permissionDecisionReason": "ASK [R11]: x"}}
    run = {"type": "hook_success", "hookEvent": "PreToolUse", "toolUseID": "a", "stdout": json.dumps(answer)}
    use, result = call("a", "git reset --hard", error, **fields)
    found = metrics([use, {"attachment": run, "type": "attachment"}, result])
    assert found["stops"] == {"R11": {"count": 1, "next": {expected: 1}}}


def test_asks_hook_time_skills_and_repeats(metrics):
    answer = {"hookSpecificOutput": {"permissionDecision": "ask", "permissionDecisionReason": "ASK [R11]: x"}}
    run = {"type": "hook_success", "hookEvent": "PreToolUse", "toolUseID": "a", "durationMs": 7}
    use, result = call("a")
    records = [use, {"attachment": {**run, "stdout": json.dumps(answer)}, "type": "attachment"}, result]
    records += call("b", permissionDecision={"source": "user_temporary"}) + call("k", "tidy", tool="Skill")
    found = metrics(records + call("c", "make", "Exit code 2\n" + BLOCK) + call("d", "make", "Exit code 2"))
    assert found["stops"] == {"R11": {"count": 1, "next": {"approved": 1}}}
    assert (found["permission_prompts"], found["skills"]) == ({"Bash": 2}, {"tidy": 1})
    assert found["hooks"]["PreToolUse"]["ms"] == 7
    assert [(row["command"], row["count"]) for row in found["repeated_failures"]] == [("make", 2)]


def test_corrections(metrics):
    records = [*call("a", error=REFUSAL + "the user said:\nuse tabs"), user("No problem, go on")]
    records += [*call("b", error=REFUSAL), user("[Request interrupted by user for tool use]"), user("other file")]
    found = metrics(
        [*records, user("[Request interrupted by user]", uuid="i"), user("slower"), user("no, red")], "--corrections"
    )
    expected = [
        ("rejected", "use tabs"),
        ("rejected", "other file"),
        ("interrupted", "slower"),
        ("corrected", "no, red"),
    ]
    assert [(row["kind"], row["text"]) for row in found["corrections"]] == expected
    assert (found["corrections"][0]["session"], found["corrections"][0]["time"]) == ("one", "2026-02-01T10:00:00Z")
    assert found["totals"]["corrections"] == 4


def test_bad_records_are_counted(metrics, tmp_path):
    path = tmp_path / "one.jsonl"
    write(path, [user("hi"), {"type": "novel"}, user(7)])
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n") + b'{"type":"user","mess')
    found = metrics()
    assert (found["totals"]["prompts"], found["skipped"]) == (1, {"bad": 2, "unknown": 1, "unreadable_files": 0})


def test_since_and_change(metrics, tmp_path):
    earlier = tmp_path / "earlier.json"
    assert metrics([user("a"), user("b", timestamp="2026-03-01T00:00:00Z")], "--out", earlier) == ""
    found = metrics((), "--since", "2026-03-01", "--prev", earlier)
    assert found["change"]["totals"]["prompts"] == {"before": 2, "now": 1, "change": -1}
    assert "| Prompts | 2 | 2 | 0 |" in metrics((), "--prev", earlier, "--markdown")
    assert "not a time" in metrics((), "--since", "soon")
    assert "earlier run" in metrics((), "--prev", tmp_path / "one.jsonl")
    assert "not a transcript" in metrics((), "--out", tmp_path / "one.jsonl")


def test_text_stays_text(metrics, tmp_path):
    records = [user("no, " + HOSTILE), *call("a", HOSTILE, HOSTILE), *call("b", HOSTILE, HOSTILE)]
    records += call("c", tool=HOSTILE, timestamp="2026-03-01T00:00:00Z")
    flags = "--corrections", "--markdown", "--html", tmp_path / "page.html", "--out", tmp_path / "m.json"
    text, page = metrics(records, *flags), (tmp_path / "page.html").read_text("utf-8")
    for unwanted in (SECRET, "diary", "\x1b", "\u202e"):
        assert unwanted not in text + page + (tmp_path / "m.json").read_text()
    assert r"\<script\>alert(1)\</script\> a\|b \[x\](http\://e.test)" in text
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert page.count("<svg") == 4


@pytest.mark.parametrize("flag", ["--out ", "--html="])
def test_the_guard_sees_the_files_that_it_writes(box, flag):
    command = f"harness retro metrics . {flag}src/app.py"
    assert box.verdict(command, at="main") == box.verdict("echo x > src/app.py", at="main") != box.verdict("ls")
    assert box.verdict("harness retro metrics .", at="main") == box.verdict("ls")
