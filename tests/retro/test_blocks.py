"""`harness replay`, `retro blocks` and `retro cases`, run as a user runs them."""

import json
import shutil
import subprocess

import pytest

from harness import KIT
from harness.clients.claude.transcripts import slug
from harness.retro.blocks import as_case

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def harness(fresh, *args, kit=KIT, status=0):
    command = ["bash", f"{kit}/bin/harness", *args]
    done = subprocess.run(command, cwd=fresh.path("feature"), env=fresh.env, capture_output=True, text=True)
    assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
    return done.stderr if status else done.stdout


def session(fresh, *calls, at="feature", name="s"):
    """A call is a branch, a tool, its input and the error that it got."""
    lines = []
    for number, (branch, tool, given, error) in enumerate(calls):
        where = {
            "cwd": str(fresh.path(at)),
            "gitBranch": branch,
            "sessionId": name,
            "timestamp": "2026-03-05T12:00:00Z",
        }
        use = {"type": "tool_use", "id": f"t{number}", "name": tool, "input": given}
        result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": error, "is_error": bool(error)}
        for kind, block in ("assistant", use), ("user", result):
            lines.append(fresh.fill(json.dumps({"type": kind, **where, "message": {"content": [block]}})))
    fresh.write("home", {f".claude/projects/{slug(str(fresh.path(at)))}/{name}.jsonl": "\n".join([*lines, '{"cut'])})


def bash(branch, command, error=""):
    return branch, "Bash", {"command": command}, error


def blocked(rule):
    return f"PreToolUse:Bash hook error: [hook]: BLOCKED [{rule}]: No.\nWhy: Because."


def test_replay_judges_on_the_recorded_branch_and_leaves_no_trace(fresh, tmp_path):
    for part in "bin", "harness", "hooks":
        shutil.copytree(f"{KIT}/{part}", tmp_path / part, ignore=shutil.ignore_patterns("__pycache__"))
    calls = [bash(branch, "echo x > src/new.py") for branch in ("main", "feature/login")]
    calls += [bash("feature/login", "git push -f"), bash("feature/login", "rm -rf data"), ("main", "Glob", {}, "")]
    session(fresh, *calls)
    session(fresh, *calls, name="fork")
    fresh.write("feature", {"harness.toml": '[rules]\nR05 = "deny"\n'})
    before = fresh.changes()
    report = json.loads(harness(fresh, "replay", "--json", kit=tmp_path))
    rows = {row["rule"]: (row["verdict"], row["count"], row["depends_on_disk"]) for row in report["rules"]}
    assert rows == {"guard-main": ("deny", 1, 0), "R06": ("deny", 1, 0), "R05": ("deny", 1, 1)}
    assert (report["calls"], report["skipped"], report["faults"]) == (5, {"bad": 2}, {})
    assert fresh.changes() == before and not list(tmp_path.rglob("__pycache__"))
    assert "No tool calls" in harness(fresh, "replay", "--since", "2026-03-07")
    assert "is not a time" in harness(fresh, "replay", "--since", "March", status=2)


def test_replay_passes_work_from_a_branch_that_is_gone_and_shows_text_as_text(fresh):
    session(fresh, bash("old", "git commit -m x"), bash("old", f"sudo x {TOKEN} '\x1b[2J'"), at="main")
    said = harness(fresh, "replay", str(fresh.path("main")))
    assert "1 pass" in said and "R01" in said and TOKEN not in said and "\x1b" not in said


def test_replay_passes_work_in_a_worktree_that_is_gone(fresh):
    session(fresh, bash("main", "git commit -m x"), at="main")
    (transcript,) = fresh.home.glob(".claude/projects/*/s.jsonl")
    root, text = str(fresh.path("main")), transcript.read_text()
    assert "1 deny" in harness(fresh, "replay", root)
    start = json.dumps({"type": "user", "cwd": root, "message": {"content": "Go"}})
    transcript.write_text(start + "\n" + text.replace(root, root + "/.claude/worktrees/old/src"))
    assert "1 pass" in harness(fresh, "replay", root)


def test_blocks_are_redacted_portable_and_stable(fresh):
    session(
        fresh,
        ("main", "Write", {"file_path": "{feature}/a.md", "content": "private"}, blocked("guard-main")),
        bash("topic", f"T={TOKEN} git -C ~/code/feature reset --hard", "ASK [R11]: No."),
        bash("topic", "cat > src/a.py <<'E'\nprivate\nE", blocked("require-plan")),
        bash("topic", "cat log", "Exit code 1\nBLOCKED [R06]: only printed"),
    )
    fresh.bash("sudo ls")  # only in the log
    fresh.bash("sudo id", at="dirty")  # another project
    said = harness(fresh, "retro", "blocks", "--id-prefix", "shop", ".", ".")
    found = [json.loads(line) for line in said.splitlines()]
    assert [(block["rule"], block["at"], block["input"]) for block in found] == [
        ("guard-main", "main", {"file_path": "{main}/a.md", "content": ""}),
        ("R11", "dirty", {"command": "T=[REDACTED] git -C {dirty} reset --hard"}),
        ("require-plan", "unplanned", {"command": "cat > src/a.py <<'E'\nE"}),
        ("R01", "feature", {"command": "sudo ls"}),
    ]
    assert all(block["label"] == "" and block["id"].startswith("shop-") for block in found)
    assert said == harness(fresh, "retro", "blocks", "--id-prefix", "shop", ".")
    assert harness(fresh, "retro", "blocks", "--since", "2999-01-01", ".") == ""


@pytest.mark.parametrize("head", ["BLOCKED [R06]", "BLOCKED [R06] force-push"])
def test_a_stop_is_read_with_or_without_its_rules_name(fresh, head):
    session(fresh, bash("topic", "git push -f", f"PreToolUse:Bash hook error: [hook]: {head}: No: never.\nWhy: So."))
    block = json.loads(harness(fresh, "retro", "blocks"))
    assert (block["verdict"], block["rule"], block["message"]) == ("deny", "R06", "No: never.")
    assert json.loads(harness(fresh, "retro", "metrics"))["stops"] == {"R06": {"count": 1, "next": {"nothing more": 1}}}


@pytest.mark.parametrize(
    ("command", "left"),
    [
        ("echo 'a; b' >> f && ls", "echo text >> f && ls"),
        ("printf '%s' \"a\nb\" | tee f", "printf text | tee f"),
        ("tee f <<-E\n\ta\n\tE\nls", "tee f <<-E\nE\nls"),
        ("cat > f <<E\n  E\nprivate\nE", "cat > f <<E\nE"),
        ("cat > f <<A; cat > g <<B\na\nA\nprivate\nB", "cat > f <<A; cat > g <<B\nA\nB"),
        ("bash <<E\nrm x\nE", None),
        ("cat <<E | sh\nrm x\nE", None),
        ("echo 'a > b'; ls > f", None),
    ],
)
def test_file_contents_are_dropped(command, left):
    assert as_case(command) == (left or command)


@pytest.mark.parametrize(("encoding", "indent"), [("utf-8-sig", None), ("utf-8", 2)])
def test_cases_take_labels_but_never_a_setup(fresh, encoding, indent):
    def save(*labels):
        blocks = [
            {"id": f"b{number}", "label": label, "verdict": "deny", "at": "main", "tool": "Bash", "setup": "exit 1"}
            for number, label in enumerate(labels)
        ]
        texts = [json.dumps({**block, "input": {"command": f"touch {block['id']}"}}, indent=indent) for block in blocks]
        fresh.path("tmp/b").write_bytes("\r\n\r\n".join(texts).encode(encoding))
        return str(fresh.path("tmp/b"))

    def cases(*labels):
        report = json.loads(harness(fresh, "retro", "cases", "--json", save(*labels)))
        return report["added"], report["updated"], report["unlabelled"], [case["id"] for case in report["failing"]]

    assert cases(" Right", "PASS", "") == (2, 0, 1, ["b1"])
    assert cases("right", "pass", "") == (0, 0, 1, ["b1"])
    assert cases("right", "stop", "") == (0, 1, 1, [])
    assert 'label "maybe"' in harness(fresh, "retro", "cases", save("deny", "deny", "maybe"), status=1)
    stored = fresh.path("home/.harness/corpus/retro.jsonl").read_text().splitlines()
    assert [json.loads(line)["setup"] for line in stored] == ["", ""]


def test_replay_takes_a_past_switch_to_have_worked(fresh):
    commands = "git switch -c feature/login; touch a", "git switch deleted-since\ntouch a"
    session(fresh, *(bash("main", command) for command in commands))
    assert "2 pass" in harness(fresh, "replay")
