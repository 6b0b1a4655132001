"""Deno: its tasks, its dependencies, and the programs that it runs."""

from __future__ import annotations

from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.programs.formatters import reformat
from harness.guard.effects.programs.packages import edit_manifest, unversioned
from harness.guard.effects.values import stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

VALUED = "-c -L --config --import-map --cwd --cert --location --log-level"


@program("deno")
def deno(call: Invocation) -> None:
    subcommand, *rest = Options(call.args, VALUED, ordered=True).operands or [""]
    options = Options(rest, VALUED, ordered=True)
    operands = options.operands if subcommand in ("run", "serve", "task", "eval") else [subcommand, *rest]
    if operands and not options.has("-h --help --dry-run") and not reformat(call):
        _subcommand(call, subcommand, options, operands)


def _subcommand(call: Invocation, subcommand: str, options: Options, operands: list[str]) -> None:
    if subcommand == "task":
        from harness.guard.effects.languages.tasks import deno_json

        deno_json.run(call, options.value("-c --config") or call.nearest("deno.json", "deno.jsonc"), operands)
    elif subcommand == "eval":
        call.run(["node", "-e", *operands])
    elif subcommand == "publish":
        call.act("publish", "publish this package to JSR")
    elif subcommand in ("add", "remove") and not options.has("-g --global"):
        edit_manifest(call, subcommand, "deno.json")
    else:
        _run(call, operands[0], operands[1:])


def _run(call: Invocation, name: str, args: list[str]) -> None:
    """Run a program that is given by its URL, its npm package or its file."""
    if name.startswith(("https://", "http://")):
        call.executes(stream([call.source("download", name)]))
        call.opaque()
    elif name.startswith("npm:"):
        call.run([unversioned(name[len("npm:") :]), *args])
    elif "." in name or name == "-":
        call.run(["node", name, *args])
    else:
        call.opaque()
