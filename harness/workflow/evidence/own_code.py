"""Whether tests that run in a work tree would import its own code, or that of another checkout.

Only files are read. A hook runs outside the agent's sandbox, so it must not start the project's interpreter.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Iterator
from glob import escape, glob
from pathlib import Path
from typing import NamedTuple

from harness.base import disk
from harness.formats import json_edits
from harness.guard.effects.model import UNKNOWN
from harness.guard.runs.command_line import Step
from harness.guard.runs.suites import NOT_SUITES, TEST_FOLDERS, suite_of
from harness.text.runners import ANY, NODE, PYTHON
from harness.workspace.detect import commands
from harness.workspace.repository import Repository

PYTHON_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
OWN_ENVIRONMENTS = {"tox", "nox", "hatch", "uv"}  # these install the tree that they run in
SITES = ("lib/python*/*-packages", "local/lib/python*/*-packages")
SHIMMED_SITES = ("versions/*/lib/python*/site-packages", "installs/python/*/lib/python*/site-packages")  # pyenv, asdf
USER_SITES = (".local/lib/python*/site-packages", "Library/Python/*/lib/python/site-packages")
DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


class Foreign(NamedTuple):
    """A package of the tree that would be imported from `place`. The cure is a `python_path`, or else to `install`."""

    name: str
    place: str
    python_path: str = ""
    install: str = ""

    def __str__(self) -> str:
        cure = f"Run `{self.install}` in this work tree"
        if self.python_path:
            cure = f"Put `env PYTHONPATH={shlex.quote(self.python_path)}` before the test command"
        return f"`{self.name}` is imported from {self.place}, which is not this work tree's code. {cure}"


def foreign_code(repository: Repository, names: list[str], steps: list[Step]) -> Foreign | None:
    """The first package that these steps would take from elsewhere. `names` are the tree's files."""
    for step in steps:
        suite = suite_of(step)
        family = suite.family if suite else ANY
        found = _foreign_python(repository.root, names, step) if family in (PYTHON, ANY) else None
        if not found and family in (NODE, ANY):
            found = _foreign_node(repository, names)
        if found:
            return found
    return None


def _foreign_python(root: str, names: list[str], step: Step) -> Foreign | None:
    if not OWN_ENVIRONMENTS.isdisjoint([step.program, *step.wrappers, *step.words[2:3]]):
        return None
    packages = _python_packages(root, names)
    sites = _site_folders(step) if packages else []
    found = {}
    for package in packages:
        place = next((place for site in sites for place in _installed_at(site, disk.name(package))), package)
        if not _is_same_code(package, place) and not _comes_first(disk.parent(package), step, root):
            found[package] = place
    if not found:
        return None
    package, place = next(iter(found.items()))
    return Foreign(disk.name(package), place, python_path=":".join(dict.fromkeys(map(disk.parent, found))))


def _python_packages(root: str, names: list[str]) -> list[str]:
    """The paths of the top-level packages and modules of each Python project in the tree."""
    projects = {os.path.dirname(name) for name in names if disk.name(name) in PYTHON_MANIFESTS}
    found = set()
    for parts in (name.split("/") for name in names if name.endswith(".py")):
        depths = [depth for depth in range(len(parts)) if "/".join(parts[:depth]) in projects]
        if depths:
            end = depths[-1] + (2 if parts[depths[-1]] in ("src", "lib", "python") else 1)
            if {*NOT_SUITES, *TEST_FOLDERS, "setup.py", "conftest.py"}.isdisjoint(parts[:end]):
                found.add("/".join([root, *parts[:end]]))
    return sorted(found)


def _site_folders(step: Step) -> list[str]:
    """Where the step's Python has its packages. For `make test` and the like, that is the Python on the PATH."""
    is_python = re.fullmatch(r"python[\d.]*|py\.?test", step.program)
    program = step.words[0] if is_python else "python3"
    path = os.path.join(step.folder, program) if "/" in program else shutil.which(program, path=_search_path(step))
    if not path or UNKNOWN in path:
        return []
    if shebang := re.match(r"#!(/\S+/python[\d.]*)\s", disk.decode(disk.read_bytes(path, 1000))):
        path = shebang[1]
    prefix = disk.parent(disk.parent(os.path.normpath(path)))
    if disk.kind(f"{prefix}/pyvenv.cfg"):
        return _matches(prefix, SITES)
    if {"poetry", "pdm", "pipenv"}.intersection(step.wrappers):  # with none active, each folder gets its own
        return []
    return _matches(step.env.get("HOME", "/"), USER_SITES) + _matches(prefix, (*SITES, *SHIMMED_SITES))


def _search_path(step: Step) -> str:
    folders = step.env.get("PATH", "").split(":")
    return ":".join(os.path.join(step.folder, folder) for folder in folders if UNKNOWN not in folder)


def _matches(folder: str, patterns: tuple[str, ...]) -> list[str]:
    return [path for pattern in patterns for path in sorted(glob(f"{escape(folder)}/{pattern}"))]


def _installed_at(site: str, name: str) -> Iterator[str]:
    """Where a site folder has the package from: a copy, a `.pth` file's folder, or an editable install's finder."""
    places = [f"{site}/{name}"]
    for path in _matches(site, ("*.pth",)):
        places += [os.path.join(site, line.strip(), name) for line in disk.read_text(path).splitlines()]
    mapped = re.compile(rf"""['"](/[^'"]*/{re.escape(name)})(?:/__init__\.py)?['"]""")
    for path in _matches(site, ("_*editable*.py",)):
        places += mapped.findall(disk.read_text(path))
        if name.endswith(".py"):  # setuptools maps a single module without its suffix
            places += [f"{stem}.py" for stem in re.findall(rf"'(/[^']*/{re.escape(name[:-3])})'", disk.read_text(path))]
    return (os.path.realpath(place) for place in places if disk.kind(place, follow=True))


def _is_same_code(package: str, place: str) -> bool:
    """Whether `place` is the package, or an installed copy that is up to date."""
    if os.path.realpath(package) == place or package == place:
        return True
    sources = [package] if package.endswith(".py") else map(str, Path(package).rglob("*.py"))
    is_copy = disk.parent(place).endswith("-packages")
    return is_copy and all(disk.read_bytes(path) == disk.read_bytes(place + path[len(package) :]) for path in sources)


def _comes_first(folder: str, step: Step, root: str) -> bool:
    """Whether the step has the folder on its import path, ahead of what is installed."""
    first = step.env.get("PYTHONPATH", "").split(":") if step.env.get("PYTHONPATH") else []
    if step.program.startswith("python") and ("-m" in step.words[:4] or "manage.py" in step.words):
        first.append(".")
    # Pytest adds the folder above a package of tests, that of a conftest.py, and those of its own setting.
    if any(disk.kind(f"{folder}/{name}") for name in ("conftest.py", "tests/__init__.py", "test/__init__.py")):
        first.append(folder)
    for project in {step.folder, root}:
        settings = "\n".join(
            disk.read_text(f"{project}/{name}") for name in ("pytest.ini", "tox.ini", *PYTHON_MANIFESTS)
        )
        for value in re.findall(r"(?m)^pythonpath *= *(\[[^\]]*|.*(?:\n[ \t]+\S.*)*)", settings):
            first += [f"{project}/{word}" for word in re.findall(r"[\w./-]+", value) if "unittest" not in step.words]
    known = [os.path.join(step.folder, path) for path in first if UNKNOWN not in path]
    return os.path.realpath(folder) in map(os.path.realpath, known)


def _foreign_node(repository: Repository, names: list[str]) -> Foreign | None:
    """Node looks in every `node_modules` above, so a worktree inside the main checkout finds that one's links."""
    root = repository.root
    manifests = [f"{root}/{name}" for name in names if disk.name(name) == "package.json"]
    packages = {disk.parent(path): json_object(path) for path in manifests if "/node_modules/" not in path}
    own = {str(package["name"]) for package in packages.values() if "name" in package}
    for folder, package in packages.items():
        needed = {name for key in DEPENDENCIES if isinstance(listed := package.get(key), dict) for name in listed}
        for name in sorted(own if folder == root else own & needed):
            place = _resolved(folder, name)
            if place and "/node_modules/" not in place and place not in packages and not _is_in_tree(repository, place):
                install = commands(Path(root), names).get("Install", ["npm install"])[0]
                is_linked = disk.kind(f"{root}/node_modules") == disk.LINK
                return Foreign(name, place, install=f"rm node_modules && {install}" if is_linked else install)
    return None


def _is_in_tree(repository: Repository, place: str) -> bool:
    return repository.workspace.work_tree(place) == repository.root


def _resolved(folder: str, name: str) -> str:
    links = (f"{above}/node_modules/{name}" for above in (folder, *Path(folder).parents))
    return next((os.path.realpath(link) for link in links if os.path.exists(link)), "")


def json_object(path: str) -> dict[str, object]:
    return json_edits.object_in(disk.read_text(path), path)
