"""hook_corpus.py, run as the doctor runs it."""

import json
import subprocess
import sys

import pytest

from harness.setup.corpus.cases import load
from harness.setup.corpus.runner import Outcome, read_reply
from support import CASES, KIT

SCRIPT = "skills/harness-doctor/scripts/hook_corpus.py"


def case(name, at, expect, **more):
    call = {"tool": "Bash", "input": {"command": "touch {tmp}/ran README.md"}}
    return json.dumps({"id": name, "group": "demo", "at": at, **call, "expect": expect, **more})


def run(box, lines, *flags, top=KIT):
    box.write("tmp", {"cases.jsonl": "\n".join(lines)})
    argv = [sys.executable, top / SCRIPT, "hooks", "--cases", "cases.jsonl", *flags]
    return subprocess.run(argv, cwd=box.path("tmp"), env=box.env, capture_output=True, text=True)


def test_a_setup_holds_for_its_own_case_alone(fresh):
    done = run(fresh, [case("a", "main", "pass", setup="git switch -qc topic"), case("b", "main", "stop")])
    assert done.stdout.split() == "ok a pass ok b deny hooks: 2 passed, 0 failed".split()
    assert done.returncode == 0
    assert fresh.changes("tmp") == ["cases.jsonl"]  # its own sandbox is gone


def test_a_failed_setup_fails_its_own_case_alone(fresh):
    done = run(fresh, [case("a", "main", "pass", setup="git switch -qc topic; false"), case("b", "main", "deny")])
    assert done.stdout.startswith("FAIL a at main: expected pass, got error\n") and "failed in the" in done.stdout
    assert done.stdout.endswith("hooks: 1 passed, 1 failed\n")


def test_the_summary_shows_only_wrong_verdicts(fresh):
    done = run(fresh, [case("a", "main", "deny"), case("b", "main", "pass")], "--summary", "--hook", "exit 2")
    assert done.stdout.startswith("FAIL b at main: expected pass, got deny\n")
    assert done.stdout.endswith("hooks: 1 passed, 1 failed\n")
    assert done.returncode == 1


def test_the_installed_script_finds_the_installed_kit(installed):
    done = run(installed, [case("a", "main", "deny")], "--summary", top=installed.home / ".claude")
    assert done.stdout == "hooks: 1 passed, 0 failed\n", done.stderr


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["", "{"], "line 2, is not a case"),
        (["[]"], "line 1, is not a case"),
        ([case("a", "moon", "pass")], '"at" must be one of main, '),
        ([case("a", "main", "maybe")], '"expect" must be one of pass, '),
        ([case("a", "main", "pass", input="ls")], '"input" must be an object'),
        ([case("a", "main", "pass", setup=["true"])], '"setup" must be text'),
        ([], "nothing was checked"),
    ],
)
def test_a_bad_case_file_is_explained(fresh, lines, cause):
    done = run(fresh, lines)
    assert done.returncode == 2
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("code", "out"),
    [
        (1, ""),
        (0, "Traceback"),
        (0, '{"systemMessage": "the guard is OFF"}'),
        (0, '{"hookSpecificOutput": {"permissionDecision": "allow"}}'),
    ],
)
def test_a_faulty_hook_does_not_count_as_a_pass(code, out):
    assert not read_reply(code, out, "").meets("pass")


def test_an_ask_carries_its_reason():
    out = json.dumps({"hookSpecificOutput": {"permissionDecision": "ask", "permissionDecisionReason": "Sure?"}})
    assert read_reply(0, out, "") == Outcome("ask", "Sure?")


def test_the_shipped_cases_have_distinct_ids():
    ids = [listed.id for listed in load(CASES)]
    assert len(ids) == len(set(ids))
