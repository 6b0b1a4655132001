"""Finding a stored thing by the start of its id."""

import pytest

from harness import UserError
from harness.text.ids import place_of_id

IDS = ["ab12", "ab", "ses_Cd34", "ab99"]


@pytest.mark.parametrize(("typed", "place"), [("ab1", 0), ("ab", 1), (" AB9 ", 3), ("ses_Cd", 2)])
def test_a_whole_id_or_a_start_that_only_one_has(typed, place):
    assert place_of_id(typed, IDS, "runs", "list") == place


@pytest.mark.parametrize(
    ("typed", "message"), [("", "no runs .* See: list"), ("x", "no runs"), ("a", "3 runs .*: ab12, ab, ab99")]
)
def test_any_other_is_an_error(typed, message):
    with pytest.raises(UserError, match=message):
        place_of_id(typed, IDS, "runs", "list")
