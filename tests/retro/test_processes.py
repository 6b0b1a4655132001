"""The number of times that git is started does not grow with the input."""

import json
import shutil

import pytest
from retro.test_leftovers import HARNESS

ROUND = """
for way in open merge squash pick; do
  git switch -qc $way$n main; echo $way$n > $way$n; git add -A; git commit -qm work; git push -q origin $way$n
  git switch -q main; mkdir -p docs/plans docs/retro openspec/changes/c$n
  echo "- [ ] $way" | tee docs/plans/$n.md openspec/changes/c$n/tasks.md docs/retro/2001-01-0$n.metrics.json
  git add -A; git commit -qm other
  case $way in
    merge) git merge -q --no-edit merge$n ;;
    squash) git merge -q --squash squash$n; git commit -qm squashed ;;
    pick) git cherry-pick pick$n ;;
  esac
done; git push -q
"""


@pytest.fixture
def counted(fresh):
    """Gives a command's JSON, and how often it started git."""
    log = fresh.path("tmp/started")
    fresh.write("tmp", {"bin/git": f'#!/bin/sh\necho >> {log}\nexec {shutil.which("git")} "$@"\n'})
    fresh.path("tmp/bin/git").chmod(0o755)

    def run(words, at):
        log.write_text("")
        return json.loads(fresh.run(f"PATH={{tmp}}/bin:$PATH {HARNESS} {words} --json", at)), log.stat().st_size

    return run


def test_leftovers(fresh, counted):
    fresh.run("n=1" + ROUND, "main")
    _, few = counted("retro leftovers", "main")
    fresh.run(f"for n in 2 3; do {ROUND} done", "main")
    report, many = counted("retro leftovers", "main")
    kinds = [leftover["kind"] for leftover in report["leftovers"]]
    assert [kinds.count(kind) for kind in ("branch", "remote-branch", "plan", "openspec")] == [9, 9, 3, 3]
    assert str(report).count("unticked tasks: 1") == 3
    assert many == few
    assert counted("retro start", "main")[0]["previous_metrics"].endswith("2001-01-03.metrics.json")


def test_replay(fresh, counted):
    root = fresh.path("feature")

    def replayed(count):
        edit = {"type": "tool_use", "name": "Edit", "input": {"file_path": f"{root}/src/app.py"}}
        record = {"type": "assistant", "cwd": str(root), "gitBranch": "feature/login"}
        lines = [json.dumps({**record, "message": {"content": [{**edit, "id": str(n)}]}}) for n in range(count)]
        fresh.write("tmp", {"past/s.jsonl": "\n".join(lines)})
        report, started = counted("replay {tmp}/past", "home")
        assert report["pass"] == count
        return started

    assert replayed(1) == replayed(10)
