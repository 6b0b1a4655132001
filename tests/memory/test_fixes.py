"""From failures and retries, through the hooks and a compaction, to what the agent is offered and told."""

import json
import random

import pytest
from memory.test_record import call, hook

from harness.memory import compact
from harness.memory.entries import FAIR, Entry, id_of
from harness.memory.learn import changes
from harness.memory.pages import load
from harness.text.failures import signature

NO_MODULE = "ModuleNotFoundError: No module named 'shop'"
NO_BUN = "error: unrecognized subcommand 'bun'"
RED = "FAILED tests/test_cart.py::test_sum - AssertionError: wrong sum\n1 failed"
EDIT = object()


@pytest.fixture
def work(fresh, project):
    """Record and compact one session. A call is a command, a command and its error, or EDIT."""
    fresh.write("feature", {"package.json": '{"scripts": {"test": "", "lint": "", "lint:fix": "", "types": ""}}'})
    sessions = iter(range(1000))

    def record(*calls):
        session = str(next(sessions))
        for made in calls:
            if made is EDIT:
                project.note("file-changes", session=session, path="config.toml")
            elif isinstance(made, str):
                project.note("tool-uses", session=session, command=made)
            else:
                fields = {"command": made[0], "error": made[1], "signature": signature(made[1])}
                project.note("tool-failures", session=session, **fields)
        return [text for text in project.learned() if text.startswith("When")]

    return record


@pytest.mark.parametrize(
    ("failed", "error", "retry", "words"),
    [
        ("wrap bun run test", NO_BUN, "bun run test 2>&1 | tail", "drop `wrap`"),
        ("timeout 60 make test", "zsh: command not found: timeout", "make test", "drop `timeout 60`"),
        ("python a.py", "python: command not found", "python3 a.py", "use `python3` in place of `python`"),
        ("pytest", NO_MODULE, "uv run pytest --tb=short", "put `uv run` in front"),
        ("make test", "error: DB is not set", "DB='a b' make test", "put `DB='a b'` in front"),
        ("go test ./e2e", "build constraints exclude all Go files", "go test -tags=e2e ./e2e", "add `-tags=e2e`"),
        ("git -C . add a", "error: unexpected argument '-C' found", "git add a", "drop `-C` and its path"),
        ("ship --all --wait x", "unknown flag: --wait", "ship x", "drop `--wait`"),
        ("npm run typecheck", 'Missing script: "typecheck"', "npm run types", "use `types` in place of `typecheck`"),
        ("npm run typecheck", 'Missing script: "typecheck"', "npm run lint", ""),
        ("a-b up -d", "a-b: command not found", "docker b up -d", "use `docker b` in place of `a-b`"),
        ("go vet", "go: command not found", "~/bin/go vet", "use `~/bin/go` in place of `go`"),
        ("go vet", "go: command not found", "PATH=$HOME/bin:$PATH go vet", 'put `PATH="$HOME/bin:$PATH"` in front'),
        ("go vet", "go: command not found", "$GO vet", ""),
        ("jest", "jest: command not found", "which jest", ""),
        ("jest", "jest: command not found", "npm install jest", ""),
        ("pytest", RED, "pytest tests/test_tax.py", ""),
        ("pytest", RED, "pytest --tb=short", ""),
        ("npm run test", RED, "npm run test:unit", ""),
        ("cat a.txt", "cat: a.txt: No such file or directory", "cat b.txt", ""),
        ("git commit -m x", "error: hook declined", "git commit --no-verify -m x", ""),
        ("git commit -m x", "error: hook declined", "HUSKY=0 git commit -m x", ""),
        ("git push", "error: push rejected", "git push -f", ""),
        ("apt install x", "Permission denied", "sudo apt install x", ""),
        ("ruff format --check", "error: would reformat a.py", "ruff format", ""),
    ],
)
def test_the_words_that_changed(failed, error, retry, words):
    assert changes.in_words(failed, retry, error) == words


def test_a_change_makes_the_retry_from_the_failure():
    chance = random.Random(3)
    for _ in range(200):
        words = chance.sample(["shop", "sync", "--all", "-n", "web", "A=1"], chance.randint(2, 6))
        at = chance.randrange(len(words))
        shorter = words[:at] + words[at + 1 :]
        assert changes.Change([words[at]], []).applied(words) == shorter
        assert changes.Change([], [words[at]], at).applied(shorter) == words
        assert changes.Change([], [words[at]], at).applied(words) is None


@pytest.mark.parametrize(
    ("calls", "advice"),
    [
        (["ls", "uv run pytest"], "put `uv run` in front"),
        (["pip install -e .", "pytest"], "first run `pip install -e .`"),
        (["uv sync && uv run pytest"], "first run `uv sync`, then put `uv run` in front"),
        (["uv sync", ("pytest", NO_MODULE), "make setup", "pytest"], "first run `make setup`"),
        (["pytest"], None),
        ([EDIT, "pytest"], None),
        ([EDIT, "uv run pytest"], None),
        (["sed -i s/a/b/ shop.py", "uv run pytest"], None),
        (["rm -r build", "pytest"], None),
        (["uv run pytest | grep passed"], None),
        (["uv run pytest tests/one.py"], None),
        (["cd src && uv run pytest"], None),
        ([*["ls"] * 10, "uv run pytest"], None),
    ],
)
def test_what_ended_a_failure(work, calls, advice):
    expected = [f"When `pytest` fails (a module is missing): {advice}."] if advice else []
    assert work(("pytest", NO_MODULE), *calls) == expected


def test_what_may_be_chance_has_to_come_in_two_sessions(work):
    calls = ("npm test", RED), "TZ=UTC npm test"
    assert work(*calls, *calls) == []
    assert work(*calls) == ["When `npm test` fails: put `TZ=UTC` in front."]


def test_a_wrapper_is_not_blamed_for_a_missing_program(work):
    texts = work(("timeout 9 jest", "jest: command not found"), EDIT, "npm install", "jest")
    assert texts == []


def test_a_refused_option_is_the_cause_whatever_else_was_done(work):
    texts = work(("ship --wait", "unknown flag: --wait"), EDIT, "make", "ship")
    assert texts == ["When `ship --wait` fails (an option is refused): drop `--wait`."]


def test_one_step_of_several_is_not_blamed_on_a_guess(work):
    assert work(("make lint && pytest", NO_MODULE), "uv run pytest") == []


def test_a_failure_stays_open_across_compactions(project):
    project.note("tool-failures", command="pytest", error=NO_MODULE, signature="abc")
    assert project.learned() == []
    project.note("tool-uses", command="uv run pytest")
    assert "When `pytest` fails (a module is missing): put `uv run` in front." in project.learned()


def test_offered_only_where_it_applies(fresh, work):
    work(("wrap bun run test", NO_BUN), "bun run test")
    offer = "This error was solved here before: drop `wrap`, as in `bun run lint`."
    assert offer in call(fresh, "wrap bun run lint", NO_BUN)
    assert offer in call(fresh, "wrap bun run lint 2>&1 | tail", tool_response={"stdout": NO_BUN})
    assert call(fresh, "wrap bun run test", RED) == call(fresh, "other bun run test", NO_BUN) == ""


def test_told_at_the_start_once_it_recurs(fresh, work):
    for is_told in (False, True):
        work(("wrap bun run test", NO_BUN), "bun run test")
        assert ("drop `wrap`" in hook(fresh, "session-start", source="startup")) == is_told


@pytest.mark.parametrize(
    "calls",
    [
        [("pytest", NO_MODULE), ("uv run pytest", NO_MODULE)],
        [("pytest", NO_MODULE), EDIT, "pytest"],
        ["pytest"],
    ],
)
def test_withdrawn_when_it_fails_or_is_not_needed(fresh, work, calls):
    assert work(("pytest", NO_MODULE), "uv run pytest")
    assert work(*calls) == []
    assert call(fresh, "pytest", NO_MODULE) == ""


def test_a_fixer_is_offered_once_a_session_while_it_is_mostly_enough(fresh, work):
    failure = "npm run lint", "src/a.js:1:2: wrong quotes"
    assert work(failure, "npm run lint:fix", "npm run lint") == []
    assert work(failure, "npm run lint:fix", "npm run lint")
    assert call(fresh, "npm run lint", "eslint: command not found") == ""
    assert "`npm run lint:fix`" in call(fresh, "npm run lint", "src/b.js:3:4: no semicolon")
    assert call(fresh, *failure) == ""
    assert work(*[failure, "npm run lint:fix", EDIT, "npm run lint"] * 2) == []


def test_the_users_edit_is_offered_and_their_deletion_holds(fresh, project, work):
    work(("pytest", NO_MODULE), "uv run pytest")
    page = project.folder / "context/pitfalls.md"
    page.write_text(page.read_text().replace("in front", "first, as CI does"))
    assert "as CI does" in call(fresh, "pytest", NO_MODULE)
    compact.forget(project.workspace, project.root, load(str(project.folder), ("pitfalls",))[0].id)
    assert work(("pytest", NO_MODULE), "uv run pytest") == []
    assert call(fresh, "pytest", NO_MODULE) == ""


def test_what_an_earlier_release_stored(fresh, project):
    guess, own = "When `make` fails: an edit to `config.go` fixed it.", "Start the database."
    sound, no_jest = "When `jest` fails (a program is missing): use `npx jest`.", "jest: command not found"
    entries = [
        Entry(id_of(sound), "pitfalls", sound, "2026-01-01", "fix", FAIR, signature(no_jest)),
        Entry(id_of(guess), "pitfalls", guess, "2026-01-01", "fix", FAIR, signature(NO_BUN)),
        Entry("12345678", "pitfalls", own, "2026-01-01", "fix", FAIR, signature(NO_MODULE)),
        Entry(id_of("Stack: Go."), "pitfalls", "Stack: Go.", "2026-01-01", "manifest", 3),
    ]
    failure = {"time": 1, "command": "make", "calls": 0, "edits": [], "setup": []}
    files = {
        "context/pitfalls.md": "".join(entry.line() + "\n" for entry in entries),
        "fixes.json": json.dumps({entry.signature: entry.text for entry in entries[:3]}),
        "compaction.json": json.dumps({"notes": {"fixes": {"s": [failure]}}}),
    }
    (project.folder / "context").mkdir()
    for name, text in files.items():
        (project.folder / name).write_text(text)
    for _ in ("before a compaction", "after it"):
        told = hook(fresh, "session-start", source="startup")
        assert (own in told, "config.go" in told, "Stack" in told) == (True, False, False)
        assert call(fresh, "make", NO_BUN) == ""
        assert own in call(fresh, "make", NO_MODULE)
        assert sound in call(fresh, "jest", no_jest)
        assert call(fresh, "make", no_jest) == ""
        assert project.learned() == [sound, own]


@pytest.mark.parametrize("name", ["CLAUDE.md", "agents.md", ".claude/CLAUDE.md"])
def test_nothing_is_told_twice(fresh, project, name):
    text = "\ufeff- **Never** push tags\r\n- Run `make lint`, or `make test-all`.\r\nDo not always squash.\r\n"
    fresh.write("feature", {name: text, "Makefile": "test:\nlint:\n", "web/Makefile": "test:\nlint:\n"})
    for command in ("make test", "cd web && make test", "make lint", "cd web && make lint", "ruff check", "pytest"):
        project.note("tool-uses", command=command)
    project.learned("Never push tags.", "Always squash.")
    block = hook(fresh, "session-start", source="startup").partition("<harness-memory>")[2].partition("</")[0]
    assert [line for line in block.splitlines() if line[:1] == "-"] == ["- Always squash.", "- Test: `make test`"]
