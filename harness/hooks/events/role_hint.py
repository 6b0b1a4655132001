"""By hand: the part of a session's start that suggests a role."""

from harness.hooks.events import Hook
from harness.workflow import roles

HOOK = Hook(roles.hint, event="SessionStart")
