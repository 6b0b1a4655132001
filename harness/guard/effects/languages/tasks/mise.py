"""The tasks of mise, in its config files and its task folders."""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import matches
from harness.base.quickjson import table
from harness.guard.effects.languages.tasks import filled, lenient, listed, read, run_task, strings, variables
from harness.guard.effects.model import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from harness.guard.effects.invocation import Invocation

FILES = "mise.local.toml .mise.local.toml mise.toml .mise.toml mise/config.toml .mise/config.toml".split()
FILES += [".config/mise.toml", ".config/mise/config.toml"]
FOLDERS = ("mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks")


def run(call: Invocation, entry: list[str]) -> None:
    """Run a task. `entry` is a task's name, alias or pattern, and its arguments."""
    for name in FILES:
        file = call.nearest(name)
        config = lenient.toml(read(call, file)) if file else {}
        found = _tasks_named(entry[0], config)
        for key, task in found.items():
            _run_defined(call, file, file[: -len(name) - 1], config, [key, *entry[1:]], task)
        if found:
            return
    _run_file_task(call, entry)


def _tasks_named(name: str, config: dict[str, Any]) -> dict[str, Any]:
    tasks = table(config, "tasks").items()
    return {key: task for key, task in tasks if matches(name, key) or name in strings(table(task).get("alias"))}


def _run_file_task(call: Invocation, entry: list[str]) -> None:
    """Run a task that is a script in one of the task folders."""
    file = call.nearest(*[f"{folder}/{entry[0].replace(':', '/')}" for folder in FOLDERS])
    if not file:
        call.opaque()
        return
    site = call.site
    call.enter(min([file.rpartition(f"/{folder}/")[0] for folder in FOLDERS if f"/{folder}/" in file], key=len))
    call.run([file, *entry[1:]])
    call.site = site


def _run_defined(call: Invocation, file: str, root: str, config: dict[str, Any], entry: list[str], task: Any) -> None:
    fields = table(task) or {"run": task}
    known = {f"vars.{name}": value for name, value in variables(config.get("vars")).items()}
    known.update(config_root=root, cwd=call.site.cwd)

    def texts(key: str) -> list[str]:
        return [filled(text, lambda expression: known.get(expression, UNKNOWN)) for text in strings(fields.get(key))]

    if needs := texts("depends") + texts("depends_post") + listed(fields.get("run"), "task", "tasks"):
        run_task(call, file, [entry[0] + " depends"], [f"set -f; mise run {need}" for need in needs], root)
    env = {**variables(config.get("env")), **variables(fields.get("env")), "MISE_PROJECT_ROOT": root}
    lines = texts("run") + [disk.join(".", name) for name in texts("file")]
    env = {name: UNKNOWN if "{{" in value else value for name, value in env.items()}
    run_task(call, file, entry, lines, disk.join(root, "".join(texts("dir"))), env)
