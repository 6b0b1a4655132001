from client.driver import converse
from client.test_guard import bash
from client.test_workflow import PLAN


def test_a_goal_started_in_one_session_resumes_in_the_next(installed):
    installed.env["PATH"] = f"{installed.home}/.local/bin:{installed.env['PATH']}"
    tree = installed.path("main/.claude/worktrees/export-invoices")
    write = {"name": "Write", "input": {"file_path": f"{tree}/Plans.md", "content": PLAN}}
    first = converse(installed, "main", "/harness export invoices", bash("harness goal 'export invoices'"), write)
    assert "harness goal '<goal>'" in first["first"]["main"]
    assert "Stage: plan" in first["results"][0]["text"]

    calls = bash("harness resume invoices"), bash(f"cd {tree}"), bash("harness work all")
    second = converse(installed, "main", "/harness-resume invoices", *calls)
    assert "harness resume '<query>'" in second["first"]["main"]
    resumed, _, working = (result["text"] for result in second["results"])
    assert "Stage: work" in resumed and f"`cd {tree}`" in resumed and "`harness work all`" in resumed
    assert "Wave 1: 1, 2" in working


def test_the_installed_allow_rules_alone_let_the_workflow_run(installed):
    installed.env["PATH"] = f"{installed.home}/.local/bin:{installed.env['PATH']}"
    installed.write("feature", {"Plans.md": PLAN})
    allowed = [
        "goal 'export' --stay",
        "resume 'export'",
        "plan 'export'",
        "plans check-deps",
        "work '1'",
        "evidence list",
        "review '1'",
        "review 1 --verdict approve",
    ]
    calls = [bash(f"harness {words}") for words in (*allowed, "init")]
    *results, unlisted = converse(installed, "feature", "Go.", *calls, allowed="")["results"]
    assert [result["text"] for result in results if result["is_error"]] == []
    assert unlisted["is_error"] and "approval" in unlisted["text"]
