"""Python and JavaScript given inline, by heredoc or as a script. `effects.inline` finds their plain calls."""

from __future__ import annotations

from harness import disk
from harness.effects.model import GAP
from harness.effects.options import Options
from harness.effects.programs import handler_for, program
from harness.effects.values import joined, loaded, stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.effects.inline import Step
    from harness.effects.invocation import Invocation


@program("python pypy")
def python(call: Invocation) -> None:
    # What follows -c or -m belongs to the program, not to Python.
    end = next((i + 2 for i, arg in enumerate(call.args) if arg[:1] == "-" and arg[-1:] in "cm" and "--" not in arg), 0)
    options = Options(call.args[:end], valued="-c -m -W -X", ordered=True)
    if options.operands or not end:
        options, end = Options(call.args, valued="-W -X -c -m", ordered=True), len(call.args)
    rest = options.operands + call.args[end:]
    module = options.value("-m")
    if module == "json.tool":
        call.passes_on(call.read((Options(rest, valued="--indent").operands or ["-"])[0]))
    elif module:
        call.run([module, *rest]) if handler_for(module) else call.opaque()
    elif not options.has("-V -h --version --help"):
        from harness.effects.inline.python import scan

        interpret(call, scan, options.values("-c"), rest)


@program("node nodejs tsx ts-node zx")
def node(call: Invocation) -> None:
    args = ["-p" if arg == "-pe" else arg for arg in call.args]
    valued = "-e -p -r --eval --print --require --import --loader --input-type --env-file"
    options = Options(args, valued, ordered=True)
    if options.has("--test --run"):
        call.opaque()
    elif not options.has("-v -c -h --version --check --help"):
        printed = [f"console.log({code})" for code in options.values("-p --print")]
        javascript(call, options.values("-e --eval") + printed, options.operands)


def javascript(call: Invocation, inline: list[str], operands: list[str]) -> None:
    from harness.effects.inline.javascript import scan

    interpret(call, scan, inline, operands)


def interpret(
    call: Invocation,
    scan: Callable[[str, list[str], dict[str, str]], list[Step]],
    inline: list[str],
    operands: list[str],
) -> None:
    """The program is the `inline` code, or else the script that the operands start with, or else the input."""
    call.opaque()  # whatever is found, the program may do more
    if inline:
        source, argv = inline[0], ["-c", *operands]
    elif operands[:1] in ([], ["-"]):
        source, argv, call.stdin = call.stdin or "", operands or ["-"], None
    else:
        call.executes(call.read(operands[0]))
        return
    call.executes(source)
    env = {name: call.variable(name) for name in call.shell.scope.exported()}
    steps = scan(loaded(source), argv, {**env, **call.env, "PWD": call.site.cwd})
    shown = [_take(call, step.kind, list(step.args)) for step in steps]
    call.passes_on(*shown, call.stdin if inline else None)


def _take(call: Invocation, kind: str, args: list[str]) -> str | None:
    """Turn one step into effects. What it would print is given back."""
    from harness.effects.inline import WILD
    from harness.effects.programs.filesystem import copy, inside, link

    if kind in ("shell", "run"):
        call.output = GAP
        call.run_shell(args[0]) if kind == "shell" else call.run(args)
        return call.output
    if kind == "show-variable":
        return stream([call.source("variable", args[0])])
    if kind == "eval-input":
        call.executes(call.stdin)
    if not args or kind in ("sql", "http"):
        return None
    names = args[:1]
    if args[0].startswith(WILD):
        from harness.effects.globs import expand_glob

        names = [
            name
            for name in expand_glob(call.files, call.site, args[0][1:], args[0][1:])
            if GAP in name or call.kind(name)
        ]
    target = args[-1] if not args[-1].startswith(WILD) else args[-1][1:].partition("*")[0] + GAP
    for name in names:
        if kind in ("replace", "append", "edit", "touch") or (kind == "mkdir" and not call.kind(name)):
            call.write(name, kind)
        elif kind in ("delete", "delete-tree"):
            call.delete(name, recursive=kind == "delete-tree")
        elif kind in ("move", "copy", "copy-tree"):
            merges = kind == "copy-tree" and call.kind(name) == disk.FOLDER
            copy(call, name, target if merges else inside(call, name, target), moving=kind == "move")
        elif kind == "link":
            link(call, name, target, force=False)
        elif kind == "chdir":
            call.enter(name)
    return joined([call.read(name) for name in names]) if kind == "show" else None
