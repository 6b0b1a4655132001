"""Which transcripts are a project's."""

from __future__ import annotations

import os
import re
from typing import Iterable, Iterator, NamedTuple

from harness.base import disk
from harness.clients.event import is_folder_name
from harness.clients.transcript import extent_of, format_of, formats
from harness.clients.transcript_search import files_below, files_in
from harness.workspace import Workspace
from harness.workspace.git_commands import worktrees

WORKTREE = re.compile(r"/(?:\.claude/|\.)worktrees/[^/]+")  # where a worktree usually is, from its project's root


class Transcript(NamedTuple):
    path: str
    root: str  # the work tree that the session ran in, which may be gone
    size: int
    modified: int = 0  # in nanoseconds


def session_of(path: str) -> str:
    """The id that the session's hooks were given."""
    known = (transcripts.session_of(path) for transcripts in formats().values())
    return next(filter(None, known), disk.name(path).rpartition(".")[0])


def name_of(path: str) -> str:
    """A name that no other transcript has, and that stays when the client moves the file."""
    session, name = session_of(path), disk.name(path)
    return name if session in name else f"{session}/{name}"


def sessions_in(workspace: Workspace, trees: list[str], client: str) -> Iterator[list[Transcript]]:
    """For each of a client's sessions in these work trees, its transcript and then its subagents'. Oldest first."""
    transcripts, found = formats()[client], []
    for path in transcripts.files(workspace, trees):
        if tree := _tree_of(workspace, transcripts.start(workspace, path).folder, trees):
            found += _transcripts([path], tree)
    for own in sorted(found, key=_age):
        yield [own, *_transcripts(transcripts.subagent_files(own.path), own.root)]


def find_all(workspace: Workspace, root: str) -> list[Transcript]:
    """Every client's, oldest session first."""
    trees = work_trees(workspace, root)
    sessions = [files for client in formats() for files in sessions_in(workspace, trees, client)]
    return [file for files in sorted(sessions, key=lambda files: _age(files[0])) for file in files]


def latest(workspace: Workspace, root: str, client: str) -> str:
    """The last main session that started in this work tree, if there is one. `client` is a name, or auto for any."""
    writers = {
        path: transcripts
        for name, transcripts in formats().items()
        if client in (name, "auto")
        for path in transcripts.files(workspace, [root], with_archived=False)
    }
    for path in reversed(_oldest_first(writers)):
        start = writers[path].start(workspace, path)
        if not start.is_subagent and _tree_of(workspace, start.folder, [root]) == root:
            return path
    return ""


def transcripts_at(workspace: Workspace, root: str) -> list[Transcript]:
    """For a folder that the user named: those of its project, or those that it holds."""
    place, own = workspace.real(workspace.cwd), find_all(workspace, root)
    if place == root and (own or workspace.work_tree(place)):  # a project is not searched through
        return own or [found for found in _held(workspace, _files_at_top(place)) if found.root]
    held = _held(workspace, files_below(place))
    return held if any(found.root for found in held) else own or held


def work_trees(workspace: Workspace, root: str) -> list[str]:
    repository = workspace.repository_rooted_at(root)
    trees = worktrees(repository) if repository else []
    return sorted({root, *(tree.path for tree in trees)}, key=len, reverse=True)


def _files_at_top(folder: str) -> list[str]:
    """The sessions directly in a folder, and their subagents'."""
    subagents = [path for session in disk.subfolders(folder) for path in files_below(session + "/subagents")]
    return [*files_in(folder), *subagents]


def _age(transcript: Transcript) -> tuple[int, str]:
    return transcript.modified, transcript.path


def _oldest_first(paths: Iterable[str]) -> list[str]:
    return [transcript.path for transcript in sorted(_transcripts(paths, ""), key=_age)]


def _transcripts(paths: Iterable[str], root: str) -> list[Transcript]:
    """Of those that are still there: the client deletes old ones."""
    return [Transcript(path, root, *extent) for path in paths if (extent := extent_of(path))]


def _held(workspace: Workspace, paths: list[str]) -> list[Transcript]:
    """The readable ones of these files, each with the folder that its session started in as its root."""
    readable = [path for path in _oldest_first(paths) if os.access(path, os.R_OK)]
    starts = {path: format_of(path).start(workspace, path) for path in readable}
    return [found for path, start in starts.items() for found in _transcripts([path], start.folder)]


def tree_holding(workspace: Workspace, folder: str, trees: list[str]) -> str:
    """The one of `trees` that holds the folder. Empty if none does, or if it is in another repository inside that."""
    tree = next((tree for tree in trees if disk.within(folder, tree)), "")
    return "" if not tree or disk.below(workspace.work_tree(folder) or tree, tree) else tree


def _tree_of(workspace: Workspace, folder: str, trees: list[str]) -> str:
    """The work tree of a session that started in `folder`. The file's place cannot tell `shop/api` from `shop-api`."""
    tree = tree_holding(workspace, folder, trees) if is_folder_name(folder) else ""
    removed = WORKTREE.match(folder[len(tree) :]) if tree else None
    return tree + removed[0] if removed else tree
