"""Tools that run several of a package's scripts, or one script in several packages."""

from __future__ import annotations

from harness.base.patterns import matches
from harness.guard.effects.languages.tasks import package_json
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.programs.node_packages import FILTER, VALUED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation


@program("run-s run-p npm-run-all npm-run-all2")
def run_all(call: Invocation) -> None:
    options = Options(call.args, valued="--max-parallel --npm-path")
    for given in options.operands[: options.dashes]:
        pattern, _, args = given.partition(" ")
        for name in _matching_scripts(call, pattern):
            call.run_shell(f'npm run "$1" -- {args[3:] if args.startswith("-- ") else args}', ["sh", name])


def _matching_scripts(call: Invocation, pattern: str) -> list[str]:
    """The scripts whose names fit the pattern. `*` stops at a colon, and `**` does not."""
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
    elif subcommand == "run":
        _run_in_packages(call, options, rest)
    elif call.name == "turbo":
        _run_in_packages(call, options, [subcommand, *rest])


def _run_in_packages(call: Invocation, options: Options, scripts: list[str]) -> None:
    files = package_json.workspaces(call, options.values(FILTER))
    if not files and not options.has(FILTER):  # a project of one package
        files = [call.nearest("package.json")]
    for file in files:
        for name in scripts:
            package_json.run_script(call, file, name, [])
