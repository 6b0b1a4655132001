"""The package's compiled code in one file. Finding and checking a file per module was half the cost of a cold call.

The installer builds it. Without it, or under another Python, modules are imported the usual way. The file starts with
this module's own code, which the hook's entry runs; then come the index and the other modules.
"""

import builtins
import marshal
import posix
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PACKAGE = __file__.rpartition("/")[0]
PATH = f"{PACKAGE}/__pycache__/bundle.{sys.hexversion:x}"
HEAD_BYTES = 8192


def use(file: int) -> None:
    """Serve the package's imports from the open bundle. As `__import__`, as importlib's steps cost more than ours."""
    start = HEAD_BYTES + 4 + int.from_bytes(posix.read(file, 4), "big")
    index = marshal.loads(posix.read(file, start - HEAD_BYTES - 4))
    modules, usual_import = sys.modules, builtins.__import__

    def load(name: str) -> None:
        parent, _, own = name.rpartition(".")
        if parent and parent not in modules:
            load(parent)
        if name in modules:
            return
        offset, length, is_package = index[name]
        module = modules[name] = type(sys)(name)
        path = PACKAGE + name[len("harness") :].replace(".", "/")
        module.__file__ = path + ("/__init__.py" if is_package else ".py")
        if is_package:
            module.__path__ = [path]
        try:
            exec(marshal.loads(posix.pread(file, length, start + offset)), module.__dict__)
        except BaseException:
            del modules[name]
            raise
        if parent:
            setattr(modules[parent], own, module)

    def bundled_import(
        name: str, globals: "Any" = None, locals: "Any" = None, fromlist: "Any" = (), level: int = 0
    ) -> "Any":
        if level or name not in index:
            return usual_import(name, globals, locals, fromlist, level)
        if name not in modules:
            load(name)
        for each in fromlist if fromlist and index[name][2] else ():
            if f"{name}.{each}" in index and not hasattr(modules[name], each):
                load(f"{name}.{each}")
        return modules[name if fromlist else "harness"]

    builtins.__import__ = bundled_import


def build() -> None:
    from pathlib import Path

    from harness.files import read_if_present, write_atomic

    index, codes, offset = {}, {}, 0
    for path in sorted(Path(PACKAGE).rglob("*.py")):
        name, is_package = _module_name(path), path.name == "__init__.py"
        codes[name] = marshal.dumps(_compile(path))
        index[name] = (offset, len(codes[name]), is_package)
        offset += len(codes[name])
    head = marshal.dumps(
        compile(Path(__file__).read_text("utf-8").partition("\ndef build")[0], "bundle", "exec", 0, True, 2)
    )
    header = marshal.dumps(index)
    data = b"".join([head.ljust(HEAD_BYTES, b"\0"), len(header).to_bytes(4, "big"), header, *codes.values()])
    if len(head) <= HEAD_BYTES and read_if_present(Path(PATH)) != data:
        write_atomic(Path(PATH), data)


def fault() -> str:
    """What is wrong with the bundle, if anything. A source that was only touched does not make it stale."""
    from pathlib import Path

    try:
        data, built = Path(PATH).read_bytes(), Path(PATH).stat().st_mtime_ns
        start = HEAD_BYTES + 4 + int.from_bytes(data[HEAD_BYTES : HEAD_BYTES + 4], "big")
        index = marshal.loads(data[HEAD_BYTES + 4 : start])
        codes = {name: marshal.loads(data[start + at : start + at + size]) for name, (at, size, _) in index.items()}
    except FileNotFoundError:
        return "is missing, so every call is slower"
    except (OSError, EOFError, ValueError, TypeError, AttributeError):
        return "is damaged"
    for path in sorted(Path(PACKAGE).rglob("*.py")):
        changed = max(path.stat().st_ctime_ns, path.stat().st_mtime_ns)
        if changed > built and codes.get(_module_name(path)) != _compile(path):
            return f"is older than {path.relative_to(PACKAGE)}, so the hook runs other code than the sources"
    return ""


def _module_name(path: "Any") -> str:
    module = path.parent if path.name == "__init__.py" else path.with_suffix("")
    return ".".join(module.relative_to(PACKAGE.rpartition("/")[0]).parts)


def _compile(path: "Any") -> "Any":
    import __future__

    # The compiler flag does all that this import is for, without loading `__future__` on every call.
    source = path.read_text("utf-8").replace("\nfrom __future__ import annotations\n", "\n\n", 1)
    return compile(source, str(path), "exec", __future__.annotations.compiler_flag, True, 2)
