"""Detached, by the kit itself: turn recorded events into memory."""

from harness.hooks.events import Hook
from harness.memory import refresh_job

HOOK = Hook(refresh_job.run)
