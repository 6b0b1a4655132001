"""What the guard expects of a filter is what the real one prints."""

import os
import subprocess
from random import Random

import pytest

from harness.guard.effects.values import loaded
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


WORDS = "* + main maintenance tmp/a tmp/b.txt v1.20 Fix-it $HOME a^b baac x:y:z (gone) a_b 3f".split()
BOTH = r"main tmp/ . .* a* [a-c] [^a-z] \. \* [*+] [[:upper:]] [[:lower:]] [[:digit:]] [[:punct:]] [[:xdigit:]]".split()
ATOMS = {
    "": [*BOTH, "+", "(gone)", "$H", "a^b", r"\(a\)", r"a\{2\}", "[[:space:]]*"],
    "-E": [*BOTH, r"\+", "(main|tmp)", "([a-z]+)", "a{2}", "a?", "[[:space:]]+"],
}


def expression(random, syntax):
    start = random.choice(["", "", "^", "^" if syntax else "^*"])
    return start + "".join(random.choices(ATOMS[syntax], k=random.choice([1, 1, 2]))) + random.choice(["", "", "$"])


def generated_filter(random, program):
    """Only what the GNU and BSD programs agree on."""
    pick, syntax = random.choice, random.choice(["", "-E"])
    pattern, span = expression(random, syntax), pick(["1", "2", "2-", "-2", "2-4", "9"])
    if program == "awk":
        search = pick(["", "/main/", "/^[*+]/", r"/tmp\//", "/[0-9]$/"])
        return f"awk '{search} {{print ${pick('123')}}}'"
    if program == "cut":
        return "cut " + pick(["-c", "-f", "-d: -f", "-d/ -f", "-d' ' -f"]) + span
    if program == "tr":
        return f"tr -d '{pick(['*', ' *+', 'ab', '/.', '^a'])}'"
    if program == "sed":
        has_group = "(" in pattern if syntax else r"\(" in pattern
        replacement = pick([r"<\1>", r"\10"] if has_group else ["", "_", "old/"])
        return f"sed {syntax} 's#{pattern}#{replacement}#{pick(['', 'g'])}'"
    flags = f"{pick(['', '-v'])} {pick(['', '', '-i', '-x', '-w'])}"
    if "-w" in flags or random.random() < 0.2:
        return f"grep {flags} {pick(['-F', ''])} -e '{pick(WORDS[2:])}' -e main"
    return f"grep {syntax} {flags} '{pattern}'"


@pytest.mark.parametrize("program", ["awk", "cut", "tr", "sed", "grep"])
def test_generated_filters_on_generated_listings(box, program):
    random, wrong = Random(program), []
    for _ in range(60):
        lines = [random.choice(["", "  "]) + random.choice(" \t").join(random.sample(WORDS, n)) for n in range(4)]
        listing = "\n".join(random.sample(lines + random.sample(WORDS, 4), 8))
        # The brackets show empty lines too.
        command = f"echo '{listing}' | {generated_filter(random, program)} | sed -e 's/^/[/' -e 's/$/]/'"
        printed = subprocess.check_output(["bash", "-c", command], text=True, env={**os.environ, "LC_ALL": "C"})
        [expected] = [
            loaded(effect.content) for effect in effects(box, f"{command} > /x/out") if effect.kind == "write"
        ]
        if expected.splitlines() != printed.splitlines():
            wrong.append((command, printed, expected))
    assert not wrong, f"{len(wrong)} differ"
