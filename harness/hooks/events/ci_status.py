"""By hand: tell how CI went."""

from harness.hooks.events import Hook
from harness.hooks.lifecycle import ci

HOOK = Hook(ci.by_hand, event="PostToolUse")
