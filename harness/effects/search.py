"""Which lines a `grep` lets through."""

from __future__ import annotations

from harness.effects.model import GAP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.effects.model import LineTest

SPECIAL = frozenset(".*[]^$\\+?(){}")
POSIX_CLASSES = {"space": r"\s", "blank": r" \t", "digit": r"\d", "alpha": "a-zA-Z", "alnum": "a-zA-Z0-9"}


def line_test(patterns: list[str], syntax: str, ignore_case: bool = False, invert: bool = False) -> LineTest:
    """`syntax` is fixed, basic or extended. A pattern that cannot be understood lets everything through."""

    def test(line: str) -> bool:
        found = False
        for pattern in patterns:
            expression = _extended(pattern) if syntax == "basic" else pattern
            if GAP in expression:
                return True
            if syntax == "fixed" or SPECIAL.isdisjoint(expression):  # most searches, and no need to import `re`
                words = [expression] if syntax == "fixed" else expression.split("|")
                found = any(word.lower() in line.lower() if ignore_case else word in line for word in words)
            else:
                import re
                import warnings

                for name, members in POSIX_CLASSES.items():
                    expression = expression.replace(f"[:{name}:]", members)
                expression = expression.replace(r"\<", r"\b").replace(r"\>", r"\b")
                try:
                    with warnings.catch_warnings():
                        warnings.simplefilter("ignore")
                        found = bool(re.search(expression, line, re.MULTILINE | re.IGNORECASE * ignore_case))
                except re.error:
                    return True
            if found:
                break
        return found != invert

    return test


def _extended(basic: str) -> str:
    """In a basic expression these characters are special with a backslash, and plain without."""
    for special in "|+?(){}":
        basic = special.join([piece.replace(special, "\\" + special) for piece in basic.split("\\" + special)])
    return basic
