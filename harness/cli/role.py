from __future__ import annotations

import argparse

from harness import UserError
from harness.cli.common import add_json, print_json, print_table, printable, warn, workspace_at
from harness.workflow import roles

EFFECTS = ()


def configure(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("name", nargs="?", metavar="NAME", help="the role to take; without one, list them")
    which.add_argument("--off", action="store_true", help="drop this session's role")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    workspace = workspace_at()
    session, known = workspace.env.get("HARNESS_SESSION_ID", ""), roles.available(workspace)
    if args.name:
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
            print(printable(roles.wording(role) if session else role.text, keep="\n\t"))
        return 0
    if args.off:
        roles.drop(workspace, session)
    held = roles.held(workspace, session)
    current = held.name if held else ""
    if args.json:
        print_json([{**vars(each), "purpose": each.purpose, "held": name == current} for name, each in known.items()])
    elif args.off:
        print("This session holds no role.")
    else:
        print_table([("*" * (name == current), name, each.source, each.purpose) for name, each in known.items()])
    return 0
