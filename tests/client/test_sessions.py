from client.driver import converse
from client.test_guard import bash
from support.sessions import saves


def test_a_full_context_is_saved_and_handed_back_after_compaction(installed):
    full = [{**bash(command), "tokens": 820_000} for command in ("true", "sleep 0.3", "harness session save mine")]
    converse(installed, "feature", "Port the basket to euros.", *full)
    found = saves(installed, count=3)
    assert sorted(save["reason"] for save in found) == ["80%", "end", "manual"]
    (session,) = {save["session"] for save in found}
    converse(installed, "feature", "/compact", flags=["--resume", session])
    request = converse(installed, "feature", "Go on.", flags=["--resume", session])["first"]["main"]
    assert "(compaction)\nGoal: Port the basket to euros." in request
    other = converse(installed, "feature", "Something else.")["first"]["main"]
    assert "Unfinished session from" in other
    assert "# Hand-over" not in other
    saves(installed, count=7)
