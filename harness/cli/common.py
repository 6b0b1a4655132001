"""What the commands share."""

from __future__ import annotations

import argparse
import json
import os
import re
import sys
from collections.abc import Callable, Sequence

from harness import UserError
from harness.base import DAY, HOUR, disk, times
from harness.clients.checkup import NOTE, Finding
from harness.clients.event import workspace_in
from harness.guard import with_rules
from harness.text.display import printable as printable
from harness.workspace import Workspace
from harness.workspace.projects import data_folder
from harness.workspace.repository import Repository

WIDEST = 120  # a longer cell pads no other row
UNITS = {"s": 1, "m": 60, "h": HOUR, "d": DAY, "w": 7 * DAY}


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def show(text: str) -> None:
    """Print a text that may have several lines."""
    print(printable(text, keep="\n\t"))


def print_answer(args: argparse.Namespace, value: object, text: str) -> None:
    """Print `value` if --json was given, and else `text`."""
    if args.json:
        print_json(value)
    else:
        show(text)


def print_findings(findings: Sequence[Finding]) -> None:
    for level, subject, detail, fix in findings:
        print(printable(f"{level:<5} {subject:<12} {detail}"))
        if fix:
            print(printable(f"{'':<19}{'' if level == NOTE else 'Fix: '}{fix}"))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [min(max(map(len, column)), WIDEST) for column in zip(*rows)]
    for row in rows:
        print(printable("  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip()))


def warn(text: str) -> None:
    print(*map(printable, f"harness: {text}".split("\n")), sep="\n", file=sys.stderr)


def agrees(question: str) -> bool:
    """Ask at the terminal. The question goes to stderr, where a pipe does not hide it. Ctrl-D is a no."""
    sys.stdout.flush()  # what it asks about comes first
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def number_from(least: int) -> Callable[[str], int]:
    """The `type` of an argument that is a whole number."""

    def number(text: str) -> int:
        if not text.strip().isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least}")
        return int(text)

    return number


def workspace_at(folder: str = ".") -> Workspace:
    path = os.path.abspath(os.path.expanduser(folder))
    if not os.path.isdir(path):
        raise UserError(f"{folder} is not a folder. Check the name, then try again.")
    return with_rules(workspace_in(path, dict(os.environ)))


def repository_at(workspace: Workspace) -> Repository:
    repository = workspace.repository(workspace.real(workspace.cwd))
    if not repository:
        raise UserError(f"{workspace.show(workspace.cwd)} is not in a git repository. Run this inside one.")
    return repository


def root_at(workspace: Workspace) -> str:
    """The work tree that the command was run in. Outside any, the closest folder with data of ours, or its own."""
    folder = place = workspace.real(workspace.cwd)
    if workspace.work_tree(folder):
        return workspace.work_tree(folder)
    while not disk.within(workspace.home, place):
        if disk.kind(data_folder(workspace, place)):
            return place
        place = disk.parent(place)
    return folder


def seconds_in(text: str) -> int:
    """`90m`, `1.5h` or `1 day 2 hours` as seconds."""
    part = r"\s*(\d+(?:\.\d+)?)\s*(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:rs?|ours?)?|d(?:ays?)?|w(?:eeks?)?)\s*"
    parts = re.findall(part, text.lower())
    seconds = sum(float(count) * UNITS[unit[0]] for count, unit in parts)
    if re.sub(part, "", text.lower()) or not 1 <= seconds <= 5200 * UNITS["w"]:
        raise UserError(f"{text!r} is not a length of time from a second to 99 years. Write it like 30m, 1h or 7d.")
    return int(seconds)


def utc(moment: float) -> str | None:
    return times.stamp(moment) if moment > 0 else None


def until(moment: int) -> str:
    return f"until {times.minute(moment)}" if moment else "until revoked"
