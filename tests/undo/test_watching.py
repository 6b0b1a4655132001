"""In the helper, the kernel's notices stand in for a look at every file. Both ways must find the same changes."""

import json
import os
import random
import sys
import time

import pytest

from harness.hooks.dispatch import handle
from harness.setup.corpus.runner import payload
from harness.undo import journal
from harness.undo.journal import baseline

FILES = [f"lib/{folder}/{file}.txt" for folder in "abc" for file in range(4)]
CHANGES = [
    *("echo {n} >> {a}", "rm -f {a}", "chmod 6{n:.1}0 {a}", "mv -f {a} {b}", "ln -f {a} {b}; echo {n} >> {b}"),
    *("touch -r {a} t; echo {n:.1} 1<> {a}; touch -r t {a}; rm t", "ln -sf {n} {a}", "touch {a}", "rm -rf lib/a"),
    *("mv lib/b x; mv lib/c lib/b; mv x lib/c", "git checkout -q HEAD -- lib", "mkdir -p lib/a; echo {n} > {a}"),
    *("echo {n} > {a}.new", "mkdir -p {a}.d/e; echo {n} > {a}.d/e/f", "rm -rf lib/*/*.new lib/*/*.d"),
]


def contents(root):
    paths = [path for path in (root / "lib").rglob("*") if path.is_symlink() or path.is_file()]
    return {str(path): os.readlink(path) if path.is_symlink() else mode_and_bytes(path) for path in paths}


def mode_and_bytes(path):
    return path.stat().st_mode, path.read_bytes()


def journalled(box, number, script):
    """The files that the journal has for a call that runs the script."""
    env = {**box.env, "CLAUDE_PROJECT_DIR": str(box.path("feature"))}
    data = payload(box, "Bash", {"command": "codemod"}, "feature", tool_use_id=f"call{number}")
    assert not handle("pre-tool", data, env).out
    box.run(f"({script}) 2>/dev/null || true", "feature")
    logged = len(records(box))
    assert "systemMessage" not in handle("post-tool", data, env).out
    changes = [pair for record in records(box)[logged:] for pair in record["changes"].items()]
    return {path for path, pair in changes if {state["state"] for state in pair} - {"", "folder"}}


def records(box):
    return [json.loads(line) for log in box.home.glob(".harness/*/*/undo/journal/*") for line in log.open()]


@pytest.mark.parametrize("way", ["notices", "git", "stat"])
@pytest.mark.parametrize("seed", range(3))
def test_each_way_finds_every_change(fresh, monkeypatch, way, seed):
    if way == "notices" and sys.platform != "linux":
        pytest.skip("only Linux has inotify")
    monkeypatch.setattr(journal, "is_resident", way == "notices")
    monkeypatch.setattr(journal, "_watches", [])
    monkeypatch.setattr(baseline, "FEW", 1000 if way == "stat" else 0)
    rng, root = random.Random(seed), fresh.path("feature")
    fresh.write("feature", {name: f"{at % 10}\n" for at, name in enumerate(FILES)})
    fresh.run("git add lib && git commit -qm lib", "feature")
    time.sleep(0.03)
    for number in range(15):
        first, second = rng.sample(FILES, 2)
        script = rng.choice(CHANGES).format(a=first, b=second, n=str(rng.randrange(100, 700)))
        before = contents(root)
        time.sleep(rng.choice([0, 0.03]))  # a folder that has been still for a moment is not looked at again
        found = journalled(fresh, number, script)
        after = contents(root)
        assert found == {path for path in {*before, *after} if before.get(path) != after.get(path)}, script


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has inotify")
def test_a_project_that_moved_with_the_folder_above_it_is_seen_to_be_gone(fresh, monkeypatch):
    """The kernel tells a watched folder nothing of that."""
    monkeypatch.setattr(journal, "is_resident", True)
    monkeypatch.setattr(journal, "_watches", [])
    monkeypatch.setattr(baseline, "FEW", 0)
    root = fresh.path("feature")
    time.sleep(0.03)
    assert journalled(fresh, 0, "true") == journalled(fresh, 1, "true") == set()
    assert str(root / "src/app.py") in journalled(fresh, 2, f"mv {root.parent} {root.parent}.moved")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has inotify")
@pytest.mark.parametrize(("link", "real"), ["ab", "ba"])
def test_a_folder_that_became_a_link_does_not_take_the_notices_of_its_target(fresh, monkeypatch, link, real):
    """The kernel has one watch for a folder, under whichever name."""
    monkeypatch.setattr(journal, "is_resident", True)
    monkeypatch.setattr(journal, "_watches", [])
    monkeypatch.setattr(baseline, "FEW", 0)
    fresh.write("feature", {"a/deep/file": "1\n", "b/deep/file": "2\n"})
    fresh.run("git add a b && git commit -qm twins && sleep 0.03", "feature")
    journalled(fresh, 0, f"rm -r {link}; ln -s {real} {link}; sleep 0.03")
    assert journalled(fresh, 1, f"echo 3 > {real}/deep/new") == {str(fresh.path("feature") / real / "deep/new")}
