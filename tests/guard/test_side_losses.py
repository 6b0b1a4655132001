"""What git destroys on the side. Each command also runs, so that git itself says whether the marked text is lost."""

import subprocess

import pytest

FORK = "git switch -qc o; echo o | tee README.md > new.txt; git add .; git commit -qm o; git switch -q -; "
FORK += "echo m > README.md; git commit -qam m; "
MERGING, REBASING = FORK + "git merge o || true; ", FORK + "git rebase o || true; "
EDIT = "echo PRECIOUS >> docs/guide.md; "
LIBRARY = "git init -q ../lib; (cd ../lib; echo a > a.txt; git add .; git commit -qm a); "
SUBMODULE = LIBRARY + "git -c protocol.file.allow=always submodule add -q $PWD/../lib lib; "
SUBMODULE += "rm -rf ../lib; git commit -qm s; "
IN_SUBMODULE = SUBMODULE + "echo PRECIOUS >> lib/a.txt; "
DETACHED = "git worktree add -q --detach .claude/worktrees/w; "
COMMIT_THERE = "(cd .claude/worktrees/w; echo PRECIOUS > n; git add .; git commit -qm only); "
NESTED = "git init -q tool; (cd tool; echo PRECIOUS > a; git add .; git commit -qm a); "
NO_LONGER_TRACKED = (
    "echo old > .env; git add -f .env; git commit -qm env; git switch -qc other; echo o > o; git add o;"
    "git commit -qm o; git switch -q -; git rm -q --cached .env; git commit -qm untrack; echo K=PRECIOUS > .env"
)


def tracked_elsewhere(name, mine="", text="old"):
    """Branch `other` tracks `name`, and the work tree has a file of its own there, or at `mine`."""
    return (
        f"git switch -qc other; mkdir -p $(dirname {name}); echo {text} > {name}; git add -f {name}; git commit -qm o;"
        f"git switch -q -; echo K=PRECIOUS > {mine or name}; "
    )


IGNORED = "echo kept/ >> .gitignore; mkdir kept; echo PRECIOUS > kept/a.csv; "
LONG_IGNORED = IGNORED + "git commit -qam ignore; "
IGNORED_BELOW = "echo '*.csv' > docs/.gitignore; mkdir docs/a; echo PRECIOUS > docs/a/a.csv; "
COMMITTED_BELOW = IGNORED_BELOW + "git add docs; git commit -qm ignore; "
LOSSES = [
    (LONG_IGNORED, "echo dist/ > .gitignore && git clean -fd"),
    (LONG_IGNORED, "echo '!kept/' >> .gitignore && git clean -fd"),
    (LONG_IGNORED, "rm .gitignore; git clean -fd"),
    (LONG_IGNORED, "mv .gitignore old.ignore; git clean -fd"),
    (LONG_IGNORED, "sed -i.bak /kept/d .gitignore && git clean -fd"),
    (LONG_IGNORED, "git reset --hard HEAD~1 && git clean -fd"),
    (LONG_IGNORED, "git checkout main -- .gitignore && git clean -fd"),
    (LONG_IGNORED, "git switch main && git clean -fd"),
    (LONG_IGNORED, "git switch --orphan pages && git clean -fd"),
    (LONG_IGNORED, "git checkout --orphan pages && git rm -rqf . && git clean -fd"),
    (IGNORED, "git stash -u && git clean -fd"),
    (IGNORED, "git stash && git clean -fd"),
    (IGNORED_BELOW, "git stash -u && git clean -fd"),
    (COMMITTED_BELOW, "git rm -q docs/.gitignore && git clean -fd"),
    ("echo a.csv >> .git/info/exclude; echo PRECIOUS > a.csv", ": > .git/info/exclude; git clean -f"),
    ("echo PRECIOUS > a.csv; rm -r .env data", "echo a.csv >> .gitignore && git clean -fX"),
    (COMMITTED_BELOW, "git sparse-checkout set --cone src"),
    (COMMITTED_BELOW, "git sparse-checkout init --cone"),
    (COMMITTED_BELOW + "git sparse-checkout set --cone src docs", "git sparse-checkout set src"),
    ("echo PRECIOUS > a.csv", "git -c clean.requireForce=no clean"),
    ("echo PRECIOUS > a.csv; git config clean.requireForce off", "git clean"),
    ("echo PRECIOUS > a.csv", "echo c | git clean -i"),
    (EDIT, "git rm -rq --cached docs && git clean -fd"),
    (EDIT, "git stash && git stash drop"),
    (EDIT, "git stash && git stash clear"),
    ("echo PRECIOUS > a.csv", "git add -A && git reset --hard"),
    ("echo PRECIOUS > a.csv; git stash -u", "git update-ref -d refs/stash"),
    (LONG_IGNORED, "git stash -a && git stash drop"),
    ("echo PRECIOUS > a.csv", "git clean -f -e --help"),
    (MERGING + EDIT, "git checkout --theirs ."),
    (EDIT, "git checkout --ours docs/guide.md"),
    (EDIT, "git restore --ours ."),
    (EDIT, "git checkout -m docs/guide.md"),
    (REBASING + EDIT, "git rebase --abort"),
    (REBASING + EDIT, "git rebase --skip"),
    (MERGING + EDIT + "git add docs", "git merge --abort"),
    (MERGING + EDIT + "git add docs", "git reset --merge"),
    (FORK + "git cherry-pick o || true; " + EDIT + "git add docs", "git cherry-pick --abort"),
    (tracked_elsewhere("notes.txt"), "git reset --hard other"),
    (tracked_elsewhere("notes.txt"), "git checkout -f other"),
    (tracked_elsewhere("notes.txt"), "git checkout other -- notes.txt"),
    (tracked_elsewhere("notes.txt"), "git restore --source other ."),
    (tracked_elsewhere("notes/a.txt", mine="notes"), "git reset --hard other"),
    (tracked_elsewhere(".env"), "git switch other"),
    (tracked_elsewhere(".env"), "git switch -"),
    (tracked_elsewhere(".env"), "git switch -c new other"),
    (tracked_elsewhere(".env"), "git merge other"),
    (tracked_elsewhere(".env"), "git rebase other"),
    (tracked_elsewhere(".env"), "git reset --keep other"),
    (NO_LONGER_TRACKED, "git rebase other"),
    (tracked_elsewhere(".env") + "git branch -qu other", "git pull --ff-only"),
    (EDIT + "git rm -q --cached docs/guide.md", "git reset --hard"),
    (IN_SUBMODULE, "git reset --hard --recurse-submodules"),
    (IN_SUBMODULE, "git submodule --quiet foreach git reset --hard"),
    (IN_SUBMODULE + "git config submodule.recurse true", "git reset --hard"),
    (IN_SUBMODULE, "git rm -f lib"),
    (SUBMODULE + "echo PRECIOUS > lib/new.txt", "git submodule deinit -f lib"),
    (NESTED, "git clean -ffd"),
    (DETACHED + COMMIT_THERE, "git worktree remove .claude/worktrees/w"),
]
NEAR_MISSES = [
    ("echo PRECIOUS > a.csv", "git add -A && git commit -qm a && git reset --hard"),
    ("echo PRECIOUS > a.csv", "git add -u && git reset --hard"),
    (LONG_IGNORED, "echo coverage/ >> .gitignore && git clean -fd"),
    (LONG_IGNORED, "printf 'kept\\n.env\\ndata\\n' > .gitignore && git clean -fd"),
    (LONG_IGNORED, "git switch -c other && git reset --hard && git clean -fd"),
    (LONG_IGNORED + EDIT, "git stash -u && git clean -fd"),
    (COMMITTED_BELOW, "echo coverage/ >> .gitignore && git clean -fd"),
    ("mkdir kept; echo '*' > kept/.gitignore; echo PRECIOUS > kept/a", "echo x >> .gitignore && git clean -fd"),
    ("echo PRECIOUS > a.csv", "echo a.csv >> .gitignore && git clean -fd"),
    (LONG_IGNORED, "git sparse-checkout set --cone src"),
    (COMMITTED_BELOW, "git sparse-checkout set --cone docs"),
    (COMMITTED_BELOW, "git sparse-checkout set --no-cone src"),
    (COMMITTED_BELOW + "touch docs/new", "git sparse-checkout set --cone src"),
    ("echo PRECIOUS > a.csv", "git clean || true"),
    (EDIT, "git reset --hard -h || git checkout . --help || git clean -fdx --help || true"),
    (EDIT + "git commit -qam own", "git update-ref -d refs/original/refs/heads/feature/login"),
    (EDIT, "git lfs migrate import --include='*.psd' || true"),
    (MERGING + EDIT, "git checkout --theirs README.md"),
    (MERGING + EDIT, "git merge --abort"),
    (MERGING, "git checkout --ours . && git checkout -m ."),
    (REBASING + "echo PRECIOUS > untracked.txt", "git rebase --abort"),
    (REBASING, "git rebase --skip"),
    (EDIT, "git rebase --abort || true"),
    (tracked_elsewhere("notes.txt"), "git switch other || true"),
    (tracked_elsewhere("notes.txt"), "git checkout other -- docs"),
    (tracked_elsewhere("notes.txt"), "mv notes.txt mine.txt && git reset --hard other"),
    (tracked_elsewhere(".env"), "git switch -c new && git reset --hard"),
    (tracked_elsewhere(".env"), "git switch --no-overwrite-ignore other || true"),
    (tracked_elsewhere(".env", text="K=PRECIOUS"), "git switch other"),
    (NO_LONGER_TRACKED, "git merge --no-edit other"),
    (NO_LONGER_TRACKED, "git rebase other~1"),
    (IN_SUBMODULE, "git reset --hard"),
    (IN_SUBMODULE + "git config submodule.recurse true", "git restore docs"),
    (IN_SUBMODULE + "git config submodule.recurse true", "git reset --hard --no-recurse-submodules"),
    (SUBMODULE, "git rm -f lib"),
    (NESTED, "git clean -fd"),
    ("git clone -q . tool", "git clean -ffd"),
    (DETACHED, "git worktree remove .claude/worktrees/w"),
    (DETACHED + COMMIT_THERE + "git -C .claude/worktrees/w branch kept", "git worktree remove .claude/worktrees/w"),
]


def run(box, script):
    argv = ["bash", "-c", script]
    return subprocess.run(argv, cwd=box.path("feature"), env=box.env, input="", capture_output=True, text=True)


def has_the_text(box):
    return run(box, "grep -rqs PRECIOUS . || git log --all -p | grep -q PRECIOUS").returncode == 0


@pytest.mark.parametrize(("setup", "command"), LOSSES)
def test_a_loss_on_the_side_asks(fresh, setup, command):
    run(fresh, setup)
    assert has_the_text(fresh)
    assert fresh.verdict(command) == "ask"
    run(fresh, command)
    assert not has_the_text(fresh)


@pytest.mark.parametrize(("setup", "command"), NEAR_MISSES)
def test_a_near_miss_passes(fresh, setup, command):
    run(fresh, setup)
    assert fresh.verdict(command) == "pass"
    assert run(fresh, command).returncode == 0
    assert has_the_text(fresh) == ("PRECIOUS" in setup)


@pytest.mark.parametrize(("setup", "verb"), [(MERGING, "merge"), (REBASING, "rebase")])
def test_giving_up_a_resolved_conflict_passes(fresh, setup, verb):
    run(fresh, setup + "echo resolved > README.md; git add README.md")
    assert fresh.verdict(f"git {verb} --abort") == "pass"


@pytest.mark.parametrize(
    ("setup", "command", "verdict"),
    [
        (EDIT, "git lfs migrate import --include='*.psd' --yes", "ask"),
        (EDIT, "yes | git-lfs migrate export --include '*.psd'", "ask"),
        (EDIT + "git commit -qam own", "git lfs migrate import --everything", "ask"),
        (EDIT, "git filter-repo --path docs --force", "ask"),
        ("true", "git lfs migrate import --include='*.psd' --yes", "pass"),
        (EDIT, "git lfs migrate info --everything && git lfs pull", "pass"),
    ],
)
def test_a_rewrite_ends_with_a_forced_checkout(fresh, setup, command, verdict):
    run(fresh, setup)
    assert fresh.verdict(command) == verdict
