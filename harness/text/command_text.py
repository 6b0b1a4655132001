"""A command and its output without the contents of files, which must stay out of anything that is stored."""

from __future__ import annotations

from harness.base import disk

ELLIPSIS = "…"
CONTENT_HINTS = ("echo", "printf", "<<<", "\n", "sed ", "perl ", "write", "Write")
PRINTERS, EDITORS = ("echo", "printf"), ("sed", "perl")
VIEWERS = frozenset("cat head tail sed awk grep rg less bat nl jq yq diff cut sort strings xxd".split())
PUNCTUATION = dict.fromkeys(map(ord, "\"'`()<>|;&=,[]{}@:\0"), " ")


def without_contents(command: str) -> str:
    """The command, less the text that it feeds to a program or puts into a file."""
    command = _without_heredocs(command) if "<<" in command else command
    if not any(hint in command for hint in CONTENT_HINTS):
        return command
    reader = _ContentFinder(_writes_file(command))
    kept: list[str] = []
    for token in _tokens(command):
        is_here_string = token.strip() and "".join(kept[-4:]).rstrip().endswith("<<<")
        kept.append(ELLIPSIS if reader.is_content(token) or is_here_string else token)
    return "".join(kept)


class _ContentFinder:
    """Takes a command's tokens in order, and tells which of them are text for a file."""

    def __init__(self, writes_file: bool) -> None:
        self.writes_file = writes_file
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


def _writes_file(command: str) -> bool:
    targets = [part.lstrip("> ") for part in command.split(">")[1:] if part]
    return any(not target.startswith(("&1", "&2", "/dev/null")) for target in targets) or any(
        word in command for word in ("tee ", "sponge ", " of=")
    )


def _without_heredocs(command: str) -> str:
    kept: list[str] = []
    awaited: list[str] = []
    for line in command.split("\n"):
        if awaited:
            if line.rstrip("\r").lstrip("\t") == awaited[0]:
                del awaited[0]
            continue
        for rest in line.replace("<<<", "").split("<<")[1:]:
            awaited += rest.lstrip("-").replace("\\", "").translate(PUNCTUATION).split()[:1]
        kept.append(f"{line} {ELLIPSIS}" if awaited else line)
    return "\n".join(kept)


def _tokens(command: str) -> list[str]:
    """Words with their quotes, and letter character between them. Unlike the parser's tree, they join to the text."""
    tokens: list[str] = []
    start, quote, is_escaped = 0, "", False
    for at, letter in enumerate(command):
        if is_escaped or (letter == "\\" and quote != "'"):
            is_escaped = not is_escaped
        elif quote or letter in "\"'":
            quote = "" if letter == quote else quote or letter
        elif letter in " \t\n;|&<>()":
            tokens += [command[start:at], letter]
            start = at + 1
    return list(filter(None, [*tokens, command[start:]]))


def own_output(command: str, output: str) -> str:
    """The output. If the command prints a file, only the lines in which a program speaks under its own name."""
    steps = command.replace("&&", ";").replace("||", ";").replace("\n", ";").split(";")
    if VIEWERS.isdisjoint(word for step in steps for word in step.split()[:1]):
        return output
    speakers = tuple(f"{word}: " for word in (*command.split()[:200], "bash", "/bin/bash", "zsh"))
    return "\n".join(line for line in output.splitlines() if line.startswith(speakers))
