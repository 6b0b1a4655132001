"""harness plans, sprint-contract and sync, and what require-plan accepts."""

import json
import subprocess

import pytest

from harness.hooks import dispatch
from support import KIT

PLAN = """| Task | Title | DoD | Depends | Status |
|---|---|---|---|---|
| 1 | Say "hi" <b> | It greets | - | cc:todo |
| 2 | Ship | Shipped | 1 | cc:todo |
"""
EDIT = "echo x >> src/app.py"


def cli(box, *args):
    argv = ["bash", KIT / "bin/harness", *args]
    return subprocess.run(argv, cwd=box.path("unplanned"), env=box.env, text=True, capture_output=True)


def hook(box, at, name="post-tool", **payload):
    data = json.dumps({"cwd": str(box.path(at)), "session_id": "s", **payload}).encode()
    assert "failed" not in dispatch.handle(name, data, {**box.env, "PWD": str(box.path(at))}).out


def test_tasks_are_set_checked_and_backed_up(fresh):
    fresh.write("unplanned", {"Plans.md": PLAN, "harness.toml": "[plan]\nbackup_count = 1\n"})
    assert json.loads(cli(fresh, "plans", "next", "--json").stdout)["id"] == "1"
    assert '  t3["1 Say #34;hi#34; #60;b#62; (todo)"]' in cli(fresh, "plans", "graph").stdout
    assert fresh.verdict(EDIT, "unplanned") == "deny"
    cli(fresh, "plans", "set", "1", "wip")
    assert fresh.verdict(EDIT, "unplanned") == "pass"
    cli(fresh, "plans", "set", "2", "done")
    checked = cli(fresh, "plans", "check-deps")
    assert (checked.returncode, checked.stdout[:11]) == (1, "Plans.md:4:")
    (backup,) = fresh.home.glob(".harness/projects/*/plan-backups/*/*")
    assert backup.read_text() == PLAN.replace("cc:todo", "cc:wip", 1)


def test_a_backup_has_no_secret(fresh):
    notes = "\nLog in with DB_PASSWORD=x7Kq2Lm9Zr4T as <private>walrus</private>.\n"
    fresh.write("unplanned", {"Plans.md": PLAN + notes})
    cli(fresh, "plans", "set", "1", "wip")
    (backup,) = fresh.home.glob(".harness/projects/*/plan-backups/*/*")
    kept = backup.read_text()
    assert kept.startswith(PLAN) and "x7Kq2Lm9Zr4T" not in kept and "walrus" not in kept
    assert fresh.path("unplanned/Plans.md").read_text().endswith(notes)


def test_an_unknown_status_is_shown(fresh):
    fresh.write("unplanned", {"Plans.md": PLAN.replace("cc:todo", "cc:dnoe", 1)})
    assert "Plans.md:3: the status 'cc:dnoe'" in cli(fresh, "plans", "list").stderr


@pytest.mark.parametrize(
    ("at", "command", "expected"),
    [
        ("unplanned", f"harness plans set 1 done && harness plans set 2 wip && {EDIT}", "pass"),
        ("unplanned", f"harness plans set 1 done && {EDIT}", "deny"),
        ("main", "harness plans set 1 wip", "deny"),
        ("main", "harness plans list; harness sprint-contract; harness sync --check", "pass"),
        ("main", "harness sprint-contract --out README.md", "deny"),
        ("main", "harness sync", "deny"),
    ],
)
def test_the_guard_knows_the_commands(fresh, at, command, expected):
    fresh.write(at, {"Plans.md": PLAN})
    assert fresh.verdict(command, at) == expected


def test_an_approval_covers_one_branch_while_it_lives(fresh):
    hook(fresh, "main", tool_name="ExitPlanMode", tool_input={}, tool_response={"plan": "x"})
    assert fresh.verdict(f"git switch -c one && {EDIT}", "main") == "pass"
    fresh.run("git switch -qc one", "main")
    assert fresh.verdict(EDIT, "main") == "pass"
    fresh.run("git switch -qc two", "main")
    assert fresh.verdict(EDIT, "main") == "deny"
    hook(fresh, "main", tool_name="ExitPlanMode", tool_input={}, tool_response={"plan": "x"})
    assert fresh.verdict(EDIT, "main") == "pass"
    fresh.run("git commit -q --allow-empty -m x; git switch -qc x; git branch -D two; git switch -qc two", "main")
    assert fresh.verdict(EDIT, "main") == "deny"


def test_a_contract_has_the_test_command_and_stays_out_of_git(fresh):
    fresh.write("unplanned", {"Plans.md": PLAN, "Makefile": "test:\n\ttrue\n"})
    cli(fresh, "sprint-contract", "2")
    contract = json.loads((fresh.path("unplanned") / "sprint-contract.json").read_text())
    assert contract["task"]["depends_on"] == ["1"]
    assert contract["contract"]["runtime_validation"][0]["command"] == "make test"
    assert "sprint" not in fresh.run("git status --short", "unplanned")


def test_sync_needs_trust_to_run_by_itself_and_keeps_what_is_the_users(fresh):
    toml = '[guard]\nsecret_paths = ["conf/k"]\n[plan]\ncode_folders = ["lib"]\n[sync]\nsync_on_start = true\n'
    own = '{"permissions": {"deny": ["Read(x)"]}}'
    fresh.write("unplanned", {"harness.toml": toml, ".claude/settings.json": own})
    settings = fresh.path("unplanned") / ".claude/settings.json"
    hook(fresh, "unplanned", "session-start")
    assert cli(fresh, "sync", "--check").returncode == 1
    cli(fresh, "sync")
    assert json.loads(settings.read_text())["permissions"]["deny"] == ["Read(x)", "Read(/conf/k)"]
    assert cli(fresh, "sync", "--check").returncode == 0
    fresh.write("unplanned", {"harness.toml": ""})
    fresh.write("home", {".harness/config.toml": "[sync]\nauto_sync = true\n"})
    hook(fresh, "unplanned", tool_name="Edit", tool_input={"file_path": "harness.toml"})
    assert settings.read_text() == own


@pytest.mark.parametrize(("table", "command"), [("plan", "plans"), ("plan", "sprint-contract"), ("sync", "sync")])
def test_a_disabled_command_says_so(fresh, table, command):
    fresh.write("unplanned", {"Plans.md": PLAN, "harness.toml": f"[{table}]\nenable = false\n"})
    assert f"{table}.enable is false" in cli(fresh, command).stderr


@pytest.mark.parametrize(("at", "written"), [("unplanned", True), ("main", False)])
def test_sync_on_start_leaves_a_protected_branch_alone(fresh, at, written):
    fresh.write(at, {"harness.toml": '[plan]\ncode_folders = ["extra"]\n'})
    fresh.write("home", {".harness/config.toml": "[sync]\nsync_on_start = true\n"})
    hook(fresh, at, "session-start")
    path = fresh.path(at) / ".claude/code-paths"
    assert (path.exists() and "extra" in path.read_text()) == written


def test_the_agents_sync_asks_as_it_can_remove_deny_rules(fresh):
    outcome = fresh.bash("harness sync", "feature")
    assert outcome.message.startswith("ASK [R18]")
