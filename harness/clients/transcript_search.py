"""Listing the transcript files in a folder."""

from __future__ import annotations

import os

from harness.base import disk


def files_in(folder: str) -> list[str]:
    paths = [f"{folder}/{name}" for name in disk.entries(folder) if name.endswith(".jsonl")]
    return [path for path in paths if disk.kind(path, follow=True) == disk.FILE]


def files_below(folder: str) -> list[str]:
    return [path for inner, _, _ in os.walk(folder) for path in files_in(inner)]
