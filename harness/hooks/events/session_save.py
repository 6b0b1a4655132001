"""Detached, by the kit itself: save the session."""

from harness.hooks.events import Hook
from harness.sessions.save import save_now

HOOK = Hook(save_now)
