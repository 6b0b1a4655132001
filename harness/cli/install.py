"""`harness install`, which is also what install.sh runs."""

from __future__ import annotations

import argparse

from harness import UserError, __version__
from harness.base import disk
from harness.base.command_effects import Unjudged, UserOnly
from harness.base.store import Store
from harness.cli.common import print_findings, workspace_at
from harness.clients.checkup import FAIL, Finding
from harness.clients.choice import chosen_client
from harness.clients.installing import Places
from harness.guard.overrides import grants
from harness.setup.install import check, link, plan, selftest, skills, steps
from harness.setup.install.manifest import Manifest
from harness.setup.install.places import (
    find_places,
    installable_clients,
    installer_of,
    is_unguarded,
    others_of,
    with_others,
)
from harness.text.counts import counted

DEFAULT_CLIENT, *OTHER_CLIENTS = installable_clients()
OTHER_CLIENT_OPTIONS = " ".join(f"--{client.name}" for client in OTHER_CLIENTS)
ALWAYS_THE_USERS = f"--uninstall --trunk --all {OTHER_CLIENT_OPTIONS}"  # even with --no-permissions
EFFECTS = (
    UserOnly("change the kit's install", unless=f"--check --dry-run --no-permissions {ALWAYS_THE_USERS}"),
    UserOnly("change the kit's install", when=ALWAYS_THE_USERS, unless="--check --dry-run"),
    Unjudged("~/*", "it renews the kit's own files, and grants nothing", when="--no-permissions"),
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.allow_abbrev = False  # the guard knows these flags by their full names
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--check", action="store_true", help="report on this machine and the install; change nothing")
    mode.add_argument("--uninstall", action="store_true", help="remove what the installer added; keep ~/.harness")
    parser.set_defaults(clients=[])
    for client in (*OTHER_CLIENTS, DEFAULT_CLIENT):
        about = installer_of(client).option_help
        parser.add_argument(f"--{client.name}", dest="clients", action="append_const", const=client.name, help=about)
    parser.add_argument("--all", action="store_true", help="for every client found on this machine")
    parser.add_argument("--dry-run", action="store_true", help="list what would change; change nothing")
    parser.add_argument("--no-permissions", action="store_true", help="leave the allow rules and sandbox paths alone")
    parser.add_argument("--trunk", action="store_true", help="also run `harness allow trunk --everywhere`")


def run(args: argparse.Namespace) -> int:
    if args.trunk and (args.check or args.uninstall):
        raise UserError("--trunk goes only with an install. `harness allow trunk --revoke --everywhere` takes it back.")
    chosen = _chosen_places(args)
    foreseen: dict[str, bool] = {}
    if len(chosen) == 1:
        failed = [] if _run_for(chosen[0], args, foreseen) == 0 else chosen
    else:
        failed = [places for places in chosen if _run_among_several(places, args, foreseen)]
    if args.trunk:
        _allow_trunk(args.dry_run)
    if args.dry_run and not args.check:
        print("This was a dry run: nothing was changed.")
    elif not (args.check or args.uninstall):
        _close(chosen[0], is_plain=not (args.all or args.clients))
    if failed and len(chosen) > 1:
        raise UserError(f"see above for what failed in: {', '.join(places.client.title for places in failed)}.")
    return int(bool(failed))


def _chosen_places(args: argparse.Namespace) -> list[Places]:
    """The clients that the options mean, in the order in which to serve them."""
    if not (args.all or args.clients):
        return [find_places(_chosen_client())]
    everyone = with_others(find_places())
    chosen = [places for places in everyone if places.client.name in args.clients or _is_among_all(places, args)]
    if not chosen and not args.uninstall:
        options = f"--{DEFAULT_CLIENT.name} {OTHER_CLIENT_OPTIONS}"
        raise UserError(f"no client that needs an install was found on this machine. Name one: {options}")
    if args.uninstall:  # the copy of the kit that is running goes last, since the others' turns load code from it
        chosen.sort(key=lambda places: places.mirror.resolve() == places.source.resolve())
    return chosen or everyone[:1]


def _is_among_all(places: Places, args: argparse.Namespace) -> bool:
    if not args.all:
        return False
    return places.is_installed or bool(Manifest.load(places).files) or (not args.uninstall and is_unguarded(places))


def _run_among_several(places: Places, args: argparse.Namespace, foreseen: dict[str, bool]) -> int:
    """One client's trouble must not leave the others unguarded."""
    print(f"== {places.client.title}")
    try:
        return _run_for(places, args, foreseen)
    except (UserError, OSError) as error:
        return _report([Finding(FAIL, "install", str(error))])
    finally:
        print()


def _run_for(places: Places, args: argparse.Namespace, foreseen: dict[str, bool]) -> int:
    permissions = not args.no_permissions
    if args.check:
        return _report(list(check.findings(places, permissions)))
    with steps.lock(places.home):
        work = plan.uninstall(places) if args.uninstall else plan.install(places, permissions, foreseen)
        _carry_out(work, places, args.dry_run)
        if args.dry_run:
            foreseen[places.client.name] = not (args.uninstall or skills.lender(places, foreseen))
        for other in others_of(places):
            # One that is about to go as well needs no skills in the meantime.
            if other.is_installed and not (args.uninstall and (args.all or other.client.name in args.clients)):
                _carry_out(plan.settle_skills(other, foreseen), other, args.dry_run)
    if args.dry_run:
        return 0
    if not args.uninstall:
        return _finish(places, changed=bool(work.changes))
    if work.changes:
        print(f"Uninstalled. Backups and your data in ~/.harness are kept. Restart {places.client.title}.")
    else:
        print(f"Nothing is installed in {places.config}.")
    return 0


def _carry_out(work: steps.Plan, places: Places, is_dry_run: bool) -> None:
    if not is_dry_run:
        work.apply()
    _describe(work, places, is_dry_run)


def _allow_trunk(is_dry_run: bool) -> None:
    if not is_dry_run:
        grants.give(workspace_at(), grants.TRUNK, grants.EVERYWHERE, 0, grants.TRUNK_RULES)
    print(f"  allow  trunk ({', '.join(grants.TRUNK_RULES)}) everywhere, until revoked")


def _chosen_client() -> str:
    """The client that the config chooses. It writes nothing, since `--check` and `--dry-run` change nothing."""
    Store.read_only = True
    try:
        return chosen_client(workspace_at())
    finally:
        Store.read_only = False


def _report(findings: list[Finding]) -> int:
    print_findings(findings)
    return int(any(finding.level == FAIL for finding in findings))


def _describe(work: steps.Plan, places: Places, in_full: bool) -> None:
    summed_up: set[steps.Step] = set()
    for folder in () if in_full else (places.mirror, places.config / skills.FOLDER):
        inside = [step for step in work.changes if disk.below(str(step.path), str(folder))]
        if inside:
            print(f"  {inside[0].verb:<7}{folder} ({counted(len(inside), 'file')})")
        summed_up.update(inside)
    for step in work.changes:
        if step not in summed_up:
            print(f"  {step.verb:<7}{step.path}")
    for note in work.notes:
        print(f"Note: {note}")


def _finish(places: Places, changed: bool) -> int:
    state = "is installed" if changed else "is already up to date"
    print(f"claude-harness {__version__} {state} in {places.config}.", flush=True)
    failure = selftest.failure(places)
    if failure:
        raise UserError(f"the guard is OFF: {failure}\nGet the kit afresh, then run {places.install_command}.")
    if _report(list(places.installer.blockers(places))):
        return 1
    print("The guard answered a test call.")
    if step := places.installer.next_step(places):
        print(f"Next: {step}")
    elif changed:
        print(f"Next: restart {places.client.title}, so that it loads the hooks.")
    return 0


def _close(places: Places, is_plain: bool) -> None:
    """What is said once, after the last install."""
    if line := places.is_installed and link.path_line(places):
        print(f"To put `harness` on your PATH, add this to your shell's start-up file:\n  {line}")
    unguarded = [other.client for other in others_of(places) if is_plain and is_unguarded(other)]
    if unguarded:
        names = ", ".join(f"{client.title} (--{client.name})" for client in unguarded)
        print(f"Also on this machine, and not guarded: {names}.\nTo guard all, run {places.command_with(' --all')}.")
