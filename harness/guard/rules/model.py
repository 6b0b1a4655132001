"""A rule is one record, and what it finds is another."""

from __future__ import annotations

from harness.guard.effects.model import Delete, Write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Iterable, List, Tuple, Union

    from harness.guard.effects.model import Effect
    from harness.workspace import Workspace

    Check = Callable[[List[Effect], Workspace], Iterable["Finding"]]
    # A command, judged in the sandbox's `feature` repository; or a place, a command, a set-up and an agent type.
    Example = Union[str, Tuple[str, ...]]

PASS, ASK, DENY = "pass", "ask", "deny"
OVERWRITING = ("replace", "edit")  # the ways of writing that lose what the file held


class Finding:
    """`what` follows "`command` would". `verdict` and `instead` are set where they differ from the rule's.

    A finding whose verdict is PASS is only logged. A `unliftable` one holds whatever is granted or configured.
    """

    rule: Rule
    in_place_of: Rule | None = None  # the rule that could not decide, and whose grants therefore lift this too

    def __init__(
        self, effect: Effect, what: str, verdict: str = "", instead: str = "", unliftable: bool = False
    ) -> None:
        self.unliftable = unliftable
        self.effect = effect
        self.what = what
        self.verdict = verdict
        self.instead = instead


class Rule:
    """One rule. `check` gets all of a call's effects, in order. The tests judge every example in `stops` and `passes`.

    `name` is the readable twin of an `id` such as R06. A rule whose id is readable has that as its name.
    """

    def __init__(
        self,
        id: str,
        subject: str,
        verdict: str,
        check: Check,
        why: str,
        instead: str = "",
        stops: tuple[Example, ...] = (),
        passes: tuple[Example, ...] = (),
        note: str = "",
        name: str = "",
    ) -> None:
        self.id = id
        self.name = name or id
        self.subject = subject
        self.verdict = verdict
        self.check = check
        self.why = why
        self.instead = instead
        self.stops = stops
        self.passes = passes
        self.note = note  # for the manual's table


def actions(*kinds: str) -> Check:
    """The check of a rule that stops every action of these kinds."""

    def check(effects: list[Effect], workspace: Workspace) -> list[Finding]:
        return [Finding(effect, getattr(effect, "what", "")) for effect in effects if effect.kind in kinds]

    return check


def changes(effects: list[Effect]) -> list[tuple[Write | Delete, str]]:
    """The effects that change a file, each with a verb for it."""
    return [
        (effect, "write" if isinstance(effect, Write) else "move" if effect.moved_to else "delete")
        for effect in effects
        if isinstance(effect, (Write, Delete))
    ]
