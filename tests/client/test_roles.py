from client.driver import converse
from client.test_guard import bash
from support.sessions import saves

PURPOSE = "Find what is wrong with a change"


def test_a_role_is_taken_and_told_again_after_a_compaction(installed):
    first = converse(installed, "feature", "/role reviewer", bash("harness role 'reviewer'"))["first"]["main"]
    assert "The user asked for: reviewer" in first
    assert PURPOSE not in first
    resume = ["--resume", saves(installed, count=1)[0]["session"]]
    converse(installed, "feature", "/compact", flags=resume)
    request = converse(installed, "feature", "Go on.", flags=resume)["first"]["main"]
    assert PURPOSE in request
    assert "The user asked for: reviewer" not in request
    assert PURPOSE not in converse(installed, "feature", "Something else.")["first"]["main"]
    saves(installed, count=5)
