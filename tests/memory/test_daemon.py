import plistlib

import pytest

from harness import UserError
from harness.memory import daemon, record
from harness.memory.schedule import Schedule
from harness.workspace import Workspace
from harness.workspace.projects import data_folder


def schedule_in(folder, platform, status=0):
    """Only the stand-ins are on PATH."""
    home = folder / "a 100% & $b"
    (home / ".claude/harness/bin").mkdir(parents=True)
    (home / ".claude/harness/bin/harness").touch()
    for name in ("systemctl", "launchctl"):
        (folder / name).write_text(f'#!/bin/sh\necho "$@" >>"$HOME/calls"\nexit {status}\n')
        (folder / name).chmod(0o755)
    return home, Schedule(Workspace(str(home), {"HOME": str(home), "PATH": str(folder)}), platform)


@pytest.mark.parametrize(("platform", "start"), [("linux", "--user enable --now"), ("darwin", "bootstrap gui/")])
def test_install_and_uninstall(tmp_path, platform, start):
    home, schedule = schedule_in(tmp_path, platform)
    schedule.install()
    content = schedule.paths[0].read_bytes()
    if platform == "darwin":
        assert f"{home}/.claude/harness/bin/harness" in plistlib.loads(content)["ProgramArguments"]
    else:
        assert b'/a 100%% & $$b/.claude/harness/bin/harness" "daemon"' in content
    assert start in (home / "calls").read_text()
    schedule.uninstall()
    assert not schedule.is_installed


def test_a_refused_install_leaves_nothing(tmp_path):
    _, schedule = schedule_in(tmp_path, "linux", status=1)
    with pytest.raises(UserError, match="daemon-reload"):
        schedule.install()
    assert not schedule.is_installed


def test_a_pass_compacts_what_is_pending(fresh):
    root = str(fresh.path("feature"))
    workspace = Workspace(root, fresh.env)
    events = record.Recorder(workspace, root, "", "", root, 1.8e9).prompt("", "Never use yarn here.")
    record.write(workspace, data_folder(workspace, root, create=True), events)
    assert daemon.run_once(workspace)[1] == 0
    assert "1 events read" in (fresh.home / ".harness/logs/daemon.log").read_text()
    assert daemon.run_once(workspace) == ([], 0)
