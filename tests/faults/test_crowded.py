"""A limit on the size of files, a read-only home, and twenty sessions at once."""

import json
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from harness.base import helper_state
from harness.hooks import dispatch
from support.launcher import until
from support.lived import CLI, assert_nothing_lost, cli, hook_payload, run_hook

# Root may write anywhere, unless it is nobody in a user namespace of its own.
OBSTACLES = {"no file can grow": "ulimit -f 0; ", "read-only home": "unshare -U " if os.geteuid() == 0 else ""}
WRITING = ("memory add facts more", "compact rules", "session save --force", "allow R11", "undo --yes", "install")


@pytest.mark.parametrize("obstacle", OBSTACLES)
def test_nothing_can_be_written(lived, obstacle):
    before = OBSTACLES[obstacle]
    if subprocess.run(before + "true", shell=True, capture_output=True).returncode:
        pytest.skip("root cannot give up its rights here")
    lived.run("chmod -R a-w .harness .claude; chmod a-w ." if obstacle == "read-only home" else ":")
    try:
        assert run_hook(lived, "pre-tool", hook_payload(lived, "touch a", "main"), before).returncode == 2
        assert b'"ask"' in run_hook(lived, "pre-tool", hook_payload(lived, "git clean -fd"), before).stdout
        for name in list(dispatch.HOOKS)[:12]:
            done = run_hook(lived, name, hook_payload(lived, "ls"), before)
            assert (done.returncode, done.stderr) == (0, b""), name
        for words in WRITING:
            line = f"{before}{CLI} {words}"
            done = subprocess.run(line, shell=True, env=lived.env, cwd=lived.path("dirty"), capture_output=True)
            assert b"Traceback" not in done.stderr and (done.returncode == 1 or words == "install"), (words, done)
    finally:
        lived.run("chmod -R u+w .")
    assert lived.verdict("touch a", "main") == "deny"
    assert_nothing_lost(lived)


def test_twenty_sessions(lived, monkeypatch):
    monkeypatch.setitem(lived.env, "HARNESS_WARM", "")
    folder = Path((lived.home / ".claude/harness/pins").read_text().splitlines()[3])

    def session(n):
        def send(name, command="ls", at="dirty"):
            return run_hook(lived, name, hook_payload(lived, command, at, session_id=f"s{n}", prompt=f"Task {n}"))

        send("session-start")
        send("user-prompt")
        assert f"file{n}" in send("pre-tool", f"touch file{n}", "main").stderr.decode()
        for step in range(3):
            assert b"errors.jsonl" not in send("post-tool", f"echo {n}.{step}").stdout
        cli(lived, f"memory add facts Shard number{n} is called name{n}" if n % 2 else "compact rules")
        return until(lambda: helper_state.is_running(str(folder)) and (folder / "lock").read_text())

    try:
        with ThreadPoolExecutor(20) as pool:
            assert len(set(pool.map(session, range(20)))) == 1
        huge = hook_payload(lived, "echo " + "a" * 40_000_000)  # the launcher has begun to read it for the helper
        assert b"larger than 32 MB" in run_hook(lived, "pre-tool", huge).stdout
    finally:
        with suppress(OSError, ValueError):
            os.kill(int((folder / "lock").read_text()), signal.SIGTERM)

    def recorded(name, key):
        (file,) = lived.home.glob(f".harness/**/{name}.jsonl")
        return [json.loads(line).get(key) for line in file.read_text().splitlines()]

    commands, prompts, stops = (
        recorded("tool-uses", "command"),
        recorded("user-prompts", "text"),
        recorded("stops", "command"),
    )
    memory = cli(lived, "memory show")
    for n in range(20):
        assert [commands.count(f"echo {n}.{step}") for step in range(3)] == [1, 1, 1]
        assert (prompts.count(f"Task {n}"), stops.count(f"touch file{n}")) == (1, 1)
        assert (f"number{n} " in memory) == bool(n % 2)
    assert_nothing_lost(lived)
