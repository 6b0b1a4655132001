"""A new client is one folder and one line."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from support.launcher import BASH, Session, until

LINE = '    "acme": ("chat",),\n'


@pytest.fixture
def session(installed):
    """Of an install that has been given the folder and the line, and nothing else."""
    made = Session(installed)
    clients = made.kit / "harness/clients"
    shutil.copytree(Path(__file__).with_name("acme"), clients / "acme")
    registry = (clients / "registry.py").read_text()
    (clients / "registry.py").write_text(registry.replace("}\nDEFAULT", LINE + "}\nDEFAULT"))
    installed.rebuild_bundle()
    yield made
    made.end()


def answer(session, command, *options, warm="0", **fields):
    payload = json.dumps({"run": command, "folder": str(session.box.path("feature")), **fields})
    argv = [BASH, "-p", session.box.home / ".claude/hooks/harness.sh", *options, "pre-tool"]
    env = {**session.box.env, "HARNESS_WARM": warm}
    done = subprocess.run(argv, input=payload, env=env, cwd=session.box.home, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout or "{}")


def test_it_is_known_by_its_payload_and_words_its_own_reply(session):
    assert answer(session, "git push -f origin topic", chat="1") == {"veto": "force-push (deny)"}
    assert answer(session, "terraform destroy", chat="1")["veto"].endswith(" (ask)")
    assert answer(session, "git status", chat="1") == {}
    assert session.box.verdict("terraform destroy") == "ask"


def test_it_is_known_by_the_hook_command_cold_and_warm(session):
    command, veto = "git push -f origin topic", {"veto": "force-push (deny)"}
    assert answer(session, command) == {}
    assert answer(session, command, "--client", "acme") == veto
    session.start()
    (session.kit / "hooks/harness_hook.py").unlink()  # so that only the helper can answer
    until(lambda: answer(session, command, "--client", "acme", warm="") == veto)


def test_its_files_are_protected_from_every_client(session):
    session.box.write("home", {".acme/harness/for-acme": "", ".acme/harness/pins": ""})
    assert session.box.verdict("echo x > ~/.acme/harness/pins") == "deny"
    assert session.box.verdict("echo {} > .acme/config.json") == "ask"
    assert session.box.verdict("echo {} > .acme/notes.json") == "pass"


def test_memory_imports_its_transcripts(session):
    box = session.box
    box.write("home", {".acme/chat.jsonl": f"acme {box.path('feature')}\nAlways use tabs in shell scripts.\n"})
    box.run("~/.local/bin/harness memory import", "feature")
    assert "Always use tabs" in box.run("~/.local/bin/harness memory show", "feature")
