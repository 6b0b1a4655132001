"""When the client is about to ask the user for permission."""

from harness.guard import permission
from harness.hooks.events import Hook

HOOK = Hook(permission.approve, event="PermissionRequest")
