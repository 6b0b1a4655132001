"""What a new worktree needs beyond what git checks out: ignored files, and its own dependencies."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from harness.base import disk
from harness.base.atomic import leads_out
from harness.text.counts import first_few
from harness.workspace import detect
from harness.workspace.repository import Repository

INCLUDE = ".worktreeinclude"
TEST_EXTRAS = ("test", "tests", "testing", "dev")
NAMED = 10
PIP = "python3 -m pip install"


def copy_into(origin: Repository, name: str, target: Path) -> bool:
    """Copy a file to the same place in `target`, but never out of it through a committed link."""
    source, copy = Path(origin.root, name), target / name
    if not source.is_file() or leads_out(copy, target):
        return False
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, copy)
    return True


def bring_ignored_files(origin: Repository, target: Path) -> list[str]:
    """Copy the ignored files that `.worktreeinclude` matches. Returns what there is to say about it."""
    copied, failed = [], []
    for name in _included(origin):
        if disk.kind(f"{origin.root}/{name}") != disk.FILE or disk.kind(f"{target}/{name}"):
            continue  # a link would lead back to the old checkout
        try:
            if copy_into(origin, name, target):
                copied.append(name)
        except OSError as error:
            failed.append(f"{name} ({error.strerror})")
    notes = [f"Copied by {INCLUDE}: {first_few(copied, NAMED)}."] if copied else []
    if failed:
        notes.append(f"Could not be copied: {first_few(failed, NAMED)}.")
    if lacking := _lacking_sources(origin, target):
        names = first_few(lacking, NAMED)
        notes.append(f"Ignored source files that it lacks: {names}. If tests need one, {INCLUDE} can name it.")
    return notes


def _included(origin: Repository) -> list[str]:
    """Git reads the patterns, which are those of a .gitignore. It does not look into other worktrees."""
    path = f"{origin.root}/{INCLUDE}"
    if disk.kind(path, follow=True) != disk.FILE:
        return []
    matched = origin.names("ls-files", "-z", "--others", "--ignored", f"--exclude-from={path}")
    paths = {f"{origin.root}/{name}": name for name in matched}
    unignored = set(origin.unignored(list(paths))) if paths else set()
    return [name for path, name in paths.items() if path not in unignored]


def _lacking_sources(origin: Repository, target: Path) -> list[str]:
    """Ignored code that lies beside tracked code, such as a generated `_version.py`."""
    ignored = origin.names("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return [name for name in ignored if detect.SOURCE.search(name) and not disk.kind(f"{target}/{name}")]


def setup_command(origin: Repository, tree: Repository) -> str:
    """The command that readies the worktree; empty if there is none.

    It is printed and never run here: it executes the project's code, so the guard and the client must see it.
    """
    configured = origin.workspace.config(origin.root).text("branchIsolation.setup")
    if configured:
        return "" if configured == "none" else configured
    found = detect.commands(Path(tree.root), tree.names("ls-files", "-z"))
    # The packages of a Node workspace import each other's build output.
    builds = [line for line in found.get("Build", []) if line.endswith(" run build")]
    return " && ".join([*(_in_own_environment(tree, line) for line in found.get("Install", [])), *builds])


def _in_own_environment(tree: Repository, line: str) -> str:
    """A bare pip would point the environment that all checkouts share at this one."""
    if PIP not in line:
        return line
    manifest = disk.read_text(tree.root + "/pyproject.toml")
    if line == f"{PIP} -e ." and (extra := _test_extra(manifest)):
        line = f"{PIP} -e '.[{extra}]'"
    return line.replace(PIP, "python3 -m venv .venv && .venv/bin/python -m pip install")


def _test_extra(manifest: str) -> str:
    """The extra of a pyproject.toml that holds the test dependencies; empty if it has none."""
    table = manifest.partition("[project.optional-dependencies]")[2].partition("\n[")[0]
    names = re.findall(r"(?m)^(\w+) *=", table) + re.findall(r"(?m)^optional-dependencies\.(\w+) *=", manifest)
    return next((name for name in TEST_EXTRAS if name in names), "")
