"""Whether Claude Code's settings let it call us."""

from __future__ import annotations

from pathlib import Path
from typing import Iterator

from harness import UserError
from harness.base.store import Store
from harness.clients import settings
from harness.clients.checkup import FAIL, NOTE, OK, WARN, Finding
from harness.clients.hook_entries import guard_commands, hooks_of
from harness.clients.installing import Places
from harness.clients.settings import Json


def blockers(current: Json) -> Iterator[Finding]:
    """Report the settings under which the client runs no hook at all."""
    if current.get("disableAllHooks") is True:
        yield Finding(FAIL, "hooks", "`disableAllHooks` in settings.json keeps the guard off.", "Remove it.")
    void = "so the client ignores settings.json."
    for event in ("PreToolUse", "PermissionRequest"):
        if any(isinstance(entry.fields.get("timeout"), str) for entry in hooks_of(current, event)):
            yield Finding(FAIL, "hooks", f"a {event} hook has a quoted `timeout`, {void}", "Make it a number.")
    if not isinstance(current.get("model") or "", str):
        yield Finding(FAIL, "settings", f"`model` is not text, {void}", "Put a model's name in quotes there.")
    for key in ("deny", "ask", "additionalDirectories"):
        if not isinstance(current.get("permissions", {}).get(key, []), list):
            yield Finding(FAIL, "settings", f"`permissions.{key}` is not a list, {void}", "Put it in [...].")


def enabled_plugins(current: Json, name: str) -> list[str]:
    """The full names, with their marketplace, under which that plugin is enabled."""
    listed = current.get("enabledPlugins")
    switches = listed.items() if isinstance(listed, dict) else ()
    return [full_name for full_name, is_on in switches if is_on and full_name.startswith(name + "@")]


def enabled_in(files: list[str], name: str, home: str) -> bool:
    """Whether these settings files, the lowest first, leave a plugin of that name on."""
    plugins: Json = {}
    for path in files:
        listed = Store(home).record(path).get("enabledPlugins")
        plugins.update(listed if isinstance(listed, dict) else {})
    return bool(enabled_plugins({"enabledPlugins": plugins}, name))


def superpowers(places: Places, current: Json) -> Finding:
    if enabled_plugins(current, "superpowers") or (places.config / "skills/using-superpowers").is_dir():
        return Finding(OK, "superpowers", "enabled")
    return Finding(NOTE, "superpowers", "not enabled; optional, for brainstorming and plans", "Add it with /plugin.")


def project_overrides(places: Places, users: Json, project_files: list[Path]) -> Iterator[Finding]:
    """Report a project whose settings turn off, or repeat, the user's hooks."""
    switched_off_by = None  # the last file to set it wins
    for path in project_files:
        if path.resolve() == places.settings.resolve():
            continue
        try:
            current = settings.read(path)
        except (UserError, OSError) as error:
            yield Finding(WARN, "settings", str(error), "Correct the file: the client ignores all of it.")
            continue
        if "disableAllHooks" in current:
            switched_off_by = path if current["disableAllHooks"] is True else None
        if _repeats(current, users):
            yield Finding(FAIL, "hooks", f"registered twice: also in {path}", "Remove our hooks from that file.")
    if switched_off_by:
        yield Finding(FAIL, "hooks", f"`disableAllHooks` in {switched_off_by} keeps the guard off here", "Remove it.")


def _repeats(projects: Json, users: Json) -> bool:
    """Whether the guard would run twice. The client runs two hooks with the same command only once."""
    registered = guard_commands(users)
    return bool(registered) and not set(guard_commands(projects)) <= set(registered)
