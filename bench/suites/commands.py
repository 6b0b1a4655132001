"""Every command and every once-a-session hook, in a project of the usual size and in one ten times as large."""

import json
import shlex

from suites.retro import session
from timing import Bench

from harness.clients.transcript_files import slug
from harness.events import handle

# Not here: gate, and work with Codex, which take as long as Codex does; daemon install, which asks the system.
COMMANDS = """
--version | explain 'rm -rf lib/1' | rules | log | allow --list | trust | validate | status | role | completion bash
bounded typo | goal | resume | plan export --stay | work 1 --stay | recommend all | review 1 | isolate --info
evidence collect -- true | evidence list | release | plans list | plans next | plans set 2 wip | plans check-deps
plans graph | sprint-contract 1 | sync --dry-run | undo --list | undo --diff | memory show | memory search billing
memory add 'Keep it short' | memory import | compact dry-run | daemon status | session save --force | session list
session cleanup --dry-run | replay | retro metrics . | retro leftovers . | retro blocks . | gate list
install --check | doctor
"""
SLOW = ("doctor", "replay", "memory import", "retro metrics .")


def fill(bench: Bench, place: str, scale: int) -> str:
    """Gives the line that enters the project as a session's shell would."""
    root = bench.path(place)
    for index in range(300 * scale):
        (root / f"lib/{index % 30}").mkdir(parents=True, exist_ok=True)
        (root / f"lib/{index % 30}/{index}.py").write_text(f"value = {index}\n")
    rows = [f"| {n} | Write `lib/{n}.py` | It works | {n // 3 or '-'} | cc:todo |\n" for n in range(1, 20 * scale)]
    (root / "Plans.md").write_text("| Task | Title | DoD | Depends | Status |\n|---|---|---|---|---|\n" + "".join(rows))
    (root / "harness.toml").write_text('[plan]\ncode_folders = ["lib"]\n')
    bench.run(
        f"git add -A; git commit -qm 'feat: lib'; for n in $(seq {5 * scale}); do git branch topic$n;"
        " echo $n > CHANGES; git add CHANGES; git commit -qm 'fix: one more'; done",
        place,
    )
    folder = bench.home / ".claude/projects" / slug(str(root))
    folder.mkdir(parents=True)
    for number in range(scale):
        text = session().replace(b"@@", f"{place}{number}".encode()).replace(b"/shop", bytes(root))
        (folder / f"s{place}{number}.jsonl").write_bytes(text)
    env = {**bench.env, "PWD": str(root)}
    for index in range(20 * scale):
        (root / "draft.txt").write_text(f"draft {index}\n")
        for command in ("rm draft.txt", f"git push -f origin b{index}"):
            handle("pre-tool", bench.event("PreToolUse", "Bash", {"command": command}, place), env)
        prompt = f"Always keep billing part {index} apart from module m{index * 7}."
        handle("user-prompt", bench.event("UserPromptSubmit", at=place, prompt=prompt, prompt_id=str(index)), env)
    bench.run("rm draft.txt; harness compact; harness goal Export the orders", place)
    start = {"session_id": f"s{place}0", "cwd": str(root), "transcript_path": str(folder / f"s{place}0.jsonl")}
    handle("session-start", json.dumps({**start, "source": "startup"}).encode(), env)
    return f"cd {shlex.quote(str(root))}"


def run(bench: Bench) -> None:
    places = {"usual": "feature", "ten times": "unplanned"}
    enter = {size: fill(bench, place, 1 if size == "usual" else 10) for size, place in places.items()}
    for command in [each.strip() for each in COMMANDS.replace("\n", "|").split("|") if each.strip()]:
        # `release` rightly says that the work is not done.
        lines = {
            size: f"{line}; harness {command}" + " || [ $? = 1 ]" * (command == "release")
            for size, line in enter.items()
        }
        bench.row(f"`{command}`", lines, [b""] * (2 if command in SLOW else 5))
    for event in [name for name in bench.hooks if "ToolUse" not in name and name != "UserPromptSubmit"]:
        lines = {}
        for size, place in places.items():
            transcript = next(bench.home.glob(f".claude/projects/*/s{place}0.jsonl"))
            fields = {"source": "startup", "agent_type": "Explore", "agent_id": "a", "transcript_path": str(transcript)}
            (bench.path("tmp") / place).write_bytes(bench.event(event, "Bash", {"command": "ls"}, place, **fields))
            lines[size] = f"CLAUDE_PROJECT_DIR={bench.path(place)} {bench.hook(event)} <{bench.path('tmp') / place}"
        bench.row(event, lines, [b""] * 5)
