"""A text file of the user's that we read or edit, and must give back the way their editor saved it."""

from __future__ import annotations

from harness import UserError
from harness.base import disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")


class SavedText:
    """A user's text file, read so that it can be written back as it was saved.

    `text` has its own line ends and no BOM. Bytes that are not UTF-8 survive the round trip.
    """

    def __init__(self, data: bytes, name: object) -> None:
        if data.startswith(UTF16_MARKS) or b"\0" in data[:4]:  # a stray NUL further on is only pasted noise
            raise UserError(f"{name} is not UTF-8 text (it may be UTF-16). Save it as UTF-8, then try again.")
        self.text = disk.decode(data)
        self.bom = data[: len(data) - len(self.text.encode("utf-8", "surrogateescape"))]

    @classmethod
    def read(cls, path: Path) -> SavedText:
        """The file at `path`; an empty text if there is none."""
        from harness.base.atomic import read_if_present

        return cls(read_if_present(path) or b"", path)

    @property
    def newline(self) -> str:
        """The line end for lines that we add."""
        return "\r\n" if "\r\n" in self.text else "\n"

    def as_bytes(self, text: str) -> bytes:
        """The file's content with `text` in place of what it had."""
        return self.bom + text.encode("utf-8", "surrogateescape")
