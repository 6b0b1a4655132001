"""By hand: the part of a session's end that tidies up."""

from harness.hooks.events import Hook
from harness.hooks.lifecycle import cleanup, subagents

HOOK = Hook(subagents.end_session, cleanup.run)
