"""The shape of the package: every module has a floor, and only the per-call hooks are on the import diet."""

import ast
import re

import pytest

from harness.clients.registry import CLIENTS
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


# The modules outside `clients/` whose code or messages may name a client, and why a new client needs none of them.
NAME_A_CLIENT = {
    "the files in which users keep our settings, whichever client they use": (
        "config config.pages config.schema plans plans.branch workflow.roles workspace.instructions"
    ),
    "a program, a login or a file format like any other": (
        "guard.effects.programs.kit guard.effects.programs.processes guard.effects.programs.provisioning"
        " plans.markers workflow.release.versions workspace.secrets"
    ),
    "generated from the registry": "guard.effects.programs.kit_commands",
    "the rules' examples, and the place where they are judged": (
        "guard.rules.discards guard.rules.process guard.rules.secrets guard.rules.settings setup.corpus.sandbox"
    ),
    "Codex as the reviewer or the worker, which is a feature of its own": (
        "cli.commands cli.gate cli.work guard.rules.locations workflow.delegation workflow.delegation_marker"
        " workflow.gates workflow.second_opinion"
    ),
    "advice on Claude Code's sandbox or agents": "cli.failure workflow.isolation workflow.models",
}
# Our own name, CLAUDE.md and its templates, and a property in CSS are no client.
NO_CLIENT = r"claude[-_]harness|claude(\.[a-z-]+)?[._]md|cursor: ?(pointer|default|help)"


def names_a_client(source):
    """Whether one of its strings does, docstrings aside."""
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    text = "\n".join(str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings)
    return not set(CLIENTS).isdisjoint(re.findall("[a-z]+", re.sub(NO_CLIENT, "", text.lower())))


def test_only_the_clients_folder_names_a_client():
    outside = {module: path for module, path in MODULES.items() if not is_within(module, "clients")}
    naming = [module for module, path in outside.items() if names_a_client(path.read_text())]
    assert sorted(naming) == sorted(" ".join(NAME_A_CLIENT.values()).split())


def test_no_module_outside_imports_one_clients_folder():
    reaching = [
        f"{module} imports {target}"
        for module, path in MODULES.items()
        if not is_within(module, "clients")
        for target in imported(path.read_text(), path)
        if any(is_within(target, f"clients.{name}") for name in CLIENTS)
    ]
    assert reaching == []


@pytest.mark.parametrize(
    ("source", "does"),
    [
        ("env.get('CLAUDE_PROJECT_DIR')", True),
        ("path = f'{root}/.gemini/settings.json'", True),
        ("name == 'codex'", True),
        ("'''As Codex does.'''\nname = 'claude-harness, CLAUDE.md'", False),
    ],
)
def test_a_clients_name_is_noticed(source, does):
    assert names_a_client(source) == does


def test_no_variable_is_named_each():
    def has_one(path):
        return any(isinstance(node, ast.Name) and node.id == "each" for node in ast.walk(ast.parse(path.read_text())))

    assert [module for module, path in MODULES.items() if has_one(path)] == []
