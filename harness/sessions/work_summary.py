"""The thread of the work, picked up as the conversation streams by."""

from __future__ import annotations

import re
from collections import deque

from harness.base import disk
from harness.clients.tools import EDITING_TOOLS
from harness.clients.transcript import Call, Prompt
from harness.sessions.privacy import PrivacyFilter, path_of
from harness.sessions.wording import clip

TEST = re.compile(
    r"(?:^|[;&|(\n])\s*(?:(?:\w+=\S*|timeout \S+|time|npx|bunx|bash|sh|\w+ (?:run|exec)|\S*python[\d.]* -m) +)*"
    r"(?:\S*/)?(?:pytest|unittest|jest|vitest|mocha|rspec|phpunit|tox|nox|ctest|bats|tests?/run\S*|run[-_]tests\S*"
    r"|harness +evidence +collect"
    r"|(?:go|cargo|npm|pnpm|yarn|bun|deno|make|just|mise|mvnw?|gradlew?|dotnet|mix|swift|rake|rails|node)"
    r"(?: +(?:run|-\S+))* +(?:--)?(?:test\S*|nextest|check))(?![\w.-])"
)
FAILURE = re.compile(r"(?m)\b[1-9]\d* (?:failed|failing|failures?|errors?)\b|^(?:--- )?FAIL")
NOT_A_TASK = ("/harness", "/compact", "/clear", "/model", "/resume", "/rename", "/exit", "/effort", "/config")
WORKFLOW = re.compile(r"/(?:harness:)?harness(?:-(?:plan|work|review|resume|retro))? ")
CLOSED = ("completed", "deleted", "cancelled")


class WorkSummary:
    def __init__(self, root: str, censor: PrivacyFilter) -> None:
        self.root, self.censor = root, censor
        self.goal = self.last_reply = ""
        self.test: tuple[str, str, str] | None = None  # the latest: its command, outcome and end of output
        self.instructions: deque[str] = deque(maxlen=5)
        self.tasks: dict[str, dict[str, str]] = {}
        self.files: dict[str, None] = {}

    def hear(self, prompt: Prompt, text: str) -> None:
        is_chore = " " not in text or (text.startswith(NOT_A_TASK) and not WORKFLOW.match(text))
        if not text or (prompt.kind == "command" and is_chore):
            return
        if not self.goal:
            self.goal = clip(text, 1000)
        elif clip(text, 1500) not in list(self.instructions)[-1:]:
            self.instructions.append(clip(text, 1500))

    def see(self, call: Call, result: str) -> None:
        command, path = str(call.input.get("command") or ""), path_of(call)
        if call.outcome in ("ok", "failed") and TEST.search(command[:2000]):
            self.test = command, call.outcome, result[-2000:]
        if call.outcome != "ok" or (call.at.in_subagent and call.tool not in EDITING_TOOLS):
            return
        if call.tool in EDITING_TOOLS and path:
            name = self.censor.clean(disk.relative(path, self.root) if disk.below(path, self.root) else path)
            self.files.pop(name, None)
            self.files[name] = None
        elif call.tool == "TodoWrite" and isinstance(call.input.get("todos"), list):
            self.tasks = {}
            for index, todo in enumerate(call.input["todos"]):
                self._update(str(index), todo)
        elif call.tool == "TaskCreate":
            number = re.search(r"#(\w+)", call.result)
            self._update(number[1] if number else str(len(self.tasks) + 1), call.input)
        elif call.tool == "TaskUpdate" and str(call.input.get("taskId")) in self.tasks:
            self._update(str(call.input["taskId"]), call.input)

    def _update(self, key: str, given: object) -> None:
        if isinstance(given, dict):
            task = self.tasks.setdefault(key, {"title": "", "status": "pending"})
            title = given.get("subject") or given.get("content")
            task["title"] = clip(self.censor.clean(str(title)), 200) if title else task["title"]
            task["status"] = str(given.get("status") or task["status"])

    @property
    def last_test(self) -> str:
        if not self.test:
            return ""
        command, outcome, output = self.test
        failed = outcome == "failed" or FAILURE.search(output)  # a pipe hides the exit code
        ending = " / ".join(line.strip() for line in output.strip().splitlines()[-3:])
        return f"{'failed' if failed else 'passed'}: `{clip(self.censor.clean(command), 160)}`: {clip(ending, 300)}"

    @property
    def todos(self) -> list[str]:
        remaining = [task for task in self.tasks.values() if task["status"] not in CLOSED]
        return [task["title"] + " (in progress)" * (task["status"] == "in_progress") for task in remaining]
