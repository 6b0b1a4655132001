"""Command text to syntax tree, for bash and zsh. Parsing runs nothing and reads no file."""

# Which shell reads a text. EITHER is the user's own: it is read as bash, and again as zsh if the two differ on it.
BASH, ZSH, EITHER = "bash", "zsh", "either"

NAME_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
SPECIAL_PARAMETERS = frozenset("0123456789@*#?$!-")
OPERATORS = (":-", ":=", ":+", ":?", "##", "%%", "//", "-", "=", "+", "?", "#", "%", "/")  # of `${name…}`


class ShellSyntaxError(Exception):
    pass
