"""Follows values through a syntax tree and hands each call to the library.

The tree is Python's own. JavaScript is read into the same nodes, plus the three below. Both sides of a branch
are walked unless the command line settles it, and a loop runs once for each element that is known.
"""

from __future__ import annotations

import ast
import gc

from . import UNKNOWN, WILD, Step
from .library import ENVIRONMENTS, MEANINGS, Library, module
from .text import member, operate, sliced
from .values import ANY, FALSE, NONE, TRUE, Value, concat, derived, either, elements, leaks_of, listing, record, spread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterable

    Scope = dict[str, Value]

FUEL = 100_000  # nodes that may be walked again, in later turns of loops and later calls of functions
MAX_DEPTH = 20
STAND_IN = "_uNkNoWn_"  # UNKNOWN, in a spelling that a parser takes both as a name and inside a string
EACH = frozenset("forEach map flatMap filter find some every".split())
KIND_TESTS = frozenset("isfile isdir exists is_file is_dir isFile isDirectory existsSync".split())
# Answers about the command line, which no turn of a loop can change: `if sys.argv[-1] == "publish"`.
CHOSEN, NOT_CHOSEN = Value(name="<true>"), Value(name="<false>")


class Function(ast.expr):
    def __init__(self, parameters: list[Any], body: list[Any]) -> None:
        self.parameters, self.body = parameters, body


class Store(ast.expr):
    """An assignment that declares nothing. In a pattern: a target with a default."""

    def __init__(self, target: Any, value: Any) -> None:
        self.target, self.value = target, value


class Block(ast.expr):
    def __init__(self, body: list[Any]) -> None:
        self.body = body


class Walker:
    """The method `on_X` gives the value of a node of class `X`."""

    def __init__(self, library: Library, parse: Callable[[str], list[Any]]) -> None:
        self.library, self.parse = library, parse
        self.scopes: tuple[Scope, ...] = ({},)
        self.fuel, self.repeating = FUEL, 0
        self.running: list[Any] = []
        self.returned: list[Value] = []
        self.walked: set[Any] = set()
        self.mentioned: list[Value] = []
        self.overwritten: dict[tuple[int, str], tuple[Scope, Value]] | None = None  # within the current branch
        self.handlers = {name[3:]: getattr(self, name) for name in dir(self) if name.startswith("on_")}

    def scan(self, source: str) -> list[Step]:
        collecting = gc.isenabled()
        gc.disable()  # passes over a growing tree would take as long as all the rest
        try:
            self.run(self.parse(source))
            for function in self.mentioned:  # handed to something that may call it
                if function.code[0] not in self.walked:
                    self.invoke(function, [ANY] * len(function.code[0].parameters), {})
        finally:
            if collecting:
                gc.enable()
        return self.library.steps

    def run(self, body: Iterable[Any]) -> None:
        for node in body:
            state = self.scopes, self.repeating, self.returned, self.overwritten, self.running
            try:
                self.value(node)
            except RecursionError:  # give up on this statement alone
                self.scopes, self.repeating, self.returned, self.overwritten, self.running = state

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
            for index, part in enumerate(target.elts):
                if isinstance(part, ast.Starred):
                    self.bind(part.value, sliced(value, Value(str(index)), NONE), declare)
                else:
                    self.bind(part, spread(self.library.item, value, Value(str(index))), declare)
        elif isinstance(target, ast.Dict):
            for key, part in zip(target.keys, target.values):
                self.bind(part, self.library.attribute(value, self.value(key).text), declare)
        elif isinstance(target, (ast.Attribute, ast.Subscript)):
            owner = self.value(target.value)
            name = target.attr if isinstance(target, ast.Attribute) else self.value(target.slice).text
            if owner.fields is not None:
                self.put(owner.fields, name, value)
                owner.leaks = leaks_of([owner, value])
            elif owner.name in ENVIRONMENTS:
                self.library.env[name] = value.text

    def on_Name(self, node: ast.Name) -> Value:
        value = self.holder(node.id).get(node.id) or self.library.known.get(node.id)
        if value and value.code:
            self.mentioned.append(value)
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
        among = isinstance(node.ops[0], (ast.In, ast.NotIn)) and right.items is not None
        sides = [left, *(right.items or [])] if among else [left, right]
        if more or not (among or isinstance(node.ops[0], (ast.Eq, ast.NotEq))):
            return ANY
        if any(UNKNOWN in side.text for side in sides) or not any(side in self.library.arguments for side in sides):
            return ANY
        found = any(side.text == left.text for side in sides[1:])
        return CHOSEN if found == isinstance(node.ops[0], (ast.Eq, ast.In)) else NOT_CHOSEN

    def on_BoolOp(self, node: ast.BoolOp) -> Value:
        values = self.values(node.values)
        decisive = NOT_CHOSEN if type(node.op) is ast.And else CHOSEN
        if decisive in values or all(value in (CHOSEN, NOT_CHOSEN) for value in values):
            return decisive if decisive in values else values[0]
        *earlier, last = [ANY if value in (CHOSEN, NOT_CHOSEN) else value for value in values]
        if type(node.op) is ast.And:
            return last
        for value in earlier:
            if value.text and UNKNOWN not in value.text:
                return value
        # A variable that is not known to be set falls back to the default.
        value = either(*(value for value in earlier if value.name != "<unset>" and value.text), last)
        leaks = leaks_of([*earlier, last])
        return value if leaks == value.leaks else Value(value.text, leaks=leaks)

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

    # Control flow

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
        first, *rest = elements(collection)
        turn(first)
        self.repeating += 1
        for item in rest:
            if self.fuel <= 0:
                break
            turn(item)
        self.repeating -= 1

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

    # The program's own functions

    def on_Function(self, node: Function) -> Value:
        return Value(code=(node, self.scopes))

    def on_Lambda(self, node: Any) -> Value:
        if not hasattr(node, "function"):
            spec = node.args
            plain = spec.posonlyargs + spec.args
            defaults = [None] * (len(plain) - len(spec.defaults)) + spec.defaults + spec.kw_defaults
            parameters: list[Any] = [Store(ast.Name(a.arg), d) for a, d in zip(plain + spec.kwonlyargs, defaults)]
            if spec.vararg:
                parameters.insert(len(plain), ast.Starred(ast.Name(spec.vararg.arg)))
            node.function = Function(parameters, [ast.Return(node.body)] if type(node) is ast.Lambda else node.body)
        return self.on_Function(node.function)

    def on_FunctionDef(self, node: ast.FunctionDef) -> None:
        self.scopes[0][node.name] = function = self.on_Lambda(node)
        if any(isinstance(decorator, ast.Call) for decorator in node.decorator_list):  # @cli.command()
            self.mentioned.append(function)

    on_AsyncFunctionDef = on_FunctionDef

    def on_ClassDef(self, node: ast.ClassDef) -> None:
        fields: Scope = {}
        outer, self.scopes = self.scopes, (fields, *self.scopes)
        self.run(node.body)
        self.scopes = outer
        outer[0][node.name] = Value(name="<class>", fields=fields)

    def on_Return(self, node: ast.Return) -> None:
        self.returned.append(self.value(node.value))

    def on_Yield(self, node: ast.Yield) -> None:
        self.returned.append(listing([self.value(node.value)]))

    def invoke(self, function: Value, args: list[Value], named: Scope, owner: Value = ANY) -> Value:
        node, scopes = function.code
        again = node in self.walked
        if node in self.running or len(self.running) > MAX_DEPTH or (again and self.fuel <= 0):
            return ANY
        self.walked.add(node)
        state = self.scopes, self.returned, self.running, self.repeating
        self.scopes, self.returned, self.running = ({"this": owner}, *scopes), [], [*self.running, node]
        self.repeating += again
        names = [getattr(getattr(parameter, "target", None), "id", "") for parameter in node.parameters]
        rest = iter([owner, *args] if names[:1] in (["self"], ["cls"]) else args)
        for name, parameter in zip(names, node.parameters):
            if isinstance(parameter, ast.Starred):
                self.bind(parameter.value, listing(list(rest)))
            else:
                self.bind(parameter, next(rest, named.get(name, NONE)))
        self.run(node.body)
        result = either(*self.returned)
        self.scopes, self.returned, self.running, self.repeating = state
        return result

    def on_Call(self, node: ast.Call) -> Value:
        name = node.func.attr if isinstance(node.func, ast.Attribute) else ""
        callee = self.value(node.func.value if isinstance(node.func, ast.Attribute) else node.func)
        args = self.values(node.args)
        named: Scope = {}
        for keyword in node.keywords:
            value = self.value(keyword.value)
            named.update({keyword.arg: value} if keyword.arg else value.fields or {})
        return spread(lambda callee, *args: self.call(callee, name, list(args), named), callee, *args)

    def call(self, owner: Value, name: str, args: list[Value], named: Scope) -> Value:
        """Call the method `name` of the owner or, with no name, the owner itself."""
        function = (owner.fields or {}).get(name, ANY) if name else owner
        if function.code:
            return self.invoke(function, args, named, owner)
        if function.name == "<class>":
            instance = Value(fields=dict(function.fields or {}))
            self.call(instance, "constructor" if "constructor" in (instance.fields or ()) else "__init__", args, named)
            return instance
        if function.name == "map" and len(args) == 2:
            owner, name, args = args[1], "map", args[:1]
        if name in EACH and args and (args[0].code or args[0].name[:1].isalpha()):
            return self.each(owner, name, args[0])
        if name == "then" and args:
            return self.call(args[0], "", [owner], {})
        if function.name in ("exec", "eval") and args and args[0].text != UNKNOWN and self.fuel > 0:
            self.fuel -= len(args[0].text)
            self.run(self.parse(args[0].text))
        library = self.library
        result = library.call_method(owner, name, args, named) if name else library.call(owner, args, named)
        for callback in (*args, *named.values()):
            if callback.code:  # Node passes an error first, except to listeners
                data = derived(result)
                given = [data] if name in ("on", "once", "get") else [ANY, data]
                self.invoke(callback, given + [ANY] * len(callback.code[0].parameters), {})
        return result

    def each(self, collection: Value, name: str, callback: Value) -> Value:
        results = []

        def turn(item: Value) -> None:
            result = self.call(callback, "", [item], {})
            if name == "filter" and callback.code and callback.code[0].parameters and callback.code[0].body:
                parameter, last = callback.code[0].parameters[0], callback.code[0].body[-1]
                outer, self.scopes = self.scopes, ({}, *self.scopes)
                self.bind(parameter, item)
                self.scopes[0].update(self.narrow(last.value if isinstance(last, ast.Return) and last.value else last))
                item = self.scopes[0].get(getattr(parameter, "id", ""), item)
                self.scopes = outer
            results.append(item if name in ("filter", "find") else result)

        self.repeat(collection, turn)
        return (
            ANY
            if name in ("some", "every")
            else member(listing(results), UNKNOWN)
            if name == "find"
            else listing(results)
        )
