"""Task runners: make, just, mise, Task and Poe. The readers of their files are in `effects.tasks`."""

from __future__ import annotations

from harness import disk
from harness.effects.inside import look_inside
from harness.effects.model import GAP
from harness.effects.options import Options
from harness.effects.programs import program
from harness.effects.tasks import filled, read, run_lines, run_task, strings, table, variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from harness.effects.invocation import Invocation

MISE_FILES = "mise.local.toml .mise.local.toml mise.toml .mise.toml mise/config.toml .mise/config.toml".split()
MISE_FILES += [".config/mise.toml", ".config/mise/config.toml"]
MISE_FOLDERS = ("mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks")
MISE_COMMANDS = "install i use u ls list env e set unset doctor fmt up upgrade outdated prune watch w trust link sync"
TASKFILES = [
    f"{name}{dist}.{end}" for dist in ("", ".dist") for name in ("Taskfile", "taskfile") for end in ("yml", "yaml")
]
# The file, the table of tasks in it, and the command that runs one.
PROJECT_TASKS = {
    "poe": ("pyproject.toml", "tool.poe.tasks", "poe"),
    "pdm": ("pyproject.toml", "tool.pdm.scripts", "pdm run"),
    "rye": ("pyproject.toml", "tool.rye.scripts", "rye run"),
    "hatch": ("pyproject.toml", "tool.hatch.envs.default.scripts", "hatch run"),
    "pipenv": ("Pipfile", "scripts", "pipenv run"),
    "pixi": ("pixi.toml", "tasks", "pixi run"),
}


def _settings(words: list[str]) -> tuple[dict[str, str], list[str]]:
    """The `NAME=value` words, and the others."""
    pairs = [word.partition("=") for word in words]
    return {name: value for name, equals, value in pairs if equals}, [name for name, equals, _ in pairs if not equals]


@program("make gmake")
def make(call: Invocation) -> None:
    from harness.effects.tasks.makefile import Makefile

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
        for goal in goals or makefile.default_goal() or [GAP]:
            makefile.make(goal)

    look_inside(call, call.path(files[0]), call.args, walk) if files else call.opaque()


@program("just")
def just(call: Invocation) -> None:
    from harness.effects.tasks.justfile import Justfile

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
    count = next((index for index, word in enumerate(options.operands) if "=" not in word), len(options.operands))
    file, overrides = call.path(file), _settings(options.operands[:count])[0]
    folder = call.path(options.value("-d --working-directory") or disk.parent(file))
    look_inside(
        call, file, ["just", *args], lambda: Justfile(call, file, folder, overrides).run(options.operands[count:])
    )


@program("mise rtx")
def mise(call: Invocation) -> None:
    valued = "-C -E -j -o -s -t --cd --env --jobs --output --shell --tool"
    leading = Options(call.args, valued, ordered=True)
    subcommand, *rest = leading.operands or [""]
    if subcommand == "tasks" and rest[:1] in (["run"], ["r"]):
        subcommand, *rest = rest
    wraps = subcommand in ("exec", "x")
    end = rest.index("--") if wraps and "--" in rest else len(rest)
    options = Options(rest[:end], valued + " -c --command" * wraps, ordered=not wraps)
    for folder in leading.values("-C --cd") + options.values("-C --cd"):
        call.enter(folder)
    if wraps:
        call.run_shell(options.value("-c --command")) if options.has("-c --command") else call.run(rest[end + 1 :])
    elif subcommand in MISE_COMMANDS.split():
        call.opaque()
    elif not options.has("-n -h --dry-run --help"):
        words = options.operands or ["default"] if subcommand in ("run", "r") else leading.operands
        while words:
            end = words.index(":::") if ":::" in words else len(words)
            _mise_task(call, [word for word in words[:end] if word != "--"] or [""])
            words = words[end + 1 :]


def _mise_task(call: Invocation, entry: list[str]) -> None:
    from harness.effects.tasks.formats import toml
    from harness.patterns import matches

    for name in MISE_FILES:
        file = call.nearest(name)
        config = toml(read(call, file)) if file else {}
        found = {
            key: task
            for key, task in table(config, "tasks").items()
            if matches(entry[0], key) or entry[0] in strings(table(task).get("alias"))
        }
        for key, task in found.items():
            _run_mise_task(call, file, file[: -len(name) - 1], config, [key, *entry[1:]], task)
        if found:
            return
    file = call.nearest(*[f"{folder}/{entry[0].replace(':', '/')}" for folder in MISE_FOLDERS])
    if not file:
        call.opaque()
        return
    site = call.site
    call.enter(min([file.rpartition(f"/{folder}/")[0] for folder in MISE_FOLDERS if f"/{folder}/" in file], key=len))
    call.run([file, *entry[1:]])
    call.site = site


def _run_mise_task(call: Invocation, file: str, root: str, config: dict[str, Any], entry: list[str], task: Any) -> None:
    fields = table(task) or {"run": task}
    known = {f"vars.{name}": value for name, value in variables(config.get("vars")).items()}
    known.update(config_root=root, cwd=call.site.cwd)

    def texts(key: str) -> list[str]:
        return [filled(text, lambda expression: known.get(expression, GAP)) for text in strings(fields.get(key))]

    if needs := texts("depends") + texts("depends_post"):
        run_task(call, file, [entry[0] + " depends"], [f"set -f; mise run {need}" for need in needs], root)
    env = {**variables(config.get("env")), **variables(fields.get("env")), "MISE_PROJECT_ROOT": root}
    lines = texts("run") + [disk.join(".", name) for name in texts("file")]
    env = {name: GAP if "{{" in value else value for name, value in env.items()}
    run_task(call, file, entry, lines, disk.join(root, "".join(texts("dir"))), env)


@program("task go-task")
def task(call: Invocation) -> None:
    from harness.effects.tasks.formats import yaml

    options = Options(call.args, valued="-d -t -o -C --dir --taskfile --output --concurrency")
    if options.has("-n -l -a -h --dry --list --list-all --summary --status --help --version"):
        return
    call.enter(options.value("-d --dir", "."))
    file = call.path(options.value("-t --taskfile") or call.nearest(*TASKFILES) or GAP)
    given, names = _settings(options.operands[: options.dashes])
    given["CLI_ARGS"] = " ".join(options.operands[options.dashes :]) if options.dashes is not None else ""

    def follow(name: str, passed: dict[str, str]) -> None:
        tasks = table(config, "tasks")
        found = tasks.get(name) or next(
            (each for each in tasks.values() if name in strings(table(each).get("aliases"))), 0
        )
        fields = table(found) or {"cmds": found}
        known = {"ROOT_DIR": disk.parent(file), "TASKFILE_DIR": disk.parent(file)}

        def text(written: str) -> str:
            return filled(written, lambda expression: known.get(expression.lstrip("."), GAP))

        for source in (config.get("vars"), given, passed, fields.get("vars")):
            for key, value in variables(source).items():
                known[key] = text(value)
        steps = [(key, each) for key in ("deps", "cmds", "cmd") for each in _listed(fields.get(key))]
        env = {key: text(value) for each in (config, fields) for key, value in variables(each.get("env")).items()}
        for key, step in steps:
            for other in strings(step if key == "deps" else None) + strings(table(step).get("task")):
                theirs = {key: text(value) for key, value in variables(table(step).get("vars")).items()}
                look_inside(call, file, [other], lambda: follow(other, theirs))  # noqa: B023 (called at once)
            lines = strings(step if key != "deps" else None) + strings(
                table(step).get("cmd") or table(step).get("defer")
            )
            call.enter(disk.join(disk.parent(file), text("".join(strings(fields.get("dir"))))))
            run_lines(call, [text(line) for line in lines], [], env)
        if not found:
            call.opaque()

    def walk() -> None:
        config.update(table(yaml(read(call, file))))
        for name in names or ["default"]:
            follow(name, {})

    config: dict[str, Any] = {}
    look_inside(call, file, ["task", *call.args], walk)


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


@program("poe")
def poe(call: Invocation) -> None:
    options = Options(call.args, valued="-C --directory --root", ordered=True)
    call.enter(options.value("-C --directory --root", "."))
    if not options.has("-d -h --dry-run --help") and not project_task(call, "poe", options.operands):
        call.opaque()


def project_task(call: Invocation, runner: str, entry: list[str]) -> bool:
    """Run a task that pyproject.toml, or its like, defines for this runner. False if there is none of that name."""
    from harness.effects.tasks.formats import toml

    name, keys, again = PROJECT_TASKS[runner]
    file = call.nearest(name) if entry else ""
    text = read(call, file)
    found = table(toml(text), *keys.split(".")).get(entry[0]) if file and keys in text else None
    if not found:
        return False
    fields = table(found)
    own = [line for key in ("cmd", "shell") for line in strings(fields.get(key))]
    others = [
        each for key in ("deps", "depends-on", "sequence", "composite", "ref") for each in strings(fields.get(key))
    ]
    if runner == "poe" and isinstance(found, list):
        others, found = strings(found), None
    lines = [f"{again} {other}" for other in others] + own + [line.lstrip("- ") for line in strings(found)]
    folder = disk.join(disk.parent(file), "".join(strings(fields.get("cwd"))))
    run_task(
        call, file, entry, [line.replace("{args}", "") for line in lines] or [GAP], folder, variables(fields.get("env"))
    )
    return True
