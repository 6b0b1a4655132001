"""The thread of the work, picked up as the conversation streams by."""

from __future__ import annotations

import re
from collections import deque
from typing import NamedTuple

from harness.base import disk
from harness.clients.transcript import Call, Prompt, Task
from harness.sessions.privacy import PrivacyFilter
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


class TestRun(NamedTuple):
    command: str
    has_failed: bool
    output: str  # its end


class WorkSummary:
    def __init__(self, root: str, privacy: PrivacyFilter) -> None:
        self.root, self.privacy = root, privacy
        self.goal = self.last_reply = ""
        self.test: TestRun | None = None  # the latest
        self.instructions: deque[str] = deque(maxlen=5)
        self.tasks: dict[str, Task] = {}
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
        """Take in a call. `result` is what the privacy filter has left of its own."""
        if call.outcome in ("ok", "failed") and TEST.search(call.command[:2000]):
            self.test = TestRun(call.command, call.outcome == "failed", result[-2000:])
        if call.outcome != "ok":
            return
        if call.is_edit and call.path:
            self._touch(call.path)
        elif not call.at.in_subagent:
            self._follow_tasks(call)

    def _touch(self, path: str) -> None:
        name = self.privacy.clean(disk.relative(path, self.root) if disk.below(path, self.root) else path)
        self.files.pop(name, None)
        self.files[name] = None

    def _follow_tasks(self, call: Call) -> None:
        if (tasks := call.task_list) is not None:
            self.tasks = {}
            for task in tasks:
                self._update(task)
        elif new := call.new_task:
            self._update(new._replace(id=new.id or str(len(self.tasks) + 1)))
        elif (changed := call.changed_task) and changed.id in self.tasks:
            self._update(changed)

    def _update(self, given: Task) -> None:
        old = self.tasks.get(given.id, Task(given.id, "", "pending"))
        title = clip(self.privacy.clean(given.title), 200) if given.title else old.title
        self.tasks[given.id] = Task(given.id, title, given.status or old.status)

    @property
    def last_test(self) -> str:
        if not self.test:
            return ""
        failed = self.test.has_failed or FAILURE.search(self.test.output)  # a pipe hides the exit code
        command = clip(self.privacy.clean(self.test.command), 160)
        ending = " / ".join(line.strip() for line in self.test.output.strip().splitlines()[-3:])
        return f"{'failed' if failed else 'passed'}: `{command}`: {clip(ending, 300)}"

    @property
    def todos(self) -> list[str]:
        remaining = [task for task in self.tasks.values() if task.status not in CLOSED]
        return [f"{task.title} (in progress)" if task.status == "in_progress" else task.title for task in remaining]
