"""A helper with a fault steps aside, and a launcher whose Python fails says so."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

import pytest

from harness.base import helper_state
from harness.base.pins import read_pins
from harness.setup.install import pinning
from support.launcher import BASH, Session, until

FORCE_PUSH = "git push --force origin main"
UNNEEDED = shutil.ignore_patterns("test", "site-packages", "dist-packages", "config-*", "idlelib", "__pycache__")
# Raises in the helper alone, as a module that it can no longer load does.
IN_THE_HELPER = "import sys\nif sys.argv[1:] == ['helper']:\n    raise ImportError\n"


@pytest.fixture
def session(installed):
    made = Session(installed)
    yield made
    made.end()


def pin(session, **changed):
    pins = read_pins(str(session.kit))
    for name, path in changed.items():
        setattr(pins, name, str(path))
    (session.kit / "pins").write_bytes(pins.content())


def copy_python(prefix):
    """Copy this Python with its library, and return the copy's library folder."""
    library = prefix / Path(sysconfig.get_path("stdlib")).relative_to(sys.base_prefix)
    shutil.copytree(sysconfig.get_path("stdlib"), library, ignore=UNNEEDED)
    (prefix / "bin").mkdir()
    shutil.copy(pinning.python(), prefix / "bin/python3")
    argv = [prefix / "bin/python3", "-I", "-S", "-c", "import os; print(os.__file__)"]
    if not subprocess.run(argv, capture_output=True, text=True).stdout.startswith(str(prefix)):
        pytest.skip("a copy of this Python does not use the copy of its library")
    return library


def take_away(folder):
    """At one stroke: a helper that is still loading modules adds their compiled forms to the folder."""
    folder.rename(folder.with_name("gone"))


def change_module(session, name, source):
    """Add to the end of a module of the installed kit."""
    for bundle in session.kit.glob("harness/__pycache__/bundle.3*"):
        bundle.unlink()
    (session.kit / "harness/base/bundle.py").write_text(
        (session.kit / "harness/base/bundle.py").read_text() + "\ndef renew(_event): pass\n"
    )
    path = session.kit / "harness" / name
    path.write_text(f"{path.read_text()}\n{source}")


def served(session):
    """Start the helper, and wait until it has tidied up after a call."""
    pid = session.start()
    session.warm_only("ls")
    until(lambda: not (session.folder / "a.out").exists())
    return pid


def log(session, name):
    path = session.box.home / f".harness/logs/{name}.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def doctor(session):
    session.box.shorten_corpus()
    report = json.loads(session.box.run("~/.local/bin/harness doctor --json || true"))
    return [f"{found['level']} {found['subject']}: {found['detail']}" for found in report["findings"]]


def test_an_upgrade_that_removes_the_old_python(session, tmp_path):
    """As Homebrew does it: the pinned path leads through a link, which moves on to the new version."""
    for version in ("old", "new"):
        copy_python(tmp_path / version)
    link = tmp_path / "opt"
    link.symlink_to("old")
    pin(session, python=link / "bin/python3")
    first = served(session)
    link.unlink()
    link.symlink_to("new")
    take_away(tmp_path / "old")

    for command in (FORCE_PUSH, "python3 -c \"open('a', 'w')\"", "sed -i s/a/b/ README.md"):
        assert session.call(command) == session.call(command, HARNESS_WARM="0")
        assert session.call(command)[0] == 2
    assert session.pid() != first and session.warm_only(FORCE_PUSH)[0] == 2
    assert log(session, "errors") == []


def test_it_leaves_when_its_library_does(session, tmp_path):
    library = copy_python(tmp_path)
    pin(session, python=tmp_path / "bin/python3")
    served(session)
    take_away(library)
    until(session.is_gone)


@pytest.mark.parametrize(
    "module", ["guard/effects/languages/inline/__init__.py", "guard/overrides/apply.py", "guard/overrides/stoplog.py"]
)
def test_a_fault_of_the_helper_alone_costs_no_verdict(session, module):
    change_module(session, module, IN_THE_HELPER)
    served(session)
    code, said = session.call("python3 -c \"open('a', 'w')\"")
    assert (code, "BLOCKED [guard-main]" in said, "failed" in said) == (2, True, False)
    until(session.is_gone)
    assert [stop["rule"] for stop in log(session, "stops")] == ["guard-main"]
    assert log(session, "errors") == []


def test_a_module_that_no_call_needs_does_not_end_the_helper(session):
    loaded_later = session.box.home / "loaded"
    change_module(session, "guard/effects/languages/inline/__init__.py", IN_THE_HELPER)
    leaving_a_mark = IN_THE_HELPER.replace("raise ImportError", f"open({str(loaded_later)!r}, 'w').close()")
    change_module(session, "plans/alignment.py", leaving_a_mark)
    pid = served(session)
    until(loaded_later.exists)
    assert session.warm_only(FORCE_PUSH)[0] == 2 and session.pid() == pid


def test_a_lasting_fault_is_logged_once_a_call_and_pauses_the_helper(session):
    change_module(session, "guard/overrides/apply.py", "raise ImportError")
    pid = served(session)
    assert "failed (ImportError" in session.call("touch a")[1]
    logged = len(log(session, "errors"))
    until(session.is_gone)
    assert "failed (ImportError" in session.call("touch a")[1]
    assert len(log(session, "errors")) == 2 * logged
    assert not (session.folder / "starting").exists() and int((session.folder / "lock").read_text()) == pid
    findings = "\n".join(doctor(session))
    assert "warn helper: stepped aside after a fault: ImportError" in findings and "fail sample" in findings
    assert "Helper: stepped aside after a fault" in session.box.run("~/.local/bin/harness status")

    os.utime(session.folder / "fault", (0, 0))
    session.call("ls")
    assert session.pid() != pid


def test_a_helper_that_cannot_warm_up_is_not_started_again(session):
    change_module(session, "guard/verdict.py", IN_THE_HELPER)
    assert session.call("ls") == (0, "")
    assert "ImportError" in until(lambda: helper_state.recent_fault(str(session.folder)))
    (session.folder / "starting").unlink()
    assert session.call("touch a")[0] == 2
    assert not (session.folder / "starting").exists()


def test_what_the_helper_did_before_its_fault_is_done_and_told_once(session):
    tell = "def tell_ci(event):\n    import sys\n    event.tell('CI, by ' + sys.argv[1])\n"
    change_module(session, "hooks/lifecycle/__init__.py", tell)
    hint = "def hint(event):\n" + textwrap.indent(IN_THE_HELPER + "event.tell('A role')\n", "    ")
    change_module(session, "workflow/roles/__init__.py", hint)
    served(session)
    code, said = prompt(session)
    assert (code, json.loads(said)["hookSpecificOutput"]["additionalContext"].split("\n\n")) == (
        0,
        ["CI, by helper", "A role"],
    )
    (prompts,) = session.box.home.glob(".harness/**/user-prompts*")
    assert prompts.read_text().count("Mend the checkout page") == 1
    assert not list(session.folder.glob("*.handover"))


def test_a_helper_that_cannot_be_started_costs_no_verdict(session):
    change_module(session, "base/background.py", "raise ImportError")
    assert session.call("touch a")[0] == 2


@pytest.mark.parametrize(
    "failure",
    ["echo Traceback >&2; exit 1", "echo 'Unknown option: -I' >&2; exit 2", "kill -ABRT $$", "exec /no/such/python"],
)
def test_a_python_that_does_not_start_warns_and_fails_the_doctor(session, tmp_path, failure):
    python = tmp_path / "python3"
    python.write_text(f"#!/bin/sh\nulimit -c 0\n{failure}\n")
    python.chmod(0o755)
    pin(session, python=python)
    outcome = session.box.bash("touch a", "main")
    assert (outcome.verdict, "guard is OFF, because its Python failed" in outcome.warning) == ("pass", True)
    assert f"fail pins: the hook's Python, {python}, does not start" in doctor(session)


def start_without_helper(session):
    session.finish(session.launch("session-start", HARNESS_WARM="0"), b"{}")


def python_has_replaced_the_launcher(session):
    launcher = session.launch(HARNESS_WARM="0")
    session.finish(launcher, session.data("ls"))
    return (session.box.home / "pid").read_text() == str(launcher.pid)


def test_only_a_python_that_has_worked_is_not_waited_for(session):
    note_pid = "import os\nwith open(os.environ['HOME'] + '/pid', 'w') as file: file.write(str(os.getpid()))"
    change_module(session, "hooks/dispatch.py", note_pid)
    shutil.rmtree(session.kit / "__pycache__", ignore_errors=True)
    assert not python_has_replaced_the_launcher(session)
    start_without_helper(session)
    assert python_has_replaced_the_launcher(session)
    assert session.call(FORCE_PUSH, HARNESS_WARM="0")[0] == 2


def overwrite(path, content, seconds_later):
    """Change a file in place, and move its time: bash 3.2 compares whole seconds."""
    changed = path.stat().st_mtime + seconds_later
    path.write_bytes(content)
    os.utime(path, (changed, changed))


DAMAGES = {
    "its library is gone": lambda python, library, entry: shutil.rmtree(library / "encodings"),
    "it was replaced": lambda python, library, entry: overwrite(python, b"#!/bin/sh\nexit 2\n", 3600),
    "it cannot be started": lambda python, library, entry: overwrite(python, b"\x7fELF\0\0", -3600),
    "the entry is damaged": lambda python, library, entry: overwrite(entry, b"if then (", 86_400),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_python_that_breaks_during_a_session_warns(session, tmp_path, damage):
    library = copy_python(tmp_path)
    pin(session, python=tmp_path / "bin/python3")
    start_without_helper(session)
    assert session.box.verdict("touch a", "main") == "deny"
    DAMAGES[damage](tmp_path / "bin/python3", library, session.kit / "hooks/harness_hook.py")
    outcome = session.box.bash("touch a", "main")
    assert (outcome.verdict, "guard is OFF, because its Python failed" in outcome.warning) == ("pass", True)


@pytest.mark.parametrize("has_started", [False, True])
def test_a_crash_outside_every_handler_warns(session, has_started):
    if has_started:
        start_without_helper(session)
    change_module(session, "clients/model.py", "def crash(*_): raise MemoryError\nClient.reply = crash")
    assert "guard is OFF" in session.box.bash("touch a", "main").warning


def test_an_emptied_entry_warns(session):
    (session.kit / "hooks/harness_hook.py").write_text("")
    assert "guard is OFF" in session.box.bash("touch a", "main").warning


@pytest.mark.parametrize("damage", ["rm", "echo 'if then (' >"])
def test_a_damaged_plugin_script_warns(session, damage):
    session.box.run(f"{damage} ~/.claude/harness/hooks/plugin.bash")
    argv = [BASH, "-p", session.kit / "hooks/harness.sh", "--plugin", session.box.path("tmp"), "pre-tool"]
    done = subprocess.run(argv, input=session.data("touch a"), env=session.box.env, capture_output=True)
    assert (done.returncode, "guard is OFF" in json.loads(done.stdout)["systemMessage"]) == (0, True)


def test_with_the_pinned_git_gone_the_one_on_path_answers(session):
    pin(session, git_folder="/no/such/folder")
    assert session.box.verdict("git reset --hard", "dirty") == "ask"
    assert session.box.verdict("git reset --hard", "feature") == "pass"
    assert "fail pins: the hook's git, /no/such/folder/git, is gone" in doctor(session)


def launch_for(session, client, hook="pre-tool", data=None, **env):
    argv = [BASH, "-p", session.box.home / ".claude/hooks/harness.sh", "--client", client, hook]
    data = data or session.data("ls")
    return subprocess.run(argv, input=data, env={**session.box.env, **env}, capture_output=True)


@pytest.mark.parametrize("failure", ["os._exit(127)", "os.kill(os.getpid(), 9)", "raise ImportError"])
def test_a_python_that_breaks_unnoticed_locks_no_client_out(session, failure):
    """As when an upgrade takes a shared library away: no file that the launcher looks at has changed."""
    broken = session.box.home / "broken"
    change_module(session, "hooks/dispatch.py", f"import os\nif os.path.exists('{broken}'): {failure}")
    for client in ("claude", "gemini", "copilot", "cursor"):
        launch_for(session, client, "session-start", b"{}")
    broken.touch()
    for client, env, key in [
        ("gemini", {}, "systemMessage"),
        ("copilot", {}, "additionalContext"),
        ("claude", {"COPILOT_CLI": "1"}, "additionalContext"),
    ]:
        done = launch_for(session, client, **env)
        assert (done.returncode, "guard is OFF" in json.loads(done.stdout.splitlines()[-1])[key]) == (0, True)
    before, after = (launch_for(session, "cursor", hook) for hook in ("pre-tool", "post-tool"))
    assert (before.returncode, before.stdout) == (0, b"")
    assert "guard is OFF" in json.loads(after.stdout)["additional_context"]


SOON = """
def tell_ci(event):
    import os, time
    def job():
        while os.path.exists(event.workspace.home + "/gate"):
            time.sleep(0.01)
        with open(event.workspace.home + "/done", "a") as file:
            file.write("x")
    if event.hook == "user-prompt":
        event.soon(job)
"""


def prompt(session):
    fields = {"session_id": "s", "cwd": str(session.box.path("feature")), "prompt": "Mend the checkout page"}
    return session.finish(session.launch("user-prompt"), json.dumps(fields).encode())


def test_a_job_for_after_the_reply_holds_up_no_call(session):
    change_module(session, "hooks/lifecycle/__init__.py", SOON)
    served(session)
    gate, done = session.box.home / "gate", session.box.home / "done"
    gate.touch()
    assert (prompt(session)[0], session.call("touch a")[0], done.exists()) == (0, 2, False)
    gate.unlink()
    session.warm_only("ls")
    assert done.read_text() == "x"


def test_a_job_is_done_once_though_a_later_handler_has_a_fault(session):
    change_module(session, "hooks/lifecycle/__init__.py", SOON)
    change_module(session, "workflow/roles/__init__.py", "def hint(event):\n" + textwrap.indent(IN_THE_HELPER, "    "))
    served(session)
    assert prompt(session) == (0, "")
    until(session.is_gone)
    assert (session.box.home / "done").read_text() == "x"


def test_a_job_that_fails_after_the_reply_is_a_fault_of_the_helper(session):
    failing_first = "soon(lambda: 1 / 0); event.soon(job)"
    change_module(session, "hooks/lifecycle/__init__.py", SOON.replace("soon(job)", failing_first))
    served(session)
    assert prompt(session)[0] == 0
    until(session.is_gone)
    assert (session.box.home / "done").read_text() == "x"
    assert "ZeroDivisionError" in helper_state.recent_fault(str(session.folder))
    assert not list(session.folder.glob("*.handover"))
