"""Text from a file, a command or a transcript, made safe to show in a terminal or in Markdown."""

from __future__ import annotations

from harness.text import ELLIPSIS

# Part of ordinary writing, though not printable to Python: spaces, and the joiners of Persian, Indic scripts and emoji.
WRITING = "\xa0\u200c\u200d\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
EMOJI = range(0x1F000, 0x1FB00)  # some are newer than Python's tables
STAND_INS = {"\0": ELLIPSIS, "\n": " "}
CODE_ARGUMENTS = "".join(map(chr, range(0x20, 0x40)))  # between the `ESC [` of a code and its last letter
LONGEST_SECRET = 16_000  # one that starts before a cut is still found whole


def shows(character: str) -> bool:
    return character.isprintable() or character in WRITING or ord(character) in EMOJI


def printable(text: str, keep: str = "") -> str:
    """On one line, with no character that drives a terminal or turns the text around."""
    if text.isprintable():
        return text
    return "".join(letter if letter in keep or shows(letter) else ascii(letter)[1:-1] for letter in text)


def flattened(text: str) -> str:
    """On one line, with single spaces and without the characters that do not show."""
    words = " ".join(text.split())
    return words if words.isprintable() else "".join(filter(shows, words))


def without_colours(text: str) -> str:
    """`text` without the codes that set a terminal's colours, cursor, title and links."""
    first, *parts = text.replace("\x1b\\", "\a").split("\x1b")  # either ends a title or a link
    return first + "".join(map(_after_code, parts))


def _after_code(part: str) -> str:
    """What follows the code in a text that came after an ESC. What is no code stays whole."""
    if part.startswith("["):
        rest = part[1:].lstrip(CODE_ARGUMENTS)
        if "@" <= rest[:1] <= "~":
            return rest[1:]
    elif part.startswith("]"):
        code, end, rest = part.partition("\a")
        if end and "\n" not in code and "\r" not in code:
            return rest
    elif part.startswith("(B"):
        return part[2:]
    return "\x1b" + part


def cut(text: str, limit: int) -> str:
    """The start of the text, in at most `limit` characters. An ellipsis shows that there was more."""
    return text if len(text) <= limit else text[: limit - 1] + ELLIPSIS


def one_line(text: str, limit: int = 600) -> str:
    """Text for a message, of at most `limit` characters: no secret, no new line, and nothing that drives a terminal.

    A NUL, which stands for what is not known, and a cut both show as an ellipsis.
    """
    from harness.text.redact import redact

    text = cut(redact(text[: limit + LONGEST_SECRET]).strip(), limit)
    if text.isprintable():
        return text
    return "".join([letter if shows(letter) else STAND_INS.get(letter, "?") for letter in text])


def shell_line(words: list[str]) -> str:
    """The words as a command that is still the same one after `printable`."""
    from harness.text import shell_quotes

    def escaped(word: str) -> str:
        parts = (letter if letter.isprintable() and letter not in "\\'" else _octal(letter) for letter in word)
        return f"$'{''.join(parts)}'"

    return " ".join(shell_quotes.quote(word) if printable(word) == word else escaped(word) for word in words)


def _octal(character: str) -> str:
    return "".join(f"\\{byte:03o}" for byte in character.encode("utf-8", "surrogateescape"))


def markdown_text(text: str) -> str:
    """`text` escaped for Markdown, so that no markup, link, mention or emoji code in it takes effect."""
    import re

    return re.sub(r"[\\`*_\[\]<>|&~$@#]|:(?=//|[\w+-]+:(?!\d))|(?<=www)\.", r"\\\g<0>", printable(text))


def markdown_code(text: str) -> str:
    """A code span that no backtick in `text` can end."""
    import re

    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    pad = " " if "`" in text else ""
    return f"{fence}{pad}{printable(text)}{pad}{fence}"
