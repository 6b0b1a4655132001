"""Text that a command carries in base64, base32 or hex."""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN


def decoded(text: str, encoding: str) -> str:
    """The decoded text; UNKNOWN if it is not known or valid. Like the tools, it takes line breaks and no padding."""
    import base64

    if UNKNOWN in text:
        return UNKNOWN
    digits = "".join(text.split())
    try:
        if encoding == "hex":
            data = bytes.fromhex(digits)
        elif encoding == "base32":
            data = base64.b32decode(digits + "=" * (-len(digits) % 8))
        else:  # each padded piece by itself: GNU's `base64` reads on after one, and Python stops there
            data = b"".join([base64.b64decode(piece + "==", "-_") for piece in digits.split("=")])
    except ValueError:
        return UNKNOWN
    return data.decode("utf-8", "surrogateescape")
