"""Every command's parser, as plain records for the completion scripts and the reference page."""

from __future__ import annotations

import argparse
from typing import Iterator, NamedTuple

from harness import cli
from harness.cli import retro


class Command(NamedTuple):
    name: str  # such as "harness memory add"
    description: str
    arguments: list[argparse.Action]
    subcommands: list[str]


def commands() -> list[Command]:
    return list(_walk("harness", cli.build(list(cli.COMMANDS))))


def _walk(name: str, parser: argparse.ArgumentParser) -> Iterator[Command]:
    arguments = []
    children: dict[str, argparse.ArgumentParser] = {}
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            children = action.choices
        elif action.help != argparse.SUPPRESS:
            arguments.append(action)
    if name == "harness retro":  # it makes an action's parser only on use
        children = {action: retro.parser_for(action) for action in children}
    yield Command(name, parser.description or "", arguments, list(children))
    for word, child in children.items():
        yield from _walk(f"{name} {word}", child)
