import json

import pytest

from support import KIT

INSTALL = f"bash {KIT}/install.sh"


@pytest.mark.parametrize(("first", "second"), [("--codex", "--claude"), ("--claude", "--codex")])
def test_two_clients_in_either_order(fresh, first, second):
    fresh.run(f"{INSTALL} {first} && {INSTALL} {second} && {INSTALL} {first} --uninstall")
    assert (fresh.home / ".local/bin/harness").resolve() == fresh.home / f".{second[2:]}/harness/bin/harness"
    fresh.run(f"{INSTALL} {second} --uninstall")
    assert not [name for name in fresh.changes() if not name.startswith(".harness") and ".bak-" not in name]


@pytest.mark.parametrize("choice", ["CODEX_CLI=1", "printf '[harness]\\nbackend = \"codex\"\\n' > harness.toml;"])
def test_codex_home_is_used_and_protected(fresh, choice):
    theirs = '{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "true"}]}]}}'
    fresh.write("home", {"cx/hooks.json": theirs, "cx/AGENTS.md": "Mine.\r\n", "cx/config.toml": "[hooks.state.a]\n"})
    fresh.run(f"export CODEX_HOME=~/cx; {choice} {INSTALL}", "feature")
    assert not [name for name in fresh.changes() if name.startswith((".claude", ".codex"))]
    assert (fresh.home / "cx/config.toml").read_text() == "[hooks.state.a]\n"
    hooks = json.loads((fresh.home / "cx/hooks.json").read_text())
    hooks["hooks"]["PreToolUse"].reverse()
    assert (
        fresh.judge("Write", {"file_path": f"{fresh.home}/cx/hooks.json", "content": json.dumps(hooks)}).verdict
        == "deny"
    )
    for command in "rm ~/cx/hooks.json", "echo > ~/cx/config.toml", "echo > ~/cx/harness/pins", "mv ~/cx ~/cy":
        assert fresh.verdict(command) == "deny", command
    assert fresh.verdict("printf 'a = 1\\n[hooks.state.a]\\n' > ~/cx/config.toml") == "ask"
    fresh.run("~/cx/harness/bin/harness install --uninstall")
    assert (fresh.home / "cx/hooks.json").read_text() == theirs
    assert (fresh.home / "cx/AGENTS.md").read_bytes() == b"Mine.\r\n"


def test_uninstall_removes_generated_workers(installed):
    generated = "---\ndescription: Use when `harness work` names this worker.\n---\n"
    installed.write("home/.claude/agents", {"harness-worker-1234abcd.md": generated, "harness-worker-mine.md": "Mine"})
    installed.run(f"{INSTALL} --uninstall")
    assert [path.name for path in (installed.home / ".claude/agents").iterdir()] == ["harness-worker-mine.md"]


def test_a_delete_that_cannot_be_saved_is_denied_until_allowed(fresh):
    fresh.bash("rm notes.txt", "dirty")
    (project,) = fresh.home.glob(".harness/projects/*")
    fresh.run(f"rm -r {project}/undo && touch {project}/undo")
    outcome = fresh.bash("rm notes.txt", "dirty", turn_id="1")
    assert outcome.verdict == "deny" and "harness allow no-undo --for 1h" in outcome.message
    fresh.run(f"{KIT}/bin/harness allow no-undo --for 1h", "dirty")
    assert fresh.bash("rm notes.txt", "dirty", turn_id="1").verdict == "pass"
