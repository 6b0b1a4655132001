import json
import re

import pytest

from support import KIT
from support.codex_configs import SWITCHES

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


@pytest.mark.parametrize(("config", "is_on"), SWITCHES.items())
def test_check_and_guard_read_the_switch_in_every_spelling(fresh, config, is_on):
    fresh.write("home", {".codex/harness/for-codex": "", ".codex/config.toml": ""})
    path = fresh.home / ".codex/config.toml"
    outcome = fresh.judge("Write", {"file_path": str(path), "content": config})
    assert outcome.verdict == ("ask" if is_on and "profiles" not in config else "deny")
    path.write_text(config, "utf-8")
    fresh.run("rm -r .codex/harness")
    assert ("keeps the guard off" not in fresh.run(f"{INSTALL} --codex --check || true")) == is_on


def test_the_installer_and_the_doctor_name_what_turns_hooks_off(fresh):
    def said(command, files):
        fresh.write("home", files)
        return fresh.run(f"{command} 2>&1 || echo failed", "feature")

    user, check, doctor = ".codex/config.toml", f"{INSTALL} --codex --check", "~/.local/bin/harness doctor"
    assert re.search(r"(?s)keeps the guard off.*failed", said(f"{INSTALL} --codex", {user: "features.hooks = false"}))
    assert "config.toml, line 2" in said(check, {user: "a = 1\n[features"})
    legacy = 'profile = "a"\nprofiles.a.features.hooks = false'
    assert "the default profile, a, keeps" in said(check, {user: legacy})
    assert "under the profile fast\n" in said(check, {user: "", ".codex/fast.config.toml": "features.hooks = false"})
    trust = f'[projects."{fresh.path("feature")}"]\ntrust_level = "trusted"'
    project = {user: trust, "code/feature/.codex/config.toml": "features = {hooks = false}"}
    fresh.shorten_corpus(".codex")
    assert "keeps the guard off here" in said(doctor, project)


@pytest.mark.parametrize("running", ["claude", "codex"])
def test_an_installed_copy_uninstalls_itself_and_the_others(fresh, running):
    fresh.run(f"{INSTALL} --claude --codex")
    fresh.run(f"~/.{running}/harness/bin/harness install --uninstall --all")
    assert not list(fresh.home.glob(".c*/harness")) and not (fresh.home / ".local/bin/harness").is_symlink()
