from client.driver import converse
from client.test_guard import bash

PLAN = """| Task | Content | DoD | Depends | Status |
|---|---|---|---|---|
| 1 | Write `src/t1.py` | it exists | - | cc:todo |
| 2 | Write `src/t2.py` | it exists | - | cc:todo |
| 3 | Write `src/t3.py` | it exists | 1, 2 | cc:todo |
"""


def agent(kind, *calls):
    return {"name": "Agent", "input": {"description": kind, "prompt": "Go.", "subagent_type": kind}, "subagent": calls}


def test_three_tasks_go_from_main_through_plan_work_and_review(installed):
    tree = installed.path("main/.claude/worktrees/export")
    enter = bash(f"cd {tree}")

    def write(name, content="x = 1\n"):
        return {"name": "Write", "input": {"file_path": f"{tree}/{name}", "content": content}}

    def commit(name):
        return bash(f"cd {tree} && git add {name} && git commit -m 'feat: {name}' -- {name}")

    def worker(id):
        return agent("harness-worker", write(f"src/t{id}.py"), commit(f"src/t{id}.py"))

    def collect(id):
        return bash(f"harness evidence collect --task {id} -- test -f src/t{id}.py")

    def approve(id):
        return bash(f"harness review {id} --verdict approve")

    def session(prompt, *calls):
        """Each starts in the main checkout. Returns what the model read, and the calls that failed."""
        talk = converse(installed, "main", prompt, *calls)
        assert "Follow the prompt that it prints" in talk["first"]["main"]
        return talk["last"], [result["text"] for result in talk["results"] if result["is_error"]]

    installed.env["PATH"] = f"{installed.home}/.local/bin:{installed.env['PATH']}"
    planning = [bash("harness plan 'export'"), enter, write("Plans.md", PLAN), bash("harness plans check-deps")]
    read, failed = session("/harness-plan export", *planning, commit("Plans.md"))
    assert not failed
    assert f"`cd {tree}`" in read

    working = [bash("harness work all"), enter, worker(1), worker(2), collect(1), collect(2)]
    for id in 1, 2:
        working += [bash(f"harness review {id}"), agent("harness-reviewer"), approve(id)]
    read, failed = session("/harness-work all", *working, bash("harness work all --parallel 3"), worker(3), collect(3))
    assert not failed
    assert "Mode: Parallel" in read and "Wave 1: 1, 2" in read and "`harness work all --parallel 3`" in read

    reviewer = agent("harness-reviewer", bash(f"cat {tree}/src/t3.py"), write("src/fix.py"))
    read, failed = session(
        "/harness-review 3", enter, bash("harness review 3"), reviewer, approve(3), commit("Plans.md")
    )
    assert len(failed) == 1 and "R08" in failed[0], failed
    assert "Evidence: passed" in read
    assert not (tree / "src/fix.py").exists()
    assert (tree / "Plans.md").read_text() == PLAN.replace("cc:todo", "cc:done")
    assert installed.run("git status --porcelain --branch", "main").splitlines() == ["## main...origin/main"]
