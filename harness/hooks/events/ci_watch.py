"""Detached, by the kit itself: wait for CI to finish."""

from harness.hooks.events import Hook
from harness.hooks.lifecycle import ci

HOOK = Hook(ci.watch)
