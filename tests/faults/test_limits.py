"""The limits of docs/reference/guard.md: what is within is judged, and what is past gets an ask, under a cap."""

import cProfile
import json
import pstats
import subprocess
import sys

import pytest

from harness.guard import verdict
from harness.setup.corpus.runner import payload, read_reply

CAPS = "ulimit -v 600000 2>/dev/null; ulimit -t 9; "  # kilobytes, and processor seconds below the client's timeout


def nested(opener, closer):
    return lambda n: opener * n + "touch a" + closer * n


def through_variables(runner):
    """Nested quotes would double in length at each level."""
    return lambda n: (
        "export v0='touch a'; " + "".join(f"export v{i + 1}='{runner} \"$v{i}\"'; " for i in range(n)) + f"eval $v{n}"
    )


def heredocs(n, inside="touch a"):
    return "\n".join([*(f"bash <<'E{i}'" for i in range(n)), inside, *(f"E{i}" for i in reversed(range(n)))])


def elifs(n):
    arms = "".join(f"elif x == '{i}': y{i} = '{i}'\n" for i in range(n))
    return f"python3 - <<'E'\nx = input()\nif not x: pass\n{arms}open('a', 'w')\nE"


def awk_statement(n):
    return "awk '{ print " + '($1 > "a") ' * n + '> "a" }\' README.md'


WITHIN = {
    "heredoc": (66_000, lambda n: "cat > a <<E\n" + "some $text here\n" * n + "E"),
    "commands": (10_000, lambda n: "echo a; " * n + "touch a"),
    "chain": (10_000, lambda n: "ls && " * n + "touch a"),
    "pipeline": (10_000, lambda n: "cat | " * n + "tee a"),
    "writes": (10_000, lambda n: "".join(f"echo x > f{i}\n" for i in range(n))),
    "deletes": (10_000, lambda n: "".join(f"rm -f /tmp/none/f{i}\n" for i in range(n)) + "touch a"),
    "variables": (10_000, lambda n: "".join(f"v{i}=$(date)\n" for i in range(n)) + "touch a"),
    "appends": (10_000, lambda n: "".join(f"cat f{i} >> a\n" for i in range(n))),
    "tests": (10_000, lambda n: "ls src; [ -s README.md ]; " * (n // 2) + "touch a"),
    "listings": (10_000, lambda n: "git branch -vv; " * n + "touch a"),
    "git": (10_000, lambda n: "git status; " * n + "touch a"),
    "zsh": (5_000, lambda n: "d=(a b); " + "{ ls $d[1] }; " * n + "touch a"),
    "salvage": (5_000, lambda n: "case a in (a|b)c) " + "ls src; " * n + "touch a;; esac"),
    "exports": (4_000, lambda n: "".join(f"export v{i}=x; python3 -c 1; " for i in range(n)) + "touch a"),
    "elifs": (800, elifs),
    "awk": (20_000, awk_statement),
    "test runs": (4_000, lambda n: "export A=b; pytest; " * n + "touch a"),
    "xargs with one placeholder": (100, lambda n: "echo a | " + "xargs -I{} " * n + "touch {}"),
    "xargs": (100, lambda n: "echo b | " + "".join(f"xargs -I @{i}@ " for i in range(n)) + "touch a"),
    "substitutions": (100, nested('echo "$(', ')"')),
    "processes": (100, nested("cat <(", ")")),
    "subshells": (100, nested("( ", " )")),
    "groups": (100, nested("{ ", "; } 2>&1 | cat")),
    "ifs": (100, nested("if a; then ", "; fi")),
    "loops": (100, nested("for i in 1; do ", "; done")),
    "whiles": (100, nested("while a; do ", "; done")),
    "cases": (100, nested("case $x in a) ", ";; esac")),
    "eval": (100, nested("eval ", "")),
    "wrappers": (100, nested("env nice ", "")),
    "bash -c": (100, through_variables("bash -c")),
    "eval of variables": (100, through_variables("eval")),
    "bash heredocs": (100, heredocs),
    "commands at depth": (10_000, lambda n: "( " * (n // 100) + "echo $HOME; " * n + "touch a" + " )" * (n // 100)),
    "a heredoc at depth": (66_000, lambda n: heredocs(n // 660, "cat >a <<X\n" + "a line of notes\n" * n + "X")),
    "wrapped shells": (100, through_variables("nice bash -c")),
    "functions": (100, lambda n: "".join(f"f{i}() {{ f{i + 1}; }}; " for i in range(n)) + f"f{n}() {{ touch a; }}; f0"),
    "defaults": (100, lambda n: "x=; touch " + '"${x:-' * n + "a" + '}"' * n),
}
DOUBLE = "a=xxxxxxxxxxxxxxxx; " + "a=$a$a; " * 18
PAST = {
    "100 MB": lambda: "echo " + "a" * 100_000_000,
    "30 MB": lambda: "echo " + "token=a " * 3_700_000,
    "4 MB of commands": lambda: "a;" * 2_000_000,
    "4 MB of braces": lambda: "echo " + "{a,b}" * 15 + "x" * 3_000_000,
    "nesting": lambda: "$(" * 500_000,
    "defaults": lambda: "echo " + "${a:-" * 100_000 + "}" * 100_000,
    "eval": lambda: "eval " * 5000 + "ls",
    "wrappers": lambda: "nice command " * 50_000 + "ls",
    "braces": lambda: "echo " + "{a,b}" * 40,
    "arrays": lambda: "a=(x x); " + 'a=("${a[@]}" "${a[@]}"); ' * 60,
    "copies": lambda: DOUBLE + "".join(f"v{i}=x$a; " for i in range(5000)),
    "test runs": lambda: "".join(f"export v{i}=x; pytest; " for i in range(1000)),
    "calls": lambda: "".join(f"f{n}() {{ f{n + 1}; f{n + 1}; }}; " for n in range(60)) + "f0",
}
# Values that the guard may give up on, as long as the rest of the line is judged.
SWELLING = {
    "doubling": "a=x; " + "a=$a$a; " * 200,
    "replacing": DOUBLE + "b=${a//x/$a}; ",
    "padding": "printf %9999999999s x; ",
    "sequence": "echo {1..99999999999} $(seq 99999999999); ",
    "python": "python3 -c 'print(\"x\" * 10**12, 9**9**9)'; ",
}


def capped(box, command):
    data = payload(box, "Bash", {"command": "@"}, "main").replace(b'"@"', json.dumps(command).encode())
    done = subprocess.run(CAPS + box.hook, shell=True, input=data, env=box.env, capture_output=True, cwd=box.home)
    return read_reply(done.returncode, done.stdout.decode(), done.stderr.decode())


@pytest.mark.parametrize("shape", WITHIN)
def test_within_the_limits_the_hook_judges(installed, shape):
    size, make = WITHIN[shape]
    found = capped(installed, make(size))
    assert (found.verdict, "guard-main" in found.message, found.warning) == ("deny", True, ""), found.message[:300]


@pytest.mark.parametrize("shape", WITHIN)
def test_the_work_grows_linearly(box, monkeypatch, shape):
    """Counted in function calls, which a busy machine does not change."""
    monkeypatch.setattr(verdict, "SECONDS", 60)
    size, make = WITHIN[shape]

    def calls(n):
        profile = cProfile.Profile()
        assert profile.runcall(box.verdict, make(n), "main") == "deny"
        return pstats.Stats(profile).total_calls

    small = max(size // 100, 25)
    calls(1)
    assert calls(4 * small) < 5 * calls(small)


def test_a_long_awk_statement_is_read_once(box):
    """Counted in the characters that string methods are given, since each call of one could go over it all again."""

    def characters(n):
        lengths = []

        def note(frame, event, function):
            if event == "c_call" and getattr(function, "__name__", "") in ("count", "replace", "rpartition"):
                lengths.append(len(function.__self__) if isinstance(function.__self__, str) else 0)

        sys.setprofile(note)
        try:
            assert box.verdict(awk_statement(n), "main") == "deny"
        finally:
            sys.setprofile(None)
        return sum(lengths)

    characters(1)
    assert characters(800) < 5 * characters(200)


@pytest.mark.parametrize("shape", PAST)
def test_past_the_limits_it_asks(installed, shape):
    found = capped(installed, PAST[shape]())
    assert (found.verdict, "unjudged" in found.message, found.warning) == ("ask", True, ""), found.message[:300]


@pytest.mark.parametrize("shape", SWELLING)
def test_a_swelling_value_does_not_hide_the_rest(installed, shape):
    found = capped(installed, SWELLING[shape] + "touch a")
    assert found.verdict in ("ask", "deny"), found
