"""The guard without git, without its Python, and with a fault of its own."""

import shutil

import pytest

from harness.guard import effects
from harness.guard.effects.invocation import Invocation
from harness.guard.rules.discards import RULES
from harness.workspace import git

GITS = {"missing": None, "hanging": f"exec {shutil.which('sleep')} 60", "refusing": "exit 128"}
LOSSES = [
    *[each if isinstance(each, str) else each[1] for each in RULES[0].stops],
    *("git clean -fd", "git checkout README.md", "git checkout .", "git restore .", "git checkout -f main"),
    *("git stash drop", "git branch -D experiment", "git switch --discard-changes main", "git rm -f README.md"),
    *("rm -rf drafts", "rm -rf data", "git push -f", "cat .env"),
]


@pytest.fixture(params=GITS)
def no_git(request, box, tmp_path, monkeypatch):
    if GITS[request.param]:
        (tmp_path / "git").write_text(f"#!/bin/sh\n{GITS[request.param]}\n")
        (tmp_path / "git").chmod(0o755)
    monkeypatch.setattr(git, "TIMEOUTS", (0.05, 0.05))
    return lambda: monkeypatch.setitem(box.env, "PATH", str(tmp_path))


def test_no_answer_from_git_is_not_nothing_to_lose(box, no_git):
    stopped = [command for command in LOSSES if box.verdict(command, "dirty") != "pass"]
    assert len(stopped) > 20
    no_git()
    assert [command for command in stopped if box.verdict(command, "dirty") == "pass"] == []
    assert box.verdict("touch README.md", "main") == "deny"
    assert box.verdict("touch a", "main") == "ask"  # it may be ignored
    assert box.verdict("ls; git status; cat README.md", "dirty") == "pass"


@pytest.mark.parametrize(
    "line", ["boom; {}", "boom && {}", "boom | {}", "x=$(sh -c boom); {}", "f() {{ boom; {}; }}; f"]
)
def test_a_crash_in_one_command_leaves_the_rest_judged(fresh, monkeypatch, line):
    monkeypatch.setattr(Invocation, "unknown", lambda call: 1 / (call.name != "boom"))
    assert fresh.bash(line.format("touch a"), "main").verdict == "deny"
    found = fresh.bash(line.format("ls"), "main")
    assert (found.verdict, "ZeroDivisionError" in found.warning) == ("ask", True)


def test_a_crash_before_any_command_asks(fresh, monkeypatch):
    monkeypatch.setattr(effects, "command_effects", lambda *_: 1 / 0)
    found = fresh.bash("ls")
    assert (found.verdict, "ZeroDivisionError" in found.warning) == ("ask", True)


def test_the_pinned_python_removed(installed):
    installed.run("cd .claude/harness; { echo /gone/python3; tail -n +2 pins; } > new; mv new pins")
    assert installed.verdict("touch a", "main") == "deny"
    assert "harness" in installed.run("~/.local/bin/harness --version")
    installed.run("cd .claude/harness; printf '/gone/python3\\n%s\\n/gone\\n\\n' ~ > pins")
    env, installed.env = installed.env, {**installed.env, "PATH": "/gone"}
    try:
        found = installed.bash("touch a", "main")
    finally:
        installed.env = env
    assert (found.verdict, "Run install.sh again" in found.warning) == ("pass", True)
