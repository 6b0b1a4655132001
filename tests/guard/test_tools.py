"""Tools other than Bash, other clients' payloads, and inputs of an unknown shape."""

import json
import re

import pytest

from harness.clients.harmless import HARMLESS_TOOLS
from harness.clients.tools import JUDGED
from harness.hooks.dispatch import handle
from support import KIT

PATCH = "*** Begin Patch\n*** Add File: src/new.py\n+x = 1\n*** End Patch\n"
DIFF = "--- a/README.md\n+++ b/README.md\n@@ -1 +1 @@\n-# Shop\n+# Store\n"
FORCE = "git push -f origin main"
CURSOR = {"cursor_version": "2.0", "conversation_id": "c1", "hook_event_name": "preToolUse", "cwd": ""}
WORKTREE = "main/.claude/worktrees/fix"


def verdict(box, tool, given, at="feature", **fields):
    outcome = box.judge(tool, given, at, **fields)
    assert not outcome.warning
    return outcome.verdict


def reply(box, **payload):
    return handle("pre-tool", json.dumps(payload).encode(), {**box.env, "PWD": str(box.home)})


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Bash", {}),
        ("Bash", {"command": ["rm", "-rf", "src"]}),
        ("Bash", {"cmd": "ls"}),
        ("Bash", "ls"),
        ("Shell", {"command": "ls", "working_directory": ["src"]}),
        ("Write", {"filename": "a", "content": ""}),
        ("Edit", "some other format"),
        ("Read", {"file_path": ["a"]}),
        ("Delete", {}),
        ("Grep", {"pattern": "a", "glob": [".env"], "output_mode": "content"}),
        ("apply_patch", {"command": DIFF}),
        ("ExitWorktree", {"action": "purge"}),
    ],
)
def test_a_known_tool_with_an_unknown_shape_asks(box, tool, given):
    outcome = box.judge(tool, given)
    assert (outcome.verdict, "the guard finds no" in outcome.message) == ("ask", True)


@pytest.mark.parametrize(
    ("tool", "given", "expected"),
    [
        ("run_in_terminal", {"command": FORCE}, "deny"),
        ("run_in_terminal", {"command": "git status"}, "pass"),
        ("run_shell_command", {"command": "touch a", "dir_path": "{feature}"}, "pass"),
        ("run_shell_command", {"command": FORCE, "dir_path": "/no/such/folder"}, "deny"),
        ("local_shell", {"command": ["bash", "-lc", FORCE]}, "deny"),
        ("write_stdin", {"chars": "touch a\n"}, "deny"),
        ("patcher", PATCH, "deny"),
        ("patcher", {"patchText": PATCH}, "deny"),
        ("create_file", {"filePath": "a", "content": ""}, "deny"),
        ("Monitor", {"ws": {"url": "wss://example.com"}}, "pass"),
        ("Write", {"content": "a"}, "pass"),
        ("Agent", {"prompt": FORCE}, "pass"),
        ("Novel", {"note": FORCE}, "pass"),
        ("sql", {"query": "DELETE FROM todos"}, "pass"),
        ("Artifact", {"file_path": "{feature}/.env"}, "deny"),
        ("Artifact", {"file_path": "README.md"}, "pass"),
        ("Grep", {"pattern": "KEY", "paths": ["src", "{feature}/.env"], "output_mode": "content"}, "ask"),
        ("Grep", {"pattern": "KEY", "paths": ["src", "docs"], "output_mode": "content"}, "pass"),
        ("MCP:execute_command", json.dumps({"command": FORCE}), "deny"),
        ("db-execute_sql", {"query": "DROP TABLE users"}, "ask"),
        ("mcp__hub__call_tool", {"name": "shell", "arguments": {"command": FORCE}}, "deny"),
        ("mcp__hub__call_tool", {"name": "search_docs", "arguments": {"command": FORCE}}, "pass"),
        ("mcp__shell__batch", {"commands": [{"command": "ls"}, {"command": FORCE}]}, "deny"),
        ("mcp__ci__run_lint", {"command": FORCE}, "deny"),
        ("mcp__box__run_code", {"language": "bash", "code": FORCE}, "pass"),
        ("mcp__local__run_code", {"language": "bash", "code": FORCE}, "deny"),
        ("mcp__fs__write_file", {"path": "a", "content": ""}, "deny"),
        ("mcp__fs__edit_file", {"path": "README.md", "edits": [{"oldText": "a", "newText": "b"}]}, "deny"),
        ("mcp__fs__move_file", {"source": "README.md", "destination": "b.md"}, "deny"),
        ("mcp__fs__delete_file", {"path": "README.md"}, "deny"),
        ("mcp__fs__read_multiple_files", {"paths": ["README.md", "{feature}/.env"]}, "ask"),
        ("mcp__fs__get_file_info", {"path": "{feature}/.env"}, "pass"),
        ("mcp__fs__list_directory", {"path": "."}, "pass"),
        ("mcp__code__find_and_replace", {"file_path": "README.md", "old_string": "a", "new_string": "b"}, "deny"),
        ("mcp__code__apply_diff", {"diff": DIFF}, "deny"),
        ("mcp__code__review", {"diff": DIFF}, "pass"),
        ("mcp__forge__create_or_update_file", {"owner": "o", "repo": "r", "path": "a", "content": ""}, "pass"),
        ("mcp__obsidian__write_file", {"path": "a.md", "content": ""}, "pass"),
        ("mcp__wiki__update_page", {"path": "guides/start", "content": ""}, "pass"),
    ],
)
def test_other_tools_on_main(box, tool, given, expected):
    assert verdict(box, tool, given, "main") == expected


def test_input_nested_past_the_limit_asks(box):
    given = {"command": "ls"}
    for _ in range(20):
        given = {"params": given}
    assert verdict(box, "mcp__hub__call", given) == "ask"


@pytest.mark.parametrize(
    ("tool", "given", "rule"),
    [
        ("Shell", {"command": "touch a"}, "guard-main"),
        ("Shell", {"command": "touch a", "working_directory": "../feature"}, ""),
        ("Shell", {"command": "touch a", "cwd": "src"}, "guard-main"),
        ("Shell", {"command": FORCE, "cwd": "missing"}, "R06"),
        ("Shell", {"command": "git status", "cwd": ""}, ""),
        ("Shell", {"command": "sudo ls"}, "R01"),
        ("Write", {"file_path": "a", "content": ""}, "guard-main"),
        ("Delete", {"file_path": "README.md"}, "guard-main"),
        ("Delete", {"path": "../feature/README.md"}, ""),
        ("Grep", {"pattern": "KEY", "file_path": "../feature/.env"}, "R09"),
    ],
)
def test_cursor_is_judged_in_its_workspace_and_never_asked(box, tool, given, rule):
    answer = reply(box, **CURSOR, workspace_roots=[str(box.path("main"))], tool_name=tool, tool_input=given)
    assert (answer.code, bool(answer.out)) == (0, bool(rule))
    assert f"BLOCKED [{rule}]" in answer.out or not rule
    assert ("allow R01" in answer.out and "Cursor cannot ask" in answer.out) == (rule == "R01")


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Edit", PATCH),
        ("Edit", {"path": "README.md", "old_str": "Shop", "new_str": "Store"}),
        ("Write", {"path": "a", "file_text": ""}),
    ],
)
def test_copilot_gets_the_reason_on_stdout(box, tool, given):
    call = {"timestamp": "2026-01-01T00:00:00Z", "tool_name": tool, "tool_input": given}
    answer = json.loads(reply(box, **call, cwd=str(box.path("main"))).out)
    assert (answer["permissionDecision"], "BLOCKED [guard-main]" in answer["permissionDecisionReason"]) == (
        "deny",
        True,
    )
    assert reply(box, **call, cwd=str(box.path("feature"))).out == ""


@pytest.mark.parametrize(
    "command",
    [
        "bash",
        "cd src && exec zsh -l",
        "env A=1 python3",
        "python3 -i a.py",
        "node",
        "sqlite3 a.db",
        "ssh web",
        "ssh -B eth0 -I token.so -P tag -w 0:0 web",
    ],
)
def test_codex_may_not_open_a_prompt(box, command):
    outcome = box.bash(command, turn_id="1")
    assert (outcome.verdict, "typed input" in outcome.message) == ("deny", True)
    assert box.verdict(command) == "pass"  # Claude Code cannot type into it


@pytest.mark.parametrize(
    "command",
    [
        "bash -lc ls",
        "python3 -m pytest -i",
        "python3 --version",
        "python3 - <<E\nprint(1)\nE",
        "echo ls | sh",
        "node --test",
        "command -v bash",
        "sqlite3 a.db .tables",
        "psql -c 'select 1' shop",
        "ssh web uptime",
    ],
)
def test_codex_may_give_a_program_its_work(box, command):
    assert box.verdict(command, turn_id="1") == "pass"


@pytest.mark.parametrize(
    ("work", "given", "expected"),
    [
        ("true", {"action": "remove", "discard_changes": True}, "pass"),
        ("echo rows > shop.db", {"action": "remove"}, "ask"),
        ("echo rows > shop.db", {"action": "keep"}, "pass"),
        ("mkdir -p node_modules/a && touch node_modules/a/index.js", {"action": "remove"}, "pass"),
        ("echo x > notes.md", {"action": "remove"}, "pass"),  # the client refuses by itself
        ("echo x > notes.md", {"action": "remove", "discard_changes": True}, "ask"),
        ("echo x > a.md && git add a.md && git commit -qm a", {"action": "remove", "discard_changes": True}, "ask"),
    ],
)
def test_exit_worktree(fresh, work, given, expected):
    fresh.run("echo '*.db' >> .git/info/exclude; git worktree add -qb worktree-fix .claude/worktrees/fix", "main")
    fresh.run(work, WORKTREE)
    assert verdict(fresh, "ExitWorktree", given, WORKTREE + "/src") == expected
    assert verdict(fresh, "ExitWorktree", given, "main") == "pass"
    fresh.run("git worktree lock --reason 'claude session fix' .claude/worktrees/fix", "main")
    assert verdict(fresh, "ExitWorktree", given, "main") == expected


def test_the_matcher_leaves_out_only_harmless_tools():
    hooks = json.loads((KIT / "hooks/settings.hooks.json").read_text())["hooks"]
    matcher = hooks["PreToolUse"][0]["matcher"]
    (after,) = {hooks[event][0]["matcher"] for event in ("PostToolUse", "PostToolUseFailure")}
    assert after == matcher.replace("Read|Grep|^", "^(?!Read$)(?!Grep$)")
    left_out = set(re.findall(r"\(\?!(\w+)\$\)", matcher))
    assert left_out and left_out <= HARMLESS_TOOLS and HARMLESS_TOOLS.isdisjoint(JUDGED)
    assert not any(re.search(matcher, tool) for tool in left_out)
    assert all(re.fullmatch(matcher, tool) for tool in [*JUDGED, "ExitPlanMode", "MCP:run", "AgentShell"])
