"""Files as people save them mean what clean ones do, and what people type stays as typed."""

import json
import os
import re
import subprocess

import pytest
from workflow.test_plan_work_review import harness

from harness import UserError
from harness.config.file import ConfigFile
from harness.formats.saved_text import SavedText
from harness.plans.parser import parse, read_plan
from harness.plans.update import set_state
from harness.retro import labels
from harness.setup.corpus.labelled import case_of
from harness.setup.corpus.sandbox import write_files
from harness.text.display import printable, shell_line
from harness.workflow import sync
from harness.workflow.release import versions
from harness.workspace import Workspace
from support import KIT


def version_in(box, folder):
    box.run("git init -q", folder)
    return versions.in_manifest(Workspace(str(folder), box.env).repository(str(folder)))


def test_tabs_in_a_list():
    text = "- [ ] Task 1: A\n  - it works\n- [x] T2 B\n"
    for spelling in text, re.sub(r"(-|Task|T2) ", "\\1\t", text):
        tasks = parse(spelling, "/Plans.md").tasks
        found = [(task.id, task.title, task.state, task.definition_of_done) for task in tasks]
        assert found == [("1", "A", "todo", "it works"), ("T2", "B", "done", "")]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_ledger_keeps_its_line_ends(fresh, end):
    ledger = fresh.path("main/.superpowers/sdd/p/progress.md")
    fresh.write("main", {"docs/plans/p.md": "### Task 1: A\n### Task 2: B\n", str(ledger): ""})
    ledger.write_bytes(f"Task 2: blocked{end}Task 1: complete".encode())
    plan = read_plan(fresh.path("main/docs/plans/p.md"))
    assert [task.state for task in plan.tasks] == ["done", "blocked"]
    set_state(plan, "1", "todo")
    assert (
        ledger.read_bytes().decode()
        == f"Task 2: blocked{end}Task 1: reopened, was complete{end}Task 1: not started{end}"
    )


def test_an_id_is_safe_to_type(fresh):
    rows = "".join(f"| {id} | A | cc:todo |\n" for id in ("API-12", "2$(id)", "-f3"))
    fresh.write("feature", {"Plans.md": "| Task | Title | Status |\n" + rows})
    told = harness(fresh, "feature", "work all --stay")
    assert "Wave 1: API-12, #2, #3" in told and "plans set '<id>'" in told


def test_settings_in_another_case(tmp_path):
    (tmp_path / "settings.json").write_text('{"BranchIsolation": {"FEATUREBRANCH": " Force "}}')
    assert ConfigFile(f"{tmp_path}/settings.json", "").values == {"branchIsolation.featureBranch": "force"}


def test_sync_knows_a_folder_in_any_spelling():
    text = "\ufeffLib/ # ours\r\n\r\n# Theirs\r\n./app//"
    saved = SavedText(text.encode(), "code-paths")
    for folders, after, ours in (["lib", "app"], text, ["lib"]), ([], "\ufeff\r\n# Theirs\r\n./app//", []):
        merged, now_ours = sync._code_paths(saved, folders, ["lib"])
        assert (saved.as_bytes(merged).decode(), now_ours) == (after, ours)


@pytest.mark.parametrize("name", ["VERSION", "Version", "VERSION.txt"])
@pytest.mark.parametrize("text", ["\ufeff1.2.3 \r\n", "# The version\n\nv1.2.3"])
def test_a_version_file(box, tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert version_in(box, tmp_path) == (name, versions.Version(1, 2, 3))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("setup.cfg", "\ufeff[metadata]\r\nversion = 1.2.3\r\n"),
        ("setup.py", "setup(python_version='3.8.0', version='1.2.3')"),
        ("src/shop/__init__.py", '__version__: str = "1.2.3"'),
        ("shop/_version.py", "__version__ = version = '1.2.3'"),
        ("lib/shop/version.rb", 'module Shop\n  VERSION = "1.2.3"'),
        ("build.gradle.kts", 'kotlin("jvm") version "2.0.0"\nversion = "1.2.3"'),
        ("mix.exs", '[app: :shop, version: "1.2.3"]'),
        ("pubspec.yaml", "name: shop\nversion: 1.2.3+4"),
    ],
)
def test_a_version_in_code(box, tmp_path, name, text):
    write_files(tmp_path, {"pyproject.toml": '[project]\ndynamic = ["version"]', name: text})
    assert version_in(box, tmp_path) == (name, versions.Version(1, 2, 3))


def test_a_broken_manifest_is_named(box, tmp_path):
    (tmp_path / "package.json").write_text('{"version": "1.2.3",}')
    with pytest.raises(UserError, match=r"package\.json: .*line 1"):
        version_in(box, tmp_path)


def test_blocks_under_a_title():
    block = json.dumps({"id": "a", "tool": "Bash", "input": {"command": "ls # x"}, "at": "main", "label": "wrong"})
    plain = labels.read("b", block.encode(), case_of)
    assert labels.read("b", f"# March\r\n{block} // sure\r\n".encode(), case_of) == plain


@pytest.mark.parametrize("word", ["a\nb'c\\", "\t1\x1b[2J", "家\u3000族 \u202e", "\udcff$(id)", "می\u200cخوریم"])
def test_a_printed_command_means_its_words(word):
    shown = printable(shell_line(["printf", "%s", word]))
    assert subprocess.check_output(["bash", "-c", shown.encode()], env={"LC_ALL": "C"}) == os.fsencode(word)


def test_a_project_with_a_line_break_in_its_path(fresh):
    place = fresh.home / "a\n`b`\u3000c"
    place.mkdir()
    fresh.run("git clone -q ~/remotes/main.git .", place)
    move = re.search(r"`` (cd .*) ``$", harness(fresh, place, "goal one --worktree"), re.M)[1]
    assert fresh.run(f"{move} && git branch --show-current") == "feat/one\n"
    fresh.run("git worktree move .claude/worktrees/one moved", place)
    assert json.loads(harness(fresh, place, "resume --json"))[0]["worktree"] == f"{place}/moved"
    commit = harness(fresh, place, "retro start").splitlines()[-1]
    fresh.run("for f in .claude/worktrees/retro-*/docs/retro/*.md; do touch ${f%.md}.metrics.json; done", place)
    assert "docs: add a retro" in fresh.run(commit)


def test_bounded_leaves_a_file_in_another_encoding_alone(fresh):
    marker, data = fresh.path("unplanned/.bounded"), "other # typo\n".encode("utf-16")
    marker.write_bytes(data)
    told = fresh.run(f"{KIT}/bin/harness bounded typo 2>&1 || true", "unplanned")
    assert "Save it as UTF-8" in told and marker.read_bytes() == data
