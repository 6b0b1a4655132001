"""The client's side of a hook: the payload it sends, and the reply it understands."""

from __future__ import annotations

from harness import quickjson
from harness.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Event:
    """One hook call. Handlers read the payload and add to the answer."""

    def __init__(self, payload: dict[str, Any], env: dict[str, str], args: list[str]) -> None:
        self.payload = payload
        self.args = args
        cwd = self.text("cwd")
        self.workspace = Workspace(cwd if cwd.startswith("/") and "\0" not in cwd else env.get("PWD", "/"), env)
        self.decision = "pass"
        self.reason = ""
        self.faults: list[tuple[str, Exception]] = []

    def text(self, key: str) -> str:
        value = self.payload.get(key)
        return value if isinstance(value, str) else ""


class Reply:
    """What the hook's process gives back."""

    def __init__(self, code: int = 0, out: str = "", err: str = "") -> None:
        self.code = code
        self.out = out
        self.err = err


def reply_to(event: Event, warnings: list[str]) -> Reply:
    """A pass is silence: `allow` would skip the user's own permission rules."""
    if event.decision == "deny":
        return Reply(2, err="\n".join([event.reason, *warnings]) + "\n")
    answer: dict[str, object] = {"systemMessage": "\n".join(warnings)} if warnings else {}
    if event.decision == "ask":
        answer["hookSpecificOutput"] = {
            "hookEventName": "PreToolUse",
            "permissionDecision": "ask",
            "permissionDecisionReason": event.reason,
        }
    return Reply(out=quickjson.dumps(answer) + "\n" if answer else "")
