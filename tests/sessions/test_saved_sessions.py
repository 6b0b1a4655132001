import gzip
import json
import subprocess
import time
from pathlib import Path

import pytest

from harness import UserError, sessions
from harness.hooks import dispatch
from harness.sessions import CLOCK, hooks
from support.sessions import Session, called, replied, said, saves


@pytest.fixture
def one(installed):
    return Session(installed)


@pytest.fixture
def started(monkeypatch):
    reasons = []
    monkeypatch.setattr(sessions, "_keep_running_save", lambda *_: None)
    for module in sessions, hooks:
        monkeypatch.setattr(module, "save_detached", lambda _, reason: reasons.append(reason))
    return reasons


def test_the_hand_over(one):
    one.add(
        called("TaskCreate", {"subject": "Rates"}, "Task #1 created"),
        called("TaskCreate", {"subject": "Rounding"}, "Task #2 created"),
        called("TaskUpdate", {"taskId": "1", "status": "completed"}),
        called("Edit", {"file_path": one.root + "/src/app.py"}),
        called("Bash", {"command": "python3 -m pytest | tail"}, "2 failed, 3 passed"),
        called("Bash", {"command": "echo pytest"}),
        said("Keep the cents."),
    )
    one.box.write("feature", {"new.txt": "x", "Plans.md": "- [ ] Round\n"})
    save = one.save()
    assert (save["goal"], save["instructions"]) == ("Port the basket.", ["Keep the cents."])
    assert (save["todos"], save["files"]) == (["Rounding"], ["src/app.py"])
    assert save["last_test"].startswith("failed: `python3 -m pytest")
    assert "new.txt" in save["uncommitted"]
    assert save["next_task"].endswith("Round")
    assert "Nothing has changed" in one.cli("save")


def test_nothing_private_is_stored(one):
    token = "ghp_" + "a1B2c3D4e5" * 4
    one.box.write("feature", {".env": "A=marmalade\n"})
    one.add(
        [{"type": "queue-operation", "operation": "enqueue", "content": "Hi <PRIVATE>aunt Agatha</PRIVATE>"}],
        replied("You said aunt Agatha."),
        called("Read", {"file_path": one.root + "/.env"}, "A=marmalade"),
        called("Write", {"file_path": ".env", "content": "A=marmalade"}),
        *[called("Bash", {"command": command}, "marmalade") for command in ("cat .env", "cat .e*", "gh auth token")],
        called("Bash", {"command": "ls"}, f"visible\n{token}"),
    )
    folder = Path(one.save()["path"])
    text = gzip.decompress((folder / "transcript.jsonl.gz").read_bytes()).decode()
    text += (folder / "handover.json").read_text()
    assert "visible" in text
    assert [word for word in ("Agatha", "marmalade", token) if word in text] == []
    assert {path.stat().st_mode & 0o777 for path in folder.iterdir()} == {0o600}


def test_each_level_saves_once_and_again_after_a_compaction(one, started):
    for tokens in 79, 80, 85, 90, 95, 0, 95, 95:
        one.add(replied("x", tokens), said("y" * 60_000))
        if tokens:
            one.hook("stop", context_window={"context_window_size": 100})
        else:
            one.hook("session-start", source="compact")
    assert started == ["80%", "90%", "90%"]


@pytest.mark.parametrize(
    ("setting", "reasons"),
    [
        ("autoSave = false", []),
        ("tokenThreshold80 = false", ["interval", "end"]),
        ("tokenThreshold80 = false\nsaveIntervalMinutes = 0", ["end"]),
    ],
)
def test_switches(one, started, setting, reasons):
    one.configure(setting)
    one.add(replied("x", 85))
    dispatch.Event({"session_id": "one"}, one.box.env, []).notes.note(CLOCK, "1")
    for name in "stop", "stop", "session-end":
        one.hook(name, context_window={"context_window_size": 100})
    assert started == reasons


def test_each_session_gets_its_own_and_a_new_one_an_offer(one):
    two, new = Session(one.box, "two", "Fix the login."), Session(one.box, "new")
    one.hook("pre-compact")
    two.hook("pre-compact")
    told = one.hook("session-start", source="compact")
    assert "Task in hand: Port the basket." in told
    assert "Fix the login" not in told
    assert "Hand-over" not in new.hook("session-start", source="compact")
    assert "Fix the login" in json.loads(new.hook("session-start", source="startup"))["systemMessage"]
    one.cli("restore " + saves(one.box)[0]["id"])
    one.configure("autoShowPrompt = false")
    told = new.hook("session-start", source="startup")
    assert "Port the basket" in told
    assert "systemMessage" not in told
    one.configure("restorePrompt = false")
    assert "Unfinished" not in new.hook("session-start", source="startup")
    one.configure("")
    one.box.run("git switch -qc other", "feature")
    assert "Unfinished" not in new.hook("session-start", source="startup")


@pytest.mark.parametrize("setting", ["", 'compressionEnabled = false\nstorageRoot = "~/saves"'])
def test_a_restore_tells_what_changed(one, setting):
    one.configure(setting)
    save = one.save()
    assert (Path(save["path"], "transcript.jsonl").exists(), "/saves/" in save["path"]) == (bool(setting),) * 2
    one.box.run("git switch -qc other; echo 1 > a.txt; git add a.txt; git commit -qm Later; echo 2 > b.txt", "feature")
    told = one.cli(f"restore {save['id'][:-2]} --full")
    assert all(word in told for word in ("is now other", "Later", "Files changed: a.txt, b.txt"))
    assert "Port the basket." in Path(told.split()[-1]).read_text()
    assert one.box.run("git status --porcelain", "feature").strip() == "?? b.txt"
    with pytest.raises(UserError, match="no saves have an id"):
        one.cli("show ../x")


def test_clean_up_spares_recent_and_noted_saves(one):
    noted, old = one.save("keep me"), one.save()
    for save in noted, old:
        file = Path(save["path"], "handover.json")
        file.write_text(json.dumps({**json.loads(file.read_text()), "time": 1}))
    one.configure("keepRecentSessions = 1\nautoCleanup = false")
    one.save()
    assert one.cli("cleanup --dry-run").split()[:3] == ["Would", "remove", old["id"]]
    one.configure("keepRecentSessions = 1")
    one.save()
    assert len(saves(one.box)) == 3
    one.configure("keepRecentSessions = 1\nmaxStorageMB = 0")
    last = one.save()
    assert [save["id"] for save in saves(one.box)] == [last["id"], noted["id"]]
    one.cli("cleanup --keep 0")
    assert [save["id"] for save in saves(one.box)] == [noted["id"]]


def test_a_killed_save_leaves_the_earlier_ones_whole(one):
    first = one.save()
    one.add(*[replied("some words " * 1000)] * 3000)
    folder = Path(first["path"]).parent
    argv = [one.box.home / ".claude/harness/bin/harness", "session", "save"]
    with subprocess.Popen(argv, cwd=one.root, env=one.box.env) as saving:
        while saving.poll() is None and not list(folder.glob(".draft-*/*.gz")):
            time.sleep(0.002)
        saving.kill()
    assert saving.returncode == -9
    assert [save["id"] for save in saves(one.box)] == [first["id"]]
    assert "Port the basket." in one.cli(f"restore {first['id']} --full")


def test_finished_work_is_not_offered(one):
    one.box.run("git switch -qc no-plan main", "feature")
    for status, is_offered in ("pending", True), ("completed", False):
        one.add(called("TodoWrite", {"todos": [{"content": "Rates", "status": status}]}))
        one.save()
        assert ("Unfinished" in Session(one.box, "new").hook("session-start", source="startup")) == is_offered


def test_the_compression_level(one):
    one.add(replied("some words " * 1000))
    packed = one.save()
    one.configure("compressionLevel = 0")
    assert one.save()["bytes"] > 11_000 > packed["bytes"] * 4


def typed(command):
    name, _, words = command.partition(" ")
    return f"<command-name>{name}</command-name>\n<command-args>{words}</command-args>"


@pytest.mark.parametrize("command", ["/harness add euros", "/harness:harness add euros", "/harness-work all"])
def test_a_workflow_command_is_the_goal_and_its_evidence_the_last_test(installed, command):
    session = Session(installed, goal=typed("/harness-save-session first"))
    session.add(said(typed(command)), called("Bash", {"command": "harness evidence collect --task 1"}, "3 passed"))
    save = session.save()
    assert save["goal"] == command and save["last_test"].startswith("passed: `harness evidence collect")


def test_an_offer_always_says_what_it_is_about(installed):
    idle = Session(installed, goal=typed("/harness-status"))
    installed.run("git rm -rq docs/superpowers/plans", "feature")
    idle.save()
    assert "Unfinished" not in idle.hook("session-start", source="startup", session_id="next")
    installed.write("feature", {"Plans.md": "- [ ] Round the cents\n"})
    idle.save()
    offer = idle.hook("session-start", source="startup", session_id="next")
    assert "Round the cents" in offer.partition("Unfinished")[2].partition("To pick")[0]
