"""Shell patterns (`*`, `?`, `[a-z]`), without `fnmatch`: that would import `re` on the per-call path."""

from __future__ import annotations

CLASSES = {"alpha": "a-zA-Z", "digit": "0-9", "alnum": "a-zA-Z0-9", "upper": "A-Z", "lower": "a-z", "space": " \t\n"}


def escape(text: str) -> str:
    for special in "\\*?[":
        text = text.replace(special, "\\" + special)
    return text


def is_wild(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern or "[" in pattern


def before_wildcards(pattern: str) -> str:
    for wildcard in "*?[":
        pattern = pattern.partition(wildcard)[0]
    return pattern


def matches(pattern: str, text: str) -> bool:
    """Whether all of `text` fits. `*` takes slashes too, as in `case` and `find -path`."""
    if pattern[:1] == "*" and not is_wild(pattern[1:]) and "\\" not in pattern:  # `*.py`, on every file of a tree
        return text.endswith(pattern[1:])
    at = index = 0
    star, star_index = -1, 0
    while index < len(text):
        if pattern.startswith("*", at):
            at = star = at + 1
            star_index = index
            continue
        after = _step(pattern, at, text[index])
        if after:
            at, index = after, index + 1
        elif star >= 0:  # only the latest star is ever retried, which keeps this from going exponential
            star_index += 1
            at, index = star, star_index
        else:
            return False
    return not pattern[at:].strip("*")


def _step(pattern: str, at: int, character: str) -> int:
    """Where the pattern goes on if its element at `at` takes `character`; else 0."""
    element = pattern[at : at + 1]
    if element == "\\" and at + 1 < len(pattern):
        return at + 2 if pattern[at + 1] == character else 0
    if element == "[":
        end = end_of_set(pattern, at)
        if end > 0:
            negated = pattern[at + 1] in "!^"
            start = at + (2 if negated else 1)
            return end + 1 if _in_set(pattern[start:end], character) != negated else 0
    return at + 1 if element in ("?", character) else 0


def end_of_set(pattern: str, at: int) -> int:
    """Where the `]` stands that closes the `[` at `at`, past those of classes such as `[:alpha:]`; else -1."""
    start = at + (2 if pattern.startswith(("!", "^"), at + 1) else 1)
    end = pattern.find("]", start + 1)
    while end > 0 and pattern[end - 1] == ":" and "[:" in pattern[start:end]:
        end = pattern.find("]", end + 1)
    return end


def _in_set(members: str, character: str) -> bool:
    for name, ranges in CLASSES.items():
        members = members.replace(f"[:{name}:]", ranges)
    index = 0
    while index < len(members):
        last = index + 2 if members[index + 1 : index + 2] == "-" and index + 2 < len(members) else index
        if members[index] <= character <= members[last]:
            return True
        index = last + 1
    return False
