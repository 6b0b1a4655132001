"""A new client is one folder and one line: a made-up one is added to a copy of the kit, and used from start to end."""

import json
import re
import shlex
import subprocess

import pytest

from harness.setup.corpus.sandbox import write_files
from harness.setup.install import contents
from support import KIT
from support.box import Box

CLIENT = """
import json

from harness.clients.model import Client, Reply


class Quill(Client):
    name = "quill"
    title = "Quill"
    home_folder = ".quill"
    folder_variable = "QUILL_HOME"
    settings_file = "triggers.json"
    instructions_file = "QUILL.md"

    def translate(self, payload):
        call = payload["invoke"]
        return {"cwd": payload["where"], "tool_name": call["kind"], "tool_input": {"command": call["line"]}, **payload}

    def word(self, stops):
        return "Quill says no to " + stops[0].name

    def reply(self, event, event_name):
        why = event.message if event.stops else ""
        return Reply(out=json.dumps({"ruling": event.decision, "why": why}))


CLIENT = Quill()
"""
INSTALLER = """
import json

from harness.clients.answers import Answer
from harness.clients.checkup import OK, Finding
from harness.clients.installing import Installer


class QuillInstaller(Installer):
    program = "quill"
    option_help = "for Quill"

    def fit_hooks(self, hooks):
        return {"PreToolUse": hooks["PreToolUse"]}

    def call_payload(self, tool, tool_input, cwd):
        return {"where": str(cwd), "invoke": {"kind": tool, "line": tool_input["command"]}}

    def read_answer(self, code, out, err):
        return Answer(json.loads(out)["ruling"])

    def project_findings(self, places, situation):
        yield Finding(OK, "Quill", "has ink")


INSTALLER = QuillInstaller
"""
LAST_LINE, NEW_LINE = '    "copilot": ("timestamp",),\n', '    "quill": (),\n'


@pytest.fixture
def home():
    """A sandbox with a copy of the kit in ~/kit that knows the new client."""
    with Box() as box:
        box.env["HARNESS_WARM"] = "0"
        kit = box.home / "kit"
        write_files(kit, {name: data.decode() for name, data in contents.of_kit(KIT).items()})
        write_files(kit / "harness/clients/quill", {"__init__.py": CLIENT, "installer.py": INSTALLER})
        registry = kit / "harness/clients/registry.py"
        registry.write_text(registry.read_text().replace(LAST_LINE, LAST_LINE + NEW_LINE))
        box.save()
        yield box


def judged(box, command):
    ((hook,),) = (group["hooks"] for group in load(box, ".quill/triggers.json")["hooks"]["PreToolUse"])
    assert shlex.split(hook["command"])[-3:] == ["--client", "quill", "pre-tool"]
    payload = json.dumps({"where": str(box.path("feature")), "invoke": {"kind": "Bash", "line": command}})
    done = subprocess.run(hook["command"], shell=True, input=payload, env=box.env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def load(box, name):
    return json.loads((box.home / name).read_text())


def changes(home):
    """All but the compiled code that an install keeps in the checkout."""
    return [name for name in home.changes() if not re.fullmatch(r"kit/harness/__pycache__(/compiled\.\w+)?", name)]


def test_it_is_installed_checked_asked_and_uninstalled(home):
    assert "The guard answered a test call" in home.run("bash kit/install.sh --quill")
    assert {name.partition("/")[0] for name in changes(home)} <= {".quill", ".local", ".harness"}
    assert list(load(home, ".quill/triggers.json")["hooks"]) == ["PreToolUse"]
    assert "**Branch first.**" in (home.home / ".quill/QUILL.md").read_text()

    assert "up to date in" in home.run("bash kit/install.sh --quill --check")
    home.write("home", {".harness/config.toml": '[harness]\nbackend = "quill"\n'})
    home.shorten_corpus(".quill")
    report = json.loads(home.run("~/.local/bin/harness doctor --json || true", "feature"))
    assert [finding for finding in report["findings"] if finding["level"] == "fail"] == []
    passed = {(finding["subject"], finding["detail"]) for finding in report["findings"] if finding["level"] == "ok"}
    assert {("Quill", "has ink"), ("config", "valid"), ("hooks", "1 events are registered, once each")} <= passed
    assert "sample" in dict(passed)

    assert judged(home, "git push --force origin HEAD") == {"ruling": "deny", "why": "Quill says no to force-push"}
    assert judged(home, "git status") == {"ruling": "pass", "why": ""}

    assert "Restart Quill." in home.run("bash kit/install.sh --uninstall")  # the config chooses it
    assert [name for name in changes(home) if not name.startswith(".harness")] == []
