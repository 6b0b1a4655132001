"""The grant for the group `trunk`."""

import time

import pytest

TRUNK_WORK = "echo x >> src/app.py && git commit -qam x && git push"
CUSTOM = '[[custom_rules]]\nid = "trunk"\nprogram = "trunk"\nmessage = "It rewrites files."\n'


def test_one_grant_lifts_all_three_rules(fresh, cli):
    assert "trunk (guard-main, require-plan, R12) is lifted in " in cli("allow", "Trunk", at="main").stdout
    assert fresh.verdict(TRUNK_WORK, "main") == "pass"
    assert fresh.verdict("git switch -c other && echo x >> src/app.py", "main") == "pass"
    assert fresh.verdict("echo x >> src/app.py", "unplanned") == "deny"
    lifted = [rule["id"] for rule in cli("rules", "--json", at="main").data if rule["source"] == "grant"]
    assert sorted(lifted) == ["R12", "guard-main", "require-plan"]
    assert [grant["rule"] for grant in cli("allow", "--list", "R12", "--json").data] == ["trunk"]
    assert "a grant for trunk still holds" in cli("allow", "--revoke", "guard-main", at="main").stderr
    cli("allow", "--revoke", "trunk", at="main")
    assert fresh.verdict(TRUNK_WORK, "main") == "deny"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("git push -f", "deny"),
        ("git push origin +main", "deny"),
        ("git push --force-with-lease", "deny"),
        ("git push --force-with-lease=main:abc123 origin main", "deny"),
        ("git push --mirror", "deny"),
        ("git push origin :main", "deny"),
        ("git push --force-with-lease=feature/task origin feature/task main", "pass"),
        ("git push --force-with-lease --no-force-with-lease", "pass"),
        ("git push --force-with-lease origin HEAD:feature/task", "pass"),
    ],
)
def test_force_pushes_stay_denied(fresh, cli, command, expected):
    cli("allow", "trunk", "--everywhere")
    assert fresh.verdict(command, "main") == expected


def test_it_can_be_for_a_while(fresh, cli, monkeypatch):
    cli("allow", "trunk", "--for", "1h", "--everywhere")
    assert fresh.verdict(TRUNK_WORK, "main") == "pass"
    later = time.time() + 3700
    monkeypatch.setattr(time, "time", lambda: later)
    assert fresh.verdict(TRUNK_WORK, "main") == "deny"


def test_a_custom_rule_keeps_the_id(fresh, cli, mine):
    mine(CUSTOM)
    cli("allow", "trunk", at="main")
    assert [fresh.verdict(command, "main") for command in ("trunk check", TRUNK_WORK)] == ["pass", "deny"]


@pytest.mark.parametrize(("at", "command"), [("main", "touch a"), ("unplanned", "touch src/a"), ("main", "git push")])
def test_each_denial_names_the_line_that_lifts_it(fresh, at, command):
    line = fresh.bash(command, at, project="norepo").message.rpartition("terminal: ")[2]
    assert line.endswith("harness allow trunk\n")
    assert fresh.verdict(line, at) == "deny"
    fresh.run(line)
    assert fresh.verdict(command, at) == "pass"


def test_the_other_commands_agree(fresh, cli):
    cli("allow", "trunk", at="main")
    assert "Lifted: trunk (guard-main, require-plan, R12) here, until revoked" in cli("status", at="main").stdout
    assert "needs no mark" in cli("bounded", "a typo", at="main").stdout
    assert "trunk" in cli("completion", "bash").stdout.partition("'harness allow')")[2].partition("\n")[0]
    cli("install")
    fresh.shorten_corpus()
    report = fresh.run("~/.local/bin/harness doctor || true", "main")
    about_trunk = [line for line in report.splitlines() if line.split()[1:2] in (["grants"], ["branch"], ["plan"])]
    assert [line.split()[0].lower() for line in about_trunk] == ["ok"] * 3, report


def test_the_installer_can_give_the_grant(fresh, cli):
    assert fresh.verdict("harness install --no-permissions --trunk") == "deny"
    assert fresh.verdict("harness install --dry-run --trunk") == "pass"
    cli("install", "--trunk", "--uninstall", code=1)
    assert "allow  trunk" in cli("install", "--trunk", "--dry-run").stdout
    assert fresh.verdict(TRUNK_WORK, "main") == "deny"
    cli("install", "--trunk")
    cli("install")
    assert cli("allow", "--list", "--json").data == [{"rule": "trunk", "root": None, "until": None}]
    assert fresh.verdict(TRUNK_WORK, "main") == "pass"
