"""How many tests passed, failed and were skipped, read from the output of the common runners."""

from __future__ import annotations

import re
from collections import Counter

from harness.text.runners import COUNTED, ERRORS, FAILED, PASSED, SKIPPED, TOTAL, tally

# Summaries made of `3 passed` and the like. A total is read only where the passes are not given.
SUMMARIES = re.compile(
    r"(?:=+ )?((?:\d+ [a-z ]+, )*\d+ [a-z ]+) in [\d.]+(?:s| seconds)(?: \([\w:, ]+\))?(?: =+)?"  # pytest
    r"|Tests: +((?:\d+ \w+, )+)\d+ total"  # jest
    r"|Tests +(\d+ [\w |]+) \(\d+\)"  # vitest
    r"|(\d+ (?:passing|failing|pending))(?: \(\w+\))?"  # mocha
    r"|test result: \w+\. (\d+ passed; .*)"  # cargo
    r"|(\d+ (?:examples?|tests?), \d+ failures?(?:, \d+ (?:pending|skipped))?)(?:,.*| in \d+ seconds?)?"  # rspec, bats
)
# Playwright and bun give each count a line of its own, which only its indent tells from one that a test logs.
INDENTED = re.compile(r"  \d+ (?:passed|failed|skipped)(?: \([\d.]+\w+\))?| {1,4}\d+ (?:pass|fail|skip|todo)")
# Maven gives a line for each class too, but with its time.
MAVEN = re.compile(r"(?:\[\w+\] +)?Tests (run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+)(?:, Flakes: \d+)?")
NODE = re.compile(r"[#\u2139] (pass|fail|cancelled|skipped|todo) (\d+)")
UNITTEST_TOTAL = re.compile(r"Ran (\d+) tests? in [\d.]+s")
UNITTEST_RESULT = re.compile(r"(?:OK|FAILED)(?: \((.*)\))?")
GO_TEST = re.compile(r"--- (PASS|FAIL|SKIP): \S+ \([\d.]+s\)")
GO_PACKAGE = re.compile(r"(ok|FAIL) *\t\S+(?:\t[\d.]+s|\t\(cached\)| \[\w+ failed\]).*")
TAP = re.compile(r"(not )?ok \d+\b.*?( # (?i:skip|todo)\b.*)?")


def _by_kind(pairs: list[tuple[str, str]]) -> dict[str, int]:
    """As `tally`, for the runners that put the word before the number."""
    counts: Counter[str] = Counter()
    for word, number in pairs:
        if word in COUNTED:
            counts[COUNTED[word]] += int(number)
    return counts


class Counts:
    """Counts a run's tests line by line, since its summaries may be in the part of the log that is not kept."""

    def __init__(self) -> None:
        self.summaries: Counter[str] = Counter()
        self.tests: Counter[str] = Counter()
        self.packages: Counter[str] = Counter()
        self.ran = ""  # unittest gives the total first, and the outcome on a later line
        self.tap_plan = self.go_verbose = False

    def read(self, line: str) -> None:
        if len(line) <= 1000 and not self._read_summary(line):
            self._read_single_result(line)

    def _read_summary(self, line: str) -> bool:
        """Add what a runner's summary says. False if the line is none."""
        text = line.strip()
        if found := SUMMARIES.fullmatch(text):
            self._add(tally(found[found.lastindex or 0]))
        elif INDENTED.fullmatch(line):
            self._add(tally(text))
        elif found := MAVEN.fullmatch(text):
            self._add(_by_kind(re.findall(r"(\w+): (\d+)", found[1].lower())))
        elif found := NODE.fullmatch(line):
            self._add(_by_kind([(found[1], found[2])]))
        elif found := UNITTEST_TOTAL.fullmatch(text):
            self.ran = found[1]
        elif self.ran and (found := UNITTEST_RESULT.fullmatch(text)):
            self._add(_by_kind([("run", self.ran), *re.findall(r"(\w[a-z ]+)=(\d+)", found[1] or "")]))
            self.ran = ""
        else:
            return False
        return True

    def _read_single_result(self, line: str) -> None:
        """Count one test or package of go or TAP, which print no summary."""
        if found := GO_TEST.fullmatch(line):
            self.tests[COUNTED[found[1].lower()]] += 1
        elif found := GO_PACKAGE.fullmatch(line):
            self.packages[f"packages {COUNTED[found[1].lower()]}"] += 1
        elif found := TAP.fullmatch(line):
            self.tests[SKIPPED if found[2] else FAILED if found[1] else PASSED] += 1
        elif re.fullmatch(r"1\.\.\d+", line):
            self.tap_plan = True
        elif line.startswith("=== RUN "):
            self.go_verbose = True

    def _add(self, found: dict[str, int]) -> None:
        counts = Counter(found)
        counts[FAILED] += counts.pop(ERRORS, 0)
        if TOTAL in counts:
            counts[PASSED] = max(0, counts.pop(TOTAL) - counts[FAILED] - counts[SKIPPED])
        self.summaries.update(counts)

    def result(self) -> dict[str, int]:
        """The counts; none for an unknown runner. Without -v, go names only failed tests, so its packages count."""
        tests = self.tests if self.tap_plan or self.go_verbose else None
        if found := self.summaries or tests:
            return {kind: found[kind] for kind in (PASSED, FAILED, SKIPPED)}
        return dict(sorted(self.packages.items(), reverse=True))
