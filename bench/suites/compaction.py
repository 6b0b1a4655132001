"""Compacting 100,000 events from nothing."""

import json
import time

from timing import Bench


def run(bench: Bench) -> None:
    kinds = [
        ("user-prompts", "text", "Look at case {}, please. It fails when the cart is empty."),
        ("tool-failures", "command", "pytest tests/test_{}.py"),
        *[("file-changes", "path", "src/part{}.py")] * 2,
        *[("tool-uses", "path", "src/part{}.py")] * 3,
        ("tool-uses", "command", "grep -rn name{} src | head"),
        ("tool-uses", "command", "pytest tests/test_{}.py"),
        ("tool-uses", "command", "npm test"),
    ]
    bench.run("harness memory add facts 'A shop.'", "feature")
    (folder,) = (path.parent for path in bench.home.glob(".harness/projects/*/context"))
    (folder / "events").mkdir(exist_ok=True)
    for index in range(100_000):
        stream, field, text = kinds[index % 10]
        event = {"time": time.time(), "session": str(index // 200), "cwd": ".", field: text.format(index // 10)}
        with (folder / f"events/{stream}.jsonl").open("a") as file:
            print(json.dumps(event), file=file)
    bench.command("Compacting 100,000 events", f"rm '{folder}/compaction.json'; harness compact rules", runs=3)
