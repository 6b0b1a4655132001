"""The manual's `claude` commands, with the real client in an empty home."""

import json
import shlex

from client.driver import CLAUDE, client_settings, converse, isolation
from client.test_guard import bash
from support.manual import claimed_by, filled

COMMANDS = claimed_by(__file__)


def lines_of(page, box):
    folder = shlex.quote(str(box.root_of_plugin))
    return [
        filled(command.text, {"repository": folder, "checkout": folder}) for command in COMMANDS if command.page == page
    ]


def run(box, line):
    """From the checkout, and where the system allows it with no network."""
    settings = [f"{name}={value}" for name, value in client_settings("").items() if "DISABLE" in name]
    path = f"PATH={CLAUDE.parent}:{box.env['PATH']}"
    return box.run(shlex.join([*isolation(), "env", path, *settings, "bash", "-ec", line]), box.root_of_plugin)


def enabled(box):
    return json.loads((box.home / ".claude/settings.json").read_text())["enabledPlugins"]


def test_the_readme_installs_the_plugin(home):
    for line in lines_of("README.md", home):
        run(home, line)
    assert enabled(home) == {"harness@harness": True}


def test_the_plugin_page_installs_updates_and_removes_it(home):
    states = []
    for line in lines_of("reference/install.md", home):
        if line.startswith("claude plugin "):
            run(home, line)
            states.append(any(home.home.glob(".claude/plugins/cache/harness")) and enabled(home))
    assert {"harness@harness": True} in states and states[-1] == {}


def test_the_plugins_removal_leaves_no_copy_of_a_secret(home):
    def holders():
        files = [path for path in home.home.glob(".harness/**/*") if path.is_file()]
        return [path for path in files if b"not-a-real-key" in path.read_bytes() or path.match("secrets/pack/*")]

    for line in lines_of("README.md", home):
        run(home, line)
    home.run("git stash -qa; git stash apply -q", "dirty")
    converse(home, "dirty", "Go.", bash("touch debug.log"))
    assert {path.parent.name for path in holders()} == {"secrets", "pack"}
    for line in lines_of("reference/install.md", home):
        if line.startswith(("claude plugin uninstall ", "rm ")):
            run(home, line)
    assert enabled(home) == {} and holders() == [] and any(home.home.glob(".harness/projects/*/undo/commits/*/pack/*"))


def test_the_plugin_page_starts_a_guarded_session_with_nothing_installed(home):
    (line,) = (line for line in lines_of("reference/install.md", home) if line.startswith("claude --plugin-dir "))
    (result,) = converse(home, "main", "Go.", bash("echo x > src/new.py"), flags=shlex.split(line)[1:])["results"]
    assert "guard-main" in result["text"]
