"""Detached, by the kit itself: wait for CI to finish."""

from harness.hooks.events import Hook
from harness.hooks.lifecycle import ci_watch

HOOK = Hook(ci_watch.watch)
