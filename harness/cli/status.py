from __future__ import annotations

import argparse

from harness import __version__, disk, warm
from harness.cli.common import add_json, print_json, workspace_at


def configure(parser: argparse.ArgumentParser) -> None:
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    workspace = workspace_at()
    folder = warm.run_folder()
    running = bool(folder) and warm.is_running(folder)
    process = int(disk.read_text(folder + "/lock") or 0) if running else None
    if args.json:
        print_json({"version": __version__, "helper": {"running": running, "pid": process}})
        return 0
    if running:
        state = f"running, pid {process}"
    elif not folder:
        state = "not running: this copy of the kit is not installed"
    elif workspace.config().is_off("hooks.warm"):
        state = "not running: hooks.warm is false"
    else:
        state = "not running; the next session or tool call starts it"
    print(f"claude-harness {__version__}\nHelper: {state}")
    return 0
