"""What stays out of a save: `<private>` text, secrets, and the output of a call that read one."""

from __future__ import annotations

import copy
import re
import time

from harness.clients.transcript import Call
from harness.text.private_parts import reads_secret, without_tag
from harness.text.redact import redact
from harness.workspace import Workspace
from harness.workspace.secrets import is_secret

WITHHELD = "[left out: this call may have read a secret]"
PRIVATE = re.compile(r"<private>(.{6,2000}?)</private>", re.DOTALL | re.IGNORECASE)
# Calls that can reach a secret without naming its file. Only these are worth the guard's time.
INDIRECT = re.compile(r"(?i)[*?$]|grep|\b(?:rg|ag|find|xargs|env|sh|bash)\b|\.sh\b|token|secret|cred|passw|auth|key")
JUDGING_SECONDS = 10
REMEMBERED = 100


class PrivacyFilter:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = copy.copy(workspace)  # its folder follows the calls
        self.private: list[str] = []
        self.answers: dict[int, bool] = {}
        self.seconds = 0.0

    def clean(self, text: str) -> str:
        """Private text also goes where it is repeated without its tags."""
        if "<" in text and "<private" in text.lower():
            found = [each.strip() for each in PRIVATE.findall(text) if len(each.strip()) >= 6]
            self.private = list(dict.fromkeys([*self.private, *found]))[-REMEMBERED:]
            text = without_tag(text, "private")
        for each in self.private:
            text = text.replace(each, "")
        return redact(text)

    def input_of(self, call: Call) -> str:
        path = path_of(call)
        return self.clean(f"file_path: {path}" if path and self.touches_secret(call) else _flat(call.input))

    def result_of(self, call: Call) -> str:
        return WITHHELD if call.result and self.touches_secret(call) else self.clean(call.result)

    def touches_secret(self, call: Call) -> bool:
        key = hash((call.at.cwd, call.tool, path_of(call) or str(call.input.get("command") or call.input)))
        if key not in self.answers:
            try:
                self.answers[key] = self._judge(call)
            except Exception:  # whatever the trouble, doubt keeps the output out
                self.answers[key] = True
        return self.answers[key]

    def _judge(self, call: Call) -> bool:
        workspace, command = self.workspace, str(call.input.get("command") or "")
        workspace.cwd = call.at.cwd if call.at.cwd.startswith("/") else workspace.cwd
        path = path_of(call) or str(call.input.get("path") or "")
        if path and is_secret(workspace, workspace.expand(path, workspace.cwd)):
            return True
        if command and reads_secret(workspace, command):
            return True
        if not (call.tool == "Grep" or call.tool.startswith("mcp__") or INDIRECT.search(command)):
            return False
        if self.seconds > JUDGING_SECONDS:
            return True
        from harness.clients.tools import parse_call
        from harness.guard.verdict import judge

        started = time.monotonic()
        verdict = judge(parse_call(call.tool, call.input), workspace, "R09")
        self.seconds += time.monotonic() - started
        return bool(verdict.findings or verdict.noted or verdict.faults)


def path_of(call: Call) -> str:
    return str(call.input.get("file_path") or call.input.get("notebook_path") or "")


def _flat(value: object, name: str = "") -> str:
    """Lines of `name: value`. JSON's escapes would hide a secret's shape."""
    if isinstance(value, dict):
        return "\n".join(_flat(each, key) for key, each in value.items())
    if isinstance(value, list):
        return "\n".join(_flat(each, name) for each in value)
    return f"{name}: {value}"
