"""settings.json and CLAUDE.md: what is the user's stays the user's."""

import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import UserError
from harness.formats import json_edits
from harness.setup.install import check, plan

THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "bash ~/.claude/hooks/harness.sh"}]}
THEIRS = {
    "env": {"GREETING": "héllo 世界"},
    "permissions": {"allow": ["Bash(git add:*)", "Read"], "deny": []},
    "hooks": {"Stop": [], "PreToolUse": [THEIR_HOOK]},
    "model": "opus",
}
PLAIN = json.dumps(THEIRS, indent=2, ensure_ascii=False) + "\n"
SAVED = {
    "plain": PLAIN,
    "bom-crlf": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "tabs-escapes": json.dumps(THEIRS, indent="\t"),
    "one-line": json.dumps(THEIRS, separators=(",", ":")),
    "by-hand": '\n{\n    "model" : "opus" ,\n\n    "n": 1.50, "permissions": { "allow": ["Read", "Edit"] }\n}\n\n',
    "repeated-key": '{"hooks": {"Stop": []}, "model": "opus", "hooks": {}}',
    "hollow": '{ "hooks": { }, "permissions": {"allow": [\n]}, "model": "opus" }',
    "empty-object": "{\n}",
    "empty": "",
}


def load(site):
    return json.loads(site.settings.read_bytes())


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_settings_are_merged_once_and_given_back_byte_for_byte(site, text):
    site.write(site.settings, text.encode())
    site.install()
    merged, theirs = load(site), json.loads(text.encode() or b"{}")
    assert list(merged)[: len(theirs)] == list(theirs)
    assert set(site.places.installer.allow_rules(site.kit)) <= set(merged["permissions"]["allow"])
    *others, ours = merged["hooks"]["PreToolUse"]
    assert others == theirs.get("hooks", {}).get("PreToolUse", [])
    launcher = str(site.config / "hooks/harness.sh")
    assert shlex.split(ours["hooks"][0]["command"])[1:] == ["-p", launcher, "--client", "claude", "pre-tool"]
    assert [path.read_bytes() for path in site.config.glob("settings.json.bak-*")] == [text.encode()]

    installed = site.files(backups=True)
    assert not site.install().changes
    assert site.files(backups=True) == installed
    site.uninstall()
    assert site.files() == {".claude/settings.json": text.encode()}


@pytest.mark.parametrize("style", ["plain", "bom-crlf", "tabs-escapes", "one-line", "by-hand"])
def test_uninstall_keeps_a_later_edit_and_the_layout(site, style):
    site.write(site.settings, SAVED[style].encode())
    site.install()
    site.settings.write_bytes(site.settings.read_bytes().replace(b"opus", b"haiku"))
    site.uninstall()
    assert site.settings.read_bytes() == SAVED[style].replace("opus", "haiku").encode()


@pytest.mark.parametrize(("indent", "newline"), [(2, "\n"), (4, "\r\n"), ("\t", "\n")])
def test_new_entries_take_the_style_of_the_file(site, indent, newline):
    site.write(site.settings, json.dumps(THEIRS, indent=indent, ensure_ascii=False).replace("\n", newline).encode())
    site.install()
    expected = json.dumps(load(site), indent=indent, ensure_ascii=False).replace("\n", newline)
    assert site.settings.read_bytes() == expected.encode()


KEYS = st.sampled_from(["a", "b", '"}', "é"])
VALUES = st.recursive(st.none() | st.integers() | KEYS, lambda x: st.lists(x, max_size=3) | st.dictionaries(KEYS, x))


@given(st.dictionaries(KEYS, VALUES), st.dictionaries(KEYS, VALUES), st.sampled_from([None, 0, 2, "\t"]))
def test_any_object_can_be_updated_to_any_other(old, new, indent):
    assert json.loads(json_edits.update(json.dumps(old, indent=indent), new)) == new


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{\n"a": 1,\n}', "line 2.*trailing comma"),
        (b'{\n\n// why\n"a": 1}', "line 3.*comments"),
        (b'{"a": "NaN",\n"b": NaN}', "line 2.*NaN"),
        (b"[]", "JSON object"),
        ("{}".encode("utf-16"), "UTF-16"),
        (b'{"hooks": []}', "`hooks` must be an object"),
        (b'{"hooks": {"Stop": {}}}', "`hooks.Stop` must be a list"),
        (b'{"hooks": {"Stop": [{"hooks": ["x"]}]}}', r"hooks.Stop\[0\].hooks"),
        (b'{"permissions": null}', "`permissions` must be an object"),
        (b'{"permissions": {"allow": "Bash"}}', "`permissions.allow` must be a list"),
    ],
)
def test_bad_settings_stop_the_install_untouched(site, data, cause):
    site.write(site.settings, data)
    with pytest.raises(UserError, match=cause):
        site.install()
    assert site.files(backups=True) == {".claude/settings.json": data}


def test_a_symlink_into_dotfiles_keeps_its_link_and_mode(site):
    real = site.home / "dotfiles/claude.json"
    site.write(real, PLAIN.encode())
    real.chmod(0o600)
    site.config.mkdir()
    site.settings.symlink_to("../dotfiles/claude.json")
    site.install()
    assert site.settings.is_symlink() and b"pre-tool" in real.read_bytes()
    assert list(real.parent.iterdir()) == [real]
    assert {path.stat().st_mode & 0o777 for path in site.config.glob("settings.json*")} == {0o600}


def test_an_upgrade_replaces_our_entries_in_place(site):
    site.install()
    value = load(site)
    value["hooks"]["PreToolUse"].append(THEIR_HOOK)
    value["permissions"]["allow"].append("Read")
    site.settings.write_text(json.dumps(value))
    group = {"matcher": "New", "hooks": [{"type": "command", "command": "{launcher} new"}]}
    (site.kit / "hooks/settings.hooks.json").write_text(json.dumps({"hooks": {"PreToolUse": [group], "Stop": [group]}}))
    (site.kit / "global/permissions.json").write_text('{"permissions": {"allow": ["Bash(new)"]}}')
    site.install()
    assert [group["matcher"] for group in load(site)["hooks"]["PreToolUse"]] == ["New", "Bash"]
    assert len(load(site)["hooks"]["Stop"]) == 1
    assert load(site)["permissions"]["allow"] == ["Read", "Bash(new)"]
    site.uninstall()
    assert load(site) == {"hooks": {"PreToolUse": [THEIR_HOOK]}, "permissions": {"allow": ["Read"]}}


def test_a_hook_that_the_user_put_in_our_group_stays(site):
    site.install()
    value = load(site)
    value["hooks"]["PreToolUse"][0]["hooks"] += THEIR_HOOK["hooks"]
    site.settings.write_text(json.dumps(value))
    site.uninstall()
    assert [group["hooks"] for group in load(site)["hooks"]["PreToolUse"]] == [THEIR_HOOK["hooks"]]


def test_no_permissions_leaves_the_rules_as_they_are(site):
    site.install(permissions=False)
    assert "permissions" not in load(site)
    site.install()
    assert not site.install(permissions=False).changes


def test_a_write_by_the_client_during_the_install_is_not_lost(site):
    work = plan.install(site.places)
    site.write(site.settings, b'{"model": "opus"}')
    with pytest.raises(UserError, match="another program"):
        work.apply()
    site.install()
    site.uninstall()
    assert load(site) == {"model": "opus"}


@pytest.mark.parametrize("data", [b"", b"mine", b"mine\n\n", b"\xef\xbb\xbfmine\r\n", b"caf\xe9\n"])
def test_instructions_get_one_block_and_are_given_back(site, data):
    site.write(site.instructions, data)
    site.install()
    (site.kit / "global/CLAUDE.md").write_text("New advice.\n")
    site.install()
    text = site.instructions.read_bytes()
    assert text.startswith(data) and text.count(b":begin") == 1 and b"New advice." in text and b"BLOCKED" not in text
    site.uninstall()
    assert site.instructions.read_bytes() == data


def test_text_after_the_block_stays_and_a_lost_marker_stops_the_install(site):
    site.write(site.instructions, b"above\n")
    site.install()
    text = site.instructions.read_bytes() + b"below\n"
    site.instructions.write_bytes(text.replace(b"<!-- claude-harness:end -->", b""))
    with pytest.raises(UserError, match=r"markers \(line 3\)"):
        site.install()
    site.instructions.write_bytes(text)
    site.uninstall()
    assert site.instructions.read_bytes() == b"above\nbelow\n"


@pytest.mark.parametrize(
    ("git", "cause"), [("#!/bin/sh\nexec /bin/sleep 60\n", "gave no answer"), ("not a program", "does not run")]
)
def test_check_outlives_a_broken_git(site, monkeypatch, git, cause):
    site.write(site.home / "git", git.encode())
    (site.home / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(site.home))
    monkeypatch.setattr(check, "GIT_SECONDS", 0.2)
    (finding,) = (found for found in check.tools(site.places) if found.subject == "git")
    assert finding.level == check.FAIL and cause in finding.detail


def test_check_names_conflicts_and_missing_rules(site):
    value = {**THEIRS, "disableAllHooks": True, "enabledPlugins": {"superpowers@market": True}}
    site.write(site.settings, json.dumps(value).encode())
    report = "\n".join(" ".join(finding) for finding in check.findings(site.places))
    for expected in ("FAIL hooks `disableAllHooks`", "warn hooks may conflict", "ok superpowers", "git switch -c"):
        assert expected in report
    assert "git add" not in report
