"""A script's timer can strike between any two steps of a scope."""

import itertools
import sys

from harness.guard.effects.scope import Scope
from harness.guard.effects.script_walk import TooSlow


def test_a_frame_is_undone_wherever_its_walk_was_cut():
    for cut in itertools.count():
        scope, steps = Scope(), itertools.count()
        scope["old"] = "outer"
        before = dict(scope.table)

        def trace(frame, event, argument, steps=steps, cut=cut):
            if event == "line" and next(steps) == cut:
                raise TooSlow
            return trace

        earlier = sys.gettrace()
        try:
            sys.settrace(trace)
            scope.enter()
            scope.update({"new": "inner", "old": "inner"})
            scope.leave()
            break
        except TooSlow:
            pass
        finally:
            sys.settrace(earlier)
        while len(scope.frames) > 1:
            scope.leave()
        assert scope.table == before, cut
    assert cut > 10
