"""OpenCode 1.19.5 and 2.2.5: their calls as the plugin sends them, our registration, and the plugin itself in Node."""

import json
import random
import shutil
import subprocess

import pytest

from harness.clients import Event, client_named
from harness.clients.opencode.installer import INSTALLER
from harness.clients.opencode.payloads import as_typed
from harness.hooks.dispatch import handle
from support import KIT
from support.box import Box

PATCH = "*** Begin Patch\n*** Add File: docs/new.md\n+# New\n*** End Patch\n"
PLUGIN = ".config/opencode/plugins/harness.js"
SUBAGENT = {"session_id": "ses_2", "session": {"parentID": "ses_1", "agent": "general"}}


def payload(box, version=1, at="feature", **fields):
    return {"opencode_version": version, "cwd": str(box.path(at)), "session_id": "ses_1", **fields}


def send(box, hook, version=1, at="feature", **fields):
    return handle(hook, json.dumps(payload(box, version, at, **fields)).encode(), box.env, client="opencode")


def refusal(box, version, tool, given, at="feature", **fields):
    reply = send(box, "pre-tool", version, at, tool_use_id="call_1", tool_name=tool, tool_input=given, **fields)
    assert (reply.code, reply.out) == (2 if reply.err else 0, "")
    return reply.err


def event(box, hook, version=1, **fields):
    return Event(payload(box, version, **fields), box.env, [], hook, "opencode")


@pytest.mark.parametrize(
    ("version", "tool", "given"),
    [
        (1, "bash", {"command": "touch a.py"}),
        (2, "shell", {"command": "touch a.py", "background": True}),
        (1, "write", {"filePath": "a.py", "content": "", "path": "/tmp/ignored"}),
        (2, "write", {"path": "a.py", "content": "", "filePath": "/tmp/ignored"}),
        (1, "edit", {"filePath": "README.md", "oldString": "Shop", "newString": "Store"}),
        (2, "edit", {"path": "a.py", "oldString": "", "newString": "x"}),
        (1, "apply_patch", {"patchText": PATCH}),
        (2, "patch", {"patchText": PATCH}),
        (1, "fs_write", {"path": "a.py", "content": ""}),
        (2, "delete_file", {"path": "README.md"}),
    ],
)
def test_a_change_on_main_is_blocked_for_a_subagent_too(box, version, tool, given):
    assert "BLOCKED [guard-main]" in refusal(box, version, tool, given, "main")
    assert "BLOCKED [guard-main]" in refusal(box, version, tool, given, "main", **SUBAGENT)


def test_a_command_is_judged_in_its_workdir(box):
    assert "guard-main" in refusal(box, 1, "bash", {"command": "touch a.md", "workdir": "../main"})
    assert not refusal(box, 2, "shell", {"command": "touch a.md", "workdir": "../feature"}, "main")


def test_an_ask_is_a_deny_with_the_allow_line(box):
    assert "allow R11" in refusal(box, 2, "shell", {"command": "git clean -f"}, "dirty")


def test_a_secret_is_neither_read_nor_searched(fresh):
    fresh.write("feature", {".env": "API_TOKEN=a(b9f8e7d6c5b4a39281706f5e4d3c2b1\n"})
    assert refusal(fresh, 1, "read", {"filePath": ".env"})
    assert refusal(fresh, 2, "grep", {"pattern": "token=a(b", "path": ".env", "literal": True, "caseSensitive": False})


def test_a_literal_search_is_no_regular_expression(box):
    given = {"pattern": "a.b(", "include": "*.py", "literal": True, "caseSensitive": False}
    call = event(box, "pre-tool", 2, tool_name="grep", tool_input=given).call
    assert (call.pattern, call.globs, call.ignores_case) == (r"a\.b\(", ["*.py"], True)


def test_input_of_another_shape_is_not_passed(box):
    assert "without being judged" in refusal(box, 1, "bash", {"cmd": "ls"})
    assert "without being judged" in refusal(box, 2, "write", {"content": "x"})


@pytest.mark.parametrize(
    ("result", "hook", "code"),
    [
        ({"metadata": {"exit": 0}, "output": "ok"}, "post-tool", 0),
        ({"metadata": {"exit": 2}, "output": "no"}, "post-tool-failure", 2),
        ({"metadata": {"exit": None}, "output": "timed out"}, "post-tool", None),
        ({"error": "No such folder"}, "post-tool-failure", None),
    ],
)
def test_how_a_command_went(box, result, hook, code):
    after = event(box, "post-tool", tool_name="bash", tool_input={"command": "make"}, result=result)
    assert (after.hook, after.outcome.exit_code) == (hook, code)


def test_a_subagent_belongs_to_its_parents_session(box):
    hooks = {hook: event(box, hook, **SUBAGENT).hook for hook in ("session-start", "user-prompt", "stop")}
    assert hooks == {"session-start": "subagent-start", "user-prompt": "", "stop": "subagent-stop"}
    caller = event(box, "pre-tool", **SUBAGENT).caller
    assert (caller.session, caller.agent, caller.agent_id) == ("ses_1", "general", "ses_2")


def test_a_resumed_session_is_told_its_memory_again(fresh):
    fresh.run(f"{KIT}/bin/harness memory add 'Always use tabs in shell scripts'", "feature")
    resumed = {"session": {"tokens": {"input": 1000}}}
    assert event(fresh, "session-start", **resumed).source == "resume"
    assert "Always use tabs" in send(fresh, "session-start", **resumed).out


def test_a_prompt_loses_only_the_quotes_that_opencode_adds():
    choose = random.Random(1).choices
    for _ in range(200):
        typed = "say " + "".join(choose('a "', k=8))
        assert as_typed('"' + typed.replace('"', '\\"') + '"') == typed
    assert as_typed('"a b" or "c"') == '"a b" or "c"'


@pytest.fixture(scope="module")
def installed():
    with Box() as box:
        box.env["HARNESS_WARM"] = "0"
        box.run(f"bash {KIT}/install.sh --opencode")
        box.shorten_corpus(".config/opencode")
        yield box


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        (f"echo > ~/{PLUGIN}", "deny"),
        (f"chmod 0 ~/{PLUGIN}", "deny"),
        ("mv ~/.config/opencode/plugins ~/old", "deny"),
        ("echo > ~/.config/opencode/harness/hooks/harness.sh", "deny"),
        ("""echo '{"plugins": ["-claude-harness"]}' > opencode.json""", "deny"),
        ("""echo '{"plugins": ["-claude*"]}' > docs/opencode.jsonc""", "deny"),
        ("""echo '{"plugins": ["-other"]}' > opencode.json""", "ask"),
        ("echo > ~/.config/opencode/plugins/other.js", "ask"),
        ("echo > .opencode/plugins/other.js", "ask"),
        ("echo > .opencode/commands/review.md", "pass"),
        (f"cat ~/{PLUGIN}", "pass"),
    ],
)
def test_the_registration_is_protected(installed, command, verdict):
    assert installed.verdict(command) == verdict


def test_the_doctor_names_the_silent_causes(installed):
    installed.write("dirty", {"opencode.json": '{"plugins": ["-claude-harness"]}', ".opencode/plugins/x.js": ""})
    report = installed.run("OPENCODE_PURE=1 ~/.local/bin/harness doctor || true", "dirty")
    assert "turns our plugin off" in report and "OPENCODE_PURE" in report and "x.js" in report


def test_the_rules_are_told_unless_version_1_has_read_them(fresh):
    client = client_named("opencode")

    def has_read(version):
        return client.has_read_process_rules(event(fresh, "session-start", version))

    fresh.write("home", {".claude/CLAUDE.md": "<!-- claude-harness:begin -->\n"})
    assert (has_read(1), has_read(2)) == (True, False)
    fresh.write("home", {".config/opencode/AGENTS.md": "Mine.\n"})
    assert not has_read(1)


ONE_CALL = """
import plugin from "./plugin.mjs"
const client = { session: { get: async () => ({}) }, tui: { showToast: async () => {} } }
const hooks = await plugin.server({ client, directory: "/no/such/folder" })
const call = { sessionID: "s", callID: "c", tool: "bash" }, system = []
await hooks["experimental.chat.system.transform"](call, { system })
const before = hooks["tool.execute.before"](call, { args: { command: "x".repeat(1e6) } })
console.log(await before.then(() => "ran", (error) => error.message), ...system)
"""


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
@pytest.mark.parametrize(
    ("launcher", "printed"),
    [
        (["/bin/sh", "-c", "echo BLOCKED >&2; exit 2"], "BLOCKED"),
        (["/bin/sh", "-c", 'test "$0" != pre-tool || exec sleep 5'], "BLOCKED: the guard did not answer in time"),
        (["/bin/bash", "/no/such/launcher"], "ran Show the user this notice: harness: the guard is OFF"),
        (["/no/such/bash"], "ran Show the user this notice: harness: the guard is OFF"),
        (["/bin/sh", "-c", "echo nonsense"], "ran Show the user this notice: harness: the guard is OFF"),
    ],
)
def test_the_plugin_blocks_on_a_deny_or_silence_and_never_on_a_missing_kit(tmp_path, launcher, printed):
    source = INSTALLER(client_named("opencode")).own_file(launcher, {})
    (tmp_path / "plugin.mjs").write_text(source.replace('"pre-tool": 30', '"pre-tool": 1'))
    (tmp_path / "call.mjs").write_text(ONE_CALL)
    done = subprocess.run(["node", "call.mjs"], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.startswith(printed)
