"""A tool's name and raw input to a ToolCall. A tool that we know, with input that we do not, is Unreadable."""

from __future__ import annotations

from harness.base import quickjson
from harness.clients.model import NO_CALLER, UNREAD
from harness.clients.toolcall import (
    Delete,
    Edit,
    Patch,
    Read,
    RemoveWorktree,
    Replacement,
    Search,
    Shell,
    ToolCall,
    Unreadable,
    Upload,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from harness.clients.model import Caller, Client

    Fields = dict[str, Any]

EDITING_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
PATCH_START = "*** Begin Patch"
PATH_FIELDS = ("file_path", "notebook_path", "path", "filePath", "target_file")
CONTENT_FIELDS = ("content", "file_text", "contents")
OLD_FIELDS = ("old_string", "old_str", "oldString", "oldText")
NEW_FIELDS = ("new_string", "new_str", "newString", "newText")
REGEX_SIGNS = "\\.^$*+?()[]{}|"


class ShapeError(Exception):
    """The input lacks what its tool always has. The message names that."""


def parse_call(tool: str, given: object, caller: Caller = NO_CALLER) -> ToolCall:
    """The call that the caller's client means by this tool and input."""
    call = _parse(tool, given, caller.client)
    call.caller = caller
    return call


def _parse(tool: str, given: object, client: Client) -> ToolCall:
    fields = fields_of(given)
    if UNREAD in fields:
        return Unreadable(tool, f"run without being judged: its input is larger than {fields[UNREAD]} MB")
    if isinstance(given, str) and not fields and PATCH_START in given and JUDGED.get(tool) is not _shell:
        return Patch(tool, given)
    if tool not in JUDGED:
        from harness.clients.other_tools import parse_other

        return parse_other(tool, fields)
    try:
        if not fields and not isinstance(given, dict):
            raise ShapeError("named fields")
        return JUDGED[tool](tool, fields, client)
    except ShapeError as error:
        return Unreadable(tool, f"run without being judged: the guard finds no {error} in its input")


def fields_of(given: object) -> Fields:
    """An input's fields, also if they came as JSON text; none if it has another shape."""
    if isinstance(given, str) and given.lstrip().startswith("{"):
        try:
            given = quickjson.loads(given)
        except (ValueError, RecursionError):
            return {}
    return given if isinstance(given, dict) else {}


def items_of(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def text_in(fields: Fields, names: tuple[str, ...]) -> str | None:
    """The first of these fields that holds text."""
    return next((fields[name] for name in names if isinstance(fields.get(name), str)), None)


def literal_pattern(text: str) -> str:
    """The pattern of a search for exactly this text."""
    return "".join(["\\" + sign if sign in REGEX_SIGNS else sign for sign in text])


def path_of_uri(text: str) -> str:
    """The path that a `file://` URI names. Any other text stays as it is."""
    if not text.startswith("file://"):
        return text
    from urllib.parse import unquote

    return unquote("/" + text[len("file://") :].partition("/")[2])


def edit_of(tool: str, path: str, fields: Fields) -> Edit:
    """The edit that the fields describe, as far as they do."""
    steps = fields.get("edits") or [fields]
    replacements = []
    for step in map(fields_of, steps if isinstance(steps, list) else [None]):
        old, new = text_in(step, OLD_FIELDS), text_in(step, NEW_FIELDS)
        if new is None:
            return Edit(tool, path)
        replacements.append(Replacement(old or "", new, bool(step.get("replace_all"))))
    return Edit(tool, path, replacements=replacements)


def _required(fields: Fields, names: tuple[str, ...], what: str) -> str:
    text = text_in(fields, names)
    if text is None:
        raise ShapeError(what)
    return text


def _optional(fields: Fields, names: tuple[str, ...], what: str) -> str:
    value = next((fields[name] for name in names if fields.get(name)), "")
    if not isinstance(value, str):
        raise ShapeError(what)
    return value


def _path(fields: Fields) -> str:
    path = _optional(fields, PATH_FIELDS, "path")
    if not path:
        raise ShapeError("path")
    return path


def _shell(tool: str, fields: Fields, client: Client) -> ToolCall:
    if tool == "Monitor" and "ws" in fields and "command" not in fields:  # it listens to a WebSocket
        return ToolCall(tool)
    folder = _optional(fields, ("working_directory", "cwd"), "folder")
    call = Shell(tool, _required(fields, ("command",), "command"), folder, client.shell_stays_open)
    call.in_background = bool(fields.get("run_in_background"))
    call.leaves_sandbox = bool(fields.get("dangerouslyDisableSandbox"))
    return call


def _powershell(tool: str, fields: Fields, client: Client) -> ToolCall:
    return Unreadable(tool, "run PowerShell, which the guard cannot judge", text_in(fields, ("command",)) or "")


def _patch(tool: str, fields: Fields, client: Client) -> ToolCall:
    patch = _required(fields, ("command", "patch", "input", "patchText"), "patch")
    if "*** " not in patch:
        raise ShapeError("patch")
    return Patch(tool, patch)


def _write(tool: str, fields: Fields, client: Client) -> ToolCall:
    content = text_in(fields, CONTENT_FIELDS)
    if content is not None and len(fields) == 1:  # no field is left that could name a file, so none is written
        return ToolCall(tool)
    return Edit(tool, _path(fields), content) if content is not None else _edit(tool, fields, client)


def _edit(tool: str, fields: Fields, client: Client) -> ToolCall:
    if text_in(fields, PATH_FIELDS) is None and PATCH_START in (text_in(fields, ("input", "patch", "command")) or ""):
        return _patch(tool, fields, client)
    return edit_of(tool, _path(fields), fields)


def _search(tool: str, fields: Fields, client: Client) -> ToolCall:
    default_mode = "content" if client.search_shows_lines else "files_with_matches"
    if (fields.get("output_mode") or default_mode) in ("files_with_matches", "count"):
        return ToolCall(tool)
    paths = fields.get("paths") or _optional(fields, PATH_FIELDS, "path")
    paths = [_required({"path": path}, ("path",), "path").strip() for path in items_of(paths)]
    globs = _split_globs(_optional(fields, ("glob",), "glob"))
    search = Search(
        tool, paths, _required(fields, ("pattern",), "pattern"), globs, _optional(fields, ("type",), "type")
    )
    search.ignores_case, search.spans_lines = bool(fields.get("-i")), bool(fields.get("multiline"))
    has_context = any(fields.get(name) for name in ("-A", "-B", "-C", "context"))
    search.shows_only_matches = fields.get("-o") is True and not has_context
    return search


def _split_globs(text: str) -> list[str]:
    """Split as Claude Code does: at white space, and at commas outside braces."""
    globs = []
    for word in text.split():
        glob = ""
        for piece in word.split(","):
            glob += piece
            if glob.count("{") > glob.count("}"):
                glob += ","
            else:
                globs.append(glob)
                glob = ""
        globs.append(glob)
    return list(filter(None, globs))


def _exit_worktree(tool: str, fields: Fields, client: Client) -> ToolCall:
    if fields.get("action") not in ("keep", "remove"):
        raise ShapeError("known action")
    is_forced = fields.get("discard_changes") not in (None, False, "false")
    return RemoveWorktree(tool, is_forced) if fields["action"] == "remove" else ToolCall(tool)


def _upload(tool: str, fields: Fields, client: Client) -> ToolCall:
    path = _optional(fields, ("file_path", "local_path"), "path")
    return Upload(tool, path=path) if path else ToolCall(tool)


# The tools with nothing to judge are in `harmless.HARMLESS`.
JUDGED: dict[str, Callable[[str, Fields, Client], ToolCall]] = {
    "Bash": _shell,
    "Monitor": _shell,
    "Shell": _shell,
    "PowerShell": _powershell,
    "apply_patch": _patch,
    "Write": _write,
    "Edit": _edit,
    "MultiEdit": _edit,
    "NotebookEdit": _edit,
    "Delete": lambda tool, fields, _: Delete(tool, path=_path(fields)),
    "Read": lambda tool, fields, _: Read(tool, path=_path(fields)),
    "Grep": _search,
    "ExitWorktree": _exit_worktree,
    "Artifact": _upload,
    "Projects": _upload,
}
