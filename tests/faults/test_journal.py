"""The journal and the rewind with a slow git, a full disk, a kill -9 and many sessions at once."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from faults.test_full_disk import full
from faults.test_kills import killed
from platforms.mounts import mounted

from support.box import Box
from support.turns import UNKNOWN_PROGRAM, WRECK, Agent, differences, enlarge, harness, prompts, rewind, state_of


def slow_down_git(box):
    """Make each scan of the files by git take over a second. Returns the file that gets a line for each."""
    log, pins = box.path("tmp/statuses"), box.home / ".claude/harness/pins"
    wait = f'case " $* " in *" diff-files "*|*" status "*) echo >> {log}; sleep 1.1;; esac'
    box.write("tmp", {"slow/git": f'#!/bin/sh\n{wait}\nexec {shutil.which("git")} "$@"\n'})
    box.path("tmp/slow/git").chmod(0o755)
    lines = pins.read_text().splitlines()
    lines[2] = str(box.path("tmp/slow"))
    pins.write_text("\n".join(lines) + "\n")
    return log


def test_with_a_slow_git_there_is_one_checkpoint_a_prompt_and_the_user_is_told(installed):
    enlarge(installed)
    log, agent = slow_down_git(installed), Agent(installed)
    with agent.turn("First."):
        told = [agent.program(f"echo x > file{number}").for_user for number in range(4)]
    assert len([text for text in told if "prompt" in text]) == 1
    installed.write("dirty", {"mine.txt": "between the prompts\n"})
    before = state_of(installed)
    with agent.turn("Second."):
        agent.program("echo lost > notes.txt")
        statuses = log.read_text()
        agent.program("rm -r drafts")
        agent.program("echo x > junk")
        assert log.read_text() == statuses
    installed.write("dirty", {"later.txt": "after the prompt\n"})
    rewind(installed)
    assert list(differences(before, state_of(installed))) == ["later.txt"]


@pytest.fixture(scope="module")
def _small(tmp_path_factory):
    with mounted("tmpfs", "size=40m,nr_inodes=6000", tmp_path_factory.mktemp("full") / "disk") as place:
        with Box(place) as box:
            box.install()
            yield box


@pytest.fixture
def small(_small):
    yield _small
    _small.reset()


@pytest.mark.parametrize("lacking", ["bytes", "inodes"])
@pytest.mark.parametrize("room", [0, 3, 8])
def test_a_checkpoint_on_a_full_disk_loses_nothing_that_was_stored(small, lacking, room):
    before, agent = state_of(small), Agent(small)
    agent.ask("Wreck it.", WRECK)
    with full(small, lacking, room):
        assert agent.program("true").verdict == "pass"
    rewind(small)
    assert differences(before, state_of(small)) == {}


@pytest.mark.parametrize("lacking", ["bytes", "inodes"])
@pytest.mark.parametrize("room", [0, 3, 8, 14, 22])
def test_a_rewind_on_a_full_disk_is_all_or_nothing(small, lacking, room):
    before = state_of(small)
    Agent(small).ask("Wreck it.", WRECK)
    wrecked = state_of(small)
    with full(small, lacking, room):
        said = harness(small, "rewind --yes")
    assert differences(wrecked if said.code else before, state_of(small)) == {}, said.text
    harness(small, "rewind --yes")
    assert differences(before, state_of(small)) == {}


@pytest.mark.parametrize(("event", "hook"), [("PreToolUse", "pre-tool"), ("PostToolUse", "post-tool")])
def test_a_killed_hook_loses_nothing_that_was_stored(installed, event, hook):
    before, agent = state_of(installed), Agent(installed)
    call = {"tool_name": "Bash", "tool_input": {"command": UNKNOWN_PROGRAM}, "tool_use_id": "toolu_killed"}

    def prepare():
        agent.ask("Wreck it.", WRECK)
        if event == "PostToolUse":
            agent.fire("PreToolUse", **call)
        installed.write("dirty", {"either.txt": "the user's, or the killed call's\n"})

    for point in killed(installed, "hooks.dispatch", hook, data=agent.payload(event, **call), prepare=prepare):
        agent.program("echo x > junk")
        rewind(installed, prompts(installed)[-1]["id"])
        assert set(differences(before, state_of(installed))) <= {"either.txt"}, point


def test_a_killed_rewind_is_finished_by_the_next(installed):
    before = state_of(installed)

    def prepare():
        Agent(installed).ask("Wreck it.", WRECK)

    for point in killed(installed, "cli", "rewind", "--yes", points=10, prepare=prepare):
        said = harness(installed, "rewind --yes").text
        assert differences(before, state_of(installed)) == {}, (point, said)


def test_sessions_at_once_lose_nothing(installed):
    installed.write("dirty", {f"work{number}.txt": f"unsaved {number}\n" for number in range(4)})
    before = state_of(installed)

    def work(number):
        Agent(installed).ask(f"Session {number}.", f"rm work{number}.txt", f"echo x > new{number}.txt")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    # Named, a file goes back even if it is not known whose call changed it.
    paths = " ".join(f"--path {name}" for name in differences(before, state_of(installed)))
    for row in prompts(installed):
        rewind(installed, f"{row['id']} {paths}")
    assert differences(before, state_of(installed)) == {}
