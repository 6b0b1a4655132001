"""The guard without git, without its Python, and with a fault of its own."""

import os
import posix
import shutil
import threading

import pytest

from harness import undo
from harness.guard import effects
from harness.guard.effects.invocation import Invocation
from harness.guard.rules.discards import RULES
from harness.undo import capture
from harness.undo.journal import calls, checkpoint
from harness.workspace import git

GITS = {"missing": None, "hanging": f"exec {shutil.which('sleep')} 60", "refusing": "exit 128"}
LOSSES = [
    *[example if isinstance(example, str) else example[1] for example in RULES[0].stops],
    *("git clean -fd", "git checkout README.md", "git checkout .", "git restore .", "git checkout -f main"),
    *("git stash drop", "git branch -D experiment", "git switch --discard-changes main", "git rm -f README.md"),
    *("rm -rf drafts", "rm -rf data", "git push -f", "cat .env"),
]


@pytest.fixture(params=GITS)
def no_git(request, fresh, tmp_path, monkeypatch):
    if GITS[request.param]:
        (tmp_path / "git").write_text(f"#!/bin/sh\n{GITS[request.param]}\n")
        (tmp_path / "git").chmod(0o755)
    monkeypatch.setattr(git, "TIMEOUTS", (0.05, 0.05))

    def take_away():
        monkeypatch.setattr(calls, "BEFORE_SECONDS", 0.2)
        monkeypatch.setitem(fresh.env, "PATH", str(tmp_path))

    return take_away


def test_no_answer_from_git_is_not_nothing_to_lose(fresh, no_git):
    def verdict(command, at):
        outcome = fresh.bash(command, at)
        assert all("rewind" in line and "git" in line for line in outcome.warning.splitlines()), outcome
        return outcome.verdict

    stopped = [command for command in LOSSES if verdict(command, "dirty") != "pass"]
    assert len(stopped) > 20
    no_git()
    assert [command for command in stopped if verdict(command, "dirty") == "pass"] == []
    assert verdict("touch README.md", "main") == "deny"
    assert verdict("touch a", "main") == "ask"  # it may be ignored
    assert verdict("ls; git status; cat README.md", "dirty") == "pass"


def test_a_git_that_hangs_does_not_hold_up_every_call(fresh, monkeypatch):
    attempts = []

    def hang(tree, *_):
        attempts.append(tree.root)
        raise TimeoutError

    monkeypatch.setattr(checkpoint, "take", hang)
    warnings = [fresh.bash("generate", "dirty").warning for _ in range(5)]
    assert "git took too long" in warnings[0] and not any(warnings[1:])
    assert len(attempts) == 2  # the first call's own, and then the prompt's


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


@pytest.mark.parametrize("command", ["git reset --hard", "rm README.md"])
def test_saving_that_hangs_does_not_keep_the_ask_from_the_client(fresh, monkeypatch, command):
    monkeypatch.setattr(undo, "READY_SECONDS", 0.1)
    monkeypatch.setattr(capture, "keep", lambda *_: threading.Event().wait(60))
    outcome = fresh.bash(command, "dirty")
    assert outcome.verdict == "ask" and "it takes too long" in outcome.message, outcome


def test_a_checkpoint_that_hangs_does_not_either(fresh, monkeypatch):
    monkeypatch.setattr(undo, "READY_SECONDS", 0.1)
    monkeypatch.setattr(checkpoint, "take", lambda *_: threading.Event().wait(60))
    outcome = fresh.bash("generate; git reset --hard", "dirty")
    assert outcome.verdict == "ask" and "(it takes too long), so it has no rewind" in outcome.warning, outcome


def test_a_file_whose_reading_is_cut_short_is_not_taken_for_gone(fresh, monkeypatch):
    """Pruning would then remove the contents that an earlier snapshot needs."""
    fresh.write("dirty", {"draft.txt": "oranges\n"})
    fresh.bash("rm draft.txt", "dirty")
    fresh.run("rm draft.txt", "dirty")
    (folder,) = fresh.home.glob(".harness/projects/*/undo")
    (earlier,) = folder.glob("*.json")
    copies = [path for path in folder.glob("objects/*") if b"oranges" in path.read_bytes()]
    shutil.rmtree(folder / "trees", ignore_errors=True)
    shutil.rmtree(fresh.home / ".harness/cache/calls")
    for path in (folder / "pruned", *copies):
        os.utime(path, (path.stat().st_mtime - 2 * 3600,) * 2)

    def stat(path, **options):
        threading.Event().wait(60 if path == str(earlier) else 0)
        return os.stat(path, **options)

    monkeypatch.setattr(undo, "READY_SECONDS", 2)
    monkeypatch.setattr(posix, "stat", stat)
    fresh.bash("rm README.md", "dirty")
    assert copies and all(path.exists() for path in copies)
