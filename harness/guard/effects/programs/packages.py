"""Package managers, but for JavaScript's: a change of dependencies edits the manifest, and most can run a program."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.options import Options
from harness.guard.effects.programs import handler_for, program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation


class Manager:
    """`edits` are the subcommands that change the `manifest`; one that ends in `+` does so only with an operand.

    `runs` start another program, `valued` are the options that take a value, and `folder` those that say where to work.
    """

    def __init__(self, manifest: str, edits: str, runs: str = "", valued: str = "", folder: str = "") -> None:
        self.manifest, self.edits, self.runs, self.folder = manifest, edits.split(), runs.split(), folder
        self.valued = f"{valued} {folder}"

    def is_subcommand(self, word: str) -> bool:
        return word in (*self.edits, *self.runs, *REGISTRY_WORDS, "tool") or f"{word}+" in self.edits


UV_VALUED = (
    "-p -w -P --python --with --with-editable --with-requirements --from --group --only-group --no-group --extra"
    " --package --env-file --project --index --index-url --default-index --extra-index-url --config-file --cache-dir"
)
CARGO_VALUED = "-p -F -Z --package --features --manifest-path --config --color --token --version --target"
MANAGERS = {
    "uv": Manager("pyproject.toml", "add remove version+", "run", UV_VALUED, "--directory"),
    "poetry": Manager(
        "pyproject.toml", "add remove update version+", "run", "-G -r -P --group --project", "-C --directory"
    ),
    "pdm": Manager("pyproject.toml", "add remove update", "run", "-G -r --group --venv", "-p --project"),
    "rye": Manager("pyproject.toml", "add remove version+", "run"),
    "hatch": Manager("pyproject.toml", "version+", "run", "-e -p -r --env --project"),
    "pixi": Manager("pixi.toml", "add remove upgrade", "run exec", "-e -s --environment --spec --manifest-path"),
    "pipenv": Manager("Pipfile", "install+ uninstall update upgrade", "run", "-r --python --requirements --categories"),
    "pipx": Manager("", "", "run", "--spec --python --pip-args --index-url"),
    "cargo": Manager("Cargo.toml", "add remove rm update upgrade set-version", "", CARGO_VALUED, "-C"),
    "go": Manager("go.mod", "get", "", "", "-C"),
    "bundle": Manager("Gemfile", "add remove update", "exec", "--gemfile"),
    "composer": Manager("composer.json", "require remove rm update upgrade bump", "exec", "", "-d --working-dir"),
}
UPGRADES, CHECKS = "-U -P --upgrade --upgrade-package --upgrade-group", "-h --help --dry-run --check"
NEW_PROJECT_VALUED = "--name --vcs --edition --description --build-backend --author-from"
LEAVE_THE_MANIFEST = "-g -h -n --global --no-save --dry-run --help -diff -print -json --script"
REGISTRY_WORDS = frozenset("publish upload yank owner release smart-release workspaces ws config auth env".split())
SWITCHES = (
    "-q -v -n -m -s --locked --frozen --isolated --active --exact --dev --all-extras --all-groups --all-packages"
    " --module --script --refresh --native-tls --preview"
)


@program(" ".join(MANAGERS))
def manager(call: Invocation) -> None:
    known = MANAGERS.get(call.name) or Manager("", "")
    words = [arg for arg in call.args if call.name != "cargo" or not arg.startswith("+")]  # `+nightly`
    leading = Options(words, known.valued, ordered=True).up_to_command(known.is_subcommand, SWITCHES)
    subcommand, *rest = leading.operands or [""]
    if call.name == "uv" and [subcommand, *rest[:1]] == ["tool", "run"]:
        call.run(["uvx", *rest[1:]])
        return
    options = Options(rest, known.valued, ordered=subcommand in known.runs, clusters=call.name != "go")
    options.given = [each for each in options.given if (call.name, each[0]) != ("uv", "-n")]  # `--no-cache` there
    for folder in leading.values(known.folder) + options.values(known.folder):
        call.enter(folder)
    edits = subcommand in known.edits or (f"{subcommand}+" in known.edits and bool(options.operands))
    edits = edits or (subcommand == "mod" and rest[:1] in (["tidy"], ["edit"], ["init"])) or options.has("--bump")
    if edits and not options.has(LEAVE_THE_MANIFEST):
        call.enter(disk.parent(call.path(options.value("--manifest-path"))) if options.has("--manifest-path") else ".")
        edit_manifest(call, subcommand, options.value("--project") + "/" * options.has("--project") + known.manifest)
    elif call.name == "uv" and subcommand in ("lock", "sync") and options.has(UPGRADES) and not options.has(CHECKS):
        edit_manifest(call, subcommand, "uv.lock")
    elif subcommand in ("new", "init") and known.manifest and not options.has(LEAVE_THE_MANIFEST):
        folders = Options(rest, f"{known.valued} {NEW_PROJECT_VALUED}").operands
        call.write((folders or ["."])[0], "touch", tree=True)
    elif subcommand in known.runs and options.operands:
        for reading in dict.fromkeys([options, options.up_to_command(handler_for, SWITCHES)]):
            _run(call, reading)
    elif subcommand in REGISTRY_WORDS:
        from harness.guard.effects.programs.registries import uses_registry

        uses_registry(call, words, known.valued)
    elif subcommand in ("fmt", "fix", "clippy") and call.name in ("go", "cargo"):
        from harness.guard.effects.programs.formatters import reformat

        call.args = [subcommand, *rest]
        reformat(call)
    elif call.name == "composer" and subcommand:
        from harness.guard.effects.languages.tasks import composer

        composer.run(call, options.operands if subcommand in ("run", "run-script") else leading.operands)
    elif call.name == "cargo" and subcommand in ("sqlx", "diesel"):
        call.run([subcommand, *rest])
    else:
        call.opaque()


def edit_manifest(call: Invocation, subcommand: str, name: str) -> None:
    call.by = f"{call.name} {subcommand}"
    call.write(call.nearest(name) or name, "edit")
    call.opaque()  # the lock file, and whatever gets installed


def _run(call: Invocation, options: Options) -> None:
    name, *args = options.operands
    if call.name in ("pdm", "rye", "hatch", "pipenv", "pixi"):
        from harness.guard.effects.languages.tasks import pyproject

        # In Hatch's `env:command`, the environment inherits the scripts of the default one.
        spellings = dict.fromkeys([name, name.rpartition(":")[2]] if call.name == "hatch" else [name])
        if any(pyproject.run(call, call.name, [spelling, *args]) for spelling in spellings):
            return
        name = list(spellings)[-1]
    if options.has("-m --module"):
        call.run(["python", "-m", name, *args])
    elif name.endswith(".py") or name == "-" or options.has("--script"):
        call.run(["python", name, *args])
    else:
        call.run([unversioned(name) if call.name == "pipx" else name, *args])


@program("uvx")
def uvx(call: Invocation) -> None:
    plain = Options(call.args, UV_VALUED, ordered=True)
    for options in dict.fromkeys([plain, plain.up_to_command(handler_for, SWITCHES)]):
        call.run([unversioned(name) for name in options.operands[:1]] + options.operands[1:])


def unversioned(package: str) -> str:
    """The program that `npx` and its kin start for `@scope/name@1`, `name==1` or `name[extra]`."""
    if package.startswith((".", "/")):
        return package
    scope, _, name = package.rpartition("/")
    for mark in "@=[<>":
        name = name.partition(mark)[0]
    return (
        {"@changesets": "changeset", "@angular": "ng", "@nestjs": "nest"}.get(scope, scope[1:])
        if name == "cli"
        else name
    )
