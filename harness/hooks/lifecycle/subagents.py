"""Which subagents run and which have run, in the work file."""

from __future__ import annotations

import posix
import time

from harness.base.store import Store
from harness.hooks.lifecycle.state_paths import keeps_state, path_of, save
from harness.text.private_parts import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from harness.clients import Event
    from harness.workspace import Workspace

    Agents = list[dict[str, Any]]

KEPT = 50  # of those that no longer run
LOST_SECONDS = 86_400  # a client that was killed reports no stop


def tracked(workspace: Workspace) -> Agents:
    """Oldest first. `state` is running, finished, or lost if no stop was reported."""
    found = Store(workspace.home).record(path_of(workspace, "state.work_file")).get("subagents")
    agents = [agent for agent in found if _is_whole(agent)] if isinstance(found, list) else []
    for agent in agents:
        if agent["state"] == "running" and time.time() - agent["started"] > LOST_SECONDS:
            agent["state"] = "lost"
    return agents


@keeps_state
def start(event: Event) -> None:
    key = {"id": event.text("agent_id"), "session": event.text("session_id")}
    new = {**key, "type": one_line(event.text("agent_type"), 80), "state": "running", "started": int(time.time())}
    if key["id"]:  # one that is resumed starts again under its id
        _update(event, lambda agents: [*[agent for agent in agents if not key.items() <= agent.items()], new])


@keeps_state
def stop(event: Event) -> None:
    """A compaction reports a stop too, of an agent that never started."""
    _end(event, "finished", {"id": event.text("agent_id"), "session": event.text("session_id")})


@keeps_state
def end_session(event: Event) -> None:
    _end(event, "lost", {"session": event.text("session_id")})


def _end(event: Event, state: str, key: dict[str, str]) -> None:
    def ends(agent: dict[str, Any]) -> bool:
        return key.items() <= agent.items() and agent["state"] not in ("finished", state)

    if any(map(ends, tracked(event.workspace))):
        outcome = {"state": state, "stopped": int(time.time())}
        _update(event, lambda agents: [{**agent, **outcome} if ends(agent) else agent for agent in agents])


def _update(event: Event, change: Callable[[Agents], Agents]) -> None:
    workspace = event.workspace
    lock = posix.open(Store(workspace.home).folder("cache") + "/work.lock", posix.O_WRONLY | posix.O_CREAT, 0o600)
    try:
        posix.lockf(lock, posix.F_LOCK, 0)
        agents = change(tracked(workspace))
        dropped = [agent for agent in agents if agent["state"] != "running"][:-KEPT]
        save(workspace, "state.work_file", {"subagents": [agent for agent in agents if agent not in dropped]})
    finally:
        posix.close(lock)


def _is_whole(agent: object) -> bool:
    fields = {"id": str, "session": str, "type": str, "state": str, "started": int}
    return isinstance(agent, dict) and all(isinstance(agent.get(name), kind) for name, kind in fields.items())
