"""A large input costs in proportion, counted in calls rather than seconds, or meets a stated limit."""

import random
import sys
from fnmatch import fnmatchcase

import pytest

from harness import UserError
from harness.config.file import ConfigFile
from harness.config.source import MAX_ERRORS
from harness.formats import toml
from harness.memory.entries import entries_in
from harness.plans import parser, references
from harness.plans.check import problems
from harness.plans.graph import mermaid
from harness.workflow import complexity, staffing, work
from harness.workflow.claims import sharing_files
from harness.workflow.waves import waves_of


def calls(job, text):
    count = 0

    def tick(*_):
        nonlocal count
        count += 1

    sys.setprofile(tick)
    try:
        job(text)
    finally:
        sys.setprofile(None)
    return count


def assert_linear(job, line):
    small, large = ("".join(line(n, size) + "\n" for n in range(1, size + 1)) for size in (300, 1200))
    job(large)  # fills the caches
    assert calls(job, large) < 5 * calls(job, small)


def parsed(text):
    return parser.parse(text, "/Plans.md")


def two_phases(n, size, state=" "):
    return f"- [ ] 1.{n} A" if n <= size // 2 else f"- [{state}] 2.{n} B depends: Phase 1"


@pytest.mark.parametrize(
    "line",
    [
        lambda n, size: f"- [ ] 1.{n} `src/a.py`",
        lambda n, size: f"- [ ] 1.{n} `src/{n % 200}/*.py` `src/{n % 200}/{n}.py`",  # few enough for the cache of `re`
        lambda n, size: f"- [ ] {1 + n % 2}.{n} `src/{n}/` " + "`cc:wip`" * (n % 2),
        lambda n, size: f"- [ ] 1.{n} " + ("`src/`" if n % 2 else f"`src/{n}.py`"),
        lambda n, size: f"- [ ] 1.{n} A depends: 1.{n + 1}",
        two_phases,
        lambda n, size: two_phases(n, size, "x"),
    ],
    ids=["one file", "patterns", "half running", "one folder", "chain", "phases", "done too early"],
)
def test_scheduling(line):
    def job(text):
        plan = parsed(text)
        for wanted in ("all", "Phase " + plan.tasks[0].id[0], "Phase " + plan.tasks[-1].id[0]):
            work.schedule(plan, wanted)
        return problems(plan), sharing_files(plan.tasks), staffing._dependent(plan, plan.tasks)

    assert_linear(job, line)


@pytest.mark.parametrize("seed", range(20))
def test_each_task_takes_the_first_wave_that_it_fits(seed):
    names, pick = (
        ["src", "src/a.py", "src/b/c.py", "src/b", "src/*.py", "**/c.py", "src2/a.py", "x.md"],
        random.Random(seed),
    )
    plan = parsed("- [ ] A\n" * 30)
    expected = [[] for _ in plan.tasks]

    def covers(wide, path):
        return f"{path}/".startswith(f"{wide}/") or fnmatchcase(path, wide.replace("**/", "*"))

    for task in plan.tasks:
        task.files = pick.sample(names, pick.randrange(3))
        for wave in expected:
            taken = [path for other in wave for path in other.files]
            if len(wave) < 3 and not any(covers(a, b) or covers(b, a) for a in task.files for b in taken):
                wave.append(task)
                break
    assert waves_of(plan, plan.tasks, 3) == [wave for wave in expected if wave]


def test_the_limits_of_a_plan(monkeypatch, tmp_path):
    monkeypatch.setattr(references, "MAX_LINKS", 1000)
    with pytest.raises(UserError, match="over 1,000 dependencies"):
        parsed("".join(f"- [ ] T{n} A depends: T1-T{n}\n" for n in range(1, 100)))
    plan = parsed("\n".join(two_phases(n, 100) for n in range(1, 101)))
    with pytest.raises(UserError, match="over 1,000 dependencies"):
        mermaid(plan)
    monkeypatch.setattr(parser, "MAX_BYTES", 1 << 20)
    (tmp_path / "Plans.md").write_text(" " * (1 << 20) + "\n- [ ] A\n")
    with pytest.raises(UserError, match="over 1 MB"):
        parser.read_plan(tmp_path / "Plans.md")


def test_titles_in_pitfalls():
    titles = {"write the reader", "write the reader's test", "write the writer"}
    assert complexity._found_in("could not write the reader", titles) == {"write the reader"}


@pytest.mark.parametrize("opener", ["<!-- open", "~~~ <!-- id=1"])
def test_blocks_of_memory_that_never_close(opener):
    assert_linear(lambda text: entries_in("facts", text), lambda n, size: opener)
    assert [entry.text for entry in entries_in("facts", f"{opener}\n{opener}\n- One\n")] == ["One"]


def test_config(tmp_path):
    def checked(text):
        (tmp_path / "harness.toml").write_text(text)
        return ConfigFile(str(tmp_path / "harness.toml"), "harness.toml")

    assert_linear(checked, lambda n, size: f'[[custom_rules]]\nid = "own{n}"\nprogram = "p"\nmessage = "m"')
    text = "[plan]\n" + "".join(f"key{n} = 1\n" for n in range(500))
    errors = checked(text).errors
    assert len(errors) == MAX_ERRORS + 1 and "more errors" in errors[-1]
    assert toml.key_lines(text)["plan", "key499"] == 501
