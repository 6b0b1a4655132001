"""The scripts and workspaces of a package.json."""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import matches
from harness.base.quickjson import table
from harness.guard.effects.languages.tasks import read, read_json, run_task, strings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation


def script_names(call: Invocation, file: str) -> list[str]:
    return list(table(read_json(call, file), "scripts"))


def run_scripts(call: Invocation, file: str, names: str) -> None:
    """Run the package's own life-cycle scripts, as far as it has them."""
    for name in script_names(call, file):
        if name in names.split():
            run_script(call, file, name, [], hooks=False)


def run_script(call: Invocation, file: str, name: str, args: list[str], hooks: bool = True) -> bool:
    """Run a script and, with `hooks`, its pre and post scripts. False if the package has no such script."""
    package = read_json(call, file)
    scripts = table(package, "scripts")
    if not strings(scripts.get(name)):
        return False
    facts = {**package, **{f"config_{key}": value for key, value in table(package, "config").items()}}
    env = {f"npm_package_{key}": value for key, value in facts.items() if isinstance(value, str)}
    env.update(INIT_CWD=call.site.cwd, npm_execpath="npm")
    for entry in (["pre" + name], [name, *args], ["post" + name]) if hooks else ([name, *args],):
        if lines := strings(scripts.get(entry[0])):
            run_task(call, file, entry, lines, disk.parent(file), env)
    return True


def workspace_root(call: Invocation) -> tuple[str, list[str]]:
    """The folder of the monorepo, and the patterns of its packages."""
    if listing := call.nearest("pnpm-workspace.yaml"):
        from harness.guard.effects.languages.tasks import lenient

        return disk.parent(listing), strings(table(lenient.yaml(read(call, listing))).get("packages"))
    folder = call.path(".")
    while True:
        given = read_json(call, folder + "/package.json").get("workspaces")
        if given or folder == "/" or call.kind(folder + "/.git"):
            return folder, strings(given) or strings(table(given).get("packages"))
        folder = disk.parent(folder)


def workspaces(call: Invocation, filters: list[str]) -> list[str]:
    """The manifests of the packages that the filters pick by name or path; with none, of all."""
    excluded = [given for given in filters if given.startswith("!")]
    wanted = [given for given in filters if not given.startswith("!")] or ["*"]
    return [
        file for file in _manifests(call) if _any_picks(call, wanted, file) and not _any_picks(call, excluded, file)
    ]


def _manifests(call: Invocation) -> list[str]:
    """The package.json of each package in the monorepo."""
    from harness.guard.effects.globs import expand_glob

    root, patterns = workspace_root(call)
    found: dict[str, None] = {}
    for pattern in patterns:
        wanted = pattern.lstrip("!").rstrip("/") + "/package.json"
        for name in expand_glob(call.files, call.site.at(root), wanted, wanted):
            file = call.path(disk.join(root, name))
            if pattern.startswith("!"):
                found.pop(file, None)
            elif "node_modules/" not in name and call.kind(file):
                found[file] = None
    return list(found)


def _any_picks(call: Invocation, filters: list[str], file: str) -> bool:
    return any(_picks(call, given, file) for given in filters)


def _picks(call: Invocation, given: str, file: str) -> bool:
    given = given.lstrip("!").replace("...", "").strip("^{}")
    name = "".join(strings(read_json(call, file).get("name")))
    folder = disk.normal(disk.join(call.path("."), given))
    by_name = matches(given, name) or matches(given, name.rpartition("/")[2])
    return by_name or given.startswith("[") or matches(folder + "/*", file)  # [main] is whatever has changed
