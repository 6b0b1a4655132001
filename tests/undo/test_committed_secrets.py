"""A secret file that is committed or stashed expires like any other copy of it, and the commits outlive that."""

import os
import subprocess
import time

import pytest

from harness.undo.journal import checkpoint, commits
from harness.undo.journal.tree import Tree
from harness.undo.snapshot_store import SnapshotStore
from harness.workspace import Workspace
from harness.workspace.projects import data_folder
from support.lived import cli, hook_payload, run_hook

SECRET = "not-a-real-key"  # in the sandbox's .env
KEY = f"-----BEGIN PRIVATE KEY-----\n{SECRET}\n-----END PRIVATE KEY-----\n"
COMMIT = "git add -f .env; git commit -qm settings .env"
MORE = "echo x > local; git add local; git commit -qm later local; git tag -am one v1"
HISTORY = "git log --format='%H %s' --branches --tags; git stash list --format='%H %gs'"


def call(box, does=":"):
    data = hook_payload(box, "generate", "dirty")
    run_hook(box, "pre-tool", data)
    box.run(does, "dirty")
    run_hook(box, "post-tool", data)


def remove_repository(box):
    run_hook(box, "user-prompt", hook_payload(box, prompt="Start afresh"))
    call(box, "rm -rf .git")


def packed_in(box, text=SECRET):
    """The folders below `undo/` that have a pack with this text."""
    found = set()
    for pack in box.home.glob(".harness/projects/*/undo/**/pack"):
        env = {"PATH": os.environ["PATH"], "GIT_OBJECT_DIRECTORY": str(pack.parent)}
        command = ["git", "-C", str(box.path("main")), "cat-file", "--batch-all-objects", "--batch"]
        if text.encode() in subprocess.run(command, env=env, capture_output=True, check=True).stdout:
            found.add(str(pack).partition("/undo/")[2].partition("/")[0])
    return found


def hours_pass(box, hours):
    for path in [*box.home.glob(".harness/projects/*/undo/secrets/**/*"), *box.home.glob(".harness/cache/undo/*")]:
        os.utime(path, (path.stat().st_mtime - hours * 3600,) * 2)
    run_hook(box, "session-start", hook_payload(box, at="feature"))


@pytest.mark.parametrize(
    "script",
    [
        COMMIT,
        "git stash -qa",
        f"{COMMIT}; git rm -q .env; git commit -qm oops .env",
        f"printf -- '{KEY}' > server.pem; git stash -qu",
        f"printf -- '{KEY}' > server.pem; git add server.pem; git commit -qm key server.pem",
        f"echo '//r/:_authToken={SECRET}' > .npmrc; git stash -qu",
        f"echo '//r/:_authToken={SECRET}' > .npmrc; git add .npmrc; echo fund=false > .npmrc",
        "cp .env credentials.json; git add credentials.json; git commit -qm login credentials.json",
        "mkdir .aws; cp .env .aws/credentials; git stash -qu",
        "cp .env vault.txt; git stash -qu",
        "echo Tr0ub4dor-9 | cat - .env > mail.txt; git stash -qu",
        "echo Tr0ub4dor-9 | cat - .env > mail.txt; git add mail.txt",
    ],
)
def test_it_is_packed_only_among_the_copies_that_expire(installed, script):
    installed.write("home", {".harness/config.toml": '[guard]\nsecret_paths = ["vault.txt"]\n'})
    run_hook(installed, "user-prompt", hook_payload(installed, prompt="Log in with <private>Tr0ub4dor-9</private>"))
    installed.run(script, "dirty")
    call(installed)
    assert packed_in(installed) == {"secrets"}
    hours_pass(installed, 25)
    assert packed_in(installed) == set()


@pytest.mark.parametrize("name", [".env.example", "chain.pem", ".npmrc", "id_card.py", ".env.d/notes.txt"])
def test_a_file_that_only_looks_secret_stays_with_its_commit(installed, name):
    installed.write("dirty", {name: "oranges\n"})
    installed.run(f"git add -f {name}; git commit -qm add {name}", "dirty")
    call(installed)
    assert packed_in(installed, "oranges") == {"commits"}


def test_it_stays_while_a_ref_has_it_and_goes_a_day_after(installed):
    installed.run("git stash -qa", "dirty")
    for hours in (20, 20, 30):
        call(installed)
        assert packed_in(installed) == {"secrets"}
        hours_pass(installed, hours)
        assert bool(packed_in(installed)) == (hours < 24)
    call(installed, "git stash drop -q")
    for _ in range(2):
        assert packed_in(installed) == {"secrets"}
        hours_pass(installed, 20)
        call(installed)
    assert packed_in(installed) == set()


def test_a_new_commit_is_kept_though_renewing_the_secrets_runs_out_of_time(installed, monkeypatch):
    def too_slow(*_):
        raise TimeoutError

    installed.run("git stash -qa", "dirty")
    call(installed)
    hours_pass(installed, 2)
    installed.run("echo oranges > fruit; git add fruit; git commit -qm fruit", "dirty")
    root = str(installed.path("dirty"))
    workspace = Workspace(root, dict(installed.env))
    tree = Tree(SnapshotStore(workspace, data_folder(workspace, root)), root, time.monotonic() + 60)
    monkeypatch.setattr(commits, "_renew_secrets", too_slow)
    with pytest.raises(TimeoutError):
        commits.keep(tree, checkpoint.take(tree, {}))
    assert packed_in(installed, "oranges") == {"commits"}


def test_a_staged_private_value_that_a_call_discards_expires_too(installed):
    run_hook(installed, "user-prompt", hook_payload(installed, prompt="Log in with <private>Tr0ub4dor-9</private>"))
    installed.run("echo Tr0ub4dor-9 > mail.txt; git add mail.txt; echo gone > mail.txt", "dirty")
    run_hook(installed, "pre-tool", hook_payload(installed, "git reset --hard", "dirty"))
    copies = [path for path in installed.home.glob(".harness/projects/*/undo/*/*") if path.is_file()]
    assert [path.parent.name for path in copies if b"Tr0ub4dor-9" in path.read_bytes()] == ["secrets"]


def test_an_uninstall_removes_it_and_leaves_the_commits(installed):
    installed.run("git stash -qa", "dirty")
    call(installed)
    cli(installed, "install --uninstall")
    assert (packed_in(installed), packed_in(installed, "unsaved")) == (set(), {"commits"})


@pytest.mark.parametrize(("script", "hours"), [("git stash -qa", 20), (f"{COMMIT}; rm .env", 20), (COMMIT, 25)])
def test_the_same_commits_come_back_while_a_copy_or_the_disk_has_the_secret(installed, script, hours):
    installed.run(f"{script}; {MORE}", "dirty")
    before = installed.run(HISTORY, "dirty")
    remove_repository(installed)
    hours_pass(installed, hours)
    said = cli(installed, "rewind --yes")
    assert installed.run(HISTORY, "dirty") == before and "new ids" not in said, said
    installed.run("git fsck --no-dangling", "dirty")


@pytest.mark.parametrize("has_remote", [True, False])
@pytest.mark.parametrize("last", [":", "git switch -q --detach"])
def test_later_they_come_back_without_it(installed, has_remote, last):
    installed.run(f"git stash -qa; echo B=2 > .env; {COMMIT}; {MORE}; rm .env; {last}", "dirty")
    if not has_remote:
        installed.run("git remote remove origin", "dirty")
    story = "git log --format='%an %ad %s' HEAD v1; git stash list; git rev-parse HEAD~2; git show v1:local"
    before = installed.run(story, "dirty")
    remove_repository(installed)
    hours_pass(installed, 25)
    assert "without .env, and with new ids" in cli(installed, "rewind --diff")
    said = cli(installed, "rewind --yes")
    assert installed.run(story, "dirty") == before, said
    assert installed.run("git fsck --no-dangling; git gc -q; git status --porcelain", "dirty") == ""
    assert installed.run("git stash pop -q; cat notes.txt; ls -a | grep -cx .env || :", "dirty") == "unsaved\n0\n"


def test_one_that_only_a_merge_added_is_left_out_too(installed):
    side = "git switch -qc side; git commit -qm empty --allow-empty; git switch -q -"
    merge = "git merge -q --no-ff --no-commit side; git add -f .env; git commit -qm merged"
    installed.run(f"git stash -qu; {side}; {merge}; {MORE}; rm .env", "dirty")
    story = "git log --topo-order --format=%s; git rev-parse side"
    before = installed.run(story, "dirty")
    remove_repository(installed)
    hours_pass(installed, 25)
    said = cli(installed, "rewind --yes")
    assert installed.run(f"git fsck --no-dangling; {story}", "dirty") == before and "without .env" in said


def test_packs_that_hold_a_secret_themselves_still_open_and_go_with_an_uninstall(installed):
    installed.run("git stash -qa", "dirty")
    before = installed.run(HISTORY, "dirty")
    remove_repository(installed)
    (folder,) = installed.home.glob(".harness/projects/*/undo/commits/*")
    for path in folder.parent.parent.glob("secrets/pack/*"):
        path.rename(folder / "pack" / path.name)
    (folder / "secret-blobs").unlink()
    (folder / "has-secret").touch()
    cli(installed, "rewind --yes")
    assert installed.run(HISTORY, "dirty") == before
    cli(installed, "install --uninstall")
    assert packed_in(installed) == set()


def test_an_empty_secret_file_does_not_take_the_other_empty_files_with_it(installed):
    installed.run(": > .env; : > empty; git add -f .env empty; git commit -qm add .env empty; rm .env", "dirty")
    before = installed.run(HISTORY, "dirty")
    remove_repository(installed)
    hours_pass(installed, 25)
    said = cli(installed, "rewind --yes")
    assert installed.run(HISTORY, "dirty") == before, said
