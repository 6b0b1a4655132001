"""Folders, files and branches with awkward names, in an ASCII locale. Every remedy is really run."""

import json
import plistlib
import re
import shlex
import subprocess

import pytest

from harness.memory.schedule import Schedule
from harness.sessions.hooks import SESSION, TRANSCRIPT
from harness.workspace import Workspace
from support import KIT
from support.box import Box
from support.launcher import Session
from support.sessions import said, saves

FOLDER = '-it\'s a "дом" $USER `id` 家 & <b> 100%'
FILE = '-it\'s "файл" $USER 文.txt'
BRANCHES = ['fix/it\'s-"ветка"-$USER-`id`-分支;<b>', "(wip)", "#7", "fix/v1,", "-f", "+x"]
HARNESS = "~/.local/bin/harness"
q = shlex.quote


@pytest.fixture(scope="module")
def _odd(tmp_path_factory):
    parent = tmp_path_factory.mktemp("odd") / FOLDER
    parent.mkdir()
    with Box(parent) as box:
        box.env.update(LANG="C", LC_ALL="C")
        box.install()
        yield box


@pytest.fixture
def odd(_odd):
    yield _odd
    _odd.reset()


def switch(box, branch, at):
    """`git switch -c` refuses a leading dash, but such a branch can come with a fetch."""
    ref = q(f"refs/heads/{branch}")
    box.run(f"git update-ref {ref} HEAD && git symbolic-ref HEAD {ref}", at)


def remedy(box, command, at):
    """Runs the command that the stop offers, from another folder."""
    outcome = box.bash(command, at, project="norepo")
    assert outcome.verdict in ("ask", "deny")
    offered = re.search(r"^Instead: .*?((?:git|harness) .*?)(?:    .*)?$", outcome.message, re.M)
    assert offered, outcome.message
    box.run(f"PATH={q(str(KIT))}/bin:$PATH; {offered[1]}", at)


def branch_of(box, at):
    return box.run("git symbolic-ref --short HEAD", at).strip()


def test_cold_and_warm_hooks_name_the_file(odd):
    session, command = Session(odd), f"touch -- {q(FILE)}"
    cold = session.call(command, HARNESS_WARM="0")
    assert cold[0] == 2 and FILE in cold[1]
    try:
        session.start()
        assert session.warm_only(command) == cold
    finally:
        session.end()


def test_the_way_off_main(odd):
    remedy(odd, f"touch -- {q(FILE)}", "main")
    assert odd.verdict(f"touch -- {q(FILE)}", "main") == "pass"


@pytest.mark.parametrize("branch", BRANCHES)
def test_the_way_to_a_small_task(odd, branch):
    switch(odd, branch, "unplanned")
    remedy(odd, "touch src/new.py", "unplanned")
    assert odd.verdict("touch src/new.py", "unplanned") == "pass"
    odd.run("git switch -qc other", "unplanned")
    assert odd.verdict("touch src/new.py", "unplanned") == "deny"


@pytest.mark.parametrize("command", ["git push origin HEAD:main", "git push --force origin HEAD"])
@pytest.mark.parametrize("branch", [BRANCHES[0], "-f", "+x"])
def test_the_way_to_push(odd, command, branch):
    switch(odd, branch, "feature")
    remedy(odd, command, "feature")
    assert f"refs/heads/{branch}\n" in odd.run("git ls-remote origin", "feature")


def test_the_way_to_keep_changes(odd):
    odd.write("feature", {FILE: "only copy"})
    remedy(odd, "git clean -fd", "feature")
    assert odd.verdict("git clean -fd", "feature") == "pass"
    odd.run("git stash pop -q", "feature")
    assert (odd.path("feature") / FILE).read_text() == "only copy"


def test_the_way_to_stop_being_asked(odd):
    message = odd.bash("git reset --hard", "dirty", project="main").message
    odd.run(re.search("own terminal: (.*)", message)[1])
    assert odd.verdict("git reset --hard", "dirty") == "pass"


def test_undo(odd):
    odd.write("feature", {FILE: "only copy"})
    odd.bash(f"rm -- {q(FILE)}")
    (snapshot,) = json.loads(odd.run(f"{HARNESS} undo --list --json", "feature"))
    odd.run(f"rm -- {q(FILE)}; {HARNESS} undo {snapshot['id']} --yes --path={q(FILE)}", "feature")
    assert (odd.path("feature") / FILE).read_text() == "only copy"


def test_sessions(odd):
    odd.write("tmp", {"t.jsonl": json.dumps(said(f"Rename {FILE}")[0]) + "\n"})
    odd.run(f"git switch -qc {q(BRANCHES[0])}", "feature")
    named = f"{SESSION}=one {TRANSCRIPT}={q(str(odd.path('tmp/t.jsonl')))}"
    odd.run(f"{named} {HARNESS} session save -- {q(FOLDER)}", "feature")
    restored = odd.run(f"{HARNESS} session restore {saves(odd)[0]['id']}", "feature")
    assert all(text.replace("<", "&lt;") in restored for text in (FILE, FOLDER, BRANCHES[0]))  # no text opens a tag


def test_isolate(odd):
    odd.write("main", {f"docs/plans/{FILE}": "- [ ] One\n"})
    told = odd.run(f"{HARNESS} isolate --worktree -- {q(FILE)}", "main")
    move = re.search(r"`` (cd .*) ``$", told, re.M)[1]
    assert odd.run(f"{move} && cat docs/plans/{q(FILE)}") == "- [ ] One\n"


def test_new_and_adopt(odd):
    odd.run(f"{HARNESS} new -- {q(FOLDER)}")
    assert branch_of(odd, odd.home / FOLDER) == "main"
    odd.run(f"git clone -q remotes/main.git -- {q(FILE)} && {HARNESS} adopt -- {q(FILE)}")
    assert odd.run("git status --porcelain; git ls-files CLAUDE.md", odd.home / FILE) == "CLAUDE.md\n"


def test_retro(odd):
    branch, tree = q(BRANCHES[0]), q(f"../{FILE}")
    odd.run(f"git worktree add -q -b {branch} {tree} && git -C {tree} commit -q --allow-empty -m '<b>'", "main")
    odd.run(f"git merge -q --no-ff --no-edit {branch} && git push -q origin main {branch}", "main")

    def leftovers():
        return json.loads(odd.run(f"{HARNESS} retro leftovers --json", "main"))["leftovers"]

    found = leftovers()
    assert [finding["kind"] for finding in found] == ["worktree", "branch", "remote-branch"]
    odd.run("\n".join(finding["command"] for finding in found))
    assert leftovers() == []


def test_doctor(odd):
    found = json.loads(odd.run(f"{HARNESS} doctor --json || true", "feature"))["findings"]
    assert [finding for finding in found if finding["level"] == "fail"] == []


def test_the_launch_agent(odd):
    (content,) = Schedule(Workspace(str(odd.home), odd.env), "darwin")._contents()
    job = plistlib.loads(content)
    assert job["EnvironmentVariables"]["HOME"] == str(odd.home)
    subprocess.run(job["ProgramArguments"], env=job["EnvironmentVariables"], check=True)
