"""The hooks in a client's settings: finding ours among the user's own, and putting others in their place."""

from __future__ import annotations

import json
import shlex
from pathlib import Path
from typing import NamedTuple

from harness.clients.settings import Json

GUARD_EVENT = "PreToolUse"
TEMPLATE = "hooks/settings.hooks.json"
LAUNCHER = "hooks/harness.sh"


class HookEntry(NamedTuple):
    matcher: str
    fields: Json  # the entry itself, not a copy


class HookCommand(NamedTuple):
    """The command line of one of our hooks. `client` is empty in those of an earlier release."""

    shell: str
    launcher: str
    client: str
    hook: str


def launcher_line(shell: str, launcher: Path, client: str) -> str:
    """The command line up to the hook's name."""
    return shlex.join([shell, "-p", str(launcher), "--client", client])


def our_command(hook: Json) -> HookCommand | None:
    """The parts of the hook's command, if it is ours.

    It is known by its form, not its folder: settings in dotfiles arrive with another machine's paths.
    """
    try:
        shell, flag, launcher, *options, name = shlex.split(str(hook.get("command")))
    except ValueError:
        return None
    if not (shell.endswith("/bash") and flag == "-p" and launcher.endswith("/" + LAUNCHER)):
        return None
    if not options:
        return HookCommand(shell, launcher, "", name)
    return HookCommand(shell, launcher, options[-1], name) if options[:-1] == ["--client"] else None


def is_ours(hook: Json) -> bool:
    return our_command(hook) is not None


def kit_hooks(kit: Path, launcher: str) -> Json:
    """The kit's hook groups by event, with the command line `launcher` filled in."""
    template = (kit / TEMPLATE).read_text("utf-8")
    return dict(json.loads(template.replace("{launcher}", json.dumps(launcher)[1:-1]))["hooks"])


def hooks_of(settings: Json, event: str) -> list[HookEntry]:
    groups = settings.get("hooks", {}).get(event, [])
    return [HookEntry(group.get("matcher") or "*", hook) for group in groups for hook in group.get("hooks", [])]


def guard_commands(settings: Json) -> list[str]:
    """The command lines by which these settings call the guard."""
    return [entry.fields["command"] for entry in hooks_of(settings, GUARD_EVENT) if is_ours(entry.fields)]


def set_hooks(settings: Json, wanted: Json) -> None:
    """Make `wanted` our only hooks. They take the place of our old ones, so that no other hook moves."""
    for event in {**settings.get("hooks", {}), **wanted}:
        groups = settings.setdefault("hooks", {}).setdefault(event, [])
        merged, pending = [], wanted.get(event, [])
        for group in groups:
            theirs = [hook for hook in group.get("hooks", []) if not is_ours(hook)]
            if theirs == group.get("hooks", []):
                merged.append(group)
            elif theirs:
                merged.append({**group, "hooks": theirs})
            else:
                merged += pending
                pending = []
        groups[:] = merged + pending
