"""An ordinary call imports next to nothing."""

import json
import random
import shlex
import subprocess

import pytest

from harness.base import quickjson
from harness.text import shell_quotes
from support.diet import is_on_the_diet

# Compiled into Python or as good as free. Anything else must earn its place here by a measurement.
ALLOWED = {"__future__", "_json", "_signal", "posix", "time", "marshal", "gc"}
JOURNAL = {"_blake2", "select"}  # a call that can change files has them hashed, and git asked
PROBE = """
import posix, sys
before = set(sys.modules)
sys.path.insert(0, sys.argv[1])
from harness.base import bundle
bundle.use(posix.open(bundle.PATH, 0))
from harness.hooks import dispatch, helper
reply = dispatch.handle(sys.argv[2], sys.argv[3].encode(), dispatch.environment())
print(reply.code, len(reply.out), *set(sys.modules) - before)
"""
REPLY = {"type": "assistant", "message": {"usage": {"input_tokens": 900}}}
TESTS = {"tool_name": "Bash", "tool_input": {"command": "go test ./..."}}
EDIT = {"tool_name": "Edit", "tool_input": {"file_path": "src/app.py", "old_string": "1", "new_string": "2"}}
ORDINARY = [
    ("pre-tool", TESTS),
    ("pre-tool", EDIT),
    ("post-tool", {**TESTS, "tool_response": {"stdout": "ok"}}),
    ("post-tool", {"tool_name": "Bash", "tool_input": {"command": "git status"}, "tool_response": {"stdout": ""}}),
    ("post-tool", {"tool_name": "Bash", "tool_input": {"command": "gh pr view 3"}, "tool_response": {"stdout": ""}}),
    ("post-tool", {**EDIT, "tool_response": {"originalFile": "x = 1"}}),
    ("post-tool-failure", {**TESTS, "error": "Exit code 1\nmain.go:3: undefined: basket"}),
    ("user-prompt", {"prompt": "Mend the checkout page"}),
]


def run_python(installed, script, *args):
    kit = installed.home / ".claude/harness"
    argv = [(kit / "pins").read_text().splitlines()[0], "-I", "-S", "-c", script, kit, *args]
    return subprocess.check_output(argv, cwd=installed.path("feature"), env=installed.env, text=True)


def loaded_by(installed, hook, fields):
    """The modules that a hook imports for a call that it has nothing to say about."""
    transcript = installed.path("tmp") / "session.jsonl"
    transcript.write_text(json.dumps(REPLY) + "\n")
    payload = {"session_id": "s", "tool_use_id": "t", "transcript_path": str(transcript), **fields}
    for _ in range(2):  # the first call may search for the plan, or make the project's folder
        output = run_python(installed, PROBE, hook, json.dumps(payload))
    code, length, *modules = output.split()
    assert (code, length) == ("0", "0")
    return set(modules)


def from_the_library(modules):
    return {name for name in modules if not name.startswith("harness")}


@pytest.mark.parametrize(
    ("tool", "given", "unwanted"),
    [
        ("Bash", {"command": "git status && go test ./... 2>&1 | grep -v ok | tail -5"}, "harness.guard.rules.process"),
        ("Bash", {"command": 'git add src/app.py && git commit -m "$(cat <<E\nx\nE\n)"'}, "harness.workspace.status"),
        ("Bash", {"command": "git switch -c topic"}, "harness.workspace.status"),
        ("Bash", {"command": "git push -u origin feature/login"}, "harness.workspace.status"),
        ("Edit", {"file_path": "src/app.py"}, "harness.guard.shell"),
        ("Edit", {"file_path": "src/app.py"}, "harness.config.schema"),
        ("Edit", {"file_path": "src/app.py"}, "harness.workspace.redactor"),
        ("Read", {"file_path": "src/app.py"}, "harness.guard.shell"),
    ],
)
def test_what_a_passing_call_imports(installed, tool, given, unwanted):
    modules = loaded_by(installed, "pre-tool", {"tool_name": tool, "tool_input": given})
    assert from_the_library(modules) <= ALLOWED | JOURNAL
    assert not {unwanted, "harness.guard.effects.programs.clouds"} & modules


@pytest.mark.parametrize("command", ["git status && git log | head", "cd src && grep -rn x . | sort", "gh pr view 3"])
def test_a_call_that_only_reads_loads_no_journal(installed, command):
    modules = loaded_by(installed, "pre-tool", {"tool_name": "Bash", "tool_input": {"command": command}})
    assert from_the_library(modules) <= ALLOWED
    assert not {"harness.undo.journal.calls", "harness.workspace.git"} & modules


def test_a_denied_edit_of_a_tracked_file_starts_no_git_and_keeps_to_the_diet(installed):
    payload = {"session_id": "s", "cwd": str(installed.path("main")), **EDIT}
    code, length, *modules = run_python(installed, PROBE, "pre-tool", json.dumps(payload)).split()
    assert (code, length) != ("0", "0") and "harness.guard.rules.protected" in modules
    assert from_the_library(modules) <= ALLOWED


def test_relative_imports_come_from_the_bundle_too(installed):
    (installed.home / ".claude/harness/harness/guard/effects/languages/inline/walker.py").write_text("raise SystemExit")
    payload = {"session_id": "s", "tool_name": "Bash", "tool_input": {"command": "python3 -c 'print(1)'"}}
    assert "harness.guard.effects.languages.inline.walker" in run_python(
        installed, PROBE, "pre-tool", json.dumps(payload)
    )


def test_our_quoting_agrees_with_shlex():
    pick, letters = random.Random(0), [*map(chr, range(128)), "é", "٣", *"aaaa''"]
    words = ["".join(pick.choices(letters, k=pick.randrange(4))) for _ in range(3000)]
    assert shell_quotes.join(words) == shlex.join(words)


@pytest.mark.parametrize(("hook", "fields"), ORDINARY)
def test_each_per_call_hook_keeps_to_the_diet(installed, hook, fields):
    modules = loaded_by(installed, hook, fields)
    assert from_the_library(modules) <= ALLOWED | JOURNAL
    ours = [name[len("harness.") :] for name in modules if name.startswith("harness.")]
    assert " ".join(sorted(name for name in ours if not is_on_the_diet(name))) == ""
    assert not {"clients.codex", "clients.copilot", "clients.cursor"} & set(ours)


@pytest.mark.parametrize("module", ["json", "typing", "dataclasses"])
def test_a_heavy_import_after_the_call_is_noticed(installed, module):
    record = installed.home / ".claude/harness/harness/memory/record.py"
    record.write_text(f"{record.read_text()}\nimport {module}\n")
    installed.rebuild_bundle()
    assert module in from_the_library(loaded_by(installed, "post-tool", TESTS)) - ALLOWED


@pytest.mark.parametrize("value", [{"a": [1, 2.5, None, True], "é\n\ud83d": {"": '"\\'}}, [], "😀", -3])
def test_quick_json_agrees_with_json(value):
    assert quickjson._scan(json.dumps(value), 0)[0] == value
    assert json.loads(quickjson.dumps(value)) == value
