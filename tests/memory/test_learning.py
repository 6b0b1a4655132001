"""Each learning rule, with what it must not learn. test_compact.py has how lessons become and stay entries."""

# ruff: noqa: RUF001 (Russian and Chinese are meant)
import itertools
from pathlib import Path

import pytest

from harness.memory import STREAMS
from harness.memory.backlog import DAY
from harness.memory.learn import commands, conflicts, fixes, layout, prompts
from harness.memory.learn.project_files import ProjectFiles
from harness.workspace import Workspace


def lessons(rule, *steps):
    """A step is a stream, and the fields of its event."""
    events = {stream: [] for stream in STREAMS}
    for time, (stream, fields) in enumerate(steps):
        events[stream].append({"time": time, "session": "s", **fields})
    return list(rule.learn(events, {}))


def texts(rule, *steps):
    return [lesson.text for lesson in lessons(rule, *steps)]


def said(text, **more):
    return "user-prompts", {"text": text, **more}


def ran(command, **more):
    return "tool-uses", {"command": command, **more}


def failed(command, error):
    return "tool-failures", {"command": command, "error": error, "signature": "x"}


def edited(path, **more):
    return "file-changes", {"path": path, **more}


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("Before a release, always run the migrations.", "constraints"),
        ("Don't add type comments any more.", "constraints"),
        ("Remember that staging sleeps at night.", "facts"),
        ("No, we use pnpm, not npm.", "facts"),
        ("Запомни: база лежит на порту 5433.", "facts"),
        ("We decided to keep orders in Postgres.", "decisions"),
        ("Let's go with Redis for the queue.", "decisions"),
        ("我们决定使用消息队列。", "decisions"),
        ("SKU stands for stock keeping unit.", "glossary"),
        ("When I say basket I mean the saved cart.", "glossary"),
        ("The runbook is at https://wiki.example.com/run?page=2", "links"),
        ("Never touch the cache for now.", None),
        ("Never do that again.", None),
        ("Have we decided to use Postgres?", None),
        ("It stands for nothing at all.", None),
        ("The docs are at http://localhost:3000", None),
        ("See the spec in https://example.com/shop/pull/12", None),
        ("> Always quote the material", None),
        ("error: always pass a name", None),
    ],
)
def test_the_topic_of_a_sentence(text, topic):
    assert [(lesson.topic, lesson.text) for lesson in lessons(prompts, said(text))] == (
        [(topic, text)] if topic else []
    )


def test_a_preference_counts_once_a_second_session_has_it():
    text = "Use table tests."
    assert texts(prompts, said(text), said(text)) == []
    assert texts(prompts, said(text), said(text, session="later")) == [text]


def test_the_users_words_go_on_after_a_paste():
    assert texts(prompts, said("The output:\nNever run as root\n\nAlways pin images.")) == ["Always pin images."]


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("uv run pytest -q", "Test: `uv run pytest`"),
        ("timeout 60 go test ./...", "Test: `go test ./...`"),
        ("cd web && CI=1 npm run lint", "Lint: `cd web && CI=1 npm run lint`"),
        ("ruff format .", "Format: `ruff format .`"),
        ("make", "Build: `make`"),
        ("python manage.py runserver", "Run: `python manage.py runserver`"),
        ("pytest tests/test_app.py", None),
        ("pytest -k basket", None),
        ("pytest --version", None),
        ("pytest || true", None),
        ("pytest $FLAGS", None),
        ("cd /elsewhere && make test", None),
        ("TOKEN=[REDACTED] make test", None),
        ("npm install", None),
        ("test -f x", None),
    ],
)
def test_a_command_that_worked(command, text):
    assert texts(commands, ran(command)) == ([text] if text else [])


def test_behind_a_pipe_a_command_has_to_come_twice():
    piped = ran("cargo test | tail")
    assert (texts(commands, piped), texts(commands, piped, piped)) == ([], ["Test: `cargo test`"])


MISSING = failed("pytest", "No module named shop")


@pytest.mark.parametrize(
    ("steps", "advice"),
    [
        ([ran("uv run pytest")], "use `uv run pytest`"),
        ([ran("pip install -e ."), ran("pytest")], "first run `pip install -e .`"),
        ([ran("uv sync"), ran("uv run pytest")], "first run `uv sync`, then use `uv run pytest`"),
        ([ran("uv sync"), MISSING, ran("make setup"), ran("pytest")], "first run `make setup`"),
        ([edited("pyproject.toml"), ran("pytest")], "an edit to `pyproject.toml` fixed it"),
        ([edited("shop.py"), ran("pytest")], None),
        ([ran("pytest")], None),
        ([ran("uv run pytest | tail")], None),
        ([ran("uv run pytest tests/one.py")], None),
        ([ran("uv run pytest", session="other")], None),
        ([ran("uv run pytest", time=fixes.WINDOW_SECONDS)], None),
        ([*[ran("ls")] * fixes.WINDOW_CALLS, ran("uv run pytest")], None),
    ],
)
def test_what_made_a_failure_go_away(steps, advice):
    assert texts(fixes, MISSING, *steps) == (
        [f"When `pytest` fails (a module is missing): {advice}."] if advice else []
    )


def test_a_red_test_is_no_pitfall():
    assert texts(fixes, failed("pytest", "2 failed"), ran("make build"), ran("pytest")) == []


@pytest.mark.parametrize(
    ("sessions", "is_learned"),
    [
        (["ab"] * 3, True),
        (["ab"] * 2, False),
        (["ab"] * 3 + ["a"] * 2, False),
        (["abcdefghi"] * 3, False),
    ],
)
def test_files_that_change_together(sessions, is_learned):
    steps = [edited(path, session=str(number)) for number, paths in enumerate(sessions) for path in paths]
    assert texts(layout, *steps) == (["`a` and `b` usually change together."] if is_learned else [])


def test_the_stack(fresh, project):
    fresh.write("feature", {"package.json": '{"dependencies": {"react": "19", "next-auth": "5"}}', "yarn.lock": ""})
    found = [lesson.text for lesson in layout.stack(project.root)]
    assert "Stack in `package.json`: Node.js, yarn, react." in found


def test_presence_on_disk_in_a_worktree_and_on_an_unmerged_branch(fresh, project):
    def holds(word, branch=""):
        return ProjectFiles(Workspace(project.root, fresh.env), project.root).holds([("tasks", word)], branch)

    fresh.run("git worktree add -qb side ../side && cd ../side && echo 'lint-all:' >tasks", "feature")
    assert holds("lint-all") and not holds("lint")
    fresh.run("git -C ../side add tasks && git -C ../side commit -qm x && git worktree remove ../side", "feature")
    assert holds("lint-all", "side") and not holds("lint-all") and not holds("lint", "side")


@pytest.mark.parametrize(
    ("old", "new", "is_replaced"),
    [
        ("Always keep lines under 100 columns", "Always keep lines under 120 columns", True),
        ("Always use tabs", "Always use spaces", True),
        ("Всегда используй npm", "Отныне используй pnpm, а не npm", True),
        ("Always use tabs", "Always use spaces in YAML", False),
        ("Always sign commits", "Always sign releases", False),
    ],
)
def test_conflicts(old, new, is_replaced):
    assert conflicts.replaces(new, old) == is_replaced


def test_weak_entries_expire_by_the_projects_activity(project):
    weak, strong = "Let's go with Redis for the queue.", "Never push tags."
    start = next(project.clock) - 100 * DAY
    project.clock = itertools.count(start)
    for name in layout.STACKS:  # a manifest's date counts as activity
        Path(project.root, name).unlink(missing_ok=True)
    assert project.learned(weak, strong) == [strong, weak]
    project.clock = itertools.count(start + 32 * DAY)
    assert project.learned("Always sign commits.") == [strong, "Always sign commits."]
