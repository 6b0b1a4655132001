"""An accident to a topic's file loses no entry, and a deletion is still one."""

import shutil

import pytest

from harness import UserError
from harness.base import disk
from harness.memory import compact, entry_store, pages

RULES = ["Never push tags.", "Всегда запускай тесты перед коммитом.", "Always sign commits."]
BY_HAND = "```\nno entry\n```\n\n- Ask Zoë before a release\n"
ALL = [*RULES, "Ask Zoë before a release"]


@pytest.fixture
def page(project, monkeypatch):
    monkeypatch.setattr(entry_store, "SAVING_SECONDS", 0)
    project.learned(*RULES)
    path = project.folder / "context/constraints.md"
    path.write_bytes(path.read_bytes() + BY_HAND.encode())
    assert project.learned() == ALL
    return path


def without(data, word):
    return b"".join(line for line in data.splitlines(keepends=True) if word not in line)


@pytest.mark.parametrize("left", [b"", b"\n", b"\xef\xbb\xbf\r\n", b"\xff\xfe", b"\0" * 400])
def test_an_empty_file_is_read_from_its_copy_and_restored(project, page, left):
    whole = page.read_bytes()
    page.write_bytes(left)
    assert [entry.text for entry in pages.load(str(project.folder), ("constraints",))] == ALL
    assert "constraints.md was empty" in str(compact.compact(project.workspace, project.root))
    assert page.read_bytes() == whole


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_cut_anywhere_inside_a_line_is_mended(project, page, newline):
    whole = page.read_text("utf-8")
    data = whole.replace("\n", newline).encode()
    for size in range(len(data)):
        is_whole_lines = disk.decode(data[:size]).rstrip("\r").rpartition("\n")[2] in whole.split("\n")
        padded = data[:size] + b"\0" * 64
        for found in [padded] if is_whole_lines else [data[:size], padded]:
            mended = pages.mended(str(project.folder), "constraints", found)
            assert disk.decode(mended).replace("\r", "") == whole, size


def test_an_edit_above_the_cut_stays(project, page):
    page.write_bytes(page.read_bytes().replace(b"push tags", b"move tags").partition(b"commits")[0])
    assert project.learned() == ["Never move tags.", *ALL[1:]]


def test_deleted_lines_are_set_aside_and_can_be_put_back(project, page):
    page.write_bytes(b"".join(page.read_bytes().splitlines(keepends=True)[:3]))
    assert project.learned(*RULES) == RULES[:1]
    page.write_bytes(page.read_bytes() + (project.folder / "deleted.md").read_bytes())
    assert project.learned() == ALL
    assert project.learned("Never sign commits.") == [*ALL[:2], ALL[3], "Never sign commits."]


@pytest.mark.parametrize(
    ("edit", "left"),
    [
        (lambda data: b"# Constraints\n", []),
        (lambda data: b"# Constraints", []),
        (lambda data: without(data, b"Ask").rstrip(), RULES),
        (lambda data: data.partition(b"\n- Always")[0], RULES[:2]),
        (lambda data: data.replace(b" before a release", b""), [*RULES, "Ask Zoë"]),
        (lambda data: data.rstrip(), ALL),
        (lambda data: data + b"- Ask", [*ALL, "Ask"]),
        (lambda data: data.replace(b"- Never", b"<!--\n- Never").replace(b"- Always", b"-->\n- Always"), ALL[2:]),
    ],
)
def test_what_was_meant_stays(project, page, edit, left):
    page.write_bytes(edit(page.read_bytes()))
    assert project.learned(*RULES) == left


def test_removing_the_file_deletes_its_entries(project, page):
    page.unlink()
    assert project.learned(*RULES) == []
    assert all(text in (project.folder / "deleted.md").read_text("utf-8") for text in ALL)


def test_a_forgotten_entry_is_kept_nowhere(project, page):
    page.write_bytes(b"- The only line\n")
    project.learned()
    (entry,) = pages.load(str(project.folder), ("constraints",))
    compact.forget(project.workspace, project.root, entry.id)
    assert project.learned() == []
    assert not [path for path in project.folder.rglob("*.md") if b"only line" in path.read_bytes()]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_another_encoding_is_named_and_nothing_is_lost(project, page, encoding):
    text, warnings = page.read_text("utf-8"), []
    page.write_text(text, encoding)
    with pytest.raises(UserError, match=r"constraints\.md is not UTF-8"):
        project.learned("Never skip hooks.")
    assert [entry.text for entry in pages.load(str(project.folder), ("constraints",), warnings)] == ALL
    assert "Save it as UTF-8" in warnings[0]
    assert page.read_text(encoding) == text
    page.write_text(text, "utf-8")
    assert project.learned() == [*ALL, "Never skip hooks."]


def test_a_linked_file_is_read_but_never_written(project, page, tmp_path):
    notes = tmp_path / "notes.md"
    notes.write_bytes(before := page.read_bytes())
    page.unlink()
    page.symlink_to(notes)
    assert project.learned() == ALL
    with pytest.raises(UserError, match=r"constraints\.md is reached by a symlink"):
        project.learned("Never skip hooks.")
    assert notes.read_bytes() == before


def test_zeros_inside_a_file_delete_nothing(project, page):
    whole = page.read_bytes()
    page.write_bytes(whole[:30] + b"\0" * 100 + whole[130:])
    with pytest.raises(UserError, match=r"constraints\.md has NUL bytes"):
        project.learned()
    assert [entry.text for entry in pages.load(str(project.folder), ("constraints",), [])] == ALL


@pytest.mark.parametrize("begin", [lambda path: path.unlink(), lambda path: path.write_bytes(b"")])
def test_an_editor_gets_time_to_finish_saving(project, page, monkeypatch, begin):
    edited = without(page.read_bytes(), b"tags") + b"- Just typed\n"
    begin(page)
    monkeypatch.setattr(entry_store.time, "sleep", lambda _: page.write_bytes(edited))
    assert project.learned() == [*ALL[1:], "Just typed"]


def test_a_file_that_cannot_be_read_changes_nothing(project, page):
    aside = page.rename(page.with_name("aside"))
    page.mkdir()
    with pytest.raises(OSError):
        project.learned("Never skip hooks.")
    page.rmdir()
    aside.rename(page)
    assert project.learned() == [*ALL, "Never skip hooks."]


def test_with_no_copy_yet_the_entries_can_be_learned_again(project, page):
    shutil.rmtree(project.folder / "context-copy")
    page.write_bytes(b"")
    assert project.learned(*RULES) == RULES


@pytest.mark.parametrize("opener", ["~~~", "<!-- to do"])
def test_an_unclosed_block_hides_no_entry(project, page, opener):
    page.write_bytes(f"{opener}\n".encode() + page.read_bytes())
    assert project.learned("Never skip hooks.") == [*ALL, "Never skip hooks."]


@pytest.mark.parametrize("typed", ["password=Hunter2Hunter2", "<private>Hunter2Hunter2</private>"])
def test_a_secret_that_the_user_takes_out_is_kept_nowhere(project, page, typed):
    before = page.read_bytes()
    page.write_bytes(before + f"- Staging has {typed}\n".encode())
    project.learned()
    page.write_bytes(before)
    assert project.learned() == ALL
    assert "Staging has" in (project.folder / "deleted.md").read_text("utf-8")
    assert not [path for path in project.folder.rglob("*.md") if b"Hunter2" in path.read_bytes()]
