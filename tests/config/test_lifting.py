"""Grants, approved scripts, the stop log and a project's data folder."""

import json
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.base import store
from harness.guard import verdict
from harness.guard.rules.model import Finding, Rule
from harness.hooks import dispatch
from harness.setup.corpus.runner import SESSION
from harness.workspace import Workspace
from harness.workspace.projects import data_folder

ASKS = '[[custom_rules]]\nid = "acme"\nprogram = "acme"\nmessage = "It bills."\n'


def test_a_grant_is_for_the_targets_repository(fresh, cli):
    cli("allow", "GUARD-MAIN", at="worktree/src")
    assert fresh.verdict("touch a", "main") == fresh.verdict("touch {main}/a", "norepo") == "pass"
    assert fresh.verdict("touch a {detached}/a", "main") == "deny"
    assert cli("allow", "--list", "--json").data == [
        {"rule": "guard-main", "root": str(fresh.path("main")), "until": None}
    ]
    rules = {rule["id"]: rule for rule in cli("rules", "--json", at="main").data}
    assert [rules[name]["verdict"] for name in ("guard-main", "require-plan")] == ["pass", "deny"]
    cli("allow", "--revoke", "guard-main", at="main")
    assert fresh.verdict("touch a", "main") == "deny"


def test_a_rules_name_does_for_its_id(fresh, cli):
    push = "git push --force origin HEAD"
    assert "R06 is lifted" in cli("allow", "Force-Push").stdout
    assert fresh.verdict(push) == "pass"
    assert [grant["rule"] for grant in cli("allow", "--list", "force-push", "--json").data] == ["R06"]
    assert cli("allow", "--list").stdout.startswith("R06 force-push  in ")
    assert re.search(r"^R06 force-push +pass \(lifted", cli("rules").stdout, re.MULTILINE)
    assert re.search(r"^guard-main +deny ", cli("rules").stdout, re.MULTILINE)
    assert {rule["id"]: rule["name"] for rule in cli("rules", "--json").data}["R06"] == "force-push"
    assert [entry["rule"] for entry in cli("log", "--rule", "force-push", "--json").data] == ["R06"]
    assert "  R06 force-push  deny, lifted (grant)" in cli("log").stdout
    assert "The grant for R06" in cli("allow", "--revoke", "force-push").stdout
    assert fresh.verdict(push) == "deny"


def test_a_custom_rule_keeps_an_id_that_is_a_built_in_rules_name(fresh, cli, mine):
    mine(ASKS.replace('id = "acme"', 'id = "force-push"'))
    assert fresh.verdict("acme") == "ask"
    cli("allow", "force-push")
    assert [fresh.verdict(command) for command in ("acme", "git push --force origin HEAD")] == ["pass", "deny"]
    mine("")  # its grant outlives the rule, and can still be ended
    assert [grant["rule"] for grant in cli("allow", "--revoke", "force-push", "--json").data] == ["force-push"]


def test_a_grant_for_a_folder(fresh, cli, mine):
    mine(ASKS)
    fresh.run("mkdir notes/sub")
    cli("allow", "acme", at="norepo")
    assert [fresh.verdict("acme", at) for at in (fresh.path("norepo/sub"), "home", "feature")] == ["pass", "ask", "ask"]


def test_a_grant_for_everywhere_ends(fresh, cli, monkeypatch):
    cli("allow", "all", "--for", "1h30m", "--everywhere")
    assert "a grant for all still holds" in cli("allow", "--revoke", "guard-main").stderr
    now = time.time()
    for seconds, expected in ((5000, "pass"), (5500, "deny")):
        monkeypatch.setattr(time, "time", lambda seconds=seconds: now + seconds)
        assert fresh.verdict("touch a", "main") == expected


def test_revoking_all_ends_every_grant_here(cli):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda rule: cli("allow", rule), ["guard-main", "require-plan", "unjudged", "all", "all"]))
    assert len(cli("allow", "--revoke", "all", "--json").data) == 4
    assert cli("allow", "--list").stdout == "No rule is lifted.\n"


@pytest.mark.parametrize(
    ("args", "error"),
    [
        (["guard-man"], "did you mean guard-main?"),
        (["force-puhs"], "did you mean force-push?"),
        (["../x"], "there is no rule"),
        ([], "name the rule"),
        *((["all", "--for", text], "not a length of time") for text in ("", "1", "0h", "1 month", "9" * 400 + "d")),
    ],
)
def test_a_bad_grant_is_refused(fresh, cli, args, error):
    assert error in cli("allow", *args, code=1).stderr
    assert fresh.changes() == []


@pytest.mark.parametrize(
    ("rule", "finding", "granted", "expected"),
    [
        ("R02", {}, "all", "deny"),
        ("R02", {}, "R02", "pass"),
        ("guard-main", {"unliftable": True}, "all", "deny"),
        ("guard-main", {"verdict": "pass"}, "unjudged", "pass"),
    ],
)
def test_what_is_never_lifted(fresh, mine, monkeypatch, rule, finding, granted, expected):
    mine('rules.guard-main = "ask"')
    record = Rule(rule, "", "deny", lambda call: [Finding(call.effects[0], "do it", **finding)], "Because.")
    monkeypatch.setattr(verdict, "rules_for", lambda kinds: [record])
    fresh.write("home", {f".harness/grants/{granted}.json": '{"until": 0}'})
    assert fresh.verdict("ls") == expected
    assert json.loads((fresh.home / ".harness/logs/stops.jsonl").read_text())["rule"] == rule


def test_the_line_that_an_ask_offers_lifts_it(fresh, theirs):
    theirs('[[custom_rules]]\nid = "docs"\npath = "docs"\nmessage = "Generated."')
    command = "touch {feature}/docs/a"
    fresh.run(fresh.bash(command, "dirty").message.rpartition("terminal: ")[2], "dirty")
    assert fresh.verdict(command, "dirty") == "pass"
    assert "allow" not in fresh.bash("git push -f").message


def ran(box, call, hook="post-tool"):
    data = {"session_id": SESSION, "tool_use_id": call, "cwd": str(box.path("feature"))}
    reply = dispatch.handle(hook, json.dumps(data).encode(), box.env)
    assert (reply.code, reply.out, reply.err) == (0, "", "")


@pytest.mark.parametrize("hook", ["post-tool", "post-tool-failure"])
def test_an_approved_script_is_not_asked_about_again(fresh, mine, hook):
    mine(ASKS)
    fresh.write("feature", {"go.sh": 'acme "$1"\n'})
    assert fresh.verdict("bash go.sh a", tool_use_id="refused") == "ask"
    ran(fresh, "another", hook)
    assert fresh.verdict("bash go.sh a; acme b", tool_use_id="approved") == "ask"
    ran(fresh, "approved", hook)
    assert fresh.verdict("sh ./go.sh a | tail") == "pass"
    assert fresh.verdict("bash go.sh a", session_id="other") == "ask"
    for command in ("acme b", "bash go.sh b", "echo true >> go.sh; bash go.sh a"):
        assert fresh.verdict(command) == "ask", command
    fresh.write("feature", {"go.sh": 'acme "$1"\ntrue\n'})
    assert fresh.verdict("bash go.sh a") == "ask"


def test_without_the_post_hook_nothing_is_remembered(fresh, mine):
    mine("hooks.post_tool_use = false\n" + ASKS)
    fresh.write("feature", {"go.sh": "acme\n"})
    fresh.bash("bash go.sh", tool_use_id="approved")
    ran(fresh, "approved")
    assert fresh.verdict("bash go.sh") == "ask"


def test_the_log(fresh, cli, mine):
    mine(ASKS)
    assert "hunter22" not in fresh.bash("acme --password hunter22 \x1b[2J", tool_use_id="1").message
    cli("allow", "guard-main", at="main")
    for _ in range(2):
        fresh.judge("Write", {"file_path": "a", "content": "private"}, "main", tool_use_id="2")
    fresh.bash("ls")
    cli("explain", "acme")
    asked, lifted = cli("log", "--json", "--since", "1h").data
    assert (asked["session"], asked["tool_use_id"], asked["cwd"]) == (SESSION, "1", str(fresh.path("feature")))
    assert (asked["rule"], asked["verdict"], asked["lifted"]) == ("acme", "ask", None)
    assert (lifted["tool"], lifted["path"], lifted["verdict"], lifted["lifted"]) == ("Write", "a", "deny", "grant")
    path = fresh.home / ".harness/logs/stops.jsonl"
    assert path.stat().st_mode & 0o777 == 0o600
    assert not any(word in path.read_text() for word in ("hunter22", "private"))
    path.write_text(path.read_text() + '[]\n{"time": "20')
    assert "acme --password [REDACTED] \\x1b[2J" in cli("log", "--rule", "ACME").stdout
    assert cli("log", "--rule", "guard-main", "--json").data == [lifted]
    assert cli("log", "--since", "2999-01-01", "--json").data == []
    assert "is not a time" in cli("log", "--since", "soon", code=2).stderr


@pytest.mark.parametrize(("level", "count"), [("error", 0), ("warn", 1), ("info", 2), ("debug", 3)])
def test_log_level_and_file(fresh, cli, mine, level, count):
    mine(f'rules.guard-main = "pass"\n[logging]\nlevel = "{level}"\nfile = "~/logs/guard.jsonl"\n' + ASKS)
    for command in ("acme", "touch a", "ls"):
        fresh.bash(command, "main")
    assert len(cli("log", "--json").data) == count
    assert (fresh.home / "logs/guard.jsonl").exists() == bool(count)


def test_the_log_is_capped(fresh, cli, monkeypatch):
    monkeypatch.setattr(store, "LOG_BYTES", 5000)
    for number in range(12):
        fresh.bash(f"touch {number} # " + "x" * 50_000, "main")
    assert sum(path.stat().st_size for path in (fresh.home / ".harness/logs").iterdir()) < 16_000
    assert cli("log", "--json").data[-1]["command"].startswith("touch 11 ")


def folder(box, at, create=False):
    return data_folder(Workspace(str(box.path(at)), box.env), str(box.path(at)), create)


def test_worktrees_share_a_data_folder(fresh):
    assert folder(fresh, "worktree") == folder(fresh, "main") != folder(fresh, "feature")
    assert fresh.changes() == []
    assert "/.harness/projects/main-" in folder(fresh, "worktree", create=True)


@pytest.mark.parametrize(
    ("script", "follows"),
    [
        ("mv old new", True),
        ("cp -Rp old new && rm -rf old", True),  # a move to another disk
        ("cp -Rp old new", False),
        ("git clone -q old new && rm -rf old", False),
    ],
)
def test_data_follows_a_move_but_not_a_clone(fresh, cli, script, follows):
    fresh.run("git clone -q remotes/main.git old")
    cli("allow", "guard-main", at="home/old")
    fresh.run(script)
    assert fresh.verdict("touch a", fresh.path("home/new")) == ("pass" if follows else "deny")
    assert cli("allow", "--list", "--json").data[0]["root"] == str(fresh.home / ("new" if follows else "old"))


def test_a_self_test_is_neither_lifted_nor_logged(fresh, cli, mine):
    mine("hooks.enable = false")
    cli("allow", "all", "--everywhere")
    assert fresh.judge("PowerShell", {"command": "Get-Date"}, "home", harness_self_test=True).verdict == "ask"
    assert cli("log", "--json").data == []
