"""What the real Codex cannot be made to do at will, with a shell script in its place."""

import json
import os
import select
import shutil
import subprocess

import pytest

from harness import UserError
from harness.workflow import second_opinion
from harness.workflow.gates import verdict_in
from support import KIT

PLAN = "| Task | Content | DoD | Depends | Status |\n|---|---|---|---|---|\n| 1 | Write a | done | - | cc:todo |\n"
DELEGATE = ("work", "1", "--backend", "codex")


def start(box, script, *args, at="feature"):
    stand_in = f'#!/bin/sh\nwhile [ "$1" != --output-last-message ]; do shift; done\n{script}\n'
    box.write("home", {"stand-in/codex": stand_in})
    (box.home / "stand-in/codex").chmod(0o755)
    if not (box.path(at) / "Plans.md").exists() or "Write a" not in (box.path(at) / "Plans.md").read_text():
        box.write(at, {"Plans.md": PLAN})
    env = {**box.env, "PATH": f"{box.home}/stand-in:{box.env['PATH']}", "HARNESS_SESSION_ID": "one"}
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen([KIT / "bin/harness", *args], cwd=box.path(at), env=env, text=True, **pipes)


def stored(box):
    return json.loads(start(box, "", "gate", "list", "--json").communicate()[0])


@pytest.mark.parametrize(
    "answer",
    ["", "Fine", "> VERDICT: APPROVE", "VERDICT: APPROVE\nNo.", "VERDICT: REQUEST_CHANGES\nVERDICT: APPROVE"],
)
def test_a_doubtful_answer_is_no_verdict(answer):
    with pytest.raises(UserError, match="unreadable"):
        verdict_in(answer)


def test_missing_codex_is_said(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match="not installed"):
        second_opinion.program()


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("sleep 60", "timed out"),
        ("true", "without an answer"),
        ('echo Fine > "$2"', "unreadable"),
        ('echo "VERDICT: APPROVE" > "$2"; exit 7', "exit code 7"),
    ],
)
def test_a_failure_is_never_an_approval(fresh, script, said):
    gate = start(fresh, script, "gate", "plan", "--timeout", "1s" if "sleep" in script else "1m")
    assert said in gate.communicate()[0]
    assert gate.returncode == 1
    assert stored(fresh) == []


def test_a_verdict_goes_stale_with_its_subject(fresh):
    for kind in "plan", "final":
        start(fresh, "echo '**Verdict:** approve' > \"$2\"", "gate", kind).communicate()
    for files, stale in (
        ({"Plans.md": PLAN.replace("todo", "done")}, []),
        ({"a.py": "x"}, ["final"]),
        ({"Plans.md": PLAN + "More.\n"}, ["final", "plan"]),
    ):
        fresh.write("feature", files)
        assert sorted(gate["kind"] for gate in stored(fresh) if gate["stale"]) == stale


@pytest.mark.parametrize("end", ["terminate", "kill", "session"])
def test_r07_and_codex_end_with_the_command_or_the_session(fresh, tmp_path, end):
    os.mkfifo(tmp_path / "alive")
    work = start(fresh, f"exec 3> {tmp_path}/alive; echo up >&3; sleep 600 & wait", *DELEGATE, "--stay")
    with open(os.open(tmp_path / "alive", os.O_RDONLY | os.O_NONBLOCK)) as alive:
        assert select.select([alive], [], [], 30)[0], "Codex did not start"
        os.set_blocking(alive.fileno(), True)
        assert alive.readline() == "up\n"
        assert "R07" in fresh.bash("echo x >> README.md").message
        assert "already works" in start(fresh, "", *DELEGATE, "--stay").communicate()[0]
        if end == "session":
            hook = [shutil.which("bash"), KIT / "bin/harness", "hook", "session-end"]
            payload = json.dumps({"session_id": "one", "cwd": str(fresh.path("feature"))})
            subprocess.run(hook, input=payload, text=True, env=fresh.env, cwd=fresh.path("feature"), check=True)
        else:
            getattr(work, end)()
        work.communicate(timeout=60)
        assert alive.read() == ""  # it returns once Codex and its child are gone
    assert work.returncode
    assert fresh.verdict("echo x >> README.md") == "pass"


def test_codex_never_works_on_a_protected_branch(fresh):
    fresh.write("main", {"Plans.md": PLAN})
    fresh.run("git add Plans.md && git -c user.name=a -c user.email=a@example.com commit -m plan", "main")
    output = start(fresh, 'echo "on $(git branch --show-current)." > "$2"', *DELEGATE, at="main").communicate()[0]
    assert "> on " in output
    assert "> on main." not in output


@pytest.mark.parametrize(
    ("at", "args"),
    [
        ("feature", ("gate", "final")),
        ("feature", ("review", "--brief", "1")),
        ("feature", ("release",)),
        ("main", ("isolate",)),
    ],
)
def test_a_file_that_was_only_touched_is_no_change_and_the_index_stays(fresh, at, args):
    fresh.write(at, {"Plans.md": PLAN, "docs/superpowers/specs/touched.md": "# Spec\n", "conf/.env.local": "A=1\n"})
    fresh.run("git add -A; git commit -qm more; git branch -f start", at)
    fresh.run("echo new >> README.md; touch -t 203001010000 docs/superpowers/specs/touched.md conf/.env.local", at)
    index = (fresh.path(at) / ".git/index").read_bytes()
    base = ["--base", "start"] if args[0] in ("gate", "review") else []
    said = start(fresh, '{ cat; echo; echo VERDICT: APPROVE; } > "$2"', *args, *base, at=at).communicate()[0]
    assert "README.md" in said or "stay in the old checkout: 1." in said
    assert "touched.md" not in said and ".env.local" not in said
    assert (fresh.path(at) / ".git/index").read_bytes() == index
