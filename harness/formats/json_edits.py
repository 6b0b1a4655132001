"""Edit a JSON file that belongs to someone else: whatever keeps its value keeps its text."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

from harness import UserError

_SPACE = " \t\r\n"
_GAP = re.compile(r"[ \t\r\n]*")
_STRING = r'"(?:[^"\\]|\\.)*"'


def parse(text: str, name: object) -> dict[str, Any]:
    """The object in `text`; an empty file is an empty object. `name` is what an error calls the file."""
    try:
        value = json.loads(text) if text.strip(_SPACE) else {}
        for token in re.finditer(f"{_STRING}|(NaN|Infinity)", text):  # Python takes these; the client does not
            if token[1]:
                raise json.JSONDecodeError(f"{token[1]} is not a JSON value", text, token.start())
    except json.JSONDecodeError as error:
        error = _explain(error)
        raise UserError(
            f"{name} is not valid JSON: line {error.lineno}, column {error.colno}: {error.msg}. Fix it, then try again."
        ) from None
    if not isinstance(value, dict):
        raise UserError(f"{name} must hold a JSON object, {{...}}. Fix it, then try again.")
    return value


def _explain(error: json.JSONDecodeError) -> json.JSONDecodeError:
    """Name the usual slips, for which Python says only what it expected."""
    before, rest = error.doc[: error.pos].rstrip(_SPACE), error.doc[error.pos :]
    if rest.startswith(("//", "/*", "#")):
        return json.JSONDecodeError("JSON has no comments", error.doc, error.pos)
    if before.endswith(",") and rest.startswith(("}", "]")):
        return json.JSONDecodeError("a trailing comma", error.doc, len(before) - 1)
    return error


def update(text: str, value: dict[str, Any]) -> str:
    """`text`, which must parse, changed to hold `value`. New parts take its indent and line ends."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if not text.strip(_SPACE):
        return text.rstrip(_SPACE) + _Style("  ", newline).dump(value, newline) + newline if value else text
    start, end = text.index("{"), text.rindex("}") + 1
    indent = re.search(r'\n([ \t]+)"', text)
    style = _Style(indent[1] if indent else "  ", newline)
    return text[:start] + style.rewrite(text[start:end], value, newline) + text[end:]


class _Member(NamedTuple):
    """One entry of an object or array, as it was written."""

    lead: str  # the white space before it
    label: str  # `"key": `, or nothing in an array
    text: str
    key: str = ""
    trail: str = ""  # the white space before its comma

    def as_written(self) -> str:
        return self.lead + self.label + self.text + self.trail


def _members(text: str) -> tuple[list[_Member], str]:
    """The entries of a non-empty object or array, and the white space before its closing bracket."""
    decode, members, at = json.JSONDecoder().raw_decode, [], 1

    def skip(position: int) -> int:
        gap = _GAP.match(text, position)
        return gap.end() if gap else position

    while at < len(text):
        label = start = skip(at)
        key = ""
        if text[0] == "{":
            key, colon = decode(text, label)
            start = skip(skip(colon) + 1)
        end = decode(text, start)[1]
        members.append(_Member(text[at:label], text[label:start], text[start:end], key, text[end : skip(end)]))
        at = skip(end) + 1
    return [*members[:-1], members[-1]._replace(trail="")], members[-1].trail


class _Style(NamedTuple):
    indent: str
    newline: str

    def dump(self, value: object, lead: str) -> str:
        """`value` as text, for a place after the white space `lead`: on one line, unless `lead` starts a line."""
        if "\n" not in lead:
            return json.dumps(value, ensure_ascii=False)
        margin = self.newline + lead.rpartition("\n")[2]
        return json.dumps(value, ensure_ascii=False, indent=self.indent).replace("\n", margin)

    def rewrite(self, text: str, new: Any, lead: str) -> str:
        old = json.loads(text)
        if old == new:
            return text
        if not (old and new and isinstance(new, (dict, list)) and type(old) is type(new)):
            return self.dump(new, lead)
        members, tail = _members(text)
        entries = self._object(members, new) if isinstance(new, dict) else self._array(members, new)
        entries[0] = entries[0]._replace(lead=members[0].lead)
        return text[0] + ",".join(entry.as_written() for entry in entries) + tail + text[-1]

    def _object(self, members: list[_Member], new: dict[str, Any]) -> list[_Member]:
        last = {member.key: member for member in members}  # of a repeated key, the last one counts
        kept = [
            member._replace(text=self.rewrite(member.text, new[member.key], member.lead))
            if member is last[member.key]
            else member
            for member in members
            if member.key in new
        ]
        lead = self._next_lead(members)
        added = (key for key in new if key not in last)
        return kept + [_Member(lead, f"{self.dump(key, '')}: ", self.dump(new[key], lead)) for key in added]

    def _array(self, members: list[_Member], new: list[Any]) -> list[_Member]:
        unused: dict[str, list[_Member]] = {}
        for member in members:
            unused.setdefault(repr(json.loads(member.text)), []).append(member)
        lead = self._next_lead(members)
        return [
            unused[repr(item)].pop(0) if unused.get(repr(item)) else _Member(lead, "", self.dump(item, lead))
            for item in new
        ]

    def _next_lead(self, members: list[_Member]) -> str:
        _, newline, margin = members[-1].lead.rpartition("\n")
        return self.newline + margin if newline else " "
