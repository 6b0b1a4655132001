"""`harness recall` on 1 GB of generated transcripts, beside `grep -r`."""

from __future__ import annotations

import itertools
import json
import os
import pty
import random
import re
import shlex
import subprocess
import time
import uuid
from contextlib import suppress
from pathlib import Path

from timing import Bench

from harness import KIT
from harness.base import times
from harness.clients.claude.transcripts import slug

SIZE = 10**9
FIRST_DAY = times.from_stamp("2026-01-05T00:00:00Z")
NEEDLE = "Round refunds half to even, as the ledger does"
RARE = "(?i)refund|ledger"  # in no other session


class Writer:
    """Sessions shaped like Claude Code's. Most bytes are tool output, which the client writes down more than once.

    The words are those of the kit's manual and 30,000 made-up names, drawn by Zipf's law. The output is its source.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self.random = random.Random(0)
        manual = " ".join(page.read_text() for page in sorted(Path(KIT).glob("docs/**/*.md"))).split()
        plain = [word for word in dict.fromkeys(manual) if word.isalpha() and not re.match(RARE, word)]
        names = [self.random.choice(plain) + self.random.choice(plain).title() for _ in range(30_000)]
        self.words = [*plain, *names]
        self.weights = list(itertools.accumulate(1 / rank for rank in range(1, len(self.words) + 1)))
        self.code = "".join(path.read_text() for path in sorted(Path(KIT).glob("harness/guard/**/*.py")))
        self.files = [f"src/{self.random.choice(plain)}/{name}.py" for name in names[:2000]]

    def prose(self, count: int) -> str:
        words = self.random.choices(self.words, cum_weights=self.weights, k=count)
        return "\n".join(" ".join(words[start : start + 18]) + "." for start in range(0, count, 18))

    def output(self, mean: int) -> str:
        start = self.random.randrange(len(self.code))
        return self.code[start : start + int(self.random.expovariate(1 / mean))]

    def call(self, tool: str, given: dict, output: str) -> list[dict]:
        call = f"toolu_{self.random.getrandbits(96):x}"
        result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call, "content": output}]}
        return [
            self.reply({"type": "tool_use", "id": call, "name": tool, "input": given}),
            {"type": "progress", "data": {"type": "hook_progress", "output": output[:1500]}},
            {"type": "user", "message": result, "toolUseResult": {"stdout": output}},
        ]

    def reply(self, block: dict) -> dict:
        usage = {"input_tokens": 5, "output_tokens": 90, "cache_read_input_tokens": 50_000}
        message = {"id": f"msg_{self.random.getrandbits(96):x}", "model": "claude-sonnet-4-5", "role": "assistant"}
        return {"type": "assistant", "message": {**message, "content": [block], "usage": usage}}

    def turn(self, prompt: str, files: list[str]) -> list[dict]:
        records = [{"type": "user", "message": {"role": "user", "content": prompt}}]
        for _ in range(self.random.randint(2, 10)):
            path = f"{self.root}/{self.random.choice(files)}"
            records.append(self.reply({"type": "text", "text": self.prose(self.random.randint(8, 40))}))
            records += self.call("Read", {"file_path": path}, self.output(7000))
            edit = {"file_path": path, "old_string": self.output(400), "new_string": self.output(600)}
            test = {"command": f"pytest {path} 2>&1 | tail -40"}
            records += self.call(*self.random.choice([("Edit", edit), ("Bash", test)]), self.output(1500))
        if self.random.random() < 0.2:
            subject = self.prose(8)
            command = f"git add -A && git commit -m \"$(cat <<'EOF'\n{subject}\n\n{self.prose(40)}\nEOF\n)\""
            records += self.call("Bash", {"command": command}, f"[topic {self.random.getrandbits(28):07x}] {subject}")
        return [*records, self.reply({"type": "text", "text": self.prose(self.random.randint(60, 300))})]

    def session(self, number: int, name: str) -> bytes:
        files = self.random.sample(self.files, 8)
        prompts = [self.prose(self.random.randint(5, 80)) for _ in range(self.random.randint(1, 20))]
        prompts += [NEEDLE] * (number == 100)
        common = {"cwd": str(self.root), "sessionId": name, "version": "2.1.42", "gitBranch": f"topic{number // 4}"}
        lines = []
        for count, record in enumerate(record for prompt in prompts for record in self.turn(prompt, files)):
            own = {"uuid": f"{name}-{count}", "timestamp": times.stamp(FIRST_DAY + 10_000 * number + 5 * count)}
            lines.append(json.dumps({**common, **record, **own}, separators=(",", ":")) + "\n")
        return "".join(lines).encode()


def first_index(bench: Bench) -> str:
    """The table's cells for a first search, which is given a terminal so that it draws its progress bar."""
    ours, theirs = pty.openpty()
    start, command = time.perf_counter(), ["harness", "recall", "refunds ledger"]
    child = subprocess.Popen(command, cwd=bench.path("feature"), env=bench.env, stdout=subprocess.PIPE, stderr=theirs)
    os.close(theirs)
    drawn = b""
    with suppress(OSError):  # how Linux ends a terminal's output
        while part := os.read(ours, 4096):
            drawn += part
    _, status, used = os.wait4(child.pid, 0)
    if status or b" 50%" not in drawn or not child.stdout or NEEDLE.encode() not in child.stdout.read():
        raise SystemExit("the first search did not draw its bar and find the session")
    megabytes = used.ru_maxrss / (10**6 if os.uname().sysname == "Darwin" else 1000)
    return f"{time.perf_counter() - start:.1f} | {used.ru_utime + used.ru_stime:.1f} | {megabytes:.0f}"


def run(bench: Bench) -> None:
    writer = Writer(bench.path("feature"))
    folder = bench.home / ".claude/projects" / slug(str(writer.root))
    folder.mkdir(parents=True)
    size = count = 0
    while size < SIZE:
        name = str(uuid.UUID(int=writer.random.getrandbits(128)))
        size += (folder / f"{name}.jsonl").write_bytes(writer.session(count, name))
        count += 1
    cells = first_index(bench)
    kept = sum(path.stat().st_size for path in bench.home.glob(".harness/projects/*/recall/**/*")) / 10**6
    print(f"| 1 GB in {count} sessions | seconds | CPU seconds | peak MB | MB on disk |\n|---|---|---|---|---|")
    print(f"| The first index | {cells} | {kept:.0f} |", flush=True)

    question = "why do we round refunds half to even?"
    searches = {
        "Two rare words": ["refunds ledger"],
        "A question": [question],
        "A question, with `--until`": [question, "--until", "2026-02-15"],
        "A file": ["--file", "src"],
        "8,000 characters": [writer.prose(1500)[:8000]],
    }
    for title, words in searches.items():
        bench.command(title, shlex.join(["harness", "recall", *words]))
    for options in ("-rl", "-rli"):
        bench.command(f"`grep {options}` for one word", f"grep {options} refunds {shlex.quote(str(folder))}", runs=3)
