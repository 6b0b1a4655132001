"""After a tool call that failed."""

from harness import memory, sessions
from harness.hooks import compaction, lifecycle
from harness.hooks.approvals import note_approval
from harness.hooks.changes import record_and_check
from harness.hooks.events import Hook
from harness.workflow import note_test_end

HOOK = Hook(
    note_approval,
    record_and_check,
    note_test_end,
    memory.note,
    lifecycle.tell_ci,
    compaction.hand_back,
    sessions.watch,
    event="PostToolUseFailure",
    switch="hooks.post_tool_use",
)
