"""After a tool call that failed."""

from harness import memory, sessions, undo
from harness.guard import after_call
from harness.hooks import lifecycle
from harness.hooks.approvals import note_approval
from harness.hooks.events import Hook

HOOK = Hook(
    note_approval,
    undo.after_call,
    after_call.end_watch,
    memory.note,
    lifecycle.tell_ci,
    sessions.watch,
    event="PostToolUseFailure",
    switch="hooks.post_tool_use",
)
