"""Cursor, on its documented payloads, through the commands that the installer registers."""

import json
import subprocess

import pytest

from support import KIT, shapes
from support.box import Box

THEIRS = '{\n  "version": 1,\n  "hooks": {\n    "stop": [{"command": "./bell.sh"}]\n  }\n}\n'


@pytest.fixture(scope="module")
def _with_cursor():
    with Box() as box:
        box.write("home", {".cursor/hooks.json": THEIRS})
        box.install()
        box.install("--cursor")
        yield box


@pytest.fixture
def cursor(_with_cursor):
    yield _with_cursor
    _with_cursor.reset()


def run(box, command, payload):
    done = subprocess.run(
        command, shell=True, input=json.dumps(payload), text=True, capture_output=True, env=box.env, cwd=box.home
    )
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout or "{}")


def send(box, event, at="feature", **fields):
    command = json.loads((box.home / ".cursor/hooks.json").read_text())["hooks"][event][-1]["command"]
    return run(box, command, {**shapes.envelope("cursor", box.path(at)), "hook_event_name": event, **fields})


def shell(command, call="c1"):
    return {"tool_name": "Shell", "tool_input": {"command": command}, "tool_use_id": call}


def test_the_install_keeps_the_users_hooks_and_is_taken_back_exactly(cursor):
    file = cursor.home / ".cursor/hooks.json"
    installed = file.read_text()
    assert json.loads(installed)["hooks"]["stop"][0] == {"command": "./bell.sh"}
    cursor.run(f"bash {KIT}/install.sh --cursor")
    assert file.read_text() == installed
    cursor.run(f"bash {KIT}/install.sh --cursor --uninstall")
    assert json.loads(file.read_text()) == json.loads(THEIRS)


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Shell", {"command": "touch a", "working_directory": "{main}"}),
        ("Shell", {"command": "touch a", "cwd": "{main}"}),
        ("Write", {"file_path": "{main}/src/app.py", "content": "x"}),
        ("Delete", {"file_path": "{main}/src/app.py"}),
        ("MCP:write", {"path": "{main}/src/app.py", "content": "x"}),
    ],
)
def test_a_change_on_main_is_blocked_with_the_reason(cursor, tool, given):
    reply = send(cursor, "preToolUse", tool_name=tool, tool_input=json.loads(cursor.fill(json.dumps(given))))
    assert reply["permission"] == "deny"
    assert "BLOCKED [guard-main]" in reply["user_message"] and reply["agent_message"] == reply["user_message"]


@pytest.mark.parametrize("first", ["cursor", "claude"])
def test_a_call_is_judged_once_where_claude_codes_hooks_run_too(cursor, first):
    payload = {**shapes.envelope("cursor", cursor.path("main")), **shell("touch a")}
    hooks = [lambda: send(cursor, "preToolUse", "main", **payload), lambda: run(cursor, cursor.hook, payload)]
    winner, loser = hooks if first == "cursor" else reversed(hooks)
    assert (winner()["permission"], loser()) == ("deny", {})
    assert winner()["permission"] == "deny"  # as when the cold path takes over from the helper
    payload["tool_use_id"] = "c2"
    assert loser()["permission"] == "deny"  # Cursor has stopped running the other


def test_an_unknown_programs_damage_is_rewound(cursor):
    file = cursor.path("feature") / "src/app.py"
    before = file.read_text()
    send(cursor, "beforeSubmitPrompt", prompt="Tidy up")
    assert send(cursor, "preToolUse", **shell("tidy")) == {}
    file.write_text("ruined")
    send(cursor, "postToolUse", **shell("tidy"), tool_output='{"exitCode":1,"stdout":"error: oops"}')
    assert "oops" in next(cursor.home.rglob("tool-failures.jsonl")).read_text()
    cursor.run("~/.cursor/harness/bin/harness rewind --yes", "feature")
    assert file.read_text() == before


def test_memory_is_told_at_the_start_and_again_after_a_compaction(cursor):
    cursor.run("~/.claude/harness/bin/harness memory add 'Never use floats for prices'", "feature")
    assert "floats for prices" in send(cursor, "sessionStart")["additional_context"]
    send(cursor, "preCompact")
    assert send(cursor, "beforeSubmitPrompt", prompt="Go on") == {}  # it takes no context
    assert "floats for prices" in send(cursor, "postToolUse", **shell("ls"), tool_output="")["additional_context"]
    assert send(cursor, "postToolUse", **shell("ls", "c2"), tool_output="") == {}


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("preToolUse", "afterFileEdit", "no longer registered"),
        ('"version": 1', '"version": 2', "no longer registered"),
        ('"./bell.sh"', "7", "no longer registered"),
        ("./bell.sh", "./chime.sh", "harness allow"),
    ],
)
def test_its_registration_is_protected(cursor, old, new, says):
    file = cursor.home / ".cursor/hooks.json"
    given = {"file_path": str(file), "content": file.read_text().replace(old, new)}
    assert says in send(cursor, "preToolUse", tool_name="Write", tool_input=given)["user_message"]


def test_the_doctor_names_an_entry_that_voids_the_file(cursor):
    file = cursor.home / ".cursor/hooks.json"
    file.write_text(file.read_text().replace('"./bell.sh"', '""'))
    cursor.shorten_corpus(".cursor")
    assert "under stop that is no valid hook" in cursor.run("~/.cursor/harness/bin/harness doctor || true", "feature")
