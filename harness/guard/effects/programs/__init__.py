"""What programs do, in a module per family. A module is imported only when one of its programs appears.

To add a program, give it a handler with `@program`.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from harness.guard.effects.invocation import Invocation

    Handler = Callable[[Invocation], None]

HANDLERS: dict[str, Handler] = {}
FAMILIES: dict[str, str] = {}  # program to module, for the index


def program(names: str, family: str = "") -> Callable[[Handler], Handler]:
    """Register a handler for these space-separated programs. A subcommand of its own is `git:push`."""

    def register(handler: Handler) -> Handler:
        for name in names.split():
            HANDLERS[name] = handler
            FAMILIES[name] = family or handler.__module__.rpartition(".")[2]
        return handler

    return register


def handler_for(command: str) -> Handler | None:
    """By name: also for `/usr/bin/git`, `python3.12` and `mkfs.ext4`, but not for `./scripts/install`."""
    folder, _, name = command.rpartition("/")
    if folder and not folder.endswith(("bin", "libexec", "\0")):
        return None
    for candidate in dict.fromkeys([name, name.rstrip("0123456789."), "mkfs" if name.startswith("mkfs.") else name]):
        if candidate not in HANDLERS and candidate and " " not in candidate:
            from harness.guard.effects.programs.index import INDEX

            padded = f" {candidate} "
            for family, names in INDEX.items():
                if padded in names:
                    __import__(f"{__name__}.{family}")
        if candidate in HANDLERS:
            return HANDLERS[candidate]
    return None
