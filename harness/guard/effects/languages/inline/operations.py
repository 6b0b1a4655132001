"""Operations on strings, paths and collections. None of them is a step."""

from __future__ import annotations

import posixpath
import re
from itertools import islice

from harness.guard.effects.model import UNKNOWN

from . import WILD
from .values import ANY, MAX_ITEMS, MAX_TEXT, NONE, Value, concat, derived, elements, leaks_of, listing

PERCENT = re.compile(r"%(?:\((\w*)\))?[-#+ .\d]{0,9}([a-z%])")
BRACES = re.compile(r"\{\{|\}\}|\{(\w*)([^{}\w][^{}]*)?\}")
# Methods whose result tells about the content without giving it away.
OPAQUE = frozenset(
    "keys length size count find index rfind indexOf lastIndexOf findIndex startswith endswith startsWith endsWith "
    "includes has hasOwnProperty test some every isdigit hexdigest digest status status_code ok sections closed".split()
)
UNCHANGED = frozenset("toString decode encode as_posix copy sort reverse catch finally".split())


def path(*parts: str) -> Value:
    return Value(posixpath.join(*parts or ".") if sum(map(len, parts)) <= MAX_TEXT else UNKNOWN, "<path>")


def tidy(text: str) -> str:
    """Normalise a path, unless `..` might swallow a stretch that is not known."""
    return text if UNKNOWN in text or WILD in text else posixpath.normpath(text)


def parent(text: str) -> str:
    head, tail = posixpath.split(text.rstrip("/") or text)
    if not head and UNKNOWN in tail:
        return UNKNOWN
    return head.replace(WILD, "") if "*" not in head and head else head or "."


def basename(text: str) -> str:
    tail = posixpath.basename(text.rstrip("/"))
    return WILD + tail if WILD in text and WILD not in tail else tail


def member(owner: Value, key: str) -> Value:
    """`owner[key]`."""
    if owner.fields and key in owner.fields:
        return owner.fields[key]
    if owner.items is not None and (index := number(key)) is not None:
        if -len(owner.items) <= index < len(owner.items):
            return owner.items[index]
        return derived(owner) if owner.leaks else NONE
    return derived(owner)


def number(text: str) -> int | None:
    return int(text) if len(text) < 9 and (text[1:] if text.startswith("-") else text).isdecimal() else None


def sliced(owner: Value, start: Value, stop: Value) -> Value:
    if any(bound is not NONE and number(bound.text) is None for bound in (start, stop)):
        return derived(owner)
    span = slice(number(start.text), number(stop.text))
    if owner.items is not None:
        return listing(owner.items[span])
    return derived(owner) if UNKNOWN in owner.text or WILD in owner.text else Value(owner.text[span], "", owner.leaks)


def fill(pattern: re.Pattern[str], template: Value, args: list[Value], named: dict[str, Value]) -> Value:
    """`%` and `str.format`."""
    parts, rest, end = [], iter(args), 0
    for match in pattern.finditer(template.text):
        key = match[1]
        if match[0] in ("%%", "{{", "}}"):
            value = Value(match[0][0])
        else:
            value = member(Value(items=args, fields=named), key) if key else next(rest, ANY)
        parts += [Value(template.text[end : match.start()]), value if match[2] in (None, *"sd%") else derived(value)]
        end = match.end()
    return concat(*parts, Value(template.text[end:], leaks=template.leaks))


def operate(operator: str, left: Value, right: Value) -> Value:
    if operator == "Add":
        return _added(left, right)
    if operator == "Div" and left.name != "<number>" != right.name:
        return path(left.text, right.text)
    if operator == "Mod" and left.text != UNKNOWN and left.name != "<number>":
        return fill(PERCENT, left, right.items or [right], right.fields or {})
    return derived(left, right) if operator in ("Mod", "BitOr") else ANY


def _added(left: Value, right: Value) -> Value:
    if left.items is not None:
        return listing(left.items + elements(right))
    return derived(left, right) if left.name == right.name == "<number>" else concat(left, right)


def pairs(owner: Value) -> Value:
    fields = owner.fields or {UNKNOWN: derived(owner)}
    return listing([listing([Value(key), value]) for key, value in islice(fields.items(), MAX_ITEMS + 1)])


def method(owner: Value, name: str, args: list[Value], named: dict[str, Value]) -> Value:
    """The result of a method of a string, list or dictionary."""
    if name == "keys" and owner.fields:
        return listing(elements(owner))
    if name in OPAQUE:
        return ANY
    if name in UNCHANGED:
        return owner
    if name == "format":
        return fill(BRACES, owner, args, named)
    return _collection_method(owner, name, args) or _string_method(owner, name, args) or derived(owner)


def _collection_method(owner: Value, name: str, args: list[Value]) -> Value | None:
    first, second = [*args, NONE, NONE][:2]
    if name in ("append", "push", "add", "extend") and owner.items is not None:
        owner.items += (elements(first) if name == "extend" else args)[: max(0, MAX_ITEMS + 1 - len(owner.items))]
        owner.leaks = leaks_of([owner, *args])
        return NONE
    if name == "items":
        return pairs(owner)
    if name == "values" and owner.fields:
        return listing(list(islice(owner.fields.values(), MAX_ITEMS + 1)))
    if name == "get":
        return member(owner, first.text)
    return sliced(owner, first, second) if name == "slice" else None


def _string_method(owner: Value, name: str, args: list[Value]) -> Value | None:
    first, second = [*args, NONE, NONE][:2]
    if name == "join":  # of the list in JavaScript, and of the glue in Python
        return _joined(owner, first)
    if name in ("strip", "rstrip", "lstrip", "trim") and owner.text != UNKNOWN:
        return Value(getattr(owner.text, name.replace("trim", "strip"))(first.text if args else None), "", owner.leaks)
    if name in ("replace", "replaceAll"):
        return _replaced(owner, first.text, second.text)
    if name in ("split", "splitlines", "partition"):
        return _split(owner, name, first.text if args else None)
    return None


def _joined(owner: Value, argument: Value) -> Value:
    items, glue = (owner, argument) if owner.items is not None else (argument, owner)
    if items.items and len(glue.text) < 99 and not any(WILD in item.text for item in items.items):
        return concat(*items.items, between=glue.text)
    return derived(owner, argument)


def _replaced(owner: Value, old: str, new: str) -> Value | None:
    if UNKNOWN in owner.text or UNKNOWN in old or len(new) >= 999:
        return None
    return concat(Value(owner.text.replace(old, new, 99), leaks=owner.leaks))


def _split(owner: Value, name: str, separator: str | None) -> Value | None:
    if separator is None and name == "splitlines":
        separator = "\n"
    is_known = UNKNOWN not in owner.text + (separator or "")
    if name != "partition" and is_known and separator != "":
        return listing([Value(word, "", owner.leaks) for word in owner.text.split(separator, MAX_ITEMS)])
    if name != "splitlines" and separator == "=":  # the name in NAME=value is no secret
        return listing([ANY, derived(owner)])
    return None
