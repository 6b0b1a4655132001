"""The values of names and expressions: the walker's first layer."""

from __future__ import annotations

import ast

from harness.guard.effects.model import UNKNOWN

from . import WILD
from .calls import ENVIRONMENTS, MEANINGS, module
from .nodes import STAND_IN, Store
from .operations import operate, sliced
from .values import ANY, FALSE, NONE, TRUE, Value, concat, derived, either, elements, leaks_of, listing, record, spread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterable

    from .library import Library
    from .values import Closure

    Scope = dict[str, Value]
    Slot = tuple[int, str]  # a variable: the identity of its scope, and its name

FUEL = 100_000  # nodes that may be walked again, in later turns of loops and later calls of functions
# Answers about the command line, which no turn of a loop can change: `if sys.argv[-1] == "publish"`.
CHOSEN, NOT_CHOSEN = Value(name="<true>"), Value(name="<false>")


class Expressions:
    """The method `on_X` gives the value of a node of class `X`."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self.scopes: tuple[Scope, ...] = ({},)
        self.fuel, self.repeating = FUEL, 0
        self.mentioned: list[Closure] = []  # the program's own functions that something may call
        self.overwritten: dict[Slot, tuple[Scope, Value]] | None = None  # within the current branch
        self.handlers = {name[3:]: getattr(self, name) for name in dir(self) if name.startswith("on_")}

    def value(self, node: Any) -> Value:
        if self.repeating:
            self.fuel -= 1
        handler = self.handlers.get(type(node).__name__)
        if handler:
            return handler(node) or ANY
        if node is None:
            return NONE
        for child in ast.iter_child_nodes(node):
            self.value(child)
        return ANY

    def values(self, nodes: Iterable[Any]) -> list[Value]:
        found = []
        for node in nodes:
            found += elements(self.value(node.value)) if type(node) is ast.Starred else [self.value(node)]
        return found

    # Names

    def holder(self, name: str) -> Scope:
        for scope in self.scopes:
            if name in scope:
                return scope
        return self.scopes[-1]

    def put(self, scope: Scope, name: str, value: Value) -> None:
        if self.overwritten is not None:
            self.overwritten.setdefault((id(scope), name), (scope, scope.get(name, NONE)))
        scope[name] = value

    def bind(self, target: Any, value: Value, declare: bool = True) -> None:
        if isinstance(target, ast.Name):
            local = declare and "global " + target.id not in self.scopes[0]
            self.put(self.scopes[0] if local else self.holder(target.id), target.id, value)
        elif isinstance(target, Store):
            self.bind(target.target, self.value(target.value) if value is NONE else value, declare)
        elif isinstance(target, (ast.List, ast.Tuple)):
            self.unpack(target.elts, value, declare)
        elif isinstance(target, ast.Dict):
            for key, part in zip(target.keys, target.values):
                self.bind(part, self.library.attribute(value, self.value(key).text), declare)
        elif isinstance(target, (ast.Attribute, ast.Subscript)):
            self.set_member(target, value)

    def unpack(self, targets: list[Any], value: Value, declare: bool) -> None:
        for index, target in enumerate(targets):
            if isinstance(target, ast.Starred):
                self.bind(target.value, sliced(value, Value(str(index)), NONE), declare)
            else:
                self.bind(target, spread(self.library.item, value, Value(str(index))), declare)

    def set_member(self, target: ast.Attribute | ast.Subscript, value: Value) -> None:
        owner = self.value(target.value)
        name = target.attr if isinstance(target, ast.Attribute) else self.value(target.slice).text
        if owner.fields is not None:
            self.put(owner.fields, name, value)
            owner.leaks = leaks_of([owner, value])
        elif owner.name in ENVIRONMENTS:
            self.library.assigned[name] = value.text

    def mention(self, value: Value) -> None:
        """Note that something may call the value, if it is one of the program's own functions."""
        if value.code:
            self.mentioned.append(value.code)

    def on_Name(self, node: ast.Name) -> Value:
        value = self.holder(node.id).get(node.id) or self.library.known.get(node.id)
        if value:
            self.mention(value)
        return value or (ANY if STAND_IN in node.id else Value(name=node.id))

    def on_Assign(self, node: Any) -> Value:
        value = self.value(node.value)
        for target in getattr(node, "targets", None) or [node.target]:
            self.bind(target, ANY if value in (CHOSEN, NOT_CHOSEN) else value, declare=type(node) is not Store)
        return value

    on_AnnAssign = on_NamedExpr = on_Store = on_Assign

    def on_AugAssign(self, node: ast.AugAssign) -> None:
        self.bind(node.target, self.on_BinOp(ast.BinOp(node.target, node.op, node.value)), declare=False)

    def on_Global(self, node: ast.Global) -> None:
        self.scopes[0].update({"global " + name: ANY for name in node.names})

    on_Nonlocal = on_Global

    def on_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            name = alias.name if alias.asname else alias.name.partition(".")[0]
            self.scopes[0][alias.asname or name] = module(name)

    def on_ImportFrom(self, node: ast.ImportFrom) -> None:
        owner = module("." * node.level + (node.module or ""))
        names = {alias.asname or alias.name: alias.name for alias in node.names}
        if "*" in names:
            names = {
                parts[1]: parts[1] for parts in (name.split(".") for name in MEANINGS) if parts[:-1] == [owner.name]
            }
        self.scopes[0].update({local: self.library.attribute(owner, name) for local, name in names.items()})

    # Expressions

    def on_Constant(self, node: ast.Constant) -> Value:
        value = node.value.decode("latin-1") if isinstance(node.value, bytes) else node.value
        if isinstance(value, str):
            return Value(value.replace(STAND_IN, UNKNOWN).replace(WILD, UNKNOWN))
        if value is None or isinstance(value, bool):
            return NONE if value is None else TRUE if value else FALSE
        return Value(str(value) if isinstance(value, int) and value < 1 << 64 else UNKNOWN, "<number>")

    def on_Expr(self, node: Any) -> Value:
        return self.value(node.value)

    on_Await = on_Index = on_FormattedValue = on_Expr

    def on_JoinedStr(self, node: ast.JoinedStr) -> Value:
        return spread(concat, *self.values(node.values))

    def on_List(self, node: ast.List) -> Value:
        return listing(self.values(node.elts))

    on_Tuple = on_Set = on_List

    def on_Dict(self, node: ast.Dict) -> Value:
        fields: Scope = {}
        for key, part in zip(node.keys, node.values):
            value = self.value(part)
            fields.update({self.value(key).text: value} if key else value.fields or {})
        return record(fields)

    def on_BinOp(self, node: ast.BinOp) -> Value:
        operator = type(node.op).__name__
        return spread(lambda a, b: operate(operator, a, b), self.value(node.left), self.value(node.right))

    def on_UnaryOp(self, node: ast.UnaryOp) -> Value:
        value = self.value(node.operand)
        return Value("-" + value.text, value.name) if type(node.op) is ast.USub and value.name == "<number>" else ANY

    def on_Compare(self, node: ast.Compare) -> Value:
        left, right, *more = self.values([node.left, *node.comparators])
        operator = node.ops[0]
        if more:
            return ANY
        if isinstance(operator, (ast.Eq, ast.NotEq)):
            return self.is_among(left, [right], wanted=isinstance(operator, ast.Eq))
        if isinstance(operator, (ast.In, ast.NotIn)) and right.items is not None:
            return self.is_among(left, right.items, wanted=isinstance(operator, ast.In))
        return ANY

    def is_among(self, value: Value, candidates: list[Value], wanted: bool) -> Value:
        """CHOSEN if the answer is the `wanted` one, else NOT_CHOSEN; ANY unless the command line settles it."""
        sides = [value, *candidates]
        if any(UNKNOWN in side.text for side in sides) or not any(side in self.library.arguments for side in sides):
            return ANY
        found = any(candidate.text == value.text for candidate in candidates)
        return CHOSEN if found == wanted else NOT_CHOSEN

    def on_BoolOp(self, node: ast.BoolOp) -> Value:
        values = self.values(node.values)
        decisive = NOT_CHOSEN if type(node.op) is ast.And else CHOSEN
        if decisive in values:
            return decisive
        if all(value in (CHOSEN, NOT_CHOSEN) for value in values):
            return values[0]
        *earlier, last = [ANY if value in (CHOSEN, NOT_CHOSEN) else value for value in values]
        return last if type(node.op) is ast.And else _first_true(earlier, last)

    def on_IfExp(self, node: ast.IfExp) -> Value:
        self.value(node.test)
        return either(self.value(node.body), self.value(node.orelse))

    def on_Attribute(self, node: ast.Attribute) -> Value:
        return spread(lambda owner: self.library.attribute(owner, node.attr), self.value(node.value))

    def on_Subscript(self, node: Any) -> Value:
        owner, key = self.value(node.value), node.slice
        if isinstance(key, ast.Slice):
            return derived(owner) if key.step else sliced(owner, self.value(key.lower), self.value(key.upper))
        return spread(self.library.item, owner, self.value(key))


def _first_true(earlier: list[Value], last: Value) -> Value:
    """The value of `a or b`. A variable that is not known to be set falls back to the default."""
    for value in earlier:
        if value.text and UNKNOWN not in value.text:
            return value
    value = either(*(value for value in earlier if value.name != "<unset>" and value.text), last)
    leaks = leaks_of([*earlier, last])
    return value if leaks == value.leaks else Value(value.text, leaks=leaks)
