import json
import os
import shlex
import subprocess

import pytest

from harness import UserError
from harness.plans.parser import parse
from harness.workflow.work import schedule
from harness.workspace.git_commands import Git
from support import KIT

PLAN = "- [ ] T1: One `src/a.py`\n- [ ] T2: Two `src/b.py`\n- [ ] T3: Three `src/c.py` depends:T1\n"


def harness(box, at, words, status=0):
    command = ["bash", str(KIT / "bin/harness"), *shlex.split(words)]
    done = subprocess.run(command, cwd=box.path(at), env=box.env, input="", capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize(
    ("text", "wanted", "mode", "waves"),
    [
        (PLAN, "T1", "Solo", ["T1"]),
        (PLAN, "all", "Parallel", ["T1 T2", "T3"]),
        (PLAN + "- [ ] T4: Four `src/B.py`\n", "all", "Breezing", ["T1 T2", "T3 T4"]),
        (PLAN + "- [ ] T4: Four depends:T3\n", "T1,T4", "Parallel", ["T1", "T4"]),
        (PLAN.replace("One", "One `cc:blocked`"), "all", "Solo", ["T2"]),
    ],
)
def test_modes_and_waves(text, wanted, mode, waves):
    order = schedule(parse(text, "/Plans.md"), wanted)
    assert (order.mode, [" ".join(task.id for task in wave) for wave in order.waves]) == (mode, waves)


def test_work_on_main_takes_the_uncommitted_plan_to_one_worktree(fresh):
    fresh.write("main", {"Plans.md": PLAN})
    assert "no task" in harness(fresh, "main", "work T9", 1)
    assert "would make" in harness(fresh, "main", "isolate --info")
    assert "T3 depends on T1, which is unfinished" in harness(fresh, "main", "work T3")
    assert json.loads(harness(fresh, "main", "isolate --json"))["action"] == "reuse"
    assert "already a worktree" in harness(fresh, "main/.claude/worktrees/plans", "isolate")
    assert "cc:wip" in fresh.path("main/.claude/worktrees/plans/Plans.md").read_text().lower()
    assert fresh.path("main/Plans.md").read_text() == PLAN
    (log,) = fresh.home.glob(".harness/projects/*/isolation.jsonl")
    assert [json.loads(line)["action"] for line in log.read_text().splitlines()] == ["create", "reuse", "stay"]


def test_skip_does_not_open_main(fresh):
    fresh.write("main", {"Plans.md": PLAN, ".claude/settings.json": '{"branchIsolation": {"mainBranch": "skip"}}'})
    assert "guard-main" in harness(fresh, "main", "work all", 1)
    assert fresh.path("main/Plans.md").read_text() == PLAN


def test_ask_is_a_question_and_the_answer_is_kept(fresh):
    assert "Ask the user" in harness(fresh, "feature", "plan export")
    assert "superpowers:" not in harness(fresh, "feature", "plan export --stay")
    fresh.write("home", {".claude/settings.json": '{"enabledPlugins": {"superpowers@x": true}}'})
    assert "superpowers:writing-plans" in harness(fresh, "feature", "plan export")
    assert "made a worktree" in harness(fresh, "feature", "isolate --auto")


def test_a_git_failure_is_explained(fresh):
    fresh.write("unplanned", {".claude/worktrees": "a file"})
    assert "Could not make the worktree" in harness(fresh, "unplanned", "isolate --auto", 1)


def test_rounds_and_strict_mode(fresh):
    config = "[review]\nstrict_mode = true\nmax_review_rounds = 1\n"
    fresh.write("feature", {"Plans.md": PLAN, "harness.toml": config, "src/app.py": "changed = 1\n"})
    prompt = harness(fresh, "feature", "review T1")
    assert "Round 1 of 1" in prompt and "Evidence: missing" in prompt and "> +changed = 1" in prompt
    assert "passing evidence" in harness(fresh, "feature", "review T1 --verdict approve", 1)
    assert "Stop" in harness(fresh, "feature", "review T1 --verdict REQUEST_CHANGES")
    assert "max_review_rounds" in harness(fresh, "feature", "review T1", 1)
    assert "Round 1" in harness(fresh, "feature", "review T1 --reset")
    assert fresh.verdict("harness review T1 --verdict approve", agent_id="a", agent_type="harness-reviewer") == "deny"


@pytest.mark.parametrize("command", ["plan", "work", "review"])
def test_a_command_can_be_turned_off(fresh, command):
    fresh.write("feature", {"harness.toml": f"[{command}]\nenable = false\n"})
    assert "turned off" in harness(fresh, "feature", f"{command} 1", 1)


def test_work_opens_the_code_folders(fresh):
    fresh.write("unplanned", {"Plans.md": PLAN, ".claude/code-paths": ".\n"})
    assert fresh.verdict("touch src/a.py", "unplanned") == "deny"
    assert fresh.verdict("harness work all --stay", "unplanned") == "pass"
    assert "Mode: Breezing" in harness(fresh, "unplanned", "work all --stay --breezing")
    assert fresh.verdict("touch src/a.py", "unplanned") == "pass"


def test_an_uncommitted_superpowers_plan_comes_along(fresh):
    fresh.write(
        "main", {"docs/superpowers/plans/2027-01-01-csv.md": "# CSV Implementation Plan\n\n### Task 1: Write\n"}
    )
    assert "> Task 1: Write" in harness(fresh, "main", "work 1")
    assert fresh.verdict("touch src/a.py", "main/.claude/worktrees/csv") == "pass"


def test_a_cycle_starts_nothing(fresh):
    fresh.write("main", {"Plans.md": PLAN.replace("One", "One depends:T3")})
    assert "cycle" in harness(fresh, "main", "work all", 1)
    assert fresh.changes("main") == ["Plans.md"]


@pytest.mark.parametrize(("typed", "action"), [(b"Y\n", "create"), (b"\n", "stay")])
def test_a_terminal_is_asked(fresh, typed, action):
    keyboard, terminal = os.openpty()
    with open(keyboard, "wb", buffering=0) as keys, open(terminal, "rb") as tty:
        keys.write(typed)
        command = ["bash", str(KIT / "bin/harness"), "isolate", "--json"]
        said = subprocess.check_output(command, cwd=fresh.path("feature"), env=fresh.env, stdin=tty, stderr=tty)
    assert json.loads(said)["action"] == action


def test_a_file_is_shared_however_its_accent_is_stored():
    plan = parse("- [ ] T1: One `caf\u00e9.py`\n- [ ] T2: Two `cafe\u0301.py`\n", "/Plans.md")
    assert len(schedule(plan, "all").waves) == 2


@pytest.mark.parametrize("merge", ["git merge -q feat/cart", "git merge -q --squash feat/cart && git commit -qm cart"])
def test_a_merged_worktree_is_not_gone_back_to(fresh, merge):
    def action():
        return json.loads(harness(fresh, "main", "isolate cart --json"))["action"]

    tree = "main/.claude/worktrees/cart"
    assert [action(), action()] == ["create", "reuse"]
    fresh.run("echo 1 > cart.txt && git add cart.txt && git commit -qm cart", tree)
    assert action() == "reuse"
    fresh.run(merge, "main")
    fresh.write(tree, {"more.txt": "not committed\n"})
    assert action() == "reuse"
    fresh.run("rm more.txt", tree)
    assert action() == "create"


@pytest.mark.parametrize("command", ["plan", "isolate"])
def test_no_secret_names_a_branch_or_is_stored(fresh, command):
    words = f"{command} '<private>acme</private> use ghp_{'a1b2c3d4e5f6' * 3}'"
    harness(fresh, "main", words)
    assert "go back" in harness(fresh, "main", words)
    kept = fresh.run("git branch; cat ~/.harness/projects/*/isolation.jsonl ~/.harness/projects/*/isolation/*", "main")
    assert "feat/use" in kept and "acme" not in kept and "a1b2" not in kept


def test_damaged_records_of_reviews_gates_and_syncs_are_passed_over(fresh):
    fresh.write("feature", {"Plans.md": PLAN, "harness.toml": '[plan]\ncode_folders = ["lib"]\n'})
    harness(fresh, "feature", "review T1 --verdict request-changes --notes 'slow <private>for acme</private>'")
    harness(fresh, "feature", "sync")
    (folder,) = fresh.home.glob(".harness/projects/*")
    (review,), (synced,) = folder.glob("reviews/*.json"), fresh.home.glob(".harness/protected/*/synced-*.json")
    assert json.loads(review.read_text())["refusals"] == ["slow "]
    review.write_text('{"refusals": 3}')
    synced.write_text('{".claude/code-paths": 3}')
    gate = {"kind": "plan", "branch": "x", "verdict": "approve", "time": "noon", "subject": ""}
    fresh.write(folder, {"gates/a.json": json.dumps(gate)})
    assert "Round 1" in harness(fresh, "feature", "review T1")
    assert "No gate" in harness(fresh, "feature", "gate list")
    assert "up to date" in harness(fresh, "feature", "sync")


def test_a_missing_git_is_named(fresh, monkeypatch):
    monkeypatch.setenv("PATH", str(fresh.path("tmp")))
    with pytest.raises(UserError, match="git was not found"):
        Git(fresh.path("main")).ask("status")
