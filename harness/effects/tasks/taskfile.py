"""The tasks of a Taskfile."""

from __future__ import annotations

from harness import disk
from harness.effects.inside import look_inside
from harness.effects.model import GAP
from harness.effects.tasks import filled, lenient, read, run_lines, strings, table, variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from harness.effects.invocation import Invocation


class Taskfile:
    def __init__(self, call: Invocation, file: str, overrides: dict[str, str]) -> None:
        self.call, self.file, self.overrides = call, file, overrides
        self.config = table(lenient.yaml(read(call, file)))
        tasks = table(self.config, "tasks")
        self.tasks = {alias: task for task in tasks.values() for alias in strings(table(task).get("aliases"))}
        self.tasks.update(tasks)

    def run(self, name: str, passed: dict[str, str]) -> None:
        call, folder = self.call, disk.parent(self.file)
        if not self.tasks.get(name):
            call.opaque()
            return
        fields = table(self.tasks[name]) or {"cmds": self.tasks[name]}
        known = {"ROOT_DIR": folder, "TASKFILE_DIR": folder}

        def text(written: str) -> str:
            return filled(written, lambda expression: known.get(expression.lstrip("."), GAP))

        def texts(written: object) -> dict[str, str]:
            return {key: text(value) for key, value in variables(written).items()}

        for source in (self.config.get("vars"), self.overrides, passed, fields.get("vars")):
            for key, value in variables(source).items():  # one by one, since each may use those before it
                known[key] = text(value)
        env = {**texts(self.config.get("env")), **texts(fields.get("env"))}
        for step in _steps(fields):
            for other in strings(step.get("task")):
                look_inside(call, self.file, [other], lambda: self.run(other, texts(step.get("vars"))))  # noqa: B023
            call.enter(disk.join(folder, text("".join(strings(fields.get("dir"))))))
            run_lines(call, [text(line) for line in strings(step.get("cmd") or step.get("defer"))], [], env)


def _steps(fields: dict[str, Any]) -> list[dict[str, Any]]:
    """Each in its long form. A bare dependency is a task, and a bare command a `cmd`."""
    steps = []
    for key, meaning in (("deps", "task"), ("cmds", "cmd"), ("cmd", "cmd")):
        given = fields.get(key) or []
        steps += [table(step) or {meaning: step} for step in (given if isinstance(given, list) else [given])]
    return [table(step, "defer") or step for step in steps]
