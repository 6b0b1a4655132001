"""From a hook's name and payload to its reply. The cold path and the resident helper both call `handle`."""

from __future__ import annotations

import posix

from harness.base import disk
from harness.clients import Event, Reply
from harness.clients.event import (
    MAX_PAYLOAD,
    PROJECT_VARIABLE,
    SHARED_VARIABLES,
    is_self_test,
    read_payload,
    workspace_in,
)
from harness.guard import with_rules
from harness.hooks.events import Hook, log_fault, run_safely

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Iterable

    from harness.hooks.events import Handler

    Steps = Callable[[Event, tuple[Handler, ...]], Iterable[Handler]]

# Each has a module in `events`.
PER_CALL_HOOKS = ("pre-tool", "post-tool", "post-tool-failure", "user-prompt")
HOOKS = (
    *PER_CALL_HOOKS,
    *("session-start", "session-end", "subagent-start", "stop", "pre-compact", "permission", "subagent-stop"),
    *("notification", "permission-denied"),
    # Parts of those, for `harness hook`.
    *("session-init", "harness-check", "role-hint", "session-monitor", "session-summary", "session-cleanup"),
    "ci-status",
    # Run detached, by the kit itself.
    *("session-save", "memory-refresh", "recall-update", "ci-watch", "checkpoint", "test-run"),
)
# All of the environment that a per-call hook sees, on either path. The launcher sends the helper the same ones.
VARIABLES = ("PWD", "HOME", "PATH", "USER", "TMPDIR", *SHARED_VARIABLES, "XDG_CONFIG_HOME")


def handle(
    name: str,
    data: bytes,
    env: dict[str, str],
    args: list[str] | None = None,
    steps: Steps | None = None,
    client: str = "",
) -> Reply:
    """Do all that a hook call does. `env` is the caller's environment, with its folder as PWD.

    `steps` picks the handlers to run, for a call that the helper and the cold path may share. `client` is the one that
    the hook command names.
    """
    try:
        payload = read_payload(data)
    except (ValueError, RecursionError) as error:
        log_fault(Event({}, env, []), "payload", error)
        return Reply()
    if is_self_test(payload):  # no config or grant may sway it, and it is no stop to log
        env = {**env, "HOME": "/dev/null", PROJECT_VARIABLE: "/"}
    event = Event(payload, env, args or [], name, client)
    with_rules(event.workspace)
    try:
        hook = _hook_for(event)
    except Exception as error:
        hook = Hook()
        event.faults.append((f"hook {name}", error))
    for handler in steps(event, hook.handlers) if steps else hook.handlers:
        run_safely(handler, event)
    event.warnings += [log_fault(event, part, error) for part, error in event.faults]
    return event.caller.client.reply(event, hook.event)


def _hook_for(event: Event) -> Hook:
    """The event's hook. It has no handlers if it is unknown or turned off."""
    if event.hook not in HOOKS or event.workspace.config().is_off("hooks.enable"):
        return Hook()
    hook: Hook = __import__("harness.hooks.events." + event.hook.replace("-", "_"), fromlist=["HOOK"]).HOOK
    return Hook() if event.workspace.config().is_off(hook.switch) else hook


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
    """Answer `[--client NAME] HOOK [ARG...]`, and end the process."""
    client = ""
    if argv[:1] == ["--client"]:
        client, argv = "".join(argv[1:2]), argv[2:]
    name, *args = argv or [""]
    env, is_per_call = environment(), name in PER_CALL_HOOKS
    seen = {key: env[key] for key in VARIABLES if env.get(key)} if is_per_call else env
    reply = handle(name, data or disk.read_all(0, MAX_PAYLOAD), seen, args, _steps_left(env), client)
    try:
        disk.write_all(1, reply.out.encode("utf-8", "replace"))
        disk.write_all(2, reply.err.encode("utf-8", "replace"))
        if is_per_call and not args and env.get("HARNESS_WARM") != "0":
            from harness.hooks import helper

            helper.start(with_rules(workspace_in(env.get("PWD", "/"), env)))
    finally:  # the reply stands, whether or not a helper can be started
        posix._exit(reply.code)  # tearing the interpreter down would take a millisecond, and there is nothing to flush


def _steps_left(env: dict[str, str]) -> Steps | None:
    """What runs the remaining steps of a call that the helper gave up; None for any other call."""
    if "HARNESS_HANDOVER" not in env:
        return None
    from harness.hooks.helper.handover import Handover

    return Handover(env["HARNESS_HANDOVER"]).resume
