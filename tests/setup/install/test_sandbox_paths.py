"""The installer's entries in the settings of Claude Code's sandbox."""

import json

import pytest

from harness import UserError
from harness.clients import settings
from harness.setup.install import check


def sandbox_of(site):
    return json.loads(site.settings.read_text()).get("sandbox")


def level(site):
    (finding,) = check.sandbox_paths(site.places, settings.read(site.settings))
    return finding.level


@pytest.mark.parametrize(
    "theirs",
    [
        {},
        {"sandbox": {}},
        {"sandbox": {"enabled": False}},
        {"sandbox": {"enabled": True, "filesystem": {"allowWrite": ["~/.kube", "~/.harness/roles"], "denyWrite": []}}},
    ],
)
def test_they_come_and_go_beside_the_users_own(site, theirs):
    site.write(site.settings, json.dumps(theirs).encode())
    assert level(site) == check.NOTE
    site.install()
    before, after = theirs.get("sandbox", {}), sandbox_of(site)
    own, allowed = before.get("filesystem", {}).get("allowWrite", []), after["filesystem"]["allowWrite"]
    assert after.get("enabled") == before.get("enabled")
    assert allowed[: len(own)] == own and "~/.harness/projects" in allowed and len(set(allowed)) == len(allowed)
    assert {"~/.harness/protected", "~/.claude/harness"} <= set(after["filesystem"]["denyWrite"])
    assert level(site) == check.OK and not site.install().changes
    site.settings.write_text(json.dumps({**json.loads(site.settings.read_text()), "model": "mine"}))
    site.uninstall()
    assert json.loads(site.settings.read_text()) == {**theirs, "model": "mine"}


def test_a_switch_that_the_user_sets_later_stays(site):
    site.install()
    site.settings.write_text(site.settings.read_text().replace('"sandbox": {', '"sandbox": {"enabled": true,'))
    site.uninstall()
    assert sandbox_of(site) == {"enabled": True}


def test_they_count_as_permissions(site):
    site.install(permissions=False)
    assert sandbox_of(site) is None
    site.install()
    added = sandbox_of(site)
    site.install(permissions=False)
    assert added and sandbox_of(site) == added
    site.uninstall()
    assert site.files() == {}


@pytest.mark.parametrize("value", [True, {"filesystem": []}, {"filesystem": {"allowWrite": "~/.kube"}}])
def test_a_wrong_shape_stops_the_run_before_any_write(site, value):
    site.write(site.settings, json.dumps({"sandbox": value}).encode())
    before = site.files()
    with pytest.raises(UserError, match=r"`sandbox.*` must be"):
        site.install()
    assert site.files() == before
