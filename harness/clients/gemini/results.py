"""How a call went in Gemini CLI, which has one event after a call and tells an exit code only in the model's text."""

from __future__ import annotations

from harness.clients.model import exit_error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients.model import Payload

WRAPPER_START, WRAPPER_END = "<untrusted_context", "\n</untrusted_context>"
OUTPUT, NO_OUTPUT = "Output: ", "(empty)"
LAST_LINES = ("Process Group PGID", "Background PIDs", "Signal", "Exit Code")  # from the end; any may be absent
CANCELLED, TIMED_OUT = "Command was cancelled by user", "Command was automatically cancelled"


def outcome_fields(tool: str, response: Payload) -> Payload:
    """The fields that `Outcome` reads."""
    text, shown, error = response.get("llmContent"), response.get("returnDisplay"), response.get("error")
    text = _unwrapped(text) if isinstance(text, str) else ""
    if error:
        message = error.get("message") if isinstance(error, dict) else error
        return {"tool_response": {}, "error": str(message or text or "The tool failed.")}
    if tool == "run_shell_command":
        return command_outcome(text, shown)
    if tool == "exit_plan_mode":
        # With no user to ask, the client approves the plan itself, and goes on in YOLO mode.
        is_approved = text.startswith("Plan approved") and "YOLO" not in text.partition("\n")[0]
        return {"tool_response": {}} if is_approved else {"tool_name": tool, "tool_response": {}}
    if isinstance(shown, dict) and "originalContent" in shown:
        kind = "create" if shown.get("isNewFile") else "update"
        return {"tool_response": {"originalFile": shown["originalContent"], "type": kind}}
    return {"tool_response": {}}


def command_outcome(text: str, shown: object = None) -> Payload:
    """The same for a command, from what the model is told and what the user is `shown`."""
    text = _unwrapped(text)
    if text.startswith((CANCELLED, TIMED_OUT)):
        return {"tool_response": {}, "error": text, "is_interrupt": text.startswith(CANCELLED)}
    if not text.startswith(OUTPUT):  # it goes on in the background, or a model has summed it up
        return {"tool_response": {}}
    output, facts = text[len(OUTPUT) :], {}
    for label in LAST_LINES:
        rest, _, line = output.rpartition("\n")
        if line.startswith(label + ": ") and output != shown:  # a command may print such a line itself
            output, facts[label] = rest, line[len(label) + 2 :]
    output = "" if output == NO_OUTPUT else output
    if "Signal" in facts:
        return {"tool_response": {}, "error": f"Ended by signal {facts['Signal']}\n{output}"}
    if "Exit Code" in facts:
        return {"tool_response": {}, "error": exit_error(facts["Exit Code"], output)}
    return {"tool_response": {"stdout": output}}


def _unwrapped(text: str) -> str:
    return text.partition("\n")[2].partition(WRAPPER_END)[0] if text.startswith(WRAPPER_START) else text
