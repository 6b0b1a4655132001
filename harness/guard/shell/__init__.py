"""Command text to syntax tree, for bash and zsh. Parsing runs nothing and reads no file."""

from __future__ import annotations

# Which shell reads a text. EITHER is the user's own: it is read as bash, and again as zsh if the two differ on it.
BASH, ZSH, EITHER = "bash", "zsh", "either"

NAME_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
SPECIAL_PARAMETERS = frozenset("0123456789@*#?$!-")
OPERATORS = (":-", ":=", ":+", ":?", "##", "%%", "//", "-", "=", "+", "?", "#", "%", "/")  # of `${name…}`

SET_LETTERS = {"a": "allexport", "e": "errexit", "x": "xtrace"}  # those of `set` that matter here


class ShellSyntaxError(Exception):
    pass


def options_switched(args: list[str]) -> dict[str, bool]:
    """The options that `set` turns on or off, by their long names."""
    switched = {}
    rest = iter(args)
    for arg in rest:
        if arg == "--" or not arg.startswith(("-", "+")):
            break
        for letter in arg[1:]:
            if name := next(rest, "") if letter == "o" else SET_LETTERS.get(letter):
                switched[name] = arg[0] == "-"
    return switched
