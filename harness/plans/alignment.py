"""Keeping a table's pipes in line when a cell changes, as a project's Markdown checks may demand."""

from __future__ import annotations

import re
from itertools import takewhile

from harness.plans.text import cells

RULE = re.compile(r" ?:?-+ ?")  # under the heading of a column that is aligned to the left


def is_row(line: str) -> bool:
    return line.lstrip().startswith("|")


def without_padding(line: str) -> str:
    """The line, the same however wide its table's columns are."""
    bare = re.sub(r" ?\| ?", "|", " ".join(line.split()))
    return bare if bare.strip("|-:") else re.sub("-+", "-", bare)


def with_row(lines: list[str], at: int, row: str) -> list[str]:
    """`lines` with `row` in place of the one `at`. If the column that it changes was aligned, it still is."""
    changed = [*lines[:at], row, *lines[at + 1 :]]
    first = at - len(list(takewhile(is_row, reversed(lines[:at]))))
    table = [cells(line) for line in takewhile(is_row, lines[first:])]
    if at - first not in range(2, len(table)) or {len(row_cells) for row_cells in table} != {len(cells(row))}:
        return changed
    for column, (_, text) in enumerate(cells(row)):
        old = [row_cells[column][1] for row_cells in table]
        if text != old[at - first] and _is_aligned(old):
            for number, padded in enumerate(_padded(old, at - first, text), first):
                line = changed[number]
                start, was = cells(line)[column]
                changed[number] = line[:start] + padded + line[start + len(was) :]
    return changed


def _is_aligned(column: list[str]) -> bool:
    heading, rule, *rest = column
    is_padded = all(text.startswith(" ") and text.endswith(" ") for text in (heading, *rest))
    return is_padded and len(set(map(len, column))) == 1 and bool(RULE.fullmatch(rule))


def _padded(column: list[str], at: int, text: str) -> list[str]:
    """The column with `text` as its cell `at`. It shrinks to fit, unless its author had left room to spare."""
    texts, rule = [cell.strip(" ") for cell in column], column[1]
    texts[1], old_width = "", len(rule) - 2
    least = old_width if max(map(len, texts)) < old_width else 0
    texts[at] = text.strip(" ")
    width = max(least, *map(len, texts))
    padded = [f" {cell:{width}} " for cell in texts]
    padded[1] = re.sub("-+", "-" * (rule.count("-") + width - old_width), rule)
    return padded
