"""Notice what an unknown program changed on a protected branch, by comparing git's status before and after.

File times alone would spare the first `git status`, but a deleted file has none.
"""

from __future__ import annotations

import posix
import time
import zlib

from harness.base import disk, quickjson
from harness.base.session_notes import NoteKind, SessionNotes
from harness.base.store import digest
from harness.clients.toolcall import Edit
from harness.guard.effects.model import GitEffect, Run
from harness.workspace.status import Change, read_status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from harness.clients import Event
    from harness.guard.effects.model import Effect
    from harness.workspace.repository import Repository

MAX_SUMMED = 1 << 22  # bytes in all; the remaining files are compared by size and time
MAX_NAMED = 10
CLOCK_SLACK_NS = 2 * 10**9  # some disks round their times down
HOOK_DELAY_NS = 3 * 10**9  # from the end of a command to its hook, on a busy machine
GONE = "gone"
MAX_NOTE = 1 << 28
BEFORE = NoteKind("before")  # the state of the work trees as a call began
TOLD = NoteKind("changed")  # a change that the agent was told of


def begin(event: Event, note: SessionNotes, repositories: set[Repository], effects: list[Effect]) -> None:
    if disk.kind(note.path):  # the hook is registered twice
        return
    trees = {}
    for repository in repositories:
        dirty = None if event.workspace.is_scratch(repository.root + "/.") else _dirty(repository)
        if dirty is not None:
            trees[repository.root] = {"files": _fingerprints(dirty), **_git_plans(repository, effects)}
    if trees:
        note.note(BEFORE, quickjson.dumps({"time": time.time_ns(), "told": len(event.notes.of(TOLD)), "trees": trees}))


def report(event: Event, note: SessionNotes) -> None:
    text = "".join(note.of(BEFORE, MAX_NOTE)[:1])
    try:
        posix.unlink(note.path)  # of two hooks for one call, only one gets past this
        before = quickjson.loads(text)
    except (OSError, ValueError):
        return
    since, duration = before["time"] - CLOCK_SLACK_NS, event.outcome.milliseconds
    if duration is not None:  # the call may have waited long for the user's approval
        since = max(since, time.time_ns() - duration * 10**6 - HOOK_DELAY_NS)
    for root, tree in before["trees"].items():
        repository = event.workspace.repository(root)
        if repository and repository.root == root and repository.checkout().is_protected:
            changes = _changes(repository, tree, since)
            if changes and _is_guarded(event, repository, min(changes)):
                untold = _untold(event.notes, changes, before["told"])
                event.tell(_message(repository, untold) if untold else "")


def _dirty(repository: Repository) -> dict[str, Change] | None:
    """The files that differ from HEAD, by path. A dotfiles repository owns only what it tracks."""
    is_home = repository.root == repository.workspace.home
    changes = read_status(repository, untracked="no" if is_home else "all", submodules=False)
    return None if changes is None else {change.path: change for change in changes}


def _fingerprints(dirty: dict[str, Change]) -> dict[str, str]:
    prints, room = {}, MAX_SUMMED
    for path in dirty:
        size = disk.size(path)
        prints[path] = _fingerprint(path, by_content=size <= room)
        room -= size if size <= room else 0
    return prints


def _fingerprint(path: str, by_content: bool) -> str:
    """The state of a file, in a form to compare. By content, a file that a formatter writes back has not changed."""
    found = disk.status(path)
    if not found or found.st_mode & disk.TYPE_BITS == disk.FOLDER:
        return GONE
    if not by_content or found.st_mode & disk.TYPE_BITS != disk.FILE:
        return f"time {found.st_mtime_ns} {found.st_size} {found.st_mode}"
    return f"content {zlib.crc32(disk.read_bytes(path, MAX_SUMMED))} {found.st_size} {found.st_mode & 0o100}"


def _git_plans(repository: Repository, effects: list[Effect]) -> dict[str, object]:
    """What the call's own git commands will do to this work tree."""
    checkouts = [(effect.kind, effect.checkout) for effect in effects if isinstance(effect, GitEffect)]
    kinds = {kind for kind, checkout in checkouts if checkout and checkout.root == repository.root}
    unstashed, still_stashed = _follow_stashes(repository, _stash_commands(effects))
    moves = "move-branch" in kinds or any(repository.root in effect.site.switched for effect in effects)
    return {
        "unstashed": unstashed,
        "cleans": bool(still_stashed or kinds & {"stash", "discard"}),
        "head": repository.commit("HEAD") if moves else "",
    }


def _stash_commands(effects: list[Effect]) -> list[list[str]]:
    """The operands of each `git stash`, starting with its verb."""
    commands = [effect.args for effect in effects if isinstance(effect, Run) and effect.program == "git"]
    stashes = [args[args.index("stash") + 1 :] for args in commands if "stash" in args]
    return [[word for word in words if not word.startswith("-")] or ["push"] for words in stashes]


def _follow_stashes(repository: Repository, commands: list[list[str]]) -> tuple[list[str], int]:
    """The files that come out of older stashes, and how many of the call's own stashes are left."""
    unstashed: list[str] = []
    pushed = 0
    for verb, *names in commands:
        if verb in ("push", "save"):
            pushed += 1
        elif verb in ("pop", "apply") and (names or not pushed):
            show = ("stash", "show", "--name-only", "--no-renames", "-z")
            unstashed += repository.names(*show, "-u", *names[:1]) or repository.names(*show, *names[:1])  # old git
        elif verb == "pop":  # what comes back was there before the call
            pushed -= 1
    return unstashed, pushed


def _changes(repository: Repository, before: dict[str, Any], since: int) -> dict[str, str]:
    """How each file changed: created, modified or deleted."""
    dirty, earlier = _dirty(repository), before["files"]
    if dirty is None:
        return {}
    paths = {*dirty, *(() if before["cleans"] else earlier)} - _changed_by_git(repository, before)
    changes = {path: _how_changed(path, earlier.get(path, ""), dirty.get(path)) for path in paths}
    return {path: how for path, how in changes.items() if how and _changed_at(path) >= since}


def _changed_by_git(repository: Repository, before: dict[str, Any]) -> set[str]:
    paths = {disk.join(repository.root, name) for name in before["unstashed"]}
    if before["head"]:  # a pull or a switch merges into what the user had; other files it leaves clean
        moved = repository.names("diff", "--name-only", "--no-renames", "-z", before["head"], "HEAD", "--")
        paths |= {disk.join(repository.root, name) for name in moved} & before["files"].keys()
    return paths


def _how_changed(path: str, old: str, change: Change | None) -> str:
    """What became of a file whose fingerprint was `old`, if it had one; empty for nothing to tell."""
    new = _fingerprint(path, by_content=old.startswith("content"))
    if new == old or (change and change.is_unmerged):
        return ""
    if not old and change and change.staged in "?A":
        return "" if new == GONE else "created"
    return _verb(old, new)


def _verb(old: str, new: str) -> str:
    if new == GONE:
        return "deleted"
    return "created" if old == GONE else "modified"


def _changed_at(path: str) -> int:
    """When the file last changed; for one that is gone, its folder. No program can set this time back."""
    found = disk.status(path)
    return found.st_ctime_ns if found else _changed_at(disk.parent(path))


def _is_guarded(event: Event, repository: Repository, path: str) -> bool:
    """Whether the guard would stop a plain write there, with all its exceptions and the user's grants."""
    from harness.guard.verdict import judge

    probe = path + ".link" if disk.kind(path) == disk.LINK else path  # a write to a link would land elsewhere
    write = Edit("Write", probe, "")
    write.caller = event.caller
    return judge(write, repository.workspace, "guard-main").decision != "pass"


def _untold(notes: SessionNotes, changes: dict[str, str], known: int) -> dict[str, str]:
    """The changes that no overlapping call has told of. The first `known` notes are from before this call began."""
    from harness.base.lock import Lock

    keys = {path: digest(f"{path} {_fingerprint(path, by_content=False)}") for path in changes}
    try:
        with Lock(notes.path + ".lock", create=True):
            told = set(notes.of(TOLD)[known:])
            untold = {path: how for path, how in changes.items() if keys[path] not in told}
            if untold:
                notes.note(TOLD, *[keys[path] for path in untold])
            return untold
    except OSError:  # the program has filled the disk: better told twice than never
        return changes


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
