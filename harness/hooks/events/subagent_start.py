"""When a subagent starts. What the session was told at its own start does not reach it."""

from harness.hooks.events import Hook
from harness.hooks.lifecycle import subagents
from harness.memory import inject
from harness.setup.plugin import process_rules

HOOK = Hook(process_rules.tell_process, inject.at_subagent_start, subagents.start, event="SubagentStart")
