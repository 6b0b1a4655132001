"""argparse, less the import that it makes to learn the terminal's width."""

from __future__ import annotations

import argparse
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Parser(argparse.ArgumentParser):
    """Its subcommands' parsers are of this class too."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"formatter_class": _formatter, **options})


def _formatter(prog: str) -> argparse.HelpFormatter:
    """One is made for each argument. Without a width it imports `shutil`, and so three compression libraries."""
    given = os.environ.get("COLUMNS", "")
    columns = int(given) if given.isdecimal() else 0
    return argparse.HelpFormatter(prog, width=(columns or (os.isatty(1) and os.get_terminal_size(1).columns) or 80) - 2)
