"""What an MCP tool, or another that we do not know, does with its commands and SQL."""

from __future__ import annotations

from harness.guard.effects.invocation import Invocation
from harness.guard.effects.languages.sql import destructive

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients.toolcall import Mcp
    from harness.guard.effects.interpreter import Interpreter


def walk_tool(shell: Interpreter, call: Mcp) -> None:
    """Walk the tool's SQL and its commands."""
    server, folder = Invocation(shell, [call.tool], {}), call.folder
    for what in filter(None, map(destructive, call.statements)):
        server.act("database", what)
    if folder.partition("/")[0] == "~":
        folder = "." + folder[1:] if call.host else shell.workspace.home + folder[1:]
    for command in call.commands:
        server.run_shell(f'cd "$1" || exit\nshift\n{command}', ["sh", folder or "."], host=call.host)
    shell.output.append(server.output)
