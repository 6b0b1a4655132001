"""Reads a `harness` command line as argparse will, from the table that is generated from the real parsers."""

from __future__ import annotations

from harness.guard.effects.options import Options
from harness.guard.effects.values import joined, tail

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from harness.base.command_effects import Declared


class Syntax:
    """One parser. `valued` are the options that take a value; `positionals` has the default of each, in order."""

    def __init__(
        self,
        switches: str = "",
        valued: str = "",
        positionals: dict[str, str] | None = None,
        choices: str = "",
        effects: Sequence[Declared] = (),
    ) -> None:
        self.switches = switches
        self.valued = valued
        self.positionals = positionals or {}
        self.choices = choices
        self.effects = effects

    def in_full(self, arg: str) -> list[str]:
        """An argument with its option spelled out, since any start of a long one will do; several, if several fit."""
        start, equals, _ = arg.partition("=")
        value = [tail(arg, len(start) + 1)] if equals else []
        words = []
        for name in self._options_opening_with(start):
            words += [name, *value] if name in self.valued.split() else [name]
        return words or [arg]

    def _options_opening_with(self, start: str) -> list[str]:
        known = f"{self.switches} {self.valued}".split()
        if start in known:
            return [start]
        return [name for name in known if len(start) > len("--") and name.startswith(start)]


class CommandLine:
    """What was typed. `given` has each option, positional, subcommand and choice in it, with its value if it has one.

    A line that argparse would refuse is read as far as it makes sense.
    """

    def __init__(self, commands: dict[str, Syntax], args: list[str]) -> None:
        self.given: dict[str, str] = {}
        name, args = f"harness {args[0]}", args[1:]
        self.syntax = commands.get(name) or Syntax()
        self.declared = list(self.syntax.effects)
        word = next((arg for arg in args if not arg.startswith("-")), "")
        if f"{name} {word}" in commands:
            self.syntax = commands[f"{name} {word}"]
            self.declared += self.syntax.effects
            self.given[word] = ""
            args.remove(word)
        self._read(args)

    def _read(self, args: list[str]) -> None:
        syntax = self.syntax
        end = args.index("--") if "--" in args else len(args)
        options = Options([word for arg in args[:end] for word in syntax.in_full(arg)] + args[end:], syntax.valued)
        self.after_dashes = args[end + 1 :]
        if self.after_dashes:
            self.given["--"] = ""
        self.given.update(options.given)
        for name, operand in zip(syntax.positionals, options.operands):
            if operand:
                self.given[name] = operand
            if operand.lower() in syntax.choices.split():
                self.given[operand.lower()] = ""

    def effects(self) -> list[Declared]:
        """Those of the command's declarations that hold for this line."""
        return [
            effect
            for effect in self.declared
            if (not effect.when or self._has(effect.when)) and not self._has(effect.unless)
        ]

    def _has(self, words: str) -> bool:
        return any(word in self.given for word in words.split())

    def filled(self, template: str) -> str:
        """`template` with the value of the argument that it opens with, as in `{root}/harness.toml`."""
        if not template.startswith("{"):
            return template
        name, _, rest = template[1:].partition("}")
        value = self.given.get(name) or self.syntax.positionals.get(name, "")
        return joined([value, rest], by_line=True) if value and rest else value
