"""Run the registered hook once, the way the client does."""

from __future__ import annotations

import json
from typing import NamedTuple

from harness.base import processes
from harness.clients import settings
from harness.clients.hook_entries import guard_commands
from harness.clients.installing import Places

HOOK_SECONDS = 20


class SampleCall(NamedTuple):
    tool: str
    command: str
    verdict: str


UNJUDGED_CALL = SampleCall("PowerShell", "Get-Date", "ask")  # it needs no repository


def failure(places: Places, call: SampleCall = UNJUDGED_CALL, hook: str = "") -> str | None:
    """Why the guard does not give the call its verdict, if it does not.

    `hook` is a command line to try in place of the registered one.
    """
    lines = [hook] if hook else guard_commands(settings.read(places.settings))
    if not lines:
        return f"no hook of ours is in {places.settings}"
    payload = places.installer.call_payload(call.tool, {"command": call.command}, places.home)
    data = json.dumps({**payload, "harness_self_test": True}).encode()
    try:
        done = processes.run(["/bin/sh", "-c", f"HARNESS_WARM=0 {lines[0]}"], stdin=data, seconds=HOOK_SECONDS)
    except processes.ProgramTimeoutError:
        return "the hook timed out"
    answer = places.installer.read_answer(done.code, done.output, done.errors)
    expected = "deny" if call.verdict == "ask" and not places.client.can_ask else call.verdict
    if answer.verdict == expected and not answer.warning:
        return None
    return f"the hook exited {done.code} and said: {(done.errors + done.output).strip() or 'nothing'}"
