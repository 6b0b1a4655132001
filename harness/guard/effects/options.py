"""A program's arguments, split into options and operands the way getopt does."""

from __future__ import annotations

from harness.guard.effects.values import tail

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator


def _names_one_option(arg: str, takes_value: list[str]) -> bool:
    """Whether a word with one dash is a listed option, such as `-name` or `-o=x`. In `-d=`, the `=` is the value."""
    return arg.partition("=")[0] in takes_value and arg[2:] != "="


class Options:
    """A command's arguments, split into options and operands.

    `valued` lists, with spaces between, the options that take a value; `optional` those whose value is attached.
    With `ordered`, options end at the first operand, as for a wrapper. Without `clusters`, `-abc` is one option.
    """

    def __init__(
        self, args: list[str], valued: str = "", optional: str = "", ordered: bool = False, clusters: bool = True
    ) -> None:
        self.given: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.dashes: int | None = None  # how many operands stood before `--`
        self.after_unlisted: dict[int, str] = {}  # by its place, an operand right after an option that took no value
        self.valued = valued
        takes_value, may_take_value = valued.split(), optional.split()
        rest = iter(args)
        unlisted = ""
        for arg in rest:
            if arg == "--":
                self.dashes = len(self.operands)
                self.operands += rest
            elif len(arg) < 2 or arg[0] != "-":
                if unlisted:
                    self.after_unlisted[len(self.operands)] = unlisted
                self.operands.append(arg)
                unlisted = ""
                if ordered:
                    self.operands += rest
            elif clusters and arg[1] != "-" and not _names_one_option(arg, takes_value):
                unlisted = self._add_cluster(arg, rest, takes_value, may_take_value)
            else:
                unlisted = self._add_whole(arg, rest, takes_value)

    def _add_whole(self, arg: str, rest: Iterator[str], takes_value: list[str]) -> str:
        """Add one option. Its name is given back if it took no value."""
        name, equals, _ = arg.partition("=")
        if equals or name in takes_value:
            self.given.append((name, tail(arg, len(name) + 1) if equals else next(rest, "")))
            return ""
        self.given.append((name, ""))
        return name

    def _add_cluster(self, arg: str, rest: Iterator[str], takes_value: list[str], may_take_value: list[str]) -> str:
        """Add the options of `-abc`. The last one's name is given back if it took no value."""
        for index in range(1, len(arg)):
            name = "-" + arg[index]
            if name in takes_value or name in may_take_value:
                self.given.append((name, tail(arg, index + 1) or (next(rest, "") if name in takes_value else "")))
                return ""
            self.given.append((name, ""))
        return name

    def up_to_command(self, is_command: Callable[[str], object], switches: str = "") -> Options:
        """Read `ordered` options on to a command, where the first operand is none and may be an option's value.

        `switches` lists the options that are known to take no value.
        """
        if not self.after_unlisted:
            return self
        from harness.guard.effects.readings import with_later_command

        return with_later_command(self, self.valued, is_command, switches)

    def readings(self, is_command: Callable[[str], object], switches: str) -> list[Options]:
        """This reading and that of `up_to_command`, for a program whose first operand may have any name."""
        return list(dict.fromkeys([self, self.up_to_command(is_command, switches)]))

    def values(self, names: str) -> list[str]:
        wanted = names.split()
        return [value for name, value in self.given if name in wanted]

    def has(self, names: str) -> bool:
        return bool(self.values(names))

    def value(self, names: str, default: str = "") -> str:
        """The last value given to any of these options."""
        return (self.values(names) or [default])[-1]
