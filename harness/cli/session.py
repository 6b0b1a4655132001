from __future__ import annotations

import argparse

from harness import UserError
from harness.cli.common import (
    add_json,
    number_from,
    print_answer,
    print_table,
    root_at,
    workspace_at,
)
from harness.sessions.restore import restore
from harness.sessions.save import caught_up, save_by_hand
from harness.sessions.save_store import SaveStore
from harness.sessions.wording import dated, handover, title
from harness.text.counts import and_more

EFFECTS = ()


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    save = actions.add_parser("save", help="save this session, or from a terminal this work tree's latest")
    save.add_argument("note", nargs="*", help="a save with a note is never removed automatically")
    save.add_argument("--force", action="store_true", help="save even if nothing has changed")
    listing = actions.add_parser("list", help="list this project's saves, newest first")
    amount = listing.add_mutually_exclusive_group()
    amount.add_argument("--recent", type=number_from(0), default=10, metavar="N", help="how many (10)")
    amount.add_argument("--all", action="store_true", help="all of them")
    show = actions.add_parser("show", help="show a save's hand-over")
    restoring = actions.add_parser("restore", help="give the hand-over and what has changed since")
    for command in show, restoring:
        command.add_argument("id", help="a save's id or its unique start")
    show.add_argument("--plan", action="store_true", help="show the session's whole plan instead")
    restoring.add_argument("--full", action="store_true", help="also write the whole conversation to a readable file")
    cleanup = actions.add_parser("cleanup", help="remove old saves; with no limit named, as the settings say")
    cleanup.add_argument("--keep", type=number_from(0), metavar="N", help="keep the N most recent")
    cleanup.add_argument("--older-than", type=hours, metavar="HOURS", help="remove only those older than this")
    cleanup.add_argument("--include-noted", action="store_true", help="also remove saves that have a note")
    cleanup.add_argument("--dry-run", action="store_true", help="only say what would go")
    for command, action in (save, _save), (listing, _list), (show, _show), (restoring, _restore), (cleanup, _cleanup):
        add_json(command)
        command.set_defaults(action=action)


def hours(text: str) -> float:
    if not float(text) >= 0:
        raise argparse.ArgumentTypeError(f"{text} is not a number from 0")
    return float(text)


def run(args: argparse.Namespace) -> int:
    workspace = workspace_at()
    args.action(SaveStore(workspace, root_at(workspace)), args)
    return 0


def _save(saves: SaveStore, args: argparse.Namespace) -> None:
    made, is_new = save_by_hand(saves, " ".join(args.note), args.force)
    said = f"Saved {made.id}" if is_new else f"Nothing has changed since {made.id}. To save again, add --force."
    print_answer(args, {**saves.facts(made), "new": is_new}, said)


def _list(saves: SaveStore, args: argparse.Namespace) -> None:
    found = saves.listed()
    shown = found if args.all else found[: args.recent]
    if args.json or not found:
        print_answer(args, [saves.facts(save) for save in shown], "No saved sessions here. One is saved as it ends.")
        return
    print_table([(save.id, dated(save), save.branch, save.reason, title(save)) for save in shown])
    if len(shown) < len(found):
        print(and_more(len(found) - len(shown), "") + ": add --all")


def _show(saves: SaveStore, args: argparse.Namespace) -> None:
    save = caught_up(saves, saves.find(args.id))
    if not args.plan:
        print_answer(args, saves.facts(save), handover(save, saves.workspace.cli))
    elif plan := saves.plan_of(save):
        print_answer(args, {**saves.facts(save), "plan": plan}, plan)
    else:
        raise UserError(f"{save.id} has no plan: none was proposed or approved in its session.")


def _restore(saves: SaveStore, args: argparse.Namespace) -> None:
    restored = restore(saves, saves.find(args.id), args.full)
    facts = {**saves.facts(restored.save), "changes": restored.changes, "conversation": restored.conversation}
    print_answer(args, facts, restored.in_words(saves.workspace.cli))


def _cleanup(saves: SaveStore, args: argparse.Namespace) -> None:
    surplus = saves.surplus(args.keep, args.older_than, args.include_noted)
    records = [saves.facts(save) for save in surplus]
    if not args.dry_run:
        saves.remove(surplus)
    lines = [f"{'Would remove' if args.dry_run else 'Removed'} {save.id}  {title(save)}" for save in surplus]
    print_answer(args, records, "\n".join(lines) or "Nothing to remove.")
