"""The tasks of a deno.json. Deno also runs the scripts of a package.json."""

from __future__ import annotations

from harness.base import disk
from harness.base.quickjson import table
from harness.guard.effects.languages.tasks import package_json, read_json, run_task, strings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation


def run(call: Invocation, name: str, entry: list[str]) -> None:
    file = name and call.path(name)
    task = table(read_json(call, file), "tasks").get(entry[0])
    needs = [f"deno task {need}" for need in strings(table(task).get("dependencies"))]
    if task:
        run_task(call, file, entry, needs + strings(table(task).get("command", task)), disk.parent(file))
    elif not package_json.run_script(call, call.nearest("package.json"), entry[0], entry[1:]):
        call.opaque()
