"""Notice what an unknown program changed on a protected branch, by comparing git's status before and after.

File times alone would spare the first `git status`, but a deleted file has none.
"""

from __future__ import annotations

import posix
import time
import zlib

from harness.base import disk, quickjson
from harness.base.store import digest
from harness.clients.toolcall import Edit
from harness.guard.effects.model import Git, Run
from harness.workspace.only_copy import status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from harness.base.session_notes import SessionNotes
    from harness.clients import Event
    from harness.guard.effects.model import Effect
    from harness.workspace.repository import Repository

MAX_SUMMED = 1 << 22  # bytes in all; the remaining files are compared by size and time
MAX_NAMED = 10
CLOCK_SLACK_NS = 2 * 10**9  # some disks round their times down
HOOK_DELAY_NS = 3 * 10**9  # from the end of a command to its hook, on a busy machine
GONE = "gone"


def begin(event: Event, note: SessionNotes, repositories: set[Repository], effects: list[Effect]) -> None:
    if disk.kind(note.path):  # the hook is registered twice
        return
    trees = {}
    for repository in repositories:
        dirty = None if event.workspace.is_scratch(repository.root + "/.") else _dirty(repository)
        if dirty is not None:
            trees[repository.root] = {"files": _fingerprints(dirty), **_git_plans(repository, effects)}
    if trees:
        note.add([quickjson.dumps({"time": time.time_ns(), "marks": len(event.marks.kept()), "trees": trees})])


def report(event: Event, note: SessionNotes) -> None:
    text = disk.read_text(note.path, 1 << 28).partition("\n")[0]
    try:
        posix.unlink(note.path)  # of two hooks for one call, only one gets past this
        before = quickjson.loads(text)
    except (OSError, ValueError):
        return
    since, duration = before["time"] - CLOCK_SLACK_NS, event.payload.get("duration_ms")
    if isinstance(duration, int):  # the call may have waited long for the user's approval
        since = max(since, time.time_ns() - duration * 10**6 - HOOK_DELAY_NS)
    for root, tree in before["trees"].items():
        repository = event.workspace.repository(root)
        if repository and repository.root == root and repository.checkout().is_protected:
            changes = _changes(repository, tree, since)
            if changes and _is_guarded(repository, min(changes)):
                untold = _untold(event.marks, changes, before["marks"])
                event.tell(_message(repository, untold) if untold else "")


def _dirty(repository: Repository) -> dict[str, str] | None:
    """Git's code for each file that differs from HEAD. A dotfiles repository owns only what it tracks."""
    untracked = "-uno" if repository.root == repository.workspace.home else "-uall"
    entries = status(repository, untracked, "--ignore-submodules")
    return None if entries is None else {path: code for code, path in entries}


def _fingerprints(dirty: dict[str, str]) -> dict[str, str]:
    prints, room = {}, MAX_SUMMED
    for path in dirty:
        size = disk.size(path)
        prints[path] = _fingerprint(path, by_content=size <= room)
        room -= size if size <= room else 0
    return prints


def _fingerprint(path: str, by_content: bool) -> str:
    """By content, a file that a formatter writes back as it was has not changed."""
    found = disk.status(path)
    if not found or found.st_mode & disk.TYPE_BITS == disk.FOLDER:
        return GONE
    if not by_content or found.st_mode & disk.TYPE_BITS != disk.FILE:
        return f"time {found.st_mtime_ns} {found.st_size} {found.st_mode}"
    return f"content {zlib.crc32(disk.read_bytes(path, MAX_SUMMED))} {found.st_size} {found.st_mode & 0o100}"


def _git_plans(repository: Repository, effects: list[Effect]) -> dict[str, object]:
    """What the call's own git commands will do to this work tree."""
    own = [each for each in effects if isinstance(each, Git) and each.checkout]
    kinds = {each.kind for each in own if each.checkout and each.checkout.root == repository.root}
    commands = [each.args for each in effects if isinstance(each, Run) and each.program == "git"]
    unstashed: list[str] = []
    pushed = 0
    for words in [args[args.index("stash") + 1 :] for args in commands if "stash" in args]:
        verb, *names = [word for word in words if not word.startswith("-")] or ["push"]
        if verb in ("pop", "apply") and pushed and not names:
            pushed -= verb == "pop"  # what comes back was there before the call
        elif verb in ("pop", "apply"):
            show = ("stash", "show", "--name-only", "--no-renames", "-z")
            unstashed += repository.names(*show, "-u", *names[:1]) or repository.names(*show, *names[:1])  # old git
        pushed += verb in ("push", "save")
    moves = "move-branch" in kinds or any(repository.root in each.site.switched for each in effects)
    return {
        "unstashed": unstashed,
        "cleans": bool(pushed or kinds & {"stash", "discard"}),
        "head": repository.commit("HEAD") if moves else "",
    }


def _changes(repository: Repository, before: dict[str, Any], since: int) -> dict[str, str]:
    """How each file changed: created, modified or deleted."""
    dirty, earlier = _dirty(repository), before["files"]
    if dirty is None:
        return {}
    by_git = list(before["unstashed"])
    if before["head"]:  # a pull or a switch merges into what the user had; other files it leaves clean
        moved = repository.names("diff", "--name-only", "--no-renames", "-z", before["head"], "HEAD", "--")
        by_git += [name for name in moved if disk.join(repository.root, name) in earlier]
    changes = {}
    for path in {*dirty, *(() if before["cleans"] else earlier)} - {disk.join(repository.root, n) for n in by_git}:
        old = earlier.get(path, "")
        new = _fingerprint(path, by_content=old.startswith("content"))
        is_added = not old and dirty[path][0] in "?A"
        if new == old or "U" in dirty.get(path, "") or (is_added and new == GONE) or _changed_at(path) < since:
            continue
        changes[path] = "deleted" if new == GONE else "created" if is_added or old == GONE else "modified"
    return changes


def _changed_at(path: str) -> int:
    """For a file that is gone, its folder tells. No program can set this time back."""
    found = disk.status(path)
    return found.st_ctime_ns if found else _changed_at(disk.parent(path))


def _is_guarded(repository: Repository, path: str) -> bool:
    """Whether the guard would stop a plain write there, with all its exceptions and the user's grants."""
    from harness.guard.verdict import judge

    probe = path + ".link" if disk.kind(path) == disk.LINK else path  # a write to a link would land elsewhere
    return judge(Edit("Write", probe, ""), repository.workspace, "guard-main").decision != "pass"


def _untold(marks: SessionNotes, changes: dict[str, str], known: int) -> dict[str, str]:
    """Calls that overlap see the same change. Only marks made since this call began can be about it."""
    names = {path: "changed " + digest(f"{path} {_fingerprint(path, by_content=False)}") for path in changes}
    try:
        lock = posix.open(marks.path + ".lock", posix.O_WRONLY | posix.O_CREAT, 0o600)
    except OSError:  # the program has filled the disk: better told twice than never
        return changes
    try:
        posix.lockf(lock, posix.F_LOCK, 0)
        told = set(marks.kept()[known:])
        untold = {path: how for path, how in changes.items() if names[path] not in told}
        if untold:
            marks.add([names[path] for path in untold])
        return untold
    finally:
        posix.close(lock)


def _message(repository: Repository, changes: dict[str, str]) -> str:
    from harness.guard.rules.protected import branch_off

    workspace, checkout = repository.workspace, repository.checkout()
    names = {disk.relative(path, repository.root): how for path, how in sorted(changes.items())}
    lines = [f"  {how}: {name if name.isprintable() else ascii(name)}" for name, how in names.items()][:MAX_NAMED]
    lines += [f"  and {len(names) - MAX_NAMED} more"] if len(names) > MAX_NAMED else []
    return "\n".join(
        [
            f"NOTICE [guard-main]: while that command ran, files changed in {workspace.show(repository.root)},"
            f" which is on {checkout.branch or 'a detached HEAD'}:",
            *lines,
            "The user's editor may be the cause: if so, leave them alone.",
            f"If they are yours, move to a branch, which keeps them: {branch_off(checkout, min(names), workspace)}",
        ]
    )
