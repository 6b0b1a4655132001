import json
import os
import subprocess
import time

import pytest

from support import KIT

MIRROR = "~/.claude/harness"
SETTINGS = "~/.claude/settings.json"
CASE = {"id": "mine", "group": "g", "at": "feature", "tool": "Bash", "input": {"command": "ls"}, "expect": "deny"}


def doctor(box, *args, kit=KIT):
    argv = ["bash", kit / "skills/harness-doctor/scripts/doctor.sh", "--json", *args]
    done = subprocess.run(argv, cwd=box.path("feature"), env=box.env, capture_output=True, text=True)
    findings = json.loads(done.stdout)["findings"]
    assert all(each["fix"] for each in findings if each["level"] != "ok")
    return done.returncode, "\n".join("{level} {subject} {detail}".format(**each) for each in findings)


def edit(code):
    load = "import json,sys; s=json.load(open(sys.argv[1])); g=s['hooks']['PreToolUse']"
    return f"python3 -c \"{load}; {code}; json.dump(s,open(sys.argv[1],'w'))\" {SETTINGS}"


@pytest.fixture
def installed(installed):
    """With a bundle that is newer than the files that a reset has put back. The doctor would compile each of those."""
    (bundle,) = installed.home.glob(".claude/harness/harness/__pycache__/bundle.*[0-9a-f]0")
    made = time.time() - 0.02  # a disk's clock lags, and what the test changes has to be later
    os.utime(bundle, (made, made))
    return installed


@pytest.fixture
def brief(installed):
    installed.shorten_corpus()
    return installed


ERROR = 'torn\n{"time": 99999999999, "part": "guard", "error": "KeyError"}\n'
BREAKS = {
    "not installed": f"rm -r {MIRROR}",
    "settings.json": f"echo , >> {SETTINGS}",
    "disableAllHooks": edit("s['disableAllHooks']=True"),
    "settings.local.json": "mkdir .claude; echo '{\"disableAllHooks\":true}' > .claude/settings.local.json",
    "not registered: PreToolUse": edit("g.clear()"),
    "registered twice": edit("g+=g"),
    "matcher": edit("g[0]['matcher']='Bash'"),
    "async": edit("g[0]['hooks'][0]['async']=True"),
    "quoted `timeout`": edit("g[0]['hooks'][0]['timeout']='9'"),
    "missing: harness/harness/guard/verdict.py": f"rm {MIRROR}/harness/guard/verdict.py",
    "should get ask": "echo 'exit 0' > ~/.claude/hooks/harness.sh",
    "manifest": f"echo x > {MIRROR}/manifest.json",
    "/gone, is gone": f"sed -i.old '1s,.*,/gone,' {MIRROR}/pins",
    "code is missing": f"rm {MIRROR}/harness/__pycache__/bundle.*[0-9a-f]0",
    "older than guard/verdict.py": f"echo 'x = 1' >> {MIRROR}/harness/guard/verdict.py",
    "format 99": "mkdir -p ~/.harness; echo 99 > ~/.harness/format",
    "hooks.enable": "mkdir -p ~/.harness; printf '[hooks]\\nenable=false' > ~/.harness/config.toml",
    "harness.toml": "echo '[x' > harness.toml",
    "a.jsonl:mine": f"mkdir -p ~/.harness/corpus; echo '{json.dumps(CASE)}' > ~/.harness/corpus/a.jsonl",
}


@pytest.mark.parametrize("named", BREAKS)
def test_a_break_is_named(brief, named):
    brief.run(BREAKS[named], "feature")
    code, report = doctor(brief)
    assert code == 1
    assert any(line.startswith("fail") and named in line for line in report.splitlines()), report


def test_healthy_and_read_only_whatever_is_lifted(installed):
    installed.write("home/.harness", {"config.toml": '[rules]\nR06 = "pass"\n', "grants/all.json": '{"until": 0}'})
    installed.write("feature", {".claude/code-paths": "nowhere\n"})
    before = installed.changes()
    code, report = doctor(installed, kit=installed.home / ".claude")
    assert code == 0, report
    for text in ("ok corpus", "ok sample", "lifted here: all", "rules.R06", "note last call", "matches nowhere"):
        assert text in report
    assert installed.changes() == before


@pytest.mark.parametrize("place", ["main", "feature", "tmp"])
def test_a_healthy_install_has_no_warning(brief, monkeypatch, place):
    brief.run("printf '#!/bin/sh' > claude; chmod +x claude", "tmp")
    monkeypatch.setitem(brief.env, "PATH", f"{brief.path('tmp')}:{brief.env['PATH']}")
    code, report = doctor(brief, brief.path(place))
    assert code == 0 and {line.split()[0] for line in report.splitlines()} == {"ok", "note"}, report


def test_a_task_in_progress_counts_as_a_plan(brief):
    brief.write("unplanned", {"Plans.md": "- [ ] 1. Log in `cc:todo`\n"})
    assert "note plan this branch has none" in doctor(brief, brief.path("unplanned"))[1]
    brief.write("unplanned", {"Plans.md": "- [ ] 1. Log in `cc:wip`\n"})
    assert "ok plan Plans.md has a task in progress" in doctor(brief, brief.path("unplanned"))[1]


def test_an_approved_plan_counts_and_the_doctor_leaves_it_waiting(brief):
    approval = {"session_id": "s", "cwd": str(brief.path("main")), "tool_name": "ExitPlanMode", "tool_input": {}}
    brief.write("tmp", {"approval.json": json.dumps({**approval, "tool_response": {}})})
    brief.run(f"{MIRROR}/bin/harness hook post-tool < $TMPDIR/approval.json; git switch -qc feature/new", "main")
    (folder,) = brief.home.glob(".harness/**/approved-plans")
    assert "ok plan Plans.md has a task in progress, or you approved" in doctor(brief, brief.path("main"))[1]
    assert os.listdir(folder) == ["waiting.json"]


def test_missing_allow_rules_are_a_warning(brief):
    brief.run(edit("s['permissions']['allow'].clear()"))
    code, report = doctor(brief)
    assert code == 0 and "warn allow rules" in report, report


def test_a_kit_too_damaged_to_start(installed):
    installed.run(f"echo '(' > {MIRROR}/harness/cli/common.py")
    assert doctor(installed, kit=installed.home / ".claude")[0] == 1


@pytest.mark.parametrize(("says", "level"), [("a tool for Gitea", "ok"), ("TEA text editor", "note")])
def test_which_tea(fresh, monkeypatch, says, level):
    fresh.run(f"printf '#!/bin/sh\\necho {says}' > tea; chmod +x tea", "tmp")
    monkeypatch.setitem(fresh.env, "PATH", f"{fresh.path('tmp')}:{fresh.env['PATH']}")
    assert f"{level} tea " in doctor(fresh)[1]


def test_full_adds_the_cases_with_set_up(brief):
    case = {**CASE, "setup": "true"}
    brief.write("home/.harness", {"corpus/a.jsonl": json.dumps(case), "logs/errors.jsonl": ERROR})
    code, report = doctor(brief)
    assert code == 0
    assert "warn hook errors in the last 7 days: guard: KeyError (1)" in report
    _, report = doctor(brief, "--full")
    assert "fail corpus 1 of" in report, report


@pytest.mark.parametrize("named", ["registered twice", "older than guard/verdict.py", "code is missing", "manifest"])
def test_installing_again_is_the_fix(installed, named):
    installed.run(f"{BREAKS[named]}; bash '{KIT}/install.sh'")
    installed.shorten_corpus()
    code, report = doctor(installed)
    assert code == 0, report


def test_a_repository_that_git_refuses(brief):
    brief.run("echo '[' >> .git/config", "feature")
    report = doctor(brief)[1]
    assert "warn project git does not work" in report and "code paths" not in report
