"""Other readings of a command line, in which an option that we do not know takes the next word as its value."""

from __future__ import annotations

from harness.guard.effects.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

# These take no value in any tool that does not list them as taking one.
SWITCHES = frozenset(
    "--debug --verbose --quiet --silent --yes --force --json --all --global --offline --insecure --recursive"
    " --non-interactive".split()
)
# After an option, these are the subcommand and not its value: `helm --wait template install`.
VERBS = frozenset(
    "get list ls show describe view info inspect status log logs tail search diff plan template lint explain help run"
    " exec create add put set".split()
)


def possible_values(options: Options, switches: str = "") -> set[int]:
    """The places of the operands that may be the value of the option before them."""
    known = SWITCHES.union(switches.split())
    return {
        place
        for place, option in options.after_unlisted.items()
        if option not in known and not option.startswith(("--no-", "-no-")) and options.operands[place] not in VERBS
    }


def starting_with(options: Options, words: list[str], fits: Callable[[str, str], bool]) -> Iterator[Options]:
    """The other readings whose operands start with these words."""
    operands, values = options.operands, possible_values(options)

    def ways(wanted: list[str], place: int, dropped: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
        if not wanted:
            yield dropped
            return
        if place < len(operands) and fits(wanted[0], operands[place]):
            yield from ways(wanted[1:], place + 1, dropped)
        if place in values:
            yield from ways(wanted, place + 1, (*dropped, place))

    for dropped in filter(None, ways(words, 0, ())):
        reading = Options([])
        reading.given = options.given
        reading.operands = [operand for place, operand in enumerate(operands) if place not in dropped]
        reading.dashes = None if options.dashes is None else options.dashes - len(dropped)
        yield reading


def with_later_command(options: Options, valued: str, is_command: Callable[[str], object], switches: str) -> Options:
    """The first reading of leading options that ends at a command; `options` itself if there is none."""
    reading = options
    while not (reading.operands and is_command(reading.operands[0])):
        if not possible_values(reading, switches):
            return options
        given = reading.given
        reading = Options(reading.operands[1:], valued, ordered=True)
        reading.given[:0] = given
    return reading
