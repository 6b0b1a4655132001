"""Run the registered hook once, the way the client does."""

from __future__ import annotations

import json
import subprocess
from contextlib import suppress

from harness.install import settings, userfile
from harness.install.places import Places


def failure(places: Places) -> str | None:
    """Why the guard does not answer, if it does not. A PowerShell call needs no repository, and always gets "ask"."""
    groups = settings.parse(userfile.read(places.settings), places.settings).get("hooks", {}).get("PreToolUse", [])
    commands = [hook["command"] for group in groups for hook in group.get("hooks", []) if settings.is_ours(hook)]
    if not commands:
        return f"no hook of ours is in {places.settings}"
    call = {"tool_name": "PowerShell", "tool_input": {"command": "Get-Date"}}
    payload = json.dumps({"hook_event_name": "PreToolUse", "cwd": str(places.home), "harness_self_test": True, **call})
    argv = ["/bin/sh", "-c", f"HARNESS_WARM=0 {commands[0]}"]
    try:
        done = subprocess.run(argv, input=payload, capture_output=True, errors="replace", timeout=20, check=False)
    except subprocess.TimeoutExpired:
        return "the hook timed out"
    with suppress(ValueError, KeyError, TypeError):
        if done.returncode == 0 and json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"] == "ask":
            return None
    return f"the hook exited {done.returncode} and said: {(done.stderr + done.stdout).strip() or 'nothing'}"
