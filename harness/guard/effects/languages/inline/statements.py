"""Blocks, branches and loops: the walker's second layer.

Both sides of a branch are walked unless the command line settles it. A loop runs once for each element that is known.
"""

from __future__ import annotations

import ast

from . import UNKNOWN, WILD
from .expressions import CHOSEN, NOT_CHOSEN, Expressions
from .nodes import TOO_LONG
from .values import ANY, FALSE, MAX_ITEMS, Value, derived, either, elements, listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterable

    from .expressions import Scope
    from .library import Library
    from .nodes import Block, Unreadable

KIND_TESTS = frozenset("isfile isdir exists is_file is_dir isFile isDirectory existsSync".split())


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
        answer = self.value(node.test)
        if answer in (CHOSEN, NOT_CHOSEN) or (answer is FALSE and isinstance(node.test, ast.Constant)):
            self.run(node.body if answer is CHOSEN else node.orelse)
            return
        outer, before = self.overwritten, {}
        outcomes: list[dict[tuple[int, str], Value]] = []
        narrowed = self.narrow(node.test)
        for body in (node.body, node.orelse):
            changed: dict[tuple[int, str], tuple[Scope, Value]] = {}
            self.overwritten = changed
            for name, value in narrowed.items() if body is node.body else ():
                self.put(self.holder(name), name, value)
            self.run(body)
            outcomes.append({key: scope[key[1]] for key, (scope, _) in changed.items() if key[1] not in narrowed})
            for (_, name), (scope, old) in changed.items():
                scope[name] = old
            before.update(changed)
        self.overwritten = outer
        for key, (scope, old) in before.items():
            self.put(scope, key[1], either(*(outcome.get(key, old) for outcome in outcomes)))

    def on_ExceptHandler(self, node: ast.ExceptHandler) -> None:
        self.on_If(ast.If(ast.Constant(...), node.body, []))

    def narrow(self, test: Any) -> Scope:
        """A loop that tests each name in a folder does not touch all of `*`. Gives the patterns that pass."""
        if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
            return {name: value for part in test.values for name, value in self.narrow(part).items()}
        verb = getattr(getattr(test, "func", None), "attr", "")
        operands = getattr(test, "args", [])
        if isinstance(test, ast.Compare) and type(test.ops[0]) is ast.Eq and getattr(test.left, "attr", "") == "suffix":
            verb, operands = "endswith", test.comparators
        affix = self.value(operands[0]).text if operands and isinstance(operands[0], ast.Constant) else UNKNOWN
        pattern = {"endswith": "*" + affix, "startswith": affix + "*"}.get(verb.lower())
        narrowed = {}
        for node in () if verb in KIND_TESTS else ast.walk(test):
            if isinstance(node, ast.Name):
                scope = self.holder(node.id)
                value = scope.get(node.id, ANY)
                if value.text.endswith((WILD + "*", "/*", WILD + UNKNOWN)) and WILD in value.text:
                    scope[node.id] = Value(value.text[:-1] + UNKNOWN, value.name)
                    if pattern and UNKNOWN not in pattern:
                        narrowed[node.id] = Value(value.text[:-1] + pattern, value.name)
        return narrowed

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
