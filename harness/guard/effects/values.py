"""The text that flows through words, variables and pipes. A plain string is known, but for any UNKNOWN in it."""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN, Read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

MAX_LENGTH = 1 << 23


class Matched(str):
    """A path that came from a wildcard."""


class Stream(str):
    """Text that is not known yet.

    `sources` are the reads it came from. `load` works it out, and is called only if a verdict needs it: listing what
    `find` would print is wasted on `wc`, but not on `xargs rm`. Its answer may hold more lines than the real text.
    """

    sources: tuple[Read, ...]
    load: Callable[[], str] | None


class Captured(Stream):
    """What `$(…)` gives. Unlike the item of a loop it may be empty, and the word around it is then still used."""


def stream(
    sources: Sequence[Read] = (),
    load: Callable[[], str] | None = None,
    text: str = UNKNOWN,
    kind: type[Stream] = Stream,
) -> Stream:
    value = kind(text)
    value.sources = tuple(sources)
    value.load = load
    return value


def sources_of(value: str | None) -> tuple[Read, ...]:
    return value.sources if isinstance(value, Stream) else ()


def holds_settings(value: str) -> bool:
    """Whether its secrets all stand after a `=`, unlike those of a key file."""
    from harness.workspace.secrets import is_env_file

    return all(read.origin == "environment" or is_env_file(read.subject) for read in sources_of(value))


def loaded(value: str) -> str:
    """As much of the text as can be known."""
    if isinstance(value, Stream) and value.load:
        text = loaded(value.load())
        value.load = lambda: text
        return text
    return value


def lines_of(value: str) -> list[str]:
    """The lines of the text, empty ones too, as a filter sees them."""
    lines = loaded(value).split("\n")
    return lines if lines[-1] else lines[:-1]


def changed(value: Stream, load: Callable[[], str], text: str = UNKNOWN) -> Stream:
    """Another form of `value`, which may be empty if that may."""
    return stream(value.sources, load, text, Captured if isinstance(value, Captured) else Stream)


def one_word_a_line(value: Stream) -> Stream:
    return changed(value, lambda: "\n".join(loaded(value).split()), value) if value.load else value


def possibilities(value: str) -> list[str]:
    """What an argument may be. One that stands for a command's output gives each line of that."""
    if isinstance(value, Stream) and value.load:
        lines = [line for line in loaded(value).split("\n") if line]
        return [Matched(line) for line in lines] if len(lines) > 1 else lines
    return [value]


def all_possibilities(values: Sequence[str]) -> list[str]:
    """What these arguments may be, one after another."""
    return [line for value in values for line in possibilities(value)]


def each_line(value: str, change: Callable[[str], str]) -> str:
    """`change` applied to a value or, later, to each line that a stream stands for."""
    if isinstance(value, Stream) and value.load:
        return changed(value, lambda: "\n".join([each_line(line, change) for line in possibilities(value)]))
    return stream(sources_of(value)) if UNKNOWN in value else change(value)


def tail(value: str, start: int) -> str:
    """`value[start:]`, still knowing where it came from."""
    if not isinstance(value, Stream):
        return value[start:]
    load = (lambda: "\n".join([line[start:] for line in possibilities(value)])) if value.load else None
    return stream(value.sources, load, value[start:])


def assigned(words: Sequence[str]) -> dict[str, str]:
    """What the words of the form `NAME=value` set."""
    return {word.partition("=")[0]: tail(word, word.index("=") + 1) for word in words if "=" in word}


def joined(values: Sequence[str], by_line: bool = False) -> str:
    """One text from several. With `by_line` they are a word, whose text goes around each line of a stream in it."""
    if len(values) == 1:
        return values[0]
    text = "".join(values) if sum(map(len, values)) <= MAX_LENGTH else UNKNOWN
    streams = [value for value in values if isinstance(value, Stream)]
    return _joined_streams(values, streams, text, by_line) if streams else text


def _joined_streams(values: Sequence[str], streams: list[Stream], text: str, by_line: bool) -> Stream:
    sources = list(dict.fromkeys([source for value in streams for source in value.sources]))
    listing = next((value for value in streams if value.load), None)
    if listing is None:
        return stream(sources, None, text)

    def load() -> str:
        if not by_line:
            return "".join([loaded(value) for value in values])
        lines = possibilities(listing)
        if not lines and isinstance(listing, Captured):
            lines = [UNKNOWN]
        return "\n".join(["".join([line if value is listing else value for value in values]) for line in lines])

    return stream(sources, load, text)


def spaced(values: Sequence[str], between: str = " ") -> str:
    return joined([piece for value in values for piece in (between, value)][1:])


def substituted(arg: str, placeholder: str, value: str) -> str:
    """`arg` with `value` in place of the `{}` of `find -exec` or `xargs -I`."""
    pieces = [piece for text in arg.split(placeholder) for piece in (value, text)][1:]
    return joined([piece for piece in pieces if piece], by_line=True) if placeholder in arg else arg
