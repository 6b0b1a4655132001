"""Seeded damage to the input of our parsers. The shell, plan and TOML parsers have theirs beside their other tests."""

import json
import os
import random

import pytest

from harness.clients.transcript import Reader
from harness.guard.effects.languages.sql import destructive
from support.sessions import called, replied, said

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "150"))
PIECES = [
    *"\"'`\\$(){}[]:;=#%@+-*/, \t\n\r\0é",
    "$(",
    "${",
    "/*",
    "$$",
    "\\\n",
    "@@",
    "--- ",
    "+++ ",
    "\\777",
    "9" * 30,
]
ENVELOPE = (
    "*** Begin Patch\n*** Add File: a\n+x\n*** Update File: README.md\n*** Move to: b\n@@\n-# Shop\n+y\n"
    "*** Delete File: src/app.py\n*** End Patch\n"
)
DIFF = (
    'diff --git a/README.md b/c\nrename from README.md\nrename to c\n--- "a/\\303\\251"\t2020\n+++ b/c\n'
    "@@ -1,2 +1 @@\n-a\n+b\n--- a/src/app.py\n+++ /dev/null\n"
)
MAKEFILE = (
    "include other.mk\nA ?= $(B:.c=.o) $(patsubst %.c,%.o,x.c) $(word 1,a b)\nB := $(shell ls) $(wildcard *.md)\n"
    "define R\nrm $(1)\nendef\nifeq ($(A),x)\nC += $(foreach x,a b,$(x)) $(if $(A),a,b)\nelse\nC = $(C)\nendif\n"
    "all: b x.o | c\n\t@$(call R,$@) $(addprefix d/,$(C)) \\\n"
    "\t$(subst a,b,$(A))\n%.o: %.c\n\t$(MAKE) -C d $<\nb: ; ls\n"
)
JUSTFILE = (
    "x := 'a' + `b`\nalias t := all\n[private]\n"
    "all a='1' *r: (b \"c\") && b\n  rm {{x}} {{a}}\nb p='':\n  #!/bin/sh\n  ls\n"
)
SQL = (
    "BEGIN; WITH x AS (DELETE FROM a.b RETURNING *) UPDATE t SET a='it''s' WHERE 1=1; /* c */ -- d\n"
    "DO $f$ BEGIN EXECUTE 'DROP TABLE IF EXISTS \"u\", v'; END $f$; ALTER TABLE t DROP COLUMN c; "
    "TRUNCATE `w`;\n.tables\n"
)


def damaged(text):
    rng = random.Random(len(text))
    for _ in range(ROUNDS):
        result = text
        for _ in range(rng.randint(1, 5)):
            at, other = rng.randint(0, len(result)), rng.randrange(len(text))
            piece = rng.choice(["", rng.choice(PIECES), text[other : other + rng.randrange(30)]])
            result = result[:at] + piece + result[at + rng.choice([0, 1, 3, 20]) :]
        yield result


@pytest.mark.parametrize(
    ("command", "file", "text"),
    [
        ("apply_patch < input", "input", ENVELOPE),
        ("git apply input; patch -R -p1 < input", "input", DIFF),
        ("make all", "Makefile", MAKEFILE),
        ("just all", "justfile", JUSTFILE),
    ],
    ids=["envelope", "diff", "makefile", "justfile"],
)
def test_a_damaged_file_hides_nothing_after_it(fresh, command, file, text):
    for mangled in damaged(text):
        fresh.write("feature", {file: mangled})
        found = fresh.bash(command + "; git push -f")
        assert (found.verdict, "errors.jsonl" in found.message) == ("deny", False), (mangled, found.message)


@pytest.mark.parametrize("mysql", [False, True])
def test_sql(mysql):
    for mangled in damaged(SQL):
        assert isinstance(destructive(mangled, mysql), str)
        assert destructive("DROP TABLE users; " + mangled, mysql)


def reshaped(value, rng):
    if rng.random() < 0.08:
        return rng.choice([None, 7, 1e999, "x", [], [None], {}, {"type": []}, True])
    if isinstance(value, dict):
        return {key: reshaped(item, rng) for key, item in value.items()}
    return [reshaped(item, rng) for item in value] if isinstance(value, list) else value


def test_transcripts():
    records = [*said("Go."), *called("Bash", {"command": "ls"}, failed=True), *replied([{"type": "text", "text": "x"}])]
    records = [{**record, "timestamp": "2027-01-01T00:00:00Z", "cwd": "/a", "sessionId": "s"} for record in records]
    rng, last = random.Random(0), json.dumps(said("Still read.")[0])
    shapes = ["\n".join(json.dumps(reshaped(record, rng)) for record in records) for _ in range(ROUNDS)]
    for text in [*shapes, *damaged("\n".join(map(json.dumps, records)))]:
        assert "Still read." in repr(list(Reader(hooks=True).items(f"{text}\n{last}".encode().split(b"\n")))), text
