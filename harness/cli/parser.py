"""argparse, with usage errors that say what to do, and what a command's module must have."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn, Protocol

from harness.base.command_effects import Declared
from harness.config.spelling import closest

SPELLINGS = {"uninstall": "install --uninstall"}  # the closest command would be the opposite


class CommandModule(Protocol):
    @property
    def EFFECTS(self) -> Sequence[Declared]:
        """What the command does outside ~/.harness."""

    def configure(self, parser: Parser) -> None:
        """Add the command's arguments."""

    def run(self, args: argparse.Namespace) -> int:
        """Do it, and return the exit status."""


class Parser(argparse.ArgumentParser):
    """The parser of one command. Its subcommands' parsers are of this class too."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.effects: Sequence[Declared] = ()
        self.subcommands: dict[str, Parser] = {}
        self.takes_any_word = False  # even one like `--no-verify`, unless it is nearly one of its own options

    def attach(self, module: CommandModule) -> None:
        """Make this the parser of the command in `module`."""
        module.configure(self)
        self.effects = module.EFFECTS

    def add_subparsers(self, **options: Any) -> argparse._SubParsersAction[Parser]:  # type: ignore[override]
        action = super().add_subparsers(prog=self.prog, action=_Subcommands, **options)
        self.subcommands = action.choices
        return action

    @property
    def arguments(self) -> list[argparse.Action]:
        """The options and positionals that its help shows."""
        shown = [action for action in self._actions if action.help != argparse.SUPPRESS]
        return [action for action in shown if not isinstance(action, _Subcommands)]

    def with_subcommands(self) -> list[Parser]:
        """Itself, and the parsers of its subcommands at any depth."""
        return [self, *(parser for child in self.subcommands.values() for parser in child.with_subcommands())]

    def _parse_optional(self, word: str) -> Any:
        """Take a sentence for text, though it opens like an option: `-h is broken`."""
        name = word.partition("=")[0]
        is_text = self.takes_any_word and not closest(name, self._option_string_actions, 0.85)
        return None if is_text or len(name.split()) > 1 else super()._parse_optional(word)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """Parse, and refuse words left over. argparse leaves that to the top parser, whose usage does not help."""
        parsed, extra = super().parse_known_args(args, namespace)
        if extra:
            hint = _did_you_mean(extra[0].partition("=")[0], self._option_string_actions)
            if not hint and not extra[0].startswith("-"):
                hint = " Put a value that has spaces in quotes."
            self.error(f"unrecognized arguments: {' '.join(extra)}.{hint}")
        return parsed, extra

    def _check_value(self, action: argparse.Action, value: Any) -> None:
        try:
            super()._check_value(action, value)
        except argparse.ArgumentError:
            choices = [*map(str, action.choices or ())]
            hint = _did_you_mean(str(value), [*choices, *self._option_string_actions])
            hint = hint or f" Choose from: {', '.join(choices)}."
            raise argparse.ArgumentError(action, f"invalid choice: {value!r}.{hint}") from None

    def error(self, message: str) -> NoReturn:
        super().error(f"{message}\nSee: {self.prog} --help")


class _Subcommands(argparse._SubParsersAction):  # type: ignore[type-arg]  # not generic at run time
    def add_parser(self, name: str, **options: Any) -> Any:
        """Add a subcommand, whose own help opens with the line that lists it."""
        if "help" in options:
            options.setdefault("description", sentence(options["help"]))
        return super().add_parser(name, **options)


def sentence(summary: str) -> str:
    return summary[0].upper() + summary[1:] + "."


def _did_you_mean(word: str, known: Iterable[str]) -> str:
    names = {name.lstrip("-"): name for name in known}
    names = {**SPELLINGS, **names} if "install" in names else names
    close = closest(word.lstrip("-"), names, 0.7)
    return f" Did you mean `{names[close]}`?" if close else ""
