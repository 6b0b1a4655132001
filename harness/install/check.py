"""What `--check` reports. It only reads: optional tools are looked up and not run, as they write on first use."""

from __future__ import annotations

import platform
import re
import shutil
import subprocess
from typing import Iterator, NamedTuple

from harness import UserError
from harness.install import pins, plan, settings, userfile
from harness.install.manifest import Manifest
from harness.install.places import Places
from harness.install.settings import Json

OK, NOTE, WARN, FAIL = "ok", "note", "warn", "FAIL"
OPTIONAL = {"tea": "Gitea issues and pull requests", "openspec": "requirements", "codegraph": "a code index"}


class Finding(NamedTuple):
    level: str
    subject: str
    detail: str


def findings(places: Places, permissions: bool = True) -> Iterator[Finding]:
    yield Finding(OK, "Python", f"{platform.python_version()} at {pins.python()}")
    yield _git()
    client = shutil.which("claude")
    yield Finding(OK if client else WARN, "Claude Code", client or "`claude` is not on PATH")
    for name, use in OPTIONAL.items():
        found = shutil.which(name)
        yield Finding(OK if found else NOTE, name, found or f"not found; optional, for {use}")
    try:
        current = settings.parse(userfile.read(places.settings), places.settings)
        yield _superpowers(places, current)
        yield from blockers(current)
        yield from _other_hooks(current)
        missing = [rule for rule in settings.kit_rules(places.source) if rule not in settings.allow_rules(current)]
        detail = f"{len(missing)} missing: {', '.join(missing)}" if missing else "all present"
        yield Finding(NOTE if missing else OK, "allow rules", detail)
        yield _kit(places, permissions)
    except (UserError, OSError) as error:
        yield Finding(FAIL, "install", str(error))


def blockers(current: Json) -> Iterator[Finding]:
    """Settings of the user's under which the client runs no hook at all."""
    if current.get("disableAllHooks") is True:
        yield Finding(FAIL, "hooks", "`disableAllHooks` in settings.json keeps the guard off. Remove it.")
    for event in ("PreToolUse", "PermissionRequest"):
        if any(isinstance(hook.get("timeout"), str) for _, hook in _hooks(current, event)):
            detail = f"a {event} hook has a quoted `timeout`, so the client ignores settings.json. Make it a number."
            yield Finding(FAIL, "hooks", detail)


def _hooks(current: Json, event: str) -> list[tuple[str, Json]]:
    groups = current.get("hooks", {}).get(event, [])
    return [(group.get("matcher") or "*", hook) for group in groups for hook in group.get("hooks", [])]


def _other_hooks(current: Json) -> Iterator[Finding]:
    others = [(matcher, hook) for matcher, hook in _hooks(current, "PreToolUse") if not settings.is_ours(hook)]
    for matcher, hook in others:
        what = re.sub(r"\s+", " ", str(hook.get("command") or hook.get("type")))[:70]
        yield Finding(WARN, "hooks", f"may conflict, as it can also block {matcher}: {what}")
    if not others:
        yield Finding(OK, "hooks", "no conflicting hook")


def _git() -> Finding:
    git = shutil.which("git")
    if git:  # run it: on a Mac without the developer tools it is only a stub
        done = subprocess.run([git, "--version"], stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
        if done.returncode == 0:
            return Finding(OK, "git", f"{done.stdout.replace('git version', '').strip()} at {git}")
    return Finding(FAIL, "git", "not found, or it does not run. Install git.")


def _superpowers(places: Places, current: Json) -> Finding:
    plugins = current.get("enabledPlugins")
    enabled = isinstance(plugins, dict) and any(on and name.startswith("superpowers@") for name, on in plugins.items())
    if enabled or (places.config / "skills/using-superpowers").is_dir():
        return Finding(OK, "superpowers", "enabled")
    return Finding(NOTE, "superpowers", "not enabled; optional, for brainstorming and plans")


def _kit(places: Places, permissions: bool) -> Finding:
    installed, changes = Manifest.load(places), plan.install(places, permissions).changes
    if not installed.files:
        return Finding(NOTE, "kit", f"not installed in {places.config}")
    if changes:
        return Finding(WARN, "kit", "an install would change it; --dry-run shows how")
    return Finding(OK, "kit", f"{installed.version}, up to date in {places.mirror}")
