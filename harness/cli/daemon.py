from __future__ import annotations

import argparse

from harness.base.command_effects import Schedules
from harness.base.store import Store
from harness.cli.common import printable, workspace_at
from harness.memory import daemon
from harness.memory.schedule import MINUTES, Schedule

EFFECTS = (
    Schedules("install the timer that compacts memory", when="install"),
    Schedules("uninstall the timer that compacts memory", when="uninstall"),
)


def configure(parser: argparse.ArgumentParser) -> None:
    actions = ("install", "uninstall", "status", "run-once")
    about = "add or remove the timer, show its state (the default), or compact now what is waiting"
    parser.add_argument("action", nargs="?", type=str.lower, choices=actions, default="status", help=about)


def run(args: argparse.Namespace) -> int:
    workspace = workspace_at()
    schedule, store = Schedule(workspace), Store(workspace.home)
    if args.action == "run-once":
        lines, failures = daemon.run_once(workspace)
        print(*map(printable, lines or ["No project has events pending."]), sep="\n")
        return int(failures > 0)
    if args.action == "install":
        schedule.install()
    elif args.action == "uninstall" and schedule.is_installed:
        schedule.uninstall()
    if not schedule.is_installed:
        print("Schedule: not installed")
    elif schedule.is_active:
        print(f"Schedule: every {MINUTES} minutes, from {workspace.show(str(schedule.paths[-1]))}")
    else:
        print("Schedule: installed, but not running. To start it: harness daemon install")
    print(f"Projects waiting: {len(daemon.waiting(store))}\nLog: {workspace.show(store.path(daemon.LOG))}")
    return 0
