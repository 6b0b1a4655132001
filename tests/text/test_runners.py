"""What the table of test runners says, and that all who ask agree."""

import pytest

from harness.clients import Event
from harness.clients.transcript import Call, Origin
from harness.guard.runs.counts import Counts
from harness.guard.runs.suites import suites_in
from harness.memory.learn.steps import steps_of
from harness.sessions.test_runs import TestRuns
from harness.text import runners
from harness.workspace.redactor import redactor_for

PLAYWRIGHT = "[chromium] \u203a a.spec.ts:3:5 \u203a adds"


@pytest.fixture
def runs(tmp_path):
    return TestRuns(redactor_for(Event({}, {"HOME": str(tmp_path)}, []).workspace))


def see(runs, command, output="", outcome="ok"):
    return runs.see(Call(Origin(), "", "Bash", {"command": command}, outcome), output)


@pytest.mark.parametrize(
    ("command", "is_whole"),
    [
        *((line, True) for line in ("pytest --cov=src", "pdm run pytest", "npx mocha", "go test -timeout=9s ./...")),
        *((line, True) for line in ("time pytest", "env CI=1 npm test", "uv run --extra dev pytest", "npx -y jest")),
        *((f"{start} playwright test", True) for start in ("npx", "pnpm", "yarn", "pnpm exec")),
        *((line, False) for line in ("pytest -qkslow", "pytest --sw", "npx jest -o", "cargo test --lib")),
    ],
)
def test_evidence_memory_and_the_hand_over_agree(runs, command, is_whole):
    (suite,), (step,) = suites_in(command, "/p"), steps_of(command, ".")
    assert runners.may_run_tests(command) and see(runs, command) and step.kind == "Test"
    assert step.is_general == (not suite.is_narrowed) == is_whole


@pytest.mark.parametrize(
    ("whole", "part", "no_run"),
    [
        ("npx cypress run --browser chrome", "yarn cypress run --spec=a.cy.js", "npx cypress install"),
        ("ginkgo -r", "ginkgo", "ginkgo generate cart"),
        ("bundle exec cucumber", "cucumber --tags @fast", "cucumber --init"),
        ("vendor/bin/behat", "behat --name=cart", "behat --init"),
    ],
)
def test_a_suite_beside_the_usual_one(whole, part, no_run):
    (everything,), (choice,) = suites_in(whole, "/p"), suites_in(part, "/p")
    assert everything.covers(choice, []) and not choice.covers(everything, [])
    assert not any(everything.covers(usual, []) for usual in suites_in("npm test; go test ./...; rspec", "/p"))
    assert not suites_in(no_run, "/p")


@pytest.mark.parametrize("command", ["command -v pytest", "command -V jest && echo there", "bash -xn tests/run.sh"])
def test_looking_for_a_runner_is_no_run(command):
    assert not suites_in(command, "/p") and suites_in("command pytest", "/p")


def test_a_script_that_opens_cypress_is_no_test_command():
    assert [step.kind for step in steps_of("npm run cypress:open", ".")] == [""]


@pytest.mark.parametrize(
    ("command", "output", "is_run"),
    [
        *((line, "", True) for line in ("docker exec app pytest", "harness evidence collect", "sh -c 'pytest'")),
        *((line, "", False) for line in ("echo 'a; pytest'", "cargo check", "npm run check", "./latest.sh")),
        ("npm run check", " 9 pass", True),
        ("grep pytest log", "3 passed", False),
    ],
)
def test_what_the_hand_over_takes_for_a_run(runs, command, output, is_run):
    assert see(runs, command, output) == is_run


@pytest.mark.parametrize(
    ("command", "output", "verdict"),
    [
        ("rtk test bun run test", " 9 pass\n 1 fail", "failed"),
        ("bun test | tail -2", " 0 fail\nRan 9 tests across 2 files.", "passed"),
        ("bun test | grep ^Ran", "Ran 9 tests across 2 files.", "ran"),
        ("make test && make lint | tail", "2 issues:", "passed"),
    ],
)
def test_the_output_tells_only_where_the_exit_code_may_not(runs, command, output, verdict):
    assert see(runs, command, output) and runs.latest.verdict == verdict


@pytest.mark.parametrize(("later", "clears"), [("npx playwright test", True), ("npm test", False), ("pytest", False)])
def test_only_its_own_suite_clears_a_failure(runs, later, clears):
    see(runs, "npx playwright test", f"  ✘  1 {PLAYWRIGHT} (1.2s)\n  1) {PLAYWRIGHT} ───", "failed")
    assert runs.in_words().endswith(f"Failing: {PLAYWRIGHT}")
    see(runs, later)
    assert (PLAYWRIGHT not in runs.in_words()) == clears


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("ERROR t/test_a.py - ImportError", "t/test_a.py"),
        ("t/a.py::test_x FAILED [ 50%]", "t/a.py::test_x"),
        ("FAIL src/a.test.ts (5.1 s)", "src/a.test.ts"),
        ("rspec ./a_spec.rb:12 # adds", "./a_spec.rb:12 # adds"),
        ("1) SumTest::testCents", "SumTest::testCents"),
        ("[ERROR] SumTest.cents:12 expected 1", "SumTest.cents"),
        ("Failed Shop.Cents [3 ms]", "Shop.Cents"),
        *((line, "") for line in ("ERROR: no such file", "Failed to connect", "> Task :test FAILED", "1) Install", "")),
    ],
)
def test_the_line_that_names_a_failed_test(line, name):
    assert runners.failed_test(line) == name


@pytest.mark.parametrize("output", ["  1 failed\n  2 skipped\n  3 passed (4.1s)", " 3 pass\n 2 skip\n 1 fail"])
def test_counts_on_lines_of_their_own(output):
    counts = Counts()
    for line in ["7 failed", *output.split("\n")]:
        counts.read(line)
    assert counts.result() == {"passed": 3, "failed": 1, "skipped": 2}
