"""After a tool call."""

from harness import memory, sessions
from harness.guard.after_call import edits
from harness.hooks import compaction, lifecycle
from harness.hooks.approvals import note_approval
from harness.hooks.changes import record_and_check
from harness.hooks.events import Hook
from harness.workflow import hooks as workflow
from harness.workflow import note_test_end

HOOK = Hook(
    note_approval,
    record_and_check,
    note_test_end,
    workflow.after_call,
    edits.check,
    memory.note,
    lifecycle.tell_ci,
    lifecycle.watch_ci,
    compaction.hand_back,
    sessions.watch,
    event="PostToolUse",
    switch="hooks.post_tool_use",
)
