"""What the agent is told after a program that the guard cannot see into. The commands run in the sandbox."""

import json

import pytest

from harness.hooks.dispatch import handle
from harness.setup.corpus.runner import payload

STASHED = "echo old >> README.md && echo old > draft.md && git stash -qu"
BEHIND = "echo new >> README.md && git commit -qam new && git push -q && git reset -q --hard HEAD~"


def hook(box, name, command="generate", at="main", call="one", **fields):
    data = payload(box, "Bash", {"command": command}, at, tool_use_id=call, **fields)
    reply = handle(name, data, {**box.env, "CLAUDE_PROJECT_DIR": str(box.path(at))})
    answer = json.loads(reply.out or "{}")
    assert not reply.code and "systemMessage" not in answer
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


def told(box, does, command="generate", at="main", after="post-tool"):
    hook(box, "pre-tool", command, at)
    box.run(f"generate() {{ {does}; }}; {command}", at)
    return hook(box, after, command, at)


def listed(text):
    return [line.strip() for line in text.splitlines() if line.startswith("  ")]


@pytest.mark.parametrize(
    ("setup", "command", "does", "expected"),
    [
        (":", "generate", "mkdir a; echo x > a/é; rm Makefile", ["deleted: Makefile", "created: a/é"]),
        (":", "generate", "echo x > debug.log; touch README.md", []),
        (":", "generate", "touch -t 200001010000 'a\nb'", ["created: a\\nb"]),
        (":", "generate", "ln -s /nowhere link", ["created: link"]),
        (":", "cd src && generate", "echo x >> app.py", ["modified: src/app.py"]),
        ("echo x >> README.md; echo x > mine; rm Makefile", "generate", "echo x > new", ["created: new"]),
        ("echo x > README.md", "generate", "echo y > README.md", ["modified: README.md"]),
        ("echo x > README.md", "generate", "echo x > README.md", []),
        ("echo x > README.md", "generate", "echo '# Shop' > README.md", ["modified: README.md"]),
        ("echo x > mine", "generate", "rm mine", ["deleted: mine"]),
        (STASHED, "git stash pop -q && generate", "echo x > new", ["created: new"]),
        ("echo x >> README.md", "git stash -q && generate", ":", []),
        ("echo x >> README.md", "git stash -q && generate && git stash pop -q", ":", []),
        (BEHIND, "git pull -q && generate", ":", []),
        (BEHIND, "git pull -q && generate", "echo x >> README.md", ["modified: README.md"]),
        (":", "git switch -qc fix && generate", "echo x > new", []),
        (":", "generate && git switch -qc fix", "echo x > new", []),
        ("git switch -qc fix", "git switch -q main && generate", "echo x > new", ["created: new"]),
        ("git bisect start", "generate", "echo x > new", []),
    ],
)
def test_what_is_reported(fresh, setup, command, does, expected):
    fresh.run(setup, "main")
    assert listed(told(fresh, does, command)) == expected


def test_a_failed_command_is_reported_with_a_remedy_that_passes(fresh):
    text = told(fresh, "touch 1 2 3 4 5 6 7 8 9 10 11 12", after="post-tool-failure")
    assert listed(text)[-1] == "and 2 more" and "editor" in text
    remedy = text.rpartition(": ")[2]
    assert fresh.verdict(remedy, "main") == "pass"
    fresh.run(remedy, "main")
    assert told(fresh, "touch 13") == ""


def test_nothing_where_the_rule_does_not_hold(fresh):
    assert told(fresh, "touch new", at="feature") == ""
    fresh.run("git init -q", "norepo")
    assert told(fresh, "touch new", at="norepo") == ""
    fresh.write("home", {".harness/config.toml": '[rules]\nguard-main = "pass"\n'})
    assert fresh.verdict("touch new", "main") == "pass"
    assert told(fresh, "touch new") == ""


def test_parallel_calls_and_repeated_hooks_tell_once(fresh):
    for call in ("one", "two", "one"):
        hook(fresh, "pre-tool", call=call)
    fresh.run("touch a", "main")
    assert listed(hook(fresh, "post-tool")) == ["created: a"]
    fresh.run("touch b", "main")
    assert hook(fresh, "post-tool") == ""
    assert listed(hook(fresh, "post-tool", call="two")) == ["created: b"]
    assert told(fresh, ":") == ""


def test_it_is_told_with_undo_off_and_no_content_is_kept(fresh):
    fresh.write("home", {".harness/config.toml": "undo.enable = false\n"})
    fresh.run("echo unsaved > mine; echo unsaved > other", "main")
    assert listed(told(fresh, "echo x >> mine; rm Makefile")) == ["deleted: Makefile", "modified: mine"]
    assert not [*fresh.home.glob(".harness/**/objects/*"), *fresh.home.glob(".harness/projects/*/undo")]
