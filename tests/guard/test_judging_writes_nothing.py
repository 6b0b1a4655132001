"""Judging a call, and saving what it would destroy, leaves git's own files exactly as they were."""

import os

import pytest

from harness.clients.toolcall import Shell
from harness.guard.verdict import judge
from harness.workspace import Workspace
from support.effects import effects

# With other times and the same content, these files make git want to refresh its index.
TOUCH = "git ls-files -z | xargs -0 touch -c -t 200101010000"


def state_of(folder):
    """The content and the times of everything in the folder. A lock file that came and went shows in its folder's."""
    state = {}
    for path in [folder, *folder.rglob("*")]:
        found = os.lstat(path)
        state[path] = (found.st_mtime_ns, found.st_ctime_ns, found.st_ino, path.is_file() and path.read_bytes())
    return state


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("git diff --name-only | xargs git restore", "ask"),
        ("git diff --name-only HEAD | xargs git checkout HEAD --", "ask"),
        ("git diff --name-only | xargs rm", "ask"),
        ("git ls-files -m | xargs git restore", "ask"),
        ("git diff | git apply -R", "ask"),
        ("git reset --hard", "ask"),
        ("git checkout -- .", "ask"),
        ("git clean -fdx", "ask"),
        ("git add -A && git reset --hard HEAD~1", "ask"),
        ("git branch -D experiment", "ask"),
        ("git stash drop", "ask"),
        ("git stash && git stash drop", "ask"),
        ("git stash clear", "ask"),
        ("git stash -u && git reset --hard", "pass"),
        ("rm -rf drafts docs", "ask"),
    ],
)
def test_nothing_under_git_changes(fresh, command, expected):
    fresh.run(TOUCH, "dirty")
    before = state_of(fresh.path("dirty/.git"))
    assert fresh.verdict(command, "dirty") == expected
    assert state_of(fresh.path("dirty/.git")) == before


def test_nothing_changes_while_an_unknown_program_on_main_is_watched(fresh):
    fresh.run(f"echo x >> README.md; git stash -q; {TOUCH}", "main")
    before = state_of(fresh.path("main/.git"))
    assert fresh.verdict("git stash pop && some-tool", "main", tool_use_id="one") == "pass"
    assert state_of(fresh.path("main/.git")) == before


@pytest.mark.parametrize(
    "args", ["", "HEAD", "-z main", "--cached", "HEAD --diff-filter=R", "HEAD --no-renames --diff-filter=A", "-- docs"]
)
def test_a_file_that_was_only_touched_is_not_among_the_changed_names(fresh, args):
    fresh.run(f"git mv src/util.py src/tools.py; chmod +x Makefile; {TOUCH}", "dirty")
    found = effects(fresh, f"git diff --name-only {args} | xargs touch", "dirty")
    real = fresh.run(f"git diff --name-only {args}", "dirty").replace("\0", "\n").split()
    assert [effect.path for effect in found if effect.kind == "write"] == [
        f"{fresh.path('dirty')}/{name}" for name in real
    ]


def test_git_itself_would_have_written_its_index(fresh):
    fresh.run(TOUCH, "dirty")
    before = state_of(fresh.path("dirty/.git"))
    fresh.run("git diff --name-only", "dirty")
    assert state_of(fresh.path("dirty/.git")) != before


def test_the_verdict_holds_what_is_at_risk_and_saves_none_of_it(fresh):
    verdict = judge(Shell("Bash", "rm notes.txt"), Workspace(str(fresh.path("dirty")), fresh.env))
    assert (verdict.decision, list(verdict.at_risk.files)) == ("pass", [str(fresh.path("dirty/notes.txt"))])
    assert not list(fresh.home.glob(".harness/projects/*/undo"))
