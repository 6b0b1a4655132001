"""A case gets the same verdict, from the same rules, in every client's payload.

HARNESS_CASES names another case file, and HARNESS_EVERY how sparse the sample of its commands is.
"""

import json
import os
import re
import uuid
from pathlib import Path

import pytest

from harness.clients.event import PROJECT_VARIABLE
from harness.hooks.dispatch import handle
from harness.setup.corpus.cases import load
from harness.workspace import SANDBOXED
from support import CASES, shapes

ALL = load(Path(os.environ.get("HARNESS_CASES", CASES)))
COMMANDS = [case for case in ALL if case.tool == "Bash"]
SAMPLE = COMMANDS[:: int(os.environ.get("HARNESS_EVERY", "6"))] + [case for case in ALL if case.tool != "Bash"]
CAN_ASK = ("claude", "copilot", "vscode")


def judged(box, shape, case):
    """The verdict and the rules behind it; None if the client has no such tool."""
    given, place = json.loads(box.fill(json.dumps(case.input))), box.path(case.at)
    payload = shapes.payload(shape, case.tool, given, place, session=uuid.uuid4().hex)
    if payload is None:
        return None
    env = {**box.env, PROJECT_VARIABLE: str(place), SANDBOXED: "1"}
    reply = handle("pre-tool", json.dumps(payload).encode(), env, client=shapes.client_of(shape))
    assert "not fully checked" not in reply.out + reply.err
    verdict, reason = shapes.read_reply(shape, reply)
    if verdict == "deny" and "cannot ask for approval" in reason:
        verdict = "ask" if shape not in CAN_ASK else "needlessly denied"
    elif verdict == "ask" and shape not in CAN_ASK:
        verdict = "asked in vain"
    return verdict, re.findall(r"^(?:BLOCKED|ASK) \[(.+?)\]", reason, re.MULTILINE)


@pytest.mark.parametrize("case", SAMPLE, ids=lambda case: case.id)
def test_every_shape_gets_the_same_verdict(fresh, case):
    if case.setup:
        fresh.run(case.setup, case.at)
    judged(fresh, "claude", case)  # a first stop makes ~/.harness, which a later call may find at risk
    found = {shape: verdict for shape in shapes.SHAPES if (verdict := judged(fresh, shape, case))}
    assert found == dict.fromkeys(found, found["claude"]), case.input
    assert case.tool != "Bash" or len(found) == len(shapes.SHAPES) or len(case.input) > 1
