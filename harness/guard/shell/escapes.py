"""Backslash escapes, as `$'…'`, `printf` and `echo -e` read them."""

from __future__ import annotations

NAMED = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?"))
HEX_WIDTHS = {"x": 2, "u": 4, "U": 8}


def unescape(text: str) -> str:
    pieces: list[str] = []
    position = 0
    while True:
        slash = text.find("\\", position)
        if slash < 0:
            return "".join(pieces) + text[position:]
        pieces.append(text[position:slash])
        letter = text[slash + 1 : slash + 2]
        position = slash + 2
        if letter in HEX_WIDTHS:
            digits = _leading(text[position : position + HEX_WIDTHS[letter]], "0123456789abcdefABCDEF")
            pieces.append(chr(min(int(digits, 16), 0x10FFFF)) if digits else "\\" + letter)
            position += len(digits)
        elif letter and letter in "01234567":
            digits = _leading(text[slash + 1 : slash + 4], "01234567")
            pieces.append(chr(int(digits, 8) & 0xFF))
            position += len(digits) - 1
        else:
            pieces.append(NAMED.get(letter, "\\" + letter))


def _leading(text: str, allowed: str) -> str:
    return text[: len(text) - len(text.lstrip(allowed))]
