"""Projects and commands that are less tidy than the process expects."""

import json

import pytest
from workflow.test_seen_runs import ALL, PYTHON_FILES, Session

from harness.workspace.litter import LITTER
from support import KIT

BREAK = "echo 'PRICE = 22' > src/shop/__init__.py"  # Python tells a stale .pyc by its source's size and second


def project(box, files):
    session = Session(box, files)
    session.env["PYTHONPATH"] = "src"
    return session


def test_caches_that_git_does_not_ignore_keep_evidence_fresh(fresh):
    session = project(fresh, {**PYTHON_FILES, ".gitignore": "", "Makefile": f"test:\n\t{ALL} && date > .coverage\n"})
    del session.env["PYTHONDONTWRITEBYTECODE"]
    assert session.call("make test").state == "passed"
    assert "__pycache__" in session.sh("git add -A && git commit -m all").stdout
    assert session.assess().state == "passed"


@pytest.mark.parametrize("name", [".coveragerc", ".coverage.toml", "src/coverage/a.py", "my__pycache__.py"])
def test_work_is_not_taken_for_a_cache(name):
    assert not LITTER.search(name)


def test_a_script_that_drops_the_exit_code_has_not_passed(fresh):
    session = project(fresh, {**PYTHON_FILES, "Makefile": f"test:\n\t-{ALL}\n", "ci.sh": f"{ALL}\necho done\n"})
    session.sh(BREAK)
    assert "reports failed tests" in session.call("make test").text
    session.harness("evidence collect -- sh ci.sh")
    assert "reports failed tests" in session.assess().text


@pytest.mark.parametrize("is_command_known", [True, False])
def test_a_command_that_does_not_run_the_tests_is_no_pass(fresh, is_command_known):
    files = {**PYTHON_FILES, "tests/test_c.py": "print('1 passed in 1s')\n", "ci.sh": f"{ALL} >/dev/null 2>&1\n"}
    if not is_command_known:
        del files["pyproject.toml"]
    session = project(fresh, files)
    session.sh(BREAK)
    for command in "true", "python3 -m compileall -q src tests", "python3 tests/test_c.py":
        assert session.harness(f"evidence collect -- {command}").returncode == 0
    assert session.assess().state == "missing"
    session.sh("git checkout .")
    session.harness("evidence collect -- sh ci.sh")
    assert session.assess().state == ("missing" if is_command_known else "passed")


def test_a_project_with_no_tests_can_be_released(fresh):
    session = project(fresh, {"a.py": "", "VERSION": "1.0.0\n"})
    session.sh("git switch main")
    said = session.harness("release").stdout
    assert "# Release: ready" in said and "no tests" in said and "evidence collect" not in said


def test_an_effort_that_is_not_understood_is_named(fresh):
    session = project(fresh, {"Plans.md": "- [ ] T1: One [effort:hgih]\n- [ ] T2: Two [effort:low]\n"})
    for command in "recommend all", "work all --parallel 2 --stay":
        assert session.harness(command).stdout.count("'hgih' is none of low, medium, high, max") == 1


def test_closing_keeps_a_worktree_that_another_session_is_in(fresh):
    session = project(fresh, {"a.py": ""})
    session.sh("git switch main")
    session.harness("goal export --worktree")
    tree = session.root / ".claude/worktrees/export"
    session.sh(f"(cd {tree} && echo 1 > a.py && git commit -qam work) && git merge feat/export")
    other = json.dumps({"session_id": "other", "transcript_path": "/t", "cwd": str(tree), "source": "startup"})
    hook = f"cd {tree} && echo '{other}' | CLAUDE_ENV_FILE={fresh.home}/exports {KIT}/bin/harness hook"
    session.sh(f"{hook} session-start")
    assert "Another session" in session.harness("goal --close export").stdout and tree.exists()
    session.sh(f"{hook} session-end")
    assert "Removed the worktree" in session.harness("goal --close export").stdout
