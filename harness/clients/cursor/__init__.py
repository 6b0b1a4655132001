"""Cursor, which runs the hooks that are registered for Claude Code."""

from __future__ import annotations

from harness.clients.event import is_folder_name
from harness.clients.model import Client

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients.model import Payload


class Cursor(Client):
    name = "cursor"
    title = "Cursor"
    can_ask = False
    search_shows_lines = True

    def translate(self, payload: Payload) -> Payload:
        cwd = payload.get("cwd")
        return {
            **payload,
            "session_id": payload.get("session_id") or payload.get("conversation_id"),
            "cwd": cwd if isinstance(cwd, str) and is_folder_name(cwd) else self.project_folder(payload, {}),
        }

    def project_folder(self, payload: Payload, env: dict[str, str]) -> str:
        roots = payload.get("workspace_roots")
        return roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""


CLIENT = Cursor()
