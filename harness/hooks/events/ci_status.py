"""By hand: tell how CI went."""

from harness.hooks.events import Hook
from harness.hooks.lifecycle import ci_watch

HOOK = Hook(ci_watch.by_hand, event="PostToolUse")
