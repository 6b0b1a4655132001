import json
import signal
import subprocess
import sys

import pytest

from harness.workflow import evidence
from harness.workflow.evidence.output import HEAD, OMISSION_NOTE, TAIL, Output
from harness.workspace import Workspace
from harness.workspace.redactor import Redactor
from support import KIT

PLAN = "| Task | Content | Depends | Status |\n|---|---|---|---|\n| 1 | A | - | cc:TODO |\n| 2 | B | 1 | cc:TODO |\n"
TOKEN = "ghp_" + "a1B2c3D4" * 5


class Project:
    def __init__(self, box):
        self.box, self.root = box, box.path("tmp/project")
        box.run("git init -qb main project", "tmp")
        self.sh("echo 1 > a; git add a; git commit -qm 'chore: start'")

    def sh(self, script):
        return self.box.run(script, self.root)

    def start(self, *args):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([KIT / "bin/harness", *args], cwd=self.root, env=self.box.env, text=True, **pipes)

    def run(self, *args):
        process = self.start(*args)
        out, err = process.communicate(timeout=60)
        assert "Traceback" not in err
        return process.returncode, out, err

    def collect(self, *args):
        return self.run("evidence", "collect", *args)

    def ask(self, question, *args):
        return question(Workspace(str(self.root), dict(self.box.env)), str(self.root), *args)

    def state(self, task=""):
        if task:
            return json.loads(self.run("evidence", "list", "--task", task, "--json")[1])["state"]
        return self.ask(evidence.assess).state

    def release(self):
        return json.loads(self.run("release", "--json")[1])


@pytest.fixture
def project(fresh):
    return Project(fresh)


@pytest.mark.parametrize(
    ("argv", "status"),
    [(["true"], 0), (["sh", "-c", "exit 3"], 3), (["no-such"], 127), (["./a"], 126), (["sh", "-c", "kill -9 $$"], 137)],
)
def test_exits_as_the_command_did(project, argv, status):
    assert project.collect("--", *argv)[0] == status
    assert project.state() == ("failed" if status else "passed")


def test_streams_and_passes_a_signal_on(project):
    process = project.start("evidence", "collect", "--", "sh", "-c", "echo up; exec sleep 50")
    assert process.stdout.readline() == "up\n"
    process.send_signal(signal.SIGTERM)
    process.communicate(timeout=30)
    assert (process.returncode, project.state()) == (143, "failed")


def test_stores_no_secret_and_leaves_the_repository_alone(project):
    project.sh("echo 2 > a; echo 3 > new")
    stamps = {path: path.stat().st_mtime_ns for path in project.root.rglob("*")}
    assert project.collect("--", "echo", TOKEN)[1] == TOKEN + "\n"
    assert project.run("release")[0] == 1
    assert stamps == {path: path.stat().st_mtime_ns for path in project.root.rglob("*")}
    shown = json.loads(project.run("evidence", "show", "--json")[1])
    assert (shown["log"], shown["command"]) == ("[REDACTED]\n", "echo [REDACTED]")
    assert shown["id"] in project.run("evidence", "list")[1]
    assert "exited 0" in project.run("evidence", "show", shown["id"][:4])[1]


def test_what_makes_evidence_stale(project):
    (project.root / "Plans.md").write_text(PLAN)
    project.sh("echo 2 > a; echo n > 'new é'; ln -s a link; echo out > .gitignore")
    project.collect("--", "true")
    project.sh("git add .; git commit -qm x; echo x > out")
    (project.root / "Plans.md").write_text(PLAN.replace("cc:TODO", "cc:完了"))
    assert project.state() == "passed"
    for change in ("echo 3 > a", "chmod +x a", "rm a", "ln -sf out link", "touch b", "echo more >> Plans.md"):
        project.sh(change)
        assert project.state() == "stale", change
        project.sh("git checkout -q .; rm -f b")
        assert project.state() == "passed", change
    project.sh("git update-index --assume-unchanged a; echo 4 > a")
    assert project.state() == "stale"


def test_ticking_a_checkbox_keeps_evidence_fresh(project):
    project.sh("printf -- '- [ ] 1.1 A\\r\\n- [ ] 1.2 B\\r\\n' > Plans.md")
    project.collect("--", "true")
    project.sh("printf -- '- [x] 1.1 A\\r\\n- [ ] 1.2 B `cc:WIP`\\r\\n' > Plans.md")
    assert project.state() == "passed"


def test_a_change_during_the_run_is_said(project):
    assert "changed during the run, so this evidence is stale: made" in project.collect("--", "touch", "made")[2]
    project.sh("rm made")
    assert project.state() == "stale"


def test_tasks_and_failures(project):
    (project.root / "Plans.md").write_text(PLAN)
    assert "no task '9'" in project.collect("--task", "9", "--", "true")[2]
    project.collect("--task", "1", "--", "false")
    project.collect("--task", "1", "--", "true")
    assert (project.state("1"), project.state("2")) == ("failed", "failed")
    project.sh("echo 2 > a")
    project.collect("--task", "2", "--", "typo")
    project.collect("--task", "2", "--", "true")
    assert project.state("2") == "passed"


def test_the_projects_own_command_is_run_and_judged(project):
    assert "No test or build command" in project.collect()[2]
    assert "Put --" in project.collect("true")[2]
    (project.root / "Makefile").write_text("test:\n\t@echo tested\n")
    assert project.collect()[:2] == (0, "tested\n")
    assert project.box.verdict("harness evidence collect", project.root) == "pass"
    (project.root / "Makefile").write_text("test:\n\tgit push --force origin main\n")
    assert project.box.verdict("harness evidence collect --task 1", project.root) == "deny"
    assert project.box.verdict("harness evidence list", project.root) == "pass"


@pytest.mark.parametrize(
    "text",
    [
        "\x1b[31m=== 1 failed, 3 passed, 2 skipped, 4 warnings in 61.20s (0:01:01) ===\x1b[0m\r\n",
        "3 passed, 2 skipped, 1 error in 0.1s",
        "Ran 6 tests in 0.001s\n\nFAILED (errors=1, skipped=1, expected failures=1)",
        "Test Suites: 1 failed, 1 total\nTests:       1 failed, 2 skipped, 3 passed, 6 total",
        " Test Files  1 failed (1)\n      Tests  1 failed | 3 passed | 2 skipped (6)",
        "  3 passing (5ms)\n  2 pending\n  1 failing",
        "ok 1 - a\n1..1\n# tests 6\n# pass 3\n# fail 1\n# skipped 2",
        "\u2139 tests 6\n\u2139 pass 3\n\u2139 fail 1\n\u2139 skipped 1\n\u2139 todo 1",
        "=== RUN   T\n" + "--- PASS: T (0.00s)\n" * 3 + "--- SKIP: T (0.00s)\n" * 2 + "--- FAIL: T (0.00s)",
        "test result: ok. 3 passed; 0 failed; 2 ignored\ntest result: FAILED. 0 passed; 1 failed; 0 ignored",
        "[INFO] Tests run: 6, Failures: 1, Errors: 0, Skipped: 2, Time elapsed: 1 s\n"
        "[ERROR] Tests run: 6, Failures: 1, Errors: 0, Skipped: 2",
        "6 examples, 1 failure, 2 pending",
        "6 tests, 1 failure, 2 skipped",
        "1..6\nok 1 a\nok 2 b\nok 3 c\nnot ok 4 d\nok 5 e # skip\nok 6 f # skip why",
    ],
)
def test_counts(text):
    output = Output()
    for data in (text.encode()[:9], text.encode()[9:], b""):
        output.add(1, data)
    assert output.counts.result() == {"passed": 3, "failed": 1, "skipped": 2}


def test_counts_of_a_real_runner(project):
    (project.root / "test_a.py").write_text("def test_a(): pass\ndef test_b(): assert 0\n")
    assert "1 passed, 1 failed" in project.collect("--", sys.executable, "-m", "pytest")[2]


def test_a_long_log_keeps_its_ends(fresh):
    output = Output()
    for data in (b"first\nok  \tshop/a\t0.1s\n", *[f"{TOKEN} and so on\n".encode() * 999] * 30, b"last", b""):
        output.add(1, data)
    log = output.log(Redactor(Workspace(str(fresh.home), fresh.env)))
    assert log.startswith("first") and log.endswith("last") and "a1B2" not in log
    assert OMISSION_NOTE in log and len(log) <= HEAD + TAIL + len(OMISSION_NOTE)
    assert output.counts.result() == {"packages passed": 1}


@pytest.mark.parametrize(
    ("history", "version"),
    [
        ("git tag v1.9.0; c x; git tag v1.10.0; git tag nightly; c 'fix: a'", "1.10.1"),
        ("git tag 1.2.3; c 'Feat(ui): a'", "1.3.0"),
        ("git tag v1.2.3; c 'chore!: a'", "2.0.0"),
        ("git tag v1.2.3; c 'fix: a' -m 'BREAKING CHANGE: b'", "2.0.0"),
        ("git tag v0.2.3; c 'feat!: a'", "0.3.0"),
        ("c 'feat!: a'", "0.1.0"),
        ('printf \'\\357\\273\\277{"version": "3.1.0"}\\r\\n\' > package.json; c x', "3.1.0"),
        ("git tag v1.0.0; printf '[project]\\nversion = \"1.5.0\"' > pyproject.toml; c 'fix: a'", "1.5.0"),
        ("git tag v1.0.0; echo 1.0.1 > VERSION; c 'feat: a'", "1.1.0"),
        ("git tag v1.0.0; c 'fix: a'; git tag v1.1.0-rc.1", "1.1.0"),
        ("git tag v1.0.0; c x; git tag v1.1.0-rc.1; c 'feat!: a'", "2.0.0"),
        ("git tag v1.0.0; c 'fix: a'; c 'feat!: b'; git revert --no-edit HEAD", "1.0.1"),
        ("git tag v1.0.0; c 'feat: b'; git revert --no-edit HEAD; git revert --no-edit HEAD", "1.1.0"),
        ("c 'feat: b'; git tag v1.0.0; git revert --no-edit HEAD", "1.0.1"),
        ("git tag v1.0.0; c 'Tidy up'", "1.0.1"),
        ("git tag v1.0.0", ""),
    ],
)
def test_the_proposed_version(project, history, version):
    project.sh('c() { echo "$1" >> a; git add .; git commit -qm "$@"; }; ' + history)
    assert project.release()["version"] == version


def test_release_checks_that_the_work_is_done(project):
    (project.root / "Plans.md").write_text(PLAN.replace("| 1 | cc:TODO", "| 1 | cc:done"))
    status, out, _ = project.run("release")
    assert status == 1
    for blocker in ("Open tasks", "Dependency problems", "Uncommitted work: Plans.md"):
        assert f"\n> {blocker}" in out
    project.collect("--", "true")
    (project.root / "Plans.md").write_text(PLAN.replace("cc:TODO", "cc:done"))
    project.sh("git add .; git commit -qm 'feat(cart): totals'")
    status, out, _ = project.run("release")
    assert status == 0 and "> ### Added\n> \n> - **cart:** totals" in out
    project.collect("--", "false")
    assert "Evidence failed" in project.release()["blockers"][0]
    project.sh("git rm -q a; git commit -qm x")
    assert "Evidence is stale" in project.release()["blockers"][0]


@pytest.mark.parametrize(
    ("script", "operation"),
    [("git bisect start", "bisect"), ("git revert --no-commit HEAD", "revert")],
)
def test_release_waits_for_what_git_has_under_way(project, script, operation):
    project.sh(f"echo 2 > a; git commit -qam 'fix: two'; {script}")
    assert f"A {operation} is under way." in project.release()["blockers"]


def test_release_keys(project):
    config = project.root / "harness.toml"
    config.write_text("[release]\nauto_version = false\nchangelog_enabled = false\n")
    proposal = project.release()
    assert (proposal["version"], proposal["changelog"]) == ("", "")
    config.write_text("[release]\nenable = false\n")
    assert "turned off" in project.run("release")[2]
