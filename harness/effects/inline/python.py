"""The steps of a Python program."""

from __future__ import annotations

import ast
import sys
import warnings

from . import UNKNOWN, Step
from .library import Library
from .nodes import STAND_IN
from .values import Value, listing
from .walker import Walker


def scan(source: str, argv: list[str], env: dict[str, str]) -> list[Step]:
    known = {
        "sys.argv": listing([Value(arg) for arg in argv]),
        "os.sep": Value("/"),
        "sys.executable": Value("python3"),
    }
    if argv and argv[0].startswith("/"):
        known["__file__"] = Value(argv[0])
    return Walker(Library(env, known), parse).scan(source)


def parse(source: str) -> list[ast.stmt]:
    body: list[ast.stmt] = []

    def attempt() -> None:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # a bad escape in the program is not ours to report
                body.extend(ast.parse(source.replace(UNKNOWN, STAND_IN).lstrip("\ufeff")).body)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            pass  # Python would not run it either

    if sys.version_info < (3, 11) and len(source) > 20_000:
        # These versions overflow the C stack on a long `1+1+...`, so give them one that is large enough.
        import threading

        usual = threading.stack_size(256 << 20)
        thread = threading.Thread(target=attempt)
        thread.start()
        threading.stack_size(usual)
        thread.join()
    else:
        attempt()
    return body
