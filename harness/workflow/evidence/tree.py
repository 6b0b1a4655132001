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
from harness.plans import is_plans_file
from harness.plans.alignment import is_row, without_padding
from harness.plans.branch import PLAN_FOLDERS, is_plan
from harness.plans.parser import parse, plan_text
from harness.plans.text import line_end, without_noise
from harness.workspace.litter import LITTER
from harness.workspace.repository import Repository, open_repository

FILE, PROGRAM, LINK, SUBMODULE = "100644", "100755", "120000", "160000"
PROGRESS_FOLDER = ".superpowers/sdd/"
BATCH = 200


def manifest(repository: Repository) -> dict[str, str]:
    """The mode and content id of every file that is tracked or not ignored, but for the caches of tools."""
    repository = repository.waiting()  # which also has no answers from before a run
    entries, unsure = _read_index(repository)
    _read_from_disk(repository, entries, sorted(unsure))
    for name, entry in entries.items():
        if _is_a_plan(name) and entry.startswith((FILE, PROGRAM)):
            with suppress(UserError):  # one that is not UTF-8 counts as any other file
                entries[name] = f"{entry.split()[0]} {_digest(without_status(f'{repository.root}/{name}'))}"
    return {name: entry for name, entry in entries.items() if not _is_bookkeeping(name)}


def _is_bookkeeping(name: str) -> bool:
    return name.startswith(PROGRESS_FOLDER) or bool(LITTER.search(name))


def _is_a_plan(name: str) -> bool:
    return is_plans_file(name) or (name.startswith(PLAN_FOLDERS) and is_plan(name))


def _read_index(repository: Repository) -> tuple[dict[str, str], set[str]]:
    """The index's entries, and the names for which the disk may have something else."""
    # Each file of the index is listed, and once more with the tag C if it has changed.
    listing = repository.git("ls-files", "-z", "--stage", "-v", "--modified", "--others", "--exclude-standard")
    if listing is None:
        raise UserError(f"git cannot list the files of {repository.root}. Run this in a work tree.")
    entries, unsure = {}, set()
    for line in filter(None, listing.split("\0")):
        if line.startswith("? "):
            unsure.add(line[2:].rstrip("/"))
            continue
        facts, _, name = line.partition("\t")
        tag, mode, blob, _ = facts.split()
        entries[name] = f"{mode} {blob}"
        # Git does not look at a file marked assume-unchanged or skip-worktree. A sparse checkout lacks the latter.
        if mode == SUBMODULE or (tag != "H" and (tag not in "Ss" or os.path.lexists(f"{repository.root}/{name}"))):
            unsure.add(name)
    return entries, unsure


def tree_of(repository: Repository) -> str:
    """The fingerprint of the work tree. Neither a commit nor a task's new state changes it."""
    return fingerprint(manifest(repository))


def fingerprint(entries: dict[str, str]) -> str:
    return _digest("".join(f"{name}\0{entry}\0" for name, entry in sorted(entries.items())))


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()


def _read_from_disk(repository: Repository, entries: dict[str, str], names: list[str]) -> None:
    """Give each name the entry that `git add` would, so that a commit changes nothing."""
    modes = {}
    for name in names:
        path, old = f"{repository.root}/{name}", entries.pop(name, FILE)
        found = disk.status(path)
        if found and stat.S_ISREG(found.st_mode) and os.access(path, os.R_OK):
            modes[name] = _mode(repository, found, old)
        elif found and (entry := _special_entry(repository, path, found, old)):
            entries[name] = entry
    files = list(modes)
    for start in range(0, len(files), BATCH):
        batch = files[start : start + BATCH]
        for name, blob in zip(batch, repository.line("hash-object", "--", *batch).split()):
            entries[name] = f"{modes[name]} {blob}"


def _mode(repository: Repository, found: os.stat_result, old_entry: str) -> str:
    if repository.line("config", "--bool", "core.fileMode") == "false":
        return old_entry.split()[0]
    return PROGRAM if found.st_mode & stat.S_IXUSR else FILE


def _special_entry(repository: Repository, path: str, found: os.stat_result, old_entry: str) -> str:
    """The entry of a link, a submodule or a file that cannot be read; empty for what git would not add."""
    if stat.S_ISLNK(found.st_mode):
        blob = repository.git("hash-object", "--stdin", stdin=os.readlink(path)) or ""
        return f"{LINK} {blob.strip()}"
    if inner := open_repository(repository.workspace, path):
        return f"{SUBMODULE} {tree_of(inner)}"
    if stat.S_ISDIR(found.st_mode) and old_entry.startswith(SUBMODULE):  # not checked out
        return old_entry
    return f"unreadable {found.st_size} {found.st_mtime_ns}" if stat.S_ISREG(found.st_mode) else ""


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
        lines[task.line - 1] = without_padding(line)
    lines = [without_padding(line) if is_row(line) else line for line in lines]  # a new state may widen its column
    return "\n".join(re.sub(r"^(\s*(?:[-*+]|\d+[.)])\s+)\[[xX]\]", r"\1[ ]", line.rstrip("\r")) for line in lines)
