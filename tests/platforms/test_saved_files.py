"""A file as an editor saved it means what the clean file means."""

import json

import pytest

from harness.formats import json_edits
from harness.formats.saved_text import SavedText
from harness.memory.entries import read_lines
from harness.workflow.evidence.tree import manifest
from harness.workspace import Workspace

SAVED = {
    "clean": lambda text: text,
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "no last newline": str.rstrip,
    "all at once": lambda text: "\ufeff\r\n" + text.replace("\n", " \r\n\r\n"),
}
saved = pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)


@saved
@pytest.mark.parametrize(
    ("name", "text"),
    [(".claude/code-paths", "Lib/\n./café//\n"), ("harness.toml", '[Plan]\nCode_Folders = ["Lib/", "café"]\n')],
)
def test_code_folders(fresh, save, name, text):
    fresh.write("unplanned", {name: save(text)})
    paths = ("lib/a.py", "café/a.py", "cafe\u0301/a.py", "library/a.py")
    assert [fresh.verdict(f"touch {path}", "unplanned") for path in paths] == ["deny", "deny", "deny", "pass"]


@saved
@pytest.mark.parametrize(("branch", "verdict"), [("feature/quick", "pass"), ("feature/other", "deny")])
def test_bounded(fresh, save, branch, verdict):
    fresh.write("unplanned", {".bounded": save(f"{branch} # a typo\n")})
    assert fresh.verdict("touch src/new.py", "unplanned") == verdict


@saved
def test_settings(save):
    saved = SavedText(save('{\n  "env": {"A": "café"}\n}\n').encode(), "settings.json")
    changed = json_edits.update(saved.text, {**json_edits.parse(saved.text, "settings.json"), "hooks": {}})
    assert json.loads(saved.as_bytes(changed)) == {"env": {"A": "café"}, "hooks": {}}


@pytest.mark.parametrize(
    "save", [*SAVED.values(), lambda text: text.replace("\n", "\r"), lambda text: text.replace("- ", "-\xa0")]
)
def test_memory(save):
    lines = read_lines("facts", save("# Facts\n- One\n- -x is a flag\n"))
    assert [entry.text for _, entry in lines if entry] == ["One", "-x is a flag"]


def test_a_plan_in_another_encoding_lifts_no_rule_and_stops_no_test_run(fresh):
    (fresh.path("unplanned") / "Plans.md").write_text("- [ ] Task 1\n", "utf-16")
    assert fresh.verdict("echo x > src/new.py", "unplanned") == "ask"
    root = str(fresh.path("unplanned"))
    assert "Plans.md" in manifest(Workspace(root, fresh.env).repository(root))
