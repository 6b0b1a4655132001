"""MCP tools, and others that have no parser of their own. Only the names of the tool and its fields tell."""

from __future__ import annotations

from harness.clients.harmless import HARMLESS_TOOLS
from harness.clients.toolcall import Delete, Edit, Mcp, Patch, Read, Replacement, ToolCall, Unreadable
from harness.clients.tools import CONTENT_FIELDS, PATCH_START, edit_of, fields_of, items_of, text_in
from harness.text.words import words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients.tools import Fields

COMMAND_FIELDS = ("command", "cmd", "script", "commands", "command_line", "commandLine", "argv", "shell_command")
TYPED_FIELDS = ("chars", "input", "keys", "text")
FOLDER_FIELDS = tuple(
    "cwd workdir working_directory workingDirectory working_dir directory dir_path projectPath".split()
)
HOST_FIELDS = ("host", "hostname", "container", "container_id", "pod")
SQL_FIELDS = ("sql", "query", "statement", "statements", "queries", "sql_query", "sqlStatements")
PATCH_FIELDS = ("patch", "patchText", "diff", "input", "command")
FILE_FIELDS = ("file_path", "filePath", "target_file", "relative_path", "pathInProject", "notebook_path")
PLACE_FIELDS = ("path", "paths", "file", "filename")
# These hold a call's real input, as with a gateway, or a list of inputs.
NESTING_FIELDS = tuple(
    "arguments args params parameters input options request commands steps operations files replacements".split()
)
VERB_FIELDS = ("action", "operation", "method")
KIND_FIELDS = ("resource_type", "resourceType", "kind")
MAX_NESTING = 8
# With one of these fields, or one of these words in the tool's name, a path is not on this machine.
REMOTE_FIELDS = ("owner", "repo", "bucket", "project_id", "sandbox_id", "vault", "url")
REMOTE_WORDS = frozenset("github gitlab gitea drive gdrive dropbox box s3 notion obsidian sandbox e2b ftp sftp".split())
SQL_HINTS = "sql postgres supabase neon bigquery snowflake clickhouse duckdb mariadb database redshift turso".split()
BROWSER_HINTS = ("browser", "puppeteer", "playwright", "chrome", "javascript", "applescript")
# Words in a tool's own name. One that is NOT_RUNNING looks at its text, or keeps it for later.
NOT_RUNNING = frozenset("search find grep lookup explain validate lint format docs issue issues comment ask".split())
RUNNING = frozenset("run exec execute".split())
TERMINAL_WORDS = frozenset("stdin terminal shell bash tmux process".split())
FILE_WORDS = frozenset("file files directory folder block editor".split())
WRITING = frozenset("write create save overwrite".split())
EDITING = frozenset("edit replace insert append modify update patch".split())
DELETING = frozenset("delete remove rm".split())
DESTROYING = DELETING | frozenset(
    "drop destroy reset purge truncate wipe erase clear empty flush flushall flushdb terminate uninstall".split()
)
READING = frozenset("read view cat text contents".split())
INTERPRETERS = {"bash": "bash -c", "sh": "sh -c", "shell": "sh -c", "python": "python3 -c", "javascript": "node -e"}


def parse_other(tool: str, fields: Fields) -> ToolCall:
    """The call of a tool that is not in `JUDGED`. One named as harmless is not trusted with a command or a patch."""
    if tool in HARMLESS_TOOLS and not {"command", "cmd", "patch"} & fields.keys():
        return ToolCall(tool)
    call = _parse(tool, tool, fields, 0)
    call.command = text_in(fields, ("command", "cmd", "sql", "query")) or ""
    call.path = text_in(fields, (*FILE_FIELDS, "path")) or ""
    return call


def _parse(tool: str, name: str, fields: Fields, depth: int) -> ToolCall:
    """The call that `fields` describe. `name` is the tool's, then that of any tool to which it hands the input."""
    if depth > MAX_NESTING:
        return Unreadable(tool, "run without being judged: its input is too deeply nested")
    call = Mcp(tool)
    call.folder, call.host = _first(fields, FOLDER_FIELDS), _host(name, fields)
    if _is_local(call, name, fields):
        _add_files(call, _action(name), fields)
    if not call.parts and _may_run(_action(name)):
        call.statements = _statements(name, fields)
        call.commands += _commands(name, fields)
    if not (call.parts or call.commands or call.statements):
        _add_destruction(call, name, fields)
    call.parts += _nested_calls(tool, name, fields, depth)
    return call


def _add_destruction(call: Mcp, name: str, fields: Fields) -> None:
    """Add what the tool deletes or resets at a service. One tool for all takes its verb from a field."""
    action = _action(name) | _words(_first(fields, VERB_FIELDS))
    if DESTROYING.isdisjoint(action) or any(fields.get(key) is True for key in ("dry_run", "dryRun")):
        return
    if any(hint in name.lower() for hint in BROWSER_HINTS):
        return
    from harness.clients.destroying_tools import destroyed

    action |= _words(_first(fields, KIND_FIELDS))
    call.destroys = destroyed(min(action & DESTROYING), action, _words(name), is_filtered=bool(fields.get("filter")))
    call.targets = {key: str(value) for key, value in fields.items() if isinstance(value, (str, int))}


def _is_local(call: Mcp, name: str, fields: Fields) -> bool:
    """Whether the tool's paths are on this machine."""
    return not call.host and REMOTE_WORDS.isdisjoint(_words(name)) and not _first(fields, REMOTE_FIELDS)


def _may_run(action: set[str]) -> bool:
    return NOT_RUNNING.isdisjoint(action) or not RUNNING.isdisjoint(action)


def _nested_calls(tool: str, name: str, fields: Fields, depth: int) -> list[ToolCall]:
    """The calls whose inputs this one holds. They inherit its folder and host."""
    inner_name = _first(fields, ("tool", "tool_name", "toolName", "name"))
    inherited = {key: fields[key] for key in (*FOLDER_FIELDS, *HOST_FIELDS, *REMOTE_FIELDS) if key in fields}
    calls = []
    for key in NESTING_FIELDS:
        handed_to = f"{name}__{inner_name}" if inner_name and key in ("arguments", "args", "input") else name
        for inner in filter(None, map(fields_of, items_of(fields.get(key)))):
            calls.append(_parse(tool, handed_to, {**inherited, **inner}, depth + 1))
    return calls


def _words(name: str) -> set[str]:
    return set(words_of(name))


def _action(name: str) -> set[str]:
    """The words of a tool's name without its server's."""
    return _words(name.rpartition("__")[2])


def _host(name: str, fields: Fields) -> str:
    host = _first(fields, HOST_FIELDS)
    if not host and "ssh" in name.lower():
        return "a remote machine"
    if host and host == _first(fields, ("container", "container_id")):
        return f"the container {host}"
    return "" if host == "localhost" else host


def _texts(value: object) -> list[str]:
    return [item.replace("\0", "") for item in items_of(value) if isinstance(item, str)]


def _first(fields: Fields, names: tuple[str, ...]) -> str:
    return next((text for name in names for text in _texts(fields.get(name)) if text), "")


def _quoted(*words: str) -> str:
    from harness.text.shell_quotes import in_quotes

    return " ".join(map(in_quotes, words))


def _add_files(call: Mcp, action: set[str], fields: Fields) -> None:
    """Add what the tool does to local files."""
    patch = _patch_in(fields)
    if patch and NOT_RUNNING.isdisjoint(action):
        _add_patch(call, action, patch)
    else:
        call.commands += _move_or_copy(action, fields)
    if "editor" in action:  # one tool for all: its `command` is view, create, str_replace or insert
        action = _words(_first(fields, ("command",))) | {"file"}
    for path in _paths(call, action, fields):
        if "create" in action and action & {"directory", "folder"}:
            call.commands.append(f"mkdir -p -- {_word(path)}")
        elif part := _file_call(call.tool, action, _in_folder(call.folder, path), fields):
            call.parts.append(part)


def _move_or_copy(action: set[str], fields: Fields) -> list[str]:
    """The command that does the same, for a tool that moves or copies a file."""
    source = _first(fields, ("source", "source_path", "src", "from", "old_path"))
    target = _first(fields, ("destination", "destination_path", "dest", "to", "new_path"))
    if source and target and action & FILE_WORDS and action & {"move", "rename", "copy"}:
        return [f"{'cp -R' if 'copy' in action else 'mv'} -- {_word(source)} {_word(target)}"]
    return []


def _patch_in(fields: Fields) -> str:
    return next((text for name in PATCH_FIELDS for text in _texts(fields.get(name)) if _is_patch(text)), "")


def _is_patch(text: str) -> bool:
    return text.lstrip().startswith((PATCH_START, "diff --git ", "--- "))


def _add_patch(call: Mcp, action: set[str], patch: str) -> None:
    if patch.lstrip().startswith(PATCH_START):
        part = Mcp(call.tool)
        part.folder, part.commands = call.folder, ["apply_patch " + _quoted(patch)]
        call.parts.append(part if call.folder else Patch(call.tool, patch))
    elif action & {"apply", "patch", "edit"}:  # a diff may also be there to be reviewed
        strip = "-p1" if "\n+++ b/" in patch or "--- a/" in patch else "-p0"
        call.commands.append(f"printf %s {_quoted(patch)} | patch {strip}")


def _word(path: str) -> str:
    """A path as a word of a command."""
    return "~/" + _quoted(path[2:]) if path.startswith("~/") else _quoted(path)


def _in_folder(folder: str, path: str) -> str:
    return f"{folder}/{path}" if folder and not path.startswith(("/", "~")) else path


def _paths(call: Mcp, action: set[str], fields: Fields) -> list[str]:
    """A bare `path` may be a URL's or a wiki page's, so it counts only if the tool is named for files."""
    is_for_files = action & FILE_WORDS or _words(call.tool) & {"filesystem", "fs"} or len(action) == 1
    names = FILE_FIELDS + PLACE_FIELDS if is_for_files else FILE_FIELDS
    return [path for name in names for path in _texts(fields.get(name)) if path and "://" not in path]


def _file_call(tool: str, action: set[str], path: str, fields: Fields) -> ToolCall | None:
    content = text_in(fields, (*CONTENT_FIELDS, "text"))
    if "append" in action or fields.get("mode") == "append":
        return Edit(tool, path, replacements=[Replacement("", content)] if content is not None else None)
    if action & EDITING:
        return edit_of(tool, path, fields)
    if action & WRITING and (content is not None or action & FILE_WORDS):
        return Edit(tool, path, content)
    if action & DELETING:  # without a word for files it takes something out of one, such as lines
        return Delete(tool, path=path) if action & FILE_WORDS or len(action) == 1 else Edit(tool, path)
    return Read(tool, path=path) if action & READING else None


def _statements(name: str, fields: Fields) -> list[str]:
    is_database = any(hint in name.lower() for hint in SQL_HINTS) or "db" in _words(name)
    return [
        text
        for key in (SQL_FIELDS + COMMAND_FIELDS if is_database else SQL_FIELDS)
        for text in _texts(fields.get(key))
        if is_database or "sql" in key or _reads_as_sql(text, _action(name))
    ]


def _reads_as_sql(text: str, action: set[str]) -> bool:
    """Whether a tool that names no database is given SQL: it runs something, and the text starts as SQL does."""
    first = (text.lower().split(None, 1) or [""])[0].rstrip(";")
    starts = first in ("drop", "truncate", "delete", "update", "alter", "begin", "with", "select", "insert", "--")
    return starts and (text.rstrip().endswith(";") or bool(action & {"query", *RUNNING}))


def _commands(name: str, fields: Fields) -> list[str]:
    if any(hint in name.lower() for hint in BROWSER_HINTS):
        return []
    commands = [line for key in COMMAND_FIELDS for line in _command_lines(key, fields)]
    return [*commands, *_typed_text(name, fields), *_run_code(name, fields)]


def _typed_text(name: str, fields: Fields) -> list[str]:
    """What the tool types into a terminal."""
    if _words(name) & TERMINAL_WORDS and _action(name) & {"write", "send", "interact", "type", *RUNNING}:
        return [text for key in TYPED_FIELDS for text in _texts(fields.get(key))]
    return []


def _run_code(name: str, fields: Fields) -> list[str]:
    """The commands that do the same, for a tool that runs code on this machine."""
    interpreter = INTERPRETERS.get(_first(fields, ("language",)).lower())
    if interpreter and _action(name) & RUNNING and REMOTE_WORDS.isdisjoint(_words(name)):
        return [f"{interpreter} {_quoted(code)}" for code in _texts(fields.get("code"))]
    return []


def _command_lines(key: str, fields: Fields) -> list[str]:
    """A field's command lines. A list is one program's arguments, unless the field's name is a plural."""
    texts, args = _texts(fields.get(key)), _texts(fields.get("args") or fields.get("arguments"))
    if not texts or key == "commands":
        return texts
    return [_quoted(*texts, *args) if isinstance(fields[key], list) else f"{texts[0]} {_quoted(*args)}".rstrip(" ")]
