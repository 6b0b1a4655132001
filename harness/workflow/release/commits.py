"""Conventional commits, and the changelog that they make."""

from __future__ import annotations

import re
from typing import NamedTuple

from harness.workspace.git_commands import Git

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
    subject, _, body = message.lstrip("\ufeff").replace("\r\n", "\n").strip().partition("\n")
    kind, text = "", subject.strip()
    found, footer = SUBJECT.fullmatch(text), BREAKING.search(body)
    if found and found[1].lower() in (*HEADINGS, *UNLISTED):
        kind, text = found[1].lower(), f"**{found[2]}:** {found[4]}" if found[2] else found[4]
    elif subject.startswith('Revert "'):
        kind = "revert"
    if footer and footer[1]:
        text += f" — {' '.join(footer[1].split())}"
    return Commit(id, kind, text, bool(footer or (found and found[3])), REVERTS.findall(body))


def since(git: Git, tag: str) -> list[Commit]:
    """Oldest first, without merges, and without a commit that is reverted in the same range or its revert."""
    span = f"refs/tags/{tag}..HEAD" if tag else "HEAD"
    log = git("log", "-z", "--topo-order", "--encoding=UTF-8", "--format=%H %P%n%B", span, "--")
    commits, parents = [], {}
    for entry in filter(None, log.split("\0")):
        ids, _, message = entry.partition("\n")
        id, *others = ids.split()
        parents[id] = others
        commits.append(parse(id, message))
    undone: set[str] = set()
    for commit in commits:  # newest first: a revert that is itself reverted undoes nothing
        if commit.id in undone:
            continue
        targets = [id for start in commit.reverts for id in parents if id.startswith(start)]
        for id in targets:
            merged = git("rev-list", f"{id}^..{id}").split() if len(parents[id]) > 1 else [id]
            undone.update(merged)
        if targets and len(targets) == len(commit.reverts):
            undone.add(commit.id)
    return [commit for commit in reversed(commits) if commit.id not in undone and len(parents[commit.id]) < 2]


def changelog(commits: list[Commit]) -> str:
    sections: dict[str, list[str]] = {heading: [] for heading in ("Breaking changes", *HEADINGS.values())}
    for commit in commits:
        if heading := "Breaking changes" if commit.breaking else HEADINGS.get(commit.type):
            sections[heading].append(f"- {commit.text} ({commit.id[:7]})")
    return "\n\n".join("\n".join([f"### {heading}", "", *lines]) for heading, lines in sections.items() if lines)
