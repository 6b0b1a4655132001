"""The lifecycle hooks, and the forges through stand-ins for gh and tea."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from harness import clients
from harness.base import background
from harness.hooks import dispatch
from harness.hooks.lifecycle import ci_watch
from harness.workspace import Workspace, forge
from harness.workspace.projects import data_folder
from support import KIT

TOKEN = "ghp_" + "a1B2c3D4e5" * 4
STAND_IN = """#!/bin/sh
cat
echo "$*" >> "$0.calls"
[ -f "$0.$1" ] || { echo "no login"; exit 1; }
cat "$0.$1"
"""


def hook(box, name, **fields):
    payload = {"cwd": str(box.path("feature")), "session_id": "s1", **fields}
    answer = json.loads(dispatch.handle(name, json.dumps(payload).encode(), box.env).out or "{}")
    assert "systemMessage" not in answer
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


def cli(box, words):
    return box.run(f"{KIT}/bin/harness {words}", "feature")


def kept(box, name):
    return "".join(path.read_text() for path in (box.home / ".harness").rglob(name))


@pytest.fixture
def hosted(fresh, tmp_path, monkeypatch):
    """Gives the repository a remote, and a program its answers by subcommand. Watchers run in this process."""

    def set_up(program, url, **answers):
        fresh.run(f"git config remote.origin.url {url}", "feature")
        (tmp_path / program).write_text(STAND_IN)
        (tmp_path / program).chmod(0o755)
        for name, answer in answers.items():
            (tmp_path / f"{program}.{name}").write_text(json.dumps(answer))
        root = str(fresh.path("feature"))
        return forge.forge_of(Workspace(root, fresh.env).repository(root))

    monkeypatch.setitem(fresh.env, "PATH", f"{tmp_path}:{fresh.env['PATH']}")
    monkeypatch.setattr(background, "detach", lambda name, env, payload: dispatch.handle(name, payload, env))
    monkeypatch.setattr(ci_watch, "PAUSES", (0,) * 10)
    set_up.commit = fresh.run("git rev-parse HEAD", "feature").strip()
    return set_up


def test_one_budget_most_important_first():
    event = clients.Event({}, {"HOME": "/nowhere"}, [])
    event.tell("plan " * 100, clients.PLAN)
    event.tell("<harness-memory>\n" + "- a fact 😀\n" * 600 + "</harness-memory>", clients.MEMORY)
    event.tell("hand-over\n" * 600, clients.HAND_OVER)
    told = json.loads(event.caller.client.reply(event, "SessionStart").out)["hookSpecificOutput"]["additionalContext"]
    assert 9800 < len(told.encode("utf-16-le")) // 2 <= 10_000
    assert told.startswith("hand-over\n" * 600)
    assert told.endswith("- a fact 😀\n[cut to fit]\n</harness-memory>")


def test_a_session_from_start_to_end(fresh):
    fresh.write("feature", {"Plans.md": "# Plan\n\n- [x] Parse\n- [ ] Print receipts\n"})
    assert "tasks finished" in hook(fresh, "session-init")
    assert not hook(fresh, "session-init", source="resume")
    hook(fresh, "session-monitor")
    assert "Plans.md" in json.loads(kept(fresh, "session.json"))["files"]
    fresh.run(f"git commit -q --allow-empty -m 'Use {TOKEN}'", "feature")
    hook(fresh, "session-summary")
    log = kept(fresh, "session-log.md")
    assert "New commits: 1 (Use " in log
    assert TOKEN not in log


@pytest.mark.parametrize(
    "name", ["session-init", "session-summary", "session-cleanup", "subagent-stop", "notification"]
)
def test_by_hand_with_no_payload(fresh, name):
    assert "systemMessage" not in cli(fresh, f"hook {name}")
    assert not kept(fresh, "errors.jsonl")


def test_by_hand_at_a_terminal(fresh):
    ours, theirs = os.openpty()
    argv = [KIT / "bin/harness", "hook", "session-monitor"]
    subprocess.run(argv, stdin=theirs, cwd=fresh.path("feature"), env=fresh.env, timeout=30, check=True)
    os.close(ours)
    os.close(theirs)
    assert json.loads(kept(fresh, "session.json"))["root"] == str(fresh.path("feature"))


def test_state_is_moved_or_turned_off(fresh):
    fresh.write("home", {".harness/config.toml": "[state]\npersist = false\n"})
    for name in ("session-monitor", "session-summary", "subagent-start", "notification"):
        hook(fresh, name, agent_id="a", message="m")
    assert not any(kept(fresh, name) for name in ("session*", "work.json", "notifications.jsonl"))
    fresh.write("home", {".harness/config.toml": '[state]\nsession_file = "~/s/now.json"\nwork_file = "~/s/w.json"\n'})
    for name in ("session-monitor", "session-summary", "subagent-start"):
        hook(fresh, name, agent_id="a")
    assert sorted(os.listdir(fresh.home / "s")) == ["now.json", "session-log.md", "w.json"]


def test_a_file_that_is_not_ours_is_left_alone(fresh):
    fresh.write("home", {".harness/config.toml": '[state]\nsession_file = "~/notes.md"\n', "notes.md": "mine"})
    assert "holds something else" in cli(fresh, "hook session-monitor")
    assert (fresh.home / "notes.md").read_text() == "mine"


def test_parallel_subagents_are_all_tracked(fresh):
    argv = [sys.executable, KIT / "hooks/harness_hook.py", "subagent-start"]
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "env": fresh.env, "cwd": fresh.path("feature")}
    started = [subprocess.Popen(argv, **options) for _ in range(6)]
    for number, process in enumerate(started):
        process.stdin.write(json.dumps({"session_id": "s1", "agent_id": f"a{number}", "agent_type": "Plan"}).encode())
        process.stdin.close()
    assert not any(process.wait() for process in started)
    hook(fresh, "subagent-stop", agent_id="a1", agent_type="Plan")
    hook(fresh, "subagent-stop", agent_id="compaction", agent_type="")
    assert "Subagents: 6 (running 5, finished 1)" in cli(fresh, "status")
    hook(fresh, "session-cleanup")
    assert "Subagents: 6 (finished 1, lost 5)" in cli(fresh, "status")


def test_logs_hold_no_secret_and_no_content(fresh):
    hook(fresh, "notification", message=f"Approve {TOKEN} <private>mine</private>")
    hook(fresh, "permission-denied", tool_name="Bash", tool_input={"command": f"deploy {TOKEN}"}, reason="risky")
    hook(fresh, "permission-denied", tool_name="Write", tool_input={"file_path": "a.txt", "content": "mine"})
    logs = kept(fresh, "notifications.jsonl") + kept(fresh, "permission-denied.jsonl")
    assert all(word in logs for word in ("Approve", "deploy", "risky", "a.txt"))
    assert not any(word in logs for word in (TOKEN, "mine"))


def test_cleanup_takes_only_our_old_drafts(fresh):
    folder = fresh.home / ".harness/logs"
    fresh.write(folder, dict.fromkeys(["old.12.tmp", "new.13.tmp", "notes.tmp"], ""))
    for name in ("old.12.tmp", "notes.tmp"):
        os.utime(folder / name, (1, 1))
    hook(fresh, "session-cleanup")
    assert sorted(os.listdir(folder)) == ["new.13.tmp", "notes.tmp"]


@pytest.mark.parametrize(
    ("name", "stays"),
    [
        *[(name, False) for name in ("contracts", "reviews/readings", "plan-backups/1f", "../../cache/test-starts")],
        *[(name, True) for name in ("projects/a-goal", "reviews", "context")],
    ],
)
def test_cleanup_takes_working_files_after_a_month(fresh, name, stays):
    root = str(fresh.path("feature"))
    folder = Path(data_folder(Workspace(root, fresh.env), root, create=True), name).resolve()
    for days in (29, 31):
        fresh.write(folder, {str(days): ""})
        os.utime(folder / str(days), (time.time() - days * 86_400,) * 2)
    hook(fresh, "session-cleanup")
    assert sorted(os.listdir(folder)) == ["29", "31"][: 1 + stays]
    for path in (folder / "29", folder):
        os.utime(path, (1, 1))
    hook(fresh, "session-cleanup")
    assert folder.exists() == stays


def test_cleanup_follows_no_link(fresh):
    root = str(fresh.path("feature"))
    project = Path(data_folder(Workspace(root, fresh.env), root, create=True))
    fresh.write("home", {"papers/old/thesis.md": ""})
    os.utime(fresh.home / "papers/old/thesis.md", (1, 1))
    (project / "plan-backups").symlink_to(fresh.home / "papers")
    (project / "contracts").symlink_to(fresh.home / "papers/old")
    hook(fresh, "session-cleanup")
    assert (fresh.home / "papers/old/thesis.md").exists()


@pytest.mark.parametrize(
    ("command", "is_followed"),
    [
        ("git push -u origin HEAD 2>&1 | tail -1", True),
        ("git push && gh pr create --fill", True),
        ("gh pr create -t x -b y", True),
        ("git push --dry-run", False),
        ("git push origin :old", False),
        ("echo git push; git stash push; gh pr list", False),
    ],
)
def test_a_failure_is_told_once_to_its_session(fresh, hosted, command, is_followed):
    run = {"name": "tests", "status": "completed", "conclusion": "failure", "headSha": hosted.commit, "url": "u"}
    hosted("gh", "git@github.com:o/r.git", auth="", run=[run])
    fresh.run("git update-ref refs/remotes/origin/$(git branch --show-current) HEAD", "feature")
    hook(fresh, "post-tool", tool_name="Bash", tool_input={"command": command})
    assert not hook(fresh, "user-prompt", session_id="other")
    assert ("- tests: failed u" in hook(fresh, "user-prompt")) == is_followed
    hook(fresh, "post-tool", tool_name="Bash", tool_input={"command": command})
    assert not hook(fresh, "user-prompt")


@pytest.mark.parametrize(("is_ours", "polls"), [(True, 10), (False, ci_watch.MAX_EMPTY_POLLS)])
def test_polls_are_bounded_and_other_commits_ignored(fresh, hosted, tmp_path, is_ours, polls):
    runs = [{"conclusion": "failure", "headSha": "0" * 40}]
    if is_ours:
        runs.append({"status": "queued", "headSha": hosted.commit})
    hosted("gh", "https://github.com/o/r", auth="", run=runs)
    hook(fresh, "ci-watch", remote="origin", branch=hosted.commit)
    assert (tmp_path / "gh.calls").read_text().count("run list") == polls
    assert not hook(fresh, "user-prompt")


def test_gitea(fresh, hosted):
    run = {"path": "ci.yml@refs/heads/x", "conclusion": "failure", "head_sha": hosted.commit, "html_url": "u"}
    host = hosted(
        "tea",
        "ssh://git@git.example:2222/o/r.git",
        logins=[{"name": "work", "url": "https://git.example"}],
        pulls=[{"index": "7", "state": "merged", "head": "me:x"}, {"index": "8", "state": "open", "head": "y"}],
        api={"workflow_runs": [run]},
    )
    assert host.pull_requests("x") == [forge.Item(7, "", "merged", "", "x")]
    assert "- ci.yml: failed u" in hook(fresh, "ci-status")
    with pytest.raises(forge.ForgeError, match="no login"):
        host.issues()
    with pytest.raises(forge.ForgeError, match="no CI runs"):
        hosted("tea", "https://git.example/o/r", api={"message": "not found"}).runs(hosted.commit)


def test_github(hosted):
    assert hosted("gh", "/srv/o/r.git") is None
    host = hosted("gh", "https://me:pw@GitHub.com/o/r.js.git/", issue=[{"number": 3, "title": "t", "state": "CLOSED"}])
    assert (host.slug, host.is_installed(), host.is_logged_in()) == ("o/r.js", True, False)
    assert host.issues() == [forge.Item(3, "t", "closed", "", "")]
