"""A new state leaves an aligned table as a Markdown formatter would."""

import pytest

from harness.plans.parser import read_plan
from harness.plans.update import set_state
from harness.workflow.evidence.tree import without_status

ALIGNED = """# Plan

| Task | Status  | Content |
| ---- | ------- | ------- |
| 1    | cc:todo | 一 `a\\|b` |
| 2    | cc:todo | Two     |

| Other | Table   | Below   |
| ----- | ------- | ------- |
"""


def after(tmp_path, text, *changes):
    path = tmp_path / "Plans.md"
    path.write_bytes(text.encode())
    before = without_status(str(path))
    for id, state in changes:
        set_state(read_plan(path), id, state)
    assert without_status(str(path)) == before  # or evidence and approvals would go stale
    return path.read_bytes().decode()


def column(text):
    return [line.split("|")[2] for line in text.splitlines()[2:6]]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("changes", "wanted"),
    [
        ([("1", "wip")], [" Status  ", " ------- ", " cc:wip  ", " cc:todo "]),
        ([("1", "wip"), ("2", "wip")], [" Status ", " ------ ", " cc:wip ", " cc:wip "]),
        ([("2", "blocked")], [" Status     ", " ---------- ", " cc:todo    ", " cc:blocked "]),
    ],
)
def test_the_column_fits_its_widest_cell_and_comes_back(tmp_path, ending, changes, wanted):
    text = ALIGNED.replace("\n", ending)
    assert column(after(tmp_path, text, *changes)) == wanted
    assert after(tmp_path, text, *changes, ("1", "todo"), ("2", "todo")) == text


def test_a_rule_keeps_its_style(tmp_path):
    text = ALIGNED.replace("| ---- | ------- |", "|------|:--------|")
    assert column(after(tmp_path, text, ("1", "blocked")))[1] == ":-----------"


def test_room_to_spare_is_kept(tmp_path):
    text = ALIGNED.replace("cc:todo ", "cc:todo    ").replace("Status ", "Status    ").replace("-- | -", "-- | ----", 1)
    assert after(tmp_path, text, ("1", "wip")) == text.replace("cc:todo", "cc:wip ", 1)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("| ---- | ------- |", "|---|---|"),
        ("Status ", "Status"),
        ("| Two ", "| Two | stray "),
        ("---- | -------", "---- | :-----:"),
    ],
)
def test_in_any_other_table_only_the_marker_changes(tmp_path, old, new):
    text = ALIGNED.replace(old, new, 1)
    assert after(tmp_path, text, ("1", "wip")) == text.replace("cc:todo", "cc:wip", 1)


def test_other_changes_to_a_table_still_count(tmp_path):
    path, seen = tmp_path / "Plans.md", set()
    for text in (ALIGNED, ALIGNED.replace("Below", "Be-low"), ALIGNED.replace("Below", "Be--low")):
        path.write_bytes(text.encode())
        seen.add(without_status(str(path)))
    assert len(seen) == 3
