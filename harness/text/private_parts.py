"""What must stay out of anything that is stored: secrets, and what the user marks as private."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace import Workspace

ELLIPSIS = "…"
# OLD: the client sends these as prompts, though the user did not write them.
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


def without_tag(text: str, tag: str) -> str:
    """The text without the tag and what is in it. Tags nest, and one that is never closed takes the rest with it."""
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


def excerpt(text: str, limit: int = 300) -> str:
    """The start of a text on one line, fit to keep: no secret, no `<private>` text, nothing unseen."""
    from harness.text.display import LONGEST_SECRET, shows
    from harness.text.redact import redact

    text = " ".join(redact(without_tag(text, "private")[: limit + LONGEST_SECRET]).split())
    return "".join(filter(shows, text[:limit])) + (ELLIPSIS if len(text) > limit else "")


def own_words(prompt: str) -> str:
    for tag in HIDDEN_TAGS:
        prompt = without_tag(prompt, tag)
    prompt = prompt.lstrip("\ufeff").strip()
    is_skill = prompt.startswith("/") and "/" not in prompt.split(None, 1)[0][1:]
    return "" if is_skill or prompt.startswith(NOT_THE_USER) else prompt


# OLD, all below: excerpt; text.command_text; workspace.secret_commands.
one_line = excerpt


def without_contents(command: str) -> str:
    from harness.text import command_text

    return command_text.without_contents(command)


def own_output(command: str, output: str) -> str:
    from harness.text import command_text

    return command_text.own_output(command, output)


def reads_secret(workspace: Workspace, command: str) -> bool:
    from harness.workspace import secret_commands

    return secret_commands.reads_secret(workspace, command)
