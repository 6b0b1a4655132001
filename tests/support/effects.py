"""A command's effects in short, for the tests of program families."""

from harness.guard.effects import command_effects
from harness.guard.effects.model import Read
from harness.workspace import Workspace


def effects(box, command, at="feature"):
    return command_effects(command, Workspace(str(box.path(at)), box.env))


def kinds(box, command, at="feature"):
    """Every kind but "run". A read is "read:<origin>:<conversation, network, executed or file>"."""
    return {
        f"read:{effect.origin}:{'file' if '/' in effect.to else effect.to}" if isinstance(effect, Read) else effect.kind
        for effect in effects(box, command, at)
    } - {"run"}
