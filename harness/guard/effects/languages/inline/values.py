"""What is known about a value in a program that is read and never run."""

from __future__ import annotations

from itertools import islice, product

from harness.guard.effects.model import UNKNOWN

from . import Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Iterable, Sequence

    from .nodes import Function

# A program can double a string or a list on every line, so everything that grows has a limit.
MAX_TEXT = 65536
MAX_ITEMS = 1000  # a list that was cut has one more, which is how a loop can tell
MAX_CHOICES = 16
MAX_LEAKS = 256
TOO_MANY_LEAKS = Step("unreadable", (f"prints or runs a value made from over {MAX_LEAKS} files and variables",))


class Closure:
    """One of the program's own functions, with the scopes around its definition."""

    __slots__ = ("function", "scopes")

    def __init__(self, function: Function, scopes: tuple[dict[str, Value], ...]) -> None:
        self.function = function
        self.scopes = scopes

    def unknown_arguments(self) -> list[Value]:
        return [ANY] * len(self.function.parameters)


class Value:
    __slots__ = ("text", "name", "leaks", "items", "fields", "choices", "code")

    def __init__(
        self,
        text: str = UNKNOWN,
        name: str = "",
        leaks: tuple[Step, ...] = (),
        items: list[Value] | None = None,
        fields: dict[str, Value] | None = None,
        choices: Sequence[Value] = (),
        code: Closure | None = None,
    ) -> None:
        self.text = text  # a string, or the path of a path, file or database
        self.name = name  # a library name, "os.path", or a type in angle brackets, "<path>"
        self.leaks = leaks  # the steps that printing or executing this value would be
        self.items = items
        self.fields = fields
        self.choices = choices  # it is one of these, depending on a branch
        self.code = code  # the program's own function


ANY = Value()
NONE = Value(name="<none>")
TRUE = Value(name="<true>")
FALSE = Value(name="<false>")


def leaks_of(values: Iterable[Value]) -> tuple[Step, ...]:
    found = [step for value in values for step in value.leaks]
    leaks = tuple(dict.fromkeys(found) if len(found) > 1 else found)
    return leaks if len(leaks) <= MAX_LEAKS else (*leaks[:MAX_LEAKS], TOO_MANY_LEAKS)


def derived(*values: Value) -> Value:
    """Something unknown that was made from these values."""
    leaks = leaks_of(values)
    return Value(leaks=leaks) if leaks else ANY


def listing(items: list[Value]) -> Value:
    items = items if len(items) <= MAX_ITEMS else [*items[:MAX_ITEMS], ANY]
    return Value(items=items, leaks=leaks_of(items))


def record(fields: dict[str, Value]) -> Value:
    return Value(fields=fields, leaks=leaks_of(fields.values()))


def concat(*parts: Value, between: str = "") -> Value:
    texts = [part.text for part in parts]
    return Value(between.join(texts) if sum(map(len, texts)) <= MAX_TEXT else UNKNOWN, leaks=leaks_of(parts))


def elements(value: Value) -> list[Value]:
    """What a loop over the value sees. An empty list may have been filled in a way that was not followed."""
    if value.choices:
        return [item for choice in value.choices for item in elements(choice)][: MAX_ITEMS + 1]
    if value.fields:
        return [Value(key) for key in islice(value.fields, MAX_ITEMS + 1)]
    return value.items[:] if value.items else [derived(value)]


def either(*values: Value) -> Value:
    distinct = {
        (v.text, v.name, id(v.items), id(v.fields), id(v.code)): v
        for value in values
        for v in value.choices or (value,)
        if v is not NONE
    }
    choices, leaks = list(distinct.values()), leaks_of(values)
    if len(choices) > 1:
        return Value(leaks=leaks, choices=choices if len(choices) <= MAX_CHOICES else ())
    only = choices[0] if choices else NONE
    return only if only.leaks == leaks else Value(only.text, only.name, leaks, only.items, only.fields)


def spread(function: Callable[..., Value], *values: Value) -> Value:
    """Apply the function to each combination of choices. Past the limit, one unknown stands for the rest."""
    for value in values:
        if value.choices:
            combinations = list(islice(product(*(v.choices or (v,) for v in values)), MAX_CHOICES + 1))
            if len(combinations) > MAX_CHOICES:
                combinations[-1] = tuple(derived(v) if v.choices else v for v in values)
            return either(*(function(*combination) for combination in combinations))
    return function(*values)
