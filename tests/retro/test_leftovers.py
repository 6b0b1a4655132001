"""`harness retro leftovers` and `start`, on real repositories."""

import json
import shlex
import time
from pathlib import Path

import pytest

from support import KIT

HARNESS = shlex.quote(str(KIT / "bin/harness"))
WORK = 'work() { git switch -qc "$1" main; echo "$1" > "$2"; git add -A; git commit -qm work; git switch -q main; }\n'


def survey(box, at="main", flags=""):
    return json.loads(box.run(f"{HARNESS} retro leftovers . --json {flags}", at))


def names(box, at="main", flags=""):
    return {(leftover["kind"], leftover["name"]) for leftover in survey(box, at, flags)["leftovers"]}


def clear(box, *verdicts):
    for leftover in survey(box)["leftovers"]:
        assert box.verdict(leftover["command"], "main") in verdicts, box.bash(leftover["command"], "main").message
        box.run(f'harness() {{ {HARNESS} "$@"; }}\n' + leftover["command"], "main")


@pytest.mark.parametrize("at", ["main", "feature", "dirty", "unplanned", "detached", "worktree"])
def test_work_under_way_is_no_leftover(box, at):
    result = survey(box, at)
    assert result["leftovers"] == []
    assert "Issues were not checked: no remote" in result["notes"][-1]


def test_branches_however_merged_are_listed_and_their_commands_clear_them(fresh):
    odd = "it's$(x)`y`;z"
    fresh.run(
        WORK + f"b={shlex.quote(odd)}; git branch fresh; git push -q origin fresh; work ff f; git merge -q ff;"
        'work "$b" a; git merge -q --no-ff -m m "$b"; git branch stacked "$b"; work squashed s; work open o;'
        "git merge -q --squash squashed; git commit -qm s; echo later > s; git commit -qam later;"
        'git push -q origin main squashed open "$b"; git worktree add -q "../w t" ff;'
        "git worktree add -q ../gone open; mv ../gone ../moved",
        "main",
    )
    code = fresh.path("main").parent
    assert names(fresh) == {
        *[("branch", name) for name in (odd, "ff", "squashed")],
        *[("remote-branch", f"origin/{name}") for name in (odd, "squashed")],
        *[("worktree", str(code / name)) for name in ("w t", "gone")],
    }
    assert f"`` {odd} ``" in fresh.run(f"{HARNESS} retro leftovers --markdown", "main")
    clear(fresh, "pass", "ask")
    assert not names(fresh)


@pytest.mark.parametrize("unsaved", ["notes.txt", "src/app.py", "data/rows.sqlite"])
def test_a_worktree_with_unsaved_work_and_the_current_one_are_kept(fresh, unsaved):
    fresh.run("git merge -q --no-ff -m m feature/task; git push -q", "main")
    assert not [kind for kind, _ in names(fresh, "worktree") if kind != "plan"]
    fresh.write("worktree", {unsaved: "mine\n"})
    assert not [kind for kind, _ in names(fresh) if kind != "plan"]
    assert "holds unsaved work" in str(survey(fresh)["notes"])


def test_a_tools_cache_keeps_no_worktree(fresh):
    fresh.run("git merge -q --no-ff -m m feature/task; git push -q", "main")
    fresh.write("worktree", {"src/.ruff_cache/a": "x"})
    assert ".ruff_cache" in fresh.run("git status --porcelain", "worktree")
    (leftover,) = [one for one in survey(fresh)["leftovers"] if one["kind"] == "worktree"]
    assert fresh.verdict(leftover["command"], "main") == "pass"
    fresh.run(leftover["command"], "main")
    assert not fresh.path("worktree").exists()


def test_fetch_sees_a_merge_on_the_remote_and_survives_a_lost_one(fresh):
    fresh.run(
        WORK + "work done d; git push -q origin done done:main; git update-ref refs/remotes/origin/main main", "main"
    )
    assert not names(fresh)
    assert names(fresh, flags="--fetch") == {("branch", "done"), ("remote-branch", "origin/done")}
    fresh.run("git remote set-url origin {tmp}/nothing", "main")
    assert "Fetching origin failed" in survey(fresh, flags="--fetch")["notes"][0]


def test_a_fetch_asks_for_no_password(fresh):
    fresh.write("main", {".git/upload": 'echo "prompt=$GIT_TERMINAL_PROMPT" >&2; exit 1\n'})
    fresh.run('git config remote.origin.uploadpack "sh $PWD/.git/upload"', "main")
    listing = fresh.run(f"GIT_TERMINAL_PROMPT=1 {HARNESS} retro leftovers . --json --fetch", "main")
    assert "prompt=0" in json.loads(listing)["notes"][0]


def test_old_stashes_a_marker_and_a_plan(fresh):
    fresh.write("main", {"Plans.md": "\ufeff- [x] One\r\n- [ ] Two\r\n", ".bounded": "fix/gone # a typo\n"})
    fresh.write("worktree", {".bounded": "feature/task # a typo\n"})
    fresh.run(
        "git add -A; git commit -qm plan; for n in 1 2; do echo $n >> README.md;"
        "GIT_COMMITTER_DATE=2001-01-01T00:00:00 git stash -q; done; echo 3 >> README.md; git stash -qm new",
        "main",
    )
    marker = str(fresh.path("main/.bounded"))
    assert names(fresh) == {("stash", "stash@{1}"), ("stash", "stash@{2}"), ("bounded", marker), ("plan", "Plans.md")}
    clear(fresh, "pass", "ask")
    fresh.run("git commit -qam close; git switch -q main; git merge -q -; git branch -d chore/close-Plans", "main")
    assert not names(fresh)
    assert fresh.run("git stash list --format=%gs", "main") == "On main: new\n"


def test_only_a_merged_openspec_change_is_listed(fresh):
    fresh.write("main", {f"openspec/changes/{name}/proposal.md": "x\n" for name in ("add-total", "archive/old")})
    fresh.run("git add -A; git commit -qm spec; mkdir openspec/changes/draft; touch openspec/changes/draft/x", "main")
    (found,) = survey(fresh)["leftovers"]
    assert found["command"].endswith("openspec archive --yes add-total")
    assert fresh.verdict(found["command"], "main") == "pass"


def test_issues_that_a_merged_pull_request_finished(fresh, monkeypatch):
    pulls = [
        {
            "number": 20,
            "state": "MERGED",
            "headRefName": "reused",
            "body": "For #1\r\nFixes #2, see #3, closes #4, fixes a/b#5",
        },
        {"number": 21, "state": "CLOSED", "body": "Closes #6"},
    ]
    issues = [{"number": n, "title": "t", "state": "CLOSED" if n == 4 else "OPEN"} for n in range(1, 7)]
    script = f"#!/bin/sh\ncase $1 in auth) test ! -e $0.out;; pr) cat $0.pr;; issue) echo '{json.dumps(issues)}';; esac"
    fresh.write("tmp", {"gh": script, "gh.pr": json.dumps(pulls)})
    fresh.run("chmod +x {tmp}/gh; git branch reused; git remote set-url origin git@github.com:dev/shop.git", "main")
    monkeypatch.setitem(fresh.env, "PATH", f"{fresh.path('tmp')}:{fresh.env['PATH']}")
    commands = [leftover["command"] for leftover in survey(fresh)["leftovers"]]
    assert commands == [f"gh issue close --repo github.com/dev/shop {n}" for n in (1, 2)]
    assert fresh.verdict(commands[0], "main") != "deny"
    fresh.write("tmp", {"gh.out": ""})
    assert "gh is not logged in" in survey(fresh)["notes"][-1]


def test_a_retro_continues_from_an_unmerged_one_and_can_be_resumed(fresh):
    earlier = {"docs/retro/2001-01-01.md": "### RT-9\n### RT-10\nPORT-80\n", "docs/retro/2001-01-01.metrics.json": "{}"}
    fresh.write("main", earlier)
    fresh.run("git switch -qc earlier; git add -A; git commit -qm retro; git switch -q main", "main")
    command = f"{HARNESS} retro start {{main}} --since 2001-01-02 --json"
    retro = json.loads(fresh.run(command))
    report = Path(retro["report"])
    assert (retro["next_finding"], report.name) == (11, time.strftime("%Y-%m-%d.md"))
    assert Path(retro["previous_metrics"]).read_text() == "{}"
    report.write_text("### RT-11\n")
    assert json.loads(fresh.run(command)) == {**retro, "next_finding": 12}
    assert fresh.run("git status --porcelain; git branch --show-current", "main") == "main\n"
