"""The reader for Python 3.8 to 3.10, against tomllib."""

import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.config.pages import template
from harness.formats import toml

VALID = [
    template().replace("\n# [[", "\n[[").replace("\n# id", "\nid"),
    'a = "x\\t\\u00e9\\U0001F600\\"" # c\r\nb = \'C:\\dir\'\r\n"q.r" . s = true\n"" = 1',
    'a = """\nx\\\n   y ""z"""""\nb = \'\'\'\n\\n\'q\'\'\'\'\nc = ""',
    "a = [1, +2_000, -0, 0xff, 0o7, 0b1, 1.5, 1e3, -inf, 6.2E-2]\nb = [ # c\n [1], 'x',\n {k = 1, l.m = {}},\n]",
    "a = 1979-05-27T07:32:00Z\nb = 1979-05-27\nc = 07:32:00.5\nd = 1979-05-27 07:32:00+01:00",
    "[a.b]\nx = 1\n[a]\ny.z = 2\ny.w = 3\n[a.y.v]\n[ c . 'd e' ]",
    "[[r]]\nid = 1\n[r.sub]\nx = 1\n[[r.list]]\n[[r]]\nid = 2\n[r.sub]\nx = 2\n",
]
INVALID = [
    ("a = 1\na = 2", 2),
    ("[a]\n\n[a]", 3),
    ("a = deny", 1),
    ('x = 1\na = "open\nb = 1', 2),
    ("a = [1\nb = 2", 2),
    ("a = {b = 1,}", 1),
    ("a = {b = 1}\n[a.c]", 2),
    ("a = []\n[[a]]", 2),
    ("[a.b]\n[a]\nb.c = 1", 3),
    ("a.b = 1\n[a]", 2),
    ('a = "\\q"', 1),
    ("a = 01", 1),
    ("[a] b = 1", 1),
    ("[a\n", 1),
    ("é = 1", 1),
]


def plain(value):
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return "moment" if isinstance(value, (bytes, datetime.date, datetime.time)) else repr(value)


def outcome(read, text):
    try:
        return plain(read(text))
    except ValueError:
        return "invalid"


def ours(text):
    return toml.Reader(text).read()


@pytest.mark.parametrize("text", VALID, ids=range(len(VALID)))
def test_valid_documents(text):
    assert plain(ours(text)) == plain(pytest.importorskip("tomllib").loads(text))


@pytest.mark.parametrize("read", [ours, toml.loads])
@pytest.mark.parametrize(("text", "line"), INVALID)
def test_an_error_has_its_line(read, text, line):
    with pytest.raises(toml.TomlError) as caught:
        read(text)
    assert caught.value.line == line


@settings(max_examples=settings.default.max_examples * 5)
@given(st.sampled_from([VALID[n] for n in (1, 2, 3, 5, 6)]), st.data())
def test_damaged_documents(text, data):
    tomllib = pytest.importorskip("tomllib")
    at, cut = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 3))
    text = text[:at] + data.draw(st.sampled_from(["", *"\"'\\[]{}=.,#_ \na0"])) + text[at + cut :]
    assert outcome(ours, text) == outcome(tomllib.loads, text)


def test_key_lines():
    lines = toml.key_lines("# c\n[a]\nb = [\n 'x',\n]\n[[r]]\n[[r]]\nid = 1")
    assert [lines[place] for place in [("a", "b"), ("a", "b", 0), ("r", 1), ("r", 1, "id")]] == [3, 4, 7, 8]


def test_the_later_reader_adds_toml_1_1():
    def later(text):
        return toml.LaterReader(text).read()

    assert [outcome(later, text) for text in VALID] == [outcome(ours, text) for text in VALID]
    assert [text for text, _ in INVALID if outcome(later, text) != "invalid"] == ["a = {b = 1,}"]
    assert later('a = { # c\n b = "\\e\\x41",\n c = 07:32\n}') == {"a": {"b": "\x1bA", "c": b"07:32"}}
