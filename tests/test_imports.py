"""The architecture: imports run one way, and an ordinary call imports next to nothing."""

import ast
import json
import subprocess
import sys

import pytest

from harness import quickjson
from support import KIT

LAYERS = ["shell", "workspace", "effects", "rules", "guard", "clients", "events", "cli"]
# Compiled into Python or as good as free. Anything else must earn its place here by a measurement.
ALLOWED = {"__future__", "_json", "_signal", "posix", "time", "marshal", "gc"}
PROBE = """
import sys
before = set(sys.modules)
sys.path.insert(0, sys.argv[1])
from harness import events
reply = events.handle("pre-tool", sys.argv[2].encode(), events.environment())
print(reply.code, *set(sys.modules) - before)
"""


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("harness"):
            yield from (f"{node.module}.{alias.name}".split(".")[1] for alias in node.names)


def test_imports_run_one_way():
    for path in (KIT / "harness").rglob("*.py"):
        part = path.relative_to(KIT / "harness").parts[0].replace(".py", "")
        if part in LAYERS:
            assert not set(imported_parts(path)) & set(LAYERS[LAYERS.index(part) + 1 :]), path


@pytest.mark.parametrize(
    ("tool", "given", "unwanted"),
    [
        ("Bash", {"command": "git status && go test ./... 2>&1 | grep -v ok | tail -5"}, "harness.rules.process"),
        ("Bash", {"command": 'git add src/app.py && git commit -m "$(cat <<E\nx\nE\n)"'}, "harness.workspace.git"),
        ("Edit", {"file_path": "src/app.py"}, "harness.shell"),
        ("Read", {"file_path": "src/app.py"}, "harness.shell"),
    ],
)
def test_what_a_passing_call_imports(fresh, tool, given, unwanted):
    argv = [sys.executable, "-I", "-S", "-c", PROBE, KIT, json.dumps({"tool_name": tool, "tool_input": given})]
    for _ in range(2):  # the first call may search for the plan
        output = subprocess.check_output(argv, cwd=fresh.path("feature"), env=fresh.env, text=True)
    code, *modules = output.split()
    assert code == "0"
    assert {name for name in modules if not name.startswith("harness")} <= ALLOWED
    assert unwanted not in modules


@pytest.mark.parametrize("value", [{"a": [1, 2.5, None, True], "é\n\ud83d": {"": '"\\'}}, [], "😀", -3])
def test_quick_json_agrees_with_json(value):
    assert quickjson._scan(json.dumps(value), 0)[0] == value
    assert json.loads(quickjson.dumps(value)) == value
