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

    from harness.guard.rules.model import JudgedCall
    from harness.workspace import Workspace

MAX_CLUSTER = 4  # `-rf` is two options; `-force` is more likely one


def custom_rule(entry: dict[str, Any]) -> Rule:
    """The rule that a config file's entry describes.

    `entry` has every key of the schema's CUSTOM_KEYS, and `root`: its work tree, or none for the user's own.
    """

    def check(call: JudgedCall) -> Iterator[Finding]:
        for effect in call.effects:
            if entry["path"]:
                if isinstance(effect, (Write, Delete)) and _touches(entry, effect, call.workspace):
                    verb = "delete" if isinstance(effect, Delete) else "write"
                    yield Finding(effect, f"{verb} {call.workspace.show(effect.path)}")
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
    """Whether the effect reaches the entry's path. As in .gitignore, a bare name fits at any depth."""
    pattern, path = entry["path"], effect.path
    base = entry["root"] or workspace.work_tree(disk.join("/", path)) or workspace.session_root
    if "/" in pattern.rstrip("/") or pattern == "~":
        return _reaches(effect, *_split_at_wildcard(pattern, base, workspace))
    if disk.within(path, base):
        path = disk.relative(path, base)
    elif entry["root"]:
        return False
    return any(name and matches(pattern.rstrip("/"), name) for name in path.split("/"))


def _split_at_wildcard(pattern: str, base: str, workspace: Workspace) -> tuple[str, str]:
    """The real folder that a pattern's plain start names, and the rest of the pattern."""
    parts = pattern.split("/")
    plain = next((index for index, part in enumerate(parts) if is_wild(part)), len(parts))
    folder = workspace.expand("/".join(parts[:plain]) or ("/" if plain else "."), base)
    return folder, "/".join(parts[plain:]).rstrip("/")


def _reaches(effect: Write | Delete, folder: str, pattern: str) -> bool:
    """Whether the effect changes what fits `pattern` in `folder`, or anything in that, or deletes a folder above."""
    path = effect.path
    if disk.within(path, folder) and not pattern:
        return True
    if disk.below(path, folder):
        name, spellings = disk.relative(path, folder), {pattern, pattern.replace("**/", "")}
        return any(matches(spelling + end, name) for spelling in spellings for end in ("", "/*"))
    return isinstance(effect, Delete) and disk.within(folder, path) and bool(disk.kind(folder))
