"""What a sandboxed program leaves in `~/.harness/projects` must not steer the hooks, which run outside."""

import os
import shutil

import pytest

from harness.hooks.dispatch import HOOKS
from support.lived import CLI, hook_payload, run_hook


def data_folder(box):
    (folder,) = box.home.glob(".harness/projects/dirty-*")
    return folder


def test_a_grant_there_counts_for_nothing(lived):
    lived.write(data_folder(lived), {"grants/all.json": '{"until": 0}'})
    assert lived.verdict("reboot", "dirty") == "ask"
    assert "all" not in lived.run(f"{CLI} allow --list", "dirty").split()


def test_the_guard_denies_a_write_to_the_real_place(lived):
    assert lived.verdict("echo '{}' > ~/.harness/protected/dirty-0/grants/all.json", "dirty") == "deny"


@pytest.mark.parametrize(
    "name",
    [".", "context", "context/constraints.md", "events", "events/tool-uses.jsonl", "undo", "undo/objects", "sessions"],
)
def test_a_link_there_is_not_followed(lived, name):
    link, outside = data_folder(lived) / name, lived.home / "outside"
    outside.mkdir()
    target = shutil.move(str(link), outside / "target")
    link.symlink_to(target)
    if os.path.isdir(target):
        lived.run("touch -t 202001010000 outside/target/old.1.tmp")

    def contents():
        return {path: path.read_bytes() for path in outside.rglob("*") if path.is_file()}

    before = contents()
    for hook in HOOKS:
        run_hook(lived, hook, hook_payload(lived, "rm drafts/idea.md", prompt="Never edit the generated client."))
    lived.run(f"{CLI} compact rules || :; {CLI} undo --list || :", "dirty")
    assert contents() == before


def test_a_fifo_there_does_not_hold_the_guard(lived):
    usage = data_folder(lived) / "undo/usage"
    usage.unlink()
    os.mkfifo(usage)
    assert b'"ask"' in run_hook(lived, "pre-tool", hook_payload(lived, "rm drafts/idea.md; reboot")).stdout
