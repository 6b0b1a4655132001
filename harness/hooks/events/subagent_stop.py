"""When a subagent ends."""

from harness.hooks.events import Hook
from harness.hooks.lifecycle import subagents

HOOK = Hook(subagents.stop)
