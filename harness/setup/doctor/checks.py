"""The list of checks. Each is `module:function`, takes a `Installation` and yields findings."""

from __future__ import annotations

import importlib
from concurrent.futures import ThreadPoolExecutor

from harness import UserError
from harness.setup.doctor.installation import Installation
from harness.setup.install.check import FAIL, NOTE, WARN, Finding

CHECKS = (
    "client:tools",
    "client:settings",
    "client:registration",
    "client:other_settings",
    "client:sandbox_paths",
    "plugin:mirror",
    "codex:codex",
    "kit:files",
    "kit:pins",
    "kit:bundle",
    "verdicts:sample",
    "verdicts:corpus",
    "state:data",
    "state:config",
    "state:grants",
    "state:resident_helper",
    "state:errors",
    "state:last_call",
    "project:project",
)


def examine(patient: Installation) -> list[Finding]:
    with ThreadPoolExecutor(2) as pool:  # the slow ones wait for a process, beside the rest
        started = {name: pool.submit(_run, name, patient) for name in CHECKS if name.startswith("verdicts:")}
        done = {name: _run(name, patient) for name in CHECKS if name not in started}
    found = [each for name in CHECKS for each in (done[name] if name in done else started[name].result())]
    return list(dict.fromkeys(each._replace(level=WARN) if each.level == NOTE else each for each in found))


def _run(name: str, patient: Installation) -> list[Finding]:
    """A check that breaks is a finding, and the others go on: its own module may be what is damaged."""
    module, _, function = name.partition(":")
    found = []
    try:
        for finding in getattr(importlib.import_module(f"harness.setup.doctor.{module}"), function)(patient):
            found.append(finding)
    except (UserError, OSError) as error:
        found.append(Finding(FAIL, function, str(error), "Put that right, then run the doctor again."))
    except Exception as error:
        found.append(
            Finding(FAIL, function, f"could not be checked: {type(error).__name__}: {error}", patient.reinstall)
        )
    return found
