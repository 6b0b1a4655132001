"""After a tool call."""

from harness import memory, sessions, undo
from harness.guard import after_call
from harness.guard.after_call import edits
from harness.hooks import lifecycle
from harness.hooks.approvals import note_approval
from harness.hooks.events import Hook
from harness.workflow import hooks as workflow

HOOK = Hook(
    note_approval,
    undo.after_call,
    workflow.after_call,
    edits.check,
    after_call.end_watch,
    memory.note,
    lifecycle.tell_ci,
    lifecycle.watch_ci,
    sessions.watch,
    event="PostToolUse",
    switch="hooks.post_tool_use",
)
