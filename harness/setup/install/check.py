"""What `--check` reports, and the doctor too. It only reads."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
import sys
from typing import Iterator, NamedTuple

from harness import UserError
from harness.base.atomic import read_as_saved
from harness.clients import settings
from harness.clients.settings import Json
from harness.config.codex import hooks_are_on
from harness.setup.install import codex, pins, plan, sandbox
from harness.setup.install.manifest import Manifest
from harness.setup.install.places import Places
from harness.setup.install.registration import hooks_of, read_settings

OK, NOTE, WARN, FAIL = "ok", "note", "warn", "FAIL"
GIT_SECONDS = 5
OPTIONAL = {"tea": "Gitea issues and pull requests", "openspec": "requirements", "codegraph": "a code index"}


class Finding(NamedTuple):
    level: str
    subject: str
    detail: str
    fix: str = ""


def findings(places: Places, permissions: bool = True) -> Iterator[Finding]:
    yield from tools(places)
    try:
        yield from client_settings(places, read_settings(places.settings))
        yield from sandbox_paths(places)
        yield _kit(places, permissions)
        if places.is_codex:
            yield from codex_setup(places) if places.is_installed else codex_blockers(places)
    except (UserError, OSError) as error:
        yield Finding(FAIL, "install", str(error))


def tools(places: Places) -> Iterator[Finding]:
    yield Finding(OK, "Python", f"{sys.version.split()[0]} at {pins.python()}")
    yield _git()
    program = "codex" if places.is_codex else "claude"
    if client := shutil.which(program):
        yield Finding(OK, places.client, client)
    else:
        yield Finding(
            WARN, places.client, f"`{program}` is not on PATH", f"Install {places.client}, or add it to PATH."
        )
    for name, use in OPTIONAL.items():
        found = shutil.which(name)
        if not found:
            yield Finding(NOTE, name, f"not found; optional, for {use}", "Install it if you want that.")
        elif name == "tea" and not _is_giteas(found):
            fix = "Put Gitea's tea before it on PATH; Debian's package of that name is a text editor."
            yield Finding(NOTE, name, f"{found} is not Gitea's tea", fix)
        else:
            yield Finding(OK, name, found)


def client_settings(places: Places, current: Json) -> Iterator[Finding]:
    if places.is_codex:
        yield from _other_hooks(current)
        return
    yield _superpowers(places, current)
    yield from blockers(current)
    yield from _other_hooks(current)
    missing = [rule for rule in settings.kit_rules(places.source) if rule not in settings.allow_rules(current)]
    if missing:
        yield Finding(NOTE, "allow rules", f"{len(missing)} missing: {', '.join(missing)}", f"Run {places.installer}.")
    else:
        yield Finding(OK, "allow rules", "all present")


def codex_blockers(places: Places) -> Iterator[Finding]:
    """Settings of the user's under which Codex runs no hook at all."""
    user, profiles = codex.user_config(places), codex.profiles_without_hooks(places)
    fix = "Remove `hooks = false` (or `codex_hooks = false`) from its `features`."
    if not hooks_are_on(user):
        yield Finding(FAIL, "Codex", f"`features.hooks` in {places.config}/config.toml keeps the guard off", fix)
    elif user.get("profile") in profiles:
        yield Finding(FAIL, "Codex", f"the default profile, {user['profile']}, keeps the guard off", fix)
    elif profiles:
        yield Finding(WARN, "Codex", f"the guard is off under the profile {', '.join(profiles)}", fix)


def sandbox_paths(places: Places) -> Iterator[Finding]:
    if places.is_codex:
        return
    if missing := sandbox.missing(read_settings(places.settings), sandbox.wanted(places, places.mirror)):
        yield Finding(NOTE, "sandbox", f"paths are missing from {' and '.join(missing)}", f"Run {places.installer}.")
    else:
        yield Finding(OK, "sandbox", "all paths present")


def codex_setup(places: Places) -> Iterator[Finding]:
    yield from codex_blockers(places)
    if events := codex.untrusted(places):
        detail = f"hooks are not trusted, or are turned off in config.toml: {', '.join(events)}"
        yield Finding(FAIL, "Codex", detail, codex.HOW_TO_TRUST)
    else:
        yield Finding(OK, "Codex", "no hook of ours waits for trust")
    if read_as_saved(places.config / "AGENTS.override.md").strip():
        yield Finding(WARN, "Codex", "AGENTS.override.md hides AGENTS.md", "Copy our block into it, or remove it.")


def blockers(current: Json) -> Iterator[Finding]:
    """Settings of the user's under which the client runs no hook at all."""
    if current.get("disableAllHooks") is True:
        yield Finding(FAIL, "hooks", "`disableAllHooks` in settings.json keeps the guard off.", "Remove it.")
    void = "so the client ignores settings.json."
    for event in ("PreToolUse", "PermissionRequest"):
        if any(isinstance(hook.get("timeout"), str) for _, hook in hooks_of(current, event)):
            yield Finding(FAIL, "hooks", f"a {event} hook has a quoted `timeout`, {void}", "Make it a number.")
    if not isinstance(current.get("model") or "", str):
        yield Finding(FAIL, "settings", f"`model` is not text, {void}", "Put a model's name in quotes there.")
    for key in ("deny", "ask", "additionalDirectories"):
        if not isinstance(current.get("permissions", {}).get(key, []), list):
            yield Finding(FAIL, "settings", f"`permissions.{key}` is not a list, {void}", "Put it in [...].")


def path_line(places: Places) -> str:
    """The line for a shell's start-up file that puts our `harness` on PATH. Empty if it is there."""
    found = shutil.which("harness")
    ours = map(os.path.realpath, (places.cli, places.other.cli))
    if found and (places.is_packages(found) or os.path.realpath(found) in ours):
        return ""
    folder = '"$HOME/.local/bin"' if places.linked or places.other.linked else shlex.quote(str(places.cli.parent))
    return f'export PATH={folder}:"$PATH"'


def _is_giteas(tea: str) -> bool:
    """Asked with a throw-away home folder and no display, so that it writes nothing and opens no window."""
    import tempfile

    with tempfile.TemporaryDirectory() as home:
        env = {"HOME": home, "PATH": os.environ.get("PATH", "")}
        try:
            done = subprocess.run([tea, "--help"], input=b"", capture_output=True, cwd=home, env=env, timeout=2)
        except (OSError, subprocess.TimeoutExpired):
            return False
    return b"gitea" in (done.stdout + done.stderr).lower()


def _other_hooks(current: Json) -> Iterator[Finding]:
    others = [(matcher, hook) for matcher, hook in hooks_of(current, "PreToolUse") if not settings.is_ours(hook)]
    for matcher, hook in others:
        what = re.sub(r"\s+", " ", str(hook.get("command") or hook.get("type")))[:70]
        yield Finding(WARN, "hooks", f"may conflict, as it can also block {matcher}: {what}", "Remove it if it does.")
    if not others:
        yield Finding(OK, "hooks", "no conflicting hook")


def _git() -> Finding:
    git = shutil.which("git")
    try:  # run it: on a Mac without the developer tools it is only a stub
        done = subprocess.run(
            [git or "git", "--version"], input=b"", capture_output=True, timeout=GIT_SECONDS, check=True
        )
    except subprocess.TimeoutExpired:
        return Finding(
            FAIL, "git", f"{git} gave no answer in {GIT_SECONDS} s.", "Repair it, or put another first on PATH."
        )
    except (OSError, subprocess.CalledProcessError):
        return Finding(FAIL, "git", "not found, or it does not run.", "Install git.")
    return Finding(OK, "git", f"{os.fsdecode(done.stdout).replace('git version', '').strip()} at {git}")


def _superpowers(places: Places, current: Json) -> Finding:
    plugins = current.get("enabledPlugins")
    enabled = isinstance(plugins, dict) and any(on and name.startswith("superpowers@") for name, on in plugins.items())
    if enabled or (places.config / "skills/using-superpowers").is_dir():
        return Finding(OK, "superpowers", "enabled")
    return Finding(NOTE, "superpowers", "not enabled; optional, for brainstorming and plans", "Add it with /plugin.")


def _kit(places: Places, permissions: bool) -> Finding:
    changes = plan.install(places, permissions).changes  # first, since it raises whatever would stop an install
    installed = Manifest.load(places)
    if not installed.files:
        return Finding(NOTE, "kit", f"not installed in {places.config}")
    if changes:
        return Finding(WARN, "kit", "an install would change it; --dry-run shows how")
    return Finding(OK, "kit", f"{installed.version}, up to date in {places.mirror}")
