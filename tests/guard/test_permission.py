"""`harness hook permission` approves only what is known to be read-only, inside the project and clear of every rule."""

import json

import pytest

from harness.guard.verdict import judge
from harness.hooks import dispatch


def approved(box, command, at="feature"):
    payload = {"cwd": str(box.path(at)), "tool_name": "Bash", "tool_input": {"command": command}}
    reply = dispatch.handle("permission", json.dumps(payload).encode(), box.env)
    assert reply.code == 0
    return bool(reply.out) and json.loads(reply.out)["hookSpecificOutput"]["decision"] == {"behavior": "allow"}


@pytest.fixture
def enabled(fresh):
    fresh.write("home", {".harness/config.toml": "[hooks]\npermission_request = true\n"})
    return fresh


@pytest.mark.parametrize(
    "command",
    [
        "ls -la src",
        "git log --oneline -5 | head -3",
        "grep -rn double src 2>&1 && find . -name '*.py'",
        "git diff --stat HEAD~1 -- src; git status -sb -uno",
        "grep -rnA3 --include='*.py' 'return 1$' src | cut -d: -f1 | sort -u",
        "find src -maxdepth 2 \\( -name '*.py' -o -mtime -1 \\) -print",
    ],
)
def test_approved(enabled, command):
    assert approved(enabled, command)


@pytest.mark.parametrize(
    "command",
    [
        "make",
        "cat .env",
        "cat ../main/README.md",
        "cat outside",
        "cat ~/notes/todo.md",
        "ls > list",
        "ls $(make)",
        "ls; make",
        "ls\nmake '",
        "PAGER=make git log",
        "git -c core.pager=make log",
        "git diff --out=a",
        "grep -f../main/README.md README.md",
        "sort -uo README.md README.md",
        "find . -delete",
        "find dist -rm",
        "find dist -name x -o -from-the-future",
        "find -f ../main",
        "find src -name '*.py' ../main",
        "find -L . -name x",
        "grep --filter='*:make' x README.md",
        "grep --save-config x README.md",
        "grep -rS x src",
        "grep -e -Q README.md",
        "ls --from-the-future",
        "ls -lL",
        "sort --out=a README.md",
        "tail -f README.md",
        "git log --format=%+G?",
        "git log --show-signature",
        "git grep -Omake x",
        "'git log'",
        "cat =ls",
        "cat ''=ls",
        'cat "$=HOME/notes/todo.md"',
        "cat ^README.md",
        "cat README.md(e:make:)",
        "ls; { make }",
        "ls || { echo no }; make",
        "rg --pre make x",
        "",
    ],
)
def test_left_to_the_user(enabled, command):
    enabled.run("ln -s ../main/README.md outside", "feature")
    assert not approved(enabled, command)


def test_only_the_users_own_config_turns_it_on(fresh):
    fresh.write("feature", {"harness.toml": "[hooks]\npermission_request = true\n"})
    assert not approved(fresh, "ls")


def test_a_verdict_with_a_fault_is_not_approved(enabled, monkeypatch):
    def faulty(*call):
        verdict = judge(*call)
        verdict.faults.append(("rule R09", ValueError("broken")))
        return verdict

    monkeypatch.setattr("harness.guard.permission.judge", faulty)
    assert not approved(enabled, "ls")
