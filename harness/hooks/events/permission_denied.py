"""When the client itself has refused a call."""

from harness.hooks.events import Hook
from harness.hooks.lifecycle import logs

HOOK = Hook(logs.permission_denied)
