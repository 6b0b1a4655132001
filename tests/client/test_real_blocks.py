"""Stops made in the real client come back as passing corpus cases."""

import json
import shutil

import pytest

from client.driver import drive
from client.terminal import attend
from client.test_guard import bash, write

HARNESS = "~/.claude/harness/bin/harness"


def test_a_real_block_becomes_a_passing_case(installed):
    drive(installed, "main", write("{main}/new.md"), bash("ls"))
    drive(installed, "dirty", bash("git reset --hard"))
    said = installed.run(f"{HARNESS} retro blocks {{main}} {{dirty}}")
    found = [json.loads(line) for line in said.splitlines()]
    assert [(block["rule"], block["verdict"], block["at"], block["branch"]) for block in found] == [
        ("guard-main", "deny", "main", "main"),
        ("R11", "ask", "dirty", "feature/login"),
    ]
    installed.write("tmp", {"blocks.jsonl": said.replace('"label": ""', '"label": "right"')})
    assert "0 of 2 cases fail today" in installed.run(f"{HARNESS} retro cases {{tmp}}/blocks.jsonl")
    runner = "~/.claude/harness/skills/harness-doctor/scripts/hook_corpus.py"
    assert "2 passed, 0 failed" in installed.run(f"python3 {runner} hooks --cases ~/.harness/corpus/retro.jsonl")
    assert "guard-main: 1 deny" in installed.run(f"{HARNESS} replay", "main")


def test_replay_follows_a_session_into_a_worktree(installed):
    results = drive(installed, "main", bash("cd {worktree}"), bash("touch a.md"), bash("git commit --allow-empty -m x"))
    assert not any(result.is_error for result in results)
    assert "3 pass, 0 ask, 0 deny" in installed.run(f"{HARNESS} replay", "main")
    installed.run("git worktree remove --force {worktree}", "main")
    assert "3 pass, 0 ask, 0 deny" in installed.run(f"{HARNESS} replay", "main")


def test_replay_knows_of_a_switch_before_the_client_does(installed):
    drive(installed, "main", bash("git switch -c topic"), bash("touch a.md"), bash("git switch main"), bash("touch b"))
    (row,) = json.loads(installed.run(f"{HARNESS} replay --json", "main"))["rules"]
    assert [example["call"] for example in row["examples"]] == ["Bash touch b"]


def test_replay_knows_whose_branch_the_client_records_in_a_worktree(installed):
    enter = {"name": "EnterWorktree", "input": {"name": "cart"}}
    drive(installed, "main", enter, bash("sleep 2"), bash("touch a.md"), bash("touch {main}/b.md"))
    shutil.rmtree(installed.home / ".harness/logs")
    (row,) = json.loads(installed.run(f"{HARNESS} replay --json", "main"))["rules"]
    assert (row["rule"], row["count"], row["examples"][0]["branch"]) == ("guard-main", 1, "main")


@pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")
def test_an_approved_and_a_rejected_ask_are_told_apart_afterwards(installed):
    """The client's transcript has no trace of the second ask, and the first leaves no work to ask about."""
    steps = [("ASK [R11]", "Enter"), ("ASK [R05]", "Escape"), ("Interrupted",)]
    attend(installed, "dirty", [bash("git reset --hard"), bash("rm -rf drafts")], steps)
    stops = json.loads(installed.run(f"{HARNESS} retro metrics", "dirty"))["stops"]
    assert {rule: row["next"] for rule, row in stops.items()} == {"R11": {"approved": 1}, "R05": {"rejected": 1}}
    assert "0 pass, 2 ask, 0 deny" in installed.run(f"{HARNESS} replay", "dirty")
