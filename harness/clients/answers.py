"""A hook's reply to a tool call, read back as a client would read it."""

from __future__ import annotations

import json
from typing import NamedTuple


class Answer(NamedTuple):
    verdict: str  # pass, ask or deny; from a faulty hook also allow or error
    message: str = ""  # for the model
    warning: str = ""  # for the user, when the guard itself had trouble


def read_answer(code: int, out: str, err: str) -> Answer:
    """What a hook's exit code and output mean in the protocol that most clients share."""
    if code:
        return Answer("deny" if code == 2 else "error", err)
    try:
        reply = json.loads(out.strip() or "{}")
        decision = reply.get("hookSpecificOutput", {})
        return Answer(
            decision.get("permissionDecision", "pass"),
            decision.get("permissionDecisionReason", ""),
            reply.get("systemMessage", ""),
        )
    except (ValueError, AttributeError):
        return Answer("error", f"not a hook's reply: {out}")
