"""Reading plans, checking them and changing a task's state."""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import UserError
from harness.plans import markers
from harness.plans.active import active_plan
from harness.plans.check import problems
from harness.plans.parser import parse, read_plan
from harness.plans.update import set_state
from harness.workspace import Workspace
from support import KIT

HEAD = "| Task | 内容 | DoD | Depends | Status |\n|---|---|---|---|---|\n"
MIXED = f"""# Plans
| Marker | Meaning |
|---|---|
| `cc:wip` | started |

## Phase 1: Import `cc:done`
{HEAD}| 1.1 | Reader in `src/read.py` [tdd:required] | `make test` passes | - | cc:done [a1b; was cc:wip | twice] |
| 1.2 | Flag `csv\\|tsv`, not cc:wip | loads | extra | 1.1 | `cc:完了` ✅ 2026-08-08 |

## Phase 2: Export
- [x] T001: Writer `cc:完了`
- [ ] T002: Rename `cc:WIP` everywhere `cc:TODO` depends:T001,2.3 [P]
  - [ ] no mention is left
````
```
- [ ] T009: Quoted `cc:WIP`
````
<!-- - [ ] T010: Hidden `cc:WIP` -->
### Acceptance
- [ ] All is well
### 2.3: Document it `cc:TODO`
Depends: Phase 1
- [ ] README shows `cc:WIP`
"""
STEPS = "# Export\n### Task 1: One\n**Files:**\n- Modify: `Makefile:1-4`\n\n- [x] **Step 1**\n### Task 2: Two\n"


def table(*rows):
    return HEAD + "".join(f"| {id} | t | d | {depends} | {marker} |\n" for id, depends, marker in rows)


def parsed(text):
    return parse(text, "/project/Plans.md")


def saved(folder, text, name="Plans.md"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize("save", [str, str.upper, str.lower, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_mixed_forms_however_saved(tmp_path, save):
    plan = read_plan(saved(tmp_path, save(MIXED)))
    assert [(t.id.upper(), t.state, t.line, " ".join(t.depends).upper()) for t in plan.tasks] == [
        ("1.1", "done", 9, ""),
        ("1.2", "done", 10, "1.1"),
        ("T001", "done", 13, ""),
        ("T002", "todo", 14, "T001 2.3"),
        ("2.3", "todo", 23, "1.1 1.2"),
    ]
    assert plan.next_task().id == "2.3"


def test_details():
    plan = parsed(MIXED)
    first, second, _, box, heading = plan.tasks
    assert (first.tags, first.files) == (["tdd:required"], ["src/read.py"])
    assert (first.definition_of_done, first.phase) == ("`make test` passes", "Phase 1: Import")
    assert second.title == "Flag `csv|tsv`, not cc:wip"
    assert (box.title, box.parallel) == ("Rename `cc:WIP` everywhere", True)
    assert (box.definition_of_done, heading.definition_of_done) == ("no mention is left", "README shows `cc:WIP`")
    assert plan.summary() == "Plan Plans.md: 3 of 5 tasks finished (2 todo, 3 done).\nNext: 2.3 Document it"


@pytest.mark.parametrize(("marker", "state"), markers.STATES.items())
def test_every_marker_in_every_form(marker, state):
    text = table(("1", "-", marker)) + f"\n- [ ] T2: b `{marker.upper()}`\n### Task 3: c {marker} (why)\n"
    assert [task.state for task in parsed(text).tasks] == [state] * 3


@pytest.mark.parametrize(
    ("wanted", "ids"),
    [("4", "4"), ("3-5", "3 4 5"), ("all", "4 5 6.1 6.2"), ("6.1〜6.2, 3", "3 6.1 6.2"), ("Phase 6", "6.1 6.2")],
)
def test_selecting(wanted, ids):
    plan = parsed(table(("3", "", "cc:done"), *((id, "none", "cc:todo") for id in ("4", "5", "6.1", "6.2"))))
    assert [task.id for task in plan.select(wanted)] == ids.split()
    with pytest.raises(UserError, match="no task '9'"):
        plan.select("3-9")


def test_problems_with_their_lines():
    rows = [("1", "2", "cc:done"), ("2", "3", "cc:wip"), ("3", "2, 9", "cc:todo"), ("3", "after review", "cc:todo")]
    found = [(problem.line, problem.kind) for problem in problems(parsed(table(*rows)))]
    assert found == [(3, "done-on-open"), (4, "cycle"), (5, "unknown"), (6, "duplicate")]


def test_a_long_cycle():
    plan = parsed(table(*((n, (n + 1) % 3000, "cc:todo") for n in range(3000))))
    assert [problem.kind for problem in problems(plan)] == ["cycle"]
    assert plan.next_task() is None


@pytest.mark.parametrize(
    ("id", "state", "old", "new"),
    [
        ("1.1", "wip", "| cc:done [", "| cc:WIP ["),
        (
            "t002",
            "done",
            "[ ] T002: Rename `cc:WIP` everywhere `cc:TODO`",
            "[x] T002: Rename `cc:WIP` everywhere `cc:完了`",
        ),
        ("2.3", "blocked", "it `cc:TODO`", "it `cc:blocked`"),
    ],
)
def test_only_the_marker_changes(tmp_path, id, state, old, new):
    text = "\ufeff" + MIXED.replace("\n", "\r\n")
    path = saved(tmp_path, text)
    assert set_state(read_plan(path), id, state).state == state
    assert path.read_bytes() == text.replace(old, new).encode()


@pytest.mark.parametrize(("plain", "odd"), [("\n", "\r"), (" ", "\xa0"), (" ", "\u3000")])
def test_odd_spaces_and_line_ends_are_read_and_kept(tmp_path, plain, odd):
    path = saved(tmp_path, MIXED.replace(plain, odd))
    set_state(read_plan(path), "2.3", "wip")
    assert path.read_bytes() == MIXED.replace("it `cc:TODO`", "it `cc:WIP`").replace(plain, odd).encode()


def test_a_plain_checklist(tmp_path):
    path = saved(tmp_path, "## A\n- [ ] one\n## B\n- [ ] two\n## Acceptance\n- [ ] fine\n")
    plan = read_plan(path)
    set_state(plan, "1", "in progress")
    set_state(plan, "2", "done")
    assert path.read_text() == "## A\n- [ ] one `cc:wip`\n## B\n- [x] two\n## Acceptance\n- [ ] fine\n"


@pytest.mark.parametrize(("id", "state", "cause"), [("1", "done", "lines 3, 4"), ("1", "nice", "not a state")])
def test_a_refused_change(tmp_path, id, state, cause):
    text = table(("1", "", "cc:todo"), ("1", "", "cc:todo"))
    path = saved(tmp_path, text)
    with pytest.raises(UserError, match=cause):
        set_state(read_plan(path), id, state)
    assert path.read_text() == text


def test_parallel_changes_all_land(tmp_path):
    path = saved(tmp_path, table(*((n, "", "cc:todo") for n in range(16))))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: set_state(read_plan(path), str(n), "done"), range(16)))
    assert read_plan(path).open_tasks() == []


def test_superpowers_progress(tmp_path):
    (tmp_path / ".git").mkdir()
    path = saved(tmp_path, STEPS, "docs/superpowers/plans/export.md")
    plan = read_plan(path)
    assert (plan.tasks[0].state, plan.tasks[0].files) == ("todo", ["Makefile"])
    ledger = saved(tmp_path, "Task 1: complete (a..b)\nTask 2: fix round 1/5", ".superpowers/sdd/export/progress.md")
    assert [task.state for task in read_plan(path).tasks] == ["done", "wip"]
    set_state(plan, "2", "done")
    set_state(plan, "1", "todo")
    assert [task.state for task in read_plan(path).tasks] == ["todo", "done"]
    assert "Task 1: complete" not in ledger.read_text()
    assert path.read_text() == STEPS


def test_which_plan_is_active(tmp_path):
    env = {"HOME": str(tmp_path), "PATH": "/usr/bin:/bin"}
    root = tmp_path / "app"
    subprocess.run(["git", "init", "-qb", "export", root], env=env, check=True)

    def active():
        plan = active_plan(Workspace(str(root), env), str(root))
        return plan and plan.path.rpartition("/")[2]

    assert active() is None
    saved(root, table(("1", "", "cc:done")), "PLANS.md")
    assert active() == "PLANS.md"
    saved(root, STEPS, "docs/plans/2026-01-01-export.md")
    assert active() == "2026-01-01-export.md"
    saved(root, table(("1", "", "cc:todo")), "PLANS.md")
    assert active() == "PLANS.md"


def test_reading_is_on_the_diet():
    code = "import sys; old = set(sys.modules); import harness.plans.parser; print(*set(sys.modules) - old)"
    modules = subprocess.check_output([sys.executable, "-S", "-c", code], cwd=KIT, text=True).split()
    assert {name for name in modules if not name.startswith("harness")} <= {"__future__", "posix"}


def test_fuzz_reads_anything_and_changes_one_line(tmp_path):
    chance = random.Random(1)
    scraps = [*"|`[]()#*:-\n\r\\İ ", "cc:wip", "blocked", "- [ ] ", "Phase ", "1-", "depends:", "```", "Task 4"]
    changes = 0
    for _ in range(400):
        text = MIXED
        for _ in range(chance.randrange(25)):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(scraps) + text[at + chance.randrange(4) :]
        path = saved(tmp_path, text)
        plan = read_plan(path)
        assert plan.summary()
        assert all(problem.line > 0 for problem in problems(plan))
        for task in chance.sample(plan.tasks, min(len(plan.tasks), 1)):
            state = chance.choice(list(markers.SPELLINGS))
            try:
                set_state(plan, task.id, state)
            except UserError:
                assert path.read_bytes() == text.encode()
                continue
            changes += 1
            assert read_plan(path).task(task.id).state == state
            before, after = text.split("\n"), path.read_bytes().decode().split("\n")
            del before[task.line - 1], after[task.line - 1]
            assert before == after
    assert changes > 350


PASTED = {
    "coloured lines": lambda text: "".join(f"\x1b[1;32m{line}\x1b[0m\n" for line in text.splitlines()),
    "highlighted matches": lambda text: text.replace("cc:", "\x1b[01;31m\x1b[Kcc\x1b[m\x1b[K:"),
    "links": lambda text: text.replace("Writer", "\x1b]8;;https://example.com\x1b\\Writer\x1b]8;;\x1b\\"),
    "unseen characters": lambda text: text.replace("\n", "\0\n\ufeff").replace("cc:", "\u200bcc:"),
}


def facts(plan):
    return [(task.id, task.title, task.state, task.line, task.depends, task.files) for task in plan.tasks]


@pytest.mark.parametrize("paste", PASTED.values(), ids=PASTED)
@pytest.mark.parametrize("id", ["1.1", "T001", "2.3"])
def test_what_is_pasted_along_unseen_changes_nothing(tmp_path, paste, id):
    clean, pasted = read_plan(saved(tmp_path / "a", MIXED)), read_plan(saved(tmp_path / "b", paste(MIXED)))
    assert facts(pasted) == facts(clean)
    for plan in clean, pasted:
        line = set_state(plan, id, "wip").line
    assert facts(read_plan(pasted.path)) == facts(clean)
    pairs = zip(paste(MIXED).split("\n"), (tmp_path / "b/Plans.md").read_bytes().decode().split("\n"))
    assert [number for number, (old, new) in enumerate(pairs, 1) if old != new] == [line]


def test_utf16_is_named_as_the_cause(tmp_path):
    path = tmp_path / "Plans.md"
    path.write_bytes(MIXED.encode("utf-16"))
    with pytest.raises(UserError, match="Save it as UTF-8"):
        read_plan(path)


def test_a_marker_that_words_follow_is_a_doubt():
    plan = parsed("### Task 1: Ship `cc:done` at last\n### Task 2: Go `cc:todo` soon\n### Task 3: List blocked users\n")
    assert plan.doubts == [(1, "words follow the marker 'cc:done', so task 1 counts as todo")]
