"""Starting a session with a full memory, and recording a call."""

from timing import Bench

from harness.memory.inject import SHARES


def run(bench: Bench) -> None:
    (folder,) = bench.home.glob(".harness/projects/feature-*")
    (folder / "context").mkdir(exist_ok=True)
    for topic in SHARES:
        lines = [f"- Note {index} on {topic}: keep the billing code apart from the rest.\n" for index in range(200)]
        (folder / f"context/{topic}.md").write_text("".join(lines))
    starts = [bench.event("SessionStart", source="startup")] * 20
    bench.row("SessionStart with 1,600 entries", {"command": bench.hook("SessionStart")}, starts)
    calls = [bench.event("PostToolUse", "Bash", {"command": f"pytest -k case{index}"}) for index in range(30)]
    bench.row("PostToolUse, recorded", bench.both_paths("PostToolUse"), calls)
