"""The index is all that the dispatcher knows of programs."""

import pytest

from harness.guard.effects import programs
from harness.guard.effects.model import Write
from harness.guard.effects.programs.index import INDEX
from support.effects import effects


@pytest.mark.parametrize(
    ("command", "writes"),
    [("newtool a --fix", 1), ("newtool -f", 1), ("newtool a", 0), ("newtool --fix-it", 0), ("tool --fix", 0)],
)
def test_any_option_can_give_a_program_a_handler(box, monkeypatch, command, writes):
    monkeypatch.setitem(INDEX, "new_family", " newtool:--fix newtool:-f ")
    for name in ("newtool:--fix", "newtool:-f"):
        monkeypatch.setitem(programs.HANDLERS, name, lambda call: call.write("fixed"))
    assert len([effect for effect in effects(box, command) if isinstance(effect, Write)]) == writes
