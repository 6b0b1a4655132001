"""Copilot CLI's payloads, as 1.0.102 sends them, and those of VS Code's Local agent, as its documents give them."""

import json
import random

import pytest

from harness.clients import Event, client_named
from harness.clients.registry import sender_of
from harness.clients.stops import Stop
from harness.hooks.dispatch import handle

SESSION, HELPER = "fa3ebbde-fa0b-4e19-a3b3-43439a0251ae", "fe532e25-415f-47cd-aca6-8f882313c378"
CLI = {"session_id": SESSION, "timestamp": "2027-01-02T11:43:31.654Z"}
IN_SUBAGENT = {"session_id": HELPER, "agent_id": HELPER, "agent_type": "explore", "parent_agent_id": SESSION}
VS_CODE = {"tool_use_id": "tool-123", "transcript_path": "/storage/1/GitHub.copilot-chat/transcripts/1.jsonl"}
PATCH = "*** Begin Patch\n*** Add File: docs/new.md\n+# New\n*** Delete File: README.md\n*** End Patch\n"
FORCE = "git push -f origin main"


def send(box, hook, at="feature", **fields):
    """The answer, which is always JSON with exit code 0: any other code blocks the call and loses the reason."""
    folder = str(box.path(at))
    data = json.dumps({**CLI, "cwd": folder, **fields}).encode()
    reply = handle(hook, data, {**box.env, "PWD": folder, "CLAUDE_PROJECT_DIR": folder}, client="copilot")
    answer = json.loads(reply.out or "{}")
    assert (reply.code, reply.err, answer.get("systemMessage")) == (0, "", None)
    return answer


def decision(box, tool, given, at="feature", **fields):
    answer = send(box, "pre-tool", at, tool_name=tool, tool_input=given, **fields).get("hookSpecificOutput", {})
    return answer.get("permissionDecision", "pass"), answer.get("permissionDecisionReason", "")


def event(box, hook, **fields):
    return Event({**CLI, "cwd": str(box.path("feature")), **fields}, box.env, [], hook, "copilot")


def ran(text, **given):
    result = {"result_type": "success", "text_result_for_llm": text}
    return {"tool_name": "Bash", "tool_input": {"command": "make", **given}, "tool_result": result}


@pytest.mark.parametrize(
    ("tool", "given", "fields"),
    [
        ("Bash", {"command": "touch a.py", "description": "Touch"}, {}),
        ("Bash", {"command": "touch a.py", "mode": "async"}, IN_SUBAGENT),
        ("Write", {"path": "a.py", "file_text": ""}, {}),
        ("Edit", {"path": "README.md", "old_str": "Shop", "new_str": "Store"}, {}),
        ("Edit", {"command": "create", "path": "a.py", "file_text": ""}, {}),
        ("Edit", PATCH, {}),
        ("my-docs-write_file", {"path": "a.py", "content": ""}, {}),
        ("run_in_terminal", {"command": "touch a.py", "isBackground": False}, VS_CODE),
        ("send_to_terminal", {"id": "1", "command": "touch a.py"}, VS_CODE),
        ("create_and_run_task", {"task": {"type": "shell", "command": "touch", "args": ["a.py"]}}, VS_CODE),
        ("create_file", {"filePath": "a.py", "content": ""}, VS_CODE),
        ("replace_string_in_file", {"filePath": "README.md", "oldString": "Shop", "newString": "x"}, VS_CODE),
        ("multi_replace_string_in_file", {"replacements": [{"filePath": "README.md", "newString": "x"}]}, VS_CODE),
        ("insert_edit_into_file", {"filePath": "README.md", "code": "x"}, VS_CODE),
        ("edit_notebook_file", {"filePath": "a.ipynb", "newCode": "x", "editType": "edit"}, VS_CODE),
        ("apply_patch", {"input": PATCH, "explanation": "Tidy"}, VS_CODE),
        ("editFiles", {"files": ["README.md"]}, VS_CODE),
    ],
)
def test_each_way_to_write_is_blocked_on_main_only(fresh, tool, given, fields):
    verdict, reason = decision(fresh, tool, given, "main", **fields)
    assert verdict == "deny" and "BLOCKED [guard-main]" in reason
    assert decision(fresh, tool, given, **fields) == ("pass", "")


@pytest.mark.parametrize(
    ("tool", "given", "fields"),
    [
        ("Read", {"path": ".env"}, {}),
        ("Edit", {"command": "view", "path": ".env"}, {}),
        ("Grep", {"pattern": "=", "paths": [".env"], "output_mode": "content"}, {}),
        ("read_file", {"filePath": "{root}/.env", "startLine": 1, "endLine": 9}, VS_CODE),
        ("read_file", {"filePath": "file://{root}/%2Eenv"}, VS_CODE),
        ("grep_search", {"query": "=", "isRegexp": False, "includePattern": ".env"}, VS_CODE),
        ("grep_search", {"query": ".", "isRegexp": True, "includePattern": "**/.env*"}, VS_CODE),
    ],
)
def test_each_way_to_read_a_secret_is_stopped_as_in_claude_code(fresh, tool, given, fields):
    fresh.write("feature", {".env": "API_TOKEN=9f8e7d6c5b4a39281706f5e4\n"})
    given = json.loads(json.dumps(given).replace("{root}", str(fresh.path("feature"))))
    usual = fresh.judge("Read", {"file_path": ".env"}).verdict
    assert decision(fresh, tool, given, **fields)[0] == usual != "pass"


@pytest.mark.parametrize(
    ("tool", "given", "fields"),
    [
        ("Edit", {"command": "view", "path": "README.md"}, {}),
        ("Grep", {"pattern": "main"}, {}),
        ("sql", {"query": "DROP TABLE todos;", "description": "The session's own list"}, {}),
        ("read_bash", {"shellId": "1", "delay": 2}, {}),
        ("write_agent", {"agent_id": HELPER, "message": FORCE}, {}),
        ("github-mcp-server-search_code", {"query": "DROP TABLE users;"}, {}),
        ("memory", {"command": "create", "path": "/memories/a.md", "file_text": FORCE}, VS_CODE),
        ("grep_search", {"query": "main(", "isRegexp": False, "includePattern": "src/**"}, VS_CODE),
        ("list_dir", {"path": "src"}, VS_CODE),
    ],
)
def test_harmless_calls_pass_on_main(box, tool, given, fields):
    assert decision(box, tool, given, "main", **fields) == ("pass", "")


@pytest.mark.parametrize("tool", ["terminal-run_command", "my-docs-shell_command", "search-shell", "box-run-command"])
def test_a_servers_name_does_not_hide_its_command(box, tool):
    assert decision(box, tool, {"command": FORCE})[0] == "deny"


@pytest.mark.parametrize("fields", [{}, VS_CODE])
def test_an_ask_stays_an_ask(fresh, fields):
    verdict, reason = decision(fresh, "Bash", {"command": "echo x >> ~/.bashrc"}, **fields)
    assert verdict == "ask" and reason.startswith("ASK [R18]")


@pytest.mark.parametrize(
    ("text", "hook", "code"),
    [
        ("\n<shellId: 0 completed with exit code 0>", "post-tool", 0),
        ("no rule\n<shellId: 1 completed with exit code 2>", "post-tool-failure", 2),
        ("<shellId: 1 completed with exit code 0>\n<shellId: x completed with exit code 1>\n", "post-tool-failure", 1),
        ("<shellId: 1 completed with exit code 1>\n<shellId: 2 completed with exit code 0>", "post-tool", 0),
        ("<command started in background with shellId: x>", "post-tool", None),
        ("", "post-tool", None),
    ],
)
def test_only_the_last_line_tells_how_a_command_went(box, text, hook, code):
    after = event(box, "post-tool", **ran(text))
    assert (after.hook, after.outcome.exit_code) == (hook, code)


def test_a_failed_command_is_recorded_as_a_failure(fresh):
    send(fresh, "post-tool", **ran("make: *** No rule to make target 'x'.\n<shellId: 1 completed with exit code 2>"))
    (stream,) = fresh.home.glob(".harness/projects/*/events/tool-*.jsonl")
    assert stream.name == "tool-failures.jsonl" and "No rule to make target" in stream.read_text()


def test_a_subagent_belongs_to_its_session_and_is_not_the_user(fresh):
    call = event(fresh, "pre-tool", **IN_SUBAGENT)
    assert (call.caller.session, call.caller.agent_id, call.caller.agent) == (SESSION, HELPER, "explore")
    assert event(fresh, "user-prompt", prompt="Always use tabs.", **IN_SUBAGENT).hook == ""
    assert event(fresh, "stop", **IN_SUBAGENT).hook == ""
    start = {**IN_SUBAGENT, "sessionId": SESSION, "transcriptPath": "/s/events.jsonl"}
    del start["session_id"]
    started = Event(start, fresh.env, [], "subagent-start", "copilot")
    assert (started.caller.session, started.transcript_path) == (SESSION, "/s/events.jsonl")


def test_context_goes_where_each_reads_it(fresh):
    prompt = "From now on, always use tabs in this project."
    assert list(send(fresh, "user-prompt", prompt=prompt)) == ["additionalContext"]
    nested = send(fresh, "user-prompt", prompt=prompt, transcript_path=VS_CODE["transcript_path"])
    assert "memory add" in nested["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize(
    ("fields", "title"),
    [({}, "Copilot"), ({"transcript_path": "/s/1/events.jsonl"}, "Copilot"), (VS_CODE, "VS Code")],
)
@pytest.mark.parametrize("named", ["copilot", "claude"])
def test_who_sent_it(fields, title, named):
    assert sender_of({**CLI, **fields}, named).title == title


@pytest.mark.parametrize(
    ("record", "tokens"),
    [
        ({"type": "session.usage_record", "data": {"usage": {"inputTokens": 7, "maxPromptTokens": 9}}}, (7, 9)),
        ({"type": "session.usage_record", "agentId": HELPER, "data": {"usage": {"inputTokens": 7}}}, None),
        ({"type": "session.compaction_complete", "data": {"success": True}}, (0, 0)),
        ({"type": "session.compaction_complete", "data": {"success": False}}, None),
        ({"type": "user.message", "data": {}}, None),
    ],
)
def test_the_tokens_in_use(record, tokens):
    assert client_named("copilot").tokens_in(json.dumps(record).encode()) == tokens


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("rm ~/.copilot/hooks/harness.json", "deny"),
        ("""echo '{"version": 2}' > ~/.copilot/hooks/harness.json""", "deny"),
        ("mv ~/.copilot/hooks ~/hooks", "deny"),
        ("chmod 0 ~/.copilot/hooks", "deny"),
        ("rm -r ~/.copilot", "deny"),
        ("echo > ~/.copilot/harness/pins", "deny"),
        ("""echo '{"disableAllHooks": true}' > ~/.copilot/settings.json""", "deny"),
        ("""echo '{"disabledHooks": ["ab12"]}' > ~/.copilot/settings.json""", "deny"),
        ("""echo '{"disableAllHooks": true}' > .github/copilot/settings.json""", "deny"),
        ("""echo '{"disableAllHooks": true}' > .github/copilot/settings.local.json""", "deny"),
        ("""echo '{"disableAllHooks": true}' > .claude/settings.json""", "deny"),
        ("""echo '{"chat.useHooks": false}' > .vscode/settings.json""", "deny"),
        ("""echo '{"chat.hookFilesLocations": {"~/.copilot/hooks": false}}' > .vscode/settings.json""", "deny"),
        ("""echo '{"model": "gpt-5.4"}' > ~/.copilot/settings.json""", "ask"),
        ("echo {} > ~/.copilot/hooks/mine.json", "ask"),
        ("echo {} > ~/.copilot/mcp-config.json", "ask"),
        ("echo {} > .github/hooks/lint.json", "ask"),
        ("""echo '{"editor.tabSize": 2}' > .vscode/settings.json""", "pass"),
        ("echo Hello > .github/copilot-instructions.md", "pass"),
        ("echo x > src/hooks/harness.json", "pass"),
        (f"echo Plan > ~/.copilot/session-state/{SESSION}/plan.md", "pass"),
    ],
)
def test_the_registration_is_protected(fresh, command, verdict):
    fresh.write("home/.copilot", {"harness/for-copilot": "", "harness/pins": "", "hooks/harness.json": "{}"})
    assert decision(fresh, "Bash", {"command": command})[0] == verdict


@pytest.mark.parametrize("path", [".vscode/settings.json", ".gemini/settings.json"])
def test_settings_too_deep_to_read_hide_no_switch(fresh, path):
    deep = "[" * 200_000 + "]" * 200_000
    for before, after in ("1", deep), (deep, "1"):
        fresh.write("feature", {path: f'{{"a": {before}}}'})
        content = f'{{"a": {after}, "chat.useHooks": false, "hooksConfig": {{"enabled": false}}}}'
        outcome = fresh.judge("Write", {"file_path": path, "content": content})
        assert outcome.verdict == "deny" and "too deeply nested" in outcome.message


def test_a_switch_that_the_user_set_does_not_lock_the_file(fresh):
    fresh.write("feature", {".vscode/settings.json": '// Mine\n{"chat.useHooks": false, "a": 1,}'})
    assert decision(fresh, "Edit", {"path": ".vscode/settings.json", "old_str": "1", "new_str": "2"})[0] == "pass"
    fresh.write("feature", {".vscode/settings.json": '// Mine\n{"chat.useHooks": true, "a": 1,}'})
    edit = {"path": ".vscode/settings.json", "old_str": "true", "new_str": "false"}
    assert decision(fresh, "Edit", edit)[0] == "deny"


@pytest.mark.parametrize(("text", "is_approved"), [("Plan approved! Exited", True), ("Plan not approved.", False)])
def test_only_the_results_text_tells_that_a_plan_was_approved(box, text, is_approved):
    call = {**ran(text), "tool_name": "exit_plan_mode", "tool_input": {"summary": "Do it"}}
    assert event(box, "post-tool", **call).outcome.approved_plan is is_approved


def test_a_warning_is_a_progress_line_but_never_stands_before_a_decision(box):
    after = event(box, "post-tool", **ran(""))
    after.warnings.append("No undo.")
    after.tell("A fix.")
    shown, told = map(json.loads, after.caller.client.reply(after, "PostToolUse").out.splitlines())
    assert (shown["type"], shown["message"], told) == ("progress", "No undo.", {"additionalContext": "A fix."})
    after.stops = [Stop("ask", "R15", "deploy", "It would deploy.")]
    answer = json.loads(after.caller.client.reply(after, "PreToolUse").out)
    assert answer["permissionDecision"] == "ask" and answer["permissionDecisionReason"].endswith("\nNo undo.")


def test_a_file_given_as_a_uri_is_judged(box):
    step = {"filePath": (box.path("main") / "README.md").as_uri(), "oldString": "Shop", "newString": "Store"}
    assert decision(box, "replace_string_in_file", step, **VS_CODE)[0] == "deny"
    assert decision(box, "multi_replace_string_in_file", {"replacements": [step]}, **VS_CODE)[0] == "deny"


def test_no_shape_of_input_breaks_the_translation(box):
    tools = "Bash Edit a-b run_in_terminal grep_search read_file editFiles create_and_run_task exit_plan_mode".split()
    keys = "command mode filePath files task query includePattern replacements text_result_for_llm".split()
    values = [None, 0, True, "", "file://[", "**", [], [None, "x"], {}, {"command": []}]
    rng = random.Random(23)
    for _ in range(500):
        given = rng.choice([{key: rng.choice(values) for key in rng.sample(keys, 4)}] * 3 + [rng.choice(values)])
        fields = {"tool_name": rng.choice(tools), "tool_input": given, "tool_result": given}
        after = event(box, "post-tool", **fields, **rng.choice([{}, VS_CODE]))
        assert after.call.tool and after.outcome.exit_code is None
