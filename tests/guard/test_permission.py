"""`harness hook permission` approves only what is known to be read-only, inside the project and clear of every rule."""

import json

import pytest

from harness import events


def approved(box, command, at="feature"):
    payload = {"cwd": str(box.path(at)), "tool_name": "Bash", "tool_input": {"command": command}}
    reply = events.handle("permission", json.dumps(payload).encode(), box.env)
    assert reply.code == 0
    return bool(reply.out) and json.loads(reply.out)["hookSpecificOutput"]["decision"] == {"behavior": "allow"}


@pytest.fixture
def enabled(fresh):
    fresh.write("home", {".harness/config.toml": "[hooks]\npermission_request = true\n"})
    return fresh


@pytest.mark.parametrize(
    "command", ["ls -la src", "git log --oneline -5 | head -3", "grep -rn double src 2>&1 && find . -name '*.py'"]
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
