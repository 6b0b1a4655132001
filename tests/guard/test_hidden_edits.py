"""An edit that a mark hides from `git status` is still an only copy."""

import subprocess

import pytest


@pytest.mark.parametrize(
    ("mark", "command", "verdict"),
    [
        ("--assume-unchanged", "git reset --hard", "ask"),
        ("--assume-unchanged", "git stash && git restore docs", "ask"),
        ("--assume-unchanged", "git restore src", "pass"),
        ("--assume-unchanged", "rm -rf docs", "ask"),
        ("--skip-worktree", "rm -rf docs", "ask"),
        ("--skip-worktree", "git reset --hard", "pass"),
    ],
)
def test_a_marked_file_counts_once_it_is_edited(fresh, mark, command, verdict):
    subprocess.run(["git", "update-index", mark, "docs/guide.md"], cwd=fresh.path("feature"), check=True)
    assert fresh.verdict(command) == "pass"
    fresh.write("feature", {"docs/guide.md": "mine\n"})
    assert fresh.verdict(command) == verdict
