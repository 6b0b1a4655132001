"""Run the registered hook once, the way the client does."""

from __future__ import annotations

import json
import subprocess

from harness.setup.corpus.runner import read_reply
from harness.setup.install.places import Places
from harness.setup.install.registration import our_hooks, read_settings


def failure(
    places: Places, tool: str = "PowerShell", command: str = "Get-Date", expect: str = "ask", hook: str = ""
) -> str | None:
    """Why the guard does not answer, if it does not. A PowerShell call needs no repository, and always gets "ask".

    `hook` is a command line to try in place of the registered one.
    """
    lines = [hook] if hook else [each["command"] for _, each in our_hooks(read_settings(places.settings), "PreToolUse")]
    if not lines:
        return f"no hook of ours is in {places.settings}"
    call = {"tool_name": tool, "tool_input": {"command": command}}
    if places.is_codex:
        call["turn_id"], expect = "self-test", expect.replace("ask", "deny")
    payload = json.dumps({"hook_event_name": "PreToolUse", "cwd": str(places.home), "harness_self_test": True, **call})
    argv = ["/bin/sh", "-c", f"HARNESS_WARM=0 {lines[0]}"]
    try:
        done = subprocess.run(argv, input=payload, capture_output=True, errors="replace", timeout=20, check=False)
    except subprocess.TimeoutExpired:
        return "the hook timed out"
    if read_reply(done.returncode, done.stdout, done.stderr).meets(expect):
        return None
    return f"the hook exited {done.returncode} and said: {(done.stderr + done.stdout).strip() or 'nothing'}"
