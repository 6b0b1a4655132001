from __future__ import annotations

import argparse

from harness import UserError
from harness.base.command_effects import UserOnly
from harness.cli.common import add_json, print_json, print_table, root_at, seconds_in, until, utc, warn, workspace_at
from harness.config.spelling import spelled, suggestion
from harness.guard.overrides import grants
from harness.guard.verdict import rules_at
from harness.workspace import Workspace

EFFECTS = (UserOnly("change which rules hold", unless="--list"),)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.allow_abbrev = False  # the guard knows these flags by their full names
    parser.add_argument("rule", nargs="?", help="an id from `harness rules`, or all")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--for", dest="time", metavar="TIME", help="such as 30m, 1h or 7d (default: until revoked)")
    mode.add_argument("--list", action="store_true", help="show every grant")
    mode.add_argument("--revoke", action="store_true", help="take the grant back; with no rule, every one made here")
    parser.add_argument("--everywhere", action="store_true", help="for every repository, not only this one")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    workspace = workspace_at()
    here = root_at(workspace)
    root = grants.EVERYWHERE if args.everywhere else here
    if args.list:
        own = grants.given_for(workspace, here)  # first, so that a repository that has moved has its new name
        listed = {grant.path: grant for grant in (*grants.every_grant(workspace), *own)}
        shown = [grant for grant in listed.values() if not args.rule or spelled(args.rule, [grant.rule])]
        rows = [(grant.rule, _place(grant.root, workspace), until(grant.until)) for grant in shown]
        if not args.json:
            print_table(rows or [("No rule is lifted.",)])
    else:
        shown = _revoke(args.rule, root, workspace) if args.revoke else [_give(args.rule, root, args.time, workspace)]
        for grant in [] if args.json else shown:
            print(_revoked(grant, workspace) if args.revoke else _given(grant, workspace))
    if args.json:
        print_json([{"rule": each.rule, "root": each.root or None, "until": utc(each.until)} for each in shown])
    return 0


def _give(name: str | None, root: str, time: str | None, workspace: Workspace) -> grants.Grant:
    if not name:
        raise UserError("name the rule to lift, as in `harness allow R11 --for 1h`. `harness rules` lists them.")
    known = [grants.ALL, *(rule.id for rule in rules_at(workspace.config(root_at(workspace))))]
    rule = spelled(name, known)
    if not rule:
        raise UserError(f"there is no rule {name}; {suggestion(name, known)}")
    return grants.give(workspace, rule, root, 0 if time is None else seconds_in(time))


def _revoke(name: str | None, root: str, workspace: Workspace) -> list[grants.Grant]:
    def named(given: list[grants.Grant]) -> list[grants.Grant]:
        return [grant for grant in given if not name or spelled(name, [grant.rule, grants.ALL])]

    revoked = named(grants.given_for(workspace, root))
    for grant in revoked:
        grant.revoke()
    rule = spelled(name or "", [each.id for each in rules_at(workspace.config())])
    left = grants.in_force(workspace, root_at(workspace))
    for grant in [each for each in left if each in named(left) or each.covers(rule)]:
        where = f"in {workspace.show(grant.root)}" if grant.root else "with --everywhere"
        warn(f"a grant for {grant.rule} still holds here. To end it, revoke {grant.rule} {where}.")
    if not revoked:
        warn(f"{name or 'nothing'} {'has no grant' if name else 'is lifted'} {_place(root, workspace)}.")
    return revoked


def _given(grant: grants.Grant, workspace: Workspace) -> str:
    subject = "Every rule" if grant.rule == grants.ALL else grant.rule
    rest = " R02, the catastrophic deletes of R05 and the kit's own protection still hold." * (grant.rule == grants.ALL)
    lifted = f"{subject} is lifted {_place(grant.root, workspace)} {until(grant.until)}."
    return f"{lifted}{rest}\n`harness log` shows what it would have stopped."


def _revoked(grant: grants.Grant, workspace: Workspace) -> str:
    return f"The grant for {grant.rule} {_place(grant.root, workspace)} is revoked."


def _place(root: str, workspace: Workspace) -> str:
    return f"in {workspace.show(root)}" if root else "everywhere"
