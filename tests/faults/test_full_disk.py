"""A real disk that runs out of bytes or of inodes, with the home folder and the repositories on it."""

import json
import os
import subprocess
from contextlib import contextmanager

import pytest
from faults.test_other_clients import NEW, payload, send
from platforms.mounts import mounted

from harness.hooks import dispatch
from support import KIT
from support.box import Box
from support.launcher import Session
from support.lived import CLI, assert_nothing_lost, carry_out, cli, hook_payload, live_in, run_hook
from support.past import Past
from support.sessions import replied, said
from support.turns import harness

PAGE = 4096
EVERY_CASE = os.environ.get("HYPOTHESIS_PROFILE") == "deep"
ROOMS = range(12) if EVERY_CASE else (0, 2)  # pages or inodes left: with a few, the work fails half-way
LARGE_ROOMS = (0, 1, 2, 5, 20, 100, 300, 600) if EVERY_CASE else (0, 5)
pytestmark = pytest.mark.parametrize("lacking", ["bytes", "inodes"])


@pytest.fixture(scope="module")
def _small(tmp_path_factory):
    with mounted("tmpfs", "size=40m,nr_inodes=6000", tmp_path_factory.mktemp("full") / "disk") as place:
        with Box(place) as box:
            box.install()
            live_in(box)
            box.save()
            yield box


@pytest.fixture
def small(_small):
    yield _small
    _small.reset()


@contextmanager
def full(box, lacking, room=0):
    ballast = box.root.parent / "ballast"
    ballast.mkdir()
    if lacking == "bytes":
        with open(ballast / "all", "wb") as file:
            os.posix_fallocate(file.fileno(), 0, (os.statvfs(ballast).f_bavail - room) * PAGE)
    for number in range(os.statvfs(ballast).f_favail - room if lacking == "inodes" else 0):
        os.mknod(ballast / str(number))
    try:
        yield
    finally:
        subprocess.run(["rm", "-r", ballast], check=True)


def attempt(box, line):
    """It works, or it names the cause."""
    done = subprocess.run(line, shell=True, env=box.env, cwd=box.path("dirty"), capture_output=True, text=True)
    told = done.stdout + done.stderr
    assert "Traceback" not in told and "errors.jsonl" not in told, (line, told)
    assert done.returncode == 0 or "space" in told or "disk" in told.lower(), (line, told)
    return done.returncode == 0


def assert_guarded(box):
    outcomes = [box.bash("touch a", "main"), box.bash("git clean -fd", "dirty"), box.bash("generate", "main")]
    assert [outcome.verdict for outcome in outcomes] == ["deny", "ask", "pass"]
    for outcome in outcomes:
        assert_warns_only_of_the_disk(outcome)


def assert_warns_only_of_the_disk(outcome):
    for line in outcome.warning.splitlines():
        assert "no space left on device" in line.lower() and "rewind" in line, line


@pytest.mark.parametrize("room", ROOMS)
def test_hooks(small, lacking, room):
    with full(small, lacking, room):
        for name in [name for name in dispatch.HOOKS if not name.startswith(("ci-", "memory-"))][:12]:
            done = run_hook(small, name, hook_payload(small, "ls", prompt="Never edit the client by hand."))
            assert (done.returncode, done.stderr) == (0, b""), name
            assert done.stdout.count(b"errors.jsonl") == done.stdout.count(b"No space left"), (name, done.stdout)
        assert_guarded(small)
    assert_nothing_lost(small)


@pytest.mark.parametrize("room", ROOMS)
def test_commands(small, lacking, room):
    run_hook(small, "user-prompt", hook_payload(small, prompt="Never edit the generated client by hand."))
    for words in ("compact rules", "memory add facts Carts expire", "session save --force", "allow R11", "undo --list"):
        with full(small, lacking, room):
            attempt(small, f"{CLI} {words}")
    cli(small, "compact rules")
    assert cli(small, "memory show").count("generated client") == 1
    assert_nothing_lost(small)


@pytest.mark.parametrize("room", ROOMS)
def test_a_delete_is_saved_or_asked_about(small, lacking, room):
    with full(small, lacking, room):
        outcome = small.bash("rm drafts/idea.md README.md", "dirty")
    assert_warns_only_of_the_disk(outcome)
    if outcome.verdict == "pass":
        name = json.loads(cli(small, "undo --list --json"))[0]["id"]
        small.run(f"rm drafts/idea.md README.md; {CLI} undo --yes {name}", "dirty")
        assert small.run("cat drafts/idea.md README.md", "dirty") == "unsaved\n# Shop\nunsaved\n"
    else:
        assert "No space left" in outcome.message
    assert_nothing_lost(small)


@pytest.mark.parametrize("room", ROOMS)
def test_undo_restores_all_or_nothing(small, lacking, room):
    command = "for f in README.md src/app.py drafts/idea.md; do echo new > $f; done"
    carry_out(small, command)
    name, before = json.loads(cli(small, "undo --list --json"))[0]["id"], small.changes("dirty")
    with full(small, lacking, room):
        assert attempt(small, f"{CLI} undo --diff")
        worked = attempt(small, f"{CLI} undo --yes {name}")
    assert small.changes("dirty") == before
    assert [small.path(f"dirty/{file}").read_text() == "new\n" for file in before] == [not worked] * 3
    cli(small, f"undo --yes {name}")
    assert small.path("dirty/drafts/idea.md").read_text() == "unsaved\n"


@pytest.mark.parametrize("room", ROOMS)
def test_undo_never_unstages_what_git_cannot_store(small, lacking, room):
    carry_out(small, "git reset -q --hard")
    small.run("git prune --expire=now", "dirty")
    with full(small, lacking, room):
        attempt(small, f"{CLI} undo --yes --path docs")
    assert small.run("git ls-files docs/guide.md", "dirty")


def test_a_program_that_fills_the_disk_on_main_is_noticed(small, lacking):
    data = hook_payload(small, "generate", "main")
    run_hook(small, "pre-tool", data)
    small.write("main", {"output": "x"})
    with full(small, lacking):
        assert b"created: output" in run_hook(small, "post-tool", data).stdout


def test_what_a_program_destroys_while_it_fills_the_disk_comes_back(small, lacking):
    data = hook_payload(small, "generate")
    run_hook(small, "pre-tool", data)
    small.path("dirty/drafts/idea.md").unlink()
    with full(small, lacking):
        assert b"No space left" in run_hook(small, "post-tool", data).stdout
    (name,) = [row["id"] for row in json.loads(cli(small, "undo --list --json")) if row["command"] == "generate"]
    cli(small, f"undo --yes {name}")
    assert small.path("dirty/drafts/idea.md").read_text() == "unsaved\n"


@pytest.mark.parametrize("room", LARGE_ROOMS)
def test_upgrade(small, lacking, room):
    small.run("cd .claude/harness/harness; for f in guard/verdict.py base/disk.py; do echo '# old' >> $f; done")
    with full(small, lacking, room):
        attempt(small, f"bash '{KIT}/install.sh'")
        assert small.verdict("touch a", "main") == "deny"
    small.run(f"bash '{KIT}/install.sh' && bash '{KIT}/install.sh' --check")
    assert_nothing_lost(small)


@pytest.mark.parametrize("room", LARGE_ROOMS)
def test_first_install(small, lacking, room):
    theirs = {".claude/settings.json": '{"model": "mine"}\n', ".claude/CLAUDE.md": "# Mine\n"}
    small.run("rm -r .claude .harness .local")
    small.write("home", theirs)
    with full(small, lacking, room):
        attempt(small, f"bash '{KIT}/install.sh'")
    assert json.loads((small.home / ".claude/settings.json").read_text())["model"] == "mine"
    small.run(f"bash '{KIT}/install.sh' && {CLI} install --uninstall")
    assert {name: (small.home / name).read_text() for name in theirs} == theirs


@pytest.mark.parametrize("is_running", [True, False])
def test_the_helper(small, lacking, is_running):
    session = Session(small)
    try:
        if is_running:
            session.start()
        with full(small, lacking):
            for number, padding in enumerate(["", "x" * 100_000, "", ""]):
                code, said = session.call(f"touch file{number} # {padding}")
                assert code == 2 and f"create file{number} in" in said
        small.run(f"rm -f {session.folder}/starting")  # or the next try is seconds away
        session.start()
        assert session.warm_only("touch a")[0] == 2
    finally:
        session.end()


def test_each_client_is_guarded_and_the_index_survives(small, lacking):
    past = Past(small, None, None)
    for room in ROOMS:
        past.add(f"s{room}", said(f"The zebra{room}."), replied("word " * 3000), at="dirty")
        with full(small, lacking, room):
            for shape in NEW:
                assert send(small, shape, "pre-tool", payload(small, shape, "touch a", "main")) == "deny"
                assert send(small, shape, "pre-tool", payload(small, shape, "codemod")) == "pass"
            attempt(small, f"{CLI} recall zebra{room}")
        assert f"The zebra{room}." in harness(small, f"recall zebra{room}").text
