"""Each learning rule, with what it must not learn. test_compact.py has how lessons become and stay entries."""

# ruff: noqa: RUF001 (Russian and Chinese are meant)
import itertools
from pathlib import Path

import pytest

from harness.base import DAY
from harness.memory import STREAMS
from harness.memory.learn import conflicts, prompts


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
    Path(project.root, "go.mod").write_text("module shop")  # a file's date is no activity
    assert project.learned(weak, strong) == [strong, weak]
    project.clock = itertools.count(start + 32 * DAY)
    assert project.learned("Always sign commits.") == [strong, "Always sign commits."]
