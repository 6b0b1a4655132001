"""Verdicts that depend on the disk, in a repository of 100,000 files."""

from timing import Bench


def run(bench: Bench) -> None:
    root = bench.path("feature")
    for folder in range(1000):
        (root / f"lib/{folder}").mkdir(parents=True)
        for file in range(100):
            (root / f"lib/{folder}/{file}.txt").write_text(f"{folder % 7} {file}\n")
    bench.run("sleep 1; git add -A; git -c gc.auto=0 commit -qm many; echo unsaved >> lib/500/1.txt", "feature")
    for command in ("git reset --hard", "rm -rf lib", "rm -rf lib/7", "git add -A", "find . -name '*.pyc' -delete"):
        inputs = [bench.event("PreToolUse", "Bash", {"command": command}) for _ in range(5)]
        bench.row(f"`{command}`", bench.both_paths("PreToolUse"), inputs)
