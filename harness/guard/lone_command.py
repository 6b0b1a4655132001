"""A command line that is one program with words that no shell would expand."""

from __future__ import annotations

from harness.guard.permission import plain_commands, plain_text
from harness.guard.shell.nodes import Simple


class LoneCommand:
    def __init__(self, words: list[str], stdin: str) -> None:
        self.words = words
        self.stdin = stdin


def lone_command(command: str) -> LoneCommand | None:
    """None in any doubt. Besides its words, the command may have only a here-document that is quoted."""
    line, stdin = _split_heredoc(command.strip())
    commands = [] if "$'" in line else plain_commands(line)
    if len(commands) != 1:
        return None
    simple = commands[0]
    if not isinstance(simple, Simple) or simple.assignments or simple.redirects or not simple.words:
        return None
    program = line.partition(" ")[0]
    texts = [plain_text(word) for word in simple.words]
    if program.startswith("~/") and program.replace("/", "").replace(".", "")[1:].isalnum():
        texts[0] = program
    words = [text for text in texts if text is not None]
    return LoneCommand(words, stdin) if len(words) == len(texts) else None


def _split_heredoc(command: str) -> tuple[str, str]:
    """The first line without `<<'END'`, and the lines up to the END that closes the command. Else the command."""
    first, *lines = command.split("\n")
    line, _, opener = first.rpartition("<<")
    end = lines[-1] if lines else ""
    is_quoted = end.isidentifier() and opener.strip() in (f"'{end}'", f'"{end}"')
    # After a `#` the opener would be a comment, and the lines would run.
    if is_quoted and end not in lines[:-1] and line.endswith(" ") and "#" not in line and "\\" not in line[-2:]:
        return line.strip(), "\n".join(lines[:-1])
    return command, ""
