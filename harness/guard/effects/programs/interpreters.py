"""Python and JavaScript given inline, by heredoc or as a script. `languages.inline` finds their plain calls."""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import before_wildcards
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.programs import handler_for, program
from harness.guard.effects.values import joined, loaded, stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.languages.inline import Environment, Step
    from harness.guard.effects.model import How

    Scan = Callable[[str, list[str], Environment], list[Step]]

PYTHON_VALUED = "-c -m -W -X"
WRITING_STEPS: dict[str, How] = {"replace": "replace", "append": "append", "edit": "edit", "touch": "touch"}


@program("python pypy")
def python(call: Invocation) -> None:
    options, rest = _python_options(call.args)
    if options.value("-m"):
        _run_module(call, options.value("-m"), rest)
    elif not options.has("-V -h --version --help"):
        if rest[:1] == ["setup.py"] and "upload" in rest:
            call.act("publish", "publish this package to PyPI")
        interpret(call, _scan_python, options.values("-c"), rest)


def _python_options(args: list[str]) -> tuple[Options, list[str]]:
    """Python's own options, and the words after them. What follows `-c CODE` or `-m NAME` belongs to the program."""
    for index, arg in enumerate(args):
        if arg.startswith("-") and arg.endswith(("c", "m")) and "--" not in arg:
            options = Options(args[: index + 2], PYTHON_VALUED, ordered=True)
            if not options.operands:
                return options, args[index + 2 :]
            break
    options = Options(args, PYTHON_VALUED, ordered=True)
    return options, options.operands


def _run_module(call: Invocation, module: str, args: list[str]) -> None:
    if module == "claude_harness.harness":  # its name in the Python package
        module = "harness"
    if module == "json.tool":
        call.passes_on(call.read((Options(args, valued="--indent").operands or ["-"])[0]))
    elif handler_for(module):
        call.run([module, *args])
    else:
        stem = module.replace(".", "/")
        file = next(filter(call.kind, (stem + "/__main__.py", stem + ".py")), "")
        if file:
            interpret(call, _scan_python, [], [file, *args])
        else:
            call.opaque()


@program("node nodejs tsx ts-node zx esno vite-node babel-node")
def node(call: Invocation) -> None:
    args = call.args[1:] if call.name == "tsx" and call.args[:1] == ["watch"] else call.args
    args = ["-p" if arg == "-pe" else arg for arg in args]
    valued = "-e -p -r -P -C --eval --print --require --import --loader --input-type --env-file --run --project"
    options = Options(args, valued + " --tsconfig --conditions --experimental-loader", ordered=True)
    if options.has("--run"):
        call.run(["npm", "run", "--ignore-scripts", options.value("--run"), "--", *options.operands])
    elif options.has("--test"):
        call.opaque()
    elif not options.has("-v -c -h --version --check --help"):
        printed = [f"console.log({code})" for code in options.values("-p --print")]
        javascript(call, options.values("-e --eval") + printed, options.operands)


def javascript(call: Invocation, inline: list[str], operands: list[str]) -> None:
    if operands and not inline and call.kind(operands[0]) != disk.FILE:
        spellings = [operands[0] + ending for ending in (".js", ".ts", "/index.js", "/index.ts")]
        operands = [next(filter(call.kind, spellings), operands[0]), *operands[1:]]
    interpret(call, _scan_javascript, inline, operands)


@program("php")
def php(call: Invocation) -> None:
    from harness.guard.effects.scripts import run_script

    options = Options(call.args, valued="-d -c -r -S -t", ordered=True)
    name, *args = options.operands or ["-"]
    if options.has("-r -S -l -v -m -i -h --version"):
        call.opaque()
    elif name.startswith(("vendor/bin/", "bin/")) or name == "composer.phar":
        call.run(["composer" if name == "composer.phar" else name, *args])
    else:
        run_script(call, name, args, lambda _: call.opaque(), read=False)


def _scan_python(source: str, argv: list[str], env: Environment) -> list[Step]:
    from harness.guard.effects.languages.inline.python import scan

    return scan(source, argv, env)


def _scan_javascript(source: str, argv: list[str], env: Environment) -> list[Step]:
    from harness.guard.effects.languages.inline.javascript import scan

    return scan(source, argv, env)


def interpret(call: Invocation, scan: Scan, inline: list[str], operands: list[str]) -> None:
    """Judge a program: the `inline` code, or else the script that the operands start with, or else the input."""
    from harness.guard.effects.scripts import run_script, run_stdin

    def variable(name: str) -> str | None:
        if name == "PWD":
            return call.site.cwd
        return call.variable(name) if name in call.env or call.shell.scope.is_exported(name) else None

    def walk(source: str, argv: list[str]) -> None:
        call.opaque()  # whatever is found, the program may do more
        steps = scan(source, argv, variable)
        shown = [_take(call, step.kind, list(step.args)) for step in steps]
        call.passes_on(*shown, call.stdin if inline else None)
        call.status = None

    if inline:
        call.executes(inline[0])
        walk(loaded(inline[0]), ["-c", *operands])
    elif operands[:1] in ([], ["-"]):
        run_stdin(call, lambda source: walk(source, operands or ["-"]))
    else:
        name, *args = operands
        run_script(call, name, args, lambda source: walk(source, [call.path(name), *args]))


def _take(call: Invocation, kind: str, args: list[str]) -> str | None:
    """Turn one step into effects. What it would print is given back."""
    if kind in ("shell", "run"):
        return _start_program(call, kind, args)
    if kind == "show-variable":
        return stream([call.source("variable", args[0])])
    if kind == "unreadable":
        call.act("unreadable", f"run a program that {args[0]}")
    elif kind == "eval-input":
        call.executes(call.stdin)
    elif kind == "eval-download":
        call.executes(stream([call.source("download", args[0])]))
    elif kind == "http":
        from harness.guard.effects.programs.network import request

        request(call, *args)
    elif kind in ("sql", "wipe"):
        _on_database(call, kind, *args)
    else:
        return _on_files(call, kind, args)
    return None


def _start_program(call: Invocation, kind: str, args: list[str]) -> str:
    """Run a shell command or an argument list, and return its output."""
    call.output = UNKNOWN
    if kind == "shell":
        call.run_shell(args[0])
    else:
        call.run([name for arg in args for name in _named(call, arg)])
    return call.output


def _on_database(call: Invocation, kind: str, database: str, text: str) -> None:
    if kind == "sql":
        from harness.guard.effects.database_servers import Server
        from harness.guard.effects.programs.databases import is_disposable, run_sql

        server = Server(call, database) if "://" in database else None
        run_sql(call, [text], disposable=not database or is_disposable(call, database), server=server)
    else:
        from harness.guard.effects.programs.orms import loses

        loses(text)(call, Options([] if database == UNKNOWN else ["--url=" + database]), [])


def _named(call: Invocation, arg: str) -> list[str]:
    """The files that a pattern from `glob` stands for; any other argument as it is."""
    from harness.guard.effects.globs import expand_glob
    from harness.guard.effects.languages.inline import WILD

    if not arg.startswith(WILD):
        return [arg]
    found = expand_glob(call.files, call.site, arg[1:], arg[1:])
    return [name for name in found if UNKNOWN in name or call.site.host or call.kind(name)]


def _on_files(call: Invocation, kind: str, args: list[str]) -> str | None:
    from harness.guard.effects.languages.inline import WILD

    names = _named(call, args[0])
    if kind == "show":
        return joined([call.read(name) for name in names])
    target = before_wildcards(args[-1][1:]) + UNKNOWN if args[-1].startswith(WILD) else args[-1]
    for name in names:
        _on_file(call, kind, name, target)
    return None


def _on_file(call: Invocation, kind: str, name: str, target: str) -> None:
    from harness.guard.effects.programs.filesystem import copy, inside, link

    if kind in WRITING_STEPS:
        call.write(name, WRITING_STEPS[kind])
    elif kind == "mkdir" and not call.kind(name):
        call.write(name, "mkdir")
    elif kind in ("delete", "delete-tree"):
        call.delete(name, recursive=kind == "delete-tree")
    elif kind in ("move", "copy", "copy-tree"):
        merges = kind == "copy-tree" and call.kind(name) == disk.FOLDER
        copy(call, name, target if merges else inside(call, name, target), moving=kind == "move")
    elif kind == "link":
        link(call, name, target, force=False)
    elif kind == "chdir":
        call.enter(name)
