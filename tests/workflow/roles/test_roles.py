import json
import re

import pytest

from harness import UserError
from harness.hooks import dispatch
from support import KIT

CLI = f"{KIT}/bin/harness"


def told(box, hook, **fields):
    payload = {"cwd": str(box.path("feature")), "session_id": "one", **fields}
    return dispatch.handle(hook, json.dumps(payload).encode(), {**box.env, "HARNESS_WARM": "0"}).out


def test_each_role_has_the_four_sections():
    sections = {tuple(re.findall(r"(?m)^## (.*)", path.read_text())) for path in (KIT / "roles").glob("*.md")}
    assert sections == {("Purpose", "Reads first", "May and may not", "Hands over")}


def test_a_projects_roles_add_and_replace_but_link_to_no_secret(fresh):
    fresh.write("feature", {".claude/roles/Reviewer.md": "\ufeff# R\r\nOurs.\r\n", ".claude/roles/qa.md": "Test."})
    listing = fresh.run(f"echo key >id; ln -s ../../id .claude/roles/key.md; {CLI} role --json", "feature")
    found = {role["name"]: role["purpose"] for role in json.loads(listing)}
    assert (found["reviewer"], found["qa"], "architect" in found, "key" in found) == ("Ours.", "Test.", True, False)
    with pytest.raises(UserError, match="Choose from: analyst"):
        fresh.run(f"{CLI} role ../x")


def test_a_role_survives_compaction_in_its_own_session_until_dropped(fresh):
    fresh.run(f"HARNESS_SESSION_ID=one {CLI} role Reviewer", "feature")
    assert "Find what is wrong" in told(fresh, "session-start", source="compact")
    assert "holds the role" not in told(fresh, "session-start", source="compact", session_id="two")
    assert not told(fresh, "role-hint", session_title="architect")
    fresh.run(f"HARNESS_SESSION_ID=one {CLI} role --off", "feature")
    assert "holds the role" not in told(fresh, "session-start", source="compact")


def test_a_title_gets_one_hint_for_a_whole_word(installed):
    assert not told(installed, "role-hint", session_title="architecture notes")
    assert "/role architect" in told(installed, "user-prompt", session_title="[Architect] basket")
    assert not told(installed, "role-hint", session_title="[Architect] basket")
    assert "/role analyst" in installed.run("""echo '{"session_title": "analyst"}' | ~/.claude/hooks/role-hint.sh""")


def test_linking_is_idempotent_and_overwrites_nothing(fresh):
    files = [
        "api/.claude/roles/qa.md",
        "my web/.claude/roles/qa.md",
        "db/.claude/roles/qa.md",
        ".claude/roles/db-qa.md",
    ]
    fresh.write("home", {f"work/{name}": "Test." for name in files})

    def link():
        return {link["role"]: link["outcome"] for link in json.loads(fresh.run(f"{KIT}/link-roles.sh work --json"))}

    assert link() == {"api-qa": "linked", "my-web-qa": "linked", "db-qa": "kept yours"}
    assert "api-qa" in fresh.run(f"cd work; {CLI} role; rm api/.claude/roles/qa.md")
    assert link() == {"api-qa": "removed", "my-web-qa": "unchanged", "db-qa": "kept yours"}


@pytest.mark.parametrize("edited", [False, True])
def test_caveman_is_off_by_default_and_an_edit_is_kept(installed, edited):
    config = installed.home / ".config/caveman/config.json"
    assert not config.exists()
    installed.write("home", {".claude/plugins/installed_plugins.json": '{"plugins": {"caveman@caveman": []}}'})
    installed.run(f"bash {KIT}/install.sh")
    assert json.loads(config.read_text()) == {"defaultMode": "off"}
    if edited:
        config.write_text("{}")
    installed.run(f"bash {KIT}/install.sh; bash {KIT}/install.sh --uninstall")
    assert config.read_text() == "{}" if edited else not config.parent.exists()
