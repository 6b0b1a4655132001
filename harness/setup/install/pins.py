"""The programs that the hook runs with, fixed at install time so that no PATH or variable can choose them later."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from harness import UserError
from harness.base import disk
from harness.base.store import Store, digest


class Pins(NamedTuple):
    """The lines of the file `pins`, which the launcher reads."""

    python: str = ""
    home: str = ""
    git_folder: str = ""
    helper_folder: str = ""
    plugin_folder: str = ""  # these two only in the plugin's mirror
    plugin_digest: str = ""


def read(kit: Path) -> Pins:
    return Pins(*disk.read_text(f"{kit}/pins").split("\n")[: len(Pins._fields)])


def python() -> str:
    """The running interpreter, by a path that outlives a virtual environment or a Homebrew upgrade."""
    real = Path(os.path.realpath(sys.executable))
    venv = real.parent.parent / "pyvenv.cfg"  # found only when the environment holds a copy, not a link
    home = re.search(r"^home *= *(.+)$", venv.read_text("utf-8"), re.M) if venv.is_file() else None
    if home:
        bases = (Path(home[1], name) for name in (f"python3.{sys.version_info[1]}", "python3", "python"))
        real = next((base.resolve() for base in bases if base.is_file()), real)
    stable = re.sub(r"/Cellar/([^/]+)/[^/]+/", r"/opt/\1/", str(real))
    return stable if os.path.isfile(stable) else str(real)


def starts(interpreter: str) -> bool:
    """Whether it runs and finds its library. An upgrade can leave the program and take the rest."""
    try:
        argv = [interpreter, "-I", "-S", "-B", "-c", "import select, subprocess; print('started')"]
        return subprocess.run(argv, input=b"", capture_output=True, timeout=20).stdout.strip() == b"started"
    except (OSError, subprocess.TimeoutExpired):
        return False


def bash() -> str:
    return "/bin/bash" if os.access("/bin/bash", os.X_OK) else _required("bash")


def content(home: Path, kit: Path) -> bytes:
    """The first four lines of `Pins`."""
    lines = [python(), str(home), os.path.dirname(_required("git")), Store(str(home)).path(f"run/{digest(str(kit))}")]
    return os.fsencode("".join(f"{line}\n" for line in lines))


def _required(program: str) -> str:
    found = shutil.which(program)
    if not found:
        raise UserError(f"{program} was not found on PATH. Install it, then try again.")
    return os.path.abspath(found)
