"""By hand: record the project's state."""

from harness.hooks.events import Hook
from harness.hooks.lifecycle import state

HOOK = Hook(state.monitor)
