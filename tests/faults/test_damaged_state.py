"""Each file of `~/.harness` in turn is damaged, and then every hook and every command that reads the folder runs."""

import builtins
import io
import json
import os
import posix
import random
import traceback
from itertools import product

from harness import cli
from harness.base import background
from harness.hooks import dispatch
from harness.memory import refresh
from harness.setup.corpus.snapshot import restore, snapshot
from support.lived import assert_nothing_lost, hook_payload, run_hook

EVERY_CASE = os.environ.get("HYPOTHESIS_PROFILE") == "deep"  # otherwise a seeded sample
HOOKS = [name for name in dispatch.HOOKS if not name.startswith(("ci-", "memory-"))]
COMMANDS = [
    *("status", "log", "allow --list", "goal", "resume", "memory show", "memory search basket", "compact rules"),
    *(
        "session list --all",
        "session show 2",
        "session restore 2",
        "evidence list",
        "evidence show",
    ),
    *("undo --list", "undo --diff", "undo --yes", "session cleanup"),
]


def retyped(data, change):
    """The same JSON objects, one to a line or to the file, with other values."""
    try:
        records = [json.loads(data)] if data.startswith(b"{\n") else map(json.loads, data.splitlines())
        return "".join(json.dumps({k: change(v) for k, v in record.items()}) + "\n" for record in records).encode()
    except (ValueError, AttributeError):
        return b"null\n"


def hollowed(value):
    return dict.fromkeys(value) if isinstance(value, dict) else [None] if isinstance(value, list) else value


DAMAGE = {
    "empty": lambda data: b"",
    "half": lambda data: data[: len(data) // 2],
    "noise": lambda data: bytes(random.Random(1).choices(range(256), k=300)),
    "list": lambda data: b"[1]\n",
    "bare object": lambda data: b"{}\n",
    "values": lambda data: retyped(data, lambda value: 7 if isinstance(value, (str, list, dict)) else "x"),
    "inner values": lambda data: retyped(data, hollowed),
}


def test_no_damaged_file_breaks_a_hook_or_a_command(lived, monkeypatch, capsys):
    """Only a hook or command that opens a file is run against it."""
    monkeypatch.setattr(background, "detach", lambda *_, **__: None)
    monkeypatch.setattr(refresh, "PATIENCE_SECONDS", 0)  # what it would wait for is never started
    monkeypatch.setattr(os, "fsync", lambda _: None)
    monkeypatch.setattr(os, "environ", dict(lived.env))
    root, opened, failures = lived.home / ".harness", set(), []
    saved = snapshot(root)
    files = {path: path.read_bytes() for path in sorted(root.rglob("*")) if path.is_file()}

    def spy(real):
        return lambda path, *args, **options: opened.add(str(path)) or real(path, *args, **options)

    for module in (posix, io, builtins):
        monkeypatch.setattr(module, "open", spy(module.open))

    def problem(action, at):
        monkeypatch.chdir(lived.path(at))
        if action in COMMANDS:
            try:
                cli.main(action.split())
            except Exception:
                return traceback.format_exc(limit=-1)
            return "errors.jsonl" in capsys.readouterr().err
        is_block = (action, at) == ("pre-tool", "main")
        data = hook_payload(lived, "touch a" if is_block else "rm drafts/idea.md", at)
        reply = dispatch.handle(action, data, {**lived.env, "PWD": os.getcwd()})
        return (reply.code != (2 if is_block else 0) or "errors.jsonl" in reply.out + reply.err) and vars(reply)

    def put_back():
        restore(root, saved)
        lived.path("dirty/notes.txt").unlink(missing_ok=True)

    readers = {}
    for action in [*product([*HOOKS, *COMMANDS], ["dirty"]), *product(["pre-tool", "goal", "resume"], ["main"])]:
        opened.clear()
        assert not problem(*action), action
        for file in files:
            readers.setdefault(file, []).extend([action] if str(file) in opened else [])
        put_back()
    assert sum(map(bool, readers.values())) > 15
    cases = [(file, action, damage) for file in files for action in readers[file] for damage in DAMAGE]
    for file, action, damage in cases if EVERY_CASE else random.Random(0).sample(cases, 250):
        file.write_bytes(DAMAGE[damage](files[file]))
        if found := problem(*action):
            failures.append(f"{file.name}, {damage}, {action}: {found}")
        put_back()
    assert not failures, "\n".join(failures)


def test_a_newer_format_is_left_as_it_is(lived):
    (lived.home / ".harness/format").write_text("3\n")
    before = {path: path.read_bytes() for path in lived.home.glob(".harness/**/*") if path.is_file()}
    assert lived.bash("touch a", "main").verdict == "deny"
    for name in HOOKS:
        assert run_hook(lived, name, hook_payload(lived, "rm drafts/idea.md")).returncode == 0
    for words in ("memory add facts more", "compact rules", "session save --force", "undo --yes", "allow R11"):
        assert "Upgrade the kit" in lived.run(f"~/.local/bin/harness {words} 2>&1 || :", "dirty"), words
    after = {path: path.read_bytes() for path in lived.home.glob(".harness/**/*") if path.is_file()}
    assert [path for path in {*before, *after} if before.get(path) != after.get(path)] == []
    (lived.home / ".harness/format").write_text("2\n")
    assert_nothing_lost(lived)
