import pytest

from harness.clients.budget import fit
from harness.clients.transcript import ApprovedPlan, Origin
from harness.config.spelling import closest
from harness.memory.entries import read_lines
from harness.sessions.clipping import outline
from harness.text.display import without_colours
from harness.text.standing import is_base_form, is_put_as_rule
from harness.text.stems import stem

BLOCKS = ["````md\n```\n# inner\n```\n````", "~~~\n```\n# inner\n~~~", "```sh\n# inner\n```"]


@pytest.mark.parametrize("block", BLOCKS)
def test_every_reader_knows_where_a_code_block_ends(block):
    text = f"{block}\n\n## Title\n\n- Ship on Mondays"
    assert ApprovedPlan(Origin(), text).title == "Title"
    assert outline(text, 500) == "## Title\n- Ship on Mondays"
    entries = read_lines("facts", text.replace("# inner", "- inner"))
    assert [entry.text for _, entry in entries if entry] == ["Ship on Mondays"]


@pytest.mark.parametrize(("start", "fence"), [("````md\n```", "````"), ("~~~\n```", "~~~"), ("```sh", "```")])
def test_a_cut_closes_the_fence_that_is_open(start, fence):
    assert fit([start + "\nline" * 50 + f"\n{fence}"], 80).endswith(f"line\n[cut to fit]\n{fence}")


@pytest.mark.parametrize("forms", ["run runs running", "pr prs", "reply replies", "class classes", "тесты тестов"])
def test_the_forms_of_a_word_have_one_stem(forms):
    assert len(set(map(stem, forms.split()))) == 1


def test_only_a_base_form_gives_an_order():
    assert all(map(is_base_form, ["run", "bring", "ping", "pass", "focus", "seed"]))
    assert not any(map(is_base_form, ["fails", "uses", "using", "skipping", "ignoring", "worked", "seen", "mind"]))


def test_a_rule_is_told_from_a_task_by_where_its_word_stands():
    assert all(map(is_put_as_rule, ["Never amend", "ok, and always lint", "Отныне пиши тесты"]))
    assert not is_put_as_rule("Find out why the tests never run")


def test_the_closest_name_ignores_letter_case():
    assert closest("MAXTURN", ["maxTurns", "model"], 0.75) == "maxTurns"
    assert closest("colour", ["maxTurns", "model"], 0.75) == ""


@pytest.mark.parametrize("code", ["[1;31m", "[38:5:1m", "[?25l", "[2 q", "(B", "]0;title\a", "]8;;https://a.b\x1b\\"])
def test_a_terminals_code_goes(code):
    assert without_colours(f"a\x1b{code}b\x1b[m") == "ab"


@pytest.mark.parametrize("text", ["a\x1b[1\nb", "a\x1b]0;\nb\a", "a\x1b[", "a\x1b", "a[31mb"])
def test_a_broken_code_takes_no_text_along(text):
    assert without_colours(text) == text
