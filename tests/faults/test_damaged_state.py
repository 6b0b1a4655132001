"""Each file of `~/.harness` in turn is damaged, and then every hook and every command that reads the folder runs."""

import json
import os
import random
import shutil

import pytest

from harness import background, cli, events
from harness.corpus.runner import read_reply
from support.lived import assert_nothing_lost, hook_payload, run_hook

HOOKS = [name for name in events.HOOKS if not name.startswith("ci-")]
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
        return "".join(json.dumps({k: change(v) for k, v in each.items()}) + "\n" for each in records).encode()
    except (ValueError, AttributeError):
        return b"null\n"


DAMAGE = {
    "empty": lambda data: b"",
    "half": lambda data: data[: len(data) // 2],
    "noise": lambda data: bytes(random.Random(1).choices(range(256), k=300)),
    "list": lambda data: b"[1]\n",
    "bare object": lambda data: b"{}\n",
    "values": lambda data: retyped(data, lambda value: 7 if isinstance(value, (str, list, dict)) else "x"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_no_damaged_file_breaks_a_hook_or_a_command(lived, monkeypatch, capsys, damage):
    monkeypatch.setattr(background, "detach", lambda *_, **__: None)
    monkeypatch.setattr(os, "fsync", lambda _: None)
    monkeypatch.setattr(os, "environ", dict(lived.env))
    monkeypatch.chdir(lived.path("dirty"))
    root, kept, env = lived.home / ".harness", lived.path("tmp/kept"), {**lived.env, "PWD": os.getcwd()}
    shutil.copytree(root, kept)
    files = sorted(path.relative_to(root) for path in root.rglob("*") if path.is_file())
    assert len(files) > 20
    failures = []
    for file in files:
        (root / file).write_bytes(DAMAGE[damage]((root / file).read_bytes()))
        reply = events.handle("pre-tool", hook_payload(lived, "touch a", "main"), env)
        assert read_reply(reply.code, reply.out, reply.err).verdict == "deny", file
        monkeypatch.chdir(lived.path("main" if file.parts[1:2] and file.parts[1].startswith("main-") else "dirty"))
        for words in COMMANDS:
            try:
                cli.main(words.split())
            except Exception as error:
                failures.append((str(file), words, repr(error)))
            if "errors.jsonl" in capsys.readouterr().err and words != "status":
                failures.append((str(file), words))
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        (root / file).write_bytes(DAMAGE[damage]((kept / file).read_bytes()))  # a command may have mended it
        for name in HOOKS:
            reply = events.handle(name, hook_payload(lived), env)
            if reply.code or "errors.jsonl" in reply.out:
                failures.append((str(file), name, reply.out[-220:], reply.err))
        shutil.rmtree(root)
        shutil.copytree(kept, root)
        lived.path("dirty/notes.txt").unlink(missing_ok=True)
    assert not failures, "\n".join(map(str, failures))


def test_a_newer_format_is_left_as_it_is(lived):
    (lived.home / ".harness/format").write_text("2\n")
    before = {path: path.read_bytes() for path in lived.home.glob(".harness/**/*") if path.is_file()}
    assert lived.bash("touch a", "main").verdict == "deny"
    for name in HOOKS:
        assert run_hook(lived, name, hook_payload(lived, "rm drafts/idea.md")).returncode == 0
    for words in ("memory add facts more", "compact rules", "session save --force", "undo --yes", "allow R11"):
        assert "Upgrade the kit" in lived.run(f"~/.local/bin/harness {words} 2>&1 || :", "dirty"), words
    after = {path: path.read_bytes() for path in lived.home.glob(".harness/**/*") if path.is_file()}
    assert [path for path in {*before, *after} if before.get(path) != after.get(path)] == []
    (lived.home / ".harness/format").write_text("1\n")
    assert_nothing_lost(lived)
