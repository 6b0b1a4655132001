"""A real `kill -9`, at seeded points. A point is a count of file operations, so every run meets the same ones."""

import json
import random
import subprocess
import sys

from support import KIT
from support.lived import CLI, assert_nothing_lost, carry_out, cli, hook_payload, run_hook

# Runs the kit, and dies at the given change to a file: before it, or half-way through a write. With 0, counts them.
DYING = """
import os, posix, sys
kit, left, entry, *argv = sys.argv[1:]
left, seen, write = int(left), 0, posix.write
def step(last=lambda: None):
    global seen
    seen += 1
    if seen == left:
        last()
        os.kill(os.getpid(), 9)
    elif not left:
        write(2, b"\\1")
def audit(event, args):
    is_change = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
    if is_change or event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod", "os.symlink"):
        step()
posix.write = os.write = lambda fd, data: step(lambda: write(fd, data[: len(data) // 2])) or write(fd, data)
sys.addaudithook(audit)
sys.path.insert(0, kit)
sys.exit(__import__("harness." + entry, fromlist=["main"]).main(argv))
"""
POINTS = 6


def killed(box, entry, *argv, data=b"", points=POINTS, prepare=lambda: None):
    """Yields after each kill, with the sandbox as it was before the first."""

    def run(point):
        box.reset()
        prepare()
        command = [sys.executable, "-B", "-c", DYING, str(KIT), str(point), entry, *argv]
        return subprocess.run(command, input=data, env=box.env, cwd=box.path("dirty"), capture_output=True)

    whole = run(0)
    assert whole.returncode == 0, whole.stderr
    count = whole.stderr.count(b"\1")
    assert count > 3
    for point in {count - 1, *random.Random(count).sample(range(1, count), min(points, count) - 1)}:
        assert run(point).returncode == -9
        yield point


def test_install(fresh):
    theirs = {".claude/settings.json": '{"model": "mine"}\n', ".claude/CLAUDE.md": "# Mine\n"}
    for point in killed(fresh, "cli", "install", points=3, prepare=lambda: fresh.write("home", theirs)):
        assert json.loads((fresh.home / ".claude/settings.json").read_text())["model"] == "mine", point
        fresh.run(f"bash '{KIT}/install.sh' && bash '{KIT}/install.sh' --check && {CLI} install --uninstall")
        assert {name: (fresh.home / name).read_text() for name in theirs} == theirs, point


def test_upgrade(lived):
    def age():
        lived.run("cd .claude/harness/harness; for f in guard/verdict.py base/disk.py; do echo '# old' >> $f; done")

    for point in killed(lived, "cli", "install", points=3, prepare=age):
        assert lived.verdict("touch a", "main") == "deny", point


def test_compaction(lived):
    def prompt():
        run_hook(lived, "user-prompt", hook_payload(lived, prompt="Never edit the generated client by hand."))

    for point in killed(lived, "cli", "compact", "rules", prepare=prompt):
        cli(lived, "compact rules")
        shown = cli(lived, "memory show")
        assert [shown.count(words) for words in ("generated client", "pnpm", "gRPC")] == [1, 1, 1], point


def test_session_save(lived):
    for point in killed(lived, "cli", "session", "save", "--force"):
        for save in json.loads(cli(lived, "session list --all --json")):
            assert "Port the basket." in cli(lived, f"session restore {save['id']} --full"), point
        cli(lived, "session save --force")


def test_undo_capture(lived):
    data = hook_payload(lived, "rm -r drafts README.md")
    for point in killed(lived, "hooks.dispatch", "pre-tool", data=data):
        assert b"errors.jsonl" not in run_hook(lived, "pre-tool", data).stdout, point
        lived.run("rm -r drafts README.md", "dirty")
        run_hook(lived, "post-tool", data)
        cli(lived, "undo --yes")
        assert lived.path("dirty/drafts/idea.md").read_text() == "unsaved\n", point
    assert_nothing_lost(lived)


def test_undo_restore(lived):
    command = "rm -r drafts README.md; echo new > src/app.py"
    names = ("drafts/idea.md", "README.md", "src/app.py")
    before, ids = [lived.path(f"dirty/{name}").read_text() for name in names], []

    def destroy():
        carry_out(lived, command)
        ids.append(json.loads(cli(lived, "undo --list --json"))[0]["id"])

    for point in killed(lived, "cli", "undo", "--yes", points=8, prepare=destroy):
        lived.run(f"{CLI} undo --yes {ids[-1]}", "dirty")
        assert [lived.path(f"dirty/{name}").read_text() for name in names] == before, point
        assert not list(lived.path("dirty").rglob("*.harness-tmp")), point
