"""Help, the reference page, completion and colour."""

import os
import pty
import subprocess
import sys

import pytest

from harness.cli import main, reference
from harness.cli.progress import Progress
from harness.cli.tree import commands
from support import KIT

COMMANDS = commands()
COMPLETE = """
eval "$0"
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
_harness
echo "${COMPREPLY[*]-}"
"""


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_help_describes_the_command_and_every_argument(command, capsys):
    with pytest.raises(SystemExit) as stop:
        main([*command.name.split()[1:], "--help"])
    said = "".join(capsys.readouterr().out.split())
    assert stop.value.code == 0
    assert command.description and "".join(command.description.split()) in said
    assert [each.dest for each in command.arguments if not each.help] == []
    assert all(flag in said for each in command.arguments for flag in each.option_strings)


def test_the_reference_is_current():
    renew = "python3 -m harness.cli.reference > docs/commands.md"
    assert (KIT / "docs/commands.md").read_text() == reference.page(), f"run: {renew}"


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("do", "doctor"),
        ("--v", "--version"),
        ("memory s", "show search"),
        ("retro metrics --h", "--help --html"),
        ("session cleanup --keep 3 --d", "--dry-run"),
        ("work --backend ", "claude codex"),
        ("work --backend = co", "codex"),
        ("work --backend =", "claude codex"),
        ("validate --json co", "config"),
        ("completion ", "bash zsh fish"),
        ("explain --cwd ", ""),
        ("evidence collect -- pytest --t", ""),
        ("*", ""),
    ],
)
def test_bash_completes(line, offered, capsys):
    assert main(["completion", "bash"]) == 0
    argv = ["bash", "-uc", COMPLETE, capsys.readouterr().out, "harness", *line.split(" ")]
    done = subprocess.run(argv, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (offered + "\n", "")


def test_no_color_leaves_no_escape_code_in_help_on_a_terminal(tmp_path):
    screen, terminal = pty.openpty()
    argv = [sys.executable, "-I", "-S", KIT / "harness/__main__.py", "completion", "--help"]
    subprocess.run(argv, stdout=terminal, env={"HOME": str(tmp_path), "TERM": "xterm", "NO_COLOR": "1"}, check=True)
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert shown.startswith(b"usage:") and b"\033" not in shown


def test_the_progress_bar_clears_itself_with_no_escape_code(capsys):
    with Progress("Reading") as progress:
        progress.is_visible = True
        progress(1, 1)
    _, bar, blank, rest = capsys.readouterr().err.split("\r")
    assert bar.endswith("100%") and (blank, rest) == (" " * len(bar), "")
