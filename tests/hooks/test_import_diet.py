"""An ordinary call imports next to nothing."""

import json
import subprocess

import pytest

from harness.base import quickjson

# Compiled into Python or as good as free. Anything else must earn its place here by a measurement.
ALLOWED = {"__future__", "_json", "_signal", "posix", "time", "marshal", "gc"}
PROBE = """
import posix, sys
before = set(sys.modules)
sys.path.insert(0, sys.argv[1])
from harness.base import bundle
bundle.use(posix.open(bundle.PATH, 0))
from harness.hooks import dispatch as events
reply = events.handle("pre-tool", sys.argv[2].encode(), events.environment())
print(reply.code, *set(sys.modules) - before)
"""


@pytest.mark.parametrize(
    ("tool", "given", "unwanted"),
    [
        ("Bash", {"command": "git status && go test ./... 2>&1 | grep -v ok | tail -5"}, "harness.guard.rules.process"),
        ("Bash", {"command": 'git add src/app.py && git commit -m "$(cat <<E\nx\nE\n)"'}, "harness.workspace.git"),
        ("Edit", {"file_path": "src/app.py"}, "harness.guard.shell"),
        ("Read", {"file_path": "src/app.py"}, "harness.guard.shell"),
    ],
)
def test_what_a_passing_call_imports(installed, tool, given, unwanted):
    kit = installed.home / ".claude/harness"
    python = (kit / "pins").read_text().splitlines()[0]
    argv = [python, "-I", "-S", "-c", PROBE, kit, json.dumps({"tool_name": tool, "tool_input": given})]
    for _ in range(2):  # the first call may search for the plan
        output = subprocess.check_output(argv, cwd=installed.path("feature"), env=installed.env, text=True)
    code, *modules = output.split()
    assert code == "0"
    assert {name for name in modules if not name.startswith("harness")} <= ALLOWED
    assert not {unwanted, "harness.guard.effects.programs.clouds"} & set(modules)


@pytest.mark.parametrize("value", [{"a": [1, 2.5, None, True], "é\n\ud83d": {"": '"\\'}}, [], "😀", -3])
def test_quick_json_agrees_with_json(value):
    assert quickjson._scan(json.dumps(value), 0)[0] == value
    assert json.loads(quickjson.dumps(value)) == value
