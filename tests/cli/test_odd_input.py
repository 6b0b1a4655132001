import pytest

from harness.cli.commands import parser_for
from harness.cli.common import print_table
from harness.workflow.roles import Role
from support import KIT

HARNESS = f"{KIT}/bin/harness"


def test_a_sentence_that_opens_like_an_option():
    assert parser_for(["goal"]).parse_args(["goal", "-h is broken", "--stay"]).goal == ["-h is broken"]
    assert parser_for(["review"]).parse_args(["review", "1", "--notes=-a b"]).notes == "-a b"


def test_one_long_cell_pads_no_other_row(capsys):
    print_table([("x" * 10_000, "a"), ("y", "b")])
    assert len(capsys.readouterr().out.splitlines()[1]) < 200


def test_too_many_dependencies_to_print(fresh):
    fresh.write(
        "feature", {"Plans.md": "".join(f"- [ ] 1.{n} A\n- [ ] 2.{n} B depends: Phase 1\n" for n in range(1500))}
    )
    assert "2,000,000" in fresh.run(f"{HARNESS} plans list --json 2>&1 || true", "feature")


def test_search_finds_an_accent_in_either_form(fresh):
    assert "open" in fresh.run(f"{HARNESS} memory add cafe\u0301 open >&2; {HARNESS} memory search caf\xe9", "feature")


def test_isolation_names_a_setting_that_it_cannot_read(fresh):
    fresh.write("feature", {".claude/settings.json": '{"branchIsolation": {"featureBranch": "force",}}'})
    assert "not valid JSON" in fresh.run(f"{HARNESS} isolate 2>&1", "feature")


@pytest.mark.parametrize("end", [" \r\n", "\r"])
def test_a_role_as_saved(tmp_path, end):
    (tmp_path / "qa.md").write_bytes(end.join(["\ufeff---", "name: qa", "---", "# QA", "Test things."]).encode())
    assert Role("qa", f"{tmp_path}/qa.md", "").purpose == "Test things."
