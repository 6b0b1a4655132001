"""What must stay out of anything that is stored: private text, the client's own messages, and the contents of files."""

from __future__ import annotations

from harness.base import disk
from harness.workspace import once

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace import Workspace

ELLIPSIS = "…"
# The client sends these as prompts, though the user did not write them.
NOT_THE_USER = (
    "<task-notification",
    "<command-",
    "<local-command-",
    "<bash-",
    "<teammate-message",
    "<skill",
    "[Request interrupted",
    "Base directory for this skill:",
    "This session is being continued from",
)
HIDDEN_TAGS = ("private", "system-reminder", "task-notification", "harness-memory", "ide_selection", "ide_opened_file")
CONTENT_HINTS = ("echo", "printf", "<<<", "\n", "sed ", "perl ", "write", "Write")
VIEWERS = frozenset("cat head tail sed awk grep rg less bat nl jq yq diff cut sort strings xxd".split())
ENVIRONMENT_READERS = frozenset(("printenv", "environ", "secret", "secrets", "vault", "credential", "keyring"))
PUNCTUATION = dict.fromkeys(map(ord, "\"'`()<>|;&=,[]{}@:\0"), " ")


def without_tag(text: str, tag: str) -> str:
    """Tags nest, and one that is never closed takes the rest with it."""
    if "<" not in text:
        return text
    first, *parts = text.split("<")
    kept, depth = [first], 0
    for part in parts:
        head = part[: len(tag) + 2].lower()
        if head.startswith((tag + ">", tag + " ", tag + "\n")):
            depth += 1
        elif depth and head.rstrip("> ") == "/" + tag:
            depth -= 1
            kept.append("" if depth else part.partition(">")[2])
        elif not depth:
            kept.append("<" + part)
    return "".join(kept)


def one_line(text: str, limit: int = 300) -> str:
    """Fit to keep and to show: no secret, no `<private>` text, nothing unseen."""
    from harness.text.display import shows
    from harness.text.redact import redact

    text = " ".join(redact(without_tag(text, "private")[: limit + 16_000]).split())
    return "".join(filter(shows, text[:limit])) + ELLIPSIS * (len(text) > limit)


def own_words(prompt: str) -> str:
    for tag in HIDDEN_TAGS:
        prompt = without_tag(prompt, tag)
    prompt = prompt.lstrip("\ufeff").strip()
    is_skill = prompt.startswith("/") and "/" not in prompt.split(None, 1)[0][1:]
    return "" if is_skill or prompt.startswith(NOT_THE_USER) else prompt


def without_contents(command: str) -> str:
    """The command, less the text that it feeds to a program or puts into a file."""
    command = _without_heredocs(command) if "<<" in command else command
    if not any(hint in command for hint in CONTENT_HINTS):
        return command
    tokens = _tokens(command)
    writes = _writes_file(command)
    kept: list[str] = []
    program = last = ""
    for token in tokens:
        is_content = False
        if token in ";|&\n()":
            program = ""
        elif token in "<> \t" or last == ">":
            pass
        elif disk.name(token) in ("echo", "printf", "sed", "perl") and not program:
            program = disk.name(token)
        elif program in ("echo", "printf"):
            is_content = writes
        elif token[-1] in "\"'" or program:
            is_edit = program and token[0] != "-" and (token[-1] in "\"'" or token.startswith(("s/", "s|", "s#")))
            is_script = (" " in token or "(" in token) and (
                ".write" in token or (writes and ("echo" in token or "printf" in token))
            )
            is_content = bool(is_edit) or is_script or "\n" in token
        if is_content or (token.strip() and "".join(kept[-4:]).rstrip().endswith("<<<")):
            kept.append(ELLIPSIS)
        else:
            kept.append(token)
        last = token.strip() or last
    return "".join(kept)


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
            awaited = awaited[line.rstrip("\r").lstrip("\t") == awaited[0] :]
            continue
        for rest in line.replace("<<<", "").split("<<")[1:]:
            awaited += rest.lstrip("-").replace("\\", "").translate(PUNCTUATION).split()[:1]
        kept.append(f"{line} {ELLIPSIS}" if awaited else line)
    return "\n".join(kept)


def _tokens(command: str) -> list[str]:
    """Words with their quotes, and each character between them. Unlike the parser's tree, they join to the text."""
    tokens: list[str] = []
    start, quote, is_escaped = 0, "", False
    for at, each in enumerate(command):
        if is_escaped or (each == "\\" and quote != "'"):
            is_escaped = not is_escaped
        elif quote or each in "\"'":
            quote = "" if each == quote else quote or each
        elif each in " \t\n;|&<>()":
            tokens += [command[start:at], each]
            start = at + 1
    return [token for token in (*tokens, command[start:]) if token]


def own_output(command: str, output: str) -> str:
    """Where the command prints a file, only the lines in which one of its programs speaks under its own name."""
    steps = command.replace("&&", ";").replace("||", ";").replace("\n", ";").split(";")
    if VIEWERS.isdisjoint(word for step in steps for word in step.split()[:1]):
        return output
    speakers = tuple(f"{word}: " for word in (*command.split()[:200], "bash", "/bin/bash", "zsh"))
    return "\n".join(line for line in output.splitlines() if line.startswith(speakers))


def reads_secret(workspace: Workspace, command: str) -> bool:
    """Going by every word, those in inline scripts too: a wrong yes only costs an error's text."""
    words = list(dict.fromkeys(command.translate(PUNCTUATION).split()))[:500]
    if any(_names_secret(workspace, workspace.cwd, word) for word in words):
        return True
    return any(each in command + ";" for each in ("env |", "env|", "env;", "env &&"))


@once
def _names_secret(workspace: Workspace, folder: str, word: str) -> bool:
    from harness.workspace.secrets import is_secret, is_secret_name

    if word in ENVIRONMENT_READERS or (word[0] == "$" and is_secret_name(word)):
        return True
    path = workspace.expand(word.replace("$HOME", "~"), folder) if len(word) < 256 else ""
    return bool(path and ("." in word or disk.kind(path)) and is_secret(workspace, path))
