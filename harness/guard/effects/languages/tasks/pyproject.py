"""The tasks that pyproject.toml, or its like, defines for Poe and for Python's package managers."""

from __future__ import annotations

from harness.base import disk
from harness.base.quickjson import table
from harness.guard.effects.languages.tasks import lenient, listed, read, run_task, strings, variables
from harness.guard.effects.model import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation


class Runner:
    """Where a runner keeps its tasks: in `file`, under the dotted `keys`. `command` runs one."""

    def __init__(self, file: str, keys: str, command: str) -> None:
        self.file = file
        self.keys = keys
        self.command = command


RUNNERS = {
    "poe": Runner("pyproject.toml", "tool.poe.tasks", "poe"),
    "pdm": Runner("pyproject.toml", "tool.pdm.scripts", "pdm run"),
    "rye": Runner("pyproject.toml", "tool.rye.scripts", "rye run"),
    "hatch": Runner("pyproject.toml", "tool.hatch.envs.default.scripts", "hatch run"),
    "pipenv": Runner("Pipfile", "scripts", "pipenv run"),
    "pixi": Runner("pixi.toml", "tasks", "pixi run"),
}


def run(call: Invocation, runner: str, entry: list[str]) -> bool:
    """Run the task that `entry` names. False if the runner has no task of that name."""
    keys = RUNNERS[runner].keys
    if runner == "hatch" and ":" in entry[0]:
        environment, _, script = entry[0].partition(":")
        keys, entry = keys.replace("default", environment), [script, *entry[1:]]
    file = call.nearest(RUNNERS[runner].file) if entry else ""
    text = read(call, file)
    may_have_tasks = file and keys.rpartition(".")[2] in text  # most have none, and need no parsing
    task = table(lenient.toml(text), *keys.split(".")).get(entry[0]) if may_have_tasks else None
    if not task:
        return False
    lines = [line.replace("{args}", "") for line in _lines(runner, task)]
    folder = disk.join(disk.parent(file), "".join(strings(table(task).get("cwd"))))
    run_task(call, file, entry, lines or [UNKNOWN], folder, variables(table(task).get("env")))
    return True


def _lines(runner: str, task: object) -> list[str]:
    """The commands of a task: first one for each other task that it sets off, then its own."""
    steps = table(task).get("sequence", task)
    own = listed([task], "cmd", "shell") + listed(steps, "cmd", "shell")
    if runner == "poe" and isinstance(task, list):  # to Poe, a list names other tasks
        others = strings(task)
    else:
        others = listed([task], "deps", "depends-on", "sequence", "composite", "ref") + listed(steps, "ref")
        own += [line.lstrip("- ") for line in strings(task)]
    return [f"{RUNNERS[runner].command} {other}" for other in others] + own
