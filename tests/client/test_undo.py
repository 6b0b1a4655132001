from client.driver import drive
from client.test_guard import bash, rules


def test_rm_and_undo(installed):
    results = drive(installed, "dirty", bash("rm notes.txt"), bash("test ! -e notes.txt"), bash("harness undo --yes"))
    assert rules(results) == ["ok"] * 3
    assert installed.path("dirty/notes.txt").read_text() == "unsaved\n"
