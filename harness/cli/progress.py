"""A progress bar on stderr. It draws nothing unless that is a terminal, and uses no escape code."""

from __future__ import annotations

import sys

WIDTH = 30


class Progress:
    """Use as `with Progress("Reading") as progress`, and call `progress(done, total)` as often as you like."""

    def __init__(self, label: str) -> None:
        self.label = label
        self.is_visible = sys.stderr.isatty()
        self.percent = -1

    def __call__(self, done: int, total: int) -> None:
        percent = min(100, done * 100 // total) if total else 100
        if self.is_visible and percent != self.percent:
            self.percent = percent
            bar = "#" * (WIDTH * percent // 100)
            print(f"\r{self.label} [{bar:-<{WIDTH}}] {percent:3}%", end="", file=sys.stderr, flush=True)

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self.percent >= 0:
            blank = " " * (len(self.label) + WIDTH + len(" [] 100%"))
            print(f"\r{blank}\r", end="", file=sys.stderr, flush=True)
