"""The guard's stops, as a transcript has their messages."""

from __future__ import annotations

import re
from typing import NamedTuple

from harness.clients.call_input import bare_result
from harness.clients.transcript import Call

# `BLOCKED [R06] force-push: `. Older releases gave no name, and a rule whose id is its name has none.
HEAD = r"(?P<word>BLOCKED|ASK) \[(?P<rule>[^\]\n]+)\](?: [\w-]+)?: "
FIRST = re.compile(HEAD + r"(?P<message>.*)")
ANY = re.compile(r"(?m)(?:^|: )" + HEAD)


class PastStop(NamedTuple):
    verdict: str
    rule: str  # its id
    message: str


def first_stop(call: Call) -> PastStop | None:
    """The stop with which the call's result starts. Further on, it is something that a command printed."""
    said = FIRST.match(bare_result(call)) if call.outcome != "ok" else None
    return PastStop("ask" if said["word"] == "ASK" else "deny", said["rule"], said["message"]) if said else None


def rules_behind(call: Call) -> set[str]:
    """The ids of all the rules that stopped the call, or asked about it."""
    refusal = call.result if call.outcome in ("blocked", "rejected") else ""
    return {said["rule"] for said in ANY.finditer(f"{refusal}\n{call.asked}")} if refusal or call.asked else set()
