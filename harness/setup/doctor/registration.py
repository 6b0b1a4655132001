"""The machine's tools, and whether the client's settings make it call us: once, and for every event."""

from __future__ import annotations

import os
from typing import Iterator

from harness.base.atomic import read_if_present
from harness.clients.checkup import FAIL, OK, WARN, Finding
from harness.clients.hook_entries import LAUNCHER, TEMPLATE, HookCommand, HookEntry, hooks_of, our_command
from harness.clients.installing import Places
from harness.clients.settings import Json
from harness.setup.doctor.installation import Installation
from harness.setup.install import check
from harness.setup.install.contents import digest
from harness.setup.install.manifest import Manifest, wanted_hooks
from harness.text.counts import first_few


def tools(installation: Installation) -> Iterator[Finding]:
    return check.tools(installation.places)


def settings(installation: Installation) -> Iterator[Finding]:
    current = installation.places.read_settings()
    yield from check.client_settings(installation.places, current)
    if not installation.is_plugin:  # which adds no rules
        for finding in check.allow_rules(installation.places, current):
            yield finding if finding.level == OK else finding._replace(level=WARN)  # each is a permission prompt


def hooks(installation: Installation) -> Iterator[Finding]:
    current, places = installation.settings, installation.places
    if current is None or installation.is_plugin:
        return
    if places.installer.owns_settings_file:
        yield _own_file(places)
        return
    kit = places.mirror if (places.mirror / TEMPLATE).is_file() else places.source
    wanted = wanted_hooks(places, kit, kit / LAUNCHER)
    events_by_fault: dict[str, list[str]] = {}
    for event in wanted:
        for entry, command in _ours({"hooks": wanted}, event):
            if fault := _fault(_ours(current, event), entry, command.hook):
                events_by_fault.setdefault(fault, []).append(event)
    for fault, events in events_by_fault.items():
        yield Finding(FAIL, "hooks", f"{fault}: {first_few(events)}", places.how_to_reinstall)
    if not events_by_fault:
        yield Finding(OK, "hooks", f"{len(wanted)} events are registered, once each")


def _own_file(places: Places) -> Finding:
    present = read_if_present(places.settings)
    if present is None:
        return Finding(FAIL, "hooks", f"not registered: {places.settings} is missing", places.how_to_reinstall)
    if digest(present) != Manifest.load(places).own_file:
        return Finding(FAIL, "hooks", f"{places.settings} has changed since the install", places.how_to_reinstall)
    return Finding(OK, "hooks", f"registered in {places.settings}")


def _ours(current: Json, event: str) -> list[tuple[HookEntry, HookCommand]]:
    return [(entry, command) for entry in hooks_of(current, event) if (command := our_command(entry.fields))]


def _fault(registered: list[tuple[HookEntry, HookCommand]], wanted: HookEntry, hook: str) -> str:
    """What is wrong with the registration of that hook; empty if nothing is."""
    found = [(entry, command) for entry, command in registered if command.hook == hook]
    if len(found) != 1:
        return "registered twice" if found else "not registered"
    entry, command = found[0]
    return _difference(entry, wanted) or _missing_file(command)


def _difference(entry: HookEntry, wanted: HookEntry) -> str:
    if entry.matcher != "*" and not set(wanted.matcher.split("|")) <= set(str(entry.matcher).split("|")):
        return "the matcher leaves out tools"
    if entry.fields.get("async") and not wanted.fields.get("async"):
        return "made `async`, so the client does not wait for the answer"
    return ""


def _missing_file(command: HookCommand) -> str:
    paths = command.shell, command.launcher
    return next((f"{path} does not exist" for path in paths if not os.path.isfile(path)), "")
