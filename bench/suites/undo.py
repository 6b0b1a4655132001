"""Saving files before a delete, and bringing them back."""

from timing import Bench


def run(bench: Bench) -> None:
    for count in (1, 1000):
        folder = bench.path(f"feature/drafts{count}")
        folder.mkdir()
        for index in range(count):
            (folder / f"{index}.md").write_text(f"draft {index}\n" * 100)
        inputs = [bench.event("PreToolUse", "Bash", {"command": f"rm -r {folder.name}"}) for _ in range(5)]
        bench.row(f"Saving {count:,} small files", bench.both_paths("PreToolUse"), inputs)
    latest = bench.run("harness undo --list", "feature").split()[0]
    bench.command("Restoring 1,000 files", f"rm -r drafts1000; harness undo {latest} --yes", runs=3)
    bench.command("`harness undo --list`", "harness undo --list")
