"""Every hook event, cold and warm, on small and large inputs. No input repeats."""

from __future__ import annotations

from timing import Bench

COMMANDS = (
    "git status --short && git log --oneline -{n}",
    "grep -rn 'word{n}' src | head -20",
    "npm test -- --shard {n} 2>&1 | tail -30",
    "gh pr view {n} --json title,body --jq .title",
    "git add src/app.py && git commit -m \"$(cat <<'EOF'\nChange {n}\nEOF\n)\"",
    "cd src && find . -name '*.py' -newer app.py | wc -l # {n}",
)


def everyday(bench: Bench, event: str, **fields: object) -> list[bytes]:
    lines = [COMMANDS[n % len(COMMANDS)].format(n=n) for n in range(bench.count)]
    return [bench.event(event, "Bash", {"command": line}, **fields) for line in lines]  # type: ignore[arg-type]


def run(bench: Bench) -> None:
    many, few = range(bench.count), range(bench.count // 6)
    file = "{feature}/src/app.py"
    edits = [{"file_path": file, "old_string": "1", "new_string": str(n)} for n in many]
    writes = [{"file_path": file, "content": f"x = {n}\n" * 17_000} for n in few]

    def row(title: str, event: str, inputs: list[bytes], at: str = "feature") -> None:
        bench.row(f"{event}: {title}", bench.both_paths(event), inputs, at)

    def bash(lines: list[str], at: str = "feature") -> list[bytes]:
        return [bench.event("PreToolUse", "Bash", {"command": line}, at) for line in lines]

    row("Bash", "PreToolUse", everyday(bench, "PreToolUse"))
    row("Read", "PreToolUse", [bench.event("PreToolUse", "Read", {"file_path": file, "offset": n}) for n in many])
    row("Edit", "PreToolUse", [bench.event("PreToolUse", "Edit", given) for given in edits])
    row("Write, 100 KB", "PreToolUse", [bench.event("PreToolUse", "Write", given) for given in writes])
    row("a deny on main", "PreToolUse", bash([f"echo x > f{n}" for n in few], "main"), "main")
    unknown = bash([f"generate --seed {n}" for n in few], "main")
    row("an unknown program on main", "PreToolUse", unknown, "main")
    row("an unknown program on main", "PostToolUse", unknown, "main")  # the same calls, so each is being watched
    row("a 1 MB heredoc", "PreToolUse", bash([f"cat > n{n} <<E\n" + "a $line\n" * 120_000 + "E" for n in few]))
    row("10,000 commands", "PreToolUse", bash([f"ls -l d{n}; " * 10_000 for n in few]))
    row("Bash", "PostToolUse", everyday(bench, "PostToolUse", tool_response={"stdout": "ok\n" * 20}))
    row(
        "Bash, 30 KB of output",
        "PostToolUse",
        everyday(bench, "PostToolUse", tool_response={"stdout": "ok\n" * 10_000}),
    )
    row("Edit", "PostToolUse", [bench.event("PostToolUse", "Edit", given) for given in edits])
    row("Bash", "PostToolUseFailure", everyday(bench, "PostToolUseFailure", error="Exit code 1\nno such file"))
    for title, words in (("a line", 5), ("50 KB", 10_000)):
        prompts = [bench.event("UserPromptSubmit", prompt=f"Step {n}:" + " word" * words) for n in many]
        row(title, "UserPromptSubmit", prompts)
    for event in [name for name in bench.hooks if "ToolUse" not in name and name != "UserPromptSubmit"]:
        bench.row(event, {"cold only": bench.hook(event)}, everyday(bench, event, source="startup")[: len(few)])
