"""Describe a program with subcommands as data: a table from the shape of a command to what it does.

A shape is words. Plain words match the leading operands in order; `a|b` gives alternatives, `*` is a wildcard, and
`...` skips any number of operands. A word that starts with a dash is an option that must be given, `--flag=value` one
with that value, and `!--flag` one that must not be. The first shape that fits decides.
An option that is not listed as taking a value may still take one, so the word after it is read both ways.

A meaning is a deed, `(kind, what)`, where `{}` in `what` takes the operands left over; or a function, which gets the
call, its options and those operands; or None, for a command that is harmless.
"""

from __future__ import annotations

from harness.base.patterns import matches
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Dict, List, Tuple, Union

    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.model import ActionKind
    from harness.guard.effects.programs import Handler

    Deed = Tuple[ActionKind, str]
    Meaning = Union[Deed, Callable[[Invocation, Options, List[str]], None], None]
    Table = Dict[str, Meaning]


def tool(module: str, names: str, table: Table, valued: str = "", harmless: str = "", clusters: bool = True) -> Handler:
    """Register programs described by `table`. Any option in `harmless`, such as a dry run, makes a command harmless."""

    def handler(call: Invocation) -> None:
        if not consult(call, table, Options(call.args, valued, clusters=clusters), harmless):
            call.opaque()

    return program(names, module.rpartition(".")[2])(handler)


def consult(call: Invocation, table: Table, options: Options, harmless: str = "") -> bool:
    """Apply the meaning of the first shape that fits; False if none does."""
    if any(_given(options, name) for name in f"--help -help {harmless}".split()) or options.operands[:1] == ["help"]:
        return True
    if options.after_unlisted:
        options = _strictest_reading(table, options)
    shape, rest = _first_fit(table, options)
    if shape is None:
        return False
    meaning = table[shape]
    if meaning is not None:
        call.by = " ".join([call.name, *options.operands[: len(options.operands) - len(rest)]])
        if callable(meaning):
            meaning(call, options, rest)
        else:
            kind, what = meaning
            call.act(kind, naming(what, rest))
    return True


def _first_fit(table: Table, options: Options) -> tuple[str | None, list[str]]:
    """The first shape that fits, or None, and the operands left over."""
    for shape in table:
        words = shape.split()
        rest = _operands_after([word for word in words if word[0] not in "-!"], options.operands)
        if rest is not None and all(_option_fits(options, word) for word in words if word[0] in "-!"):
            return shape, rest
    return None, []


def _notable_meaning(table: Table, options: Options) -> Meaning:
    """What the command means; None if it is harmless, routine or not in the table."""
    shape, _ = _first_fit(table, options)
    return None if shape is None or table[shape] is opaque else table[shape]


def _strictest_reading(table: Table, options: Options) -> Options:
    """The reading in which the command does something of note; the plain one if it does, or if none does."""
    from harness.guard.effects.readings import starting_with

    if _notable_meaning(table, options):
        return options
    for shape, meaning in table.items():
        leading = [word for word in shape.partition("...")[0].split() if word[0] not in "-!"]
        for reading in starting_with(options, leading, _word_fits):
            if meaning and _notable_meaning(table, reading) is meaning:
                return reading
    return options


def naming(what: str, operands: list[str]) -> str:
    return what.replace("{}", " ".join(operands[:4])).strip()


def opaque(call: Invocation, options: Options, rest: list[str]) -> None:
    """The meaning of a routine command that may write files. It keeps later shapes from fitting."""
    call.opaque()


def generates(call: Invocation, options: Options, rest: list[str]) -> None:
    """The meaning of a command whose job is to add or change source files, wherever it sees fit."""
    call.write(".", "touch", tree=True)
    call.opaque()


def prints(what: str) -> Meaning:
    """The meaning of a command whose output is a credential. It stops only where that output is shown or sent."""

    def meaning(call: Invocation, options: Options, rest: list[str]) -> None:
        from harness.guard.effects.values import stream

        call.output = stream([call.source("credential", what)])

    return meaning


def prints_named(call: Invocation, options: Options, rest: list[str]) -> None:
    """The meaning of a command that prints the settings it is asked for, secret or not."""
    from harness.guard.effects.values import stream

    call.output = stream([call.source("variable", name) for name in rest])


def uploads(names: str) -> Meaning:
    """The meaning of a command that sends the files of these options, or else its input."""

    def meaning(call: Invocation, options: Options, rest: list[str]) -> None:
        call.opaque()
        call.send(call.read_all(options.values(names)))

    return meaning


def _operands_after(words: list[str], operands: list[str]) -> list[str] | None:
    """The operands left after these words; None if they do not fit. A stretch after `...` takes its first fit."""
    end = 0
    for index, stretch in enumerate(" ".join(words).split("...")):
        wanted = stretch.split()
        last = len(operands) - len(wanted)
        for start in range(end, (last if index else min(last, 0)) + 1):
            if all(map(_word_fits, wanted, operands[start : start + len(wanted)])):
                end = start + len(wanted)
                break
        else:
            return None
    return operands[end:]


def _word_fits(word: str, operand: str) -> bool:
    choices = word.split("|")
    return any(matches(choice, operand) for choice in choices) if "*" in word else operand in choices


def _option_fits(options: Options, word: str) -> bool:
    return any(_given(options, choice) for choice in word.lstrip("!").split("|")) != word.startswith("!")


def _given(options: Options, option: str) -> bool:
    """Whether `--flag` or `--flag=pattern` is given. `--dry-run=false` and `=none` count as no `--dry-run`."""
    name, equals, pattern = option.partition("=")
    values = [value.lower() for value in options.values(name)]
    return any(matches(pattern.lower(), value) if equals else value not in ("false", "none") for value in values)
