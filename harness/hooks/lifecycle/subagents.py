"""Which subagents run and which have run, in the work file."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any, Dict, List

from harness.base import DAY
from harness.base.lock import Lock
from harness.base.store import Store, has_fields
from harness.clients import Event
from harness.hooks.lifecycle.state_paths import keeps_state, path_of, save
from harness.workspace import Workspace
from harness.workspace.redactor import redactor_for

Agents = List[Dict[str, Any]]


SHAPES = {"id": str, "session": str, "type": str, "state": str, "started": int}
KEPT = 50  # of those that no longer run
LOST_SECONDS = DAY  # a client that was killed reports no stop


def tracked(workspace: Workspace) -> Agents:
    """The subagents, oldest first. `state` is running, finished, or lost if no stop was reported."""
    found = Store(workspace.home).record(path_of(workspace, "state.work_file")).get("subagents")
    agents = [agent for agent in found if has_fields(agent, **SHAPES)] if isinstance(found, list) else []
    for agent in agents:
        if agent["state"] == "running" and time.time() - agent["started"] > LOST_SECONDS:
            agent["state"] = "lost"
    return agents


@keeps_state
def start(event: Event) -> None:
    key = {"id": event.caller.agent_id, "session": event.caller.session}
    kind = redactor_for(event.workspace).line(event.caller.agent, 80)
    new = {**key, "type": kind, "state": "running", "started": int(time.time())}
    if key["id"]:  # one that is resumed starts again under its id
        _update(event, lambda agents: [*[agent for agent in agents if not key.items() <= agent.items()], new])


@keeps_state
def stop(event: Event) -> None:
    """Mark a subagent as finished. A compaction reports a stop too, of an agent that never started."""
    _end(event, "finished", {"id": event.caller.agent_id, "session": event.caller.session})


@keeps_state
def end_session(event: Event) -> None:
    _end(event, "lost", {"session": event.caller.session})


def _end(event: Event, state: str, key: dict[str, str]) -> None:
    def ends(agent: dict[str, Any]) -> bool:
        return key.items() <= agent.items() and agent["state"] not in ("finished", state)

    if any(map(ends, tracked(event.workspace))):
        outcome = {"state": state, "stopped": int(time.time())}
        _update(event, lambda agents: [{**agent, **outcome} if ends(agent) else agent for agent in agents])


def _update(event: Event, change: Callable[[Agents], Agents]) -> None:
    workspace = event.workspace
    with Lock(Store(workspace.home).folder("cache") + "/work.lock", create=True):
        agents = change(tracked(workspace))
        dropped = [agent for agent in agents if agent["state"] != "running"][:-KEPT]
        save(workspace, "state.work_file", {"subagents": [agent for agent in agents if agent not in dropped]})
