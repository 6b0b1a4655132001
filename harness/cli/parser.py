"""argparse, with usage errors that say what to do, and less its import to learn the terminal's width."""

from __future__ import annotations

import argparse
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterable, NoReturn

SPELLINGS = {"uninstall": "install --uninstall"}  # the closest command would be the opposite


class Parser(argparse.ArgumentParser):
    """Its subcommands' parsers are of this class too."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"formatter_class": _formatter, **options})

    def _parse_optional(self, word: str) -> Any:
        """A sentence is text, though it opens like an option: `-h is broken`."""
        is_sentence = len(word.partition("=")[0].split()) > 1
        return None if is_sentence else super()._parse_optional(word)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """Words left over are refused here. argparse leaves that to the top parser, whose usage does not help."""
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


def _did_you_mean(word: str, known: Iterable[str]) -> str:
    import difflib

    names = {name.lstrip("-"): name for name in known}
    names = {**SPELLINGS, **names} if "install" in names else names
    close = difflib.get_close_matches(word.lstrip("-").lower(), names, 1, 0.7)
    return f" Did you mean `{names[close[0]]}`?" if close else ""


def _formatter(prog: str) -> argparse.HelpFormatter:
    """One is made for each argument. Without a width it imports `shutil`, and so three compression libraries."""
    given = os.environ.get("COLUMNS", "")
    columns = int(given) if given.isdecimal() else 0
    return argparse.HelpFormatter(prog, width=(columns or (os.isatty(1) and os.get_terminal_size(1).columns) or 80) - 2)
