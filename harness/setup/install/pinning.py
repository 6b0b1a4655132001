"""Finding the programs and folders that an install pins."""

from __future__ import annotations

import os
import re
import shutil
import sys
from pathlib import Path

from harness import UserError
from harness.base import processes
from harness.base.pins import Pins
from harness.base.store import Store, digest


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
    argv = [interpreter, "-I", "-S", "-B", "-c", "import select, subprocess; print('started')"]
    try:
        return processes.run(argv, seconds=20).output.strip() == "started"
    except processes.ProgramError:
        return False


def bash() -> str:
    return "/bin/bash" if os.access("/bin/bash", os.X_OK) else _required("bash")


def find(home: Path, kit: Path) -> Pins:
    """The pins for a copy of the kit at `kit`."""
    helper_folder = Store(str(home)).path(f"run/{digest(str(kit))}")
    return Pins(python(), str(home), os.path.dirname(_required("git")), helper_folder)


def _required(program: str) -> str:
    found = shutil.which(program)
    if not found:
        raise UserError(f"{program} was not found on PATH. Install it, then try again.")
    return os.path.abspath(found)
