import json
import subprocess

import pytest

from support import KIT
from support.box import Box

INSTALL = f"bash {KIT}/install.sh --copilot"
THEIRS = {"hooks/mine.json": '{"hooks": {}}', "copilot-instructions.md": "Mine.\r\n", "settings.json": "{}"}
OFF = '{"disableAllHooks": true}'


@pytest.fixture(scope="module")
def _home():
    with Box() as box:
        box.env["HARNESS_WARM"] = "0"
        box.write("home/.copilot", THEIRS)
        box.run(INSTALL)
        box.save()
        yield box


@pytest.fixture
def home(_home):
    yield _home
    _home.reset()


def call(box, event, **fields):
    """Run the command that is registered for the event, as Copilot does."""
    ((hook,),) = (group["hooks"] for group in registered(box)[event])
    payload = {"session_id": "s-1", "timestamp": "2027-01-02T11:43:31Z", "cwd": str(box.path("main")), **fields}
    argv = ["/bin/bash", "-c", hook["command"]]
    return subprocess.run(argv, input=json.dumps(payload), env=box.env, capture_output=True, text=True)


def registered(box):
    return json.loads((box.home / ".copilot/hooks/harness.json").read_text())["hooks"]


def test_every_tool_is_judged_and_no_permission_is_answered(home):
    hooks = registered(home)
    assert "matcher" not in json.dumps(hooks) and "PermissionRequest" not in hooks
    done = call(home, "PreToolUse", tool_name="Write", tool_input={"path": "a.py", "file_text": ""})
    assert (done.returncode, json.loads(done.stdout)["permissionDecision"]) == (0, "deny")


def test_uninstall_leaves_the_users_files_and_no_other(home):
    home.run(f"{INSTALL} --uninstall")
    folder = home.home / ".copilot"
    left = [path for path in folder.rglob("*") if path.is_file() and ".bak-" not in path.name]
    assert {str(path.relative_to(folder)): path.read_bytes().decode() for path in left} == THEIRS


def test_a_missing_kit_locks_nobody_out(home):
    home.run("mv ~/.copilot/harness ~/gone")
    done = call(home, "PreToolUse", tool_name="Bash", tool_input={"command": "ls"})
    assert done.returncode == 0 and "the guard is OFF" in done.stdout


def test_the_doctor_names_each_silent_switch(home):
    in_project = {
        ".claude/settings.local.json": OFF,
        ".github/copilot/settings.json": "\ufeff" + OFF,
        ".vscode/settings.json": '// Mine\r\n{"chat.useHooks": false,}',
    }
    home.write("feature", in_project)
    home.write("home", {".copilot/settings.json": '{"disableAllHooks": true, "disabledHooks": ["ab12"]}'})
    home.shorten_corpus(".copilot")
    said = " ".join(home.run("~/.copilot/harness/bin/harness doctor || true", "feature").split())
    for name in (*in_project, ".copilot/settings.json"):
        assert f"{name} keeps the guard off" in said
    assert "`disabledHooks`" in said
