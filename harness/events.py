"""Hook name to handlers, and the one crash policy: our own trouble is logged and shown, and never blocks the user."""

from __future__ import annotations

import posix
import sys

from harness import disk, quickjson
from harness.clients import Event, Reply, reply_to

# A handler is `module:function`, imported only when its event arrives.
HANDLERS = {
    "pre-tool": ("harness.events:guard_call",),
}


def guard_call(event: Event) -> None:
    from harness.guard import judge

    given = event.payload.get("tool_input")
    if not isinstance(given, dict):
        _log(event, "payload", ValueError("it has no tool_input"))
        return
    verdict = judge(event.text("tool_name"), given, event.workspace, *event.args[:1])
    event.faults += verdict.faults
    if verdict.findings:
        event.decision, event.reason = verdict.decision, verdict.message


def handle(name: str, data: bytes, env: dict[str, str], args: list[str] | None = None) -> Reply:
    """All that a hook call does. `env` is the caller's environment, with its folder as PWD."""
    try:
        payload = quickjson.loads(data.decode("utf-8", "replace").lstrip("\ufeff"))
        if not isinstance(payload, dict):
            raise ValueError("it is not a JSON object")
    except (ValueError, RecursionError) as error:
        _log(Event({}, env, []), "payload", error)
        return Reply()
    event = Event(payload, env, args or [])
    for handler in HANDLERS.get(name, ()):
        module, _, function = handler.partition(":")
        try:
            __import__(module)
            getattr(sys.modules[module], function)(event)
        except Exception as error:
            event.faults.append((f"hook {name}", error))
    return reply_to(event, [_log(event, part, error) for part, error in event.faults])


def _log(event: Event, part: str, error: Exception) -> str:
    """Log a fault, and word it for the user. Its text may quote the call, so only its type and place are kept."""
    import time

    from harness.store import Store

    trace, place = error.__traceback__, ""
    while trace:
        place, trace = f"{disk.name(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}", trace.tb_next
    cause = str(error) if part == "payload" else f"{type(error).__name__} at {place}"
    Store(event.workspace.home).log(
        "logs/errors.jsonl", quickjson.dumps({"time": int(time.time()), "part": part, "error": cause})
    )
    return f"harness: {part} failed ({cause}), so this call was not fully checked. See ~/.harness/logs/errors.jsonl."


def environment() -> dict[str, str]:
    env = {
        key.decode("utf-8", "replace"): value.decode("utf-8", "surrogateescape") for key, value in posix.environ.items()
    }
    try:
        env["PWD"] = posix.getcwd()
    except OSError:  # the folder has been deleted
        pass
    return env


def main(argv: list[str]) -> None:
    name, *args = argv or [""]
    reply = handle(name, disk.read_all(0), environment(), args)
    disk.write_all(1, reply.out.encode("utf-8", "replace"))
    disk.write_all(2, reply.err.encode("utf-8", "replace"))
    posix._exit(reply.code)  # tearing the interpreter down would take a millisecond, and there is nothing to flush
