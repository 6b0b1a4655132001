"""The `harness` command. A subcommand is a module here with `configure(parser)` and `run(args)`, imported on use."""

from __future__ import annotations

import argparse
import importlib
import os
import sys

from harness import __version__
from harness.cli.parser import Parser

VERSION = f"harness {__version__}"
COMMANDS = {
    "explain": "show what the guard makes of a shell command",
    "bounded": "mark this branch as a small task that needs no plan",
    "goal": "start a goal, or show the goals and their stages",
    "resume": "find a goal, and print the prompt that goes on from its stage",
    "plan": "print the prompt that writes a plan",
    "work": "start tasks of the plan, and print the prompt that does them",
    "recommend": "say which mode and models suit some tasks",
    "review": "print the prompt that reviews a task, or record its verdict",
    "gate": "have Codex review the plan or the branch, or list its verdicts",
    "isolate": "give the work a worktree of its own",
    "evidence": "run the tests and store the result, or show what is stored",
    "release": "propose a version and a changelog, and check that the work is done",
    "plans": "list, update, check or draw the plan's tasks",
    "sprint-contract": "write what a task must meet to sprint-contract.json",
    "sync": "generate the project's client files from harness.toml",
    "replay": "show what the guard would have stopped in past sessions",
    "rules": "list the rules and their verdicts here",
    "log": "show what the guard stopped, or would have",
    "allow": "lift a rule, list what is lifted, or take a grant back",
    "trust": "let this repository's config loosen the guard",
    "adopt": "add the kit's process to an existing repository",
    "new": "start a repository with the kit's skeleton",
    "init": "write a commented harness.toml",
    "validate": "check config files, skills and agents",
    "undo": "bring back what a tool call destroyed",
    "memory": "show, search, add to or import the project's memory",
    "compact": "turn recorded events into memory now",
    "daemon": "compact memory on a schedule",
    "session": "save, list, show, restore or clean up sessions",
    "retro": "look back over past sessions and the repository",
    "role": "list the roles, or take one for this session",
    "link-roles": "link a workspace folder to the roles of several repositories",
    "status": "show the kit's state here",
    "doctor": "check the install and this project, and say how to fix them",
    "hook": "run one hook by hand, with its payload on stdin",
    "completion": "print the script that completes these commands in a shell",
    "install": "install, upgrade, check or remove the kit",
}


def sentence(summary: str) -> str:
    return summary[0].upper() + summary[1:] + "."


def build(names: list[str]) -> argparse.ArgumentParser:
    """The parser of these commands alone, since each takes time. With none, one that only lists them all."""
    parser = Parser(prog="harness", description="A guard, a memory and a process for coding agents.")
    parser.add_argument("--version", action="version", version=VERSION, help="print the version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name in names or COMMANDS:
        command = commands.add_parser(name, help=COMMANDS[name])
        if names:
            module = importlib.import_module(f"harness.cli.{name.replace('-', '_')}")
            module.configure(command)
            command.set_defaults(run=module.run)
    _describe(parser)
    return parser


def _describe(parser: argparse.ArgumentParser) -> None:
    """Open each subcommand's help with the line that lists it."""
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for listed in action._get_subactions():
                child = action.choices[listed.dest]
                child.description = child.description or (listed.help and sentence(listed.help))
                _describe(child)


def _run(argv: list[str]) -> int:
    if argv == ["--version"]:  # without listing every command first
        print(VERSION)
        return 0
    named = [name for name in argv[:1] if name in COMMANDS]
    parser = build(named)
    args = parser.parse_args(argv if named else argv[:1])  # without a command first, the rest has no parser
    if "run" not in args:
        parser.print_help()
        return 0
    status: int = args.run(args)
    sys.stdout.flush()
    return status


def main(argv: list[str]) -> int:
    """The one place where an error becomes a message."""
    try:
        return _run(argv)
    except BrokenPipeError:  # `harness ... | head`
        return 0
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        from harness.cli.failure import explain

        print(f"harness: {explain(error, ''.join(argv[:1]))}", file=sys.stderr)
        return 1
    finally:
        _flush_or_drop()


def _flush_or_drop() -> None:
    """Or Python would try again as it exits, and print its own error."""
    try:
        print(end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
