"""Package managers, but for JavaScript's: a change of dependencies edits the manifest, and most can run a program."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.options import Options
from harness.guard.effects.programs import handler_for, program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation


class Manager:
    """What is known of one package manager.

    `edits` are the subcommands that change the `manifest`, and `edits_with_operand` those that do so only with one.
    `runs` start another program, `valued` are the options that take a value, and `folder` those that say where to work.
    """

    def __init__(
        self,
        manifest: str,
        edits: str,
        runs: str = "",
        valued: str = "",
        folder: str = "",
        edits_with_operand: str = "",
    ) -> None:
        self.manifest = manifest
        self.edits = edits.split()
        self.edits_with_operand = edits_with_operand.split()
        self.runs = runs.split()
        self.valued = f"{valued} {folder}"
        self.folder = folder

    def is_subcommand(self, word: str) -> bool:
        return word in (*self.edits, *self.edits_with_operand, *self.runs, *REGISTRY_WORDS, "tool")


UV_VALUED = (
    "-p -w -P --python --with --with-editable --with-requirements --from --group --only-group --no-group --extra"
    " --package --env-file --project --index --index-url --default-index --extra-index-url --config-file --cache-dir"
)
CARGO_VALUED = "-p -F -Z --package --features --manifest-path --config --color --token --version --target"
MANAGERS = {
    "uv": Manager("pyproject.toml", "add remove", "run", UV_VALUED, "--directory", edits_with_operand="version"),
    "poetry": Manager(
        "pyproject.toml",
        "add remove update",
        "run",
        "-G -r -P --group --project",
        "-C --directory",
        edits_with_operand="version",
    ),
    "pdm": Manager("pyproject.toml", "add remove update", "run", "-G -r --group --venv", "-p --project"),
    "rye": Manager("pyproject.toml", "add remove", "run", edits_with_operand="version"),
    "hatch": Manager("pyproject.toml", "", "run", "-e -p -r --env --project", edits_with_operand="version"),
    "pixi": Manager("pixi.toml", "add remove upgrade", "run exec", "-e -s --environment --spec --manifest-path"),
    "pipenv": Manager(
        "Pipfile",
        "uninstall update upgrade",
        "run",
        "-r --python --requirements --categories",
        edits_with_operand="install",
    ),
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


class Command:
    """A package manager's command line. `leading` has the options before the subcommand, `options` those in `rest`."""

    def __init__(self, name: str, args: list[str]) -> None:
        self.manager = manager = MANAGERS.get(name) or Manager("", "")
        self.words = [arg for arg in args if name != "cargo" or not arg.startswith("+")]  # `+nightly`
        self.leading = Options(self.words, manager.valued, ordered=True).up_to_command(manager.is_subcommand, SWITCHES)
        self.subcommand, *self.rest = self.leading.operands or [""]
        self.options = Options(
            self.rest, manager.valued, ordered=self.subcommand in manager.runs, clusters=name != "go"
        )
        if name == "uv":  # its `-n` is `--no-cache`, not a dry run
            self.options.given = [(option, value) for option, value in self.options.given if option != "-n"]

    def edits_manifest(self) -> bool:
        if self.options.has(LEAVE_THE_MANIFEST):
            return False
        if self.subcommand in self.manager.edits or self.options.has("--bump"):
            return True
        if self.subcommand == "mod":
            return self.rest[:1] in (["tidy"], ["edit"], ["init"])
        return self.subcommand in self.manager.edits_with_operand and bool(self.options.operands)

    def upgrades_lock(self) -> bool:
        return self.subcommand in ("lock", "sync") and self.options.has(UPGRADES) and not self.options.has(CHECKS)

    def starts_project(self) -> bool:
        is_new = self.subcommand in ("new", "init") and bool(self.manager.manifest)
        return is_new and not self.options.has(LEAVE_THE_MANIFEST)

    def runs_program(self) -> bool:
        return self.subcommand in self.manager.runs and bool(self.options.operands)


@program(" ".join(MANAGERS))
def package_manager(call: Invocation) -> None:
    command = Command(call.name, call.args)
    if call.name == "uv" and command.leading.operands[:2] == ["tool", "run"]:
        call.run(["uvx", *command.rest[1:]])
        return
    for folder in command.leading.values(command.manager.folder) + command.options.values(command.manager.folder):
        call.enter(folder)
    if command.edits_manifest():
        _edit_chosen_manifest(call, command)
    elif call.name == "uv" and command.upgrades_lock():
        edit_manifest(call, command.subcommand, "uv.lock")
    elif command.starts_project():
        _start_project(call, command)
    elif command.runs_program():
        for reading in command.options.readings(handler_for, SWITCHES):
            _run(call, reading)
    else:
        _hand_over(call, command)


def _edit_chosen_manifest(call: Invocation, command: Command) -> None:
    options, name = command.options, command.manager.manifest
    call.enter(disk.parent(call.path(options.value("--manifest-path"))) if options.has("--manifest-path") else ".")
    if options.has("--project"):
        name = f"{options.value('--project')}/{name}"
    edit_manifest(call, command.subcommand, name)


def _start_project(call: Invocation, command: Command) -> None:
    folders = Options(command.rest, f"{command.manager.valued} {NEW_PROJECT_VALUED}").operands
    call.write((folders or ["."])[0], "touch", tree=True)


def _hand_over(call: Invocation, command: Command) -> None:
    """Pass a subcommand to the family that knows it: registries, formatters, scripts or ORMs."""
    subcommand = command.subcommand
    if subcommand in REGISTRY_WORDS:
        from harness.guard.effects.programs.registries import uses_registry

        uses_registry(call, command.words, command.manager.valued)
    elif subcommand in ("fmt", "fix", "clippy") and call.name in ("go", "cargo"):
        from harness.guard.effects.programs.formatters import reformat

        call.args = [subcommand, *command.rest]
        reformat(call)
    elif call.name == "composer" and subcommand:
        from harness.guard.effects.languages.tasks import composer

        composer.run(
            call, command.options.operands if subcommand in ("run", "run-script") else command.leading.operands
        )
    elif call.name == "cargo" and subcommand in ("sqlx", "diesel"):
        call.run([subcommand, *command.rest])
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
    for options in Options(call.args, UV_VALUED, ordered=True).readings(handler_for, SWITCHES):
        call.run([unversioned(name) for name in options.operands[:1]] + options.operands[1:])


def unversioned(package: str) -> str:
    """The program that `npx` and its kin start for `@scope/name@1`, `name==1` or `name[extra]`."""
    if package.startswith((".", "/")):
        return package
    scope, _, name = package.rpartition("/")
    for mark in "@=[<>":
        name = name.partition(mark)[0]
    if name == "cli":
        return {"@changesets": "changeset", "@angular": "ng", "@nestjs": "nest"}.get(scope, scope[1:])
    return name
