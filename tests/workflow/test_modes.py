import json

import pytest
from workflow.test_plan_work_review import harness

from harness.config.file import ConfigFile
from harness.plans.parser import parse
from harness.workflow.claims import sharing_files
from harness.workflow.complexity import parts_of
from harness.workflow.staffing import action_for


def plan(*titles):
    return "".join(f"- [ ] T{n}: {title}\n" for n, title in enumerate(titles, 1))


def advice(box, wanted="all"):
    return json.loads(harness(box, "feature", f"recommend {wanted} --json"))


@pytest.mark.parametrize(
    ("titles", "score"),
    [
        (["Immigration form `score/a.py` `hard-core/b.py`"], 0),
        (["One", "Two"], 1),
        (["`a.py` `b.py` `c.py` `d.py` `e.py`"], 2),
        (["`src/Core/a.py`"], 3),
        (["`security/a.py` `guardrails/b.py`"], 3),
        (["Architecture of the migration"], 8),
    ],
)
def test_score(titles, score):
    assert sum(parts_of(parse(plan(*titles), "/Plans.md").tasks, set()).values()) == score


def test_thresholds_and_shared_files():
    assert [action_for(n) for n in (80, 79, 70, 69)] == ["apply", "confirm", "confirm", "menu"]
    tasks = parse(plan("`src/a.py`", "`lib/b.py`", "`src/A.py`", "`lib/*.py`"), "/Plans.md").tasks
    assert sharing_files(tasks) == set(tasks[2:])


@pytest.mark.parametrize(
    ("titles", "mode"),
    [(["A"], "Solo"), ("ABC", "Parallel"), (["Migrate"] * 6, "Breezing"), (["`src/a.py`"] * 3, "Solo")],
)
def test_the_mode_comes_first_and_is_applied(fresh, titles, mode):
    fresh.write("feature", {"Plans.md": plan(*titles)})
    assert harness(fresh, "feature", "recommend all").startswith(mode + "\n")
    printed = harness(fresh, "feature", "work all --auto-mode --stay")
    assert printed.startswith(mode + "\n") and f"Mode: {mode}" in printed


def test_feedback_moves_it_to_a_question_and_then_a_menu(fresh):
    fresh.write("feature", {"Plans.md": plan(*"ABC")})
    for times, question in (3, "Work in Parallel mode?"), (7, "Which mode?"):
        for _ in range(times):
            harness(fresh, "feature", "recommend --feedback rejected parallel")
        assert question in harness(fresh, "feature", "work all --auto-mode --stay")
    assert fresh.path("feature/Plans.md").read_text() == plan(*"ABC")
    assert "takes no task" in harness(fresh, "feature", "recommend --feedback maybe", 1)


def test_failures_raise_the_tier_and_settings_choose_the_model(fresh, monkeypatch):
    fresh.write("feature", {"Plans.md": plan(*"ABC")})
    harness(fresh, "feature", "evidence collect --task T1 -- false", 1)
    (folder,) = fresh.home.glob(".harness/projects/*")
    fresh.write(folder, {"context/pitfalls.md": "- Task T3 broke the build.\n"})
    assert [task["model"] for task in advice(fresh)["tasks"]] == ["sonnet", "haiku", "sonnet"]
    fresh.write("feature", {"harness.toml": "[modelSelection.tierMapping.quality]\nscoreRange = [3, 6]\n"})
    assert advice(fresh, "T1")["tasks"][0]["model"] == "opus"
    monkeypatch.setitem(fresh.env, "ANTHROPIC_MODEL", "own-1")
    assert advice(fresh, "T1")["tasks"][0]["model"] == "own-1"
    fresh.write("feature", {".claude/settings.json": '{"modelSelection": {"enabled": false}}'})
    assert "Start the worker of" not in harness(fresh, "feature", "work all --stay")


@pytest.mark.parametrize(
    ("mapping", "error"),
    [
        ([], "table of tiers"),
        ({"fats": {}}, "did you mean fast"),
        ({"fast": {"scoreRange": [3, 1]}}, "lowest and the highest"),
        ({"fast": {"scoreRange": [0, 3]}, "quality": {"scoreRange": [3, 4]}}, "overlaps"),
        ({"fast": {"fallbackModels": []}}, "one or more"),
        ({"fast": {"fallbackModels": ["env:API_KEY"]}}, "_MODEL"),
        ({"fast": {"fallbackModels": ["two words"]}}, "not a model"),
    ],
)
def test_bad_settings(tmp_path, mapping, error):
    path = tmp_path / "settings.json"
    path.write_text(json.dumps({"modelSelection": {"tierMapping": mapping}}))
    assert error in ConfigFile(str(path), "settings").errors[0]
