"""The machine's tools, and whether Claude Code's settings make it call us: once, and for every event."""

from __future__ import annotations

import json
import os
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Iterator

from harness import UserError
from harness.clients.settings import Json
from harness.setup.doctor.installation import Installation, some
from harness.setup.install import check, sandbox
from harness.setup.install.check import FAIL, OK, WARN, Finding
from harness.setup.install.contents import LAUNCHER
from harness.setup.install.registration import our_hooks, read_settings, wanted_hooks


def tools(patient: Installation) -> Iterator[Finding]:
    return check.tools(patient.places)


def settings(patient: Installation) -> Iterator[Finding]:
    found = check.client_settings(patient.places, read_settings(patient.places.settings))
    return (each for each in found if not (patient.is_plugin and each.subject == "allow rules"))  # it adds none


def registration(patient: Installation) -> Iterator[Finding]:
    current, places = patient.settings, patient.places
    if current is None or patient.is_plugin:
        return
    kit = places.mirror if (places.mirror / "hooks/settings.hooks.json").is_file() else places.source
    wanted = {"hooks": wanted_hooks(kit, "/bin/bash", kit / LAUNCHER, places.is_codex)}
    faults: dict[str, list[str]] = {}
    for event in wanted["hooks"]:
        for matcher, hook in our_hooks(wanted, event):
            found = [each for each in our_hooks(current, event) if _hook_name(each[1]) == _hook_name(hook)]
            if fault := _fault(found, matcher, hook):
                faults.setdefault(fault, []).append(event)
    for fault, events in faults.items():
        yield Finding(FAIL, "hooks", f"{fault}: {some(events)}", patient.reinstall)
    if not faults:
        yield Finding(OK, "hooks", f"{len(wanted['hooks'])} events are registered, once each")


def other_settings(patient: Installation) -> Iterator[Finding]:
    """A project's settings can turn off, or repeat, the user's hooks."""
    if patient.places.is_codex:
        return
    folder = Path(patient.workspace.session_root, ".claude")
    users = [hook["command"] for _, hook in our_hooks(patient.settings or {}, "PreToolUse")]
    switch = None  # the last file to set it wins
    for path in (folder / "settings.json", folder / "settings.local.json"):
        if path.resolve() == patient.places.settings.resolve():
            continue
        try:
            current = read_settings(path)
        except (UserError, OSError) as error:
            yield Finding(WARN, "settings", str(error), "Correct the file: the client ignores all of it.")
            continue
        if "disableAllHooks" in current:
            switch = path if current["disableAllHooks"] is True else None
        if users and any(hook["command"] not in users for _, hook in our_hooks(current, "PreToolUse")):
            yield Finding(FAIL, "hooks", f"registered twice: also in {path}", "Remove our hooks from that file.")
    if switch:
        yield Finding(FAIL, "hooks", f"`disableAllHooks` in {switch} keeps the guard off here", "Remove it.")


def sandbox_paths(patient: Installation) -> Iterator[Finding]:
    """Where Claude Code's sandbox is on, whether it lets the kit's commands write their data, and nothing more."""
    if patient.places.is_codex:
        return
    folder, layers = Path(patient.workspace.session_root, ".claude"), []
    for path in (patient.places.settings, folder / "settings.json", folder / "settings.local.json"):
        with suppress(UserError, OSError):  # other checks report it
            layers.append(read_settings(path))
    tables = [layer["sandbox"] for layer in layers if isinstance(layer.get("sandbox"), dict)]
    switches = [table["enabled"] for table in tables if "enabled" in table]
    if switches[-1:] != [True] and not patient.is_in_sandbox:
        return
    missing = sandbox.wanted(patient.places, patient.kit)
    for layer in layers:  # the client joins their lists
        missing = sandbox.missing(layer, missing)
    if not missing:
        yield Finding(OK, "sandbox", "on, and the kit's commands can write their data")
        return
    additions = "; ".join(f"{json.dumps(paths)} to `{key}`" for key, paths in missing.items())
    fix = f"In {patient.places.settings}, add {additions}." if patient.is_plugin else patient.reinstall
    harm = "commands such as `harness undo` fail in it" if sandbox.ALLOW in missing else "it may leave grants writable"
    yield Finding(WARN, "sandbox", f"on, but lacks the kit's paths: {harm}", fix)


def _fault(found: list[tuple[str, Json]], wanted_matcher: str, wanted: Json) -> str:
    if len(found) != 1:
        return "registered twice" if found else "not registered"
    matcher, hook = found[0]
    if matcher != "*" and not set(wanted_matcher.split("|")) <= set(str(matcher).split("|")):
        return "the matcher leaves out tools"
    if hook.get("async") and not wanted.get("async"):
        return "made `async`, so the client does not wait for the answer"
    shell, _, launcher, _ = shlex.split(hook["command"])
    return next((f"{path} does not exist" for path in (shell, launcher) if not os.path.isfile(path)), "")


def _hook_name(hook: Json) -> str:
    return shlex.split(hook["command"])[-1]
