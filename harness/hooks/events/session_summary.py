"""By hand: sum the session up."""

from harness.hooks.events import Hook
from harness.hooks.lifecycle import state

HOOK = Hook(state.summarise)
