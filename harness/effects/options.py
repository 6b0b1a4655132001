"""A program's arguments, split into options and operands the way getopt does."""

from __future__ import annotations

from harness.effects.values import tail


class Options:
    """`valued` lists, with spaces between, the options that take a value; `optional` those whose value is attached.

    With `ordered`, options end at the first operand, as for a wrapper. Without `clusters`, `-abc` is one option.
    """

    def __init__(
        self, args: list[str], valued: str = "", optional: str = "", ordered: bool = False, clusters: bool = True
    ) -> None:
        self.given: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.dashes: int | None = None  # how many operands stood before `--`
        takes_value, may_take_value = valued.split(), optional.split()
        rest = iter(args)
        for arg in rest:
            if arg == "--":
                self.dashes = len(self.operands)
                self.operands += rest
            elif len(arg) < 2 or arg[0] != "-":
                self.operands.append(arg)
                if ordered:
                    self.operands += rest
            elif arg[1] == "-" or not clusters or (arg.partition("=")[0] in takes_value and arg[2:] != "="):
                name, equals, _ = arg.partition("=")
                value = tail(arg, len(name) + 1) if equals else next(rest, "") if name in takes_value else ""
                self.given.append((name, value))
            else:
                for index in range(1, len(arg)):
                    name = "-" + arg[index]
                    if name in takes_value or name in may_take_value:
                        self.given.append(
                            (name, tail(arg, index + 1) or (next(rest, "") if name in takes_value else ""))
                        )
                        break
                    self.given.append((name, ""))

    def values(self, names: str) -> list[str]:
        wanted = names.split()
        return [value for name, value in self.given if name in wanted]

    def has(self, names: str) -> bool:
        return bool(self.values(names))

    def value(self, names: str, default: str = "") -> str:
        """The last one given."""
        return (self.values(names) or [default])[-1]
