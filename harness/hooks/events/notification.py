"""When the client notifies the user."""

from harness.hooks.events import Hook
from harness.hooks.lifecycle import logs

HOOK = Hook(logs.notification)
