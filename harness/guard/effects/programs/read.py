"""The builtins that set variables from their input: `read` and its kin."""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.values import Stream, each_line, holds_settings, one_word_a_line, sources_of, stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

VALUED = "-a -d -i -n -N -p -u"


@program("read mapfile readarray getopts let")
def read(call: Invocation) -> None:
    """Set each variable to stand for its field of every line of the input."""
    options = Options(call.args, valued=f"{VALUED} -t" if call.name == "read" else VALUED)
    names = [name.partition("=")[0].strip("+- ") for name in options.operands + options.values("-a")] or ["REPLY"]
    lines, separator = _input_lines(call), call.env.get("IFS", "")[:1] or None
    fills_array = call.name in ("mapfile", "readarray") or options.has("-a")
    for index, name in enumerate(names):
        value = lines if len(names) == 1 else _field(lines, separator, index, len(names))
        if options.has("-A"):  # zsh's -a
            call.shell.scope[name] = _words(value, separator)
        else:
            call.shell.scope[name] = [value] if fills_array else value
    call.output = ""


def _input_lines(call: Invocation) -> str:
    """The one line of the input, or a stream that stands for each of several."""
    given = UNKNOWN if call.stdin is None or call.name in ("getopts", "let") else call.stdin
    if isinstance(given, Stream) or "\n" in given.strip():
        return stream(sources_of(given), lambda: given)
    return given.strip()


def _field(lines: str, separator: str | None, index: int, count: int) -> str:
    """One of the `count` fields of each line. The last one takes the rest of its line."""
    field = each_line(lines, lambda line: [*line.split(separator, count - 1)[index:], ""][0])
    if index == 0 and separator == "=" and isinstance(field, Stream) and holds_settings(field):
        return stream(load=field.load)  # a setting's name, without its value
    return field


def _words(line: str, separator: str | None) -> list[str]:
    return [one_word_a_line(line)] if isinstance(line, Stream) else line.split(separator)
