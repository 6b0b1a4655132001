"""The test runners: how each is started, what narrows it, and how it prints counts and failed tests."""

from __future__ import annotations

from harness.base import disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

PYTHON, NODE, ANY = "python", "node", "any"  # ANY is a task runner or a script, which may run whatever there is


class Runner:
    """`family` says whose tests it runs. With `has_tasks`, it runs them only when given a word such as `test`.

    `narrowing` has its own options that choose among the tests. `suite` names tests that stand beside the usual ones.
    `other_work` has the subcommands and options with which it runs none.
    """

    __slots__ = ("family", "has_tasks", "narrowing", "suite", "other_work")

    def __init__(
        self, family: str, has_tasks: bool = False, narrowing: str = "", suite: str = "", other_work: str = ""
    ) -> None:
        self.family = family
        self.has_tasks = has_tasks
        self.narrowing = narrowing
        self.suite = suite
        self.other_work = other_work


RUNNERS = {
    **dict.fromkeys(("pytest", "py.test", "nose2", "tox", "nox"), Runner(PYTHON)),
    "unittest": Runner(PYTHON, narrowing="-p"),
    "behave": Runner(PYTHON, suite="behave"),
    **dict.fromkeys(("hatch", "manage.py", "django-admin"), Runner(PYTHON, has_tasks=True)),
    **dict.fromkeys(("vitest", "mocha", "ava", "jasmine"), Runner(NODE)),
    "jest": Runner(NODE, narrowing="-o"),
    "playwright": Runner(NODE, has_tasks=True, narrowing="--grep-invert --only-changed", suite="playwright"),
    "cypress": Runner(
        NODE,
        narrowing="-s --spec --component",
        suite="cypress",
        other_work="open install verify cache info help version",
    ),
    "npm": Runner(NODE, has_tasks=True, narrowing="-w --workspace"),
    "pnpm": Runner(NODE, has_tasks=True, narrowing="-F"),
    **dict.fromkeys(("yarn", "bun", "deno", "node", "turbo"), Runner(NODE, has_tasks=True)),
    "go": Runner("go", has_tasks=True),
    "ginkgo": Runner(
        "go",
        narrowing="--focus -focus --focus-file --label-filter --skip-file --skip-package",
        suite="ginkgo",
        other_work="bootstrap generate build labels outline unfocus help version",
    ),
    "cargo": Runner("cargo", has_tasks=True, narrowing="-p"),
    **dict.fromkeys(("mvn", "mvnw"), Runner("mvn", has_tasks=True)),
    **dict.fromkeys(("gradle", "gradlew"), Runner("gradle", has_tasks=True)),
    **{name: Runner(name, has_tasks=True) for name in ("dotnet", "mix", "swift", "rails")},
    **dict.fromkeys(("phpunit", "pest"), Runner("phpunit")),
    "rspec": Runner("rspec"),
    **{
        name: Runner(name, narrowing="-n --name --tags --suite", suite=name, other_work="--init")
        for name in ("cucumber", "behat")
    },
    "bats": Runner("bats"),
    "ctest": Runner("ctest", narrowing="-R -E -L"),
    **dict.fromkeys(("make", "just", "task", "mise", "rake"), Runner(ANY, has_tasks=True)),
}
SCRIPT = Runner(ANY)
SCRIPTS = (
    *("test.sh", "tests.sh", "runtests.py", "run_tests.py", "run-tests", "run_tests"),
    *("script/test", "scripts/test", "test/run", "tests/run", "test/run.sh", "tests/run.sh"),
)
TEST_TASKS = ("test", "tests", "--test", "nextest", "check")  # each runs the usual suite
# These start a program of the project's environment.
MANAGERS = (
    *("uv run", "poetry run", "pdm run", "pipenv run", "hatch run", "coverage run"),
    *("bundle exec", "npm exec", "pnpm exec", "yarn exec", "pnpm dlx", "yarn dlx"),
)
NARROWING = (
    "-k -m -t -g -f -e -run -skip -short -pl -Dtest -Dit.test --lf --last-failed --sw --stepwise --deselect --ignore"
    " --ignore-glob --testmon --grep --fgrep --filter --testNamePattern --testPathPattern --testPathPatterns"
    " --testPathIgnorePatterns --test-name-pattern --test-skip-pattern --test-only --test-shard --onlyChanged"
    " --onlyFailures --changed --changedSince --findRelatedTests --shard --project --selectProjects --package --lib"
    " --doc --bin --test --tests --exclude --example --tag --skip --only --failed --affected"
)
ONLY_LISTS = frozenset("--help --version --collect-only --co --list --listTests --dry-run --no-run".split())
# To a program that is no runner these may mean something else, as `-h` does to psql.
ALSO_NO_RUN = (
    "-h --fixtures --markers --setup-only --setup-plan -list --showConfig --notest -DskipTests -Dmaven.test.skip"
    " --just-print"
)

PASSED, FAILED, ERRORS, SKIPPED, TOTAL = "passed", "failed", "errors", "skipped", "total"
COUNTED = {
    **dict.fromkeys(("passed", "pass", "passing", "ok", "xpassed"), PASSED),
    **dict.fromkeys(("failed", "fail", "failing", "failure", "failures", "cancelled"), FAILED),
    **dict.fromkeys(("error", "errors", "issues"), ERRORS),  # compilers and linters count these too
    **dict.fromkeys(("skipped", "skip", "pending", "ignored", "todo", "xfailed"), SKIPPED),
    **dict.fromkeys(("run", "test", "tests", "example", "examples"), TOTAL),
    "expected failures": SKIPPED,
    "unexpected successes": FAILED,
}
COUNT_HINTS = ("pass", "fail", "skip", "error", "Ran ", "OK", "FAIL", "ok ", "Tests run")  # a summary has one of them
PASSED_TEST = ("--- PASS", "(pass)")  # these runners print a test's verdict after what it logged
PASS_MARKS, FAIL_MARKS = ("✓", "✔"), ("✕", "✗", "\xd7", "✖", "✘", "●")


def is_test_script(path: str) -> bool:
    """True for `ci/unit-test.sh`, but not for `latest.sh`."""
    return path.endswith(SCRIPTS) and any(
        path.endswith(script) and not path[: -len(script)][-1:].isalnum() for script in SCRIPTS
    )


def program_of(word: str) -> str:
    """The name of the program, also in `node_modules/.bin/jest` and `playwright@latest`."""
    return disk.name(word).partition("@")[0]


def only_runs_tests(program: str) -> bool:
    return program in RUNNERS and not RUNNERS[program].has_tasks


def may_run_tests(command: str) -> bool:
    """A first look, which needs no parser. It is true of every command in which `guard/runs` finds a suite."""
    for sign in ";&|()'\"":
        command = command.replace(sign, " ")
    words = command.split()
    named = RUNNERS.keys() & map(program_of, words)
    if any(map(only_runs_tests, named)) or any(map(is_test_script, words)):
        return True
    return bool(named) and any(word.startswith(TEST_TASKS) for word in words)


def without_package_manager(words: list[str]) -> list[str]:
    """`yarn jest` as `jest`, and `pnpm run playwright test` as `playwright test`. Other words stay as they are."""
    if words[:1] not in (["yarn"], ["pnpm"], ["bun"]):
        return words
    rest = words[2:] if words[1:2] == ["run"] else words[1:]
    return rest if rest and (only_runs_tests(rest[0]) or rest[:2] == ["playwright", "test"]) else words


def runs_nothing(program: str, arguments: Sequence[str]) -> bool:
    """Whether an option or a subcommand has the runner only list, explain, build or set up."""
    if arguments and arguments[0] in RUNNERS.get(program, SCRIPT).other_work.split():
        return True
    options = {word.partition("=")[0] for word in arguments}
    return not options.isdisjoint([*ONLY_LISTS, *ALSO_NO_RUN.split()]) or (program == "make" and "-n" in options)


def is_narrowed(program: str, arguments: Sequence[str]) -> bool:
    """Whether an option chooses among the tests."""
    runner = RUNNERS.get(program, SCRIPT)
    options = {word.partition("=")[0] for word in arguments}
    if runner.family == PYTHON:  # as in `-kslow` and `-qk slow`
        options |= {"-" + word[1:].lstrip("qvxs")[:1] for word in arguments if word.startswith("-")} & {"-k", "-m"}
    return not options.isdisjoint(f"{NARROWING} {runner.narrowing}".split())


def tally(line: str) -> dict[str, int]:
    """The numbers of a summary such as `2 failed, 3 passed`, by their kinds in COUNTED. Empty for other lines."""
    words = [word.strip("(),.:;") for word in line.strip("= ").split()[:24]]
    found: dict[str, int] = {}
    if any(word.isdigit() for word in words[:4]):
        for number, word in zip(words, words[1:]):
            if word in COUNTED and number.isdecimal() and len(number) < 10:
                found[COUNTED[word]] = found.get(COUNTED[word], 0) + int(number)
    return found


def tells_of_a_pass(line: str) -> bool:
    """Whether a line, with its spaces made single, says that some tests passed."""
    if line == "PASS" or line.startswith(("ok ", "OK", "PASS ")) or "BUILD SUCCESS" in line:
        return True
    counts = tally(line)
    if PASSED in counts:
        return counts[PASSED] > 0
    return counts.get(FAILED) == 0 or " passed" in f" {line.lower()}".partition(" all ")[2]


def failed_test(line: str) -> str:
    """The test that a line, with its spaces made single, says in words has failed; else empty."""
    first, _, rest = line.partition(" ")
    return _after_verdict(first, rest) or _before_verdict(line) or _listed(first, rest)


def marked_test(line: str) -> str:
    """The test after a cross or a dot, as jest and node print it. Linters and builds use those marks too."""
    mark, _, rest = line.partition(" ")
    if mark not in FAIL_MARKS or rest.startswith(("Console", "failing tests")):
        return ""
    number, _, title = rest.partition(" ")
    return _without_time(title if mark == "✘" and number.isdigit() else rest)  # playwright numbers them


def _after_verdict(verdict: str, rest: str) -> str:
    name, second, third = (*rest.split(" ", 2), "", "")[:3]
    if verdict == "---":  # go
        return second if name == "FAIL:" else ""
    if verdict in ("FAILED", "ERROR"):  # pytest
        return rest.partition(" - ")[0] if "::" in name or (name.endswith(".py") and second in ("", "-")) else ""
    if verdict in ("FAIL:", "ERROR:"):  # unittest
        return f"{name} {second}" if name.isidentifier() and second[:1] + second[-1:] == "()" else ""
    if verdict == "FAIL":  # vitest, jest
        return rest if second == ">" else name if ".test." in name or ".spec." in name else ""
    if (verdict, name) == ("not", "ok") and second.isdigit():  # TAP
        return third[2:] if third.startswith("- ") else third
    return _without_time(rest) if verdict == "(fail)" else ""  # bun


def _before_verdict(line: str) -> str:
    name, verdict, rest = line.partition(" FAILED")
    if not verdict:
        return ""
    if name.startswith("test ") and name.endswith(" ..."):  # cargo
        return name[len("test ") : -len(" ...")]
    is_of_pytest, is_of_gradle = "::" in name and " " not in name, " > " in name and not rest
    return name if is_of_pytest or (is_of_gradle and not name.startswith(">")) else ""


def _listed(label: str, rest: str) -> str:
    """The test in a runner's list of failures."""
    name, _, more = rest.partition(" ")
    place, _, line_number = name.partition(":")
    if label.endswith(")") and label[:-1].isdigit():  # phpunit, playwright
        return name if "::" in name else rest.rstrip("─ ") if " \u203a " in rest else ""
    if label == "rspec" and line_number.isdigit():
        return rest
    if label == "[ERROR]" and line_number[:1].isdigit() and place.count(".") == 1:  # maven
        return place if place.replace(".", "").isidentifier() else ""
    return name if label == "Failed" and more.startswith("[") else ""  # dotnet


def _without_time(title: str) -> str:
    """The title without a last `[1.20ms]`, `(5 ms)` or `3ms`."""
    name, _, time = title.replace(" ms)", "ms)").rpartition(" ")
    time = time.strip("[]()")
    return name if name and time.endswith("s") and time.rstrip("ms").replace(".", "").isdigit() else title
