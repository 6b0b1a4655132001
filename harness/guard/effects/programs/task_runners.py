"""Task runners: make, just, mise, Task and Poe. The readers of their files are in `languages.tasks`."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.script_walk import look_inside
from harness.guard.effects.values import assigned

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

MISE_VALUED = "-C -E -j -o -s -t --cd --env --jobs --output --shell --tool"
MISE_COMMANDS = "install i use u ls list env e set unset doctor fmt up upgrade outdated prune watch w trust link sync"


def _settings(words: list[str]) -> tuple[dict[str, str], list[str]]:
    """The `NAME=value` words, and the others."""
    return assigned(words), [word for word in words if "=" not in word]


@program("make gmake")
def make(call: Invocation) -> None:
    from harness.guard.effects.languages.tasks.makefile import Makefile

    options = Options(
        call.args, valued="-C -f -I -o -W --directory --file --makefile --include-dir", optional="-j -l -O"
    )
    if options.has("-n -q -t -v -h --dry-run --just-print --recon --question --touch --version --help"):
        return
    for folder in options.values("-C --directory"):
        call.enter(folder)
    files = options.values("-f --file --makefile") or [*filter(call.kind, ("GNUmakefile", "makefile", "Makefile"))][:1]
    overrides, goals = _settings([word for word in options.operands if not word.isdecimal()])  # `-j 4`

    def walk() -> None:
        makefile = Makefile(call, overrides)
        makefile.always = options.has("-B --always-make")
        makefile.variables.assign("MAKECMDGOALS", "=", " ".join(goals))
        for name in files:
            makefile.load(name)
        for goal in goals or makefile.default_goal() or [UNKNOWN]:
            makefile.make(goal)

    if files:
        look_inside(call, call.path(files[0]), call.args, walk)
    else:
        call.opaque()


@program("just")
def just(call: Invocation) -> None:
    from harness.guard.effects.languages.tasks.justfile import Justfile
    from harness.guard.effects.programs.wrappers import split_assignments

    args = list(call.args)
    while "--set" in args[:-2]:
        at = args.index("--set")
        args[at : at + 3] = [f"{args[at + 1]}={args[at + 2]}"]
    options = Options(args, "-f -d -E --justfile --working-directory --dotenv-path --shell --color", ordered=True)
    if options.has("-n -l -s -h -V --dry-run --list --show --summary --dump --evaluate --variables --help --version"):
        return
    file = options.value("-f --justfile") or call.nearest("justfile", "Justfile", ".justfile", "JUSTFILE")
    if not file or options.has("--fmt --init --edit --choose"):
        call.opaque()
        return
    file = call.path(file)
    overrides, words = split_assignments(options.operands)
    folder = call.path(options.value("-d --working-directory") or disk.parent(file))
    look_inside(call, file, ["just", *args], lambda: Justfile(call, file, folder, overrides).run(words))


@program("mise rtx")
def mise(call: Invocation) -> None:
    leading = Options(call.args, MISE_VALUED, ordered=True)
    subcommand, *rest = leading.operands or [""]
    if subcommand == "tasks" and rest[:1] in (["run"], ["r"]):
        subcommand, *rest = rest
    _enter_mise_folders(call, leading)
    if subcommand in ("exec", "x"):
        _mise_exec(call, rest)
        return
    options = Options(rest, MISE_VALUED, ordered=True)
    _enter_mise_folders(call, options)
    if subcommand in MISE_COMMANDS.split():
        call.opaque()
    elif not options.has("-n -h --dry-run --help"):
        _mise_tasks(call, (options.operands or ["default"]) if subcommand in ("run", "r") else leading.operands)


def _enter_mise_folders(call: Invocation, options: Options) -> None:
    for folder in options.values("-C --cd"):
        call.enter(folder)


def _mise_exec(call: Invocation, args: list[str]) -> None:
    end = args.index("--") if "--" in args else len(args)
    options = Options(args[:end], MISE_VALUED + " -c --command")
    _enter_mise_folders(call, options)
    if options.has("-c --command"):
        call.run_shell(options.value("-c --command"))
    else:
        call.run(args[end + 1 :])


def _mise_tasks(call: Invocation, words: list[str]) -> None:
    """Run each task, with its arguments. `:::` stands between two."""
    from harness.guard.effects.languages.tasks.mise import run

    while words:
        end = words.index(":::") if ":::" in words else len(words)
        run(call, [word for word in words[:end] if word != "--"] or [""])
        words = words[end + 1 :]


@program("task go-task")
def task(call: Invocation) -> None:
    from harness.guard.effects.languages.tasks.taskfile import FILES, Taskfile

    options = Options(call.args, valued="-d -t -o -C --dir --taskfile --output --concurrency")
    if options.has("-n -l -a -h --dry --list --list-all --summary --status --help --version"):
        return
    call.enter(options.value("-d --dir", "."))
    file = call.path(options.value("-t --taskfile") or call.nearest(*FILES) or UNKNOWN)
    given, names = _settings(options.operands[: options.dashes])
    given["CLI_ARGS"] = " ".join(options.operands[options.dashes :]) if options.dashes is not None else ""

    def walk() -> None:
        taskfile = Taskfile(call, file, given)
        for name in names or ["default"]:
            taskfile.run(name, {})

    look_inside(call, file, ["task", *call.args], walk)


@program("poe")
def poe(call: Invocation) -> None:
    from harness.guard.effects.languages.tasks import pyproject

    options = Options(call.args, valued="-C --directory --root", ordered=True)
    call.enter(options.value("-C --directory --root", "."))
    if not options.has("-d -h --dry-run --help") and not pyproject.run(call, "poe", options.operands):
        call.opaque()
