"""npm, pnpm, Yarn and Bun, and `npx` and its kin."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.languages.tasks import package_json
from harness.guard.effects.options import Options
from harness.guard.effects.programs import handler_for, program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

FOLDER = "--prefix -C --dir --cwd"
FILTER = "-F --filter --workspace --include --from --scope"
VALUED = (
    f"{FOLDER} {FILTER} --registry --tag --access --otp --loglevel --reporter --omit --location --userconfig --cache"
    " --package --call --message --preid --exclude --jobs --workspace-concurrency --network-timeout --cache-folder"
    " --env-file --preload --before --save-prefix --install-strategy --store-dir --mutex --modules-folder"
    " --network-concurrency --only --mode --backend --cpu --os --lockfile-version --fetch-timeout --fetch-retries"
)
BUN_EVAL = "-e -p --eval --print"
OWN_VALUED = {"npm": " -w -c -m", "bun": f" {BUN_EVAL}", "yarn": " -j"}
EDITS = "add a remove rm r uninstall un unlink update up upgrade upgrade-interactive".split()
INSTALLS = ("install", "i", "in", "ci", "clean-install")
RUNS = ("run", "run-script", "rum", "urn")
EXECS = ("exec", "x", "dlx")
SHORTHANDS = {"t": "test", "tst": "test", "test": "test", "start": "start", "stop": "stop", "restart": "restart"}
REGISTRY_WORDS = frozenset(
    "publish unpublish deprecate undeprecate dist-tag dist-tags tag owner author access team org token config c set get"
    " npm".split()
)
# Their own commands, which come before a script or a program of the same name.
BUILT_IN = frozenset(
    "audit bin cache create dedupe env fetch help import info init licenses link list ls outdated patch patch-commit"
    " plugin pm prune rebuild root setup store view why".split()
)
SUBCOMMANDS = frozenset(
    (*EDITS, *INSTALLS, *RUNS, *SHORTHANDS, *REGISTRY_WORDS, *BUILT_IN, *EXECS, "version", "pack", "pkg")
)
SWITCHES = (
    "-s -r -w -g -y -f -d -q -b -i --workspaces --workspace-root --parallel --stream --sequential --if-present --bun"
    " --watch --hot --smol --ignore-scripts --ignore-engines --frozen-lockfile --prefer-offline --production --prod"
    " --aggregate-output --shell-mode"
)
ON_INSTALL = "preinstall install postinstall prepare"
ON_PACK = "prepack prepare postpack"
ON_PUBLISH = f"prepublishOnly {ON_PACK} postpublish"
ON_VERSION = "preversion version postversion"


@program("npm pnpm yarn bun")
def manager(call: Invocation) -> None:
    valued = VALUED + OWN_VALUED.get(call.name, "")
    args = ["--workspaces" if arg == "-ws" else arg for arg in call.args]
    plain, start = Options(args, valued, ordered=True), call.site
    # The first word may be a script of any name, so both readings count.
    for leading in plain.readings(SUBCOMMANDS.__contains__, SWITCHES):
        call.site = start
        _manage(call, leading, valued)


def _manage(call: Invocation, leading: Options, valued: str) -> None:
    """Judge one reading of the command line. `leading` has the options before the subcommand."""
    words = leading.operands or ["install" if call.name == "yarn" else ""]
    picked: list[str] | None = None
    if call.name == "yarn" and words[0] in ("workspace", "workspaces") and words[2:]:
        picked, words = _yarn_workspaces(words, valued)
    subcommand, *rest = words
    options = _subcommand_options(call.name, subcommand, rest, valued)
    options.given[:0] = leading.given
    if options.has("-h -v --help --version"):
        return
    _enter_folder(call, options)
    filters = picked or _workspace_filters(call.name, options, picks_all=picked is not None)
    if filters is None:
        _command(call, subcommand, options)
    else:
        _in_workspaces(call, subcommand, options, filters)


def _yarn_workspaces(words: list[str], valued: str) -> tuple[list[str], list[str]]:
    """The filters and the command of `workspace NAME …`, `workspaces foreach …` or `workspaces run …`."""
    inner = Options(words[1:] if words[1] == "run" else words[2:], valued, ordered=True)
    filters = [words[1]] if words[0] == "workspace" else inner.values(FILTER)
    return filters, inner.operands or [""]


def _subcommand_options(name: str, subcommand: str, args: list[str], valued: str) -> Options:
    """Read what follows the subcommand.

    npm takes options from anywhere before `--`. The others leave what follows a script's name to the script.
    """
    if name == "npm" or subcommand in (*EDITS, *INSTALLS, *REGISTRY_WORDS, "version", "pack"):
        return Options(args, valued)
    return Options(args if subcommand in (*RUNS, *EXECS) else ["--", *args], valued, ordered=True)


def _enter_folder(call: Invocation, options: Options) -> None:
    for folder in options.values(FOLDER):
        call.enter(folder)
    if call.name == "pnpm" and options.has("-w --workspace-root"):
        call.enter(package_json.workspace_root(call)[0])


def _workspace_filters(name: str, options: Options, picks_all: bool) -> list[str] | None:
    """The filters that choose the workspaces, empty for all; None if the command is for this package alone."""
    filters = options.values(f"{FILTER} -w" if name == "npm" else FILTER)
    is_recursive = options.has("--workspaces --recursive") or (name == "pnpm" and options.has("-r"))
    return filters if filters or picks_all or is_recursive else None


def _in_workspaces(call: Invocation, subcommand: str, options: Options, filters: list[str]) -> None:
    start = call.site
    for file in package_json.workspaces(call, filters) or [""]:
        call.site = start.at(disk.parent(file)) if file else start
        if file or subcommand not in (*RUNS, *SHORTHANDS):
            _command(call, subcommand, options)
    call.opaque()


def _command(call: Invocation, subcommand: str, options: Options) -> None:
    """Judge a subcommand in one package."""
    file = call.nearest("package.json")
    if _edits_manifest(subcommand, options):
        _edit(call, subcommand, options, file)
    elif subcommand == "init" or (subcommand == "create" and options.operands):
        _initialize(call, options.operands)
    elif subcommand in (*INSTALLS, "pack"):
        _install_or_pack(call, subcommand, options, file)
    elif subcommand in REGISTRY_WORDS:
        _use_registry(call, subcommand, options, file)
    elif subcommand in EXECS:
        _execute(call, options)
    elif call.name == "bun" and options.has(BUN_EVAL):
        call.run(["node", "-e", options.value(BUN_EVAL)])
    else:
        _run_script(call, subcommand, options, file)


def _edits_manifest(subcommand: str, options: Options) -> bool:
    if subcommand == "pkg":
        return options.operands[:1] in (["set"], ["delete"], ["fix"])
    if subcommand == "audit":
        return options.operands[:1] == ["fix"]
    if subcommand == "version":
        return bool(options.operands) or options.has("--new-version --major --minor --patch")
    return subcommand in EDITS or (subcommand in INSTALLS and bool(options.operands))


def _changes_this_package(options: Options) -> bool:
    return not options.has("-g --global --no-save --dry-run") and options.value("--location") != "global"


def _run_life_cycle(call: Invocation, options: Options, file: str, scripts: str) -> None:
    if not options.has("--ignore-scripts --dry-run"):
        package_json.run_scripts(call, file, scripts)


def _edit(call: Invocation, subcommand: str, options: Options, file: str) -> None:
    from harness.guard.effects.programs.packages import edit_manifest

    if _changes_this_package(options):
        edit_manifest(call, subcommand, "package.json")
    call.opaque()
    if subcommand == "version":
        _run_life_cycle(call, options, file, ON_VERSION)


def _initialize(call: Invocation, operands: list[str]) -> None:
    """Write a package.json, or run the `create-` package that the first operand names."""
    from harness.guard.effects.programs.packages import unversioned

    if operands:
        call.run(["create-" + unversioned(operands[0]), *[word for word in operands[1:] if word != "--"]])
    else:
        call.write("package.json", "edit")


def _install_or_pack(call: Invocation, subcommand: str, options: Options, file: str) -> None:
    call.opaque()
    if _changes_this_package(options):
        _run_life_cycle(call, options, file, ON_PACK if subcommand == "pack" else ON_INSTALL)


def _use_registry(call: Invocation, subcommand: str, options: Options, file: str) -> None:
    from harness.guard.effects.programs.registries import DRY_RUNS, NPM
    from harness.guard.effects.programs.table import consult

    asked = Options([])
    asked.given = options.given
    asked.operands = options.operands if subcommand == "npm" else [subcommand, *options.operands]  # `yarn npm publish`
    consult(call, NPM, asked, DRY_RUNS)
    if subcommand == "publish":
        _run_life_cycle(call, options, file, ON_PUBLISH)


def _is_built_in(name: str, subcommand: str) -> bool:
    """Whether the subcommand is the manager's own, and so runs no script of that name."""
    if name == "npm":
        return subcommand not in (*RUNS, *SHORTHANDS)
    return subcommand in BUILT_IN or (name == "bun" and subcommand in ("test", "build"))


def _run_script(call: Invocation, subcommand: str, options: Options, file: str) -> None:
    if _is_built_in(call.name, subcommand):
        call.opaque()
        return
    words = options.operands if subcommand in RUNS else [SHORTHANDS.get(subcommand, subcommand), *options.operands]
    name, *args = words or [""]
    if args[:1] == ["--"] and call.name != "npm":
        args = args[1:]
    if name and not package_json.run_script(call, file, name, args, not options.has("--ignore-scripts")):
        _run_other(call, name, args)


def _run_other(call: Invocation, name: str, args: list[str]) -> None:
    """Run what is no script: all but npm look for a program of that name, and Bun for a file."""
    if call.name == "npm" or name in SHORTHANDS:
        call.opaque()
    elif call.name == "bun" and ("." in name or name == "-"):
        call.run(["sh" if name.endswith(".sh") else "node", name, *args])
    else:
        call.run([name, *args])


@program("npx bunx pnpx")
def runner(call: Invocation) -> None:
    plain = Options(call.args, VALUED + " -p -c -w", ordered=True)
    for options in plain.readings(handler_for, f"{SWITCHES} --no"):
        _execute(call, options)


def _execute(call: Invocation, options: Options) -> None:
    from harness.guard.effects.programs.packages import unversioned

    if options.has("-c --call --shell-mode"):
        call.run_shell(options.value("-c --call") or " ".join(options.operands))
    elif options.operands:
        call.run([unversioned(options.operands[0]), *options.operands[1:]])
