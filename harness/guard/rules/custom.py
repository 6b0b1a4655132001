"""The rules that a config file adds: a program with its arguments, or a path."""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import is_wild, matches
from harness.guard.effects.model import Delete, Run, Write
from harness.guard.rules.model import Finding, Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from harness.guard.effects.model import Effect
    from harness.workspace import Workspace

MAX_CLUSTER = 4  # `-rf` is two options; `-force` is more likely one


def custom_rule(entry: dict[str, Any]) -> Rule:
    """`entry` has every key of the schema's CUSTOM_KEYS, and `root`: its work tree, or none for the user's own."""

    def check(effects: list[Effect], workspace: Workspace) -> Iterator[Finding]:
        for effect in effects:
            if entry["path"]:
                if isinstance(effect, (Write, Delete)) and _touches(entry, effect, workspace):
                    verb = "delete" if isinstance(effect, Delete) else "write"
                    yield Finding(effect, f"{verb} {workspace.show(effect.path)}")
            elif isinstance(effect, Run) and matches(entry["program"] or "*", effect.program):
                if all(any(_fits(pattern, arg) for arg in effect.args) for pattern in entry["args"]):
                    yield Finding(effect, "run " + " ".join([effect.program, *effect.args]))

    subject = f"Changing {entry['path']}" if entry["path"] else " ".join(["Running", entry["program"], *entry["args"]])
    return Rule(entry["id"], subject, entry["verdict"], check, entry["message"], entry["instead"])


def _fits(pattern: str, arg: str) -> bool:
    if arg.startswith("--"):
        return matches(pattern, arg) or matches(pattern, arg.partition("=")[0])
    is_cluster = arg[:1] == "-" and arg[1:].isalpha() and len(arg) <= 1 + MAX_CLUSTER
    return matches(pattern, arg) or (is_cluster and pattern in ["-" + letter for letter in arg[1:]])


def _touches(entry: dict[str, Any], effect: Write | Delete, workspace: Workspace) -> bool:
    """As in .gitignore: a bare name fits at any depth, and a folder covers all that is in it."""
    pattern, path = entry["path"], effect.path
    base = entry["root"] or workspace.work_tree(disk.join("/", path)) or workspace.session_root
    if "/" not in pattern.rstrip("/") and pattern != "~":
        names = disk.relative(path, base) if disk.within(path, base) else "" if entry["root"] else path
        return any(name and matches(pattern.rstrip("/"), name) for name in names.split("/"))
    parts = pattern.split("/")
    plain = next((index for index, part in enumerate(parts) if is_wild(part)), len(parts))
    folder = workspace.expand("/".join(parts[:plain]) or ("/" if plain else "."), base)
    rest = "/".join(parts[plain:]).rstrip("/")
    if disk.within(path, folder) and not rest:
        return True
    if disk.below(path, folder):
        spellings = {rest, rest.replace("**/", "")}
        return any(matches(each + end, disk.relative(path, folder)) for each in spellings for end in ("", "/*"))
    return isinstance(effect, Delete) and disk.within(folder, path) and bool(disk.kind(folder))
