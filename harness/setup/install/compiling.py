"""Compile and bundle a copy of the package. The pinned Python runs this file: compiling.py PACKAGE [STORE]

Compiling is most of an install, and comes out the same for every client. So the code is kept in the folder STORE, by a
digest of its source, where the next install finds it.
"""

from __future__ import annotations

import hashlib
import marshal
import sys
from contextlib import suppress
from importlib import import_module
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

DIGEST_BYTES = hashlib.sha256().digest_size
MOST_KEPT = 2000  # a module takes two


class Compiler:
    """Called like `compile`, and does not compile again what it finds in `stored`."""

    def __init__(self, stored: bytes) -> None:
        digest, data = stored[:DIGEST_BYTES], stored[DIGEST_BYTES:]
        self.found: dict[bytes, bytes] = marshal.loads(data) if hashlib.sha256(data).digest() == digest else {}
        self.used: dict[bytes, bytes] = {}

    def __call__(self, source: str | bytes, path: str, *options: Any) -> CodeType:
        text = source.encode() if isinstance(source, str) else source
        key = hashlib.sha256(repr(options).encode() + text).digest()
        self.used[key] = self.found.get(key) or marshal.dumps(compile(source, path, *options))
        return _moved(marshal.loads(self.used[key]), path)

    def to_store(self) -> bytes:
        """What was used, and the latest of the rest: an upgrade does not ask for the modules that it leaves alone."""
        rest = [entry for entry in self.found.items() if entry[0] not in self.used]
        data = marshal.dumps(dict([*self.used.items(), *rest][:MOST_KEPT]))
        return hashlib.sha256(data).digest() + data


def _moved(code: CodeType, path: str) -> CodeType:
    """The same code, whose tracebacks name `path`."""
    constants = tuple(
        _moved(constant, path) if isinstance(constant, CodeType) else constant for constant in code.co_consts
    )
    return code.replace(co_filename=path, co_consts=constants)


def _write_bytecode(package: Path, compiler: Compiler) -> None:
    """Python's own loader writes each module's .pyc, where that is missing or stale."""

    class Loader(SourceFileLoader):
        def source_to_code(self, data: Any, path: Any, *_: Any, **__: Any) -> CodeType:  # type: ignore[override]
            return compiler(data, path, "exec", 0, True, 0)

    for path in package.rglob("*.py"):
        with suppress(SyntaxError, EOFError, ValueError):  # the import of that module will say so
            Loader(path.stem, str(path)).get_code(path.stem)


def main(package: str, store: str = "") -> None:
    kept, stored = Path(store, f"compiled.{sys.hexversion:x}"), b""
    with suppress(OSError):
        stored = kept.read_bytes() if store else b""
    compiler = Compiler(stored)
    _write_bytecode(Path(package), compiler)
    sys.path.insert(0, str(Path(package).parent))
    import_module("harness.base.bundle").build(compiler)  # the copy's own: a bundle is of the package that builds it
    if store and compiler.used.keys() - compiler.found.keys():
        with suppress(OSError):  # a kit that cannot be written to is compiled each time
            import_module("harness.base.atomic").write_atomic(kept, compiler.to_store(), flush=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
