"""A past call's raw input and result, for those who keep or show them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from harness.clients.transcript_model import HOOK_ERROR, Call

# A corpus case keeps the fields that a verdict hangs on. Those with a file's text stay, but empty.
KEPT = ("command", "cmd", "sql", "query", "file_path", "notebook_path", "path", "glob", "output_mode")
EMPTIED = ("content", "old_string", "new_string", "new_source")
PATH_FIELD_OF = {"Grep": "path", "NotebookEdit": "notebook_path"}


def as_lines(call: Call) -> str:
    """The input as lines of `name: value`. JSON's escapes would hide a secret's shape."""
    return _flat(call.input)


def as_path_line(call: Call) -> str:
    """Of the input's lines, only the one that names the file."""
    return _flat(call.path, "file_path")


def _flat(value: object, name: str = "") -> str:
    if isinstance(value, dict):
        return "\n".join(_flat(item, key) for key, item in value.items())
    if isinstance(value, list):
        return "\n".join(_flat(item, name) for item in value)
    return f"{name}: {value}"


def is_same_call(first: Call, second: Call) -> bool:
    """Whether both ask for the same. A command's description does not count."""
    return (first.tool, first.command or first.input) == (second.tool, second.command or second.input)


def with_command(call: Call, command: str) -> Call:
    return call._replace(input={**call.input, "command": command})


def input_naming(tool: str, command: str | None, path: str | None) -> dict[str, Any]:
    """The input of a call of which only these are known."""
    return {"command": command, PATH_FIELD_OF.get(tool, "file_path"): path}


def case_input(call: Call, clean: Callable[[str], str], clean_command: Callable[[str], str]) -> dict[str, str]:
    """The input for a corpus case. Each text goes through `clean`, and a command first through `clean_command`."""
    kept = {key: value for key, value in call.input.items() if key in KEPT and isinstance(value, str)}
    if "command" in kept:
        kept["command"] = clean_command(kept["command"])
    return {**{key: clean(text) for key, text in kept.items()}, **{key: "" for key in EMPTIED if key in call.input}}


def bare_result(call: Call) -> str:
    """The result, less the words that the client puts before a hook's message."""
    added = HOOK_ERROR.match(call.result)
    return call.result[added.end() :] if added else call.result
