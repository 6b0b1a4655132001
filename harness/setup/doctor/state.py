"""The data folder, and what the user has set, lifted or turned off."""

from __future__ import annotations

import os
import time
from collections import Counter
from contextlib import suppress
from typing import Iterator

from harness.base import DAY, crashlog, disk, helper_state, quickjson, times
from harness.base.store import FORMAT
from harness.clients.checkup import FAIL, NOTE, OK, WARN, Finding
from harness.clients.fired import last_fired
from harness.config import Config
from harness.guard.overrides.configured import lowered
from harness.guard.overrides.grants import in_force
from harness.setup.doctor.installation import Installation
from harness.text.counts import first_few

RECENT_DAYS = 7
SWITCHES = {"hooks.enable": FAIL, "hooks.pre_tool_use": FAIL, "hooks.post_tool_use": WARN}


def data(installation: Installation) -> Iterator[Finding]:
    root, found = installation.store.root, installation.store.read("format").strip() or str(FORMAT)
    access = os.R_OK | os.X_OK if installation.is_in_sandbox else os.R_OK | os.W_OK | os.X_OK
    if os.path.lexists(root) and not (os.path.isdir(root) and os.access(root, access)):
        yield Finding(FAIL, "data", f"{root} is not a folder that you can write to", "Move it away, or make it yours.")
    elif not found.isdecimal():
        yield Finding(WARN, "data", f"{root}/format holds no number", "Delete that file; it is written again.")
    elif int(found) > FORMAT:
        yield Finding(FAIL, "data", f"{root} has format {found}, and this release knows {FORMAT}", "Upgrade the kit.")
    else:
        yield Finding(OK, "data", f"format {found} in {root}")


def config(installation: Installation) -> Iterator[Finding]:
    loaded = installation.workspace.config()
    for problem in loaded.problems:
        yield Finding(FAIL, "config", problem, "Correct it, then check with `harness validate config --all`.")
    for note in loaded.ignored:
        yield Finding(WARN, "config", f"ignored: {note}", "Do as it says, or remove the setting.")
    for key, level in SWITCHES.items():
        if loaded.is_off(key):
            yield Finding(level, "config", f"hooks are turned off by {key} = false", "Remove that setting.")
    if rules := [f"{key} = {verdict}" for key, verdict in lowered(loaded).items()]:
        yield Finding(WARN, "config", f"rules are lowered: {first_few(rules)}", "Remove those that you no longer want.")
    if not loaded.problems:
        yield Finding(OK, "config", "valid")


def grants(installation: Installation) -> Iterator[Finding]:
    given = in_force(installation.workspace, installation.workspace.session_root)
    groups = sorted({grant.title for grant in given if grant.members})  # a way of working, and no fault
    if rules := sorted({grant.rule for grant in given if not grant.members}):
        fix = "`harness allow --list` shows them, and `harness allow <rule> --revoke` takes one back."
        yield Finding(WARN, "grants", f"lifted here: {', '.join([*rules, *groups])}", fix)
    elif groups:
        yield Finding(OK, "grants", f"lifted here: {', '.join(groups)}")
    else:
        yield Finding(OK, "grants", "no rule is lifted here")


def resident_helper(installation: Installation) -> Iterator[Finding]:
    if folder := installation.pins.helper_folder:
        yield helper_finding(folder, installation.workspace.config())


def helper_finding(folder: str, config: Config) -> Finding:
    """Whether the helper with that folder is running, or else why not. `harness status` tells it too."""
    if os.path.lexists(folder) and not helper_state.is_private(folder):
        return Finding(WARN, "helper", f"cannot start: {folder} is not private", "Delete it; it is made again.")
    if helper_state.is_running(folder):
        return Finding(OK, "helper", "running")
    if fault := helper_state.recent_fault(folder):
        minutes = helper_state.PAUSE_MINUTES
        fix = f"Calls are judged without it, more slowly, for {minutes} minutes. If it recurs, report it."
        return Finding(WARN, "helper", f"stepped aside after a fault: {fault}", fix)
    if config.is_off("hooks.warm"):
        return Finding(OK, "helper", "not running: hooks.warm is false")
    return Finding(OK, "helper", "not running; the next session or tool call starts it")


def errors(installation: Installation) -> Iterator[Finding]:
    path, since = installation.store.path(crashlog.FILE), time.time() - RECENT_DAYS * DAY
    recent: Counter[str] = Counter()
    for entry in quickjson.records(disk.decode(disk.read_tail(path, 1 << 18), "replace")):
        with suppress(KeyError, TypeError):
            if entry["time"] >= since:
                recent[f"{entry['part']}: {entry['error']}"] += 1
    if recent:
        counts = first_few([f"{error} ({count})" for error, count in recent.most_common()])
        fix = f"Upgrade the kit; if they go on, report them with {path}."
        yield Finding(WARN, "hook errors", f"in the last {RECENT_DAYS} days: {counts}", fix)
    else:
        yield Finding(OK, "hook errors", f"none in the last {RECENT_DAYS} days")


def last_call(installation: Installation) -> Iterator[Finding]:
    """When the client last really ran a hook. A registration can look right and still be skipped in silence."""
    client = installation.places.client
    fired_at = last_fired(installation.workspace.home, client)
    fix = f"Start a new session of {client.title}, then run the doctor again. If this stays, it is skipping our hooks."
    if not fired_at:
        yield Finding(NOTE, "last call", f"no call from {client.title} has been seen yet", fix)
        return
    detail = f"{client.title} last ran our hook on {times.minute(fired_at)}"
    is_recent = time.time() - fired_at < RECENT_DAYS * DAY
    yield Finding(OK, "last call", detail) if is_recent else Finding(WARN, "last call", detail, fix)
