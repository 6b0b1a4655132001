"""The agreed design, as a plan holds it."""

from __future__ import annotations

import re

from harness.plans.text import heading_level, line_end, visible, without_noise

NAMES = r"((agreed |technical )?design|architecture|approach|(global )?constraints|tech stack|設計|设计)"
TITLE = re.compile(rf"(?i)[\d.* ]*(the )?{NAMES}( (notes|decisions|overview))?[*: ]*(\(.*\))?")
LABEL = re.compile(rf"(?i)\*\*({NAMES}|spec)(:\*\*|\*\*:)")  # in the header of a superpowers plan


def design_in(text: str, task_lines: set[int]) -> str:
    """The sections headed Design or the like, and a superpowers header's paragraphs. No task is part of it."""
    kept: list[str] = []
    depth, in_paragraph, in_task = 0, False, 0  # the levels of the design's heading and of a task's; 0 outside them
    lines = [line.rstrip() for line in without_noise(text).split(line_end(text))]
    for number, (line, shown) in enumerate(visible(lines), 1):
        level = heading_level(line) if shown else 0
        if number in task_lines:
            depth, in_paragraph, in_task = 0, False, level
        elif level and not (0 < depth < level or 0 < in_task < level):
            title = line.lstrip()[level:].strip()[:200]
            depth, in_paragraph, in_task = level if TITLE.fullmatch(title) else 0, False, 0
            if depth and kept:
                kept.append(line)
        elif depth:
            kept.append(line)
        elif in_paragraph or (shown and not in_task and LABEL.match(line)):
            kept.append(line)
            in_paragraph = bool(line.strip())
    return "\n".join(kept).strip()
