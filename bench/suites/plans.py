"""Checking a large plan through the CLI."""

import shlex
import tempfile
from pathlib import Path

from timing import Bench


def run(bench: Bench) -> None:
    rows = "".join(f"| {n} | Task {n} | It works | {n - 1 or '-'} | cc:todo |\n" for n in range(1, 2001))
    with tempfile.TemporaryDirectory() as folder:
        plan = Path(folder, "Plans.md")
        plan.write_text("| Task | Title | DoD | Depends | Status |\n|---|---|---|---|---|\n" + rows)
        bench.command("`harness plans check-deps`, 2,000 tasks", f"harness plans check-deps {shlex.quote(str(plan))}")
