"""Handing a file to a place where others can read it, when a secret stands among its ordinary text."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import NETWORK, Read
from harness.guard.effects.values import sources_of
from harness.text.redact import is_example, secret_spans
from harness.workspace.secret_content import env_setting, secret_lines
from harness.workspace.secrets import is_secret, is_secret_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.workspace import Workspace

SEARCHED_BYTES = 1 << 18
SHORTEST_VALUE = 8


def publish(call: Invocation, content: str) -> None:
    """Send `content`, and record each secret in the files that it comes from."""
    call.send(content)
    note_secrets(call, content)


def note_secrets(call: Invocation, content: str) -> None:
    """Record each secret in the files that `content` comes from."""
    for source in sources_of(content):
        if source.origin == "file" and not source.site.host:
            for read in secrets_published(call.shell.workspace, source.subject):
                call.emit(read)


def secrets_published(workspace: Workspace, path: str) -> list[Read]:
    """The upload of the first secret in a text file. A secret file has none: its own upload is denied."""
    text = disk.read_text(path, SEARCHED_BYTES)
    if "\0" in text or is_secret(workspace, path):
        return []
    starts = [start for start, end in secret_spans(text) if _may_be_real(text[start:end])]
    starts += [text.find(value) for value in _own_secrets(workspace) if value in text]
    if not starts:
        return []
    line = text.count("\n", 0, min(starts)) + 1
    return [Read("credential", f"what looks like a secret, in line {line} of {workspace.show(path)}", NETWORK)]


def _may_be_real(value: str) -> bool:
    return len(value) >= SHORTEST_VALUE and not is_example(value)


def _own_secrets(workspace: Workspace) -> list[str]:
    """The values of the secret settings in the project's `.env`."""
    path = workspace.current_root + "/.env"
    settings = [env_setting(line.lstrip("# ")) for line in secret_lines(path, disk.read_text(path))]
    # To Docker, what looks like a comment is part of the value, so both readings count.
    values = [text for name, value, comment in settings if is_secret_name(name) for text in (value, value + comment)]
    return list(filter(_may_be_real, values))
