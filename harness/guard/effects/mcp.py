"""What an MCP tool, or another that we do not know, does with its commands and SQL."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.invocation import Invocation
from harness.guard.effects.languages.sql import destructive
from harness.guard.effects.stages import is_production, is_test

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients.toolcall import Mcp
    from harness.guard.effects.interpreter import Interpreter


def walk_tool(shell: Interpreter, call: Mcp) -> None:
    """Walk the tool's SQL and its commands."""
    server, folder = Invocation(shell, [call.tool], {}), call.folder
    for what in filter(None, map(destructive, call.statements)):
        server.act("database", what)
    if call.destroys and not _is_test_database(call):
        server.act("hosted", f"{call.destroys} {_target_name(call)}".strip())
    folder = disk.from_home(folder, "." if call.host else shell.workspace.home)
    for command in call.commands:
        server.run_shell(f'cd "$1" || exit\nshift\n{command}', ["sh", folder or "."], host=call.host)
    shell.output.append(server.output)


def _target_name(call: Mcp) -> str:
    """The value that seems to name what is destroyed."""
    noun = call.destroys.rpartition(" ")[2]
    keys = [key for key in call.targets if key.lower().startswith(noun)] + ["name", "id"]
    return next(filter(None, map(call.targets.get, keys)), "")


def _is_test_database(call: Mcp) -> bool:
    """Whether the tool works in a database that is named as a test one, with no sign of production."""
    names = [value for key, value in call.targets.items() if key.lower().startswith(("database", "db"))]
    is_in_database = call.destroys.endswith(("database", "db", "collection", "table", "record"))
    return (
        is_in_database and any(map(is_test, names)) and not any(map(is_production, [call.tool, *call.targets.values()]))
    )
