import json

import pytest
import yaml

from harness.formats.frontmatter import YamlError, load
from harness.setup.skill_checks import check
from support import KIT

VALUES = [
    *["a b # c", "a\n  b\n\n  c", "'it''s: so'", '"a\\n\\u00e9 \\\n  b"', "true", "12", "", "http://x/#y", "Bash(a:*)"],
    *["[a, 'b', {c: [1]},]", "[a] [b]", "[a", '"a" b', '"a', "Use when: x", "*x", "`x` y", '"\\d"', "a\n  b: c", "- a"],
    *["|\n  a\n   b\n\n", ">-\n  a\n  b\n\n  c\n   d", "|+\n  a\n", "\n- a\n- b", "\n\t- a", "\n  a: 1\n b: 2"],
    *["\n  Stop:\n    - matcher: x\n      hooks:\n        - type: y\n    - z", "\n  text\n  more", "a\nb"],
]


@pytest.mark.parametrize("value", VALUES)
def test_the_reader_agrees_with_pyyaml(value):
    text = f"key: {value}\nlast: x\n"
    try:
        expected = yaml.safe_load(text)
    except yaml.YAMLError:
        with pytest.raises(YamlError):
            load(text)
    else:
        assert load(text) == expected


@pytest.mark.parametrize("kind", ["skills", "agents"])
def test_ours_are_clean(kind):
    reports = check(kind, [str(KIT / kind)])
    assert reports
    assert [vars(report) for report in reports if report.errors or report.warnings] == []


@pytest.mark.parametrize(
    ("kind", "fields", "level", "message"),
    [
        ("skills", "name: x\ndescription: When: y", "errors", "line 3"),
        ("skills", "name: other\ndescription: y", "errors", "its folder"),
        ("skills", "name: x\ndescription: " + "y" * 1025, "errors", "1024"),
        ("skills", "name: x\ndescription: y\nuser-invokable: true", "warnings", "use user-invocable"),
        ("skills", "name: x\ndescription: see [y](gone.md)", "warnings", "gone.md"),
        ("agents", "name: x\ndescription: y\nallowed-tools: Read", "warnings", "use tools"),
        ("agents", "name: x\ndescription: y\ncolor: teal", "errors", "one of"),
        ("agents", "description: y", "errors", "name is missing"),
    ],
)
def test_a_mistake_is_named(tmp_path, kind, fields, level, message):
    (tmp_path / "x").mkdir()
    (tmp_path / "x/SKILL.md").write_bytes(f"\ufeff---\n{fields}\n---\n".replace("\n", "\r\n").encode())
    (report,) = check(kind, [str(tmp_path)])
    assert message in getattr(report, level)[0]


def test_bare_validate_checks_config_skills_and_agents(fresh):
    agent = "---\nname: a\ndescription: b\n---\n"
    files = {".claude/agents/a.md": agent, ".claude/agents/b.md": agent, ".claude/skills/s/SKILL.md": "Bare."}
    fresh.write("feature", {**files, "harness.toml": "["})
    reports = json.loads(fresh.run(f"! {KIT}/bin/harness validate --json", "feature"))
    assert [report["file"].split("/")[-1] for report in reports if report["errors"]] == [
        "harness.toml",
        "SKILL.md",
        "b.md",
    ]
