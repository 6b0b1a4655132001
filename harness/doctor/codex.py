"""Whether Codex will call us."""

from __future__ import annotations

from dataclasses import replace
from typing import Iterator

from harness.doctor import client, kit
from harness.doctor.patient import Patient
from harness.install import check
from harness.install.check import Finding
from harness.install.places import Places


def codex(patient: Patient) -> Iterator[Finding]:
    """Beside Claude Code, Codex has a copy of the kit of its own, which is checked here."""
    places = patient.places if patient.places.is_codex else Places.find("codex")
    if places.is_installed and not patient.places.is_codex:
        other = replace(patient, places=places)
        for finding in (*client.registration(other), *kit.files(other), *kit.pins(other)):
            yield finding._replace(subject="Codex")
    if places.is_installed:
        yield from check.codex_setup(places)
