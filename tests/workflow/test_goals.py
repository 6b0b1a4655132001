import json
import re
import shlex

import pytest
from workflow.test_plan_work_review import harness

from harness.workflow import gates
from harness.workflow.goals.progress import survey
from harness.workflow.goals.records import Goals, name_of
from harness.workflow.prompts import cleaned
from harness.workspace import Workspace, git
from support.sessions import Session, said

TREE = "main/.claude/worktrees/export"
PLAN = "- [ ] T1: One `src/a.py`\n"
COMMIT = "git add -A && git commit -qm work"
MERGE = "git merge --no-edit feat/export"
SQUASH = "git merge --squash feat/export && git commit -m x"


@pytest.fixture
def box(fresh):
    """With tests that pass, and with no remote, since closing a goal may fetch."""
    fresh.write("main", {"Makefile": "test:\n\ttest ! -f broken\n"})
    fresh.run(f"git remote remove origin && {COMMIT}", "main")
    return fresh


def goals(box, words="resume", at="main"):
    return json.loads(harness(box, at, words + " --json"))


def stage(box, query="export"):
    return goals(box, f"resume {query}")[0]["stage"]


def branches(box):
    """Those that goals made."""
    return box.run("git branch --list 'feat/*' --format='%(refname:short)'", "main").split()


def place_of(box, query):
    return "main" + goals(box, f"resume {query}")[0]["worktree"][len(str(box.path("main"))) :]


def plan_named_in(prompt):
    return re.search(r"docs/superpowers/plans/\S+\.md", prompt)[0]


def printed(text, start):
    return re.search(rf"`({start}[^`]*)`", text)[1]


def approve(box, at, task=""):
    harness(box, at, "evidence collect -- make test")
    return harness(box, at, f"review {task} --verdict approve")


def bounded_and_committed(box, at="main", options=""):
    harness(box, "main", f"goal export {options}")
    harness(box, at, "bounded small")
    box.write(at, {"src/a.py": "a = 1\n"})
    box.run(COMMIT, at)


@pytest.mark.parametrize("merge", [MERGE, SQUASH])
def test_the_stage_of_a_planned_goal_follows_the_facts(box, merge):
    plan = plan_named_in(harness(box, "main", "goal export --worktree"))
    assert stage(box) == "plan"
    box.write(TREE, {plan: PLAN})
    told = harness(box, "main", "resume")
    assert f"cd {box.path(TREE)}" in told and "work all" in told
    assert "(work): export" in harness(box, "main", "status")
    harness(box, TREE, "plans set T1 done")
    harness(box, TREE, "evidence collect -- make test")
    assert "review T1 --brief" in harness(box, TREE, "resume")
    assert "the merge is yours" in approve(box, TREE, "T1")
    box.run(COMMIT, TREE)
    assert [(listed["stage"], listed["reviews"]) for listed in goals(box)] == [("merge", {"T1": "approve"})]
    box.run(f"git worktree remove {box.path(TREE)}", "main")
    assert stage(box) == "parked"
    box.run(merge, "main")
    assert stage(box) == "merged"
    assert goals(box) == [] and "export" not in harness(box, "main", "status")
    assert "goal --close export-" in harness(box, "main", "resume")
    harness(box, "main", "goal tidy")
    assert [listed["stage"] for listed in goals(box)] == ["plan"]  # the finished plan is not its own


def test_a_bounded_goal_takes_what_is_printed_to_its_close(box):
    box.write("main", {"Plans.md": PLAN})  # the user's backlog is none of its business
    box.run(COMMIT, "main")
    assert "harness bounded" in harness(box, "main", "goal export")
    assert "review --brief" in harness(box, "main", "bounded small")
    assert stage(box) == "work"
    box.write("main", {"src/a.py": "a = 1\n"})
    box.run(COMMIT, "main")
    told = approve(box, "main")
    assert "the merge is yours" in told and "Commit" not in told
    box.run(printed(told, "git "), "main")
    harness(box, "main", printed(told, r"\S*harness goal").split(" ", 1)[1])
    assert branches(box) == [] and not box.path("main/.bounded").exists()
    assert box.path("main/Plans.md").read_text() == PLAN and box.path("main/src/a.py").exists()


def test_failed_or_stale_evidence_and_a_stale_review_keep_a_goal_from_the_merge(box):
    bounded_and_committed(box)
    approve(box, "main")
    box.write("main", {"src/a.py": "a = 2\n"})
    assert stage(box) == "test"
    box.write("main", {"broken": ""})
    harness(box, "main", "evidence collect -- make test", 2)
    told = harness(box, "main", "resume")
    assert "failed" in told and "the merge is yours" not in told
    box.path("main/broken").unlink()
    harness(box, "main", "evidence collect -- make test")
    assert stage(box) == "review"
    harness(box, "main", "review --verdict request-changes --notes 'a is wrong'")
    assert stage(box) == "work" and "> a is wrong" in harness(box, "main", "resume")


def test_two_goals_merge_without_conflict_beside_the_users_plans(box):
    box.write("main", {"Plans.md": "- [ ] B1: Some day\n"})
    box.run(COMMIT, "main")
    start = "export the invoices of every customer as"  # two goals with one slug
    for kind in "csv", "pdf":
        plan = plan_named_in(harness(box, "main", f"goal {start} {kind}"))
        root = place_of(box, kind)
        box.write(root, {plan: f"- [ ] T1: As {kind}\n", f"src/{kind}.py": ""})
        assert "the merge is yours" in approve(box, root, "T1")
        box.run(COMMIT, root)
    for kind in "pdf", "csv":
        root = place_of(box, kind)
        box.run(printed(harness(box, root, "resume"), "git ").replace(" merge ", " merge --no-edit "), root)
        harness(box, "main", f"goal --close {kind}")
    assert branches(box) == [] and len(list(box.path("main").glob("src/[cp][sd][vf].py"))) == 2
    assert box.path("main/Plans.md").read_text() == "- [ ] B1: Some day\n"


def test_a_merged_goal_leaves_the_checkout_to_the_next(box):
    bounded_and_committed(box)
    box.run(f"git switch main && {SQUASH} && git switch feat/export", "main")
    assert goals(box, "goal tidy")[0]["worktree"] == str(box.path("main"))


def test_a_goal_may_work_the_users_plans(box):
    box.write("main", {"Plans.md": PLAN})
    box.run(COMMIT, "main")
    assert "Next: T1" in harness(box, "main", "goal export")
    harness(box, "main", "work T1")
    assert stage(box) == "work"
    assert "the merge is yours" in approve(box, "main", "T1")


def test_a_plan_under_another_name_is_still_the_goals(box):
    box.write("main", {"Plans.md": "- [ ] B1: Some day\n"})
    box.run(COMMIT, "main")
    harness(box, "main", "goal export")
    box.write("main", {"docs/superpowers/plans/2020-01-01-other.md": PLAN})
    assert goals(box)[0]["tasks"] == {"T1": "todo"}


def test_plan_starts_a_goal_once(box):
    assert "No goal was given" in harness(box, "main", "plan")
    first = harness(box, "main", "plan export")
    assert "Effort" in first and "## Design" in first and "bounded" not in first
    assert plan_named_in(harness(box, "main", "plan 'also as PDF'")) == plan_named_in(first)
    assert [listed["goal"] for listed in goals(box, "goal")] == ["export"]


@pytest.mark.parametrize(("at", "options"), [("main", ""), (TREE, "--worktree")])
def test_closing_learns_of_a_merge_on_the_remote(box, at, options):
    box.run("git clone -q --bare . ../hub.git && git remote add origin ../hub.git && git fetch -q", "main")
    bounded_and_committed(box, at, options)
    assert "pull request" in approve(box, at)
    box.run("git push -q origin feat/export && git clone -q ../hub.git ../theirs && cd ../theirs", "main")
    box.run("cd ../theirs && git merge --squash origin/feat/export && git commit -m x && git push -q", "main")
    harness(box, at, "goal --close")
    assert branches(box) == [] and box.path("main/src/a.py").exists()


@pytest.mark.parametrize(
    ("after_merge", "cause"),
    [
        (f"echo b > src/b.py && {COMMIT}", "not merged"),
        ("echo b > src/a.py", "src/a.py"),
        ("echo b > notes.txt", "notes.txt"),
        ("echo SECRET=2 > own.env", "own.env"),
    ],
)
def test_closing_loses_nothing(box, after_merge, cause):
    box.run("echo '*.env' >> .git/info/exclude", "main")
    bounded_and_committed(box, TREE, "--worktree")
    box.run(MERGE, "main")
    box.run(after_merge, TREE)
    assert cause in harness(box, "main", "goal --close export")
    assert "feat/export" in branches(box) and box.path(TREE).exists()


def test_closing_removes_a_worktree_whose_ignored_files_are_copies(box):
    box.run("echo '*.env' >> .git/info/exclude", "main")
    bounded_and_committed(box, TREE, "--worktree")
    for place in "main", TREE:
        box.write(place, {"own.env": "SECRET=1\n"})
    box.run(SQUASH, "main")
    assert f"cd {box.path('main')}" in harness(box, TREE, "goal --close")
    assert branches(box) == [] and not box.path(TREE).exists()


@pytest.mark.parametrize("own", ["", "new/notes.txt"])
def test_caches_that_git_does_not_ignore_keep_no_worktree(box, own):
    box.run("git rm -q --ignore-unmatch .gitignore && git commit -q --allow-empty -m x", "main")
    bounded_and_committed(box, TREE, "--worktree")
    box.run(MERGE, "main")
    caches = ["src/__pycache__/a.pyc", "new/__pycache__/b.pyc", ".coverage", ".phpunit.result.cache"]
    box.write(TREE, dict.fromkeys(filter(None, [*caches, own]), "x"))
    assert "__pycache__" in box.run("git status --porcelain", TREE)
    said = harness(box, "main", "goal --close export")
    assert box.path(TREE).exists() == bool(own) and own in said and "__pycache__" not in said


def test_a_branch_that_only_caught_up_or_undid_itself_is_not_merged(box):
    harness(box, "main", "goal export --worktree")
    box.run(f"echo b > src/b.py && {COMMIT}", "main")
    box.run("git merge main", TREE)
    assert stage(box) == "plan"
    box.run(f"echo c > src/c.py && {COMMIT} && git revert --no-edit HEAD", TREE)
    assert "not merged" in harness(box, "main", "goal --close")


@pytest.mark.parametrize("goal", ["", "goal export", "goal export --worktree"])
def test_resume_prints_the_hand_over_of_a_killed_session(installed, goal):
    session = Session(installed, at="main")
    session.hook("pre-compact")  # its only save, from before the goal had a branch
    if goal:
        installed.env["HARNESS_SESSION_ID"] = session.name
        harness(installed, "main", goal)
    session.add(said("Never amend commits."))
    installed.env["HARNESS_SESSION_ID"] = "two"
    for _ in range(2 if goal else 1):
        told = harness(installed, "main", "resume")
        assert "Port the basket." in told and "Never amend commits." in told
        assert ("Stage: plan" in told) == bool(goal)


def test_one_project_for_a_goal_and_a_choice_among_several(box):
    for text in "Export CSV", "export  csv.", "Export 請求書":
        harness(box, "main", f"goal '{text}'")
    assert "2 goals match" in harness(box, "main", "resume export")
    assert "No goal matches" in harness(box, "main", "resume import", 1)
    assert [listed["goal"] for listed in goals(box)] == ["Export CSV"]
    harness(box, "main", "goal --close 請求")
    assert [listed["goal"] for listed in goals(box, "resume export")] == ["Export CSV"]
    assert goals(box, "goal --reopen 請求")[0]["stage"] == "plan"


def test_a_goal_follows_isolation_and_a_rename(fresh):
    assert "Ask the user" in harness(fresh, "feature", "goal export")
    harness(fresh, "feature", "goal export --stay")
    root = json.loads(harness(fresh, "feature", "isolate --worktree --json"))["root"]
    assert goals(fresh, at="feature")[0]["worktree"] == root
    fresh.run(f"git -C {shlex.quote(root)} branch -m feat/other")
    assert goals(fresh, at="feature")[0]["branch"] == "feat/other"


def test_a_record_of_an_earlier_release_opens(box):
    harness(box, "main", "goal export")
    (file,) = box.home.glob(".harness/projects/*/projects/*/goal.json")
    record = json.loads(file.read_text())
    del record["plan"], record["session"]
    file.write_text(json.dumps(record))
    assert plan_named_in(harness(box, "main", "resume"))
    box.write("main", {"Plans.md": PLAN})
    assert stage(box) == "work"


@pytest.mark.parametrize(("verdict", "after"), [("APPROVE", "merge"), ("REQUEST_CHANGES", "review")])
def test_the_final_gate_counts_while_it_is_fresh(box, monkeypatch, verdict, after):
    bounded_and_committed(box)
    approve(box, "main")
    monkeypatch.setattr("harness.workflow.second_opinion.ask", lambda *_: f"VERDICT: {verdict}")
    root = str(box.path("main"))
    gates.review(Workspace(root, box.env).repository(root), gates.FINAL, "", 10)
    assert stage(box) == after
    box.write("main", {"src/a.py": "x = 1\n"})
    approve(box, "main")
    assert stage(box) == "review" and "(stale)" in harness(box, "main", "resume")


def test_secrets_reach_no_file_or_branch(fresh):
    secret = "ghp_" + "a1b2c3d4e5f6" * 3
    told = harness(fresh, "main", f"goal 'rotate {secret} <private>zebra</private>'")
    stored = "".join(path.read_text() for path in fresh.home.glob(".harness/projects/*/projects/*/goal.json"))
    assert "rotate" in stored
    assert not any(word in told + stored + fresh.run("git branch", "main") for word in (secret[4:20], "zebra"))
    assert "empty" in harness(fresh, "main", "goal '<private>x</private>'", 1)


def test_names_are_safe_and_distinct(fresh):
    workspace = Workspace(str(fresh.home), fresh.env)
    names = {
        name_of(cleaned(workspace, text)) for text in ("../..", "C", "C++", "🚀", "語" * 500, "-rf\n/", "\udcff x")
    }
    assert len(names) == 7
    assert all(name[0].isalnum() and "/" not in name and len(name.encode()) < 200 for name in names)


@pytest.mark.parametrize("is_tracked", [False, True])
def test_the_merge_step_clears_the_plan_that_was_copied_along(box, is_tracked):
    if is_tracked:
        box.run("echo '# Plans' > Plans.md && git add Plans.md && git commit -m plans", "main")
    box.write("main", {"Plans.md": PLAN, "docs/superpowers/specs/it's [a].md": "spec\n"})
    harness(box, "main", "goal export --worktree")
    box.write("main", {"docs/superpowers/specs/later.md": "not copied\n"})
    approve(box, TREE, "T1")
    box.run(COMMIT, TREE)
    told = harness(box, TREE, "resume")
    box.run(told.splitlines()[-1][2:] + " && git merge feat/export && test -f docs/*/specs/later.md", "main")
    assert "goal --close" in harness(box, "main", "resume export")


@pytest.mark.parametrize("approved", ["T1", ""])
def test_dropping_the_last_task_does_not_skip_the_review_of_the_branch(box, approved):
    plan = plan_named_in(harness(box, "main", "goal export"))
    box.write("main", {plan: PLAN + "- [ ] T2: Two `src/b.py`\n", "src/a.py": "a = 1\n"})
    harness(box, "main", "plans set T1,T2 wip")
    if approved:
        approve(box, "main", approved)
    box.write("main", {"src/b.py": "half = 'done'\n"})
    harness(box, "main", f"plans set {'T2' if approved else 'T1,T2'} dropped")
    harness(box, "main", "evidence collect -- make test")
    assert stage(box) == "review" and "review --brief" in harness(box, "main", "resume")
    assert "the merge is yours" in approve(box, "main")


@pytest.mark.parametrize("last", ["todo", "wip", "blocked"])
def test_an_edit_after_each_task_was_approved_or_dropped_needs_a_review(box, last):
    plan = plan_named_in(harness(box, "main", "goal export"))
    box.write("main", {plan: PLAN + "- [ ] T2: Two\n- [ ] T3: Three\n"})
    harness(box, "main", f"plans set T3 {last}")
    for task in "T1", "T2":
        box.write("main", {"src/a.py": f"a = '{task}'\n"})
        approve(box, "main", task)
    box.write("main", {"src/a.py": "a = 'later'\n"})
    box.run(COMMIT, "main")
    assert "the merge is yours" not in harness(box, "main", "plans set T3 dropped")
    harness(box, "main", "evidence collect -- make test")
    assert stage(box) == "review"


def test_an_earlier_releases_approval_of_each_task_stands(box):
    box.write("main", {plan_named_in(harness(box, "main", "goal export")): PLAN, "src/a.py": "a = 1\n"})
    approve(box, "main", "T1")
    for file in box.home.glob(".harness/projects/*/reviews/*.json"):
        record = json.loads(file.read_text())
        file.write_text(json.dumps({"verdict": "approve", "time": record["time"]} if record["task"] else {}))
    assert stage(box) == "merge"


def test_git_is_asked_as_often_for_many_goals_as_for_few(box, monkeypatch):
    """The branches are by turns merged, squashed, open, and only caught up with main."""
    endings = ("git merge -q --no-edit @", "git merge -q --squash @ && git commit -qm x", "true")
    asked, capture = [], git.capture
    monkeypatch.setattr(git, "capture", lambda argv, *rest: asked.append(argv) or capture(argv, *rest))

    def repository():
        return Workspace(str(box.path("main")), box.env).repository(str(box.path("main"))).waiting()

    def add_and_survey(numbers):
        for number in numbers:
            branch = f"topic{number}"
            box.run(f"git switch -qc {branch}", "main")
            place = repository()
            Goals(place.workspace, place.root).start(branch, place, "")
            script = f"echo x > {branch}.txt && {COMMIT} && git switch -q main && "
            if number % 4 == 3:
                box.run(f"git switch -q main && {script} git switch -q {branch} && git merge -q main", "main")
            else:
                box.run(script + endings[number % 4].replace("@", branch), "main")
            box.run("git switch -q main", "main")
        asked.clear()
        return {now.goal.text: now.stage for now in survey(repository())}, len(asked)

    _, few = add_and_survey(range(4))
    stages, many = add_and_survey(range(4, 8))
    assert [stages[f"topic{number}"] for number in range(8)] == ["merged", "merged", "parked", "parked"] * 2
    assert many == few
