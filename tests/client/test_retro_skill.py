import json
import time

from client.driver import converse
from client.test_guard import bash


def test_from_main_the_skill_ends_with_a_report_and_metrics_on_a_branch(installed, monkeypatch):
    monkeypatch.setitem(installed.env, "PATH", f"{installed.home}/.local/bin:{installed.env['PATH']}")
    start = "harness retro start . --since 2001-01-01"
    # A scripted model cannot read the commands from the output, so a first run finds them, and is taken back.
    retro = json.loads(installed.run(start + " --json", "main"))
    installed.run(f"git worktree remove --force {retro['worktree']}; git branch -D {retro['branch']}", "main")
    read = {"name": "Read", "input": {"file_path": retro["report"]}}
    finding = {"file_path": retro["report"], "old_string": "## Findings", "new_string": "## Findings\n\n### RT-1: x"}
    calls = [bash(start), *map(bash, retro["facts"]), read, {"name": "Edit", "input": finding}, bash(retro["commit"])]
    session = converse(installed, "main", "/harness-retro . --since 2001-01-01", *calls)
    assert "No evidence, no finding" in session["first"]["main"]
    assert [result["text"] for result in session["results"] if result["is_error"]] == []
    assert "Next finding: RT-1" in session["results"][0]["text"]
    saved = f"git show {retro['branch']}:docs/retro/{time.strftime('%Y-%m-%d')}"
    assert "### RT-1" in installed.run(saved + ".md", "main")
    assert json.loads(installed.run(saved + ".metrics.json", "main"))
    assert installed.run("git status --porcelain; git branch --show-current", "main") == "main\n"
