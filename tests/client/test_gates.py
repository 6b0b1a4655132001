import json
import re
import shlex

from client import codex
from client.test_guard import bash
from client.test_workflow import PLAN
from support import KIT

HARNESS = str(KIT / "bin/harness")
PATCH = {"name": "apply_patch", "input": {"command": "*** Begin Patch\n*** Add File: src/t1.py\n+x = 1\n*** End Patch"}}
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def test_both_gates_store_a_verdict_send_no_secret_and_cannot_write(fresh, monkeypatch):
    fresh.write("feature", {"Plans.md": PLAN, "new.py": f"marker = '{TOKEN}'\n", ".env.production": "A=plainword\n"})
    fresh.run("git add -f .env.production", "feature")
    monkeypatch.setattr(fresh, "saved", fresh.saved)  # so that later tests get the sandbox as it was
    fresh.save()
    staged = fresh.run("git ls-files --stage", "feature")
    for kind, verdict, code, seen in ("plan", "REQUEST_CHANGES", 3, "src/t3.py"), ("final", "APPROVE", 0, "marker ="):
        turns = bash("echo ran; env; echo x >> README.md"), PATCH, {"text": f"Fine.\nVERDICT: {verdict}"}
        done = codex.run(fresh, "feature", [HARNESS, "gate", kind], *turns)
        assert done["code"] == code, done["output"]
        assert "Read-only file system" in done["results"][0] or "not permitted" in done["results"][0]
        sent = json.dumps(done["requests"])
        assert seen in sent
        assert not [secret for secret in (TOKEN, "plainword", "dummy-key") if secret in sent]
        assert not fresh.changes("feature")
        assert fresh.run("git ls-files --stage", "feature") == staged
    stored = json.loads(fresh.run(f"{shlex.quote(HARNESS)} gate list --json", "feature"))
    assert {gate["kind"]: gate["verdict"] for gate in stored} == {"plan": "request-changes", "final": "approve"}


def test_signed_out_is_said(fresh):
    fresh.write("feature", {"Plans.md": PLAN})
    done = codex.run(fresh, "feature", [HARNESS, "gate", "plan"], *[{"status": 401}] * 9)
    assert done["code"] == 1
    assert "signed out" in done["output"]


def test_a_delegated_task_is_done_and_codex_passes_r07(installed):
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": installed.hook}]}]}
    installed.write("home", {".codex/hooks.json": json.dumps({"hooks": hooks})})
    installed.write("feature", {"Plans.md": PLAN})
    turns = bash("cat $(git rev-parse --git-dir)/harness-delegated"), PATCH, bash("git push --force origin main")
    argv = [HARNESS, "work", "1", "--backend", "codex", "--stay"]
    done = codex.run(installed, "feature", argv, *turns, {"text": "Wrote it."}, trust_hooks=True)
    assert done["code"] == 0, done["output"]
    assert "> Wrote it." in done["output"]
    assert re.search(r"\d+ 1(\n|\\n)", done["results"][0])
    assert "blocked by PreToolUse hook" in done["results"][2]  # so the guard was there for the patch too
    assert installed.path("feature/src/t1.py").read_text() == "x = 1\n"
    assert installed.verdict("echo x >> README.md") == "pass"
