"""The one reader of patches, held against what git really prints."""

import pytest

from harness.formats.patches import ADD, DELETE, UPDATE, read_diff, read_envelope, unquoted

ENVELOPE = """*** Begin Patch
*** Add File: new.py
+one
*** Update File: old.py
*** Move to: moved.py
@@
 *** Move to: only-context.py
-two
+three
*** Delete File: gone.py
*** End Patch"""


def test_an_envelope_gives_each_file_with_its_text():
    found = [(file.action, file.name, file.moved_to, file.old_text, file.new_text) for file in read_envelope(ENVELOPE)]
    assert found == [
        (ADD, "new.py", "", "", "one"),
        (UPDATE, "old.py", "moved.py", "*** Move to: only-context.py\ntwo", "*** Move to: only-context.py\nthree"),
        (DELETE, "gone.py", "", "", ""),
    ]


def test_an_indented_header_can_be_counted_and_hides_no_other():
    targets = [file.moved_to for file in read_envelope(ENVELOPE, with_indented=True)]
    assert targets == ["", "moved.py", "only-context.py", ""]


def test_a_diff_of_git_gives_every_kind_of_change(fresh):
    script = "echo x >> README.md; git mv src/util.py src/tools.py; git rm -q Makefile; : > empty; git add -A"
    files = read_diff(fresh.run(script + "; git diff --cached", "feature"))
    assert {(file.old, file.new, file.is_prefixed, file.is_renamed) for file in files} == {
        ("a/README.md", "b/README.md", True, False),
        ("src/util.py", "src/tools.py", False, True),
        ("a/Makefile", "", True, False),
        ("", "b/empty", True, False),
    }


@pytest.mark.parametrize("name", ["plain.txt", "née 1.txt", 'say "7".txt', "back\\101slash", "tab\tand\nline"])
def test_a_name_that_git_quotes_is_read_back(fresh, name):
    (fresh.path("feature") / name).touch()
    assert unquoted(fresh.run("git ls-files --others --exclude-standard", "feature").rstrip("\n")) == name
