"""A command and its output without the contents of files, which must stay out of anything that is stored."""

from __future__ import annotations

from harness.base import disk
from harness.text import ELLIPSIS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

CONTENT_HINTS = ("echo", "printf", "<<<", "\n", "sed ", "perl ", "write", "Write")
PRINTERS, EDITORS = ("echo", "printf"), ("sed", "perl")
VIEWERS = frozenset("cat head tail sed awk grep rg less bat nl jq yq diff cut sort strings xxd".split())
PUNCTUATION = dict.fromkeys(map(ord, "\"'`()<>|;&=,[]{}@:\0"), " ")


def without_contents(command: str) -> str:
    """The command, less the text that it feeds to a program or puts into a file."""
    command = _without_heredocs(command) if "<<" in command else command
    if not any(hint in command for hint in CONTENT_HINTS):
        return command
    reader = _ContentFinder(writes_file(command))
    kept: list[str] = []
    for token in tokens_of(command):
        is_here_string = token.strip() and "".join(kept[-4:]).rstrip().endswith("<<<")
        kept.append(ELLIPSIS if reader.is_content(token) or is_here_string else token)
    return "".join(kept)


class _ContentFinder:
    """Takes a command's tokens in order, and tells which of them are text for a file."""

    def __init__(self, has_file: bool) -> None:
        self.writes_file = has_file
        self.program = ""  # the printer or editor whose arguments these are
        self.previous = ""

    def is_content(self, token: str) -> bool:
        is_redirect_target = self.previous == ">"
        self.previous = token.strip() or self.previous
        if token in ";|&\n()":
            self.program = ""
            return False
        if token in "<> \t" or is_redirect_target:
            return False
        if not self.program and disk.name(token) in (*PRINTERS, *EDITORS):
            self.program = disk.name(token)
            return False
        return self.writes_file if self.program in PRINTERS else self._is_script(token)

    def _is_script(self, token: str) -> bool:
        """Whether the token is an editor's script, or quoted code that writes or spans lines."""
        is_quoted = token[-1] in "\"'"
        if self.program and token[0] != "-" and (is_quoted or token.startswith(("s/", "s|", "s#"))):
            return True
        return bool(is_quoted or self.program) and ("\n" in token or self._is_code_that_writes(token))

    def _is_code_that_writes(self, token: str) -> bool:
        if " " not in token and "(" not in token:
            return False
        return ".write" in token or (self.writes_file and any(printer in token for printer in PRINTERS))


def writes_file(command: str) -> bool:
    targets = [part.lstrip("> ") for part in command.split(">")[1:] if part]
    return any(not target.startswith(("&1", "&2", "/dev/null")) for target in targets) or any(
        word in command for word in ("tee ", "sponge ", " of=")
    )


def _without_heredocs(command: str) -> str:
    lines = outside_heredocs(command, lambda line: True)
    return "\n".join([f"{line} {ELLIPSIS}" if ends else line for line, ends in lines])


def outside_heredocs(command: str, is_skipped: Callable[[str], object]) -> Iterator[tuple[str, list[str]]]:
    """Each line, with the words that end its here-documents. `is_skipped` chooses by a line whether those go."""
    awaited: list[str] = []
    for line in command.split("\n"):
        if awaited:
            if line.rstrip("\r").lstrip("\t") == awaited[0]:
                del awaited[0]
            continue
        for rest in line.replace("<<<", "").split("<<")[1:] if "<<" in line and is_skipped(line) else ():
            awaited += rest.lstrip("-").replace("\\", "").translate(PUNCTUATION).split()[:1]
        yield line, list(awaited)


def tokens_of(command: str, start: int = 0) -> Iterator[str]:
    """Words with their quotes, and each character between them. Unlike the parser's tree, they join to the text."""
    at = start
    while at < len(command):
        letter = command[at]
        if letter in " \t\n;|&<>()":
            yield from filter(None, (command[start:at], letter))
            start = at + 1
        elif letter == "\\":
            at += 1
        elif letter in "\"'" and not _is_apostrophe(command, at):
            at = _closing_quote(command, at)
        at += 1
    yield from filter(None, [command[start:]])


def _is_apostrophe(text: str, at: int) -> bool:
    ending = text[at : at + 4].partition(" ")[0]
    return ending in ("'s", "'t", "'m", "'d", "'re", "'ve", "'ll") and text[at - 1 : at].isalpha()


def _closing_quote(command: str, opening: int) -> int:
    """Its place, or the command's end."""
    at = opening
    while (at := command.find(command[opening], at + 1)) >= 0:
        before = at - 1
        while command[opening] == '"' and command[before] == "\\":
            before -= 1
        if (at - before) % 2:
            return at
    return len(command)


def own_output(command: str, output: str) -> str:
    """The output. If the command prints a file, only the lines in which a program speaks under its own name."""
    steps = command.replace("&&", ";").replace("||", ";").replace("\n", ";").split(";")
    if VIEWERS.isdisjoint(word for step in steps for word in step.split()[:1]):
        return output
    speakers = tuple(f"{word}: " for word in (*command.split()[:200], "bash", "/bin/bash", "zsh"))
    return "\n".join(line for line in output.splitlines() if line.startswith(speakers))
