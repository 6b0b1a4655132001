"""Braces and `**` in globs over paths."""

import subprocess

import pytest

from harness.base.path_globs import MAX_ALTERNATIVES, alternatives, names_taken


@pytest.mark.parametrize("glob", ["a.py", "a.{js,ts}", "{a,b}/c.{d,e}", "a{,.b}", "a{b,c", "a}b{c,d}"])
def test_braces_expand_as_in_bash(glob):
    assert alternatives(glob) == subprocess.check_output(["bash", "-c", f"echo {glob}"], text=True).split()


def test_a_group_past_the_limit_is_not_expanded():
    globs = alternatives("{a,b}" * 9 + "c", past_limit="?")
    assert (len(globs), globs[0]) == (MAX_ALTERNATIVES, "aaaaaaaa?c")


@pytest.mark.parametrize(
    ("glob", "taken"), [("src", {1}), ("*/*.py", set()), ("**/*.py", {3}), ("src/**", {1, 2, 3}), ("lib/**", set())]
)
def test_how_much_of_a_path_a_glob_takes(glob, taken):
    assert names_taken(glob.split("/"), ["src", "app", "main.py"]) == taken
