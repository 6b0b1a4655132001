"""Saving and restoring a session. HARNESS_BENCH_TRANSCRIPTS names a folder of real transcripts to shrink."""

import json
import os
import shlex
import sys
from itertools import cycle
from pathlib import Path

from timing import Bench

KIT = Path(__file__).resolve().parents[2]
PEAK = (
    "import resource, subprocess, sys; subprocess.check_output(sys.argv[1:]);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> (20 if sys.platform == 'darwin' else 10))"
)
CLI = "~/.claude/harness/bin/harness session"


def write_transcript(path: Path, megabytes: int) -> str:
    """Calls that print the kit's own source, which the client records twice. Returns the shell line that names it."""
    sources = cycle([(path.name, path.read_text()) for path in sorted(KIT.glob("harness/**/*.py"))])
    with path.open("w") as file:
        while file.tell() < megabytes << 20:
            (name, text), call = next(sources), f"call{file.tell()}"
            use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": f"cat {call}/{name}"}}
            result = {"type": "tool_result", "tool_use_id": call, "content": text}
            for record in (
                {"type": "user", "message": {"content": f"Look at {name}."}},
                {"type": "assistant", "message": {"content": [use]}},
                {"type": "user", "message": {"content": [result]}, "toolUseResult": {"stdout": text}},
            ):
                print(json.dumps(record), file=file)
    return naming(path)


def naming(path: Path) -> str:
    return f"export HARNESS_TRANSCRIPT={shlex.quote(str(path))}; "


def run(bench: Bench) -> None:
    named = write_transcript(bench.home / "large.jsonl", 10)
    bench.command("Saving a 10 MB transcript", f"{named}{CLI} save --force", runs=3)
    latest = json.loads(bench.run(f"{CLI} list --json", "feature"))[0]["id"]
    bench.command("Restoring it with `--full`", f"{CLI} restore {latest} --full", runs=3)
    named = write_transcript(bench.home / "large.jsonl", 100)
    peak = bench.run(f"{named}{shlex.join([sys.executable, '-c', PEAK])} {CLI} save --force", "feature")
    print(f"Saving 100 MB takes {peak.strip()} MB of memory.", file=sys.stderr)
    folder = os.environ.get("HARNESS_BENCH_TRANSCRIPTS")
    for path in sorted(Path(folder).resolve().glob("*.jsonl")) if folder else ():
        save = json.loads(bench.run(f"{naming(path)}{CLI} save --force --json", "feature"))
        print(f"{path.name} shrinks by {1 - save['bytes'] / path.stat().st_size:.0%}.", file=sys.stderr)
