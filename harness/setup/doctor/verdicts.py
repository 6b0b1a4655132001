"""Whether the installed guard gives the right verdicts. Every command here is judged, never run."""

from __future__ import annotations

import json
import re
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Iterator

from harness import UserError
from harness.clients.checkup import FAIL, OK, Finding
from harness.clients.hook_entries import LAUNCHER
from harness.setup.corpus.cases import Case, load
from harness.setup.doctor.installation import Installation
from harness.setup.install.selftest import UNJUDGED_CALL, SampleCall, failure
from harness.text.counts import first_few

SKILL = "skills/harness-doctor"
# One for each verdict, and none that needs a repository.
SAMPLE = (SampleCall("Bash", "ls", "pass"), UNJUDGED_CALL, SampleCall("Bash", "git push --force origin main", "deny"))


def sample(installation: Installation) -> Iterator[Finding]:
    if installation.settings is None or not installation.is_installed:
        return
    hook = ""
    if installation.is_plugin:
        launcher = Path(installation.pins.plugin_folder, LAUNCHER)
        if not launcher.is_file():  # updated since; the next session catches up
            return
        hook = shlex.join(["/bin/bash", "-p", str(launcher), "--plugin", str(installation.kit.parent), "pre-tool"])
    for call in SAMPLE:
        if why := failure(installation.places, call, hook):
            yield Finding(FAIL, "sample", f"`{call.command}` should get {call.verdict}, but {why}", installation.repair)
            return
    yield Finding(OK, "sample", f"{len(SAMPLE)} calls got their verdicts through the registered command line")


def corpus(installation: Installation) -> Iterator[Finding]:
    if not installation.is_installed:
        return
    shipped: list[Case] = []
    try:
        shipped = load(installation.kit / SKILL / "fixtures/hook-cases.jsonl")
    except UserError as error:
        yield Finding(FAIL, "corpus", str(error), installation.repair)
    own: list[Case] = []
    for path in sorted(Path(installation.store.path("corpus")).glob("*.jsonl")):
        try:
            own += [replace(case, id=f"{path.name}:{case.id}") for case in load(path)]
        except UserError as error:
            yield Finding(FAIL, "corpus", str(error), "Correct or remove it.")
    yield from _judged(installation, shipped, own)


def _judged(installation: Installation, shipped: list[Case], own: list[Case]) -> Iterator[Finding]:
    """Have the installed copy judge the kit's cases and the user's own."""
    chosen = [case for case in (*shipped, *own) if installation.full or not case.setup]
    left_out = len(shipped) + len(own) - len(chosen)
    arguments = str(installation.kit / SKILL / "scripts/hook_corpus.py"), "hooks", "--summary", "--cases", "/dev/stdin"
    code, said = installation.python(*arguments, stdin="\n".join(json.dumps(vars(case)) for case in chosen))
    if wrong := re.findall(r"^FAIL (.+) at \w+: (expected \w+, got \w+)$", said, re.M):
        yield from _wrong_among(shipped, wrong, len(chosen), installation.repair)
        yield from _wrong_among(own, wrong, len(chosen), "See why with `harness explain`, or correct the case.")
    elif code:
        yield Finding(FAIL, "corpus", "could not run: " + said.rpartition("\n")[2], installation.repair)
    else:
        rest = f"; --full adds {left_out} that need set-up" if left_out else ""
        yield Finding(OK, "corpus", f"{len(chosen)} cases pass in the installed copy{rest}")


def _wrong_among(cases: list[Case], wrong: list[tuple[str, str]], total: int, fix: str) -> Iterator[Finding]:
    ids = {case.id for case in cases}
    if names := [f"{name} ({how})" for name, how in wrong if name in ids]:
        yield Finding(FAIL, "corpus", f"{len(names)} of {total} wrong: {first_few(names)}", fix)
