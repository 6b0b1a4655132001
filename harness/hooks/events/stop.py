"""When the agent ends its turn."""

from harness import memory, sessions
from harness.hooks.events import Hook

HOOK = Hook(memory.note_turn, sessions.watch)
