from __future__ import annotations

import argparse
from collections import Counter
from typing import NamedTuple

from harness import __version__
from harness.base import disk, helper_state, times
from harness.cli.common import add_json, print_json, printable, root_at, until, workspace_at
from harness.guard.overrides.grants import in_force
from harness.hooks.lifecycle.subagents import tracked
from harness.memory.backlog import pending, recorded
from harness.memory.pages import load
from harness.setup.doctor.state import helper_finding
from harness.setup.install.places import find_places, others_of
from harness.text.counts import first_lines, megabytes
from harness.undo.coverage import coverage
from harness.workflow.goals import progress, prompt
from harness.workspace import Workspace
from harness.workspace.projects import data_folder

EFFECTS = ()
GAPS_SHOWN = 20


class Section(NamedTuple):
    facts: object  # its part of the JSON
    lines: list[str]


def configure(parser: argparse.ArgumentParser) -> None:
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    workspace = workspace_at()
    sections = {name: section(workspace) for name, section in SECTIONS.items()}
    if args.json:
        print_json({"version": __version__, **{name: section.facts for name, section in sections.items()}})
    else:
        print(f"claude-harness {__version__}")
        print(*[printable(line) for section in sections.values() for line in section.lines], sep="\n")
    return 0


def _helper(workspace: Workspace) -> Section:
    folder = helper_state.run_folder() or _installed_run_folder()
    running = bool(folder) and helper_state.is_running(folder)
    process = int(disk.read_text(folder + "/lock") or 0) if running else None
    if running:
        state = f"running, pid {process}"
    elif not folder:
        state = "not running: this copy of the kit is not installed"
    else:
        state = helper_finding(folder, workspace.config()).detail
    return Section({"running": running, "pid": process}, [f"Helper: {state}"])


def _installed_run_folder() -> str:
    """The package and a checkout have no helper: the hooks run the copy that they installed."""
    places = find_places()
    folders = (helper_state.run_folder(str(client.mirror)) for client in (places, *others_of(places)))
    return next(filter(None, folders), "")


def _grants(workspace: Workspace) -> Section:
    given = in_force(workspace, root_at(workspace))
    lines = [f"Lifted: {grant.title} {'here' if grant.root else 'everywhere'}, {until(grant.until)}" for grant in given]
    return Section(sorted({grant.rule for grant in given}), lines)


def _memory(workspace: Workspace) -> Section:
    root = root_at(workspace)
    folder = data_folder(workspace, root)
    is_on = not workspace.config(root).is_off("memory.enable", "hooks.enable")
    entries = Counter(entry.topic for entry in load(folder))
    events, waiting = recorded(folder), pending(folder)
    facts = {"enabled": is_on, "root": folder, "repo": root, "entries": entries, "events": events, "pending": waiting}
    lines = [f"Harness memory root: {folder}", f"Repo: {root}"]
    if not is_on:
        lines.append("Memory: off, by memory.enable or hooks.enable")
    lines += [f"Entries: {_counts(entries)}", f"Events: {_counts(events)}", f"Pending: {waiting:,}"]
    return Section(facts, lines)


def _undo(workspace: Workspace) -> Section:
    found = coverage(workspace, root_at(workspace))
    state = f"on, {megabytes(found.size)} saved" if found.is_on else "off, by undo.enable or hooks.enable"
    lines = [f"  not covered: {workspace.show(path)} ({why})" for path, why in sorted(found.gaps.items())]
    facts = {"enabled": found.is_on, "bytes": found.size, "not_covered": found.gaps}
    return Section(facts, [f"Undo and rewind: {state}", *first_lines(lines, GAPS_SHOWN, "  ")])


def _subagents(workspace: Workspace) -> Section:
    agents = tracked(workspace)
    states = {state: sum(agent["state"] == state for agent in agents) for state in ("running", "finished", "lost")}
    running = [agent for agent in agents if agent["state"] == "running"]
    lines = [f"  {agent['type']} {agent['id']}, since {times.minute(agent['started'])}" for agent in running]
    return Section(agents, [f"Subagents: {_counts(states)}", *lines])


def _goals(workspace: Workspace) -> Section:
    repository = workspace.repository(workspace.real(workspace.cwd))
    if not repository or not disk.kind(data_folder(workspace, repository.root) + "/projects"):
        return Section([], [])
    found = [now for now in progress.survey(repository) if now.is_open]
    return Section([now.facts() for now in found], [f"Goal: {prompt.line(now)}" for now in found])


def _counts(counts: dict[str, int]) -> str:
    listed = ", ".join(f"{name} {count:,}" for name, count in counts.items() if count)
    return f"{sum(counts.values()):,} ({listed})" if listed else "0"


SECTIONS = {
    "helper": _helper,
    "lifted": _grants,
    "memory": _memory,
    "undo": _undo,
    "subagents": _subagents,
    "goals": _goals,
}
