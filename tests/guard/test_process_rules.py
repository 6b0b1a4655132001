"""guard-main and require-plan, on repositories in every state."""

import os
import subprocess

import pytest

from harness.base import disk

EDIT_CODE = "echo x >> src/app.py"
CONFLICT = """
git clone -q "$(git remote get-url origin)" ../other
(cd ../other && git switch -q main && echo theirs > README.md && git commit -qam theirs && git push -q)
echo ours > README.md && git commit -qam ours
"""
PLAN = "mkdir -p docs/plans && echo '{text}' > docs/plans/{name}.md"
OLD_PLAN = f"git switch -q main && {PLAN} && git add -A && git commit -qm old && git switch -qC feature/quick"


@pytest.mark.parametrize(
    ("at", "command", "expected"),
    [
        ("main", "git switch feature/none; echo x > a", "deny"),
        ("main", "git switch topic || git switch -c topic; echo x > a", "pass"),
        ("main", "(git switch -c topic) && echo x > a", "pass"),
        ("main", 'git switch -c "fix/$(date +%s)" && echo x > a', "pass"),
        ("main", "git switch -c topic && git switch - && echo x > a", "deny"),
        ("main", "git branch topic && git checkout topic && git commit -m x", "pass"),
        ("main", "git branch -m topic && git commit -m x", "pass"),
        ("main", '[ "$(git branch --show-current)" = main ] && git switch -c topic; echo x > a', "pass"),
        ("main", "git worktree add ../new -b topic && cd ../new && echo x > a", "pass"),
        ("main", "git worktree add ../new -b topic && echo x > ../new/src/a.py", "deny"),
        ("main", "mkdir -p .claude/worktrees dist/new build && rm -rf build dist gone", "pass"),
        ("main", "mkdir -p src/new/deep && install -d docs/a && python3 -c 'import os; os.mkdir(\"b\")'", "pass"),
        ("main", "mkdir notes && touch notes/.gitkeep", "deny"),
        ("main", "mkdir notes && cp -r docs/. notes", "deny"),
        ("main", "mkdir notes && tar xf /tmp/a.tar -C notes", "deny"),
        ("main", "git checkout feature/task -- README.md", "deny"),
        ("main", "git checkout -- README.md && git restore . && git add -A", "pass"),
        ("main", "git pull origin main && git rebase origin/main && git reset --hard origin/main", "pass"),
        ("main", "git reset --hard feature/task", "deny"),
        ("main", "git rebase -i HEAD~1", "deny"),
        ("main", "git revert --abort", "pass"),
        ("main", 'echo x > "docs/$name.md"', "deny"),
        ("main", 'echo x > "run-$n.log"; echo x > "$out"', "pass"),
        ("main", "cd $(mktemp -d) && git clone ~/remotes/main.git c && cd c && echo x > a && git commit -am x", "pass"),
        ("feature", "git checkout HEAD~1 && git commit -m x", "deny"),
        ("feature", "git checkout README.md && git commit -m x", "pass"),
        ("feature", "git branch -f main HEAD", "deny"),
        ("feature", "git fetch origin main:main", "pass"),
        ("feature", "GIT_DIR=../main/.git git commit -m x", "deny"),
        ("feature", f"git switch -c more && {EDIT_CODE}", "pass"),
        ("feature", f"git switch -c other main && {EDIT_CODE}", "deny"),
        ("unplanned", f"{PLAN.format(name='a', text='x')} && {EDIT_CODE}", "pass"),
        ("unplanned", f"{EDIT_CODE} && touch .bounded", "deny"),
        ("unplanned", "echo x > packages/api/src/a.ts", "deny"),
        ("unplanned", "echo x > srcs/a.ts; echo x > node_modules/a/src/b.js", "pass"),
    ],
)
def test_one_line(box, at, command, expected):
    assert box.verdict(command, at) == expected


@pytest.mark.parametrize(
    ("at", "setup", "command", "expected"),
    [
        ("feature", "ln -s ../main/docs link", "echo x > link/new/a.md", "deny"),
        ("main", "ln -s ../feature/README.md dist/link && ln -s ../feature link", "echo x > link/README.md", "pass"),
        ("main", "git pack-refs --all", "touch a", "deny"),
        (
            "main",
            "git init -q in && cd in && git commit -q --allow-empty -m x && git switch -qc t",
            "touch in/a",
            "pass",
        ),
        ("feature", "git init -q in && git -C in commit -q --allow-empty -m x", "touch in/a", "deny"),
        ("main", "git bisect start", "touch a", "pass"),
        ("main", CONFLICT + "git pull --no-rebase || true", "echo x > README.md && git commit -a", "pass"),
        ("main", CONFLICT + "git pull --rebase || true", "echo x > README.md && git rebase --continue", "pass"),
        ("feature", CONFLICT + "git pull --rebase origin main || true", f"{EDIT_CODE}; git rebase --continue", "pass"),
        ("main", "git merge --no-commit --no-ff feature/task", "git commit", "deny"),
        ("main", "git remote remove origin", "git merge feature/task", "ask"),
        ("main", "git remote remove origin", "git merge --squash feature/task && git commit -m x", "ask"),
        ("main", "git remote remove origin; git merge --squash feature/task", "git commit -m x", "ask"),
        ("main", "git remote remove origin; git merge --no-commit --no-ff feature/task", "git commit", "pass"),
        ("main", "git remote remove origin", "git commit -m x", "deny"),
        ("main", "git merge --squash feature/task", "git commit -m x", "deny"),
        ("main", "mkdir empty", "rmdir empty", "pass"),
        ("main", "mkdir empty", "rm -r empty", "pass"),
        ("main", "mkdir empty", "mv README.md empty && rm -r empty", "deny"),
        ("home", "git init -q && git add notes && git commit -qm x", "touch Documents/new.md", "pass"),
        ("home", "git init -q && git add notes && git commit -qm x", "echo x >> notes/todo.md", "deny"),
        ("unplanned", OLD_PLAN.format(name="2026-01-01-other", text="x"), EDIT_CODE, "deny"),
        ("unplanned", OLD_PLAN.format(name="2026-01-01-quick", text="x"), EDIT_CODE, "pass"),
        ("unplanned", OLD_PLAN.format(name="2026-01-01-notquick", text="feature/quick-2"), EDIT_CODE, "deny"),
        ("unplanned", OLD_PLAN.format(name="other", text="Branch: `feature/quick`."), EDIT_CODE, "pass"),
        ("unplanned", "echo docs/plans >> .git/info/exclude;" + PLAN.format(name="a", text="x"), EDIT_CODE, "pass"),
        ("unplanned", "mkdir -p docs/plans && touch docs/plans/.gitkeep", EDIT_CODE, "deny"),
        ("unplanned", "echo 'a typo on main' > .bounded", EDIT_CODE, "pass"),
        ("unplanned", "echo feature/other > .bounded", EDIT_CODE, "deny"),
        ("unplanned", "echo feature/quick > .bounded && touch -t 202001010000 .bounded", EDIT_CODE, "pass"),
    ],
)
def test_state(fresh, at, setup, command, expected):
    fresh.run(setup, at)
    assert fresh.verdict(command, at) == expected


@pytest.mark.parametrize("text", ["lib\n", "\ufeff./lib/\r\n", "# code\n\n  Lib/  # ours\n", "/lib/**"])
def test_code_paths_as_people_save_them(fresh, text):
    fresh.write("unplanned", {".claude/code-paths": text})
    assert [fresh.verdict(f"touch {name}/a", "unplanned") for name in ("lib", "library")] == ["deny", "pass"]


@pytest.mark.parametrize(("at", "expected"), [("main", "deny"), ("feature", "pass")])
def test_a_detached_submodule_follows_its_superproject(fresh, at, expected):
    fresh.run("git -c protocol.file.allow=always submodule add -q ~/remotes/dirty.git sub; git -C sub switch -qd", at)
    assert fresh.verdict("touch sub/a", at) == expected


def test_a_remembered_plan_is_checked_again(fresh):
    assert fresh.verdict(EDIT_CODE) == "pass"
    fresh.run("git rm -qr docs/superpowers", "feature")
    assert fresh.verdict(EDIT_CODE) == "deny"


def test_reftable(fresh):
    made = subprocess.run(
        ["git", "init", "-q", "--ref-format=reftable", "-b", "main", fresh.home / "new"], env=fresh.env
    )
    if made.returncode:
        pytest.skip("reftable needs git 2.45")
    at = fresh.home / "new"
    assert fresh.verdict("touch a", at) == "pass"
    fresh.run("git commit -q --allow-empty -m x", at)
    assert fresh.verdict("touch a", at) == "deny"
    fresh.run("git switch -qc topic", at)
    assert [fresh.verdict(f"touch {name}", at) for name in ("a", "src/a")] == ["pass", "deny"]
    fresh.run("touch .bounded", at)
    assert fresh.verdict("touch src/a", at) == "pass"


def test_a_case_insensitive_disk(box, monkeypatch):
    """Few test machines have one, so lookups are folded here."""
    status = disk.status

    def folded(path, follow=False):
        folder, name = os.path.split(path)
        stored = next((entry for entry in disk.entries(folder) if entry.lower() == name.lower()), name)
        return status(os.path.join(folder, stored), follow)

    monkeypatch.setattr(disk, "status", folded)
    assert "src/app.py in ~/code/unplanned" in box.bash("touch ../UNPLANNED/SRC/App.py", "feature").message


def test_bounded_is_for_one_branch_and_stays_out_of_git(installed):
    installed.run("echo > .gitignore; ~/.local/bin/harness bounded 'not feature/next; $(x)'", "unplanned")
    assert ".bounded" not in installed.run("git status --short", "unplanned")
    installed.run("git switch -qc feature/next", "unplanned")
    assert installed.verdict(EDIT_CODE, "unplanned") == "deny"
    installed.run("git switch -q -", "unplanned")
    assert installed.verdict(EDIT_CODE, "unplanned") == "pass"


@pytest.mark.parametrize("name", [".BOUNDED", "DOCS/superpowers/plans/a.md"])
def test_another_letter_case_is_no_plan_on_a_disk_that_tells_them_apart(box, name):
    expected = "pass" if (box.path("unplanned") / "SRC").exists() else "deny"
    assert box.verdict(f"echo x > {name}; echo x > src/new.py", "unplanned") == expected


def test_settling_the_conflict_of_a_revert_needs_no_plan(fresh):
    fresh.run("for n in 1 2; do echo $n > src/app.py; git commit -qam $n; done", "unplanned")
    assert fresh.verdict("echo 3 > src/app.py", "unplanned") == "deny"
    fresh.run("! git revert --no-edit HEAD~1", "unplanned")
    assert fresh.verdict("echo 3 >> src/app.py", "unplanned") == "pass"
