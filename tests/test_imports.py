"""The architecture: imports run one way, and an ordinary call imports next to nothing."""

import ast
import json
import subprocess

import pytest

from harness.base import quickjson
from support import KIT

LAYERS = ["shell", "workspace", "effects", "rules", "guard", "clients", "events", "cli"]
# Packages that any feature may build on. Every other package that is not a layer is a feature.
SHARED = ["config", "consent", "plans", "corpus"]
# The doctor examines what the installer wrote, and the plugin and the Python package are other ways to install.
BUILT_ON = {("doctor", "install"), ("plugin", "install"), ("packaged", "install")}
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


def imports(path):
    """Each name that the file takes from the package, as its parts after `harness`."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            level = getattr(node, "level", 0)
            start = [*path.relative_to(KIT).parts[:-level], getattr(node, "module", "")]
            for alias in node.names:
                top, *parts = ".".join(filter(None, [*start, alias.name])).split(".")
                if top == "harness" and parts:
                    yield parts


def sources():
    for path in (KIT / "harness").rglob("*.py"):
        yield path.relative_to(KIT / "harness").parts[0].replace(".py", ""), path


def test_imports_run_one_way():
    for part, path in sources():
        if part in LAYERS:
            assert not {parts[0] for parts in imports(path)} & set(LAYERS[LAYERS.index(part) + 1 :]), path


def test_a_feature_is_used_only_through_its_front_door():
    """Another feature gets what its `__init__.py` defines. The layers and the shared modules get nothing."""
    features = {path.parent.name for path in (KIT / "harness").glob("*/__init__.py")} - {*LAYERS, *SHARED}
    breaches = []
    for part, path in sources():
        for feature, *inner in imports(path):
            if feature in features and part not in (feature, "cli", "events") and (part, feature) not in BUILT_ON:
                is_module = inner and any(
                    (KIT / "harness" / feature / (inner[0] + end)).exists() for end in ("", ".py")
                )
                if is_module or part not in features:
                    breaches.append(f"{path.relative_to(KIT)} imports {'.'.join([feature, *inner])}")
    assert breaches == []


def test_only_the_entry_points_use_the_cli():
    assert {part for part, path in sources() if any(parts[0] == "cli" for parts in imports(path))} == {
        "cli",
        "__main__",
    }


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
