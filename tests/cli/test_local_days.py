import time
from datetime import datetime

import pytest

from harness.base import times
from harness.cli.moments import span_of
from harness.retro.metrics_events import day_of


@pytest.fixture(autouse=True)
def _ten_hours_east(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "AEST-10")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("typed", "start"),
    [
        (" 2026-03-05 ", "2026-03-04T14:00:00Z"),
        ("2026-03", "2026-02-28T14:00:00Z"),
        ("yesterday", "2026-03-09T14:00:00Z"),
        ("2026-03-05 09:30", "2026-03-04T23:30:00Z"),
        ("2026-03-05T09:30:00Z", "2026-03-05T09:30:00Z"),
        ("2h", "2026-03-11T00:00:00Z"),
    ],
)
def test_since_starts_with_the_users_own_day(typed, start):
    assert times.stamp(span_of(typed, datetime(2026, 3, 11, 12)).start) == start


def test_a_printed_day_is_the_one_that_selects_it():
    start, end = span_of("2026-03-05")
    days = [day_of(moment) for moment in (start - 1, start, end - 1, end)]
    assert days == ["2026-03-04", "2026-03-05", "2026-03-05", "2026-03-06"]
    assert (times.minute(start), times.second(end - 1)) == ("2026-03-05 00:00", "2026-03-05 23:59:59")
