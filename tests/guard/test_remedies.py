"""The commands that stops offer: each passes, clears the stop, and costs no permission prompt."""

import json
import re

import pytest

from harness.guard.rules import rules_for
from support import KIT

ALLOWED = json.loads((KIT / "global/permissions.json").read_text())["permissions"]["allow"]
# What leaves the machine, deletes or edits is for the client's own prompt, as the stopped call itself would have been.
LEFT_TO_THE_CLIENT = re.compile(r"(jj )?git (-C \S+ )?(push|worktree remove) |echo ")
EDIT_CODE = "echo x >> src/app.py"


def remedies(message):
    """The command of each `Instead:` line that has one."""
    return re.findall(r"^Instead: ((?:git|jj|harness|cd|echo|[~/]\S*) .*?)(?: {4}.*)?$", message, re.MULTILINE)


def fits_an_allow_rule(command):
    rules = [rule[len("Bash(") : -1] for rule in ALLOWED]
    return any(command == rule or (rule.endswith(":*") and f"{command} ".startswith(rule[:-2] + " ")) for rule in rules)


def stopped_examples():
    for rule in rules_for():
        for index, example in enumerate(rule.stops):
            at, command, setup, agent, *_ = [*(("feature", example) if isinstance(example, str) else example), "", ""]
            yield pytest.param(at, command, setup, agent, id=f"{rule.id}-{index}")


@pytest.mark.parametrize(("at", "command", "setup", "agent"), list(stopped_examples()))
def test_every_remedy_passes_and_fits_the_allow_rules(worked_in, at, command, setup, agent):
    worked_in.run(setup, at)
    message = worked_in.bash(command, at, agent_type=agent).message
    assert message
    for remedy in remedies(message):
        assert worked_in.verdict(remedy, at) == "pass"
        assert [
            part for part in remedy.split(" && ") if not (fits_an_allow_rule(part) or LEFT_TO_THE_CLIENT.match(part))
        ] == []


@pytest.mark.parametrize(
    ("at", "command", "expected"),
    [
        ("main", "echo x >> README.md", "git switch -c fix/readme"),
        ("main/docs", "echo x >> guide.md", "git switch -c fix/guide"),
        ("detached", "git commit --allow-empty -m x", "git switch -c fix/changes"),
        ("main", EDIT_CODE, 'harness bounded --branch fix/app "small change"'),
        ("main", f"echo x >> README.md; {EDIT_CODE}", 'harness bounded --branch fix/readme "small change"'),
        ("main", "black .", 'harness bounded --branch fix/changes "small change"'),
        ("norepo", "echo x >> {main}/src/app.py", 'harness bounded -C ~/code/main --branch fix/app "small change"'),
        ("worktree", "touch {main}/a", 'harness bounded -C ~/code/main --branch fix/a "small change"'),
        ("unplanned", EDIT_CODE, 'harness bounded "small change"'),
        ("feature", "touch {unplanned}/src/a.py", 'harness bounded -C ~/code/unplanned "small change"'),
    ],
)
def test_one_command_clears_both_process_rules(worked_in, at, command, expected):
    assert remedies(worked_in.bash(command, at).message) == [expected]
    assert fits_an_allow_rule(expected)
    assert worked_in.verdict(f"{expected} && {command}", at) == "pass"
    worked_in.run(f'PATH="{KIT}/bin:$PATH"; {expected}', at)
    assert worked_in.verdict(command, at) == "pass"


@pytest.mark.parametrize(
    ("at", "command", "expected"),
    [
        ("feature", "git switch main && git merge feature/login && git push", "git push -u origin feature/login:"),
        ("feature", "git checkout main; git rebase feature/login; git push -f", "git push -u origin feature/login:"),
        ("main", "git merge --squash feature/task && git commit -m x && git push", "git push -u origin feature/task:"),
        ("main", "git commit -am x && git push origin main", "again, with `git push -u origin HEAD` as its push"),
        ("main", f"{EDIT_CODE} && git commit -am x && git push", "again, with `git push -u origin HEAD` as its push"),
        ("main", "git push -f", "git switch -c fix/changes && git push -u origin HEAD"),
    ],
)
def test_a_call_that_breaks_several_rules_gets_one_remedy(box, at, command, expected):
    message = box.bash(command, at).message
    assert message.count("BLOCKED") > 1
    assert [message.count(text) for text in ("Instead:", expected, "allow trunk")] == [1, 1, 1]


def test_unrelated_stops_keep_their_own_remedies(box):
    assert box.bash("touch a; git -C ../feature push origin HEAD:main", "main").message.count("Instead:") == 2


@pytest.mark.parametrize(
    ("reason", "branch", "said"),
    [(" ", "fix/a", "Give a reason"), ("x", "feature/task", "already exists"), ("x", "master", "protected")],
)
def test_a_refused_mark_changes_nothing(worked_in, reason, branch, said):
    script = f"{KIT}/bin/harness bounded --branch {branch} '{reason}' 2>&1 || git branch --show-current"
    assert said in (printed := worked_in.run(script, "main")) and printed.endswith("\nmain\n")
    assert not worked_in.path("main/.bounded").exists()
