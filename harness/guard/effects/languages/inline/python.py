"""The steps of a Python program."""

from __future__ import annotations

import ast
import sys
import warnings

from harness.base import disk
from harness.guard.effects.model import UNKNOWN

from . import Step
from .library import Library
from .nodes import STAND_IN, TOO_DEEP, Unreadable
from .values import Value, listing
from .walker import Walker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import Environment

MAX_RESPELLED = 64  # lines, each of which has the whole program parsed again


def scan(source: str, argv: list[str], env: Environment) -> list[Step]:
    known = {
        "sys.argv": listing([Value(arg) for arg in argv]),
        "os.sep": Value("/"),
        "sys.executable": Value("python3"),
    }
    if argv and argv[0].startswith("/"):
        known["__file__"] = Value(argv[0])
    return Walker(Library(env, known), parse).scan(source)


def parse(source: str) -> list[ast.stmt]:
    """The program's statements. With a real syntax error there are none, since Python would not run it either."""
    # Bytes that are no UTF-8 can be valid, in a file that names its encoding.
    text = disk.decode(source.replace(UNKNOWN, STAND_IN).encode("utf-8", "replace"))
    outcome = _attempt(text)
    return _mended(text.split("\n"), outcome) if isinstance(outcome, SyntaxError) else outcome


def _mended(lines: list[str], error: SyntaxError) -> list[ast.stmt]:
    """The statements, once each line that only this Python refuses is written another way."""
    from .respelling import may_be_valid, respellings

    for _ in range(MAX_RESPELLED):
        index = min(error.lineno or 1, len(lines)) - 1
        line = lines[index]
        for other in filter(line.__ne__, respellings(line)):
            lines[index] = other
            outcome = _attempt("\n".join(lines))
            if not isinstance(outcome, SyntaxError):
                return outcome
            if outcome.lineno != error.lineno:
                error = outcome
                break
        else:
            if not may_be_valid(line, sys.version_info < (3, 12) and "f-string" in error.msg):
                return []
            break
    version = ".".join(map(str, sys.version_info[:2]))
    return [Unreadable(f"the guard's Python {version} cannot parse at line {error.lineno}")]


def _attempt(text: str) -> list[ast.stmt] | SyntaxError:
    outcomes: list[list[ast.stmt] | SyntaxError] = []

    def attempt() -> None:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # a bad escape in the program is not ours to report
                outcomes.append(ast.parse(text).body)
        except SyntaxError as error:
            outcomes.append(error)
        except (ValueError, RecursionError, MemoryError):
            outcomes.append([Unreadable(TOO_DEEP)])

    if sys.version_info < (3, 11) and len(text) > 20_000:
        # These versions overflow the C stack on a long `1+1+...`, so give them one that is large enough.
        import threading

        usual = threading.stack_size(256 << 20)
        parser = threading.Thread(target=attempt)
        parser.start()
        threading.stack_size(usual)
        parser.join()
    else:
        attempt()
    return outcomes[0]
