import pytest

from harness.text.counts import counted, first_few, first_lines
from harness.text.display import cut, one_line


def test_a_count_has_its_noun_in_the_right_number():
    assert [counted(count, "file") for count in (0, 1, 1200)] == ["0 files", "1 file", "1,200 files"]


def test_a_list_counts_only_what_it_leaves_out():
    assert first_few(["a", "b"], 2) == "a, b"
    assert first_few(["a", "b", "c"], 2) == "a, b and 1 more"
    assert first_few(["a"] * 1202, 2, "; ") == "a; a; and 1,200 more"
    assert first_lines(["a", "b"], 2) == ["a", "b"]
    assert first_lines(["a", "b", "c"], 2, "  ") == ["a", "b", "  and 1 more"]


@pytest.mark.parametrize("shorten", [cut, one_line])
def test_the_ellipsis_counts_towards_the_limit(shorten):
    assert shorten("abcde", 5) == "abcde"
    assert shorten("abcdef", 5) == "abcd…"
