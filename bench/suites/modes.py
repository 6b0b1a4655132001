"""Recommending a mode for 100 tasks, and starting work on them, beside the CLI's own start."""

from timing import Bench


def run(bench: Bench) -> None:
    rows = "".join(
        f"| {n} | Write `src/m{n % 40}.py` | It works | {n // 3 or '-'} | cc:todo |\n" for n in range(1, 101)
    )
    head = "| Task | Title | DoD | Depends | Status |\n|---|---|---|---|---|\n"
    (bench.path("feature") / "Plans.md").write_text(head + rows)
    commands = {
        "`--version`": "harness --version",
        "`plans next`": "harness plans next",
        "`recommend all`": "harness recommend all",
        "`work all`": "harness work all --stay",
    }
    bench.row("100 tasks", commands, [b""] * min(bench.count, 20))
