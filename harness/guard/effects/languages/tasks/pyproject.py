"""The tasks that pyproject.toml, or its like, defines for Poe and for Python's package managers."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.languages.tasks import lenient, listed, read, run_task, strings, table, variables
from harness.guard.effects.model import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

# The file, the table of tasks in it, and the command that runs one.
RUNNERS = {
    "poe": ("pyproject.toml", "tool.poe.tasks", "poe"),
    "pdm": ("pyproject.toml", "tool.pdm.scripts", "pdm run"),
    "rye": ("pyproject.toml", "tool.rye.scripts", "rye run"),
    "hatch": ("pyproject.toml", "tool.hatch.envs.default.scripts", "hatch run"),
    "pipenv": ("Pipfile", "scripts", "pipenv run"),
    "pixi": ("pixi.toml", "tasks", "pixi run"),
}


def run(call: Invocation, runner: str, entry: list[str]) -> bool:
    """False if the runner has no task of that name."""
    name, keys, again = RUNNERS[runner]
    if runner == "hatch" and ":" in entry[0]:
        environment, _, script = entry[0].partition(":")
        keys, entry = keys.replace("default", environment), [script, *entry[1:]]
    file = call.nearest(name) if entry else ""
    text = read(call, file)
    found = (
        table(lenient.toml(text), *keys.split(".")).get(entry[0]) if file and keys.rpartition(".")[2] in text else None
    )
    if not found:
        return False
    fields = table(found)
    own = [line for key in ("cmd", "shell") for line in strings(fields.get(key))]
    others = [
        each for key in ("deps", "depends-on", "sequence", "composite", "ref") for each in strings(fields.get(key))
    ]
    sequence = fields.get("sequence", found)
    own += listed(sequence, "cmd", "shell")
    others += listed(sequence, "ref")
    if runner == "poe" and isinstance(found, list):
        others, found = strings(found), None
    lines = [f"{again} {other}" for other in others] + own + [line.lstrip("- ") for line in strings(found)]
    folder = disk.join(disk.parent(file), "".join(strings(fields.get("cwd"))))
    run_task(
        call,
        file,
        entry,
        [line.replace("{args}", "") for line in lines] or [UNKNOWN],
        folder,
        variables(fields.get("env")),
    )
    return True
