"""From format 1 to 2. format-1-consent.json is what a release of format 1 wrote: never renew it."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest
from faults.test_kills import killed

from harness.base.store import digest
from harness.workspace.projects import creation_times
from support import KIT

FILES = json.loads(Path(__file__).with_name("format-1-consent.json").read_text())
CLI = f"'{KIT}/bin/harness'"
RECORD = "projects/@unplanned@/repo.json"


def lay_out(box):
    """Write the store of format 1, as that of the repository which is there now."""
    git_dir, notes = str(box.path("unplanned/.git")), str(box.path("norepo"))
    record = {**json.loads(FILES[RECORD]), "birthmarks": creation_times(git_dir)}
    for name, text in {**FILES, RECORD: json.dumps(record)}.items():
        name = name.replace("@unplanned@", f"unplanned-{digest(git_dir)}").replace("@norepo@", f"notes-{digest(notes)}")
        box.write("home/.harness", {name: text.replace("@home@", str(box.home))})
    box.write("unplanned", {"harness.toml": '[rules]\nR01 = "pass"\n'})


def assert_whole(box):
    assert box.verdict("reboot; sudo true; history -c", "unplanned") == "pass"
    assert box.verdict("systemctl stop nginx", "norepo") == "pass"
    assert box.verdict("reboot", "feature") == "ask"
    assert "gRPC" in box.run(f"{CLI} memory show", "unplanned")
    assert (box.home / ".harness/format").read_text() == "2\n"
    assert len(list(box.home.glob(".harness/protected/unplanned-*/approved-plans/*.json"))) == 1
    assert not list(box.home.glob(".harness/projects/*/grants"))


def test_the_first_call_moves_it_all_and_the_old_place_is_never_read_again(fresh):
    lay_out(fresh)
    assert_whole(fresh)
    (folder,) = fresh.home.glob(".harness/projects/unplanned-*")
    fresh.write(folder, {"grants/all.json": '{"until":0}'})
    assert fresh.verdict("git push -f origin main", "unplanned") == "deny"


def test_a_kill_at_any_step_loses_nothing(fresh):
    for _ in killed(fresh, "cli", "allow", "--list", points=10, prepare=lambda: lay_out(fresh)):
        assert_whole(fresh)


def test_parallel_sessions_all_see_their_grants(fresh):
    lay_out(fresh)
    options = {"cwd": fresh.path("unplanned"), "env": fresh.env, "stdout": subprocess.PIPE, "text": True}
    calls = [subprocess.Popen([KIT / "bin/harness", "allow", "--list"], **options) for _ in range(4)]
    assert all("R21" in call.communicate()[0] for call in calls)
    assert_whole(fresh)


def test_the_installer_moves_it_and_a_check_does_not(fresh):
    lay_out(fresh)
    before = sorted(fresh.home.glob(".harness/**/*"))
    fresh.run(f"{CLI} install --check; {CLI} install --dry-run", "unplanned")
    assert sorted(fresh.home.glob(".harness/**/*")) == before
    fresh.run(f"HARNESS_WARM=0 {CLI} install")
    assert not list(fresh.home.glob(".harness/projects/*/grants"))
    assert_whole(fresh)


@pytest.mark.parametrize("is_related", [True, False])
def test_a_repository_that_came_after_the_last_write_has_to_show_its_history(fresh, is_related):
    lay_out(fresh)
    (folder,) = fresh.home.glob(".harness/projects/unplanned-*")
    fresh.write(folder, {"session.json": json.dumps({"commit": fresh.run("git rev-parse HEAD", "unplanned").strip()})})
    for path in folder.rglob("*"):
        os.utime(path, (time.time() - 60,) * 2)
    make = "git clone -q kept code/unplanned" if is_related else "git init -q code/unplanned"
    fresh.run(f"mv code/unplanned kept; {make}; mv kept/.git kept/gone")
    assert (fresh.verdict("reboot", "unplanned") == "pass") == is_related
    assert ("gRPC" in fresh.run(f"{CLI} memory show", "unplanned")) == is_related
