"""MCP tools whose input carries a shell command, SQL or a local file. Only the tool's and fields' names tell."""

from __future__ import annotations

from harness.effects import effects_of, walked
from harness.effects.model import GAP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from harness.effects.interpreter import Interpreter
    from harness.effects.model import Effect
    from harness.workspace import Workspace

COMMAND_FIELDS = ("command", "cmd", "script", "commands", "command_line", "commandLine", "argv")
FOLDER_FIELDS = ("cwd", "workdir", "working_directory", "workingDirectory", "working_dir", "directory")
HOST_FIELDS = ("host", "hostname", "container", "container_id", "pod")
SQL_FIELDS = ("sql", "query", "statement", "statements", "queries", "sql_query", "sqlStatements")
SQL_HINTS = "sql postgres supabase neon bigquery snowflake clickhouse duckdb mariadb database redshift turso".split()
# Words in a tool's name. Such a tool looks at its text, or keeps it for later, and does not run it.
NOT_RUNNING = frozenset("search find grep lookup explain validate lint format docs issue issues comment ask".split())
FILE_TOOLS = {
    "write_file": "Write",
    "edit_file": "Edit",
    "edit_block": "Edit",
    "read_file": "Read",
    "read_text_file": "Read",
}
BROWSER_HINTS = ("browser", "puppeteer", "playwright", "chrome", "javascript", "applescript")


def mcp_effects(tool: str, given: dict[str, Any], workspace: Workspace) -> list[Effect]:
    action = "".join([f"_{each}" if each.isupper() else each for each in tool.rpartition("__")[2]]).lower()
    words = action.replace("-", "_").split("_")
    if NOT_RUNNING.intersection(words):
        return []
    is_local = not _first(given, HOST_FIELDS) and "ssh" not in tool.lower()
    if action in FILE_TOOLS and is_local and _first(given, ("path", "file_path")).startswith(("/", "~/")):
        return effects_of(FILE_TOOLS[action], given, workspace)
    is_database = any(hint in tool.lower() for hint in SQL_HINTS) or "db" in tool.lower().replace("-", "_").split("_")
    statements = [
        text
        for name in SQL_FIELDS + COMMAND_FIELDS * is_database
        for text in _texts(given.get(name))
        if is_database or "sql" in name or _reads_as_sql(text, words)
    ]
    is_browser = any(hint in tool.lower() for hint in BROWSER_HINTS)
    commands = [text for name in COMMAND_FIELDS if not is_browser for text in _commands(name, given)]
    if not statements and not commands:
        return []

    def walk(shell: Interpreter) -> None:
        from harness.effects.invocation import Invocation
        from harness.effects.sql import destructive

        call = Invocation(shell, [tool], {})
        for what in filter(None, map(destructive, statements)):
            call.act("database", what)
        folder, host = _first(given, FOLDER_FIELDS), _first(given, HOST_FIELDS)
        host = "" if host == "localhost" else host or "a remote machine" * ("ssh" in tool.lower())
        if folder.partition("/")[0] == "~":
            folder = "." + folder[1:] if host else workspace.home + folder[1:]
        for command in commands:
            call.run_shell(f'cd "$1" || exit\nshift\n{command}', ["sh", folder or "."], host=host)
        shell.output.append(call.output)

    return walked(workspace, statements + commands, walk)


def _texts(value: object) -> list[str]:
    return [each.replace(GAP, "") for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]


def _first(given: dict[str, Any], names: tuple[str, ...]) -> str:
    return next((text for name in names for text in _texts(given.get(name)) if text), "")


def _commands(name: str, given: dict[str, Any]) -> list[str]:
    """A field's command lines. A list is one program's arguments, unless the field's name is a plural."""
    texts, args = _texts(given.get(name)), _texts(given.get("args"))
    if not texts or name == "commands":
        return texts
    start, args = ([], texts + args) if isinstance(given[name], list) else (texts, args)
    return [" ".join(start + ["'" + arg.replace("'", "'\\''") + "'" for arg in args])]


def _reads_as_sql(text: str, tool_words: list[str]) -> bool:
    """For a tool that does not name a database: it runs something, and the text starts as a statement does."""
    first = (text.lower().split(None, 1) or [""])[0].rstrip(";")
    starts = first in ("drop", "truncate", "delete", "update", "alter", "begin", "with", "select", "insert", "--")
    return starts and (text.rstrip().endswith(";") or not {"query", "execute", "exec", "run"}.isdisjoint(tool_words))
