from __future__ import annotations

import argparse

from harness import UserError
from harness.cli.common import add_json, print_json, print_table, printable, show, warn, workspace_at
from harness.workflow import roles
from harness.workspace import Workspace

EFFECTS = ()


def configure(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("name", nargs="?", metavar="NAME", help="the role to take; without one, list them")
    which.add_argument("--off", action="store_true", help="drop this session's role")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    workspace = workspace_at()
    session = workspace.env.get("HARNESS_SESSION_ID", "")
    if args.name:
        _take(workspace, session, args)
        return 0
    if args.off:
        roles.drop(workspace, session)
    if args.off and not args.json:
        print("This session holds no role.")
    else:
        _list(workspace, session, args.json)
    return 0


def _take(workspace: Workspace, session: str, args: argparse.Namespace) -> None:
    known = roles.available(workspace)
    role = known.get(args.name.strip().lower())
    if not role:
        raise UserError(printable(f"There is no role {args.name!r}. Choose from: {', '.join(known)}."))
    if session:
        roles.take(workspace, session, role)
    else:
        warn("This is not run from a session, so the role is only shown. In a session, use /role.")
    if args.json:
        print_json({**vars(role), "text": role.text, "held": bool(session)})
    else:
        show(roles.wording(role) if session else role.text)


def _list(workspace: Workspace, session: str, as_json: bool) -> None:
    known, held = roles.available(workspace).values(), roles.held(workspace, session)
    current = held.name if held else ""
    if as_json:
        print_json([{**vars(role), "purpose": role.purpose, "held": role.name == current} for role in known])
    else:
        print_table([("*" if role.name == current else "", role.name, role.source, role.purpose) for role in known])
