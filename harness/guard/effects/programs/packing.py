"""The secrets that go along when a whole folder is packed or sent."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.search import Globs, Selection, secrets_reached
from harness.guard.effects.values import joined, possibilities, sources_of, stream
from harness.workspace.secret_search import profile_stores_below, stores_below
from harness.workspace.secrets import is_credential_store, may_be_secret

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.programs.file_filters import LeavesOut


class _Filtered(Globs):
    """A program's filter, in the place of a search's globs."""

    def __init__(self, leaves_out: LeavesOut) -> None:
        super().__init__([])
        self.leaves_out = leaves_out

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Filtered) and self.leaves_out is other.leaves_out

    def __hash__(self) -> int:
        return hash(self.leaves_out)

    def wants(self, path: str, is_folder: bool = False) -> bool:
        return not self.leaves_out(path, is_folder)


def packed(call: Invocation, name: str, leaves_out: LeavesOut) -> str:
    """The content of a file, or of a folder with the secret files below it, less what the filter leaves out."""
    is_folder = call.kind(name) == disk.FOLDER
    if leaves_out("", is_folder):
        return stream()
    if not is_folder:
        return call.read(name)
    selection = Selection(_Filtered(leaves_out), opens_ignored=True)
    content = with_stores(call, name, selection)
    if len(sources_of(content)) > 1:  # one secret is enough for a verdict
        return content
    return joined([content, _secrets_below(call, call.path(name), selection)])


def with_stores(call: Invocation, name: str, selection: Selection | None = None) -> str:
    """The content of a folder, with the first well-known credential store below it."""
    workspace, folder = call.shell.workspace, call.files.on_disk(call.path(name))
    stores = stores_below(workspace, folder) or profile_stores_below(workspace, folder)
    taken = [path for path in stores if not selection or selection.reaches(disk.relative(path, folder))]
    return stream([*sources_of(call.read(name)), *[call.source("file", path) for path in taken[:1]]])


def _secrets_below(call: Invocation, folder: str, selection: Selection) -> str:
    """The files that are named like secrets, as earlier commands of the call leave them."""
    origin = call.files.on_disk(folder)
    paths = [path for path in call.files.planned if disk.below(path, folder) and may_be_secret(disk.name(path).lower())]
    paths = [path for path in paths if selection.reaches(disk.relative(path, folder))]
    unchecked = []
    for kind, subject in secrets_reached(call.shell.workspace, origin, selection, bool) if origin else ():
        if kind == "file":
            paths.append(disk.join(folder, disk.relative(subject, origin)))
        elif kind == "credential":
            unchecked.append(call.source(kind, subject))
    return joined([stream(unchecked), *[call.read(path) for path in paths if call.kind(path) == disk.FILE]])


def named_by(call: Invocation, folder: str, operands: list[str], recursive: bool = True) -> list[str]:
    """The names that these operands give. One that stands for a command's output, as with `xargs`, is a list."""
    names = []
    for operand in operands:
        lines = possibilities(operand)
        names += worth_a_look(call, folder, lines, recursive) if len(lines) > 1 else lines
    return names


def worth_a_look(call: Invocation, folder: str, names: list[str], recursive: bool) -> list[str]:
    """Of a long list of names in `folder`, those that may be secret, and the outermost folders if they are entered."""
    paths = {call.path(disk.join(folder, name), follow=False): name for name in names}
    if recursive:
        paths = {path: name for path, name in paths.items() if disk.parent(path) not in paths}
    return [
        name for path, name in paths.items() if (recursive if call.kind(path) == disk.FOLDER else _may_be_secret(path))
    ]


def _may_be_secret(path: str) -> bool:
    return may_be_secret(disk.name(path).lower()) or is_credential_store(path)
