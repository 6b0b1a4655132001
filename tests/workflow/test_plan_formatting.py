"""A plan is a file of the project, so the project's Markdown checks see it."""

import pytest
from workflow.test_plan_work_review import harness

from harness.workspace.detect import markdown_tools


@pytest.mark.parametrize(
    ("name", "text", "tools"),
    [
        ("package.json", '{"devDependencies": {"remark-cli": "12", "prettier": "3"}}', ["remark", "prettier"]),
        ("package.json", '{"dependencies": {"remark-gfm": "4", "eslint-config-prettier": "9"}}', []),
        (".remarkrc.yml", "", ["remark"]),
        (".markdownlint-cli2.jsonc", "", ["markdownlint"]),
        (".prettierrc", "", ["prettier"]),
        ("dprint.json", "", ["dprint"]),
        (".pre-commit-config.yaml", "hooks:\n  - id: mdformat\n", ["mdformat"]),
        ("pyproject.toml", 'dev = ["pymarkdownlnt"]\n', ["pymarkdown"]),
        ("pyproject.toml", 'description = "A remarkable thing"\n', []),
        ("remarks.md", "", []),
    ],
)
def test_the_tools_that_a_project_sets_up(tmp_path, name, text, tools):
    (tmp_path / name).write_text(text)
    assert markdown_tools(tmp_path) == tools


def test_the_plan_is_formatted_before_its_commit_where_there_is_a_tool(fresh):
    assert "format the plan" not in harness(fresh, "main", "goal export")
    fresh.write("unplanned", {".remarkrc": "{}"})
    told = harness(fresh, "unplanned", "goal import --stay")
    assert told.index("This project has remark.") < told.index("format the plan") < told.index("Commit the plan")
