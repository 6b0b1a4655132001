"""Follows values through a program: into its own functions, and out to the library. The walker's last layer."""

from __future__ import annotations

import ast
import gc

from harness.guard.effects.model import UNKNOWN

from . import Step
from .nodes import TOO_DEEP, TOO_LONG, Function, Store
from .operations import member
from .statements import Statements
from .values import ANY, NONE, Closure, Value, derived, either, listing, spread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    from .expressions import Scope
    from .library import Library

MAX_DEPTH = 20
LOOP_METHODS = frozenset("forEach map flatMap filter find some every".split())


class Walker(Statements):
    def __init__(self, library: Library, parse: Callable[[str], list[Any]]) -> None:
        super().__init__(library)
        self.parse = parse
        self.walked: set[Any] = set()  # the functions that have been called
        self.acting: set[Any] = set()  # those of them that took steps
        self.put_off: list[tuple[Closure, list[Value], Scope, Value]] = []  # calls that were too deep to follow at once

    def scan(self, source: str) -> list[Step]:
        collecting = gc.isenabled()
        gc.disable()  # passes over a growing tree would take as long as all the rest
        try:
            self.run(self.parse(source))
            self.catch_up()
            for closure in self.mentioned:  # handed to something that may call it
                if closure.function not in self.walked:
                    self.invoke(closure, closure.unknown_arguments(), {})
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
        return Value(code=Closure(node, self.scopes))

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
            self.mention(function)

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

    def invoke(self, closure: Closure, args: list[Value], named: Scope, owner: Value = ANY) -> Value:
        """Walk a call of one of the program's own functions, and give what it returns."""
        node = closure.function
        again = node in self.walked
        if node in self.running:
            return ANY
        if again and self.fuel <= 0:
            if node in self.acting:
                self.library.emit("unreadable", TOO_LONG)
            return ANY
        if len(self.running) > MAX_DEPTH:
            self.put_off.append((closure, args, named, owner))
            return ANY
        self.walked.add(node)
        emitted = self.library.emitted
        state = self.scopes, self.returned, self.running, self.repeating
        self.scopes, self.returned, self.running = ({"this": owner}, *closure.scopes), [], [*self.running, node]
        if again:
            self.repeating += 1
        self.bind_parameters(node.parameters, args, named, owner)
        self.run(node.body)
        if self.library.emitted > emitted:
            self.acting.add(node)
        result = either(*self.returned)
        self.scopes, self.returned, self.running, self.repeating = state
        return result

    def bind_parameters(self, parameters: list[Any], args: list[Value], named: Scope, owner: Value) -> None:
        names = [getattr(getattr(parameter, "target", None), "id", "") for parameter in parameters]
        rest = iter([owner, *args] if names[:1] in (["self"], ["cls"]) else args)
        for name, parameter in zip(names, parameters):
            if isinstance(parameter, ast.Starred):
                self.bind(parameter.value, listing(list(rest)))
            else:
                self.bind(parameter, next(rest, named.get(name, NONE)))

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
            return self.invoke(function.code, args, named, owner)
        if function.name == "<class>":
            return self.instantiate(function, args, named)
        if function.name == "map" and len(args) == 2:
            owner, name, args = args[1], "map", args[:1]
        if result := self.pass_to_callback(owner, name, args):
            return result
        if function.name in ("exec", "eval"):
            self.evaluate(args[0].text if args else UNKNOWN)
        return self.call_library(owner, name, args, named)

    def instantiate(self, class_: Value, args: list[Value], named: Scope) -> Value:
        fields = dict(class_.fields or {})
        instance = Value(fields=fields)
        self.call(instance, "constructor" if "constructor" in fields else "__init__", args, named)
        return instance

    def pass_to_callback(self, owner: Value, name: str, args: list[Value]) -> Value | None:
        """The result of a method that hands its owner, or each element of it, to a function; None for any other."""
        if not args:
            return None
        if name in LOOP_METHODS and (args[0].code or args[0].name[:1].isalpha()):
            return self.loop_method(owner, name, args[0])
        return self.call(args[0], "", [owner], {}) if name == "then" else None

    def call_library(self, owner: Value, name: str, args: list[Value], named: Scope) -> Value:
        """Make a call that leaves the program, and then call each of its own functions that was handed over."""
        library = self.library
        result = library.call_method(owner, name, args, named) if name else library.call(owner, args, named)
        for callback in (*args, *named.values()):
            if callback.code:  # Node passes an error first, except to listeners
                data = derived(result)
                given = [data] if name in ("on", "once", "get") else [ANY, data]
                self.invoke(callback.code, given + callback.code.unknown_arguments(), {})
        return result

    def evaluate(self, source: str) -> None:
        if source == UNKNOWN:
            return
        if self.fuel > 0:
            self.fuel -= len(source)
            self.run(self.parse(source))
        else:
            self.library.emit("unreadable", TOO_LONG)

    def loop_method(self, collection: Value, name: str, callback: Value) -> Value:
        """The result of one of LOOP_METHODS, once the callback has had each element."""
        results = []

        def turn(item: Value) -> None:
            result = self.call(callback, "", [item], {})
            if name == "filter" and callback.code:
                item = self.filtered(item, callback.code.function)
            results.append(item if name in ("filter", "find") else result)

        self.repeat(collection, turn)
        if name == "find":
            return member(listing(results), UNKNOWN)
        return ANY if name in ("some", "every") else listing(results)

    def filtered(self, item: Value, test: Function) -> Value:
        """The item, narrowed to what the test lets pass."""
        if not (test.parameters and test.body):
            return item
        parameter, last = test.parameters[0], test.body[-1]
        outer, self.scopes = self.scopes, ({}, *self.scopes)
        self.bind(parameter, item)
        self.scopes[0].update(self.narrow(last.value if isinstance(last, ast.Return) and last.value else last))
        item = self.scopes[0].get(getattr(parameter, "id", ""), item)
        self.scopes = outer
        return item
