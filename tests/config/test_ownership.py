"""Whose memory, grants, trust and snapshots they are when a path changes hands."""

import os
import posix
import subprocess

import pytest

from harness.setup.corpus.runner import payload
from harness.workspace import Workspace
from harness.workspace.projects import data_folder, protected_folder
from support import KIT

SHOP = "home/shop"
CLONE = "git clone -q remotes/main.git shop"
UNRELATED = "git init -q other; git -C other commit -q --allow-empty -m other; git clone -q other shop"
CONFIG = {"harness.toml": '[rules]\nR01 = "pass"\n'}
EVERYTHING = {"memory", "grant", "trust"}


@pytest.fixture
def use(fresh, cli):
    """Runs a script that makes ~/shop, and gives that memory, a grant and trust."""

    def use(script=CLONE):
        fresh.run(script)
        fresh.write(SHOP, CONFIG)
        for words in ("memory add facts gRPC", "allow R21", "trust"):
            cli(*words.split(), at=SHOP)
        assert has(fresh, cli) == EVERYTHING

    return use


def has(box, cli, at=SHOP):
    if not (box.path(at) / "harness.toml").exists():
        box.write(at, CONFIG)
    found = {
        "grant": box.bash("reboot", box.path(at)).verdict == "pass",
        "trust": box.bash("sudo true", box.path(at)).verdict == "pass",
        "memory": "gRPC" in cli("memory", "show", at=at).stdout,
    }
    return {name for name, is_there in found.items() if is_there}


@pytest.mark.parametrize(
    "script", [f"rm -rf shop; {UNRELATED}", "rm -rf shop; git init -q shop", "rm -rf shop/.git; git init -q shop"]
)
def test_an_unrelated_repository_starts_with_nothing(fresh, cli, use, script):
    use()
    fresh.run(script)
    assert has(fresh, cli) == set()
    assert cli("allow", "--list", "--json", at=SHOP).data == []


@pytest.mark.parametrize(
    ("script", "at"),
    [("rm -rf shop; mv kept shop", SHOP), (f"rm -rf shop kept; {CLONE}", SHOP), (":", "home/kept")],
)
def test_the_old_repository_finds_its_things_again(fresh, cli, use, script, at):
    use()
    fresh.run(f"mv shop kept; {UNRELATED}")
    cli("memory", "add", "facts", "Another project", at=SHOP)
    fresh.run(script)
    assert has(fresh, cli, at) == EVERYTHING
    assert "Another" not in cli("memory", "show", at=at).stdout


def test_a_moved_repository_takes_its_things_before_the_newcomer_is_seen(fresh, cli, use):
    use()
    fresh.run(f"mv shop kept; {UNRELATED}")
    assert (has(fresh, cli, "home/kept"), has(fresh, cli)) == (EVERYTHING, set())


@pytest.mark.parametrize("template", ["", "--template="])
@pytest.mark.parametrize(
    "script",
    [
        f"cd; rm -rf shop; {CLONE}",
        "git gc -q --prune=now",
        "rm -rf .git/hooks; mkdir .git/hooks",
        "git checkout -q --orphan new; git commit -qm new; git branch -qD main; git remote remove origin",
    ],
)
def test_a_project_stays_itself(fresh, cli, use, template, script):
    use(f"{CLONE} {template}")
    fresh.run(script, SHOP)
    assert has(fresh, cli) == EVERYTHING


def test_a_shallow_clone_stays_itself_when_it_is_filled_in(fresh, cli, use):
    fresh.run("git commit -q --allow-empty -m second; git push -q", "main")
    use("git clone -q --depth 1 file://$PWD/remotes/main.git shop")
    fresh.run("git fetch -q --unshallow; git gc -q", SHOP)
    assert has(fresh, cli) == EVERYTHING


def test_a_new_repository_is_known_by_its_first_commit(fresh, cli, use):
    use("git init -q shop")
    fresh.run("git add -A; git commit -qm first", SHOP)
    assert has(fresh, cli) == EVERYTHING
    fresh.run("git clone -q --bare shop shop.git; rm -rf shop; git clone -q shop.git shop")
    assert has(fresh, cli) == EVERYTHING


def test_an_empty_repository_that_fetches_the_old_history_is_the_old_project(fresh, cli, use):
    use()
    fresh.run("rm -rf shop; git init -q shop")
    assert has(fresh, cli) == set()
    fresh.run("git remote add origin ~/remotes/main.git; git pull -q origin main", SHOP)
    assert has(fresh, cli) == EVERYTHING


def test_a_fork_gets_the_memory_but_no_consent(fresh, cli, use):
    use()
    fresh.run("git clone -q --bare remotes/main.git fork.git; rm -rf shop; git clone -q fork.git shop")
    assert has(fresh, cli) == {"memory"}


@pytest.mark.parametrize(("script", "later"), [(CLONE, EVERYTHING), (UNRELATED, set())])
def test_while_git_fails_nothing_is_inherited_or_moved(fresh, cli, use, script, later):
    use()
    folders = set(fresh.home.glob(".harness/pro*/*"))
    fresh.run(f"rm -rf shop; {script}; cp shop/.git/config config; echo '[broken' >> shop/.git/config")
    assert has(fresh, cli) == set()
    assert folders <= set(fresh.home.glob(".harness/pro*/*"))
    assert not list(fresh.home.glob(".harness/protected/*~*"))
    fresh.run("cp config shop/.git/config")
    assert has(fresh, cli) == later


def test_parallel_calls_agree_on_a_newcomer(fresh, cli, use):
    use()
    fresh.run(f"mv shop kept; {UNRELATED}")
    commands = [[KIT / "bin/harness", "memory", "add", "facts", f"Service{number} exists"] for number in range(4)]
    calls = [subprocess.Popen(command, cwd=fresh.path(SHOP), env=fresh.env) for command in commands]
    assert [call.wait() for call in calls] == [0] * 4
    assert cli("memory", "show", at=SHOP).stdout.count("exists") == 4
    assert has(fresh, cli, "home/kept") == EVERYTHING


@pytest.mark.parametrize(
    ("script", "flags"),
    [
        ("rm -rf shop/.git", ()),
        ("rm -rf shop/.git; git init -q shop", ()),
        (f"rm -rf shop; {CLONE}", ()),
        (f"rm -rf shop; {UNRELATED}", ("--earlier",)),
    ],
)
def test_undo_finds_the_snapshots_of_the_path(fresh, cli, script, flags):
    fresh.run(f"{CLONE}; cd shop; git switch -qc topic; echo mine > notes.txt")
    fresh.bash("rm notes.txt", fresh.path(SHOP), tool_use_id="one")
    fresh.run("rm shop/notes.txt")
    ended = payload(fresh, "Bash", {"command": "rm notes.txt"}, fresh.path(SHOP), tool_use_id="one")
    subprocess.run(["bash", f"{KIT}/hooks/harness.sh", "post-tool"], input=ended, env=fresh.env, check=True)
    fresh.run(script)
    if flags:
        assert "--earlier" in cli("undo", "--yes", at=SHOP).stderr
        assert not fresh.path(f"{SHOP}/notes.txt").exists()
    cli("undo", "--yes", *flags, at=SHOP)
    assert fresh.path(f"{SHOP}/notes.txt").read_text() == "mine\n"


def test_the_ordinary_lookup_starts_no_process_and_lists_no_folder(fresh, use, monkeypatch):
    use()
    root = str(fresh.path(SHOP))
    workspace = Workspace(root, fresh.env)
    workspace.repository(root)
    for name in ("posix_spawn", "scandir", "listdir"):
        monkeypatch.delattr(posix, name)
    assert os.path.isdir(data_folder(workspace, root) + "/context")
    assert os.path.isdir(protected_folder(workspace, root) + "/grants")
