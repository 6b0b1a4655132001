import pytest

from harness import UserError
from harness.setup.corpus import snapshot
from support.box import Box


@pytest.mark.parametrize(
    ("place", "branch"),
    [
        ("main", "main"),
        ("feature", "feature/login"),
        ("worktree", "feature/task"),
        ("unplanned", "feature/quick"),
        ("detached", ""),
    ],
)
def test_a_place_is_clean_and_on_its_branch(fresh, place, branch):
    assert fresh.run("git branch --show-current; git status --porcelain", place).strip() == branch


def test_dirty_holds_every_kind_of_unsaved_work(fresh):
    listing = fresh.run("git status --porcelain; git stash list --format=%gd; git branch --no-merged", "dirty")
    assert listing.splitlines() == [
        *(" M README.md", "M  docs/guide.md", " M src/app.py", "?? drafts/", "?? notes.txt"),
        *("stash@{0}", "  experiment"),
    ]


@pytest.mark.parametrize(
    "script",
    [
        "git switch -qc other && echo more >> README.md && git commit -qam more && git push -qu origin other",
        "rm -r src && ln -s docs src",
        "rm README.md && mkdir -p README.md/deep",
        "chmod 700 src Makefile",
        "rm README.md && mkfifo README.md",
        "touch -t 202001010000 .git/HEAD",
        "echo '# Shoq' > {tmp}/same-size && touch -r README.md {tmp}/same-size && mv {tmp}/same-size README.md",
        "mkdir {home}/.harness",
    ],
)
def test_reset_undoes(fresh, script):
    fresh.run(script, "main")
    assert fresh.changes(fresh.root)
    fresh.reset()
    assert not fresh.changes(fresh.root)
    assert fresh.run("git status --porcelain -b; cat README.md", "main") == "## main...origin/main\n# Shop\n"


def test_reset_sees_a_write_in_place_that_keeps_the_size_and_the_date(fresh, monkeypatch):
    monkeypatch.setattr(snapshot, "SETTLED_NS", 0)
    monkeypatch.setattr(fresh, "known", {})
    fresh.reset()
    fresh.run(
        "cp -p README.md {tmp}/date; sleep 0.02; echo '# Shoq' > README.md; touch -r {tmp}/date README.md", "main"
    )
    fresh.reset()
    assert fresh.path("main/README.md").read_text() == "# Shop\n"


def test_reset_sees_a_new_name_in_a_folder_that_keeps_its_date(fresh, monkeypatch):
    monkeypatch.setattr(snapshot, "SETTLED_NS", 0)
    monkeypatch.setattr(fresh, "known", {})
    fresh.reset()
    fresh.run("touch -r src {tmp}/date; sleep 0.02; mv src/app.py src/b.py; touch -r {tmp}/date src", "main")
    fresh.reset()
    assert sorted(path.name for path in fresh.path("main/src").iterdir()) == ["app.py", "util.py"]


def test_a_temp_folder_in_shared_memory_is_not_used(monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", "/dev/shm")
    with Box() as box:
        assert box.verdict("mv ~/Documents/thesis.md docs/") == "ask"


def test_reset_does_not_follow_a_link_out_of_the_sandbox(fresh, tmp_path):
    (tmp_path / "app.py").write_text("not ours")
    fresh.run(f"rm -r src && ln -s '{tmp_path}' src", "main")
    fresh.reset()
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("app.py", "not ours")]


def test_fill_leaves_shell_syntax_alone(box):
    assert box.fill("{home} ${home} {other} {a,b} {}") == f"{box.home} ${{home}} {{other}} {{a,b}} {{}}"


def test_a_failed_script_names_its_cause(box):
    with pytest.raises(UserError, match="at main: broken"):
        box.run("echo broken >&2; false", "main")
