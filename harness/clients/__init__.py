"""The agent programs that the kit works with. Nothing outside this package names one, or sees a raw payload."""

from __future__ import annotations

from harness.clients.event import HAND_OVER, MEMORY, NOTICE, PLAN, ROLE, Event
from harness.clients.model import Caller, Client, Reply
from harness.clients.registry import all_clients, client_named, clients_guarding, default_client

__all__ = [
    "HAND_OVER",
    "MEMORY",
    "NOTICE",
    "PLAN",
    "ROLE",
    "Caller",
    "Client",
    "Event",
    "Reply",
    "all_clients",
    "client_named",
    "clients_guarding",
    "default_client",
]
