"""Detached, by the kit itself: turn recorded events into memory."""

from harness.hooks.events import Hook
from harness.memory import refresh

HOOK = Hook(refresh.run)
