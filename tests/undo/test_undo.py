"""Commands really run here, in the sandbox, between the installed hooks."""

import json
import os
import random
import shlex
import subprocess

import pytest

from harness.setup.corpus.runner import payload
from support.turns import Agent

HARNESS = "~/.local/bin/harness"


def run_call(box, command, at="dirty", post=True):
    """As the client would, with a user who approves every ask."""
    data = payload(box, "Bash", {"command": command}, at)

    def hook(name):
        line = box.hook.replace("pre-tool", name)
        return subprocess.run(line, shell=True, input=data, env=box.env, cwd=box.path(at), capture_output=True)

    before = hook("pre-tool")
    assert (before.returncode, b"systemMessage" in before.stdout) == (0, False), before
    box.run(f"({command}) >/dev/null 2>&1 || true", at)
    if post:
        hook("post-tool")
    return before.stdout.decode()


def undo(box, flags="--yes", at="dirty"):
    return box.run(f"{HARNESS} undo {flags} 2>&1 || echo failed", at)


def snapshots(box, at="dirty"):
    return json.loads(undo(box, "--list --json", at))


def unsaved(box):
    """Every only copy, byte for byte."""
    root = box.path("dirty")
    names = box.run("git ls-files -z -o --exclude-standard; git diff -z --name-only --diff-filter=d HEAD", "dirty")
    paths = [root / name for name in [*filter(None, names.split("\0")), ".env", "data/app.sqlite"]]
    files = {path: state(path) for path in paths}
    git = box.run(
        "git diff --cached --raw; git stash list --format=%H; git rev-parse -q --verify experiment || :", "dirty"
    )
    return {**files, **dict.fromkeys(git.splitlines(), True)}


def state(path):
    if path.is_symlink():
        return os.readlink(path)
    return (path.read_bytes(), path.stat().st_mode) if path.exists() else None


FILES = [
    "notes.txt",
    "drafts/idea.md",
    "src/app.py",
    "README.md",
    "docs/guide.md",
    "data/app.sqlite",
    "odd 'é.bin",
    ".env",
]
SHAPES = [
    *("rm -f {a}", "rm -f {a} {b} link", "rm -rf drafts src", "rm -rf *", "find . -name '*.md' -delete"),
    *("mv -f {a} {b}", "cp {a} {b}", "mv {a} moved; rm moved", "mv {a} moved; echo x > moved", "ln -sf {a} {b}"),
    *("echo x > {a}", ": > {a}", "sed -i.bak s/s/z/ {a}", "truncate -s 0 {a}", "echo x | tee {a} {b}"),
    *("git reset --hard", "git checkout -- .", "git checkout HEAD -- docs", "git restore -SW .", "git clean -fdx"),
    *("git stash drop", "git stash clear", "git branch -D experiment", "git stash -u; git stash drop"),
    *("git add notes.txt; git reset --hard", "python3 -c 'import shutil; shutil.rmtree(\"drafts\")'"),
]


@pytest.mark.parametrize("seed", range(int(os.environ.get("UNDO_SEEDS", "30"))))
def test_undo_brings_every_only_copy_back(installed, seed):
    rng, root = random.Random(seed), installed.path("dirty")
    (root / "odd 'é.bin").write_bytes(bytes(rng.randrange(256) for _ in range(3000)))
    (root / "notes.txt").chmod(rng.choice([0o600, 0o755, 0o644]))
    (root / "link").symlink_to("notes.txt")
    installed.run("echo more >> docs/guide.md" if rng.random() < 0.5 else ":", "dirty")
    before = unsaved(installed)
    shapes = [SHAPES[seed % len(SHAPES)], *rng.sample(SHAPES, rng.randrange(3))]
    command = "; ".join(shape.format(**dict(zip("ab", map(shlex.quote, rng.sample(FILES, 2))))) for shape in shapes)
    ends = rng.random() < 0.7
    run_call(installed, command, post=ends)
    by_id = "" if ends else " ".join(f"{row['id']} --force" for row in snapshots(installed))
    said = undo(installed, f"--yes {by_id}")
    after = {**unsaved(installed), **{path: state(path) for path in before if not isinstance(path, str)}}
    assert {key: after.get(key) for key in before} == before, (command, said)


def test_a_call_that_loses_nothing_leaves_no_snapshot(installed):
    run_call(installed, "rm -rf tests dist; mv notes.txt kept.txt; echo x >> README.md; echo x > new")
    run_call(installed, "git stash")
    assert snapshots(installed) == []


def test_a_denied_call_saves_nothing_and_a_repeated_hook_saves_once(installed):
    installed.bash("rm notes.txt; git push -f", "dirty")
    assert snapshots(installed) == []
    for _ in range(2):
        installed.judge("Write", {"file_path": "{dirty}/notes.txt", "content": ""}, "dirty", tool_use_id="one")
    assert [snapshot["files"] for snapshot in snapshots(installed)] == [[str(installed.path("dirty/notes.txt"))]]


def test_an_undo_can_be_undone_and_needs_a_yes(installed):
    run_call(installed, "rm notes.txt; echo new > README.md")
    assert "add --yes" in undo(installed, "")
    assert "-new\n+# Shop" in undo(installed, "--diff")
    undo(installed, "--yes --path notes.txt")
    assert installed.run("cat notes.txt README.md", "dirty") == "unsaved\nnew\n"
    undo(installed)
    assert not installed.path("dirty/notes.txt").exists()


@pytest.mark.parametrize(("command", "post"), [("echo x > notes.txt", True), ("rm notes.txt", False)])
def test_a_file_edited_again_needs_force(installed, command, post):
    run_call(installed, command, post=post)
    installed.run("echo later > notes.txt", "dirty")
    name = snapshots(installed)[0]["id"]
    assert "--force" in undo(installed, f"{name} --yes")
    assert installed.path("dirty/notes.txt").read_text() == "later\n"
    undo(installed, f"{name} --yes --force")
    assert installed.path("dirty/notes.txt").read_text() == "unsaved\n"


def test_it_never_writes_through_a_new_symlink(installed):
    run_call(installed, "rm -r drafts notes.txt")
    installed.run("ln -s ~/Documents drafts; ln -s ~/notes/todo.md notes.txt", "dirty")
    assert "now a symlink" in undo(installed, "--yes --force")
    assert installed.changes("home/Documents") == installed.changes("norepo") == []
    assert installed.path("dirty/notes.txt").read_text() == "unsaved\n"


def test_a_secret_is_not_diffed_is_guarded_and_expires(installed):
    run_call(installed, "echo A=1 > .env")
    assert "not-a-real-key" not in undo(installed, "--diff")
    (copy,) = [path for path in installed.home.glob(".harness/**/secrets/*") if "not-a-real-key" in path.read_text()]
    assert installed.verdict(f"cat {copy}") == installed.verdict("grep -r KEY ~/.harness") == "ask"
    for path in (copy, *copy.parent.parent.glob("*.json")):
        os.utime(path, (path.stat().st_mtime - 90_000,) * 2)
    assert "one day" in undo(installed)
    assert not copy.exists()


def test_the_limits(installed):
    installed.write("home", {".harness/config.toml": "[undo]\nmax_snapshot_mb = 1\nmax_total_mb = 2\n"})
    for index in range(4):
        installed.path(f"dirty/part{index}").write_bytes(os.urandom(900_000))
        assert run_call(installed, f"rm part{index}") == ""
    assert [snapshot["command"] for snapshot in snapshots(installed)] == ["rm part3", "rm part2"]
    sizes = [path.stat().st_size for path in installed.home.glob(".harness/projects/*/undo/objects/*")]
    assert sizes.count(900_000) == 2 and sum(sizes) <= 2 << 20
    installed.path("dirty/large").write_bytes(os.urandom(1_100_000))
    outcome = installed.bash("rm large", "dirty")
    assert outcome.verdict == "ask" and "there will be no undo" in outcome.message
    told = Agent(installed).program("rm large").for_user
    assert "do not fully cover ~/code/dirty/large (too large)" in told


def test_a_delete_that_cannot_be_saved_asks(installed):
    installed.write("home", {".harness/projects": "not a folder"})
    assert "there will be no undo" in installed.bash("rm notes.txt", "dirty").message


def test_a_reset_commit_comes_back(installed):
    installed.run("echo x > new.txt; git add .; git commit -qm mine", "feature")
    run_call(installed, "git reset --hard HEAD~1", "feature")
    undo(installed, at="feature")
    assert installed.run("git log -1 --format=%s; cat new.txt", "feature") == "mine\nx\n"


def test_a_removed_worktree_and_a_moved_repository(installed):
    installed.write("worktree", {"findings.md": "mine\n"})
    run_call(installed, "git worktree remove --force .claude/worktrees/task", "main")
    installed.run("mv code/main code/moved")
    undo(installed, at=installed.home / "code/moved")
    assert (installed.home / "code/moved/.claude/worktrees/task/findings.md").read_text() == "mine\n"


def test_a_folder_that_this_session_made_may_be_deleted(installed):
    run_call(installed, "mkdir -p probe/deep ~/probe; echo x > probe/deep/a; echo x > ~/probe/a")
    assert installed.verdict("rm -rf probe ~/probe", "dirty", session_id="another") == "ask"
    assert installed.verdict("echo y > ~/probe/a", "dirty") == "pass"
    assert run_call(installed, "rm -rf probe ~/probe") == ""
    undo(installed)
    assert installed.run("cat probe/deep/a ~/probe/a", "dirty") == "x\nx\n"


def test_from_another_work_tree_the_way_to_a_snapshot_is_told(installed):
    installed.write("worktree", {"findings.md": "mine\n"})
    run_call(installed, "echo x > findings.md", "worktree")
    said = undo(installed, at="main")
    assert "no snapshot of this work tree" in said and "harness undo --list" in said
    undo(installed, snapshots(installed, "main")[0]["id"] + " --yes", "main")
    assert installed.path("worktree/findings.md").read_text() == "mine\n"


def test_ctrl_d_at_the_question_is_a_no(installed):
    run_call(installed, "git clean -fd")
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"\x04")
    where = {"env": installed.env, "cwd": installed.path("dirty")}
    done = subprocess.run(f"{HARNESS} undo", shell=True, stdin=terminal, capture_output=True, text=True, **where)
    os.close(keyboard)
    os.close(terminal)
    assert "Restore?" in done.stderr and "nothing was restored" in done.stderr
