"""Our entries in a client's settings: adding, replacing and removing them among the user's own."""

from __future__ import annotations

import json
import shlex
from pathlib import Path
from typing import Any, Dict

from harness import UserError
from harness.clients import jsonfile

Json = Dict[str, Any]


def parse(text: str, path: Path) -> Json:
    """Settings whose `hooks` and `permissions` have the shape that the functions here rely on."""
    settings = jsonfile.parse(text, path)

    def expect(value: Any, kind: type, where: str) -> Any:
        if not isinstance(value, kind):
            wanted = "an object, {...}" if kind is dict else "a list, [...]"
            found = json.dumps(value)[:40]
            raise UserError(f"{path}: `{where}` must be {wanted}, but is {found}. Fix it, then try again.")
        return value

    expect(expect(settings.get("permissions", {}), dict, "permissions").get("allow", []), list, "permissions.allow")
    for event, groups in expect(settings.get("hooks", {}), dict, "hooks").items():
        for number, group in enumerate(expect(groups, list, f"hooks.{event}")):
            where = f"hooks.{event}[{number}]"
            for hook in expect(expect(group, dict, where).get("hooks", []), list, f"{where}.hooks"):
                expect(hook, dict, f"{where}.hooks[]")
    return settings


def kit_hooks(kit: Path, bash: str, launcher: Path) -> Json:
    """The kit's hook groups by event, with their commands filled in."""
    command = json.dumps(shlex.join([bash, "-p", str(launcher)]))[1:-1]
    template = (kit / "hooks/settings.hooks.json").read_text("utf-8")
    return dict(json.loads(template.replace("{launcher}", command))["hooks"])


def kit_rules(kit: Path) -> list[str]:
    return allow_rules(json.loads((kit / "global/permissions.json").read_bytes()))


def allow_rules(settings: Json) -> list[str]:
    return list(settings.get("permissions", {}).get("allow", []))


def is_ours(hook: Json) -> bool:
    """Known by its form, not its folder: settings in dotfiles arrive with another machine's paths."""
    try:
        shell, flag, script, _name = shlex.split(str(hook.get("command")))
    except ValueError:
        return False
    return shell.endswith("/bash") and flag == "-p" and script.endswith("/hooks/harness.sh")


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


def set_rules(settings: Json, wanted: list[str], ours: list[str], kind: str = "allow") -> list[str]:
    """Append the missing rules, and drop those of `ours` no longer wanted. Returns the ones that are now ours."""
    present = list(settings.get("permissions", {}).get(kind, []))
    there = {rule for rule in present if isinstance(rule, str)}
    theirs, unwanted = there.difference(ours), set(ours).difference(wanted)
    rules = [rule for rule in present if not (isinstance(rule, str) and rule in unwanted)]
    rules += [rule for rule in wanted if rule not in there]
    if rules != present:
        settings.setdefault("permissions", {})[kind] = rules
    return [rule for rule in wanted if rule not in theirs]


def sections(settings: Json) -> list[str]:
    """The containers that our entries live in, as dotted names, each before its parent."""
    inner = [f"{key}.{name}" for key in ("hooks", "permissions") for name in settings.get(key, {})]
    return inner + [key for key in ("hooks", "permissions") if key in settings]


def prune(settings: Json, created: list[str]) -> None:
    """Drop the containers that we created, once they are empty."""
    for section in sections(settings):
        outer, _, name = section.rpartition(".")
        if section in created and not (parent := settings[outer] if outer else settings)[name]:
            del parent[name]
