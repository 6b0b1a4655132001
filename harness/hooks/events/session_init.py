"""By hand: the part of a session's start that tells of the plan."""

from harness.hooks.events import Hook
from harness.hooks.lifecycle import state

HOOK = Hook(state.tell_plan, event="SessionStart")
