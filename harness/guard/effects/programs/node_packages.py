"""npm, pnpm, Yarn, Bun and Deno, and the tools that run their scripts."""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import matches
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
OWN_VALUED = {"npm": " -w -c -m", "bun": " -e -p --eval --print", "yarn": " -j"}
EDITS = "add a remove rm r uninstall un unlink update up upgrade upgrade-interactive".split()
INSTALLS = ("install", "i", "in", "ci", "clean-install")
RUNS = ("run", "run-script", "rum", "urn")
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
    (*EDITS, *INSTALLS, *RUNS, *SHORTHANDS, *REGISTRY_WORDS, *BUILT_IN, "version", "pack", "pkg", "exec", "x", "dlx")
)
SWITCHES = (
    "-s -r -w -g -y -f -d -q -b -i --workspaces --workspace-root --parallel --stream --sequential --if-present --bun"
    " --watch --hot --smol --ignore-scripts --ignore-engines --frozen-lockfile --prefer-offline --production --prod"
    " --aggregate-output --shell-mode"
)
ON_INSTALL = "preinstall install postinstall prepare"
ON_PACK = "prepack prepare postpack"


@program("npm pnpm yarn bun")
def manager(call: Invocation) -> None:
    valued = VALUED + OWN_VALUED.get(call.name, "")
    args = ["--workspaces" if arg == "-ws" else arg for arg in call.args]
    plain, start = Options(args, valued, ordered=True), call.site
    # The first word may be a script of any name, so both readings count.
    for leading in dict.fromkeys([plain, plain.up_to_command(SUBCOMMANDS.__contains__, SWITCHES)]):
        call.site = start
        _manage(call, leading, valued)


def _manage(call: Invocation, leading: Options, valued: str) -> None:
    subcommand, *rest = leading.operands or ["install" if call.name == "yarn" else ""]
    picked: list[str] | None = None
    if call.name == "yarn" and subcommand in ("workspace", "workspaces") and rest[1:]:
        inner = Options(rest[rest[0] != "run" :], valued, ordered=True)
        picked = rest[:1] if subcommand == "workspace" else inner.values(FILTER)
        subcommand, *rest = inner.operands or [""]
    is_own = subcommand in (*EDITS, *INSTALLS, *REGISTRY_WORDS, "version", "pack")
    # npm takes options from anywhere before `--`. The others leave what follows a script's name to the script.
    own_args = rest if is_own or subcommand in (*RUNS, "exec", "x", "dlx") or call.name == "npm" else ["--", *rest]
    options = Options(own_args, valued, ordered=not is_own and call.name != "npm")
    options.given[:0] = leading.given
    if options.has("-h -v --help --version"):
        return
    for folder in options.values(FOLDER):
        call.enter(folder)
    if call.name == "pnpm" and options.has("-w --workspace-root"):
        call.enter(package_json.workspace_root(call)[0])
    filters = options.values(FILTER + " -w" * (call.name == "npm"))
    if picked is None and not filters and not options.has("--workspaces --recursive" + " -r" * (call.name == "pnpm")):
        _command(call, subcommand, options)
        return
    start = call.site
    for file in package_json.workspaces(call, picked or filters) or [""]:
        call.site = start.at(disk.parent(file)) if file else start
        if file or subcommand not in (*RUNS, *SHORTHANDS):
            _command(call, subcommand, options)
    call.opaque()


def _command(call: Invocation, subcommand: str, options: Options) -> None:
    operands, file = options.operands, call.nearest("package.json")
    hooks = not options.has("--ignore-scripts --dry-run")
    is_local = not options.has("-g --global --no-save --dry-run") and options.value("--location") != "global"
    sets_fields = subcommand == "pkg" and operands[:1] in (["set"], ["delete"], ["fix"])
    bumps = subcommand == "version" and (bool(operands) or options.has("--new-version --major --minor --patch"))
    fixes = subcommand == "audit" and operands[:1] == ["fix"]
    if subcommand in EDITS or (subcommand in INSTALLS and operands) or sets_fields or bumps or fixes:
        from harness.guard.effects.programs.packages import edit_manifest

        if is_local:
            edit_manifest(call, subcommand, "package.json")
        call.opaque()
        package_json.run_scripts(call, file, "preversion version postversion" * (bumps and hooks))
    elif subcommand == "init" and not operands:
        call.write("package.json", "edit")
    elif subcommand in ("create", "init") and operands:
        from harness.guard.effects.programs.packages import unversioned

        call.run(["create-" + unversioned(operands[0]), *[each for each in operands[1:] if each != "--"]])
    elif subcommand in (*INSTALLS, "pack"):
        call.opaque()
        package_json.run_scripts(call, file, (ON_PACK if subcommand == "pack" else ON_INSTALL) * (hooks and is_local))
    elif subcommand in REGISTRY_WORDS:
        from harness.guard.effects.programs.registries import DRY_RUNS, NPM
        from harness.guard.effects.programs.table import consult

        asked = Options([])
        asked.given, asked.operands = options.given, [subcommand] * (subcommand != "npm") + operands
        consult(call, NPM, asked, DRY_RUNS)
        package_json.run_scripts(
            call, file, f"prepublishOnly {ON_PACK} postpublish" * (subcommand == "publish" and hooks)
        )
    elif subcommand in ("exec", "x", "dlx"):
        _execute(call, options)
    elif call.name == "bun" and options.has("-e -p --eval --print"):
        call.run(["node", "-e", options.value("-e -p --eval --print")])
    elif subcommand in BUILT_IN or (call.name == "bun" and subcommand in ("test", "build")):
        call.opaque()
    elif call.name == "npm" and subcommand not in (*RUNS, *SHORTHANDS):
        call.opaque()
    else:
        name, *args = operands or [""] if subcommand in RUNS else [SHORTHANDS.get(subcommand, subcommand), *operands]
        args = args[args[:1] == ["--"] and call.name != "npm" :]
        if name and not package_json.run_script(call, file, name, args, not options.has("--ignore-scripts")):
            _run_other(call, name, args)


def _run_other(call: Invocation, name: str, args: list[str]) -> None:
    """With no script of that name, all but npm look for a program, and Bun for a file."""
    if call.name == "npm" or name in SHORTHANDS:
        call.opaque()
    elif call.name == "bun" and ("." in name or name == "-"):
        call.run(["sh" if name.endswith(".sh") else "node", name, *args])
    else:
        call.run([name, *args])


@program("npx bunx pnpx")
def runner(call: Invocation) -> None:
    plain = Options(call.args, VALUED + " -p -c -w", ordered=True)
    for options in dict.fromkeys([plain, plain.up_to_command(handler_for, f"{SWITCHES} --no")]):
        _execute(call, options)


def _execute(call: Invocation, options: Options) -> None:
    from harness.guard.effects.programs.packages import unversioned

    if options.has("-c --call --shell-mode"):
        call.run_shell(options.value("-c --call") or " ".join(options.operands))
    elif options.operands:
        call.run([unversioned(options.operands[0]), *options.operands[1:]])


@program("run-s run-p npm-run-all npm-run-all2")
def run_all(call: Invocation) -> None:
    options = Options(call.args, valued="--max-parallel --npm-path")
    for given in options.operands[: options.dashes]:
        pattern, _, args = given.partition(" ")
        for name in _matching_scripts(call, pattern):
            call.run_shell(f'npm run "$1" -- {args[3:] if args.startswith("-- ") else args}', ["sh", name])


def _matching_scripts(call: Invocation, pattern: str) -> list[str]:
    """`*` stops at a colon, and `**` does not."""
    names = package_json.script_names(call, call.nearest("package.json"))
    return [
        name for name in names if matches(pattern, name) and ("**" in pattern or name.count(":") == pattern.count(":"))
    ]


@program("concurrently conc")
def concurrently(call: Invocation) -> None:
    valued = "-n -c -p -s -m -l -t --names --prefix-colors --prefix --success --max-processes --restart-tries --hide"
    options = Options(call.args, valued)
    for command in options.operands[: options.dashes]:
        runner_name, colon, rest = command.partition(":")
        if colon and runner_name in ("npm", "pnpm", "yarn", "bun"):
            pattern, _, args = rest.partition(" ")
            for name in _matching_scripts(call, pattern.replace("*", "**")):
                call.run_shell(f'{runner_name} run "$1" {args}', ["sh", name])
        else:
            call.run_shell(command)


@program("turbo lerna")
def monorepo(call: Invocation) -> None:
    options = Options(call.args, f"{VALUED} --concurrency --since --ignore --cache-dir --dist-tag")
    subcommand, *rest = options.operands[: options.dashes] or [""]
    call.opaque()
    if options.has("-h --help --dry --dry-run"):
        return
    if call.name == "lerna" and subcommand == "publish":
        call.act("publish", "publish every changed package to a registry")
    elif subcommand == "run" or call.name == "turbo":
        files = package_json.workspaces(call, options.values(FILTER))
        is_one_package = not files and not options.has(FILTER)
        for file in [call.nearest("package.json")] if is_one_package else files:
            for name in rest if subcommand == "run" else [subcommand, *rest]:
                package_json.run_script(call, file, name, [])


@program("deno")
def deno(call: Invocation) -> None:
    from harness.guard.effects.programs.formatters import reformat
    from harness.guard.effects.programs.packages import edit_manifest, unversioned

    valued = "-c -L --config --import-map --cwd --cert --location --log-level"
    subcommand, *rest = Options(call.args, valued, ordered=True).operands or [""]
    options = Options(rest, valued, ordered=True)
    operands = options.operands if subcommand in ("run", "serve", "task", "eval") else [subcommand, *rest]
    if options.has("-h --help --dry-run") or not operands or reformat(call):
        return
    if subcommand == "task":
        from harness.guard.effects.languages.tasks import deno_json

        deno_json.run(call, options.value("-c --config") or call.nearest("deno.json", "deno.jsonc"), operands)
    elif subcommand == "eval":
        call.run(["node", "-e", *operands])
    elif subcommand == "publish":
        call.act("publish", "publish this package to JSR")
    elif subcommand in ("add", "remove") and not options.has("-g --global"):
        edit_manifest(call, subcommand, "deno.json")
    elif operands[0].startswith(("https://", "http://")):
        from harness.guard.effects.values import stream

        call.executes(stream([call.source("download", operands[0])]))
        call.opaque()
    elif operands[0].startswith("npm:"):
        call.run([unversioned(operands[0][4:]), *operands[1:]])
    elif "." in operands[0] or operands[0] == "-":
        call.run(["node", *operands])
    else:
        call.opaque()
