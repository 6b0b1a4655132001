"""Runs of the tests that the hooks saw. Each command really runs, between the hooks, as it would in a client."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest

from harness.base import background
from harness.guard.runs.command_line import steps_of
from harness.guard.runs.suites import suite_of, suites_in
from harness.hooks.dispatch import handle
from harness.text.runners import may_run_tests
from harness.workflow import PENDING, evidence
from harness.workspace import SANDBOXED, Workspace
from support import KIT

TEST = "import unittest, shop\nclass T(unittest.TestCase):\n    def test_it(self): assert shop.PRICE == 1\n"
PYTHON_FILES = {
    ".gitignore": "__pycache__\n.venv\n.worktrees\n*.egg-info\nbuild\n",
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n',
    "src/shop/__init__.py": "PRICE = 1\n",
    "tests/test_a.py": TEST,
    "tests/test_b.py": TEST,
}
ALL = "python3 -m unittest discover -s tests"


class Session:
    def __init__(self, box, files):
        self.box, self.root = box, box.path("home/code") / "seen"
        self.env = {**box.env, "PYTHONDONTWRITEBYTECODE": "1"}
        box.write(self.root, files)
        self.sh("git init -qb main && git add . && git commit -qm start && git switch -qc work")

    def sh(self, command):
        return subprocess.run(["bash", "-c", command], cwd=self.root, env=self.env, capture_output=True, text=True)

    def harness(self, arguments):
        return self.sh(f"{KIT}/bin/harness {arguments}")

    def call(self, command, response=None, tool_input=None, **fields):
        """Run the command between its hooks, and return the assessment."""
        payload = {"session_id": "s", "transcript_path": "/t", "cwd": str(self.root), "tool_name": "Bash", **fields}
        payload.update(tool_use_id=os.urandom(4).hex(), tool_input={"command": command, **(tool_input or {})})
        assert self.hook("pre-tool", payload).code == 0
        time.sleep(0.02)  # a client takes longer to start a shell than the disk's clock to tick
        self.ran = ran = self.sh(command)
        if ran.returncode and response is None:
            self.hook(
                "post-tool-failure", {**payload, "error": f"Exit code {ran.returncode}\n{ran.stdout}{ran.stderr}"}
            )
        else:
            response = response or {"stdout": ran.stdout, "stderr": ran.stderr, "interrupted": False}
            self.hook("post-tool", {**payload, "tool_response": response})
        return self.assess()

    def hook(self, name, payload):
        reply = handle(name, json.dumps(payload).encode(), {**self.env, "PWD": str(self.root)})
        assert "not fully checked" not in reply.out
        return reply

    def assess(self):
        found = evidence.assess(Workspace(str(self.root), self.env), str(self.root))
        assert not (self.box.home / ".harness/logs/errors.jsonl").exists()
        return found

    def how_to_test(self):
        return evidence.how_to_test(Workspace(str(self.root), self.env).repository(str(self.root)))

    def enter_worktree(self):
        self.sh("git worktree add -q .worktrees/other")
        self.root /= ".worktrees/other"


@pytest.fixture
def session(fresh):
    started = Session(fresh, PYTHON_FILES)
    started.env["PYTHONPATH"] = "src"
    return started


def test_a_run_is_evidence_for_its_tree_and_every_task(session):
    assert session.assess().state == "missing"
    assert "2 passed" in session.call(ALL).text
    first, second = (json.loads(session.harness(f"evidence list --task {task} --json").stdout) for task in "12")
    assert first["state"] == second["state"] == "passed"
    session.sh("echo 'PRICE = 2' > src/shop/__init__.py")
    assert session.assess().state == "stale"
    assert session.call(ALL).state == "failed"
    session.sh("git commit -qam broken")
    assert not session.assess().allows_approval
    session.sh("git revert --no-edit HEAD")
    assert session.assess().state == "passed"


@pytest.mark.parametrize(("fields", "env"), [({"harness_self_test": True}, {}), ({}, {SANDBOXED: "1"})])
def test_a_made_up_call_starts_no_process(session, monkeypatch, fields, env):
    started = []
    monkeypatch.setattr(background, "detach", lambda hook, *_: started.append(hook))
    session.env.update(env)
    payload = {"session_id": "s", "cwd": str(session.root), "tool_name": "Bash", "tool_input": {"command": ALL}}
    session.hook("pre-tool", {**payload, **fields})
    session.hook("post-tool", {**payload, **fields, "tool_response": {"stdout": "OK"}})
    assert started == [] and not (session.box.home / ".harness" / PENDING).exists()


def test_a_hidden_status_is_no_evidence(session):
    session.sh("echo 'PRICE = 2' > src/shop/__init__.py")
    assert "a pipe hid its exit code" in session.call(f"{ALL} 2>&1 | tail -3").text
    moved = {"stdout": "", "backgroundTaskId": "b1"}
    assert session.call(ALL, moved).state == "missing"
    assert session.call(ALL, {"stdout": ""}, {"run_in_background": True}).state == "missing"
    assert "does not report exit codes" in session.call(ALL, "FAILED", turn_id="codex").text
    assert session.call(f"set -o pipefail; {ALL} 2>&1 | tail -3").state == "failed"


@pytest.mark.parametrize(
    ("line", "is_hidden"),
    [
        *((f"pytest {rest}", True) for rest in ("| tail", "|| true", "; echo $?", "&", "\nls", "&& ls || ls")),
        *((line, True) for line in ("! pytest", "true || pytest", "(pytest) | cat", "{ pytest; ls; }")),
        *((f"pytest {rest}", False) for rest in ("2>&1", "> log", "&& ls | cat", ";", "-k 'a|b;c'", "# a | b")),
        *((f"{start} pytest", False) for start in ("cd a;", "ls | cat &&", "A=1 timeout 60 uv run", "yes |")),
        ("set -euo pipefail; pytest | tail", False),
        ("set -o pipefail -e; pytest | tail", False),
        ("set -o pipefail; set +o pipefail -e; pytest | tail", True),
    ],
)
def test_what_hides_a_status(line, is_hidden):
    (step,) = filter(suite_of, steps_of(line, "/p", {}))
    assert bool(step.hidden_by) == is_hidden


@pytest.mark.parametrize(
    ("own", "whole", "partial"),
    [
        (
            "python3 -m pytest",
            "pytest -xq,.venv/bin/pytest tests/,uv run pytest -n 4 --tb short,coverage run -m pytest,make test,tox",
            "pytest -k a,pytest -qka,pytest tests/test_a.py,pytest --lf,pytest --co,pytest $ONE,npm test,echo pytest,"
            "pip install pytest,PYTEST_ADDOPTS=--lf pytest,cd src && pytest,pytest --ignore=tests/test_a.py",
        ),
        (
            "npm test",
            "npm run test,npm test --workspaces,npx vitest run,node --test,pnpm -r test,yarn jest",
            "npm test -w a,npm run test:unit,npm test -- a.test.js,npx jest -t a,cd a && npm test,npm --prefix a test,"
            "npm run check,pnpm --filter a test,npm install test",
        ),
        (
            "playwright test",
            "npx playwright test,npx -y playwright@latest test --workers 2,pnpm playwright test,yarn playwright test,"
            "pnpm exec playwright test,yarn run playwright test,pnpm dlx playwright test",
            "npx playwright install,npx playwright test --list,npx playwright test a.test.js,npm test,"
            "npx playwright test --grep-invert=a,yarn playwright test --project=webkit,npx playwright show-report",
        ),
        ("make test", "./test.sh,bash ci/run-tests.sh,tests/run", "./latest.sh,npx playwright test"),
        ("go test ./...", "go test -race -count=1 ./...", "go test,go test ./a,go test -run A ./...,go vet ./..."),
        ("cargo test", "cargo test --workspace", "cargo test a,cargo test -p a,cargo check,cargo test --no-run"),
        ("make test", "make -j 4 test", "make -n test,make test ONLY=a,pytest"),
    ],
)
def test_whole_and_partial_runs(own, whole, partial):
    tests = ["/p/tests/test_a.py", "/p/tests/test_b.py", "/p/a/a.test.js", "/p/b/b.test.js"]
    (wanted,) = suites_in(own, "/p")
    for line in f"{own},{whole},{partial}".split(","):
        is_whole = any(suite.covers(wanted, tests) for suite in suites_in(line, "/p"))
        assert is_whole == (line not in partial.split(",")), line
        assert may_run_tests(line) or not is_whole


def test_a_partial_run_can_fail_but_not_pass(session):
    assert "not all of the tests" in session.call(f"{ALL} -p test_a.py").text
    assert session.harness("evidence collect -- true").returncode == 0
    assert session.assess().state == "missing"
    session.harness(f"evidence collect -- sh -c '{ALL} | cat'")
    assert "a pipe hid" in session.assess().text
    assert session.call(f"PYTHONPATH= {ALL} -p test_b.py").state == "failed"
    assert session.call(f"{ALL} -v && git status").state == "passed"


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
def test_a_guess_is_forgiven_but_another_failing_suite_is_not(fresh):
    session = Session(fresh, {"package.json": '{"scripts": {"test": "true", "test:e2e": "false"}}'})
    session.env["npm_config_update_notifier"] = "false"
    session.call("npm run test:unit")
    assert session.call("npm test").state == "passed"
    session.call("npm run test:e2e")
    assert session.call("npm test").state == "failed"


@pytest.mark.parametrize(("script", "state"), [("playwright test", "passed"), ("vitest", "missing")])
def test_playwright_is_all_the_tests_only_where_npm_test_runs_it(fresh, script, state):
    files = {"package.json": json.dumps({"scripts": {"test": script}}), "bin/playwright": "echo '  2 passed (1.0s)'"}
    session = Session(fresh, files)
    assert session.call("sh bin/playwright test").state == state


def test_an_edit_in_the_same_call(session):
    session.harness("bounded 'a small change'")
    assert session.call(f"{ALL} && rm src/shop/__init__.py").state == "missing"
    found = session.call(f"echo 'PRICE = 1 ' > src/shop/__init__.py && {ALL}")
    assert found.state == "stale" and "src/shop/__init__.py" in found.text


@pytest.mark.parametrize(
    ("before", "during", "state"),
    [
        ("true", "touch src/shop/__init__.py", "passed"),
        ("echo '# mine' >> src/shop/__init__.py", "touch src/shop/__init__.py", "passed"),
        ("true", "echo >> src/shop/__init__.py", "stale"),
        ("echo '# mine' >> src/shop/__init__.py", "git checkout src", "stale"),
    ],
)
def test_tests_that_write_a_file_again(session, before, during, state):
    wait = "for _ in $(seq 500); do test -e ~/.harness/cache/test-starts/*.json || sleep 0.02; done"
    session.box.write(session.root, {"Makefile": "test:\n\tsh check\n", "check": f"{wait}\n{during}\n"})
    session.harness("bounded 'a small change'")
    session.sh(f"{before}; sleep 0.02")
    assert session.call("make test").state == state


def test_only_the_user_waives_and_only_this_tree(session):
    session.sh("echo 'PRICE = 2' > src/shop/__init__.py")
    session.call(ALL)
    assert session.box.verdict("harness evidence waive 'known'", session.root) == "deny"
    assert session.box.verdict("harness evidence collect -- harness evidence waive x", session.root) == "deny"
    assert "Give a reason" in session.harness("evidence waive").stderr
    session.harness("evidence waive 'known to fail'")
    session.sh("git commit -qam price")
    found = session.assess()
    assert found.allows_approval and "known to fail" in found.text and "Evidence failed" in found.text
    session.sh("touch src/new.py")
    assert session.assess().state == "stale"
    session.sh("rm src/new.py")
    session.harness("evidence waive --revoke")
    assert session.assess().state == "failed"


def test_nothing_to_test(session):
    session.sh("echo words > README.md")
    assert "only documents" in session.assess().text and session.assess().allows_approval
    session.sh("touch src/new.py")
    assert session.assess().state == "missing"
    session.sh("git rm -rq tests")
    assert session.assess().state == "missing"  # removing the tests is no way to pass them
    session.sh("git commit -qm x && git branch -f main")
    assert "has no tests" in session.assess().text


@pytest.mark.parametrize("layout", ["src/", ""])
def test_an_editable_install_of_another_checkout(fresh, layout):
    pytest.importorskip("setuptools", "70.1")
    session = Session(fresh, {name.replace("src/", layout): text for name, text in PYTHON_FILES.items()})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", session.root / ".venv"], check=True)
    install = "install -q --no-index --no-build-isolation --no-deps --ignore-installed --prefix .venv -e ."
    assert session.sh(f"{sys.executable} -m pip {install}").returncode == 0
    session.env["PATH"] = f"{session.root}/.venv/bin:{session.env['PATH']}"
    command = f"cd tests && {ALL.replace('-s tests', '')}"
    assert session.call(command).state == "passed"
    session.enter_worktree()
    session.sh(f"echo 'raise RuntimeError' > {layout}shop/__init__.py")
    found = session.call(command)
    assert session.ran.returncode == 0 and found.state == "missing" and "not this work tree's code" in found.text
    assert session.harness("evidence collect").returncode == 1
    assert session.assess().state == "failed"
    session.sh(f"echo 'PRICE = 1  # right' > {layout}shop/__init__.py")
    assert session.call(session.how_to_test().split("`")[1]).state == "passed"
    session.env["VIRTUAL_ENV"] = f"{session.root.parents[1]}/.venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", session.root / ".venv"], check=True)
    # From the root, any Python finds a flat package first.
    assert ("`.venv/bin/python " if layout else "`python3 ") in session.how_to_test()


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
def test_a_node_workspace_of_another_checkout(fresh):
    files = {
        ".gitignore": "node_modules\n.worktrees\npackage-lock.json\n",
        "package.json": '{"name": "top", "workspaces": ["lib", "app"], "scripts": {"test": "node app/a.test.js"}}',
        "lib/package.json": '{"name": "@shop/lib", "version": "1.0.0"}',
        "lib/index.js": "",
        "app/package.json": '{"name": "app", "dependencies": {"@shop/lib": "*"}}',
        "app/a.test.js": "require('@shop/lib')",
    }
    session = Session(fresh, files)
    session.env.update(npm_config_offline="true", npm_config_audit="false", npm_config_update_notifier="false")
    assert session.sh("npm install").returncode == 0
    session.enter_worktree()
    session.sh("echo 'throw 1' > lib/index.js")
    found = session.call("npm test")
    assert session.ran.returncode == 0 and found.state == "missing" and "Run `npm install`" in found.text
    assert "Nothing was run" in session.harness("evidence collect").stderr
    session.sh("npm install")
    assert session.call("npm test").state == "failed"
    session.sh("echo '// right' > lib/index.js")
    assert session.call("npm test").state == "passed"


def test_a_corpus_case_starts_no_process(fresh, monkeypatch):
    started = []
    monkeypatch.setattr("harness.base.background.detach", lambda hook, *_: started.append(hook))
    assert fresh.verdict("npm test") == "pass"
    assert started == []
