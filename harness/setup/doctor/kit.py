"""The installed files."""

from __future__ import annotations

import os
from typing import Iterator

from harness import __version__
from harness.base.atomic import read_if_present
from harness.clients.checkup import FAIL, OK, WARN, Finding
from harness.clients.installing import Places
from harness.setup.doctor.installation import Installation
from harness.setup.install import contents
from harness.setup.install.manifest import Manifest
from harness.setup.install.pinning import starts
from harness.text.counts import first_few

ASK_BUNDLE = "import sys; sys.path.insert(0, sys.argv[1]); from harness.base import bundle; print(bundle.fault())"


def files(installation: Installation) -> Iterator[Finding]:
    places, fix = installation.places, installation.places.how_to_reinstall
    if installation.is_plugin:
        return
    if not installation.is_installed:
        yield Finding(FAIL, "kit", f"not installed in {places.config}", fix)
        return
    manifest = Manifest.load(places)
    if not manifest.version:
        yield Finding(FAIL, "kit", f"the manifest, {places.manifest}, is missing or damaged", fix)
        return
    yield from _against_manifest(places, manifest)
    if manifest.version != __version__:
        yield Finding(WARN, "kit", f"{manifest.version} is installed, and this is {__version__}", fix)
    if not os.path.exists(places.link):
        yield Finding(WARN, "kit", f"the command {places.link} is missing", fix)


def _against_manifest(places: Places, manifest: Manifest) -> Iterator[Finding]:
    names_by_fault: dict[tuple[str, str], list[str]] = {}
    for name in manifest.files:
        if fault := _fault(places, manifest, name):
            names_by_fault.setdefault(fault, []).append(name)
    for (level, what), names in names_by_fault.items():
        yield Finding(level, "kit", f"{what}: {first_few(names)}", places.how_to_reinstall)
    if not names_by_fault:
        yield Finding(OK, "kit", f"{manifest.version}: {len(manifest.files)} files match the manifest")


def _fault(places: Places, manifest: Manifest, name: str) -> tuple[str, str] | None:
    """The level and the words of what is wrong with one file."""
    path = places.config / name
    data = read_if_present(path)
    if data is None:
        return FAIL, "missing"
    if not manifest.has_written(name, data):  # a skill, role or agent is the user's to reword
        return WARN if name.endswith(".md") else FAIL, "changed since the install"
    return (FAIL, "not executable") if contents.lacks_executable_bit(path, data) else None


def pins(installation: Installation) -> Iterator[Finding]:
    pinned = installation.pins
    python, home = pinned.python, pinned.home
    for name, path in ("Python", python), ("git", pinned.git_folder + "/git"):
        if python and not os.access(path, os.X_OK):
            yield Finding(FAIL, "pins", f"the hook's {name}, {path}, is gone", installation.repair)
    if os.access(python, os.X_OK) and not starts(python):
        yield Finding(FAIL, "pins", f"the hook's Python, {python}, does not start", installation.repair)
    if home and os.path.realpath(home) != os.path.realpath(installation.places.home):
        yield Finding(FAIL, "pins", f"installed for another home folder, {home}", installation.repair)


def bundle(installation: Installation) -> Iterator[Finding]:
    if not installation.is_installed:
        return
    code, said = installation.python("-c", ASK_BUNDLE, str(installation.kit))
    if code:
        yield Finding(FAIL, "bundle", "cannot be checked: " + said.rpartition("\n")[2], installation.repair)
    elif said:
        yield Finding(FAIL, "bundle", f"the compiled code {said}", installation.repair)
    else:
        yield Finding(OK, "bundle", "the compiled code matches the sources")
