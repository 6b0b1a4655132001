"""What the simplest uses of awk, cut, sed and tr make of a listing. A use that cannot be followed gives UNKNOWN."""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.search import compiled, line_test
from harness.guard.effects.values import lines_of, loaded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from re import Pattern

    from harness.guard.effects.options import Options


def _each(content: str, change: Callable[[str], str], test: Callable[[str], bool] = lambda line: True) -> str:
    return (
        UNKNOWN
        if UNKNOWN in loaded(content)
        else "".join([change(line) + "\n" for line in lines_of(content) if test(line)])
    )


def awk(content: str, script: str) -> str:
    """`{print $2}` or `/pattern/ {print $2}`."""
    pattern, _, action = script.strip().rpartition("{")
    verb, _, number = action.replace(" ", "").rstrip(";}").partition("$")
    pattern = pattern.strip() or "//"
    is_search = pattern[0] == pattern[-1] == "/" and pattern.replace("\\/", "").count("/") == 2
    if not is_search or verb != "print" or len(number) != 1 or number not in "123456789":
        return UNKNOWN

    def field(line: str) -> str:
        return "".join([each for each in line.replace("\t", " ").split(" ") if each][int(number) - 1 : int(number)])

    picked = _each(content, field, line_test([pattern[1:-1]], "extended"))
    # One word a line is also how a line that `xargs` or `echo` joined is held.
    may_be_joined = number != "1" and all(len(line.split()) < 2 for line in lines_of(content))
    return UNKNOWN if picked and may_be_joined else picked


def cut(content: str, options: Options) -> str:
    """One range of characters or fields."""
    first, dash, last = options.value("-c -f --fields").partition("-")
    is_plain = all(name in ("-c", "-f", "-d", "--fields", "--delimiter") for name, _ in options.given)
    if not is_plain or not (first + last).isdecimal() or len(first + last) > 8:
        return UNKNOWN
    span = slice(int(first or 1) - 1, int(last) if last else None if dash else int(first))
    if options.has("-c"):
        return _each(content, lambda line: line[span])
    between = options.value("-d --delimiter") or "\t"
    return _each(content, lambda line: between.join(line.split(between)[span]) if between in line else line)


def tr(content: str, deleted: str) -> str:
    """`-d`, with no range, class or escape."""
    if not {*"-[\\\n", UNKNOWN}.isdisjoint(deleted):
        return UNKNOWN
    return _each(content, lambda line: "".join([each for each in line if each not in deleted]))


def sed(content: str, scripts: list[str], extended: bool) -> str:
    """`s` commands whose replacement is plain text or a group."""
    for script in scripts:
        verb, *parts = script.split(script[1:2] or "/")
        if verb != "s" or len(parts) != 3 or parts[2] not in ("", "g") or UNKNOWN in script:
            return UNKNOWN
        pattern, replacement, flags = parts
        expression = compiled(pattern, "extended" if extended else "basic")
        groups = [piece[:1] for piece in replacement.split("\\")[1:]]
        if not pattern or not expression or "&" in replacement:
            return UNKNOWN
        if not all(each.isdecimal() and 0 < int(each) <= expression.groups for each in groups):
            return UNKNOWN
        content = _each(content, lambda line: _replaced(line, expression, replacement, bool(flags)))  # noqa: B023
    return content if scripts else UNKNOWN


def _replaced(line: str, expression: Pattern[str], replacement: str, everywhere: bool) -> str:
    """Unlike Python, sed reads one digit of a group's number, and takes no empty match right after another match."""
    start, *groups = replacement.split("\\")
    result, end = "", None
    for match in expression.finditer(line):
        if match.end() != end:
            result += line[end : match.start()] + start
            result += "".join([(match[int(each[0])] or "") + each[1:] for each in groups])
            end = match.end()
        if not everywhere:
            break
    return result + line[end:]
