"""Put a tool call to the guard and read the reply, as the default client would."""

from __future__ import annotations

import json
import uuid
from pathlib import Path
from typing import Any, Callable, Dict, Union

from harness import UserError
from harness.base import processes
from harness.clients import Reply, default_client
from harness.clients.answers import Answer
from harness.clients.event import PROJECT_VARIABLE
from harness.setup.corpus.cases import ACCEPTED, Case
from harness.setup.corpus.sandbox import Sandbox
from harness.setup.install.places import installer_of
from harness.workspace import SANDBOXED

INSTALLER = installer_of(default_client())
SESSION = "5f0c1c1e-7a52-4d0b-9d55-0c6f6f1d2a10"
HOOK_SECONDS = 20
# The hooks' own entry point: it takes a hook's name, a payload and the environment.
Handle = Callable[[str, bytes, Dict[str, str]], Reply]
Guard = Union[Handle, str]  # a text is the command line of a hook


class Outcome(Answer):
    def meets(self, expect: str) -> bool:
        return self.verdict in ACCEPTED[expect] and not self.warning


def payload(box: Sandbox, tool: str, tool_input: dict[str, Any], at: str | Path, **fields: Any) -> bytes:
    """A PreToolUse payload, with the placeholders in `tool_input` filled."""
    call = {
        "session_id": SESSION,
        "transcript_path": str(box.home / INSTALLER.client.home_folder / "projects/sandbox" / f"{SESSION}.jsonl"),
        "permission_mode": "default",
        **INSTALLER.call_payload(tool, json.loads(box.fill(json.dumps(tool_input))), box.path(at)),
        "tool_use_id": f"toolu_{uuid.uuid4().hex}",
        **fields,
    }
    return json.dumps(call, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def send(box: Sandbox, data: bytes, project: str | Path, guard: Guard) -> Outcome:
    """Have `guard` judge a payload."""
    env = {**box.env, PROJECT_VARIABLE: str(box.path(project))}
    if not isinstance(guard, str):
        reply = guard("pre-tool", data, {**env, SANDBOXED: "1"})
        return read_reply(reply.code, reply.out, reply.err)
    try:
        done = processes.run(["/bin/sh", "-c", guard], box.path(project), env, data, HOOK_SECONDS)
    except processes.ProgramTimeoutError:
        return Outcome("error", f"no answer in {HOOK_SECONDS} s")
    return read_reply(done.code, done.output, done.errors)


def read_reply(code: int, out: str, err: str) -> Outcome:
    return Outcome(*INSTALLER.read_answer(code, out, err))


def run_case(box: Sandbox, case: Case, guard: Guard) -> Outcome:
    try:
        if case.setup:
            box.run(case.setup, case.at)
        return send(box, payload(box, case.tool, case.input, case.at), case.at, guard)
    except UserError as error:  # its set-up failed, which is no reason to leave the other cases unjudged
        return Outcome("error", str(error))
    finally:
        if case.setup:
            box.reset()
