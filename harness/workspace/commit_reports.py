"""What git prints when it has made a commit."""

from __future__ import annotations

import re

# `[main (root-commit) 1a2b3c4] Subject`
REPORT = re.compile(r"^\[[^\n\]]{1,300} ([0-9a-f]{7,64})\] ?(.*)", re.MULTILINE)


def reported_commits(command: str, output: str) -> list[tuple[str, str]]:
    """The id and subject of each commit that the command's output reports."""
    return REPORT.findall(output) if "commit" in command else []
