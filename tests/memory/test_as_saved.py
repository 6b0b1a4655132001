import pytest

from harness.memory import compact, entry_store
from harness.memory.entries import entries_in
from harness.memory.learn.conflicts import filed_under, replaces, sought_under
from harness.memory.markup import inert
from harness.memory.pages import load


@pytest.mark.parametrize("text", ["👩\u200d🔬 \U0001fae9", "می\u200cخوریم", "Mark it <!-- so --> always"])
def test_an_entry_stays_as_typed(project, text):
    compact.add(project.workspace, project.root, "facts", text)
    assert project.learned() == [text]
    assert inert(text) == text.replace("<", "&lt;")


def test_an_arrow_in_an_entry_closes_no_comment(project):
    (project.folder / "context").mkdir()
    (project.folder / "context/facts.md").write_text("<!-- never closed\n- One\n")
    compact.add(project.workspace, project.root, "facts", "a --> b")
    assert project.learned() == ["One", "a --> b"]


@pytest.mark.parametrize("top", ["# Facts\n", "\ufeff\r\nOur facts \r\n=========\r\n", "Facts\n-----\n"])
def test_a_title_is_no_entry(top):
    assert [entry.text for entry in entries_in("facts", top + "- One\n---\nTwo\n")] == ["One", "Two"]


def test_a_file_named_in_another_case(project):
    (project.folder / "context").mkdir()
    (project.folder / "context/Links.MD").write_text("- One\n")
    compact.add(project.workspace, project.root, "links", "Two")
    assert [entry.text for entry in load(str(project.folder))] == ["One", "Two"]
    assert [path.name for path in (project.folder / "context").iterdir()] == ["Links.MD"]


def test_a_statement_is_compared_only_with_those_that_it_may_replace(project, monkeypatch):
    compared = []
    monkeypatch.setattr(entry_store, "replaces", lambda new, old: compared.append(old) or replaces(new, old))
    learned = project.learned(*(f"Always use tool{n} in part{n}." for n in range(300)), "Never use tool7 in part7.")
    assert len(learned) == 300 and compared == ["Always use tool7 in part7."]


def test_the_index_misses_no_conflict():
    forms = [
        "Use {}",
        "Never use {}",
        "Use {} for tests",
        "Use {}, not npm",
        "Use redis instead of {}",
        "Keep a {} day log",
    ]
    texts = [form.format(word) for form in forms for word in ("npm", "pnpm", "redis", "tabs", "spaces", "7", "30")]
    pairs = [(new, old) for new in texts for old in texts if new != old and replaces(new, old)]
    assert len(pairs) > 50
    assert [pair for pair in pairs if set(sought_under(pair[0])).isdisjoint(filed_under(pair[1]))] == []
