"""How a tool call went, as the hook after it is told."""

from __future__ import annotations

from harness.clients.model import EXIT_CODE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients.model import Payload


class Outcome:
    """What the client does not say is empty, False or None."""

    def __init__(self, payload: Payload) -> None:
        given = payload.get("tool_response")
        response = given if isinstance(given, dict) else {}
        error, duration, original = payload.get("error"), payload.get("duration_ms"), response.get("originalFile")
        self.error = error if isinstance(error, str) else ""  # all that a failed call printed
        printed = [text for text in (response.get("stdout"), response.get("stderr")) if text and isinstance(text, str)]
        self.output = "\n".join(printed)  # of a command that exited with 0
        self.was_interrupted = bool(payload.get("is_interrupt"))
        self.exit_code = _exit_code(response, self.error)
        self.milliseconds = duration if isinstance(duration, int) else None
        self.original_text = original if isinstance(original, str) else ""  # of the file that was edited
        self.replaced_file = response.get("type") == "update"  # whether the file that was written had been there
        # No user sees a subagent's plan.
        self.approved_plan = payload.get("tool_name") == "ExitPlanMode" and not response.get("isAgent")


def _exit_code(response: Payload, error: str) -> int | None:
    """A command's exit code, if it ran to its end and the client tells."""
    if error:
        first_line = error[:40].partition("\n")[0]
        label, _, number = first_line.rpartition(" ")
        return int(number) if label == EXIT_CODE and number.isdecimal() else None
    # A command that takes too long goes on in the background, and a last `grep` or `diff` may exit with 1 as a success.
    is_open = any(response.get(key) for key in ("interrupted", "backgroundTaskId", "returnCodeInterpretation"))
    return 0 if "stdout" in response and not is_open else None
