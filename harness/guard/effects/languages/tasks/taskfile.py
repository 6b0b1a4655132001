"""The tasks of a Taskfile."""

from __future__ import annotations

from harness.base import disk
from harness.base.quickjson import table
from harness.guard.effects.languages.tasks import filled, lenient, read, run_lines, strings, variables
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.script_walk import look_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from harness.guard.effects.invocation import Invocation

FILES = [
    f"{name}{dist}.{end}" for dist in ("", ".dist") for name in ("Taskfile", "taskfile") for end in ("yml", "yaml")
]


class Variables:
    """What `{{.NAME}}` stands for in one task."""

    def __init__(self, values: dict[str, str]) -> None:
        self.values = values

    def define(self, *tables: object) -> None:
        for written in tables:
            for name, text in variables(written).items():  # one by one, since each may use those before it
                self.values[name] = self.fill(text)

    def fill(self, text: str) -> str:
        return filled(text, lambda expression: self.values.get(expression.lstrip("."), UNKNOWN))

    def fill_table(self, written: object) -> dict[str, str]:
        return {name: self.fill(text) for name, text in variables(written).items()}


class Taskfile:
    def __init__(self, call: Invocation, file: str, overrides: dict[str, str], folder: str = "") -> None:
        self.folder = folder or disk.parent(file)  # where its tasks run
        self.call, self.file, self.overrides = call, file, overrides
        self.config = table(lenient.yaml(read(call, file)))
        tasks = table(self.config, "tasks")
        self.tasks = {alias: task for task in tasks.values() for alias in strings(table(task).get("aliases"))}
        self.tasks.update(tasks)

    def run(self, name: str, passed: dict[str, str]) -> None:
        call, folder = self.call, self.folder
        if not self.tasks.get(name):
            self.run_included(name, passed)
            return
        fields = table(self.tasks[name]) or {"cmds": self.tasks[name]}
        known = Variables({"ROOT_DIR": folder, "TASKFILE_DIR": disk.parent(self.file)})
        known.define(self.config.get("vars"), self.overrides, passed, fields.get("vars"))
        env = {**known.fill_table(self.config.get("env")), **known.fill_table(fields.get("env"))}
        steps = _steps(fields)
        if _hides_behind_alias(fields, steps):
            call.act("unreadable", f"run the task {name}, whose commands stand behind a YAML alias")
        for step in steps:
            for other in strings(step.get("task")):
                self.run_other(other, known.fill_table(step.get("vars")))
            call.enter(disk.join(folder, known.fill("".join(strings(fields.get("dir"))))))
            run_lines(call, [known.fill(line) for line in strings(step.get("cmd") or step.get("defer"))], [], env)

    def run_other(self, name: str, passed: dict[str, str]) -> None:
        look_inside(self.call, self.file, [name], lambda: self.run(name, passed))

    def run_included(self, name: str, passed: dict[str, str]) -> None:
        """Run `namespace:task`, or a task of a file that is included without a namespace."""
        call, (first, _, inner) = self.call, name.partition(":")
        call.opaque()
        for namespace, given in table(self.config, "includes").items():
            fields = table(given) or {"taskfile": given}
            is_flat = fields.get("flatten") == "true"
            if is_flat or first in (namespace, *strings(fields.get("aliases"))):
                self.run_in(fields, name if is_flat else inner or "default", passed)

    def run_in(self, include: dict[str, Any], name: str, passed: dict[str, str]) -> None:
        call = self.call
        path = call.path(disk.join(disk.parent(self.file), "".join(strings(include.get("taskfile")))))
        file = next(filter(call.kind, [f"{path}/{usual}" for usual in FILES]), path)
        folder = disk.join(self.folder, "".join(strings(include.get("dir"))))
        given = {**variables(self.config.get("vars")), **variables(include.get("vars")), **self.overrides}
        look_inside(call, file, [name], lambda: Taskfile(call, file, given, folder).run(name, passed))


def _hides_behind_alias(fields: dict[str, Any], steps: list[dict[str, Any]]) -> bool:
    """Whether a task's commands stand behind a YAML alias, which the lenient reader does not follow."""
    if not steps:
        return "<<" in fields
    return any(isinstance(step.get("cmd"), str) and step["cmd"].startswith("*") for step in steps)


def _steps(fields: dict[str, Any]) -> list[dict[str, Any]]:
    """A task's steps, each in its long form. A bare dependency is a task, and a bare command a `cmd`."""
    steps = []
    for key, meaning in (("deps", "task"), ("cmds", "cmd"), ("cmd", "cmd")):
        given = fields.get(key) or []
        steps += [table(step) or {meaning: step} for step in (given if isinstance(given, list) else [given])]
    return [table(step, "defer") or step for step in steps]
