"""What a work tree has changed since a commit, for a reviewer. Git's index is left as it is."""

from __future__ import annotations

import os
import re

from harness import UserError
from harness.base import disk
from harness.workflow.prompts import joined, quoted
from harness.workspace.branches import fork_point
from harness.workspace.litter import LITTER
from harness.workspace.redactor import redactor_for
from harness.workspace.repository import Repository
from harness.workspace.secrets import is_secret

PLAIN_DIFF = ("diff", "--no-color", "--no-ext-diff", "--no-textconv")
BATCH = 50  # files whose diffs one git process gives
MISSES = 20  # files that did not fit, after which no more are tried


def base_of(repository: Repository, named: str) -> str:
    """Where the branch left `named`, or else the closest protected branch."""
    repository = repository.waiting()
    if named and not repository.commit(named):
        raise UserError(f"--base {named!r} names no commit.")
    base = fork_point(repository, named)
    if not base:
        raise UserError(
            "Cannot tell where this branch began. Name the commit with --base REF,"
            " or your main branch in guard.protected_branches."
        )
    return base


def changed_since(repository: Repository, commit: str) -> list[str]:
    """The tracked files that differ from `commit`. `--name-only` would also list those that were only touched."""
    counted = repository.names(*PLAIN_DIFF, "--no-renames", "--numstat", "-z", commit, "--")
    return [line.split("\t", 2)[2] for line in counted]


def untracked(repository: Repository) -> list[str]:
    names = repository.names("ls-files", "-z", "--others", "--exclude-standard")
    return [name for name in names if not LITTER.search(name)]


def diff(repository: Repository, *arguments: str) -> str:
    """Git's own patch, whatever tools and colours the user has set up."""
    return (repository.git(*PLAIN_DIFF, *arguments) or "").rstrip("\n")


def patches(repository: Repository, base: str, room: int) -> str:
    """Each changed file's diff, quoted, and the names of those that do not fit `room`. Empty if nothing has changed."""
    tracked, new = changed_since(repository, base), set(untracked(repository))
    room_for_names = room // 8
    room -= room_for_names
    parts: list[str] = []
    left_out: list[str] = []
    names = sorted({*tracked, *new}, key=lambda name: (name.lower().endswith(".md"), name))  # code first
    diffs: dict[str, str] = {}
    for index, name in enumerate(names):
        patch = None
        if len(left_out) < MISSES:
            if index % BATCH == 0:
                diffs = _diffs(repository, base, names[index : index + BATCH])
            patch = _patch(repository, name, None if name in new else diffs.get(name, ""), room)
        if patch is None:
            left_out.append(name)
        else:
            parts.append(patch)
            room -= len(patch) + 1
    return joined("\n".join(parts), _not_shown(left_out, base, room + room_for_names) if left_out else "")


def _diffs(repository: Repository, base: str, names: list[str]) -> dict[str, str]:
    """The diff of each of these files that has one."""
    options = ("--no-renames", "--submodule=short", "--numstat", "-z", "--patch")
    counts, _, text = diff(repository, *options, base, "--", *[f":(literal){name}" for name in names]).partition("\0\0")
    by_heading: dict[str, str] = {}  # a file that has become a link has two parts under the same heading
    for part in re.split(r"(?m)^(?=diff --git )", text)[1:]:
        heading = part.partition("\n")[0]
        by_heading[heading] = by_heading.get(heading, "") + part
    listed = [line.split("\t", 2)[2] for line in counts.split("\0") if line]
    return {name: part.rstrip("\n") for name, part in zip(listed, by_heading.values())}


def _patch(repository: Repository, name: str, tracked_diff: str | None, room: int) -> str | None:
    """What is shown of a file, which is a new one if it has no `tracked_diff`. None if that does not fit."""
    path = f"{repository.root}/{name}"
    if is_secret(repository.workspace, path):
        text = f"{name} changed. It holds secrets and is withheld."
    elif tracked_diff is None:
        content = disk.read_text(path, 4 * room + 4) if os.path.isfile(path) and not os.path.islink(path) else "\0"
        text = f"New file {name}:\n" + ("(not text)" if "\0" in content else content)
    else:
        text = tracked_diff
    if len(text) > room:
        return None
    patch = quoted(redactor_for(repository.workspace).text(text))
    return patch if len(patch) <= room else None


def _not_shown(names: list[str], base: str, room: int) -> str:
    listed = quoted("\n".join(names))
    if len(listed) > room:
        rest = f"`git diff --stat {base[:12]}` and `git status --short` list the rest."
        listed = listed[:room].rpartition("\n")[0] + f"\n{rest}"
    how = f"Read their changes yourself, with `git diff {base[:12]} -- <file>`, or the file if it is untracked"
    return f"These did not fit. {how}:\n{listed}"
