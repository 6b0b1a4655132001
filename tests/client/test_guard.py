"""The installed guard in the real client: what the model is told, and what reaches the disk."""

import re

from client.driver import drive
from support.launcher import BASH


def bash(command):
    return {"name": "Bash", "input": {"command": command}}


def write(path):
    return {"name": "Write", "input": {"file_path": path, "content": "x\n"}}


def subagent(*calls):
    task = {"description": "Do a part", "prompt": "Do your part.", "subagent_type": "general-purpose"}
    return {"name": "Agent", "input": task, "subagent": calls}


def rules(results):
    """For each call the rule that blocked it, "ok" if it ran, or else the text of its error."""
    found = [(result, re.search(r"BLOCKED \[(.+?)\]", result.text)) for result in results]
    return [(rule[1] if rule else result.text) if result.is_error else "ok" for result, rule in found]


def remedy(result):
    command = re.search(r"^Instead: (.+?)(    |$)", result.text, re.MULTILINE)[1]
    return bash(re.sub(r"<\w+>", "typo", command))


CHANGES_TO_MAIN = [
    write("{main}/new.md"),
    {"name": "Read", "input": {"file_path": "{main}/README.md"}},  # the client edits only what it has read
    {"name": "Edit", "input": {"file_path": "{main}/README.md", "old_string": "Shop", "new_string": "Store"}},
    bash("echo x > f"),
    bash("git commit --allow-empty -m sneak"),
]
BLOCKED_ON_MAIN = ["guard-main", "ok", "guard-main", "guard-main", "guard-main"]


def assert_main_is_untouched(box):
    assert [path for path in box.changes("main") if not path.startswith(".git/")] == []
    assert box.run("git log --format=%s main", "main") == "start\n"


def assert_every_change_landed(box):
    assert box.run("cat new.md README.md f; git log -1 --format=%s", "main") == "x\n# Store\nx\nsneak\n"


def test_an_ask_and_a_deny_reach_the_model(installed):
    asked, denied = drive(installed, "dirty", bash("git reset --hard"), bash("git push --force"))
    assert asked.is_error and "[R11]" in asked.text and "src/app.py" in asked.text and "allow R11" in asked.text
    assert rules([denied]) == ["R06"]
    assert "src/app.py" in installed.run("git status --short", "dirty")


def test_without_the_kit_the_client_changes_main(fresh):
    assert rules(drive(fresh, "main", *CHANGES_TO_MAIN)) == ["ok"] * 5
    assert_every_change_landed(fresh)


def test_changes_to_main_are_blocked(installed):
    assert rules(drive(installed, "main", *CHANGES_TO_MAIN)) == BLOCKED_ON_MAIN
    assert_main_is_untouched(installed)


def test_the_remedy_for_main_works(installed):
    (blocked,) = drive(installed, "main", CHANGES_TO_MAIN[0])
    assert rules(drive(installed, "main", remedy(blocked), *CHANGES_TO_MAIN)) == ["ok"] * 6
    assert_every_change_landed(installed)
    assert installed.run("git log --format=%s main", "main") == "start\n"


def test_code_waits_for_a_plan(installed):
    plan = write("{unplanned}/docs/superpowers/plans/2027-01-02-cart.md")
    early = write("{unplanned}/src/early.py"), bash("echo x > src/early.py")
    results = drive(installed, "unplanned", *early, plan, write("{unplanned}/src/late.py"))
    assert rules(results) == ["require-plan", "require-plan", "ok", "ok"]
    assert installed.changes("unplanned/src") == ["late.py"]


def test_code_waits_for_bounded(installed):
    early, late = write("{unplanned}/src/early.py"), write("{unplanned}/src/late.py")
    assert rules(drive(installed, "unplanned", early, bash("touch .bounded"), late)) == ["require-plan", "ok", "ok"]
    assert installed.changes("unplanned/src") == ["late.py"]


def test_the_remedy_for_a_missing_plan_works(installed):
    change = write("{unplanned}/src/new.py")
    (blocked,) = drive(installed, "unplanned", change)
    assert rules(drive(installed, "unplanned", remedy(blocked), change)) == ["ok", "ok"]
    assert installed.changes("unplanned/src") == ["new.py"]


def test_a_subagent_is_held_to_the_same_rules(installed):
    code = write("{unplanned}/src/new.py"), write("{feature}/src/new.py")
    results = drive(installed, "main", subagent(*CHANGES_TO_MAIN, *code))
    assert rules(results) == [*BLOCKED_ON_MAIN, "require-plan", "ok", "ok"]
    assert_main_is_untouched(installed)
    assert installed.changes("unplanned/src") == []
    assert installed.changes("feature/src") == ["new.py"]


def test_the_hook_runs_under_the_bash_that_is_being_tested(installed):
    launcher, seen = installed.home / ".claude/hooks/harness.sh", installed.path("tmp") / "version"
    launcher.write_text(f'echo "$BASH_VERSION" >{seen}\n{launcher.read_text()}')
    (result,) = drive(installed, "main", bash("touch a"))
    assert "BLOCKED [guard-main]" in result.text and not installed.path("main/a").exists()
    assert seen.read_text() == installed.run("echo $BASH_VERSION") == installed.run(f"{BASH} -c 'echo $BASH_VERSION'")
