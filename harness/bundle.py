"""The package's compiled code in one file. Finding and checking a file per module was half the cost of a cold call.

The installer builds it. Without it, or under another Python, modules are imported the usual way.
"""

import marshal
import posix
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType

PACKAGE = __file__.rpartition("/")[0]
PATH = f"{PACKAGE}/__pycache__/bundle.{sys.hexversion:x}"


class Bundle:
    """A finder and loader. The file is the length of the index, the index, and each module's code."""

    def __init__(self) -> None:
        self.file = posix.open(PATH, posix.O_RDONLY)
        self.start = 4 + int.from_bytes(posix.read(self.file, 4), "big")
        self.index = marshal.loads(posix.read(self.file, self.start - 4))

    def find_spec(self, name: str, *_: object) -> "ModuleSpec | None":
        if name not in self.index:
            return None
        spec = type(__spec__)(name, self)  # type: ignore[arg-type]
        if self.index[name][2]:
            spec.submodule_search_locations = [PACKAGE + name[len("harness") :].replace(".", "/")]
        return spec

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        offset, length, _ = self.index[module.__name__]
        code = marshal.loads(posix.pread(self.file, length, self.start + offset))
        module.__file__ = code.co_filename
        exec(code, module.__dict__)


def use() -> None:
    try:
        sys.meta_path.insert(0, Bundle())
    except (OSError, EOFError, ValueError):
        pass


def build() -> None:
    import __future__

    from pathlib import Path

    from harness.files import read_if_present, write_atomic

    index, codes, offset = {}, [], 0
    for path in sorted(Path(PACKAGE).rglob("*.py")):
        is_package = path.name == "__init__.py"
        name = ".".join((path.parent if is_package else path.with_suffix("")).relative_to(Path(PACKAGE).parent).parts)
        # The compiler flag does all that this import is for, without loading `__future__` on every call.
        source = path.read_text("utf-8").replace("\nfrom __future__ import annotations\n", "\n\n", 1)
        codes.append(marshal.dumps(compile(source, str(path), "exec", __future__.annotations.compiler_flag, True, 2)))
        index[name] = (offset, len(codes[-1]), is_package)
        offset += len(codes[-1])
    header = marshal.dumps(index)
    data = b"".join([len(header).to_bytes(4, "big"), header, *codes])
    if read_if_present(Path(PATH)) != data:
        write_atomic(Path(PATH), data)
