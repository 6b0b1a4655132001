"""What programs do, in a module per family. A module is imported only when one of its programs appears.

To add a program, give it a handler with `@program`.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from harness.guard.effects.invocation import Invocation

    Handler = Callable[[Invocation], None]

# These steer the shell only under their exact name: `exit1` and `/usr/bin/cd` are other programs.
SHELL_ONLY = " cd chdir pushd popd exit return break continue set setopt unsetopt shopt shift unset trap "
HANDLERS: dict[str, Handler] = {}
FAMILIES: dict[str, str] = {}  # program to module, for the index


def program(names: str, family: str = "") -> Callable[[Handler], Handler]:
    """Register a handler for these space-separated programs.

    A subcommand of its own is `git:push`. A program that matters only with one option is `tsc:--init`, so that its
    other calls import nothing.
    """

    def register(handler: Handler) -> Handler:
        for name in names.split():
            HANDLERS[name] = handler
            FAMILIES[name] = family or handler.__module__.rpartition(".")[2]
        return handler

    return register


def handler_for(command: str) -> Handler | None:
    """A program's handler: also for `/usr/bin/git`, `python3.12` and `mkfs.ext4`, but not for `./scripts/install`."""
    folder, _, name = command.rpartition("/")
    if folder and not folder.endswith(("bin", "libexec", "\0")):
        return None
    general = "mkfs" if name.startswith("mkfs.") else name.rstrip("0123456789.")
    if general != command and f" {general} " in SHELL_ONLY:
        return None
    handler = HANDLERS.get(name) or _load(name)
    return handler if handler or general == name else HANDLERS.get(general) or _load(general)


def option_handlers(name: str, args: list[str]) -> list[Handler]:
    """The handlers that are registered for this program with one of these options."""
    from harness.guard.effects.programs.index import INDEX

    start = f" {name}:-"
    options = [rest.partition(" ")[0] for names in INDEX.values() if start in names for rest in names.split(start)[1:]]
    handlers = [handler_for(f"{name}:-{option}") for option in options if "-" + option in args]
    return list(filter(None, handlers))


def _load(name: str) -> Handler | None:
    """Import the module that the index has for a program, and give its handler."""
    if not name or " " in name:
        return None
    from harness.guard.effects.programs.index import INDEX

    padded = f" {name} "
    for family, names in INDEX.items():
        if padded in names:
            __import__(f"{__name__}.{family}")
    return HANDLERS.get(name)
