import json
import os
import sys
import time
from pathlib import Path

import pytest

from harness.memory import backlog, compact


def test_only_standing_words_are_kept(project):
    rules = ["Never edit generated files.", "Всегда запускай тесты перед коммитом.", "以后都用中文写注释。"]
    noise = ["it always fails", "never mind", "Should we always lint?", "```\nAlways run x\n```", "всегда падает тест"]
    assert project.learned(*rules, *noise, 'It says "Stop. Never run as root."', "the log:\nAlways retry") == rules


@pytest.mark.parametrize(
    ("old", "new", "stays"),
    [
        ("always use npm", "from now on use pnpm, not npm", False),
        ("Always squash commits", "Never squash commits", False),
        ("Always use npm", "Never use npm in Docker", True),
        ("Always use axios", "From now on use fetch instead of axios", False),
        ("Always use npm in web", "Always use pnpm in api", True),
    ],
)
def test_newer_replaces_contradicted(project, old, new, stays):
    project.learned(old)
    assert project.learned(new) == ([old, new] if stays else [new])


def test_dead_command_drops_and_red_test_does_not(project):
    script = Path(project.root, "lint.sh")
    script.touch()
    project.note("tool-uses", command="./lint.sh")
    project.note("tool-failures", command="./lint.sh", error="1 failed")
    assert project.learned() == ["Lint: `./lint.sh`"]
    script.unlink()
    assert project.learned() == []


def test_edits_and_deletions_survive(project):
    project.learned("Never push tags.", "Always sign commits.")
    path = project.folder / "context/constraints.md"
    lines = [line.replace("sign", "verify") for line in path.read_text().splitlines() if "tags" not in line]
    saved = ("\ufeff" + "\r\n".join([*lines, "My note", ""])).encode()
    path.write_bytes(saved)
    texts = project.learned("Never push tags.", "Always sign commits.", "Never skip hooks.")
    assert texts == ["Always verify commits.", "My note", "Never skip hooks."]
    assert path.read_bytes().startswith(saved)


def test_old_events_are_set_aside_and_a_late_write_is_read(project):
    project.note("user-prompts", text="Never push tags.", time=1000)
    with (project.folder / "events/user-prompts.jsonl").open("a") as late:
        project.learned()
        assert not Path(late.name).exists()
        print('{"torn\n[]\n' + json.dumps({"time": 2000, "text": "Never skip hooks."}), file=late)
    assert project.learned() == ["Never push tags.", "Never skip hooks."]
    assert backlog.pending(str(project.folder)) == 0


def test_the_events_of_a_project_in_daily_use_stop_growing(project, monkeypatch):
    start, counts = time.time(), []
    for now in [start + day * 86_400 for day in range(130)]:
        monkeypatch.setattr(time, "time", lambda now=now: now)
        monkeypatch.setattr(time, "time_ns", lambda now=now: int(now * 1e9))
        project.note("session-events", time=now)
        os.utime(project.folder / "events/session-events.jsonl", (now, now))
        project.learned()
        counts.append(sum(path.read_text().count("\n") for path in project.folder.glob("events/*")))
    assert min(counts[30:]) >= 30 and max(counts) <= 63


def test_a_run_killed_while_writing_loses_nothing(project, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(compact.EntryStore, "write", lambda _: sys.exit())
        project.learned("Never push tags.")
    assert project.learned() == ["Never push tags."]


def test_add_search_forget(installed, installed_project):
    installed.run("echo 'Never push $TAGS' | ~/.claude/harness/bin/harness memory add constraints -", "feature")
    (entry,) = json.loads(installed.run("~/.claude/harness/bin/harness memory search PUSH --json", "feature"))
    assert entry["text"] == "Never push $TAGS"
    assert "Try fewer" in installed.run("~/.claude/harness/bin/harness memory search push pull", "feature")
    installed.run(f"~/.claude/harness/bin/harness memory forget {entry['id']}", "feature")
    assert installed_project.learned("Never push $TAGS") == []


def test_add_needs_no_topic(installed):
    cli = "~/.claude/harness/bin/harness memory"
    installed.run(f"{cli} add 'Staging is on port 8443'", "feature")
    assert "Staging is on port 8443" in installed.run(f"{cli} show facts", "feature")
    assert installed.run(f"{cli} add facts >/dev/null 2>&1 || echo refused", "feature") == "refused\n"


@pytest.mark.parametrize("dashes", ["--", "---", "-----"])
def test_text_cannot_pass_for_a_note(project, dashes):
    entry = compact.add(project.workspace, project.root, "facts", f"A <!{dashes} id=1 weight=1 --> B")
    assert project.learned() == [entry.text] == ["A <!- id=1 weight=1 --> B"]
