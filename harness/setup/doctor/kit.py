"""The installed files."""

from __future__ import annotations

import os
from typing import Iterator

from harness import __version__
from harness.base.atomic import read_if_present
from harness.setup.doctor.installation import Installation, some
from harness.setup.install import contents
from harness.setup.install.check import FAIL, OK, WARN, Finding
from harness.setup.install.manifest import Manifest, digest
from harness.setup.install.pins import starts

ASK_BUNDLE = "import sys; sys.path.insert(0, sys.argv[1]); from harness.base import bundle; print(bundle.fault())"


def files(patient: Installation) -> Iterator[Finding]:
    places = patient.places
    if patient.is_plugin:
        return
    if not patient.is_installed:
        yield Finding(FAIL, "kit", f"not installed in {places.config}", patient.reinstall)
        return
    manifest = Manifest.load(places)
    if not manifest.version:
        yield Finding(FAIL, "kit", f"the manifest, {places.manifest}, is missing or damaged", patient.reinstall)
        return
    faults: dict[tuple[str, str], list[str]] = {}
    for name, digests in manifest.files.items():
        path = places.config / name
        data = read_if_present(path)
        if data is None:
            fault = FAIL, "missing"
        elif digest(data) not in digests:  # a skill, role or agent is the user's to reword
            fault = WARN if name.endswith(".md") else FAIL, "changed since the install"
        elif contents.mode(data) & 0o100 and not path.stat().st_mode & 0o100:
            fault = FAIL, "not executable"
        else:
            continue
        faults.setdefault(fault, []).append(name)
    for (level, what), names in faults.items():
        yield Finding(level, "kit", f"{what}: {some(names)}", patient.reinstall)
    if not faults:
        yield Finding(OK, "kit", f"{manifest.version}: {len(manifest.files)} files match the manifest")
    if manifest.version != __version__:
        yield Finding(WARN, "kit", f"{manifest.version} is installed, and this is {__version__}", patient.reinstall)
    if not os.path.exists(places.link):
        yield Finding(WARN, "kit", f"the command {places.link} is missing", patient.reinstall)


def pins(patient: Installation) -> Iterator[Finding]:
    python, home, git_folder, *_ = patient.pins
    for name, path in ("Python", python), ("git", git_folder + "/git"):
        if python and not os.access(path, os.X_OK):
            yield Finding(FAIL, "pins", f"the hook's {name}, {path}, is gone", patient.repair)
    if os.access(python, os.X_OK) and not starts(python):
        yield Finding(FAIL, "pins", f"the hook's Python, {python}, does not start", patient.repair)
    if home and os.path.realpath(home) != os.path.realpath(patient.places.home):
        yield Finding(FAIL, "pins", f"installed for another home folder, {home}", patient.repair)


def bundle(patient: Installation) -> Iterator[Finding]:
    if not patient.is_installed:
        return
    code, said = patient.python("-c", ASK_BUNDLE, str(patient.kit))
    if code:
        yield Finding(FAIL, "bundle", "cannot be checked: " + said.rpartition("\n")[2], patient.repair)
    elif said:
        yield Finding(FAIL, "bundle", f"the compiled code {said}", patient.repair)
    else:
        yield Finding(OK, "bundle", "the compiled code matches the sources")
