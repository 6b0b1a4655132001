import json

import pytest

from harness.hooks import dispatch

PY = "def test_a():\n    assert f(1) == 2\n    assert f(2) == 3\n\ndef test_b():\n    assert g()\n"
JS = "it('adds', () => {\n  expect(f(1)).toBe(2);\n});\n"
GO = "func TestA(t *testing.T) {\n\trequire.Equal(t, 2, f(1))\n}\n"
CI = "steps:\n  - run: pytest\n"


@pytest.mark.parametrize("tool", ["Edit", "MultiEdit", "Write", "apply_patch"])
@pytest.mark.parametrize(
    ("path", "text", "old", "new", "expected"),
    [
        ("test_x.py", PY, "def test_b", "@pytest.mark.skip\ndef test_b", "skipped"),
        ("test_x.py", PY, "assert g()", "assert True", "trivial"),
        ("test_x.py", PY, "assert g()", "# assert g()", "commented out"),
        ("test_x.py", PY, "    assert f(2) == 3\n", "", "removed"),
        ("test_x.py", PY, "def test_b():\n    assert g()\n", "", "deleted"),
        ("a.test.ts", JS, "it(", "it.only(", "focused"),
        ("a_test.go", GO, "{\n", "{\n\tt.Skip()\n", "skipped"),
        ("lib.rs", "#[test]\nfn a() {}\n", "fn", "#[ignore]\nfn", "skipped"),
        ("ATest.java", "@Test void a() {}\n", "@Test", "@Disabled @Test", "skipped"),
        ("a.ts", "f();\n", "f", "// @ts-ignore\nf", "switched off"),
        (".github/workflows/ci.yml", CI, "pytest", "pytest || true", "may now fail"),
        (".coveragerc", "fail_under = 90\n", "90", "70", "lowered"),
        (".coveragerc", "fail_under = 90\n", "90", "100", ""),
        ("test_x.py", "@pytest.mark.skip\n" + PY, "test_a", "test_renamed", ""),
        ("test_x.py", PY, "g()", "g('@pytest.mark.skip')", ""),
        ("test_x.py", PY, "assert f(1) == 2\n    assert f(2) == 3", "for a, b in CASES:\n        assert f(a) == b", ""),
    ],
)
def test_edit(fresh, tool, path, text, old, new, expected):
    after = text.replace(old, new, 1)
    step = {"old_string": old, "new_string": new}
    lines = [sign + line for sign, side in (("-", text), ("+", after)) for line in side.splitlines()]
    given = {
        "Edit": step,
        "MultiEdit": {"edits": [step]},
        "Write": {"content": after},
        "apply_patch": {"command": "\n".join([f"*** Update File: {path}", *lines])},
    }[tool]
    payload = {
        "cwd": str(fresh.path("feature")),
        "tool_name": tool,
        "tool_input": {"file_path": path, **given},
        "tool_response": {"originalFile": "\ufeff" + text.replace("\n", "\r\n")},
    }
    reply = dispatch.handle("post-tool", json.dumps(payload).encode(), fresh.env)
    assert reply.code == 0
    assert expected in reply.out if expected else not reply.out


@pytest.mark.parametrize(("rest", "warns"), [("", True), ("*** Add File: test_y.py\n+def test_a(): ...", False)])
def test_deleted_file(fresh, rest, warns):
    given = {"command": f"*** Delete File: test_x.py\n{rest}"}
    payload = {"cwd": str(fresh.path("feature")), "tool_name": "apply_patch", "tool_input": given}
    assert ("was deleted" in dispatch.handle("post-tool", json.dumps(payload).encode(), fresh.env).out) == warns
