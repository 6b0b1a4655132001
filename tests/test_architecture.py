"""The shape of the package: every module has a floor, and only the per-call hooks are on the import diet."""

import ast
import re

import pytest

from support import KIT
from support.diet import diet, is_on_the_diet

PACKAGE = KIT / "harness"
# From the top down. A module imports from its own part, and from the floors below.
FLOORS = [
    ["__main__"],
    ["cli"],
    ["hooks"],
    ["setup"],
    ["workflow"],
    ["memory", "sessions", "retro"],
    ["undo"],
    ["guard"],
    ["guard.rules"],
    ["guard.effects"],
    ["guard.shell"],
    ["clients"],
    ["plans"],
    ["workspace"],
    ["config"],
    ["text"],
    ["formats"],
    ["base"],
    ["__init__"],
]
LEVELS = {part: level for level, floor in enumerate(FLOORS) for part in floor}
FEATURES = ("setup", "workflow", "memory", "sessions", "retro", "undo")
# What other features may import besides an `__init__.py`, which for memory is on the import diet.
OPEN_MODULES = ("memory.pages", "retro.labels")


def module_name(path):
    parts = path.relative_to(PACKAGE).with_suffix("").parts
    return ".".join(parts[:-1] if parts[-1] == "__init__" and len(parts) > 1 else parts)


MODULES = {module_name(path): path for path in PACKAGE.rglob("*.py")}


def is_within(module, part):
    return f"{module}.".startswith(f"{part}.")


def part_of(module):
    """A module that is in no part has no floor, and fails here."""
    return max((part for part in LEVELS if is_within(module, part)), key=len)


def named_modules(node, path):
    """The dotted names that an import statement asks for."""
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    package = path.relative_to(KIT).parts[: -node.level] if node.level else ()
    return [".".join(filter(None, [*package, node.module, alias.name])) for alias in node.names]


def imported(source, path):
    """The package's modules that a source imports anywhere: in functions, for types alone, or by name in a string."""
    for node in ast.walk(ast.parse(source)):
        names = named_modules(node, path) if isinstance(node, (ast.Import, ast.ImportFrom)) else []
        if isinstance(node, ast.Constant) and str(node.value).partition(":")[0][len("harness.") :] in MODULES:
            names = [node.value.partition(":")[0]]
        for name in names:
            if is_within(name, "harness"):
                own = name[len("harness.") :]
                yield next(module for module in (own, own.rpartition(".")[0], "__init__") if module in MODULES)


def breaches(module, source):
    """What the module imports from above, or from inside a neighbour on its own floor."""
    own = part_of(module)
    for target in imported(source, MODULES[module]):
        other = part_of(target)
        if LEVELS[other] < LEVELS[own] or (LEVELS[other] == LEVELS[own] and other not in (own, target)):
            yield f"{module} imports {target}"


def test_imports_run_down():
    assert [breach for module, path in MODULES.items() for breach in breaches(module, path.read_text())] == []


@pytest.mark.parametrize(
    ("module", "source"),
    [
        ("base.store", "def late():\n    from harness.guard import verdict"),
        ("config", "if TYPE_CHECKING:\n    from harness.guard.rules.model import Rule"),
        ("guard.effects", "import harness.guard.rules"),
        ("memory", "from ..sessions.save import Save"),
        ("text.redact", "HANDLER = 'harness.hooks.dispatch:handle'"),
    ],
)
def test_a_breach_is_noticed(module, source):
    assert list(breaches(module, source))


def test_a_feature_uses_another_only_through_its_front_door():
    """That holds across floors too. Only the CLI and the hooks reach inside."""
    inside = [
        f"{module} imports {target}"
        for module, path in MODULES.items()
        if part_of(module) in FEATURES
        for target in imported(path.read_text(), path)
        if part_of(target) in FEATURES and part_of(target) != part_of(module)
        if target not in (*FEATURES, *OPEN_MODULES)
    ]
    assert inside == []


def test_the_top_of_the_package_stays_small():
    assert len({module.partition(".")[0] for module in MODULES}) <= 18


def test_the_list_of_per_call_modules_names_only_modules():
    assert [name for name in diet() if name.replace(".*", "") not in MODULES] == []


def test_outside_the_per_call_hooks_imports_stand_at_the_top():
    lazy = []
    for module, path in MODULES.items():
        tree = ast.parse(path.read_text())
        functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
        has_late_import = any(isinstance(node, (ast.Import, ast.ImportFrom)) for f in functions for node in ast.walk(f))
        if (has_late_import or "TYPE_CHECKING = False" in path.read_text()) and not is_on_the_diet(module):
            lazy.append(module)
    assert lazy == []


def modules_with(pattern):
    return sorted(module for module, path in MODULES.items() if re.search(pattern, path.read_text()))


@pytest.mark.parametrize(
    ("pattern", "module"),
    [
        (r"\\ufeff|utf.8.sig", "base.disk"),
        (r"(?m)^ *(import|from) subprocess", "base.processes"),
        (r"fcntl\.(flock|lockf)", "base.lock"),
        (r"O_EXCL", "base.draft"),
        (r'git\("status"', "workspace.status"),
        (r"def one_line", "text.display"),
    ],
)
def test_plumbing_has_one_home(pattern, module):
    assert modules_with(pattern) == [module]
