"""Edit a JSON file that belongs to someone else: whatever keeps its value keeps its text, and comments stay."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

from harness import UserError

_SPACE = " \t\r\n"
_GAP = re.compile(r"[ \t\r\n]*")
_STRING = r'"(?:[^"\\]|\\.)*"'
# An unclosed string or comment matches to the end, so that it is scanned only once.
_STRING_OR_COMMENT = re.compile(_STRING + r"?|(//[^\r\n]*|/\*[\s\S]*?\*/)|/\*[\s\S]*")
_STRING_OR_TRAILING_COMMA = re.compile(_STRING + r"?|(,)(?=[ \t\r\n]*[]}])")


class TooComplex(UserError):
    """JSON that a client may well read, but Python cannot. Unlike with invalid JSON, what it sets is unknown."""


def without_comments(text: str) -> str:
    """`text` with spaces in place of its `//` and `/* */` comments, so that every position stays the same."""
    return _STRING_OR_COMMENT.sub(lambda found: re.sub(r"[^\r\n]", " ", found[1]) if found[1] else found[0], text)


def _without_trailing_commas(bare: str) -> str:
    return _STRING_OR_TRAILING_COMMA.sub(lambda found: " " if found[1] else found[0], bare)


def object_in(text: str, name: object, trailing_commas: bool = False) -> dict[str, Any]:
    """The object in JSON with comments; an empty one if `text` is not valid. It may raise `TooComplex`."""
    bare = without_comments(text)
    try:
        return parse(_without_trailing_commas(bare) if trailing_commas else bare, name)
    except TooComplex:
        raise
    except UserError:
        return {}


def parse(text: str, name: object, comments: bool = False) -> dict[str, Any]:
    """The object in `text`; an empty file is an empty object. `name` is what an error calls the file."""
    text = without_comments(text) if comments else text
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
    except (RecursionError, ValueError):  # the second is a number with thousands of digits
        raise TooComplex(
            f"{name} cannot be read: a value is too deeply nested or too long. Fix it, then try again."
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
    bare = without_comments(text)
    if not bare.strip(_SPACE):
        comments = text.rstrip(_SPACE) and text.rstrip(_SPACE) + newline
        return comments + _Style("  ", newline).dump(value, newline) + newline if value else text
    start, end = bare.index("{"), bare.rindex("}") + 1
    indent = re.search(r'\n([ \t]+)"', text)
    style = _Style(indent[1] if indent else "  ", newline)
    return text[:start] + style.rewrite(text[start:end], value, newline) + text[end:]


def _value(text: str) -> Any:
    return json.loads(without_comments(text))


class _Gap(NamedTuple):
    """What stands before an entry or a closing bracket."""

    comments: str  # up to the end of the last one
    space: str

    @classmethod
    def of(cls, text: str) -> _Gap:
        comments = text.rstrip(_SPACE)
        return cls(comments, text[len(comments) :])


class _Member(NamedTuple):
    """One entry of an object or array, as it was written."""

    lead: _Gap
    label: str  # `"key": `, or nothing in an array
    text: str
    key: str = ""
    trail: str = ""  # what stands before its comma
    place: int = -1  # among the entries of the original text; -1 for a new one


def _members(text: str) -> tuple[list[_Member], _Gap]:
    """The entries of an object or array, and what stands before its closing bracket."""
    bare, decode, at = without_comments(text), json.JSONDecoder().raw_decode, 1
    members: list[_Member] = []

    def skip(position: int) -> int:
        gap = _GAP.match(bare, position)
        return gap.end() if gap else position

    if skip(at) == len(text) - 1:
        return [], _Gap.of(text[1:-1])
    while at < len(text):
        label = start = skip(at)
        key = ""
        if text[0] == "{":
            key, colon = decode(bare, label)
            start = skip(skip(colon) + 1)
        end = decode(bare, start)[1]
        lead, trail = _Gap.of(text[at:label]), text[end : skip(end)]
        members.append(_Member(lead, text[label:start], text[start:end], key, trail, len(members)))
        at = skip(end) + 1
    return [*members[:-1], members[-1]._replace(trail="")], _Gap.of(members[-1].trail)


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
        old = _value(text)
        if old == new:
            return text
        has_comments = without_comments(text) != text
        if not (((old and new) or has_comments) and isinstance(new, (dict, list)) and type(old) is type(new)):
            return self.dump(new, lead)
        members, tail = _members(text)
        space = self._next_space(members[-1].lead.space if members else tail.space + self.indent)
        entries = self._object(members, new, space) if isinstance(new, dict) else self._array(members, new, space)
        if entries and members and not entries[0].lead.comments and not members[0].lead.comments:
            entries[0] = entries[0]._replace(lead=members[0].lead)
        return text[0] + self._joined(members, entries, tail) + text[-1]

    def _object(self, members: list[_Member], new: dict[str, Any], space: str) -> list[_Member]:
        last = {member.key: member for member in members}  # of a repeated key, the last one counts
        kept = [
            member._replace(text=self.rewrite(member.text, new[member.key], member.lead.space))
            if member is last[member.key]
            else member
            for member in members
            if member.key in new
        ]
        lead, added = _Gap("", space), (key for key in new if key not in last)
        return kept + [_Member(lead, f"{self.dump(key, '')}: ", self.dump(new[key], space)) for key in added]

    def _array(self, members: list[_Member], new: list[Any], space: str) -> list[_Member]:
        unused: dict[str, list[_Member]] = {}
        for member in members:
            unused.setdefault(repr(_value(member.text)), []).append(member)
        lead = _Gap("", space)
        return [
            unused[repr(item)].pop(0) if unused.get(repr(item)) else _Member(lead, "", self.dump(item, space))
            for item in new
        ]

    def _next_space(self, last: str) -> str:
        _, newline, margin = last.rpartition("\n")
        return self.newline + margin if newline else " "

    def _joined(self, members: list[_Member], entries: list[_Member], tail: _Gap) -> str:
        """The text between the brackets. A comment stays after the entry that it followed, whatever comes or goes."""
        kept = {entry.place for entry in entries}
        comments_after: dict[int, str] = {}  # by the place of a kept entry; -1 is the opening bracket
        previous = -1
        for member in [*members, _Member(tail, "", "", place=len(members))]:
            comments_after[previous] = self._followed(comments_after.get(previous, ""), member.lead.comments)
            if member.place in kept:
                previous = member.place
            else:
                for comment in _comments_in(member.label + member.text + member.trail):
                    comments_after[previous] = self._followed(comments_after[previous], " " + comment)
        written, comments = [], comments_after.pop(-1)
        for entry in entries:
            written.append(self._followed(comments, entry.lead.space + entry.label + entry.text + entry.trail))
            comments = comments_after.pop(entry.place, "")
        return ",".join(written) + self._followed(comments, tail.space + "]")[:-1]

    def _followed(self, comments: str, text: str) -> str:
        """The two together, with a line end between them if `text` would become part of a comment."""
        is_open = bool(text) and not without_comments(comments + "x").endswith("x")
        return comments + (self.newline if is_open and not text.lstrip(" \t").startswith(("\r", "\n")) else "") + text


def _comments_in(text: str) -> list[str]:
    return [found[1] for found in _STRING_OR_COMMENT.finditer(text) if found[1]]
