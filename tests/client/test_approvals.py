"""In the real client, the post-tool hooks tell an approved ask from a refused one."""

import json

import pytest

from client.driver import drive

RUN = {"name": "Bash", "input": {"command": "bash go.sh"}}
RULE = '[[custom_rules]]\nid = "dated"\nprogram = "date"\nmessage = "It tells the time."\n'


def lifted(box):
    return [entry["lifted"] for entry in json.loads(box.run("~/.local/bin/harness log --rule dated --json"))]


def test_a_refused_script_is_asked_about_again(installed):
    installed.write("feature", {"harness.toml": RULE, "go.sh": "date\n"})
    assert all("ASK [dated]" in result.text for result in drive(installed, "feature", RUN, RUN))
    assert lifted(installed) == [None, None]


@pytest.mark.parametrize("status", [0, 1])
def test_an_approved_script_is_not(installed, status):
    """Nobody can answer a prompt under `-p`, so dropping the ask's reply stands for the user's yes."""
    path = installed.home / ".claude/settings.json"
    path.write_text(path.read_text().replace(' pre-tool"', ' pre-tool >/dev/null"'))
    installed.write("feature", {"harness.toml": RULE, "go.sh": f"date\nexit {status}\n"})
    drive(installed, "feature", RUN, RUN)
    assert lifted(installed) == [None, "approved"]
