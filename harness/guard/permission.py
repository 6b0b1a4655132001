"""Approve a permission request for a command known to be read-only. Unlike the guard, this takes any doubt as a no."""

from __future__ import annotations

from harness.base import disk
from harness.clients.toolcall import SHELL_TOOL, Shell
from harness.guard.read_only import possible_paths
from harness.guard.shell.nodes import Simple, Text
from harness.guard.shell.parser import parse
from harness.guard.verdict import judge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event
    from harness.guard.shell.nodes import Command, Word
    from harness.workspace import Workspace

PLAIN_PUNCTUATION = "_-./:,+@%=~"
# Bash or zsh may expand what follows these, the first five even between double quotes.
EXPANDING = ("$=", "$~", "$^", "$+", "$[", "=~", ":~", ":=")
HARMLESS_REDIRECTS = ((">&", "1"), (">", "/dev/null"))


def approve(event: Event) -> None:
    """Grant the event's permission request, if the user has opted in and the command only reads."""
    workspace = event.workspace
    if not workspace.config().flag("hooks.permission_request"):
        return
    call = event.call
    if not isinstance(call, Shell) or call.tool != SHELL_TOOL or call.leaves_sandbox:
        return
    verdict = judge(call, workspace)
    if not (verdict.findings or verdict.noted or verdict.faults) and is_read_only(call.command, workspace):
        event.grants_permission = True


def is_read_only(command: str, workspace: Workspace) -> bool:
    """Whether every program of the command, with every one of its options, only reads inside the project."""
    commands = plain_commands(command)
    return bool(commands) and _is_inside(".", workspace) and all(_only_reads(part, workspace) for part in commands)


def plain_commands(line: str) -> list[Command]:
    """The commands of one plain line; none if it is not that, or leaves something running in the background."""
    body = parse(line) if _is_one_plain_line(line) else []
    if any(statement.background for statement in body):
        return []
    return [part for statement in body for pipeline in statement.pipelines for part in pipeline.commands]


def _is_one_plain_line(command: str) -> bool:
    """Whether the command is one line that both shells read alike.

    After a syntax error the parser gives the lines before it, and the rest would go unchecked.
    """
    has_escapes = "$'" in command and "\\" in command  # the shells decode some of them differently
    return command.isprintable() and not has_escapes and not any(start in command for start in EXPANDING)


def _only_reads(command: Command, workspace: Workspace) -> bool:
    if not isinstance(command, Simple) or command.assignments:
        return False
    if any((redirect.operator, redirect.target.literal) not in HARMLESS_REDIRECTS for redirect in command.redirects):
        return False
    words = [text for text in map(plain_text, command.words) if text is not None]
    paths = possible_paths(words) if len(words) == len(command.words) else None
    return paths is not None and all(_is_inside(path, workspace) for path in paths)


def plain_text(word: Word) -> str | None:
    """The word's text, if neither bash nor zsh would expand any of it. To zsh, `=ls` is the path of ls."""
    parts = [part for part in word.parts if isinstance(part, Text)]
    bare = "".join([part.value for part in parts if not part.quoted])
    text = "".join([part.value for part in parts])
    if len(parts) < len(word.parts) or word.array is not None or text.startswith(("=", "~")):
        return None
    return text if _is_inert(bare) else None


def _is_inert(unquoted: str) -> bool:
    """Whether no character of this text means anything to a shell."""
    return "==" not in unquoted and all(character.isalnum() or character in PLAIN_PUNCTUATION for character in unquoted)


def _is_inside(path: str, workspace: Workspace) -> bool:
    return workspace.in_project(workspace.real(disk.join(workspace.cwd, path)))
