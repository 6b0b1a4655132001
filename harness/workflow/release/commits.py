"""Conventional commits, and the changelog that they make."""

from __future__ import annotations

import re
from typing import NamedTuple

from harness.base import disk
from harness.workspace.repository import Repository

SUBJECT = re.compile(r"([A-Za-z]+)(?:\(([^()]*)\))?(!)?: *(\S.*)")
BREAKING = re.compile(r"^BREAKING[ -]CHANGES?:\s*(.*(?:\n(?![\w-]+: |BREAKING).+)*)", re.M)
REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{7,64})\b", re.M)
HEADINGS = {"feat": "Added", "fix": "Fixed", "perf": "Performance", "revert": "Reverted", "": "Other"}
UNLISTED = ("build", "chore", "ci", "docs", "refactor", "style", "test", "tests")


class Commit(NamedTuple):
    id: str
    type: str  # empty for a subject that is not conventional
    text: str
    breaking: bool
    reverts: list[str]


def parse(id: str, message: str) -> Commit:
    subject, _, body = disk.without_boms(message).replace("\r\n", "\n").strip().partition("\n")
    kind, text = "", subject.strip()
    found, footer = SUBJECT.fullmatch(text), BREAKING.search(body)
    if found and found[1].lower() in (*HEADINGS, *UNLISTED):
        kind, text = found[1].lower(), f"**{found[2]}:** {found[4]}" if found[2] else found[4]
    elif subject.startswith('Revert "'):
        kind = "revert"
    if footer and footer[1]:
        text += f" — {' '.join(footer[1].split())}"
    return Commit(id, kind, text, bool(footer or (found and found[3])), REVERTS.findall(body))


def since(repository: Repository, tag: str) -> list[Commit]:
    """The commits after a tag, oldest first. Merges are left out, as are a commit and its revert if both are there."""
    span = f"refs/tags/{tag}..HEAD" if tag else "HEAD"
    options = ("-z", "--topo-order", "--no-show-signature", "--encoding=UTF-8", "--format=%H %P%n%B")
    commits, merges = [], set()
    for entry in repository.names("log", *options, span, "--"):
        ids, _, message = entry.partition("\n")
        id, *parents = ids.split()
        commits.append(parse(id, message))
        if len(parents) > 1:
            merges.add(id)
    left_out = merges | _undone(repository, commits, merges)
    return [commit for commit in reversed(commits) if commit.id not in left_out]


def _undone(repository: Repository, commits: list[Commit], merges: set[str]) -> set[str]:
    """The ids of the commits that are reverted, and of their reverts."""
    undone: set[str] = set()
    for commit in commits:  # newest first: a revert that is itself reverted undoes nothing
        if commit.id in undone:
            continue
        targets = [other.id for start in commit.reverts for other in commits if other.id.startswith(start)]
        for id in targets:
            undone.update(repository.line("rev-list", f"{id}^..{id}").split() if id in merges else [id])
        if targets and len(targets) == len(commit.reverts):
            undone.add(commit.id)
    return undone


def changelog(commits: list[Commit]) -> str:
    sections: dict[str, list[str]] = {heading: [] for heading in ("Breaking changes", *HEADINGS.values())}
    for commit in commits:
        if heading := "Breaking changes" if commit.breaking else HEADINGS.get(commit.type):
            sections[heading].append(f"- {commit.text} ({commit.id[:7]})")
    return "\n\n".join("\n".join([f"### {heading}", "", *lines]) for heading, lines in sections.items() if lines)
