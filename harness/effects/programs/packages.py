"""Package managers: adding or removing a dependency edits the manifest, and most can run another program."""

from __future__ import annotations

from harness import disk
from harness.effects.options import Options
from harness.effects.programs import handler_for, program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.effects.invocation import Invocation

NODE_CHANGES = "add remove rm uninstall un update up upgrade"
# The manifest, the subcommands that edit it, the options that take a value, and those of them that name the folder.
MANAGERS = {
    "npm": ("package.json", NODE_CHANGES, "-w --workspace --registry --tag", "--prefix -C"),
    "pnpm": ("package.json", NODE_CHANGES, "-F --filter --registry", "-C --dir"),
    "yarn": ("package.json", NODE_CHANGES, "--registry", "--cwd"),
    "bun": ("package.json", NODE_CHANGES, "--filter", "--cwd"),
    "uv": ("pyproject.toml", "add remove", "--with --python -p --group --extra --env-file --package", "--directory"),
    "poetry": ("pyproject.toml", "add remove update", "-G --group", "-C --directory"),
    "pdm": ("pyproject.toml", "add remove update", "-G --group", "-p"),
    "pipenv": ("Pipfile", "uninstall update", "", ""),
    "cargo": ("Cargo.toml", "add remove rm update", "-p --package -F --features", "-C"),
    "go": ("go.mod", "get", "", "-C"),
    "bundle": ("Gemfile", "add remove update", "", ""),
    "composer": ("composer.json", "require remove update", "", "-d --working-dir"),
}


@program(" ".join(MANAGERS))
def manager(call: Invocation) -> None:
    manifest, changes, valued, folder_options = MANAGERS.get(call.name, ("", "", "", ""))
    leading = Options(call.args, f"{valued} {folder_options}", ordered=True)
    subcommand, *rest = leading.operands or [""]
    runs = subcommand in ("run", "exec", "x", "dlx")
    options = Options(rest, f"{valued} {folder_options}", ordered=runs)
    for folder in leading.values(folder_options) + options.values(folder_options):
        call.enter(folder)
    adds = subcommand in ("install", "i") and bool(options.operands) and manifest in ("package.json", "Pipfile")
    if adds or subcommand in changes.split() or (call.name == "go" and [subcommand, *rest[:1]] == ["mod", "tidy"]):
        if not (leading.has("-g --global") or options.has("-g --global --no-save --dry-run --help -diff")):
            call.by = f"{call.name} {subcommand}"
            call.write(nearest(call, manifest), "edit")
    elif runs and call.name not in ("go", "cargo") and options.operands and handler_for(options.operands[0]):
        call.run(options.operands)
    elif call.name in ("yarn", "pnpm", "bun") and subcommand not in ("install", "test") and handler_for(subcommand):
        call.run([subcommand, *rest])
    elif subcommand in ("fmt", "fix", "clippy"):
        from harness.effects.programs.formatters import reformat

        reformat(call)
    else:
        call.opaque()


@program("npx bunx pnpx uvx")
def runner(call: Invocation) -> None:
    options = Options(call.args, valued="-p -c --package --call --from --with --python", ordered=True)
    if options.has("-c --call"):
        call.run_shell(options.value("-c --call"))
    elif options.operands:
        call.run([disk.name(options.operands[0]).partition("@")[0], *options.operands[1:]])


def nearest(call: Invocation, name: str) -> str:
    """The file of that name in this folder or the closest one above; here, if there is none."""
    folder = call.path(".")
    while folder != "/" and not call.kind(f"{folder}/{name}") and not call.kind(folder + "/.git"):
        folder = disk.parent(folder)
    return f"{folder}/{name}" if call.kind(f"{folder}/{name}") else name
