"""Scaffolders, code generators and version bumpers. Those with other work too use `generates` in their own table."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.programs import program
from harness.guard.effects.programs.table import generates, tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.options import Options
    from harness.guard.effects.programs.table import Table

EMPTY_THE_FOLDER = {"create-vite": "--overwrite", "create-vue": "--force"}


def starts_project(call: Invocation, options: Options, rest: list[str]) -> None:
    """The meaning of a command that makes a project in the folder that its first operand names."""
    for folder in rest[:1]:
        if options.has(EMPTY_THE_FOLDER.get(call.name, "")) and call.kind(folder) == disk.FOLDER:
            for name in call.files.entries(call.path(folder)):
                if name != ".git":
                    call.delete(f"{folder}/{name}", recursive=True)
        call.write(folder, "touch", tree=True)
    call.opaque()


def adds_code(call: Invocation, options: Options, rest: list[str]) -> None:
    """The meaning of a command that adds source files: below src/, if there is one."""
    call.enter(options.value("-c --cwd", ".") if call.name.startswith("shadcn") else ".")
    call.write("src" if call.kind("src") else ".", "touch", tree=True)
    call.opaque()


@program("tsc:--init")
def tsc_init(call: Invocation) -> None:
    """Write tsconfig.json, unless there is one: tsc refuses to replace it."""
    if not call.kind("tsconfig.json"):
        call.by = "tsc --init"
        call.write("tsconfig.json")


tool(
    __name__,
    "create-vite create-next-app create-react-app create-vue create-expo create-expo-app create-t3-app",
    {"": starts_project},
    "-t -e --template --example --example-path --import-alias --scripts-version",
    "-h --version",  # none has a dry run, and some ignore options that they do not know
)
# Programs, their table, and the options that take a value.
TOOLS: dict[str, tuple[Table, str]] = {
    "create-astro": ({"": starts_project}, "--template --ref --add"),
    "ng nest": ({"generate|g|add": adds_code, "update *": generates}, ""),
    "shadcn shadcn-ui": ({"add|init !--diff !--view": adds_code}, "-c --cwd"),
    "expo": ({"install !--check": generates}, ""),
    "ncu npm-check-updates": ({"-u|-i|--upgrade|--interactive !-g|--global": generates}, ""),
    "bump2version bumpversion": ({"... major|minor|patch !-n": generates}, ""),
    "bump-my-version": ({"bump|replace !-n": generates}, ""),
}
OWN_DRY_RUNS = {"ng nest": "-d"}
for names, (table, valued) in TOOLS.items():
    tool(__name__, names, table, valued, f"-h --version --dry-run --dryRun {OWN_DRY_RUNS.get(names, '')}")
