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


def _changed_lines(content: str, change: Callable[[str], str], test: Callable[[str], bool] = lambda line: True) -> str:
    """Each line that passes the test, changed."""
    if UNKNOWN in loaded(content):
        return UNKNOWN
    return "".join([change(line) + "\n" for line in lines_of(content) if test(line)])


def awk(content: str, script: str) -> str:
    """The output of `{print $2}` or `/pattern/ {print $2}`."""
    pattern, _, action = script.strip().rpartition("{")
    verb, _, number = action.replace(" ", "").rstrip(";}").partition("$")
    pattern = pattern.strip() or "//"
    is_search = pattern[0] == pattern[-1] == "/" and pattern.replace("\\/", "").count("/") == 2
    if not is_search or verb != "print" or number not in tuple("123456789"):
        return UNKNOWN

    def field(line: str) -> str:
        fields = [word for word in line.replace("\t", " ").split(" ") if word]
        return "".join(fields[int(number) - 1 : int(number)])

    picked = _changed_lines(content, field, line_test([pattern[1:-1]], "extended"))
    # One word a line is also how a line that `xargs` or `echo` joined is held.
    may_be_joined = number != "1" and all(len(line.split()) < 2 for line in lines_of(content))
    return UNKNOWN if picked and may_be_joined else picked


def cut(content: str, options: Options) -> str:
    """The output for one range of characters or fields."""
    span = _span(options.value("-c -f --fields"))
    if span is None or any(name not in ("-c", "-f", "-d", "--fields", "--delimiter") for name, _ in options.given):
        return UNKNOWN
    if options.has("-c"):
        return _changed_lines(content, lambda line: line[span])
    between = options.value("-d --delimiter") or "\t"
    return _changed_lines(content, lambda line: between.join(line.split(between)[span]) if between in line else line)


def _span(text: str) -> slice | None:
    """What `2`, `2-4`, `2-` or `-4` takes of a list; None for anything else."""
    first, dash, last = text.partition("-")
    if not (first + last).isdecimal() or len(first + last) > 8:
        return None
    if not dash:
        last = first
    return slice(int(first or 1) - 1, int(last) if last else None)


def tr(content: str, deleted: str) -> str:
    """The output of `-d`, with no range, class or escape."""
    if not {*"-[\\\n", UNKNOWN}.isdisjoint(deleted):
        return UNKNOWN
    return _changed_lines(content, lambda line: "".join([character for character in line if character not in deleted]))


def sed(content: str, scripts: list[str], extended: bool) -> str:
    """The output of `s` commands whose replacement is plain text or a group."""
    for script in scripts:
        change = _substitution(script, extended)
        if not change:
            return UNKNOWN
        content = _changed_lines(content, change)
    return content if scripts else UNKNOWN


def _substitution(script: str, extended: bool) -> Callable[[str], str] | None:
    """What one `s` command makes of a line; None if it cannot be followed."""
    verb, *parts = script.split(script[1:2] or "/")
    if verb != "s" or len(parts) != 3 or parts[2] not in ("", "g") or UNKNOWN in script:
        return None
    pattern, replacement, flags = parts
    expression = compiled(pattern, "extended" if extended else "basic")
    if pattern and expression and _is_plain(replacement, expression.groups):
        return lambda line: _replaced(line, expression, replacement, everywhere=bool(flags))
    return None


def _is_plain(replacement: str, groups: int) -> bool:
    """Whether a replacement has nothing special but the numbers of groups that exist."""
    escaped = [piece[:1] for piece in replacement.split("\\")[1:]]
    return "&" not in replacement and all(digit.isdecimal() and 0 < int(digit) <= groups for digit in escaped)


def _replaced(line: str, expression: Pattern[str], replacement: str, everywhere: bool) -> str:
    """The line after an `s` command.

    Unlike Python, sed reads one digit of a group's number, and takes no empty match right after another match.
    """
    start, *groups = replacement.split("\\")
    result, end = "", None
    for match in expression.finditer(line):
        if match.end() != end:
            result += line[end : match.start()] + start
            result += "".join([(match[int(piece[0])] or "") + piece[1:] for piece in groups])
            end = match.end()
        if not everywhere:
            break
    return result + line[end:]
