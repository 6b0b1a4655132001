"""`osascript`: the shell commands in its script, and the few of its own that do harm."""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.values import loaded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

# What stands before a shell command: in AppleScript, in JavaScript, and for Terminal and iTerm.
RUNS = ("do shell script", "do script", "write text", "doshellscript", "doscript")
AS_ROOT = ("administrator privileges", "administratorprivileges")
DESKTOP_APPS = frozenset(("system events", "finder", "loginwindow"))
HALTS = ("shut down", "restart", "log out", "sleep")
ESCAPES = {"n": "\n", "t": "\t", "r": "\n"}


@program("osascript")
def osascript(call: Invocation) -> None:
    options = Options(call.args, "-e -l -s", ordered=True)
    scripts = options.values("-e") or [call.read((options.operands or ["-"])[0])]
    for script in scripts:
        call.executes(script)
    quotes = "\"'`" if options.value("-l").lower() == "javascript" else '"'
    code, strings = _split("\n".join(map(loaded, scripts)), quotes)
    _shell_commands(call, code, strings)
    if not DESKTOP_APPS.isdisjoint(map(str.lower, strings)):
        _desktop_commands(call, [line.strip() for piece in code for line in piece.split("\n")])
    call.opaque()


def _shell_commands(call: Invocation, code: list[str], strings: list[str]) -> None:
    for index, before in enumerate(code[:-1]):
        if before.rstrip(" (").endswith(RUNS):
            call.run_shell(_concatenated(code[index + 1 :], strings[index:]))
    if any(words in piece for piece in code for words in AS_ROOT):
        call.act("privilege", "run a command as root")


def _desktop_commands(call: Invocation, lines: list[str]) -> None:
    commands = [line[3:] if line.startswith("to ") else line for line in lines]
    if any(command in HALTS for command in commands):
        call.act("halt", "shut down, suspend or restart the machine, or log out")
    if any(command in ("empty trash", "empty the trash") for command in commands):
        call.delete(call.shell.workspace.home + "/.Trash", recursive=True)


def _split(script: str, quotes: str) -> tuple[list[str], list[str]]:
    """The stretches of code, in lower case, and the strings that stand between them."""
    pieces: list[list[str]] = [[]]
    quote, characters = "", iter(script)
    for character in characters:
        if character == quote or (not quote and character in quotes):
            quote = "" if quote else character
            pieces.append([])
        elif quote and character == "\\":
            escaped = next(characters, "")
            pieces[-1].append(ESCAPES.get(escaped, escaped))
        else:
            pieces[-1].append(character)
    texts = ["".join(piece) for piece in pieces]
    return [text.lower() for text in texts[::2]], texts[1::2]


def _concatenated(code: list[str], strings: list[str]) -> str:
    """The text of `"a" & x & "b"`, where each of `code` follows the string of the same index."""
    text = ""
    for string, after in zip(strings, code):
        text, joint = text + string, after.strip(" ")
        if not joint.startswith(("&", "+")):
            break
        text += UNKNOWN if joint[1:] else ""
        if "\n" in joint or not joint.endswith(("&", "+")):
            break
    return text
