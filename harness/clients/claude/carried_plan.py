"""The plan that Claude Code carries into a fresh session when the user approves it with "Yes, clear context".

No hook tells of that approval: ExitPlanMode counts as rejected, and the new session's prompt fires no event.
"""

from __future__ import annotations

from collections import Counter
from contextlib import suppress

from harness.base import times
from harness.clients.claude.transcript_items import records
from harness.clients.model import OTHER_SHAPE, CarriedPlan
from harness.clients.user_words import carries_plan


def read(transcript: str) -> CarriedPlan | None:
    """The approval that the transcript opens with. A prompt in the same words has no `planContent` beside it."""
    with suppress(OSError, *OTHER_SHAPE), open(transcript, "rb") as file:
        first = next((record for record in records(file, Counter()) if record.get("type") == "user"), None)
        if first and "planContent" in first and carries_plan(str(first["message"]["content"])):
            moment = times.from_stamp(str(first["timestamp"]))
            return CarriedPlan(str(first["cwd"]), str(first["gitBranch"]), moment)
    return None
