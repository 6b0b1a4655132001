"""A real-looking credential in a new file. Stricter than redaction, where a false find costs nothing."""

from __future__ import annotations

from harness.guard.after_call.edits import Edit, warn
from harness.text.redact import is_example, secret_spans

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event

MADE_UP = "fake 000000 123456 abcdef _test_ test- testing password secret".split()  # as in the keys of fixtures
ADVICE = "Git does not ignore this file. Read the value from the environment or an ignored file, and tell the user."


def check(event: Event, edit: Edit) -> None:
    text, workspace = edit.new, event.workspace
    start = next((start for start, end in secret_spans(text) if _looks_real(text[start:end])), None)
    if start is None:
        return
    path = workspace.real(edit.path)
    repository = workspace.repository(path)
    if not repository or repository.unignored([path]):
        line = text.count("\n", 0, start) + 1
        warn(event, "credential", edit, f"line {line} holds what looks like a real credential", ADVICE)


def _looks_real(value: str) -> bool:
    words = value.replace("\\n", " ").split()
    if len(words) > 1 or value != value.strip():  # a key block has long lines, and prose has none
        return any(len(word) >= 60 and _looks_real(word) for word in words)
    body = value.lower().replace("client_secret", "").replace("sb_secret_", "")
    if len(value) < 12 or len(set(value)) < 9 or is_example(value) or any(word in body for word in MADE_UP):
        return False
    if value.endswith("SflKxwRJSMeKKF2QT4fwpMeJf36POk6yJV_adQssw5c"):  # the JWT that every tutorial shows
        return False
    return value.startswith(("AKIA", "ASIA")) or _looks_random(value)


def _looks_random(value: str) -> bool:
    """Whether it often changes between digits, capitals and small letters, as words with a number do not."""
    classes = [(sign.isdigit(), sign.isupper()) for sign in value[:200] if sign.isalnum()]
    changes = sum(one != other for one, other in zip(classes, classes[1:]))
    return changes >= 6 and changes * 4 >= len(classes)
