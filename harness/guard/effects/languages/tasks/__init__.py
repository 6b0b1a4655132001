"""Task files, a module per kind: what `npm run x`, `make x` and their kin will hand to a shell."""

from __future__ import annotations

from harness.base import quickjson
from harness.base.quickjson import table
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.script_walk import look_inside, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from harness.guard.effects.invocation import Invocation

MAX_SIZE = 1 << 20  # only the task that is asked for gets walked, so its file may be larger than a script


def read(call: Invocation, file: str) -> str:
    return text_of(call, file, MAX_SIZE) if file else UNKNOWN


def read_json(call: Invocation, file: str) -> dict[str, Any]:
    text = read(call, file)
    if not text.lstrip().startswith(("{", "//", "/*")):
        return {}
    try:
        return table(quickjson.loads(text))
    except ValueError:
        from harness.guard.effects.languages.tasks import lenient

        return lenient.json(text)


def strings(value: object) -> list[str]:
    """One string, or those in a list."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def listed(value: object, *keys: str) -> list[str]:
    """The strings under these keys, in each table of a list."""
    tables = [table(item) for item in value] if isinstance(value, list) else []
    return [text for fields in tables for key in keys for text in strings(fields.get(key))]


def variables(value: object) -> dict[str, str]:
    return {name: text if isinstance(text, str) else UNKNOWN for name, text in table(value).items()}


def filled(text: str, meaning: Callable[[str], str]) -> str:
    """`text` with each `{{ expression }}` replaced by its meaning."""
    first, *pieces = text.split("{{")
    return first + "".join([meaning(piece.partition("}}")[0].strip()) + piece.partition("}}")[2] for piece in pieces])


def comes_from(call: Invocation, file: str) -> None:
    """Note that the next commands stand in this file, which the task file includes."""
    call.site = call.site.in_script(file)


def run_lines(call: Invocation, lines: list[str], args: list[str], env: dict[str, str] | None = None) -> None:
    """Run each line in a shell of its own, or the interpreter that its shebang names. The last is given `args`."""
    for index, line in enumerate(lines, 1):
        first = line.partition("\n")[0] if line.startswith("#!") else "sh"
        if "python" in first or "node" in first:
            call.run(["python", "-c", line, *args] if "python" in first else ["node", "-e", line, *args], env)
        elif "sh" in first:
            appends = bool(args) and index == len(lines) and not line.startswith("#!")
            call.run_shell(line.rstrip() + (' "$@"' if appends else ""), ["sh", *args], env)
        else:
            call.opaque()
    call.status = None


def run_task(
    call: Invocation,
    file: str,
    entry: list[str],
    lines: list[str],
    folder: str,
    env: dict[str, str] | None = None,
) -> None:
    """Run the `lines` that `file` has for `entry`, which is a task's name and arguments."""

    def walk() -> None:
        call.enter(folder)
        run_lines(call, lines, entry[1:], env)

    look_inside(call, file, entry, walk)
