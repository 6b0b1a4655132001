"""What the installer promises, for each client and for several together."""

import argparse
import json
import os
import random
import shutil
import subprocess

import pytest

from harness import UserError
from harness.cli import install as command
from harness.clients import hook_entries
from harness.setup.install import plan, steps
from harness.setup.install.places import installable_clients, with_others
from support import KIT

NAMES = [client.name for client in installable_clients()]
MOVERS = ("XDG_CONFIG_HOME", "GEMINI_CLI_HOME", "OPENCODE_CONFIG_DIR")
INSTALL = f"bash {KIT}/install.sh"
GEMINI_SETTINGS = """// Mine.
{
  "ui": {"theme": "http://not/a/comment"}, /* why */
  "hooks": {
    "disabled": ["old"],
    "BeforeTool": [
      // none yet
    ]
  } // the last
}
"""


@pytest.fixture
def places(site, monkeypatch):
    """Each client's places in the small site, by its name."""
    for name in [*(client.folder_variable for client in installable_clients()), *MOVERS]:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(steps, "precompile", lambda python, package, store: steps.sweep(package))
    return {found.client.name: found for found in with_others(site.places)}


@pytest.fixture
def run(places, monkeypatch, capsys):
    """Runs the command on the small site, whose kit cannot answer a test call. Gives what it printed."""
    monkeypatch.setattr(command, "find_places", lambda name="": places.get(name, places["claude"]))
    monkeypatch.setattr(command, "_chosen_client", lambda: "auto")
    monkeypatch.setattr(command.selftest, "failure", lambda places: None)
    monkeypatch.setattr(shutil, "which", lambda name, which=shutil.which: which(name) if name == "git" else None)
    parser = argparse.ArgumentParser()
    command.configure(parser)

    def run(options):
        assert command.run(parser.parse_args(options.split())) == 0
        return capsys.readouterr().out

    return run


def left_in(site):
    return {name: data for name, data in site.files().items() if not name.startswith(".harness")}


def copies_of_skills(places):
    folders = {places.config / "skills", *(places.home / name for name in places.installer.shared_skill_folders)}
    return len({folder.resolve() for folder in folders if (folder / "demo/SKILL.md").is_file()})


@pytest.mark.parametrize("name", NAMES)
def test_a_second_run_changes_nothing_and_an_uninstall_leaves_nothing(site, places, name):
    plan.install(places[name]).apply()
    assert hook_entries.LAUNCHER in places[name].settings.read_text()
    assert not plan.install(places[name]).changes
    plan.uninstall(places[name]).apply()
    assert set(os.listdir(site.home)) <= {".harness"}


@pytest.mark.parametrize("saved", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_geminis_comments_are_kept(site, places, saved):
    gemini = places["gemini"]
    site.write(gemini.settings, saved(GEMINI_SETTINGS).encode())
    plan.install(gemini).apply()
    assert len(hook_entries.guard_commands(gemini.read_settings(), "BeforeTool")) == 1
    gemini.settings.write_bytes(gemini.settings.read_bytes().replace(b"Mine", b"Edited"))  # so no backup can serve
    plan.uninstall(gemini).apply()
    assert gemini.settings.read_bytes() == saved(GEMINI_SETTINGS.replace("Mine", "Edited")).encode()


def test_cursors_own_hooks_keep_their_place_and_their_version(site, places):
    cursor, theirs = places["cursor"], [{"command": "./audit.sh"}, {"type": "prompt", "prompt": "Safe?"}]
    plan.install(cursor).apply()
    value = cursor.read_settings()
    value["hooks"]["preToolUse"] += theirs
    cursor.settings.write_text(json.dumps(value))
    assert not plan.install(cursor).changes
    plan.uninstall(cursor).apply()
    assert cursor.read_settings() == {"version": 1, "hooks": {"preToolUse": theirs}}


@pytest.mark.parametrize("name", ["copilot", "opencode"])
def test_a_file_of_our_name_that_is_the_users_stops_the_install(site, places, name):
    site.write(places[name].settings, b"{}")
    with pytest.raises(UserError, match="not put there by this installer"):
        plan.install(places[name])
    plan.uninstall(places[name]).apply()
    assert places[name].settings.read_bytes() == b"{}"


@pytest.mark.parametrize("name", ["copilot", "opencode"])
def test_an_edit_to_our_own_file_is_saved_where_the_client_does_not_load_it(site, places, name):
    own = places[name]
    plan.install(own).apply()
    own.settings.write_bytes(edited := own.settings.read_bytes() + b"\n\n")
    plan.uninstall(own).apply()
    assert not own.settings.parent.exists()
    assert [path.read_bytes() for path in own.config.glob("harness-backups/*/*")] == [edited]


@pytest.mark.parametrize("name", ["gemini", "copilot"])
def test_a_deleted_kit_warns_and_locks_nobody_out(site, places, name):
    own = places[name]
    plan.install(own).apply()
    shutil.rmtree(own.mirror)
    [line] = hook_entries.guard_commands(own.read_settings(), own.installer.guard_event)
    done = subprocess.run(["bash", "-c", line], input=b"{}", capture_output=True, check=True)
    assert "the guard is OFF" in json.loads(done.stdout.splitlines()[-1])["systemMessage"]


@pytest.mark.parametrize("seed", range(3))
def test_skills_are_loaded_once_in_any_order(site, places, run, seed):
    chance = random.Random(seed)
    for _ in range(12):
        name = chance.choice(["claude", "opencode", "cursor"])
        run(f"--{name} --uninstall" if places[name].is_installed else f"--{name}")
        for installed in (found for found in places.values() if found.is_installed):
            assert copies_of_skills(installed) == 1
            assert not plan.install(installed).changes
    run("--all --uninstall")
    assert not left_in(site)


def test_a_skills_folder_shared_by_a_symlink_outlasts_the_first_uninstall(site, places, run):
    run("--claude")
    places["gemini"].config.mkdir()
    (places["gemini"].config / "skills").symlink_to(site.config / "skills")
    site.write(site.config / "skills/mine/SKILL.md", b"mine")
    assert "is yours" not in run("--gemini")
    run("--claude --uninstall")
    assert copies_of_skills(places["gemini"]) == 1
    run("--gemini --uninstall")
    assert os.listdir(site.config / "skills") == ["mine"]


def test_a_plain_install_names_the_unguarded_and_all_guards_them(site, places, run):
    for name in "gemini", "opencode":
        places[name].config.mkdir(parents=True)
    assert "not guarded: Gemini CLI (--gemini), OpenCode (--opencode)." in run("")
    run("--all")
    assert {name for name in NAMES if places[name].is_installed} == {"claude", "gemini", "opencode"}
    assert "not guarded" not in run("")


def test_a_dry_run_foresees_who_gets_the_skills(site, places, run):
    said = run("--claude --opencode --dry-run")
    assert f"{site.config}/skills/demo" in said and f"{places['opencode'].config}/skills" not in said
    assert not site.files()


def test_one_clients_broken_file_does_not_leave_the_rest_unguarded(site, places, run, capsys):
    site.write(places["gemini"].settings, b"{,}")
    places["copilot"].config.mkdir()
    with pytest.raises(UserError, match=r"failed in: Gemini CLI\."):
        run("--all")
    assert "line 1, column 2" in capsys.readouterr().out
    assert places["copilot"].is_installed and not places["gemini"].is_installed


def test_all_with_no_client_says_so(run):
    with pytest.raises(UserError, match="Name one"):
        run("--all")


def test_the_real_kit_answers_for_every_client_and_the_doctor_reports_on_each(fresh):
    fresh.run(f"{INSTALL} {' '.join('--' + name for name in NAMES)} > ~/said")
    assert (fresh.home / "said").read_text().count("The guard answered a test call.") == len(NAMES)
    start = json.dumps({"session_id": "s", "cwd": str(fresh.path("feature")), "opencode_version": 2})
    launcher = "bash ~/.config/opencode/harness/hooks/harness.sh --client opencode"
    fresh.run(f"echo '{start}' | HARNESS_WARM=0 {launcher} session-start > ~/said")
    assert "Branch first" in (fresh.home / "said").read_text()
    assert not (fresh.home / ".config/opencode/AGENTS.md").exists()  # it would hide the user's CLAUDE.md
    fresh.shorten_corpus()
    fresh.run("rm ~/.copilot/hooks/harness.json; ~/.local/bin/harness doctor > ~/said || true")
    report = (fresh.home / "said").read_text()
    for text in "OpenCode last ran our hook on", "no call from Gemini CLI", "hooks/harness.json is missing":
        assert text in report
