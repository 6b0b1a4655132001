"""The stack, from the manifests, and the files that change together."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from harness.base import disk
from harness.memory.backlog import Event, Streams
from harness.memory.entries import FAIR, STRONG
from harness.memory.learn import Lesson, keep_latest

STACKS = {
    "package.json": ("Node.js", "typescript react next vue svelte express vite jest vitest prisma"),
    "pyproject.toml": ("Python", "django flask fastapi sqlalchemy pytest ruff mypy"),
    "requirements.txt": ("Python", "django flask fastapi sqlalchemy pytest"),
    "go.mod": ("Go", "cobra gin grpc testify"),
    "Cargo.toml": ("Rust", "tokio axum clap serde"),
    "Gemfile": ("Ruby", "rails rspec"),
    "pom.xml": ("JVM with Maven", "junit"),
    "build.gradle.kts": ("JVM with Gradle", "junit"),
    "composer.json": ("PHP", "laravel symfony phpunit"),
}
LOCKS = {
    "package.json": {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "package-lock.json": "npm"},
    "pyproject.toml": {"uv.lock": "uv", "poetry.lock": "poetry"},
}
SESSIONS, MOST_FILES = 3, 8


def stack(root: str) -> Iterator[Lesson]:
    for manifest, (language, libraries) in STACKS.items():
        path = f"{root}/{manifest}"
        words = set(re.findall(r"[\w-]+", disk.read_text(path).lower()))
        if words:
            tools = [tool for lock, tool in LOCKS.get(manifest, {}).items() if disk.kind(f"{root}/{lock}")]
            names = ", ".join([language, *tools, *(name for name in libraries.split() if name in words)])
            text = f"Stack in `{manifest}`: {names}."
            yield Lesson("facts", text, disk.modified(path) / 1e9, "manifest", STRONG, manifest, [(manifest, "")])


def learn(events: Streams, notes: dict[str, Any]) -> Iterator[Lesson]:
    """A lesson for each two files that usually change together. `notes` has the files that each session changed."""
    latest = _note_changes(events["file-changes"], notes)
    sessions = [set(paths) for paths in notes.values() if len(paths) <= MOST_FILES]
    for pair in sorted({pair for paths in sessions for pair in combinations(sorted(paths & latest.keys()), 2)}):
        shares = [len(paths.intersection(pair)) for paths in sessions]
        if shares.count(2) >= max(SESSIONS, 2 * shares.count(1)):
            event, text = latest[pair[0]], "`{}` and `{}` usually change together.".format(*pair)
            needs = [(path, "") for path in pair]
            yield Lesson("architecture", text, event["time"], "edits", FAIR, text, needs, event.get("branch", ""))


def _note_changes(changes: list[Event], notes: dict[str, Any]) -> dict[str, Event]:
    """Add the changes inside the work tree to `notes`, and give the latest of each file."""
    latest = {}
    for event in changes:
        path, changed = event.get("path", ""), notes.setdefault(event.get("session", ""), [])
        if path and not path.startswith(("/", "..", "~")):
            latest[path] = event
            if path not in changed and len(changed) <= MOST_FILES:
                changed.append(path)
    keep_latest(notes, 200)
    return latest
