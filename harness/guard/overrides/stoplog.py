"""The log of what the guard stopped, or would have: a JSON object a line, redacted, in two files of capped size."""

from __future__ import annotations

from harness.base import disk, quickjson, times
from harness.base.store import Store
from harness.text.redact import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from harness.clients import Event
    from harness.guard.verdict import Verdict
    from harness.workspace import Workspace

DEFAULT_FILE = "logs/stops.jsonl"
MAX_TEXT, MAX_READ = 2000, 1 << 16
MAX_ENTRIES = 10


def log_path(workspace: Workspace) -> str:
    """`logging.file`. Opening a FIFO could wait for ever, so anything but a plain file gives way to the default."""
    chosen: str = workspace.config().values.get("logging.file", "")
    is_usable = chosen.startswith("/") and disk.kind(chosen, follow=True) in (0, disk.FILE)
    return chosen if is_usable else Store(workspace.home).path(DEFAULT_FILE)


def record(event: Event, verdict: Verdict) -> None:
    """One entry for each rule and outcome."""
    from harness.guard.rules.messages import headline

    workspace = event.workspace
    level = workspace.config().text("logging.level")
    outcomes = [(finding, "") for finding in verdict.findings if level != "error"]
    outcomes += verdict.noted if level in ("info", "debug") else []
    messages: dict[tuple[str, str, str], str] = {}
    for finding, lifted in outcomes:
        if (finding.rule.id, finding.verdict, lifted) not in messages and len(messages) < MAX_ENTRIES:
            messages[finding.rule.id, finding.verdict, lifted] = headline(finding)
    if not messages and level == "debug":
        messages["", "pass", ""] = ""
    call = _call(event) if messages else {}
    for (rule, decision, lifted), message in messages.items():
        entry = {**call, "rule": rule, "verdict": decision, "lifted": lifted or None, "message": message}
        line = quickjson.dumps(entry)
        all_but_the_time = line.partition(",")[2] if call["tool_use_id"] else ""
        Store(workspace.home).log(log_path(workspace), line, once=all_but_the_time)


def record_warning(event: Event, rule: str, path: str, message: str) -> None:
    """For a check after an edit. A patch is left out, since it holds the file's text."""
    workspace = event.workspace
    if workspace.config().text("logging.level") != "error":
        entry = {**_call(event), "command": None, "path": redact(path), "rule": rule, "verdict": "warn"}
        Store(workspace.home).log(log_path(workspace), quickjson.dumps({**entry, "lifted": None, "message": message}))


def _call(event: Event) -> dict[str, object]:
    def safe(text: str) -> str:
        text = redact(
            text[:MAX_READ]
        )  # before the last cut, which could leave half a secret that no longer looks like one
        return text if len(text) <= MAX_TEXT else text[:MAX_TEXT] + "…"

    return {
        "time": times.stamp(),
        "session": safe(event.workspace.session),
        "tool_use_id": safe(event.text("tool_use_id")),
        "cwd": safe(event.workspace.cwd),
        "tool": safe(event.text("tool_name")),
        "command": safe(event.call.command) or None,
        "path": safe(event.call.path) or None,
    }


def entries(workspace: Workspace) -> list[dict[str, Any]]:
    """Oldest first, from the default log and the configured one. A call that was judged twice counts once."""
    found: dict[object, dict[str, Any]] = {}
    for path in dict.fromkeys([Store(workspace.home).path(DEFAULT_FILE), log_path(workspace)]):
        for entry in quickjson.records(f"{disk.read_text(path + '.1')}\n{disk.read_text(path)}"):
            try:
                key = [
                    entry[name] for name in ("tool_use_id", "session", "command", "path", "rule", "verdict", "lifted")
                ]
                if isinstance(entry["time"], str):
                    found.setdefault(str(key) if key[0] else len(found), entry)
            except KeyError:  # not ours
                pass
    return sorted(found.values(), key=lambda entry: entry["time"])
