"""What an MCP tool, or another that we do not know, does with its commands, SQL and files."""

from __future__ import annotations

from harness.guard.effects import effects_of, walked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients.toolcall import Mcp
    from harness.guard.effects.interpreter import Interpreter
    from harness.guard.effects.model import Effect
    from harness.workspace import Workspace


def mcp_effects(call: Mcp, workspace: Workspace) -> list[Effect]:
    def walk(shell: Interpreter) -> None:
        from harness.guard.effects.invocation import Invocation
        from harness.guard.effects.languages.sql import destructive

        server, folder = Invocation(shell, [call.tool], {}), call.folder
        for what in filter(None, map(destructive, call.statements)):
            server.act("database", what)
        if folder.partition("/")[0] == "~":
            folder = "." + folder[1:] if call.host else workspace.home + folder[1:]
        for command in call.commands:
            server.run_shell(f'cd "$1" || exit\nshift\n{command}', ["sh", folder or "."], host=call.host)
        shell.output.append(server.output)

    texts = call.statements + call.commands
    effects = walked(workspace, texts, walk) if texts else []
    return effects + [effect for part in call.parts for effect in effects_of(part, workspace)]
