"""Follows values through a program: into its own functions, and out to the library. The walker's last layer."""

from __future__ import annotations

import ast
import gc

from . import UNKNOWN, Step
from .nodes import TOO_DEEP, TOO_LONG, Function, Store
from .statements import Statements
from .text import member
from .values import ANY, NONE, Value, derived, either, listing, spread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    from .expressions import Scope
    from .library import Library

MAX_DEPTH = 20
EACH = frozenset("forEach map flatMap filter find some every".split())


class Walker(Statements):
    def __init__(self, library: Library, parse: Callable[[str], list[Any]]) -> None:
        super().__init__(library)
        self.parse = parse
        self.walked: set[Any] = set()  # the functions that have been called
        self.acting: set[Any] = set()  # those of them that took steps
        self.put_off: list[tuple[Value, list[Value], Scope, Value]] = []  # calls that were too deep to follow at once

    def scan(self, source: str) -> list[Step]:
        collecting = gc.isenabled()
        gc.disable()  # passes over a growing tree would take as long as all the rest
        try:
            self.run(self.parse(source))
            self.catch_up()
            for function in self.mentioned:  # handed to something that may call it
                if function.code[0] not in self.walked:
                    self.invoke(function, [ANY] * len(function.code[0].parameters), {})
                self.catch_up()
        finally:
            if collecting:
                gc.enable()
        if self.too_deep:
            self.library.emit("unreadable", TOO_DEEP)
        return self.library.steps

    def catch_up(self) -> None:
        while self.put_off:
            self.invoke(*self.put_off.pop())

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
        if node in self.running:
            return ANY
        if again and self.fuel <= 0:
            if node in self.acting:
                self.library.emit("unreadable", TOO_LONG)
            return ANY
        if len(self.running) > MAX_DEPTH:
            self.put_off.append((function, args, named, owner))
            return ANY
        self.walked.add(node)
        emitted = self.library.emitted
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
        if self.library.emitted > emitted:
            self.acting.add(node)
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
        if function.name in ("exec", "eval") and args and args[0].text != UNKNOWN:
            self.evaluate(args[0].text)
        library = self.library
        result = library.call_method(owner, name, args, named) if name else library.call(owner, args, named)
        for callback in (*args, *named.values()):
            if callback.code:  # Node passes an error first, except to listeners
                data = derived(result)
                given = [data] if name in ("on", "once", "get") else [ANY, data]
                self.invoke(callback, given + [ANY] * len(callback.code[0].parameters), {})
        return result

    def evaluate(self, source: str) -> None:
        if self.fuel > 0:
            self.fuel -= len(source)
            self.run(self.parse(source))
        else:
            self.library.emit("unreadable", TOO_LONG)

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
        if name == "find":
            return member(listing(results), UNKNOWN)
        return ANY if name in ("some", "every") else listing(results)
