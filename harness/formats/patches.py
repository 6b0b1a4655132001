"""The files that a patch names: in the format of `apply_patch`, or in a diff. It may be loaded by a tool call."""

from __future__ import annotations

ENVELOPE_START = "*** Begin Patch"
ADD, UPDATE, DELETE = "*** Add File", "*** Update File", "*** Delete File"
MOVE = "*** Move to"
QUOTED_CHARACTERS = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}


class PatchedFile:
    """One file of an `apply_patch` patch. `action` is ADD, UPDATE or DELETE."""

    __slots__ = ("action", "name", "moved_to", "lines")

    def __init__(self, action: str, name: str) -> None:
        self.action = action
        self.name = name
        self.moved_to = ""
        self.lines: list[str] = []

    @property
    def old_text(self) -> str:
        """The lines that the patch shows of the file as it was."""
        return "\n".join([line[1:] for line in self.lines if line[:1] in " -"])

    @property
    def new_text(self) -> str:
        return "\n".join([line[1:] for line in self.lines if line[:1] in " +"])


def read_envelope(patch: str, with_indented: bool = False) -> list[PatchedFile]:
    """The files of an `apply_patch` patch.

    An indented header may be a real one or a line of context. `with_indented` counts it, so that no file is missed.
    """
    files: list[PatchedFile] = []
    for line in patch.split("\n"):
        marker, _, name = (line.strip() if with_indented else line.rstrip()).partition(": ")
        if marker in (ADD, UPDATE, DELETE):
            files.append(PatchedFile(marker, name))
        elif files and marker == MOVE:
            if files[-1].moved_to:  # a second target must not hide the first
                files.append(PatchedFile(UPDATE, files[-1].name))
            files[-1].moved_to = name
        elif files:
            files[-1].lines.append(line)
    return files


class DiffedFile:
    """The two names of one file in a diff. `old` is empty for a new file, and `new` for a deleted one.

    With `is_prefixed` they still start with the folders that `patch -p` strips, such as `a/` and `b/`.
    """

    __slots__ = ("old", "new", "is_prefixed", "is_renamed")

    def __init__(self, old: str, new: str, is_prefixed: bool = True, is_renamed: bool = False) -> None:
        self.old = old
        self.new = new
        self.is_prefixed = is_prefixed
        self.is_renamed = is_renamed


def read_diff(diff: str) -> list[DiffedFile]:
    """The files of a unified diff, a context diff or one of git's."""
    sections = f"\n{diff}".split("\ndiff --git ")[1:]
    files = [_without_hunks(text) for text in sections if "\n--- " not in text and "\nrename from " not in text]
    lines = diff.split("\n")
    for line, following in zip(lines, lines[1:]):
        if _are_headers(line, following):
            files.append(DiffedFile(_name(line[4:]), _name(following[4:])))
        elif line.startswith("rename from ") and following.startswith("rename to "):
            files.append(DiffedFile(_name(line[12:]), _name(following[10:]), is_prefixed=False, is_renamed=True))
    return files


def _are_headers(line: str, following: str) -> bool:
    if line.startswith("--- "):
        return following.startswith("+++ ")
    return line.startswith("*** ") and following.startswith("--- ") and not line.endswith("****")  # `diff -c`


def _without_hunks(section: str) -> DiffedFile:
    """A binary, empty or copied file in git's diff, which has no `---` line."""
    if copy := section.partition("\ncopy to ")[2].partition("\n")[0]:
        return DiffedFile("", _name(copy), is_prefixed=False)
    names = section.partition("\n")[0]
    name = _name(names[len(names) // 2 :])
    return DiffedFile("" if "\nnew file mode" in section else name, "" if "\ndeleted file mode" in section else name)


def _name(header: str) -> str:
    name = unquoted(header.partition("\t")[0].strip())
    return "" if name == "/dev/null" else name


def unquoted(name: str) -> str:
    """The file name that git printed as `name`. It puts an unusual one in quotes, with its bytes in octal."""
    if not name.startswith('"'):
        return name
    rest, plain = name[1:-1].encode("utf-8", "surrogateescape").decode("latin-1"), ""
    while "\\" in rest:
        before, _, rest = rest.partition("\\")
        digits = len(rest[:3]) - len(rest[:3].lstrip("01234567"))
        character = chr(int(rest[:digits], 8) & 0xFF) if digits else QUOTED_CHARACTERS.get(rest[:1], rest[:1])
        plain, rest = plain + before + character, rest[digits or 1 :]
    return (plain + rest).encode("latin-1").decode("utf-8", "surrogateescape")
