"""A moment as people type it, in local time unless it names a zone."""

from __future__ import annotations

import argparse
import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from harness import UserError
from harness.cli.common import seconds_in

WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
DAY_FORMATS = ("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d.%m.%Y", "%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y")
MONTH_FORMATS = ("%Y-%m", "%b %Y", "%B %Y")
CLOCK = re.compile(
    r"(?:^|(?<=\d)t|\s+(?:at\s+)?)(?P<hour>\d\d?)(?=:|\s?[ap]m)(?::(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?)?"
    r"\s?(?P<half>[ap]m)?\s?(?P<zone>z|utc|gmt|[+-]\d\d(?::?\d\d)?)?$"
)
DAYS_IN = {"month": 30, "year": 365}


class Span(NamedTuple):
    """A day or a month. For a moment, both ends are the same."""

    start: float
    end: float


def add_since(parser: argparse.ArgumentParser) -> None:
    """Add --since. `args.since` is in seconds, and 0 if it was not given."""

    def start(text: str) -> float:
        try:
            return span_of(text).start
        except UserError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    about = "leave out what came before this, in local time: 2026-03-31, yesterday, 7d"
    parser.add_argument("--since", type=start, default=0.0, metavar="WHEN", help=about)


def span_of(text: str, now: datetime | None = None) -> Span:
    """The moment, day or month that `text` names."""
    now, words = now or datetime.now(), " ".join(text.lower().split())
    if re.fullmatch(r"@?\d{9,10}(\.\d+)?", words):
        seconds = float(words.lstrip("@"))
        return Span(seconds, seconds)
    for reading in (_at_clock, _whole_day, _whole_month, _ago):
        with suppress(ValueError, OverflowError, UserError):
            return reading(words, now)
    raise UserError(
        f"{text!r} is not a time. Write it like 2026-03-31, '2026-03-31 14:30', yesterday or '2 weeks ago'."
    )


def _span(start: datetime, end: datetime | None = None) -> Span:
    return Span(start.timestamp(), (end or start).timestamp())


def _at_clock(words: str, now: datetime) -> Span:
    clock = CLOCK.search(words)
    if not clock:
        raise ValueError(words)
    hour = int(clock["hour"]) % 12 + (12 if clock["half"] == "pm" else 0) if clock["half"] else int(clock["hour"])
    start = time(hour, int(clock["minute"] or 0))
    moment = datetime.combine(_day(words[: clock.start()] or "today", now.date()), start)
    if clock["zone"]:
        offset = "+0000" if clock["zone"].isalpha() else clock["zone"].replace(":", "").ljust(5, "0")
        moment = moment.replace(tzinfo=datetime.strptime(offset, "%z").tzinfo)
    return _span(moment + timedelta(seconds=float(clock["second"] or 0)))


def _whole_day(words: str, now: datetime) -> Span:
    midnight = datetime.combine(_day(words, now.date()), time())
    return _span(midnight, midnight + timedelta(days=1))


def _day(words: str, today: date) -> date:
    """A weekday, or a date without a year, is the latest such day."""
    words = " ".join(re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|,", " ", words).split())
    if words in ("today", "yesterday"):
        return today - timedelta(days=words == "yesterday")
    for number, name in enumerate(WEEKDAYS):
        if re.fullmatch(f"(last )?({name}|{name[:3]})", words):
            back = (today.weekday() - number) % 7
            return today - timedelta(days=back or (7 if words.startswith("last") else 0))
    with suppress(ValueError):
        return _parsed(words, DAY_FORMATS).date()
    day = _parsed(f"{words} {today.year}", DAY_FORMATS).date()
    return day if day <= today else day.replace(year=day.year - 1)


def _whole_month(words: str, now: datetime) -> Span:
    first = _parsed(words, MONTH_FORMATS)
    return _span(first, (first + timedelta(days=31)).replace(day=1))


def _ago(words: str, now: datetime) -> Span:
    if words == "now":
        return _span(now)
    length = re.sub(r"^(?:last|an?) ", "1 ", re.sub(r" ago$", "", words))
    length = re.sub(r"(\d+) ?(month|year)s?", lambda found: f"{int(found[1]) * DAYS_IN[found[2]]}d", length)
    return _span(now - timedelta(seconds=seconds_in(length)))


def _parsed(words: str, formats: tuple[str, ...]) -> datetime:
    for pattern in formats:
        with suppress(ValueError):
            return datetime.strptime(words, pattern)
    raise ValueError(words)
