"""Whatever the text, `parse` returns a tree or raises LimitError, in steps that grow with the text's length."""

import contextlib
import random
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import LimitError
from harness.guard.shell import ZSH
from harness.guard.shell.parser import parse
from harness.guard.shell.recovery import parse_whole
from support import grammar

TOKENS = [
    *"( ) (( )) { } [[ ]] $ $( $(( ${ $' $\" ' \" ` \\ ; ;; & && | || < > << <<- <<< <( >(".split(),
    *"=( = x= # ! * @( 2 {x} if then else fi for in do done while case esac function time coproc always X".split(),
    *"repeat foreach end () ${( ${= $# $x[ ] :h :s/ <1-9> >! &| $[ nocorrect else".split(),
    *[" ", " ", "\n", "\t", "\\\n", "\0", "²", "\ud800", "\\x", "\\U"],
]


def steps(text, most=2_000_000):
    """The lines of Python that parsing takes. Counting them finds a hang without a clock."""
    count = 0

    def trace(*_):
        nonlocal count
        count += 1
        assert count < most, f"still parsing {text[:200]!r}"
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        with contextlib.suppress(LimitError):
            parse(text)
            parse_whole(text, 0, ZSH)
    finally:
        sys.settrace(before)
    return count


@given(st.text())
def test_any_text(text):
    steps(text)


def test_token_soup():
    chance = random.Random(0)
    for _ in range(3000):
        steps("".join(chance.choices(TOKENS, k=chance.randint(1, 16))))


def test_damaged_scripts():
    chance = random.Random(0)
    for seed in range(300):
        text = grammar.script(seed)
        cut = chance.randrange(len(text))
        steps(text[:cut])
        steps(text[:cut] + chance.choice(TOKENS) + text[cut + chance.randrange(4) :])


@pytest.mark.parametrize(
    "piece",
    ["a ", "a;", "a|", "a&&", "'a'", '"$x"', "$(a)", "`a`", "((a) );", "a <<X\n$x\nX\n", "x=(a) ", "1", "! ", "{a,b}"],
)
def test_twice_the_text_takes_twice_the_steps(piece):
    assert steps(piece * 400 + "a") < 2.1 * steps(piece * 200 + "a")


NESTINGS = [
    ("( ", " )"),
    ("(", ") "),
    ("{ ", "; }"),
    ("$(", ") "),
    ('a "$(', ')"'),
    ('x=("$(', ')")'),
    ('a >"$(', ')"'),
    ("<(", ")"),
    ("${x:-", "}"),
    ('"${x:-"', '"}"'),
    ("$((", "))"),
    ("$((a ", ") )"),
    ("if ", "; then a; fi"),
    ("for x in a; ", ""),
    ("case a in a) ", ";; esac"),
    ("f() ", ""),
    ("() {", "}"),
    ("if [[ a ]] ", ""),
    ("repeat 2; do ", "; done"),
    ("${(f)", "}"),
    ("${x[", "]}"),
    ("a <<X#\n$(", "\n)\nX#\n"),
    ("$((a <<X#\n", "\nX#\n) )"),
    ("$((a $(a <<X#\n", "\nX#\n)) )"),
]


def nest(opener, closer, depth):
    text = "a"
    for level in range(depth):
        text = opener.replace("#", str(level)) + text + closer.replace("#", str(level))
    return text


@pytest.mark.parametrize(("opener", "closer"), NESTINGS)
def test_nesting_is_not_exponential(opener, closer):
    for ending in closer, "":
        assert steps(nest(opener, ending, 16)) < 10 * steps(nest(opener, ending, 8))


@pytest.mark.parametrize(("opener", "closer"), NESTINGS)
def test_deep_nesting_meets_our_limit_before_pythons(opener, closer):
    with pytest.raises(LimitError):
        parse_whole(nest(opener, closer, 300), 0, "")
