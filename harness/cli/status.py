from __future__ import annotations

import argparse
from collections import Counter

from harness import __version__
from harness.base import disk, helper_state
from harness.cli.common import add_json, print_json, printable, root_at, utc, workspace_at
from harness.hooks.lifecycle.subagents import tracked
from harness.memory.backlog import pending, recorded
from harness.memory.pages import load
from harness.setup.install.places import find_places, others_of
from harness.workspace import Workspace
from harness.workspace.projects import data_folder

EFFECTS = ()


def configure(parser: argparse.ArgumentParser) -> None:
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    workspace = workspace_at()
    parts = {name: section(workspace) for name, section in SECTIONS.items()}
    if args.json:
        print_json({"version": __version__, **{name: facts for name, (facts, _) in parts.items()}})
    else:
        print(f"claude-harness {__version__}")
        print(*[printable(line) for _, lines in parts.values() for line in lines], sep="\n")
    return 0


def _helper(workspace: Workspace) -> tuple[object, list[str]]:
    folder = helper_state.run_folder() or _installed_run_folder()
    running = bool(folder) and helper_state.is_running(folder)
    process = int(disk.read_text(folder + "/lock") or 0) if running else None
    if running:
        state = f"running, pid {process}"
    elif not folder:
        state = "not running: this copy of the kit is not installed"
    elif workspace.config().is_off("hooks.warm"):
        state = "not running: hooks.warm is false"
    else:
        state = "not running; the next session or tool call starts it"
    return {"running": running, "pid": process}, [f"Helper: {state}"]


def _installed_run_folder() -> str:
    """The package and a checkout have no helper: the hooks run the copy that they installed."""
    places = find_places()
    folders = (helper_state.run_folder(str(client.mirror)) for client in (places, *others_of(places)))
    return next(filter(None, folders), "")


def _memory(workspace: Workspace) -> tuple[object, list[str]]:
    root = root_at(workspace)
    folder = data_folder(workspace, root)
    is_on = not workspace.config(root).is_off("memory.enable", "hooks.enable")
    entries = Counter(entry.topic for entry in load(folder))
    events, waiting = recorded(folder), pending(folder)
    facts = {"enabled": is_on, "root": folder, "repo": root, "entries": entries, "events": events, "pending": waiting}
    return facts, [
        f"Harness memory root: {folder}",
        f"Repo: {root}",
        *["Memory: off, by memory.enable or hooks.enable"] * (not is_on),
        f"Entries: {_counts(entries)}",
        f"Events: {_counts(events)}",
        f"Pending: {waiting:,}",
    ]


def _subagents(workspace: Workspace) -> tuple[object, list[str]]:
    agents = tracked(workspace)
    states = {state: sum(agent["state"] == state for agent in agents) for state in ("running", "finished", "lost")}
    running = [
        f"  {each['type']} {each['id']}, since {utc(each['started'])}" for each in agents if each["state"] == "running"
    ]
    return agents, [f"Subagents: {_counts(states)}", *running]


def _goals(workspace: Workspace) -> tuple[object, list[str]]:
    repository = workspace.repository(workspace.real(workspace.cwd))
    if not repository or not disk.kind(data_folder(workspace, repository.root) + "/projects"):
        return [], []
    from harness.workflow.goals import progress, prompt

    found = [each for each in progress.survey(repository) if each.is_open]
    return [each.facts() for each in found], [f"Goal: {prompt.line(each)}" for each in found]


def _counts(counts: dict[str, int]) -> str:
    each = ", ".join(f"{name} {count:,}" for name, count in counts.items() if count)
    return f"{sum(counts.values()):,} ({each})" if each else "0"


# Each gives its part of the JSON, and its lines.
SECTIONS = {"helper": _helper, "memory": _memory, "subagents": _subagents, "goals": _goals}
