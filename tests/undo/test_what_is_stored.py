"""What the journal must keep out of ~/.harness, what pruning must leave there, and the switch for all of it."""

import json
import os
import time

import pytest

from support.lived import cli, hook_payload, run_hook

SECRET = "not-a-real-key"  # in the sandbox's .env
TOKEN = "ghp_" + "x7Kq2Lm9Zr4Tb8Wn" * 2 + "a1B2"


def begin(box, command="generate", at="dirty", **fields):
    data = hook_payload(box, command, at, **fields)
    run_hook(box, "pre-tool", data)
    return data


def call(box, does, command="generate", at="dirty"):
    """The hooks are shown `command`, and `does` is what really happens."""
    data = begin(box, command, at)
    box.run(does, at)
    return run_hook(box, "post-tool", data).stdout.decode()


def prompt(box, text):
    run_hook(box, "user-prompt", hook_payload(box, prompt=text))


def configure(box, text):
    box.write("home", {".harness/config.toml": text})


def stored(box, pattern="**/*"):
    return [path for path in box.home.glob(f".harness/{pattern}") if path.is_file()]


def holders(box, text):
    """The names of the folders in ~/.harness that have a file with this text."""
    return {path.parent.name for path in stored(box) if text.encode() in path.read_bytes()}


def prompts(box):
    return [row["prompt"] for row in json.loads(cli(box, "rewind --list --json"))]


@pytest.mark.parametrize(
    "does",
    [":", "rm .env", "echo B=2 >> .env", "mv .env settings.txt", "cp .env settings.txt", "git add -f .env; git reset"],
)
def test_a_secret_file_is_only_among_the_copies_that_expire(installed, does):
    call(installed, does)
    begin(installed)
    assert holders(installed, SECRET) == {"secrets"}
    assert SECRET not in cli(installed, "rewind --diff") + cli(installed, "undo --diff")
    cli(installed, "install --uninstall")
    assert holders(installed, SECRET) == set()


def test_a_secret_outside_the_project_is_not_copied_because_a_program_is_given_it(installed):
    installed.write("home", {".netrc": "password hunter-two\n", "list.txt": "oranges\n"})
    begin(installed, "generate ~/.netrc ~/list.txt")
    assert (holders(installed, "hunter-two"), holders(installed, "oranges")) == (set(), {"objects"})


@pytest.mark.parametrize("end", ["the call's end", "a day", "an uninstall"])
def test_the_copy_of_an_outside_file_with_a_private_value_is_not_left_behind(installed, end):
    prompt(installed, "Log in with <private>Tr0ub4dor-9</private>")
    installed.write("home", {"mail.txt": "Tr0ub4dor-9\n"})
    data = begin(installed, "generate ~/mail.txt")
    (copy,) = stored(installed, "cache/calls/*/secrets/*")
    if end == "a day":
        os.utime(copy, (time.time() - 25 * 3600,) * 2)
        run_hook(installed, "session-start", hook_payload(installed, at="feature"))
    elif end == "an uninstall":
        cli(installed, "install --uninstall")
    else:
        run_hook(installed, "post-tool", data)
        assert not copy.parent.parent.exists()
    assert holders(installed, "Tr0ub4dor-9") == set()


def test_a_remote_with_a_login_makes_gits_config_a_secret(installed):
    installed.run(f"git remote add backup https://me:{TOKEN}@example.com/shop.git", "dirty")
    call(installed, ":")
    assert holders(installed, TOKEN) == {"secrets"}


@pytest.mark.parametrize("stash", ["git stash -qu", "git stash -qa"])
def test_an_uninstall_leaves_the_kept_commits(installed, stash):
    installed.run(stash, "dirty")
    call(installed, ":")
    assert stored(installed, "projects/*/undo/commits/*/pack/*.pack")
    cli(installed, "install --uninstall")
    assert stored(installed, "projects/*/undo/commits/*/pack/*.pack")
    assert not stored(installed, "projects/*/undo/secrets/**/*")


@pytest.mark.parametrize(
    "command",
    [
        f"generate --token {TOKEN} '<private>walrus</private>'; rm notes.txt",
        "generate; rm notes.txt; echo <private>walrus</private> x",
        "generate; rm notes.txt; echo walrus > names.txt",
        "rm notes.txt; generate <<EOF\nwalrus\nEOF",
    ],
)
def test_secrets_and_private_text_stay_out_of_prompts_and_commands(installed, command):
    prompt(installed, f"Use {TOKEN} for <private>walrus</private> the export")
    data = begin(installed, command)
    while_running = holders(installed, "walrus") | holders(installed, TOKEN)
    assert stored(installed, "cache/calls/*")
    installed.path("dirty/notes.txt").unlink()
    run_hook(installed, "post-tool", data)
    assert {"calls", "journal", "undo"}.isdisjoint(
        while_running | holders(installed, "walrus") | holders(installed, TOKEN)
    )
    assert prompts(installed)[0].endswith("the export") and "notes.txt" in cli(installed, "undo --list")


def test_only_the_start_of_a_prompt_is_kept_and_none_of_it_without_memory(installed):
    prompt(installed, "word " * 100)
    configure(installed, "[memory]\nenable = false\n")
    prompt(installed, "Rename the walrus")
    call(installed, "rm notes.txt")
    assert prompts(installed) == ["", "word " * 59 + "word…"] and holders(installed, "walrus") == set()
    cli(installed, "rewind --yes")
    assert installed.path("dirty/notes.txt").exists()


def test_undo_enable_turns_all_of_it_off(installed):
    configure(installed, "[undo]\nenable = false\n")
    prompt(installed, "Tidy up")
    call(installed, "rm notes.txt", "generate ~/notes/todo.md; rm notes.txt")
    begin(installed)
    run_hook(installed, "stop", hook_payload(installed))
    places = ("projects/*/undo", "cache/calls", "cache/baselines", "cache/undo")
    assert [path for place in places for path in stored(installed, f"{place}/**/*")] == []
    assert "Undo and rewind: off" in cli(installed, "status")


@pytest.mark.parametrize("words", ["--list", "--diff", "--yes", "--yes --project .", "20270102 --path README.md -y"])
@pytest.mark.parametrize("at", ["main", "dirty"])
def test_the_agent_may_rewind_wherever_it_may_undo(box, words, at):
    assert box.verdict(f"harness rewind {words}", at) == box.verdict(f"harness undo {words}", at) == "pass"
    assert box.verdict(f"harness undo {words} --force", at) == "deny"


def prune_hours_later(box):
    """Age the contents past the hour in which even those that nothing needs are spared, and prune."""
    for path in stored(box, "projects/*/undo/objects/*"):
        os.utime(path, (time.time() - 3 * 3600,) * 2)
    cli(box, "undo --list")


def test_pruning_keeps_both_sides_of_a_logged_call(installed):
    installed.write("dirty", {"list.txt": "one\n\n\n\n"})
    call(installed, "printf 'one\\n\\n\\n\\nagent\\n' > list.txt")  # only added to, so in no snapshot
    installed.write("dirty", {"list.txt": "user\n\n\n\nagent\n"})
    call(installed, ":")
    prune_hours_later(installed)
    cli(installed, "rewind --yes")
    assert installed.path("dirty/list.txt").read_text() == "user\n\n\n\n"


@pytest.mark.parametrize("days", [7, 0])
def test_pruning_keeps_what_a_running_call_needs(installed, days):
    installed.write("dirty", {"list.txt": "oranges\n"})
    running = begin(installed)
    installed.path("dirty/list.txt").unlink()
    begin(installed, session_id="another")  # the latest checkpoint no longer has the file
    configure(installed, f"[undo]\nmax_age_days = {days}\n")
    prune_hours_later(installed)
    configure(installed, "")
    run_hook(installed, "post-tool", running)
    cli(installed, "undo --yes")
    assert installed.path("dirty/list.txt").read_text() == "oranges\n"


def test_pruning_keeps_the_latest_checkpoint_and_drops_what_nothing_needs(installed):
    for fruit in ("oranges", "lemons"):
        installed.write("dirty", {"list.txt": fruit})
        call(installed, ":")
    prune_hours_later(installed)
    assert (holders(installed, "oranges"), holders(installed, "lemons")) == (set(), {"objects"})


@pytest.mark.parametrize(("own_limit", "stays"), [("", False), ("[undo]\nmax_age_days = 60\n", True)])
def test_a_project_that_is_never_opened_again_is_pruned_by_its_own_limit(installed, own_limit, stays):
    configure(installed, own_limit)
    installed.run("git stash -qa; git stash apply -q", "dirty")
    call(installed, "rm notes.txt")
    cli(installed, "undo --list")
    configure(installed, "")
    kept = ("objects/*", "journal/*", "commits/*/pack/*")
    assert all(stored(installed, f"projects/dirty-*/undo/{part}") for part in kept)
    for path in installed.home.glob(".harness/projects/dirty-*/**/*"):
        os.utime(path, (time.time() - 15 * 86_400,) * 2)
    run_hook(installed, "session-start", hook_payload(installed, at="feature"))
    assert [bool(stored(installed, f"projects/dirty-*/undo/{part}")) for part in kept] == [stays] * 3


def test_a_skills_prompt_is_listed_with_its_arguments(installed):
    prompt(installed, "/harness add tax <private>walrus\ntusk</private>")
    assert prompts(installed)[0].startswith("/harness add tax") and holders(installed, "walrus") == set()


def test_an_edit_is_logged_by_its_tool_and_its_redacted_path(installed):
    file = installed.path("feature") / f"docs/{TOKEN}.md"
    data = json.loads(hook_payload(installed, "", "feature"))
    data.update(tool_name="Write", tool_input={"file_path": str(file), "content": "x"})
    run_hook(installed, "pre-tool", json.dumps(data).encode())
    file.write_text("x")
    run_hook(installed, "post-tool", json.dumps(data).encode())
    (journal,) = stored(installed, "projects/*/undo/journal/*")
    assert json.loads(journal.read_text())["command"] == f"Write {file.parent}/[REDACTED].md"


def test_a_staged_secret_is_known_by_its_own_content_and_not_by_the_disks(installed):
    installed.run(f"echo '//r/:_authToken={TOKEN}' > .npmrc; git add -f .npmrc; echo fund=false > .npmrc", "dirty")
    begin(installed, "git reset --hard")
    assert holders(installed, TOKEN) == {"secrets"}


def test_a_diff_does_not_show_a_private_value_that_was_written_since(installed):
    call(installed, "rm notes.txt")
    prompt(installed, "Log in with <private>Tr0ub4dor-9</private>")
    installed.write("dirty", {"notes.txt": "Tr0ub4dor-9\n"})
    shown = cli(installed, "undo --diff --force")
    assert "notes.txt" in shown and "Tr0ub4dor-9" not in shown, shown
