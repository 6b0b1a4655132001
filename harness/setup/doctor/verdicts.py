"""Whether the installed guard gives the right verdicts. Every command here is judged, never run."""

from __future__ import annotations

import json
import re
import shlex
from pathlib import Path
from typing import Iterator

from harness import UserError
from harness.setup.corpus.cases import load
from harness.setup.doctor.installation import Installation, some
from harness.setup.install import selftest
from harness.setup.install.check import FAIL, OK, Finding

SKILL = "skills/harness-doctor"
# One for each verdict, and none that needs a repository.
SAMPLE = (("Bash", "ls", "pass"), ("PowerShell", "Get-Date", "ask"), ("Bash", "git push --force origin main", "deny"))


def sample(patient: Installation) -> Iterator[Finding]:
    if patient.settings is None or not patient.is_installed:
        return
    hook = ""
    if patient.is_plugin:
        root = patient.pins.plugin_folder
        if not Path(root, "hooks/harness.sh").is_file():  # updated since; the next session catches up
            return
        hook = shlex.join(
            ["/bin/bash", "-p", root + "/hooks/harness.sh", "--plugin", str(patient.kit.parent), "pre-tool"]
        )
    for tool, command, expect in SAMPLE:
        if failure := selftest.failure(patient.places, tool, command, expect, hook):
            yield Finding(FAIL, "sample", f"`{command}` should get {expect}, but {failure}", patient.repair)
            return
    yield Finding(OK, "sample", f"{len(SAMPLE)} calls got their verdicts through the registered command line")


def corpus(patient: Installation) -> Iterator[Finding]:
    if not patient.is_installed:
        return
    skill = patient.kit / SKILL
    shipped = skill / "fixtures/hook-cases.jsonl"
    cases, origins = [], {}
    for path in (shipped, *sorted(Path(patient.store.path("corpus")).glob("*.jsonl"))):
        try:
            loaded = load(path)
        except UserError as error:
            yield Finding(FAIL, "corpus", str(error), patient.repair if path == shipped else "Correct or remove it.")
            continue
        for case in loaded:
            name = case.id if path == shipped else f"{path.name}:{case.id}"
            origins[name] = path
            cases.append({**vars(case), "id": name})
    chosen = [case for case in cases if patient.full or not case["setup"]]
    arguments = str(skill / "scripts/hook_corpus.py"), "hooks", "--summary", "--cases", "/dev/stdin"
    code, said = patient.python(*arguments, stdin="\n".join(map(json.dumps, chosen)))
    wrong = re.findall(r"^FAIL (.+) at \w+: (expected \w+, got \w+)$", said, re.M)
    for is_shipped, fix in (True, patient.repair), (False, "See why with `harness explain`, or correct the case."):
        if names := [f"{name} ({how})" for name, how in wrong if (origins.get(name) == shipped) == is_shipped]:
            yield Finding(FAIL, "corpus", f"{len(names)} of {len(chosen)} wrong: {some(names)}", fix)
    if not code:
        rest = f"; --full adds {len(cases) - len(chosen)} that need set-up" if chosen != cases else ""
        yield Finding(OK, "corpus", f"{len(chosen)} cases pass in the installed copy{rest}")
    elif not wrong:
        yield Finding(FAIL, "corpus", "could not run: " + said.rpartition("\n")[2], patient.repair)
