"""When the guard itself has trouble, and the ways to run one part of it."""

import json
import shutil
import signal
import subprocess

import pytest

from harness import LimitError
from harness.guard import verdict
from harness.guard.rules import process
from harness.hooks import dispatch
from support import KIT


def hook(box, script, payload, *args, at="main", **env):
    argv = [shutil.which("bash"), "-p", str(script), *args]
    data = payload if isinstance(payload, str) else json.dumps(payload)
    return subprocess.run(argv, input=data, cwd=box.path(at), env={**box.env, **env}, capture_output=True, text=True)


WRITE = {"tool_name": "Write", "tool_input": {"file_path": "src/a.py"}}


@pytest.mark.parametrize("data", [b"", b"{", b"[]", b"\xff\xfe", b'{"tool_name": "Bash"}', b"[" * 100_000], ids=len)
def test_a_bad_payload_passes_and_is_logged(fresh, data):
    reply = dispatch.handle("pre-tool", data, fresh.env)
    assert (reply.code, reply.out, reply.err) == (0, "", "")
    assert json.loads((fresh.home / ".harness/logs/errors.jsonl").read_text())["part"] == "payload"
    assert (fresh.home / ".harness").stat().st_mode & 0o777 == 0o700


def test_a_missing_cwd_means_the_own(box):
    assert hook(box, KIT / "hooks/harness.sh", WRITE, "pre-tool").returncode == 2


@pytest.mark.parametrize(
    ("command", "expected"), [("touch a\necho 'open", "deny"), ("touch a; echo 'open", "pass"), ("fi\ntouch a", "pass")]
)
def test_a_syntax_error_leaves_what_the_shell_would_run(box, command, expected):
    assert box.verdict(command, "main") == expected


@pytest.mark.parametrize(
    "command",
    [
        "cat > a <<E\n" + "some $text here\n" * 66_000 + "E",
        "echo a; " * 10_000 + "touch a",
        "echo $(" * 100 + "touch a" + ")" * 100,
        "if a; then " * 100 + "touch a" + "; fi" * 100,
        "for i in {1..999}; do for j in {1..999}; do touch $i$j; done; done",
    ],
    ids=["heredoc", "commands", "substitutions", "ifs", "loops"],
)
def test_large_calls_are_judged(box, monkeypatch, command):
    monkeypatch.setattr(verdict, "SECONDS", 60)
    assert box.verdict(command, "main") == "deny"


@pytest.mark.parametrize(
    ("command", "limit"),
    [("a" * 5_000_000, "4 MB"), ("$(" * 500 + ")" * 500, "128 levels"), ("echo " + "{a,b}" * 40, "100,000 words")],
    ids=["size", "nesting", "braces"],
)
def test_past_a_limit_it_asks(box, command, limit):
    found = box.bash(command)
    assert found.verdict == "ask"
    assert limit in found.message


def test_a_slow_verdict_asks(box, monkeypatch):
    monkeypatch.setattr(verdict, "SECONDS", 0.05)
    doubling = "".join(f"f{n}() {{ f{n + 1}; f{n + 1}; }}; " for n in range(60))
    assert "more than 0.05 seconds" in box.bash(doubling + "f0").message


def test_an_alarm_that_is_lost_rings_again(box, monkeypatch):
    def deaf_at_first(*_):
        try:
            signal.pause()
        except LimitError:
            signal.pause()

    monkeypatch.setattr(verdict, "SECONDS", 0.05)
    monkeypatch.setattr(verdict, "effects_of", deaf_at_first)
    assert "more than 0.05 seconds" in box.bash("ls").message


def test_powershell_asks(box):
    found = box.judge("PowerShell", {"command": "ls"})
    assert (found.verdict, "cannot judge" in found.message) == ("ask", True)


def test_a_crashing_rule_leaves_the_others(fresh, monkeypatch):
    monkeypatch.setattr(process.RULES[0], "check", lambda *_: 1 / 0)
    assert fresh.bash("touch src/a", "unplanned").verdict == "deny"
    found = fresh.bash("touch a", "main")
    assert (found.verdict, "rule guard-main failed (ZeroDivisionError" in found.warning) == ("ask", True)
    assert fresh.verdict("ls", "main") == "pass"
    fresh.run(f"{KIT}/bin/harness allow unjudged", "main")
    assert fresh.bash("touch a", "main").verdict == "pass"


def test_without_git_main_is_still_guarded(box):
    write = {"tool_name": "Write", "tool_input": {"file_path": "src/app.py"}}
    data = json.dumps({**write, "cwd": str(box.path("main"))}).encode()
    assert dispatch.handle("pre-tool", data, {**box.env, "PATH": "/nowhere"}).code == 2


@pytest.mark.parametrize("gone", ["harness/hooks/harness_hook.py", "harness/harness"])
def test_a_damaged_kit_warns_and_passes(installed, gone):
    installed.run(f"rm -r ~/.claude/{gone}")
    found = installed.bash("touch a", "main")
    assert (found.verdict, "guard is OFF" in found.warning) == ("pass", True)


def test_the_environment_cannot_switch_it_off(installed):
    installed.write("tmp", {"off.sh": "exit 0\n", "harness.py": "raise SystemExit\n"})
    tmp = installed.path("tmp")
    env = {
        "BASH_ENV": f"{tmp}/off.sh",
        "PYTHONPATH": str(tmp),
        "PATH": str(tmp),
        "TMPDIR": str(installed.home / "code"),
    }
    assert hook(installed, installed.home / ".claude/hooks/harness.sh", WRITE, "pre-tool", **env).returncode == 2


@pytest.mark.parametrize("rule", ["guard-main", "require-plan"])
def test_one_rule_alone(installed, rule):
    script = installed.home / f".claude/hooks/{rule}.sh"
    codes = {at: hook(installed, script, WRITE, at=at).returncode for at in ("main", "unplanned")}
    assert codes == {"main": 2 if rule == "guard-main" else 0, "unplanned": 2 if rule == "require-plan" else 0}


def test_explain_and_targets(installed):
    report = json.loads(installed.run("~/.local/bin/harness explain 'cd docs; tee a' --cwd code/main --json"))
    assert (report["verdict"], report["rule"], report["facts"][0]["branch"]) == ("deny", "guard-main", "main")
    listed = installed.run("python3 ~/.claude/hooks/harness_target.py targets 'cd docs; tee a' code/main")
    assert listed.splitlines() == [report["effects"][0]["path"]] == [str(installed.path("main/docs/a"))]


def test_a_session_builds_the_bundle_for_an_upgraded_python(installed):
    (bundle,) = installed.home.glob(".claude/harness/harness/__pycache__/bundle.3*")
    bundle.rename(bundle.with_name("bundle.30700f0"))
    done = hook(installed, installed.home / ".claude/hooks/harness.sh", {}, "session-start", HARNESS_WARM="0")
    assert (done.returncode, "failed" in str(done.stdout), bundle.exists()) == (0, False, True)
    installed.run("mv .claude/harness/harness/guard/rules rules")
    assert installed.verdict("touch a", "main") == "deny"


def test_the_bundle_is_enough_and_a_damaged_one_is_not_needed(installed):
    installed.run("mv .claude/harness/harness/guard/rules rules")
    assert installed.verdict("touch a", "main") == "deny"
    installed.run("cd .claude/harness/harness; mv ~/rules guard; for f in __pycache__/bundle.3*; do echo >$f; done")
    assert installed.verdict("touch a", "main") == "deny"
