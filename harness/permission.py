"""Approve a permission request for a command known to be read-only. Unlike the guard, this takes any doubt as a no."""

from __future__ import annotations

from harness import disk
from harness.effects.options import Options
from harness.guard import judge
from harness.shell.nodes import Simple
from harness.shell.parser import parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event
    from harness.shell.nodes import Command
    from harness.workspace import Workspace

GIT_FORBIDDEN = "--output --ext-diff --textconv --no-index -O --open-files-in-pager --contents --help --show-signature"
# Each program, with the options that would make it write, run something, or follow links out of the project.
PROGRAMS = {
    **dict.fromkeys("cat head tail nl cut tr pwd echo basename dirname stat cmp which true".split(), ""),
    "ls": "-L --dereference",
    "wc": "--files0-from",
    "du": "-L --dereference --files0-from",
    "grep": "-R -S --dereference-recursive",
    "rg": "-L -z -u --follow --pre --search-zip --hostname-bin --no-ignore --hidden",
    "sort": "-o -T --output --compress-program --temporary-directory --files0-from",
    "find": "-L -follow -delete -exec -execdir -ok -okdir -fprint -fprint0 -fprintf -fls -files0-from",
    **{
        f"git {name}": GIT_FORBIDDEN for name in "status diff log show blame ls-files rev-parse merge-base grep".split()
    },
}


def approve(event: Event) -> None:
    workspace, given = event.workspace, event.payload.get("tool_input")
    if not workspace.config().flag("hooks.permission_request") or event.text("tool_name") != "Bash":
        return
    if not isinstance(given, dict) or given.get("dangerouslyDisableSandbox"):
        return
    verdict = judge(event.call, workspace)
    if not (verdict.findings or verdict.noted or verdict.faults) and is_read_only(str(given.get("command")), workspace):
        event.answer["hookSpecificOutput"] = {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}


def is_read_only(command: str, workspace: Workspace) -> bool:
    # One line only: after a syntax error the parser gives the lines before it, and the rest would go unchecked.
    body = [] if "\n" in command or "\0" in command else parse(command)
    commands = [each for statement in body for pipeline in statement.pipelines for each in pipeline.commands]
    at_home = workspace.in_project(workspace.real(workspace.cwd)) and not any(each.background for each in body)
    return bool(commands) and at_home and all(_only_reads(each, workspace) for each in commands)


def _only_reads(command: Command, workspace: Workspace) -> bool:
    if not isinstance(command, Simple) or command.assignments:
        return False
    if any((each.operator, each.target.literal) not in ((">&", "1"), (">", "/dev/null")) for each in command.redirects):
        return False
    words = [word.literal for word in command.words if word.literal is not None]
    count = 2 if words[:1] == ["git"] else 1
    forbidden = PROGRAMS.get(" ".join(words[:count]))
    if len(words) < len(command.words) or forbidden is None:
        return False
    options = Options([word for word in words[count:] if word != "--"], clusters=words[0] != "find")
    names = [name for name, _ in options.given]
    if any(name == bad or (name[:2] == "--" and bad.startswith(name)) for name in names for bad in forbidden.split()):
        return False
    if "/" in "".join(names) or any(word[:1] == "-" and word[:2] != "--" and "." in word for word in words):
        return False  # a path glued to a short option
    paths = [*options.operands, *[value for _, value in options.given]]
    return all(workspace.in_project(workspace.real(disk.join(workspace.cwd, path))) for path in paths)
