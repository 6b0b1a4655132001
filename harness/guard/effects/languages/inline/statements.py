"""Blocks, branches and loops: the walker's second layer.

Both sides of a branch are walked unless the command line settles it. A loop runs once for each element that is known.
"""

from __future__ import annotations

import ast

from harness.guard.effects.model import UNKNOWN

from . import WILD
from .expressions import CHOSEN, NOT_CHOSEN, Expressions
from .nodes import TOO_LONG
from .values import ANY, FALSE, MAX_ITEMS, Value, derived, either, elements, listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterable

    from .expressions import Scope, Slot
    from .library import Library
    from .nodes import Block, Unreadable

KIND_TESTS = frozenset("isfile isdir exists is_file is_dir isFile isDirectory existsSync".split())


class Arm:
    """One `if` or `elif` whose body may or may not run."""

    def __init__(self, earlier: dict[Slot, tuple[Scope, Value]] | None, narrowed: Scope) -> None:
        self.earlier = earlier  # what was overwritten on the way to its body, as by its test
        self.narrowed = narrowed
        self.overwritten: dict[Slot, tuple[Scope, Value]] = {}
        self.assigned: dict[Slot, Value] = {}


class Statements(Expressions):
    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self.running: list[Any] = []  # the functions that this statement is in
        self.returned: list[Value] = []
        self.too_deep = False

    def run(self, body: Iterable[Any]) -> None:
        for node in body:
            state = self.scopes, self.repeating, self.returned, self.overwritten, self.running
            try:
                self.value(node)
            except RecursionError:  # give up on this statement alone
                self.scopes, self.repeating, self.returned, self.overwritten, self.running = state
                self.too_deep = True  # noted, since there may be no room left here for another call

    def on_Unreadable(self, node: Unreadable) -> None:
        self.library.emit("unreadable", node.cause)

    def on_Block(self, node: Block) -> None:
        outer, self.scopes = self.scopes, ({}, *self.scopes)
        self.run(node.body)
        self.scopes = outer

    def on_withitem(self, node: ast.withitem) -> None:
        self.bind(node.optional_vars, self.value(node.context_expr))

    def on_If(self, node: ast.If) -> None:
        """Walk an `if` with all its `elif`s."""
        arms: list[Arm] = []
        rest = self.take_arm(node, arms)
        while len(rest) == 1 and type(rest[0]) is ast.If:
            if self.repeating:
                self.fuel -= 1
            rest = self.take_arm(rest[0], arms)
        self.run(rest)
        if arms:
            self.join(arms)

    def take_arm(self, node: ast.If, arms: list[Arm]) -> list[Any]:
        """Walk the test and, unless that is settled, the body, which is then undone. Returns what is left to walk."""
        answer = self.value(node.test)
        if answer in (CHOSEN, NOT_CHOSEN) or (answer is FALSE and isinstance(node.test, ast.Constant)):
            return node.body if answer is CHOSEN else node.orelse
        arm = Arm(self.overwritten, self.narrow(node.test))
        self.overwritten = arm.overwritten
        for name, value in arm.narrowed.items():
            self.put(self.holder(name), name, value)
        self.run(node.body)
        for slot, (scope, old) in arm.overwritten.items():
            _, name = slot
            arm.assigned[slot], scope[name] = scope[name], old
        arms.append(arm)
        self.overwritten = {}
        return node.orelse

    def join(self, arms: list[Arm]) -> None:
        """Give each variable every value that it may have after the arms, going from the last to the first.

        An arm that leaves a variable alone adds its old value. After two such arms, a third would add nothing.
        """
        later = self.overwritten or {}  # all that was overwritten after the arm at hand
        fresh = list(later)
        recent: list[Slot] = []
        for arm in reversed(arms):
            for slot in dict.fromkeys([*arm.assigned, *fresh, *recent]):
                _, name = slot
                scope, old = later.get(slot) or arm.overwritten[slot]
                possible = [arm.assigned.get(slot, old), scope[name] if slot in later else old]
                later.setdefault(slot, (scope, scope[name]))
                scope[name] = either(old) if name in arm.narrowed else either(*possible)
            if arm is not arms[0] and arm.earlier is not None:
                later.update(arm.earlier)
                fresh, recent = [*arm.assigned, *arm.earlier], fresh
        self.overwritten = arms[0].earlier
        if self.overwritten is not None:
            for slot, before in later.items():
                self.overwritten.setdefault(slot, before)

    def on_ExceptHandler(self, node: ast.ExceptHandler) -> None:
        self.on_If(ast.If(ast.Constant(...), node.body, []))

    def narrow(self, test: Any) -> Scope:
        """The patterns that pass a test, by variable. A loop that tests each name in a folder does not touch all."""
        if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
            return {name: value for part in test.values for name, value in self.narrow(part).items()}
        pattern = self.pattern_of(test)
        narrowed = {}
        for name in _tested_names(test):
            scope = self.holder(name)
            value = scope.get(name, ANY)
            if value.text.endswith((WILD + "*", "/*", WILD + UNKNOWN)) and WILD in value.text:
                scope[name] = Value(value.text[:-1] + UNKNOWN, value.name)
                if UNKNOWN not in pattern:
                    narrowed[name] = Value(value.text[:-1] + pattern, value.name)
        return narrowed

    def pattern_of(self, test: Any) -> str:
        """The pattern of the names that pass a test of their start or end, such as `*.log`; else UNKNOWN."""
        verb, operands = _method_called(test), getattr(test, "args", [])
        if isinstance(test, ast.Compare) and type(test.ops[0]) is ast.Eq and getattr(test.left, "attr", "") == "suffix":
            verb, operands = "endswith", test.comparators
        affix = self.value(operands[0]).text if operands and isinstance(operands[0], ast.Constant) else UNKNOWN
        return {"endswith": "*" + affix, "startswith": affix + "*"}.get(verb.lower(), UNKNOWN)

    def repeat(self, collection: Value, turn: Callable[[Value], object]) -> None:
        """Take a turn for each element. To stop early hides something only if the turns so far took steps."""
        first, *rest = elements(collection)
        emitted, is_cut = self.library.emitted, len(rest) >= MAX_ITEMS
        turn(first)
        self.repeating += 1
        for item in rest:
            if self.fuel <= 0:
                is_cut = True
                break
            turn(item)
        self.repeating -= 1
        if is_cut and self.library.emitted > emitted:
            self.library.emit("unreadable", TOO_LONG)

    def on_For(self, node: ast.For) -> None:
        def turn(item: Value) -> None:
            self.bind(node.target, item)
            self.run(node.body)

        self.repeat(self.value(node.iter), turn)
        self.run(node.orelse)

    on_AsyncFor = on_For

    def on_ListComp(self, node: Any) -> Value:
        results: list[Value] = []

        def loop(clauses: list[ast.comprehension]) -> None:
            def turn(item: Value) -> None:
                self.bind(clauses[0].target, item)
                for test in clauses[0].ifs:
                    self.value(test)
                    self.scopes[0].update(self.narrow(test))
                loop(clauses[1:])

            if clauses:
                self.repeat(self.value(clauses[0].iter), turn)
            else:
                results.append(derived(self.value(node.value)) if type(node) is ast.DictComp else self.value(node.elt))

        outer, self.scopes = self.scopes, ({}, *self.scopes)
        loop(node.generators)
        self.scopes = outer
        return derived(*results) if type(node) is ast.DictComp else listing(results)

    on_SetComp = on_GeneratorExp = on_DictComp = on_ListComp


def _method_called(node: Any) -> str:
    return str(getattr(getattr(node, "func", None), "attr", ""))


def _tested_names(test: Any) -> list[str]:
    """The variables in a test; none if it only asks whether a path exists or what kind it is."""
    if _method_called(test) in KIND_TESTS:
        return []
    return [node.id for node in ast.walk(test) if isinstance(node, ast.Name)]
