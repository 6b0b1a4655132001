"""Hook name to handlers, and the one crash policy: our own trouble is logged and shown, and never blocks the user."""

from __future__ import annotations

import posix
import sys

from harness import KIT, UNREAD
from harness.base import disk, quickjson
from harness.clients import Event, Reply
from harness.hooks import helper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Iterable

    Steps = Callable[[Event, tuple[str, ...]], Iterable[str]]

MAX_PAYLOAD = 1 << 25
NO_VERDICT = "ASK [unjudged]: The guard failed while judging this call. `harness doctor` shows the fault."


class Hook:
    """A handler is `module:function`, imported only when its event arrives.

    `event` is the client's name for one that can give the agent context. `switch` is the setting that turns the hook
    off, besides `hooks.enable`.
    """

    def __init__(self, *handlers: str, event: str = "", switch: str = "") -> None:
        self.handlers = handlers
        self.event = event
        self.switch = switch


CLEAN_UP = ("harness.hooks.lifecycle.subagents:end_session", "harness.hooks.lifecycle.cleanup:run")
HOOKS = {
    "pre-tool": Hook(
        "harness.hooks.dispatch:guard_call",
        "harness.undo:before_call",
        "harness.guard.after_call:start_watch",
        event="PreToolUse",
        switch="hooks.pre_tool_use",
    ),
    "post-tool": Hook(
        "harness.hooks.dispatch:note_approval",
        "harness.undo:after_call",
        "harness.workflow.hooks:after_call",
        "harness.guard.after_call.edits:check",
        "harness.guard.after_call:end_watch",
        "harness.memory:note",
        "harness.hooks.lifecycle:tell_ci",
        "harness.hooks.lifecycle:watch_ci",
        "harness.sessions:watch",
        event="PostToolUse",
        switch="hooks.post_tool_use",
    ),
    "post-tool-failure": Hook(
        "harness.hooks.dispatch:note_approval",
        "harness.undo:after_call",
        "harness.guard.after_call:end_watch",
        "harness.memory:note",
        "harness.hooks.lifecycle:tell_ci",
        "harness.sessions:watch",
        event="PostToolUseFailure",
        switch="hooks.post_tool_use",
    ),
    "user-prompt": Hook(
        "harness.memory:note",
        "harness.hooks.lifecycle:tell_ci",
        "harness.sessions:watch",
        "harness.workflow.roles:hint",
        event="UserPromptSubmit",
    ),
    "session-start": Hook(
        "harness.base.bundle:renew",
        "harness.workspace.projects:at_session_start",
        "harness.hooks.helper:start",
        "harness.hooks.dispatch:put_cli_on_path",
        "harness.setup.doctor:stamp",
        "harness.setup.plugin:tell_process",
        "harness.undo:tidy",
        "harness.memory:note",
        "harness.memory.refresh:at_session_start",
        "harness.memory.inject:at_session_start",
        "harness.hooks.lifecycle:tell_ci",
        "harness.hooks.lifecycle.state:tell_plan",
        "harness.hooks.lifecycle.state:monitor",
        "harness.setup.adopt:at_session_start",
        "harness.workflow.hooks:sync_on_start",
        "harness.sessions.hooks:name_session",
        "harness.sessions.hooks:at_session_start",
        "harness.workflow.roles:restore",
        "harness.workflow.roles:hint",
        event="SessionStart",
    ),
    "session-end": Hook(
        "harness.workflow.delegation:end_session",
        "harness.memory:note_turn",
        "harness.memory:note",
        "harness.memory.refresh:at_session_end",
        "harness.hooks.lifecycle.state:monitor",
        "harness.hooks.lifecycle.state:summarise",
        *CLEAN_UP,
        "harness.sessions:at_session_end",
    ),
    "subagent-start": Hook(
        "harness.setup.plugin:tell_process",
        "harness.memory.inject:at_subagent_start",
        "harness.hooks.lifecycle.subagents:start",
        event="SubagentStart",
    ),
    "stop": Hook("harness.memory:note_turn", "harness.sessions:watch"),
    "pre-compact": Hook("harness.sessions.hooks:save_now"),
    "permission": Hook("harness.guard.permission:approve", event="PermissionRequest"),
    "subagent-stop": Hook("harness.hooks.lifecycle.subagents:stop"),
    "notification": Hook("harness.hooks.lifecycle.logs:notification"),
    "permission-denied": Hook("harness.hooks.lifecycle.logs:permission_denied"),
    # Parts of those, for `harness hook`.
    "session-init": Hook("harness.hooks.lifecycle.state:tell_plan", event="SessionStart"),
    "harness-check": Hook("harness.setup.adopt:at_session_start", event="SessionStart"),
    "role-hint": Hook("harness.workflow.roles:hint", event="SessionStart"),
    "session-monitor": Hook("harness.hooks.lifecycle.state:monitor"),
    "session-summary": Hook("harness.hooks.lifecycle.state:summarise"),
    "session-cleanup": Hook(*CLEAN_UP),
    "ci-status": Hook("harness.hooks.lifecycle.ci:by_hand", event="PostToolUse"),
    # Run detached, by the kit itself.
    "session-save": Hook("harness.sessions.hooks:save_now"),
    "memory-refresh": Hook("harness.memory.refresh:run"),
    "ci-watch": Hook("harness.hooks.lifecycle.ci:watch"),
}


def guard_call(event: Event) -> None:
    from harness.guard.verdict import judge

    if event.payload.get("tool_input") is None:
        _log(event, "payload", ValueError("it has no tool_input"))
        return
    workspace, call = event.workspace, event.text("tool_use_id")
    event.decision, event.reason = "ask", NO_VERDICT  # which stands if we crash before there is one
    verdict = judge(event.call, workspace, "".join(event.args[:1]))
    event.verdict = verdict
    event.faults += verdict.faults
    event.decision, event.reason = verdict.decision, verdict.message if verdict.findings else ""
    if event.decision == "ask" and verdict.on_approval and call:
        event.marks.hold(call, verdict.on_approval)
    if verdict.findings or verdict.noted or workspace.config().values.get("logging.level") == "debug":
        from harness.guard.overrides import stoplog

        stoplog.record(event, verdict)
    if any(config.problems or config.ignored for config in workspace.configs.values()):
        from harness.hooks.config_notices import tell

        tell(event)


def note_approval(event: Event) -> None:
    """A call that was asked about has run, so the user approved it."""
    event.marks.release(event.text("tool_use_id"))


def put_cli_on_path(event: Event) -> None:
    """For the agent's Bash calls, whose shell reads this file."""
    workspace = event.workspace
    file = workspace.env.get("CLAUDE_ENV_FILE")
    line = f'export PATH={workspace.quote(workspace.expand(KIT + "/bin", workspace.cwd))}:"$PATH"\n'
    if file and line not in disk.read_text(file):
        with open(file, "a", encoding="utf-8") as exports:
            exports.write(line)


def handle(
    name: str, data: bytes, env: dict[str, str], args: list[str] | None = None, steps: Steps | None = None
) -> Reply:
    """All that a hook call does. `env` is the caller's environment, with its folder as PWD.

    `steps` picks the handlers to run, for a call that the helper and the cold path may share.
    """
    try:
        text = data.decode("utf-8", "replace").lstrip("\ufeff") if len(data) <= MAX_PAYLOAD else _head(data)
        payload = quickjson.loads(text)
        if not isinstance(payload, dict):
            raise ValueError("it is not a JSON object")
    except (ValueError, RecursionError) as error:
        _log(Event({}, env, []), "payload", error)
        return Reply()
    if payload.get("harness_self_test"):  # the installer's: no config or grant may sway it, and it is no stop to log
        env = {**env, "HOME": "/dev/null", "CLAUDE_PROJECT_DIR": "/"}
    event = Event(payload, env, args or [])
    event.hook = name
    hook = HOOKS.get(name) or Hook()
    for handler in steps(event, hook.handlers) if steps else hook.handlers:
        module, _, function = handler.partition(":")
        try:
            if event.workspace.config().is_off("hooks.enable", hook.switch):
                break
            __import__(module)
            getattr(sys.modules[module], function)(event)
        except Exception as error:
            event.faults.append((f"hook {name}", error))
    event.warnings += [_log(event, part, error) for part, error in event.faults]
    if event.reason:  # OLD
        event.fit_to_client()
    return event.caller.client.reply(event, hook.event)


def _head(data: bytes) -> str:
    """Of a payload too large to read, the fields that stand before the tool's input."""
    fields, found, _ = data[: 1 << 14].decode("utf-8", "replace").lstrip("\ufeff").partition('"tool_input"')
    return f'{fields if found else "{"}"tool_input":{{"{UNREAD}":{MAX_PAYLOAD >> 20}}}}}'


def _log(event: Event, part: str, error: Exception) -> str:
    """Log a fault, and word it for the user."""
    from harness.base import crashlog

    cause = str(error) if part == "payload" else crashlog.cause_of(error)
    crashlog.record(event.workspace.home, part, cause)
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


def main(argv: list[str], data: bytes = b"") -> None:
    name, *args = argv or [""]
    env = environment()
    if name == "helper":
        from harness.hooks.helper import server

        server.main()
        return
    per_call, steps = name in helper.PER_CALL_HOOKS, None
    if "HARNESS_HANDOVER" in env:
        from harness.hooks.helper.handover import Handover

        steps = Handover(env["HARNESS_HANDOVER"]).resume
    reply = handle(
        name,
        data or disk.read_all(0, MAX_PAYLOAD),
        {key: env[key] for key in helper.VARIABLES if env.get(key)} if per_call else env,
        args,
        steps,
    )
    disk.write_all(1, reply.out.encode("utf-8", "replace"))
    disk.write_all(2, reply.err.encode("utf-8", "replace"))
    try:
        if per_call and not args:
            helper.start(Event({}, env, []))
    finally:  # the reply stands, whether or not a helper can be started
        posix._exit(reply.code)  # tearing the interpreter down would take a millisecond, and there is nothing to flush
