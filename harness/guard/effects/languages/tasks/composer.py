"""The scripts of a composer.json."""

from __future__ import annotations

from harness.base import disk
from harness.base.quickjson import table
from harness.guard.effects.languages.tasks import read_json, run_task, strings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation


def run(call: Invocation, entry: list[str]) -> None:
    file = call.nearest("composer.json")
    lines = strings(table(read_json(call, file), "scripts").get(entry[0])) if entry else []
    if lines:
        run_task(call, file, entry, [_command(line) for line in lines], disk.parent(file))
    else:
        call.opaque()


def _command(line: str) -> str:
    """A script's line as a shell command. `@name` is another script, but for `@php` and `@composer`."""
    if line.startswith(("@php ", "@composer ")):
        return line[1:]
    return "composer run " + line[1:] if line.startswith("@") else line
