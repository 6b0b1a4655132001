"""Tables of commands for the tests of program families."""

import pytest

from support.effects import kinds as all_kinds


def cases(table):
    """Parametrize `command, expected` from a table of space-separated kinds to commands, one a line."""
    rows = [
        pytest.param(line.strip().replace("⏎", "\n"), set(kinds.split()), id=line.strip())
        for kinds, lines in table.items()
        for line in lines.strip().split("\n")
    ]
    return pytest.mark.parametrize("command, expected", rows)


def notable(box, command):
    """A command's kinds, less the flows that no rule stops by themselves."""
    return all_kinds(box, command) - {"read:download:conversation", "read:download:file", "read:processes:conversation"}
