"""What adoption adds. An addition is a function of a file's content, so that it can be made to the committed, the
staged and the working version each on its own."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness import KIT
from harness.base import disk
from harness.clients import default_client
from harness.formats.saved_text import SavedText
from harness.plans import CODE_PATHS
from harness.plans.branch import has_section
from harness.plans.code_paths import is_in_src
from harness.setup.install.places import installer_of
from harness.workspace import detect
from harness.workspace.git_commands import Git, run
from harness.workspace.repository import LIST_FILES

KEPT_FOLDERS = ("docs/superpowers/specs", "docs/superpowers/plans")
SECTION = "CLAUDE.harness-section.md"
EARLIER_SECTION = "CLAUDE.earlier-section.md"  # as earlier releases wrote it; adopting again renews it


@dataclass
class Addition:
    whole: bytes  # where there is no such file
    missing: Callable[[str], str] | None = None  # what to append to an existing one, given its text
    renewed: tuple[str, str] | None = None  # an outdated passage of ours, and what takes its place

    @property
    def edits_existing(self) -> bool:
        return self.missing is not None

    def to(self, name: str, old: bytes | None) -> bytes:
        if old is None or not self.missing:
            return self.whole if old is None else old
        saved = SavedText(old, name)
        if self.renewed:
            outdated, current = (passage.replace("\n", saved.newline) for passage in self.renewed)
            old = saved.as_bytes(saved.text.replace(outdated, current))
        more = self.missing(saved.text)
        if more and saved.text:
            more = ("\n" if saved.text.endswith("\n") else "\n\n") + more
        return old + more.replace("\n", saved.newline).encode()


def template(name: str, /, **values: str) -> str:
    text = (Path(KIT) / "project-template" / name).read_text("utf-8")
    return re.sub(r"\{\{(\w+)\}\}", lambda match: values[match[1]], text)


def for_project(git: Git, notes: list[str]) -> dict[str, Addition]:
    """The additions that a project lacks, by the name of the file that really changes: a symlink's target."""
    additions = {}
    for file, addition in _wanted(git, notes).items():
        target = within(git.root, file)
        if not target:
            notes.append(f"Left {file} alone: it leads out of the repository.")
        elif addition.missing or not (git.root / target).exists():
            additions[target] = addition
    return additions


def _wanted(git: Git, notes: list[str]) -> dict[str, Addition]:
    root = git.root
    files = git(*LIST_FILES).split("\0")
    code = detect.code_paths(files)
    name = "".join(filter(str.isprintable, root.name))
    return {
        _instructions_file(root): _instructions(name, detect.commands(root, files), notes),
        ".gitignore": Addition(template("gitignore").encode(), _missing_ignores),
        **{f"{folder}/.gitkeep": Addition(b"") for folder in KEPT_FOLDERS if not (root / folder).exists()},
        **_openspec(root, notes),
        **_architecture(name, files, code),
        **_code_paths(code),
    }


def _architecture(name: str, files: list[str], code: list[str]) -> dict[str, Addition]:
    if any(file.lower() in ("architecture.md", "docs/architecture.md") for file in files):
        return {}
    layout = "\n".join(f"- `{path}`" for path in code or ["src/"])
    return {"ARCHITECTURE.md": Addition(template("ARCHITECTURE.md", name=name, layout=layout).encode())}


def _code_paths(code: list[str]) -> dict[str, Addition]:
    listed = [f"./{path}\n" if path[0] in "#!" else f"{path}\n" for path in code if not is_in_src(path)]
    if not listed:
        return {}
    return {CODE_PATHS: Addition("".join(["# Code that needs a plan, besides any src/.\n", *listed]).encode())}


def within(root: Path, name: str) -> str:
    """The name in the repository of the file that `name` leads to. Empty if it leads out."""
    path = os.path.realpath(root / name)
    folder, file = os.path.split(path)
    if os.path.exists(path) and file not in (stored := os.listdir(folder)):
        # The disk ignores letter case, and git knows only the stored spelling.
        path = os.path.join(folder, next((entry for entry in stored if entry.lower() == file.lower()), file))
    return os.path.relpath(path, root) if disk.below(path, str(root)) else ""


def _instructions_file(root: Path) -> str:
    """The project's instructions that get our section: of the two files that the client reads, the one in use."""
    names = installer_of(default_client()).project_instructions
    usable = [name for name in names if within(root, name)] or names[:1]
    return max(usable, key=lambda name: (has_section(disk.read_text(str(root / name))), (root / name).exists()))


def _instructions(name: str, commands: dict[str, list[str]], notes: list[str]) -> Addition:
    section = template(SECTION)
    lines = {line: f"- {kind}: `{line}`\n" for kind, found in commands.items() for line in found}
    if "Test" not in commands:
        notes.append("No test command was found. Name yours in CLAUDE.md, under Commands.")

    def missing(text: str) -> str:
        if has_section(text):
            return ""
        untold = "".join(item for line, item in lines.items() if line not in text)
        return (f"## Build and test\n\n{untold}\n" if untold else "") + section

    listing = "".join(lines.values()) or "None yet. List the build and test commands here once they exist.\n"
    whole = f"{template('CLAUDE.md', name=name, commands=listing.strip())}\n{section}"
    return Addition(whole.encode(), missing, (template(EARLIER_SECTION), section))


def _missing_ignores(text: str) -> str:
    """The lines that a .gitignore lacks, of the template's first block. What else a project ignores is its business."""
    comment, *patterns = template("gitignore").split("\n\n")[0].splitlines()
    present = {line.strip().strip("/") for line in text.splitlines()}
    lacking = [pattern for pattern in patterns if pattern.strip("/") not in present]
    return "\n".join([comment, *lacking, ""]) if lacking else ""


def _openspec(root: Path, notes: list[str]) -> dict[str, Addition]:
    """The files of `openspec init`. It runs in an empty folder, or it would rewrite those that the user has edited."""
    program = shutil.which("openspec")
    if (root / "openspec").exists():
        return {}
    if not program:
        notes.append(
            "OpenSpec is not installed, so specs are plain files. To add it later, install it and adopt again."
        )
        return {}
    with tempfile.TemporaryDirectory(prefix="harness-openspec-") as temp:
        run(
            [os.path.abspath(program), "init", "--tools", default_client().name],
            Path(temp),
            "openspec init",
            timeout=120,
        )
        made = (path for path in sorted(Path(temp).rglob("*")) if path.is_file())
        return {path.relative_to(temp).as_posix(): Addition(path.read_bytes()) for path in made}
