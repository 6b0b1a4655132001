"""The cause in a failed command's output, and a failure that the exit code does not show."""

import random

import pytest

from harness.guard.hidden_failure import failed_behind_pipe
from harness.text import failures

LAST_LINES = [
    "[lint] ERROR task failed",
    "make: *** [Makefile:2: check] Error 1",
    'error: script "lint" exited with code 1',
    "ELIFECYCLE Command failed with exit code 1.",
    "npm error Lifecycle script `lint` failed with error:",
    "error: Recipe `lint` failed on line 4 with exit code 1",
    "error: could not compile `shop` (lib) due to 2 previous errors",
]


def test_a_signature_outlasts_what_differs_from_run_to_run():
    text = "Exit code 1\n\x1b[31m/tmp/{0}/a.py:{1}: error: cannot open shop.db after {1}.5s\x1b[0m"
    assert failures.signature(text.format("x", 1)) == failures.signature(failures.summary(text.format("yy", 22))) != ""
    assert failures.signature("No module named 'a'") != failures.signature("No module named 'yaml'")


@pytest.mark.parametrize("text", ["Exit code 1", "2 failed, 3 passed in 0.1s", *LAST_LINES])
def test_what_fits_any_failure_is_no_cause(text):
    assert failures.cause(text) == failures.signature(text) == ""


@pytest.mark.parametrize(
    "line", ["cart/sum.go:4:2: total is unused (unused)", "--- FAIL: TestBasket/empty (0.01s)", "jest: not found"]
)
def test_the_cause_is_found_among_a_runners_lines(line):
    chance = random.Random(1)
    for _ in range(20):
        lines = [line, "✓ rejects an invalid name", "$ lint --no-missing", *chance.sample(LAST_LINES, 3)]
        chance.shuffle(lines)
        assert failures.cause("\n".join(lines)) == line


def test_what_passing_tests_log_is_no_cause():
    output = "error: queue is full\n 9 pass\n {} fail\nsrc/a.ts:1:2: unused name"
    assert [failures.cause(output.format(count)) for count in (0, 1)] == [
        "src/a.ts:1:2: unused name",
        "error: queue is full",
    ]


@pytest.mark.parametrize(
    "output",
    [
        "error: queue is full\n(pass) refuses\n{}\n(fail) sums\nerror: disk is full\n(pass) warns\n 2 pass\n 1 fail",
        "=== RUN TestA\ncannot open a.db\n--- PASS: TestA\n=== RUN TestB\n{}\n--- FAIL: TestB",
        "--- FAIL: TestB\n{}\n=== RUN TestA\ncannot open a.db\n--- PASS: TestA",
    ],
)
def test_nor_is_it_beside_a_test_that_failed(output):
    assert failures.summary(output.format("error: the rate is missing")) == "error: the rate is missing"


@pytest.mark.parametrize(
    ("command", "output", "has_failed"),
    [
        ("pytest | tail", "=== 1 failed, 3 passed in 0.1s ===", True),
        ("pytest || true", "FAILED tests/a.py::test_a", True),
        ("pytest; echo done", "1 error in 0.1s\ndone", True),
        ("cd web && npx tsc 2>&1 | head", "a.ts(1,2): error TS2304: Cannot find name", True),
        ("go build ./... 2>&1 | head", "cart/sum.go:4:2: undefined: total", True),
        ("cargo test | tail", "test result: FAILED. 3 passed; 1 failed; 0 ignored", True),
        ("npx vitest | tail", "\x1b[31m Tests  2 failed\x1b[0m | 8 passed (10)", True),
        ("python a.py 2>&1 | tail", "bash: python: command not found", True),
        ("pytest | tail", "3 passed, 1 xfailed in 0.1s", False),
        ("bun test | tail", "error: the server is down\n✓ shows 2 errors\n 9 pass\n 0 fail", False),
        ("make lint | tail", "0 issues.", False),
        ("make | tail", "a.c:1:2: warning: unused", False),
        ("pytest", "1 failed", False),
        ("pytest -k 'a|b'", "1 failed", False),
        ("set -o pipefail; pytest | tail", "1 failed", False),
        ("(cd a && pytest) | tail", "1 failed", True),
        ("for a in b c; do go test ./$a; done", "--- FAIL: TestA", True),
        ("pytest -v | head", "t/test_a.py::test_a FAILED [ 50%]", True),
        ("bats t | tail", "not ok 2 adds", True),
        ("npm run build | tail", "● (SSG) prerendered: static HTML", False),
        ("npm run lint | tail", "✖ 3 problems (0 errors, 3 warnings)", False),
        ("cat test.log | tail", "1 failed", False),
        ("gh run view --log | grep test", "--- FAIL: TestA", False),
        ("grep -r 'not found' . | head", "a.sh: command not found", False),
    ],
)
def test_failed_behind_a_pipe(command, output, has_failed):
    assert failed_behind_pipe(command, output) == has_failed
