"""What the guard expects of a filter is what the real one prints."""

import subprocess

import pytest

from support.effects import effects

LISTING = "printf '* main 1a:x\\n  tmp/a 2b:y\\n  tmp/b  3c\\n'"
FOLLOWED = [
    "awk '{print $2}'",
    "awk '/tmp\\// { print $1; }'",
    "cut -c3-",
    "cut -c 3-5",
    "cut -d: -f2",
    "cut -d' ' -f2-3",
    "tr -d ' *'",
    "sed 's/^[* ]*//'",
    "sed 's|^|old/|'",
    "sed -e 's/ /_/g' -e 's/_/-/'",
    "sed 's/.*\\(tmp\\).*/\\1/'",
    "sed -E 's/[[:space:]]+([a-z]+).*/\\1/'",
]
NOT_FOLLOWED = ["awk 'NR>1 {print $1}'", "awk -F: '{print $1}'", "cut -f1,3", "tr -d a-z", "sed 2d", "sed 's/a/&&/'"]


def touched(box, command):
    found = effects(box, f"{LISTING} | {command} | xargs -I% touch /x/%.txt")
    return [effect.path for effect in found if effect.kind == "write"]


@pytest.mark.parametrize("command", FOLLOWED)
def test_same_as_the_real_program(box, command):
    printed = subprocess.check_output(f"{LISTING} | {command}", shell=True, text=True)
    assert touched(box, command) == list(dict.fromkeys(f"/x/{line}.txt" for line in printed.splitlines() if line))


@pytest.mark.parametrize("command", NOT_FOLLOWED)
def test_anything_else_is_unknown(box, command):
    assert ["\0" in path for path in touched(box, command)] == [True]
