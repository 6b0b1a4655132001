"""By hand: the part of a session's start that says whether the project is adopted."""

from harness.hooks.events import Hook
from harness.setup import adopt

HOOK = Hook(adopt.at_session_start, event="SessionStart")
