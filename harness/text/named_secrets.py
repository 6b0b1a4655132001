"""Secrets that are known by the name that they are given to, as in `password = hunter2`."""

from __future__ import annotations

from harness.text.scanning import REFERENCE, VALUE, looks_random, match_at, places, word_end

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from re import Match

NO_SPAN = (0, 0)
HARMLESS, DOUBTFUL, SECRET = range(3)  # what a name says of its value: `token` in a parser is doubtful
WORDS = (b"pass", b"pwd", b"secret", b"token", b"key", b"auth", b"credential", b"sig")
STRONG = ("password", "passwd", "passphrase", "secret", "apikey", "sshpass")
KINDS_OF_KEY = "api access secret private signing encryption master license account auth client subscription".split()
SUFFIXES = "prod production dev staging test live base value old new b64 base64 data".split()
NOT_SECRETS = (
    b"true false yes no on off null nil none undefined str string text bytes int number bool boolean any required"
    b" optional await new not lambda function flag option argument is to and or for with if in inherit write read"
).split()
BARE = 5  # the group of a value without quotes, after a separator's
MIXED = rb"(?=.*\d)(?=.*[A-Za-z])[^(\[]{6,}$"
SEPARATOR = rb"""(?:\\?["'])?\]?(?:(?:: ?(?:str|string))?[ \t]*(?::=|=>|\?=|=(?![=~])|:(?!:))[ \t]*|>| is |[ \t]+)"""
ASSIGNED = b"(" + SEPARATOR + b")" + VALUE
CALL_OR_INDEX = rb"[!*&@+-]*[A-Za-z_][\w.:?>-]*(?:[(\[<]|!\()"
IDENTIFIER = rb"[!*&]?[A-Za-z_]+\d?(?:\??\.[A-Za-z_]\w*)*[)\]}:!?.]*$|[A-Za-z]+(?:_[A-Za-z]+\d*)+[)\]}]*$"


def named_values(data: bytes, lower: bytes, mask: bytes) -> Iterator[tuple[int, int]]:
    """Values of secret-like names: assignments, JSON and YAML, flags, headers and query strings."""
    strengths: dict[bytes, int] = {}
    for word in [word for word in WORDS if word in lower]:
        done = 0
        for at in places(lower, word):
            if at < done:
                continue
            done = word_end(mask, at, 64)
            name = data[max(mask.rfind(b" ", max(0, at - 64), at) + 1, at - 64) : done]
            if name not in strengths:
                strengths[name] = _strength(name.decode())
            start, end = _value(data, done, name, strengths[name]) if strengths[name] != HARMLESS else NO_SPAN
            if start < end:
                done = end
                yield start, end


def _may_be_assigned(name: bytes, rest: bytes) -> bool:
    """A quick look, which spares prose that only mentions a password."""
    if rest.lstrip(b"\\\"'] \t").startswith((b"=", b":", b">", b"?=")):
        return True
    words = rest.replace(b" is ", b" ", 1).split(None, 1)
    if rest[:1] not in b" \t" or not words or name.lower() == b"pass":
        return False
    return name[:1] == b"-" or not words[0].rstrip(b".,:;)").isalpha()


def _strength(name: str) -> int:
    """HARMLESS, DOUBTFUL or SECRET."""
    before, last = _last_words(name)
    if last.endswith(STRONG) or (last == "key" and before in KINDS_OF_KEY):
        return SECRET
    if last.endswith("token") or last in ("pass", "pwd", "auth", "credential", "credentials"):
        return SECRET if _is_plainly_a_login(name, before, last) else DOUBTFUL
    return DOUBTFUL if _may_be_a_key(name, before, last) else HARMLESS


def _last_words(name: str) -> tuple[str, str]:
    """The last two words of a name in any style, in lower case, before an ending such as `_prod`."""
    from harness.text.words import words_of

    words = words_of(name.rstrip("0123456789_-"))
    while len(words) > 1 and words[-1] in SUFFIXES:
        words.pop()
    before, last = ["", "", *words][-2:]
    return before, last


def _is_plainly_a_login(name: str, before: str, last: str) -> bool:
    is_variable = name.isupper() and name not in ("PWD", "PASS") and last != "auth"
    return is_variable or before in (*KINDS_OF_KEY, "db")


def _may_be_a_key(name: str, before: str, last: str) -> bool:
    if not last.endswith("key"):
        return last == "authorization" or name in ("sig", "X-Amz-Signature", "X-Goog-Signature")
    return "pub" not in before + last and before not in ("cache", "primary") and (name.isupper() or len(last) > 8)


class _Assignment:
    """A secret-like `name`, the `sign` after it, and the value that stands from `start` to `end`."""

    def __init__(self, name: bytes, found: Match[bytes]) -> None:
        self.name = name
        self.sign = found[1].strip(b"\\\"']")
        self.start, self.end = found.span(found.lastindex or 0)
        self.value = found.string[self.start : self.end]
        self.after = found.string[self.end : self.end + 2]
        self.is_quoted = found.lastindex != BARE

    def is_placeholder(self) -> bool:
        value = self.value
        return len(value) < 3 or value.lower().rstrip(b".)") in NOT_SECRETS or bool(match_at(REFERENCE, value))

    def mixes_letters_and_digits(self) -> bool:
        return bool(match_at(MIXED, self.value[:200]))

    def looks_generated(self) -> bool:
        is_prose_or_path = b" " in self.value or self.value[:1] in b"/~."
        return not is_prose_or_path and (self.mixes_letters_and_digits() or looks_random(self.value))

    def is_literal(self) -> bool:
        """Whether the value is given outright, and is no expression, type or prose."""
        if self.sign.strip() not in (b"", b"is"):
            return self.is_quoted or not self._is_code()
        if self.value.startswith(b"-"):
            return False
        return self.name.startswith(b"-") or self.mixes_letters_and_digits() or (self.is_quoted and self.name.isupper())

    def _is_code(self) -> bool:
        if match_at(CALL_OR_INDEX, self.value):
            return True
        is_variable = self.sign == b"=" and self.name.isupper() and self.after[:1] != b","
        if self.name.startswith(b"-") or is_variable or not match_at(IDENTIFIER, self.value):
            return False
        return self._identifier_is_code()

    def _identifier_is_code(self) -> bool:
        value = self.value
        if any(word in value.lower() for word in WORDS) and not value[-1:].isdigit():
            return self.name.upper() != self.name or not value.islower() or not value.isalpha()
        if value.isalnum() and not value.isalpha():  # hunter2
            return False
        return not self._is_plain_word()

    def _is_plain_word(self) -> bool:
        """Whether it is a word that stands as a value: in `name=word`, or at the end of a line of YAML."""
        if not (self.value.isalpha() and (self.value.islower() or self.value.istitle())):
            return False
        if self.sign == b"=":
            return self.after[:1] != b","
        return self.sign.strip() == b":" and (self.after[:1] in b"\r\n\\" or self.after == b" #")


def _value(data: bytes, at: int, name: bytes, strength: int) -> tuple[int, int]:
    """Where the secret after a name stands; NO_SPAN if what follows is code, prose or a placeholder."""
    found = _assignment(data, at, name)
    if not found:
        return NO_SPAN
    if found.sign == b">":
        return _xml_value(found)
    if found.is_placeholder() or (strength != SECRET and not found.looks_generated()) or not found.is_literal():
        return NO_SPAN
    if found.is_quoted:
        return found.start, found.end
    whole = match_at(ASSIGNED, data, at)
    return found.start, found.start + len(data[found.start : whole.end() if whole else found.end].rstrip(b")]}"))


def _assignment(data: bytes, at: int, name: bytes) -> _Assignment | None:
    if not _may_be_assigned(name, data[at : at + 40]) or data.endswith((b"${", b"/etc/"), 0, at - len(name)):
        return None
    if name == b"PASS" and data.startswith((b": Test", b": test"), at):  # a test runner's verdict
        return None
    found = match_at(ASSIGNED, data, at, 300)  # enough to judge by, and it keeps a row of near misses linear
    if found and found.lastindex == BARE and data[found.start(BARE) - 1] in b"\"'":
        found = match_at(ASSIGNED, data, at)  # the closing quote may be further on
    return _Assignment(name, found) if found else None


def _xml_value(found: _Assignment) -> tuple[int, int]:
    value, closing_tag, _ = found.value.partition(b"</")
    return (found.start, found.start + len(value)) if closing_tag and not match_at(REFERENCE, value) else NO_SPAN
