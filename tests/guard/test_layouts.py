"""Git's config and layouts: where a push really goes, bare and sparse clones, and what counts as code."""

import random

import pytest

from harness.workspace import git

AHEAD = "git switch -q main; git commit -q --allow-empty -m ahead; git switch -q -"
NO_TRACKING = "git remote remove origin; git remote add origin ~/remotes/feature.git"
PUSH_SETTINGS = [
    "git config push.default matching",
    "git config push.default upstream",
    "git config push.default current",
    "git config remote.origin.push HEAD:refs/heads/main",
    "git config --add remote.origin.push refs/heads/feature/login:refs/heads/main",
    "git config --add remote.origin.push 'refs/heads/*:refs/heads/*'",
    "git config --add remote.origin.push 'refs/heads/*:refs/heads/mine/*'",
    "git config --add remote.origin.push HEAD:refs/for/main",
    "git config --add remote.origin.push :",
    "git config remote.origin.mirror true",
    "git branch -qu origin/main",
    "git config remote.pushDefault fork",
    "git config branch.feature/login.pushRemote fork",
    "git config remote.fork.push HEAD:main",
]
PUSHES = ["", "origin", "origin HEAD", "origin feature/login", "origin :", "origin HEAD:heads/main", "fork", "--all"]


@pytest.mark.parametrize("seed", range(25))
def test_no_push_that_git_would_put_on_main_passes(fresh, seed):
    """Git's own dry run says where each goes."""
    settings = random.Random(seed).sample(PUSH_SETTINGS, 2)
    fork = "git remote add fork ~/remotes/feature.git; git fetch -q fork"
    fresh.run("; ".join([AHEAD, fork, *settings]), "feature")
    for words in PUSHES:
        dry_run = fresh.run(f"git push --dry-run --porcelain {words} 2>&1 || true", "feature")
        if ":refs/heads/main\t" in dry_run:
            assert fresh.verdict(f"git push {words}") == "deny", (settings, words)
        elif dry_run.endswith("Done\n") and not any(setting.endswith(("origin/main", " :")) for setting in settings):
            assert fresh.verdict(f"git push {words}") == "pass", (settings, words)


@pytest.mark.parametrize(
    ("setup", "command", "expected"),
    [
        (NO_TRACKING, "git push origin HEAD:main", "deny"),
        (NO_TRACKING, "git push -u origin HEAD", "pass"),
        ("git remote add upstream https://example.com/shop.git", "git push upstream HEAD:main", "deny"),
        ("git config push.default matching", "git push", "pass"),  # main has nothing new
        (AHEAD, "git -c push.default=matching push", "deny"),
        (AHEAD, "git config push.default matching && git push", "deny"),
        ("git config remote.origin.push HEAD:main", "git config --unset remote.origin.push; git push", "pass"),
        ("git config push.default upstream", "git branch -u origin/main && git push", "deny"),
        ("git config remote.origin.push +HEAD", "git push", "deny"),
        ("mkdir -p .git/lfs/objects/ab; echo x > .git/lfs/objects/ab/cd", "rm -rf .git/lfs", "deny"),
        ("mkdir -p .git/lfs/tmp; echo x > .git/lfs/tmp/cd", "rm -rf .git/lfs/tmp", "pass"),
        ("git sparse-checkout set src", "echo x >> src/app.py", "pass"),
        ("git switch -qc other main; git sparse-checkout set src", "echo x >> src/app.py", "deny"),
    ],
)
def test_in_a_clone(fresh, setup, command, expected):
    fresh.run(setup, "feature")
    assert fresh.verdict(command) == expected


def test_the_first_push_of_a_clone_of_an_empty_repository(fresh):
    fresh.run("git init -q --bare new.git; git clone -q new.git new 2>&1; git -C new commit -q --allow-empty -m a")
    assert fresh.verdict("git push -u origin main", "home/new") == "pass"
    fresh.run("git -C new push -qu origin main")
    assert fresh.verdict("git push -u origin main", "home/new") == "deny"


@pytest.mark.parametrize("bare", [".bare", ".git", "shop.git"])
def test_a_bare_clone_with_worktrees(fresh, bare):
    fresh.run(
        f"mkdir shop; cd shop; git clone -q --bare ~/remotes/dirty.git {bare}; cd {bare};"
        "git worktree add -q ../main main; git worktree add -qb topic ../topic; cd ../topic;"
        "git switch -qc own; echo x > own; git add own; git commit -qm own; git switch -q topic"
    )
    if bare == ".bare":
        fresh.write("home", {"shop/.git": "gitdir: ./.bare\n"})
    expected = {
        "git push origin HEAD:main": "deny",
        "git push -u origin topic": "pass",
        "touch ../main/a": "deny",
        "touch a ../notes.md": "pass",
        f"git -C ../{bare} branch -D own": "ask",
        f"git -C ../{bare} worktree add ../next": "pass",
        f"rm -rf ../{bare}": "deny",
        f"rm ../{bare}/packed-refs": "deny",
    }
    assert {command: fresh.verdict(command, fresh.home / "shop/topic") for command in expected} == expected


def test_a_repository_kept_apart_from_its_work_tree(fresh):
    dots = "git --git-dir=$HOME/.dots --work-tree=$HOME"
    fresh.run(f"git init -q --bare .dots; {dots} add .bashrc; {dots} commit -qm rc")
    assert fresh.verdict(f"{dots} reset --hard") == "pass"
    fresh.run("echo unsaved >> .bashrc")
    assert "unsaved changes to ~/.bashrc" in fresh.bash(f"{dots} reset --hard").message


@pytest.mark.parametrize(
    ("listed", "code", "other"),
    [
        ("packages/*/lib", "packages/a/lib/x/y.py", "packages/a/b/lib/y.py"),
        ("packages/*/lib/", "packages/a/lib/y.py", "packages/a/library/y.py"),
        ("**/lib", "lib/y.py", "libs/y.py"),
        ("**/lib/**", "a/b/lib/y.py", "a/b/y.py"),
        ("*.py", "tools/deep/Y.PY", "tools/y.md"),
        ("/*.py", "setup.py", "tools/y.py"),
        ("app/**/*.{ts,tsx}", "app/page.tsx", "app/a/page.css"),
        ("{api,web}", "web/y.js", "docs/web/y.js"),
        ("service-?", "service-a/y.go", "service-ab/y.go"),
        ("app/[id]", "app/[id]/page.tsx", "app/other/page.tsx"),
        ("lib/*", "lib/a/y.py", "a/lib/y.py"),
        ("lib\n!lib/generated", "lib/y.py", "lib/generated/y.py"),
        ("*\n!*.md\n!src", "src/y.md", "docs/y.md"),
    ],
)
def test_patterns_in_code_paths(fresh, listed, code, other):
    fresh.write("unplanned", {".claude/code-paths": listed + "\n"})
    verdicts = [fresh.verdict(f"touch '{name}'", "unplanned") for name in (code, other)]
    assert verdicts == ["deny", "pass"]


@pytest.mark.parametrize("command", ["prettier --write {}", "rm -r {}", "mv {} old"])
def test_a_folder_with_code_below_it_is_code(fresh, command):
    fresh.write("unplanned", {".claude/code-paths": "packages/*/lib\n", "packages/a/lib/y.js": "1\n"})
    fresh.run("git add -A; git commit -qm packages", "unplanned")
    assert [fresh.verdict(command.format(name), "unplanned") for name in ("packages", "docs")] == ["deny", "pass"]


def test_code_paths_that_cannot_be_read_are_named(fresh):
    for at in ("unplanned", "feature"):
        fresh.path(f"{at}/.claude").mkdir()
        fresh.path(f"{at}/.claude/code-paths").write_bytes("lib\r\n".encode("utf-16"))
    found = fresh.bash("touch lib/a.py", "unplanned")
    assert (found.verdict, "code-paths cannot be read as UTF-8" in found.message) == ("ask", True)
    assert fresh.verdict("touch src/a.py", "unplanned") == "deny"
    assert fresh.verdict("touch lib/a.py", "feature") == "pass"


def test_many_folders_take_one_question_to_git(fresh, monkeypatch):
    fresh.write("unplanned", {f"docs/{number}/a.md": "a" for number in range(300)})
    fresh.write("unplanned", {"docs/last/src/a.py": "a"})
    asked, ask = [], git.ask_git
    monkeypatch.setattr(git, "ask_git", lambda *question: asked.append(question) or ask(*question))
    assert "delete docs/last in" in fresh.bash("rm -r docs/*", "unplanned").message
    assert len(asked) < 20
