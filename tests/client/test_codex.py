"""The kit, installed for Codex alone, under the real Codex."""

import json
import re
import shlex
import time

import pytest

from client import codex
from client.driver import converse, isolation
from client.test_guard import bash
from client.test_memory import MAKEFILE
from harness.clients import Event
from support import KIT
from support.codex_configs import SWITCHES

INSTALL = f"bash {KIT}/install.sh"
CLI = "~/.codex/harness/bin/harness"


@pytest.fixture
def home(fresh):
    fresh.run(f"{INSTALL} --codex")
    fresh.env["HARNESS_WARM"] = "0"
    yield fresh
    del fresh.env["HARNESS_WARM"]


def patch(*lines):
    return {"name": "apply_patch", "input": {"command": "\n".join(["*** Begin Patch", *lines, "*** End Patch"])}}


def play(box, at, *turns, prompt="Go on."):
    # The box is in the temporary folder, which the sandbox would leave writable.
    narrow = "sandbox_workspace_write={exclude_slash_tmp=true,exclude_tmpdir_env_var=true}"
    done = codex.run(
        box, at, ["codex", "exec", "-s", "workspace-write", "-c", narrow, prompt], *turns, trust_hooks=True
    )
    assert done["code"] == 0 and not re.search(r"hook: \w+ Failed|clamping|harness: .* failed", done["output"]), done
    return done


def said(box, command, at="feature"):
    return box.run(f"{command} 2>&1 || true", at)


def test_blocks_on_main_and_the_remedies_work(home):
    write = patch("*** Add File: src/new.py", "+x = 1")
    done = play(home, "main", write, bash("echo x > src/new.py"), bash("git switch -c topic"))
    assert all("BLOCKED [guard-main]" in result and "require_escalated" in result for result in done["results"][:2])
    assert "Read-only file system" in done["results"][2]
    assert not home.path("main/src/new.py").exists()
    first = json.dumps(done["requests"][0])
    assert "Branch first" in first and "harness-doctor" in first
    home.run("git switch -c topic", "main")
    done = play(home, "main", write, bash(f"{CLI} bounded 'a small fix'"), write)
    assert "BLOCKED [require-plan]" in done["results"][0]
    assert home.path("main/src/new.py").exists(), done["results"]


def test_an_ask_stops_until_the_user_allows_it(home):
    call = bash("echo '{}' > .mcp.json")
    (result,) = play(home, "feature", call)["results"]
    assert "BLOCKED [R18]" in result and not home.path("feature/.mcp.json").exists()
    home.run(re.search(r"own terminal: (.*--for 1h)", result)[1], "feature")
    play(home, "feature", call)
    assert home.path("feature/.mcp.json").exists()


def test_a_calls_workdir_does_not_become_the_project(box):
    event = Event({"turn_id": "1", "cwd": str(box.home)}, {**box.env, "PWD": str(box.path("feature"))}, [])
    assert event.workspace.session_root == str(box.path("feature"))


def test_memory_is_shared_and_knows_a_failure(home):
    home.write("feature", {"Makefile": MAKEFILE})
    play(home, "feature", bash("make test"), bash("DB_NAME=shop make test"), prompt="Always use tabs in shell scripts.")
    (uses,) = home.home.glob(".harness/projects/*/events/tool-uses.jsonl")
    assert [json.loads(line)["command"] for line in uses.read_text().splitlines()] == ["DB_NAME=shop make test"]
    home.run(INSTALL)
    for request in json.dumps(play(home, "feature")["requests"][0]), converse(home, "feature", "Go.")["first"]["main"]:
        assert "Always use tabs in shell scripts" in request
        assert "DB_NAME=shop make test" in request.partition("## Commands")[2]
    # A fix that one session needed is stored, and told only when the failure comes again.
    assert "DB_NAME=shop" in home.run("~/.local/bin/harness memory show pitfalls", "feature")


@pytest.mark.parametrize("in_shell", [False, True])
def test_undo(home, in_shell):
    call = patch("*** Delete File: notes.txt")
    play(home, "dirty", bash(f"apply_patch <<'EOF'\n{call['input']['command']}\nEOF") if in_shell else call)
    assert not home.path("dirty/notes.txt").exists()
    assert len(json.loads(said(home, f"{CLI} undo --list --json", "dirty"))) == 1
    home.run(f"{CLI} undo --yes", "dirty")
    assert home.path("dirty/notes.txt").read_text() == "unsaved\n"


def test_a_full_context_is_saved(home):
    turns = {**patch("*** Add File: todo.md", "+x"), "tokens": 215_000}, {**bash("sleep 1"), "tokens": 215_000}
    play(home, "feature", *turns, prompt="Write the list.")
    for _ in range(100):  # the save is detached
        if "80%" in said(home, f"{CLI} session list --json"):
            break
        time.sleep(0.1)
    home.run(f"{CLI} session save --force", "feature")
    saves = said(home, f"{CLI} session list --json")
    assert "80%" in saves and "Write the list." in saves and "todo.md" in saves


def test_the_doctor_follows_the_trust_which_survives_an_upgrade(home):
    assert "hooks are not trusted" in said(home, f"{CLI} doctor")
    play(home, "feature")
    home.run(f"{INSTALL} --codex")
    assert "FAIL" not in said(home, f"{CLI} doctor")
    config = home.home / ".codex/config.toml"
    config.write_text(config.read_text().replace('pre_tool_use:0:0"]', 'pre_tool_use:0:0"]\nenabled = false'))
    assert "config.toml: PreToolUse" in said(home, f"{INSTALL} --codex --check")


@pytest.mark.parametrize(("config", "is_on"), SWITCHES.items())
def test_codex_reads_the_switch_as_we_do(fresh, config, is_on):
    fresh.write("home", {".codex/config.toml": config})
    listed = fresh.run(shlex.join([*isolation(), str(codex.TOOLS / "codex"), "features", "list"]))
    assert re.search(r"(?m)^hooks .* (true|false)$", listed)[1] == str(is_on).lower()


def test_a_profile_turns_the_hooks_off_and_the_check_says_so(home):
    home.write("home", {".codex/fast.config.toml": "features.hooks = false"})
    for flags, is_blocked in ([], True), (["--profile", "fast"], False):
        done = codex.run(home, "main", ["codex", "exec", *flags, "Go on."], bash("touch a"), trust_hooks=True)
        assert ("BLOCKED" in done["results"][0]) == is_blocked
    assert "off under the profile fast" in said(home, f"{INSTALL} --codex --check")
