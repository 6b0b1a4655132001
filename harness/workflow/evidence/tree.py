"""The content of a work tree, whatever of it is staged or committed. Git is only asked: nothing is written."""

from __future__ import annotations

import hashlib
import os
import re
import stat
from contextlib import suppress
from functools import lru_cache

from harness import UserError
from harness.base import disk
from harness.plans.branch import PLAN_FOLDERS, is_plan
from harness.plans.parser import parse, plan_text
from harness.plans.text import line_end, without_noise
from harness.workspace.git_commands import Git

FILE, PROGRAM, LINK, SUBMODULE = "100644", "100755", "120000", "160000"
PROGRESS_FOLDER = ".superpowers/sdd/"
BATCH = 200


def reader(root: str) -> Git:
    return Git(root, "core.fsmonitor=false", "core.safecrlf=false", "log.showSignature=false")


def listed(git: Git, *options: str) -> list[str]:
    return [name for name in git("ls-files", "-z", *options).split("\0") if name]


def manifest(root: str) -> dict[str, str]:
    """The mode and content id of every file that is tracked or not ignored."""
    git = reader(root)
    entries = {}
    unsure = set()
    # Each file of the index is listed, and once more with the tag C if it has changed.
    for line in listed(git, "--stage", "-v", "--modified", "--others", "--exclude-standard"):
        if line.startswith("? "):
            unsure.add(line[2:].rstrip("/"))
            continue
        facts, _, name = line.partition("\t")
        tag, mode, blob, _ = facts.split()
        entries[name] = f"{mode} {blob}"
        # Git does not look at a file marked assume-unchanged or skip-worktree. A sparse checkout lacks the latter.
        if mode == SUBMODULE or (tag != "H" and (tag not in "Ss" or os.path.lexists(f"{root}/{name}"))):
            unsure.add(name)
    _read_from_disk(git, entries, sorted(unsure))
    for name, entry in entries.items():
        is_a_plan = name.lower() == "plans.md" or (name.startswith(PLAN_FOLDERS) and is_plan(name))
        if is_a_plan and entry.startswith((FILE, PROGRAM)):
            with suppress(UserError):  # one that is not UTF-8 counts as any other file
                entries[name] = f"{entry.split()[0]} {_digest(without_status(f'{root}/{name}'))}"
    return {name: entry for name, entry in entries.items() if not name.startswith(PROGRESS_FOLDER)}


def fingerprint(entries: dict[str, str]) -> str:
    return _digest("".join(f"{name}\0{entry}\0" for name, entry in sorted(entries.items())))


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()


def _read_from_disk(git: Git, entries: dict[str, str], names: list[str]) -> None:
    """Give each name the entry that `git add` would, so that a commit changes nothing."""
    trusts_modes = not names or git.ask("config", "--bool", "core.fileMode") != "false"
    modes = {}
    for name in names:
        path, old = f"{git.folder}/{name}", entries.pop(name, FILE)
        found = disk.status(path)
        if not found:
            continue
        if stat.S_ISLNK(found.st_mode):
            entries[name] = f"{LINK} {git('hash-object', '--stdin', stdin=os.fsencode(os.readlink(path)))}"
        elif disk.kind(f"{path}/.git"):
            entries[name] = f"{SUBMODULE} {fingerprint(manifest(path))}"
        elif stat.S_ISDIR(found.st_mode) and old.startswith(SUBMODULE):  # not checked out
            entries[name] = old
        elif stat.S_ISREG(found.st_mode) and not os.access(path, os.R_OK):
            entries[name] = f"unreadable {found.st_size} {found.st_mtime_ns}"
        elif stat.S_ISREG(found.st_mode):
            modes[name] = (PROGRAM if found.st_mode & stat.S_IXUSR else FILE) if trusts_modes else old.split()[0]
    files = list(modes)
    for start in range(0, len(files), BATCH):
        batch = files[start : start + BATCH]
        for name, blob in zip(batch, git("hash-object", "--", *batch).split()):
            entries[name] = f"{modes[name]} {blob}"


def without_status(path: str) -> str:
    return _without_status(without_noise(plan_text(path)), path)


@lru_cache(maxsize=None)  # a run looks at every plan before and after
def _without_status(text: str, path: str) -> str:
    lines = text.split(line_end(text))
    for task in parse(text, path).tasks:
        line = lines[task.line - 1]
        if task.marker:
            before, after = line[: task.column], line[task.column + len(task.marker) :]
            line = before[:-1] + after[1:] if before.endswith("`") and after.startswith("`") else before + after
        lines[task.line - 1] = re.sub(r" ?\| ?", "|", " ".join(line.split()))
    return "\n".join(re.sub(r"^(\s*(?:[-*+]|\d+[.)])\s+)\[[xX]\]", r"\1[ ]", line.rstrip("\r")) for line in lines)
