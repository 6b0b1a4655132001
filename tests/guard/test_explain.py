"""`harness explain --json` keeps its fields, whatever the effects' types are, and shows what undo would save."""

import json
import shlex

import pytest

from support import KIT


def explained(box, command, at="dirty"):
    return json.loads(box.run(shlex.join([str(KIT / "bin/harness"), "explain", command, "--json"]), at))


GIT_EFFECTS = {
    "git add -fu src": ("stage", "add", ["src"], ["force", "tracked"]),
    "git commit -am x": ("move-branch", "commit", None, ["all"]),
    "git merge --continue": ("move-branch", "merge", None, ["resume"]),
    "git fetch . experiment:main": ("move-branch", "pull", ["experiment"], ["not checked out"]),
    "git push -f origin :topic": ("push", "push", ["origin", "topic"], ["force", "delete"]),
    "git stash -a": ("stash", "push", ["."], ["untracked", "ignored"]),
    "git stash pop": ("stash", "pop", ["."], None),
    "git tag v9 experiment": ("ref", "keep", ["experiment"], None),
    "git reset --hard": ("discard", "changes", [":/"], ["index", "worktree"]),
    "git clean -fd src": ("discard", "untracked", ["src"], ["-d", "named"]),
    "git stash drop 1": ("discard", "stash", ["stash@{1}"], None),
    "git branch -D experiment": ("discard", "branch", ["experiment"], None),
    "git worktree remove /nowhere": ("discard", "worktree", ["/nowhere"], ["refusable"]),
    "git filter-branch": ("discard", "history", None, None),
    "git gc --prune=now": ("discard", "unreachable", None, None),
}


def test_a_git_effect_has_a_verb_targets_and_flags(box):
    effects = explained(box, "; ".join(GIT_EFFECTS))["effects"]
    shown = [tuple(map(effect.get, ("kind", "verb", "targets", "flags"))) for effect in effects]
    assert shown == list(GIT_EFFECTS.values())


def test_giving_up_and_overwriting_have_verbs_of_their_own(fresh):
    fresh.run("git switch -qc other; echo o > o.txt; git add o.txt; git commit -qm o; git switch -q -", "feature")
    fresh.run("echo mine > o.txt; git rev-parse other > .git/MERGE_HEAD", "feature")
    effects = explained(fresh, "git merge --abort; git checkout -f other", "feature")["effects"]
    shown = {effect.get("verb"): effect.get("targets") for effect in effects}
    assert shown["abort"] == ["merge"] and shown["overwrite"][0].endswith("o.txt") and "unreachable" not in shown


def test_a_remote_delete_has_its_path_as_what(box):
    effects = explained(box, "ssh db 'rm -rf /srv/uploads'")["effects"]
    assert {"kind": "remote-delete", "what": "/srv/uploads", "by": "rm", "host": "db"} in effects


@pytest.mark.parametrize(
    ("command", "saved"),
    [
        ("rm notes.txt", ["file"]),
        ("git branch -D experiment", ["branch"]),
        ("rm notes.txt; git push -f", []),
        ("ls", []),
    ],
)
def test_it_shows_what_the_hook_saves(fresh, command, saved):
    assert [row["kind"] for row in explained(fresh, command)["undo"]] == saved
    fresh.bash(command, "dirty")
    snapshots = json.loads(fresh.run(f"{KIT}/bin/harness undo --list --json", "dirty"))
    assert sum(len(snapshot["files"] + snapshot["refs"]) for snapshot in snapshots) == len(saved)
