"""The small modules that the features share."""

import pytest

from harness.base import quickjson, times
from harness.base.lock import Lock
from harness.text.display import markdown_code, markdown_text


def test_json_lines_outlast_damage():
    text = '{"a": 1}\r\n\n{"cut": \n[1]\n' + "[" * 200_000 + '\n{"b": "\u2028"}'
    assert list(quickjson.records(text)) == [{"a": 1}, {"b": "\u2028"}]


def test_times_are_utc_both_ways():
    assert times.stamp(86_461) == "1970-01-02T00:01:01Z"
    assert times.from_stamp("1970-01-02T00:01:01Z") == 86_461


@pytest.mark.parametrize(
    ("text", "inert"),
    [
        ("[a](https://b) www.c", r"\[a\](https\://b) www\.c"),
        ("@me #1 :tada: <b>|", r"\@me \#1 \:tada: \<b\>\|"),
        ("done: 2027-01-31T09:30:00Z", "done: 2027-01-31T09:30:00Z"),
    ],
)
def test_text_stays_text_in_markdown(text, inert):
    assert markdown_text(text) == inert


def test_a_code_span_holds_backticks():
    assert markdown_code("a``b") == "``` a``b ```"


def test_a_lock_is_held_for_its_block_alone(tmp_path):
    with Lock(str(tmp_path)), pytest.raises(BlockingIOError), Lock(str(tmp_path), seconds=0):
        pass
    with Lock(str(tmp_path), seconds=0), Lock(str(tmp_path / "lock"), create=True):
        assert (tmp_path / "lock").stat().st_mode & 0o777 == 0o600
