"""What stays out of a save: `<private>` text, secrets, and the output of a call that read one."""

from __future__ import annotations

import copy
import re
import time

from harness.clients.call_input import as_lines, as_path_line
from harness.clients.transcript import Call
from harness.guard.verdict import judge
from harness.text.private_parts import without_tag
from harness.text.redact import redact
from harness.workspace import Workspace
from harness.workspace.secret_commands import reads_secret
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
        """The text without secrets or private parts. These also go where they are repeated without their tags."""
        if "<" in text and "<private" in text.lower():
            found = [part.strip() for part in PRIVATE.findall(text) if len(part.strip()) >= 6]
            self.private = list(dict.fromkeys([*self.private, *found]))[-REMEMBERED:]
            text = without_tag(text, "private")
        for part in self.private:
            text = text.replace(part, "")
        return redact(text)

    def input_of(self, call: Call) -> str:
        return self.clean(as_path_line(call) if call.path and self.touches_secret(call) else as_lines(call))

    def result_of(self, call: Call) -> str:
        return WITHHELD if call.result and self.touches_secret(call) else self.clean(call.result)

    def touches_secret(self, call: Call) -> bool:
        key = hash((call.at.cwd, call.tool, call.path or call.command or as_lines(call)))
        if key not in self.answers:
            try:
                self.answers[key] = self._names_secret(call) or self._reaches_secret(call)
            except Exception:  # whatever the trouble, doubt keeps the output out
                self.answers[key] = True
        return self.answers[key]

    def _names_secret(self, call: Call) -> bool:
        workspace = self.workspace
        if call.at.cwd.startswith("/"):
            workspace.cwd = call.at.cwd
        if call.place and is_secret(workspace, workspace.expand(call.place, workspace.cwd)):
            return True
        return reads_secret(workspace, call.command)

    def _reaches_secret(self, call: Call) -> bool:
        """Whether the guard finds that the call reads a secret. Once it has had its time, every such call may."""
        if not (call.is_search or call.is_mcp or INDIRECT.search(call.command)):
            return False
        if self.seconds > JUDGING_SECONDS:
            return True
        started = time.monotonic()
        verdict = judge(call.parsed, self.workspace, "R09")
        self.seconds += time.monotonic() - started
        return bool(verdict.findings or verdict.noted or verdict.faults)
