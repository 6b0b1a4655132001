"""What workers and reviewers are told, and what an approval needs."""

import json
import os
import re
import time
from pathlib import Path

import pytest
from workflow.test_plan_work_review import PLAN, harness

from harness.hooks import dispatch
from harness.plans.parser import read_plan
from harness.workflow import changes
from harness.workflow.prompts import quoted
from harness.workflow.verdicts import APPROVE, Verdict, Verdicts, asks_for_changes, branch_verdict
from harness.workspace import Workspace, git

DESIGNED = """## Design

Rows are streamed, never held.

## Tasks

| Task | Content | DoD | Effort | Depends | Status |
|---|---|---|---|---|---|
| 1 | Write `src/rows.py` | rows are lazy | high | - | cc:todo |
| 2 | Write `src/csv.py` | commas are quoted | low | 1 | cc:todo |
| 3 | Write `src/flag.py` | --csv works | low | 2 | cc:todo |
"""
TESTS = {"Makefile": "test:\n\ttest ! -e broken\n"}


class Branch:
    def __init__(self, box):
        self.box, self.root = box, str(box.path("feature"))

    def __call__(self, words, status=0):
        return harness(self.box, "feature", words, status)

    def write(self, files):
        self.box.write("feature", files)

    def states(self):
        return [task.state for task in read_plan(f"{self.root}/Plans.md").tasks]

    def verdict(self):
        return branch_verdict(Workspace(self.root, self.box.env).repository(self.root))

    def reviewer_says(self, reply, at="feature", session="s"):
        payload = {"hook_event_name": "SubagentStop", "cwd": str(self.box.path(at)), "session_id": session}
        payload.update(agent_id="a", agent_type="harness-reviewer", last_assistant_message=reply)
        assert "failed" not in dispatch.handle("subagent-stop", json.dumps(payload).encode(), self.box.env).out


@pytest.fixture
def branch(fresh):
    fresh.write("feature", TESTS)
    return Branch(fresh)


def contracts(prompt):
    return [Path(path).read_text() for path in re.findall(r"^Contract: (.*)", prompt, re.MULTILINE)]


def test_one_work_one_run_and_one_verdict_serve_a_chain_of_tasks(branch):
    branch.write({"Plans.md": DESIGNED})
    prompt = branch("work all --stay")
    assert "Wave 3: 3" in prompt and "`harness work" not in prompt and "evidence collect" not in prompt
    first, second, _ = contracts(prompt)
    for told in "Rows are streamed", "rows are lazy", "`make test`", "Weigh other designs", branch.root:
        assert told in first
    assert first.count("rows are lazy") == 1 and "commas" not in first and "smallest change" in second
    assert sorted(branch.box.changes("feature")) == ["Makefile", "Plans.md"]
    assert "Handed out before: 1, 2, 3" in branch("work all")

    branch("evidence collect")
    brief = branch("review --brief")
    for told in "Rows are streamed", "rows are lazy", "--csv works", "- critical:", "- minor:", "Evidence passed":
        assert told in brief
    assert "Approved: the branch, with tasks 1, 2, 3" in branch("review --verdict approve")
    assert (branch.states(), branch.verdict()) == (["done"] * 3, "approve")
    branch.box.run("git add -A && git commit -qm done", "feature")
    assert branch.verdict() == "approve"
    branch.write({"src/late.py": "x = 1\n"})
    assert branch.verdict() == "stale"


def test_a_long_plan_is_handed_out_in_batches(branch):
    branch.write({"Plans.md": "".join(f"- [ ] T{n}: Do `src/f{n}.py`\n" for n in range(1, 15))})
    assert "work all --breezing` for the tasks that are left" in branch("work all --stay")
    assert branch.states() == ["wip"] * 12 + ["todo"] * 2


@pytest.mark.parametrize("tasks", ["", "T1", "T1-T2"])
def test_only_passing_evidence_for_this_tree_is_approved(branch, tasks):
    branch.write({"Plans.md": PLAN, "broken": "", "src/a.py": "a = 1\n"})
    branch("work T1,T2 --stay")
    approve = f"review {tasks} --verdict approve"
    assert "missing" in branch(approve, 1)
    branch("evidence collect --task T2", 2)
    assert "failed" in branch(approve, 1)
    Path(branch.root, "broken").unlink()
    branch("evidence collect")
    branch.write({"src/a.py": "a = 2\n"})
    assert "stale" in branch(approve, 1)
    assert (branch.states(), branch.verdict()) == (["wip", "wip", "todo"], "")
    branch("evidence collect")
    branch(approve)
    assert branch.states() == ["done", "wip" if tasks == "T1" else "done", "todo"]
    assert branch.verdict() == ("" if tasks == "T1" else "approve")


def test_the_users_waiver_lets_a_failure_be_approved(branch):
    branch.write({"broken": ""})
    branch("evidence collect", 2)
    assert "evidence waive" in branch("review --verdict approve", 1)
    branch("evidence waive 'the fixture server is down'")
    assert "the fixture server is down" in branch("review --verdict approve")


def test_the_reviewers_reply_reaches_the_next_worker_and_reviewer(branch):
    branch.write({"Plans.md": DESIGNED})
    branch("work 1 --stay")
    branch("evidence collect")
    branch("review --brief")
    branch.reviewer_says("REQUEST_CHANGES\nmajor: rows.py:3 reads it all <private>for acme</private>")
    assert "asked for changes" in branch("review --verdict approve", 1)
    assert "review --brief" in branch("review --verdict request-changes")
    (contract,) = contracts(branch("work 1 --parallel 1"))
    for told in contract, branch("work 1"), branch("sprint-contract 1 --json"), branch("review 1 --brief"):
        assert "rows.py:3 reads it all" in told and "acme" not in told
    branch.reviewer_says("REQUEST_CHANGES\nmajor: still so")
    assert "overruled" in branch("review --verdict approve --notes 'line 3 is a generator'")


def test_a_reply_goes_to_the_branch_that_its_session_read(branch):
    branch.box.run("git worktree add -q -b feat/other .claude/worktrees/other", "feature")
    other = "feature/.claude/worktrees/other"
    for at, session in ("feature", "one"), (other, "two"):
        branch.box.env["HARNESS_SESSION_ID"] = session
        harness(branch.box, at, "review --brief")
    branch.reviewer_says("REQUEST_CHANGES\nmajor: of the other", session="two")
    assert "--notes" in branch("review --verdict request-changes", 1)
    harness(branch.box, other, "review --verdict request-changes")
    assert "of the other" in harness(branch.box, other, "review --brief")


def test_an_approval_is_for_the_files_that_the_reviewer_read(branch):
    branch("review --brief")
    branch.write({"src/unseen.py": "x = 1\n"})
    branch("evidence collect")
    assert "since the reviewer read them" in branch("review --verdict approve", 1)
    assert "src/unseen.py" in branch("review --brief")
    branch("review --verdict approve")
    assert branch.verdict() == "approve"


def test_a_small_change_leaves_the_backlog_alone(fresh):
    backlog = PLAN.replace("One", "One `cc:wip`").replace("[ ] T2", "[x] T2")
    fresh.write("main", {"Plans.md": backlog, **TESTS})
    fresh.run("git add -A && git commit -qm backlog", "main")
    harness(fresh, "main", "bounded --branch fix/total 'round half up'")
    fresh.write("main", {"src/app.py": "total = 1\n"})
    harness(fresh, "main", "evidence collect")
    brief = harness(fresh, "main", "review --brief")
    assert "> round half up" in brief and "> +total = 1" in brief and "T1" not in brief
    assert "Approved: the branch." in harness(fresh, "main", "review --verdict approve")
    assert fresh.path("main/Plans.md").read_text() == backlog


def test_a_brief_fits_the_clients_limit_and_holds_no_secret(branch):
    tasks = "".join(f"- [ ] T{n}: Do {'this and that ' * 300}\n" for n in range(1, 9))
    files = {f"src/{'long' * 20}{n}.py": "x = 1\n" * 400 for n in range(120)}
    branch.write({"Plans.md": tasks, "conf/id_rsa": "hunter2\n", **files})
    brief = branch("review T1-T8 --brief")
    assert len(brief) < 30_000 and "hunter2" not in brief
    assert "Read the rest in Plans.md:8" in brief and "These did not fit" in brief and "list the rest" in brief


def test_without_a_review_one_command_finishes_the_tasks(branch):
    branch.write({"Plans.md": PLAN, "harness.toml": "[work]\nauto_review = false\n"})
    assert "plans set T1,T2,T3 done" in branch("work all --stay")
    branch("plans set T1,T2,T3 done")
    assert branch.states() == ["done"] * 3


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("**REQUEST_CHANGES**\n...", True),
        ("I read it all.\n\nVerdict: REQUEST CHANGES", True),
        ("APPROVE\nREQUEST_CHANGES would be too much.", False),
        ("> REQUEST_CHANGES\nAPPROVE", False),
        ("", False),
    ],
)
def test_a_reply_is_read_by_its_first_verdict(reply, expected):
    assert asks_for_changes(reply) == expected


def test_rounds_and_strict_mode(branch):
    branch.write({"Plans.md": PLAN, "harness.toml": "[review]\nstrict_mode = true\nmax_review_rounds = 1\n"})
    brief = branch("review T1 --brief")
    assert "Round 1 of 1" in brief and "Evidence is missing" in brief and "a minor one too" in brief
    assert "Stop" in branch("review T1 --verdict REQUEST_CHANGES --notes slow")
    for words in "review T1", "review", "review --brief":
        assert "max_review_rounds" in branch(words, 1)
    assert "Round 1" in branch("review T1 --reset --brief")


@pytest.mark.parametrize(("words", "expected"), [("--brief", "pass"), ("T1 --verdict approve", "deny")])
def test_a_reviewer_fetches_its_brief_and_records_nothing(fresh, words, expected):
    assert fresh.verdict(f"harness review {words}", agent_id="a", agent_type="harness-reviewer") == expected


def test_damaged_records_of_reviews_gates_and_syncs_are_passed_over(fresh):
    fresh.write("feature", {"Plans.md": PLAN, "harness.toml": '[plan]\ncode_folders = ["lib"]\n'})
    harness(fresh, "feature", "review T1 --verdict request-changes --notes 'slow <private>for acme</private>'")
    harness(fresh, "feature", "sync")
    (folder,) = fresh.home.glob(".harness/projects/*")
    (synced,) = fresh.home.glob(".harness/protected/*/synced-*.json")
    for review in folder.glob("reviews/*.json"):
        assert json.loads(review.read_text())["notes"] == "slow "
        review.write_text('{"refusals": 3}')
    synced.write_text('{".claude/code-paths": 3}')
    gate = {"kind": "plan", "branch": "x", "verdict": "approve", "time": "noon", "subject": ""}
    fresh.write(folder, {"gates/a.json": json.dumps(gate)})
    assert "Round 1" in harness(fresh, "feature", "review T1 --brief")
    assert "No gate" in harness(fresh, "feature", "gate list")
    assert "up to date" in harness(fresh, "feature", "sync")


def test_each_file_gets_its_own_diff_from_few_git_processes(fresh, monkeypatch):
    names = ["a b", 'q"uote', "é", "tab\there", "link", "mode", "gone", "swap", *(f"lib/{n}" for n in range(60))]
    fresh.write("feature", dict.fromkeys(names, "old\n"))
    fresh.run("git add -A; git commit -qm old; git config diff.noprefix true", "feature")
    fresh.write("feature", {name: f"diff --git {name}\n" for name in names if name != "mode"})
    fresh.run("ln -sf mode link; chmod +x mode; rm gone swap; mkdir swap; printf '\\0' > swap/in", "feature")
    fresh.run("git add swap; touch README.md", "feature")
    root = str(fresh.path("feature"))
    repository = Workspace(root, fresh.env).repository(root).waiting()
    asked, capture = [], git.capture
    monkeypatch.setattr(git, "capture", lambda argv, *rest: asked.append(argv) or capture(argv, *rest))
    shown = changes.patches(repository, "HEAD", 100_000)
    assert len(asked) < 10
    changed = sorted([*names, "swap/in"])
    one_by_one = [changes.diff(repository, "HEAD", "--", f":(literal){name}") for name in changed if name != "swap/in"]
    assert shown == "\n".join(map(quoted, one_by_one))


@pytest.mark.parametrize(
    ("days", "is_deleted", "stays"), [(29, True, True), (31, True, False), (360, False, True), (370, False, False)]
)
def test_an_old_verdict_goes_once_its_branch_has(fresh, days, is_deleted, stays):
    root = str(fresh.path("feature"))

    def approve(branch):
        fresh.run(f"git switch -qc {branch}", "feature")
        verdicts = Verdicts(Workspace(root, fresh.env).repository(root))
        verdicts.save(None, Verdict(APPROVE))
        return Path(verdicts.folder)

    (record,) = approve("earlier").iterdir()
    os.utime(record, (time.time() - days * 86_400,) * 2)
    fresh.run("git switch -q -; git pack-refs --all" + ("; git branch -qD earlier" if is_deleted else ""), "feature")
    approve("later")
    assert record.exists() == stays
