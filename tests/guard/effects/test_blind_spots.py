"""What the readers of programs, task files, SQL and patches cannot read is reported, and what they found counts."""

import os

import pytest

from harness.base.disk import MAX_READ
from harness.guard.effects.languages.inline import javascript, python
from harness.guard.effects.model import UNKNOWN
from support.effects import effects, kinds

NAMES = [f"f{number}" for number in range(1100)]
SPENDS_THE_FUEL = f"for a in {NAMES[:400]}:\n for b in {NAMES[:400]}: a + b\n"


def steps(scanner, source):
    return [(step.kind, *step.args) for step in scanner.scan(source, ["-c"], {}.get)]


@pytest.mark.parametrize(
    "source",
    [
        "match x:\n case {'a': 1}: os.remove('a')\n case _:\n  pass",
        "try: pass\nexcept* OSError: os.remove('a')",
        "try: pass\nexcept OSError, KeyError: os.remove('a')",
        "type Names[T] = list[T]\ndef go[T](name: T): os.remove(name)\ngo('a')",
        'print(f"{row["id"]} {"\\n".join(rows)}"); os.remove("a")',
        "x = t'{y}'; os.remove('a')",
        "# coding: latin-1\nname = '\udce9'; os.remove('a')",
        f"x = 1 {UNKNOWN} 2; os.remove('a')",
        "".join(f"def f{n}(p): f{n + 1}(p)\n" for n in range(50)) + "def f50(p): os.remove(p)\nf0('a')",
        SPENDS_THE_FUEL + "os.remove('a')",
    ],
)
def test_python_that_can_be_followed(source):
    assert steps(python, source) == [("delete", "a")]


@pytest.mark.parametrize("source", ["os.remove('a'); print 'x'", "os.remove('a')\n  x = 1", "os.remove('a'); f(a b)"])
def test_a_real_syntax_error_runs_nothing(source):
    assert steps(python, source) == []


@pytest.mark.parametrize(
    "scanner, source",
    [
        (python, "os.remove('a'); exec('" + "1+" * 30_000 + "1')"),
        (python, f"os.remove('a')\nfor name in {NAMES}: os.system(name)"),
        (python, SPENDS_THE_FUEL + "for name in ['a', 'b']: os.remove(name)"),
        (python, SPENDS_THE_FUEL + "def go(name): os.remove(name)\ngo('a'); go('b')"),
        (python, SPENDS_THE_FUEL + "os.remove('a'); exec('os.remove(1)')"),
        (python, "os.remove('a'); print([" + ",".join(f"os.getenv('{name}')" for name in NAMES[:300]) + "])"),
        (javascript, "fs.rmSync('a');" + "(" * 2000 + "fs.rmSync('b')" + ")" * 2000),
    ],
    ids=range(7),
)
def test_a_limit_is_reported_and_earlier_steps_count(scanner, source):
    found = steps(scanner, source)
    assert ("delete", "a") in found
    assert "unreadable" in [step[0] for step in found]


def test_a_program_that_the_shell_completes_asks_and_names_the_line(box):
    verdict = box.bash('python3 -c "import os\nif x $(test-and-colon) os.remove(1)"')
    assert verdict.verdict == "ask"
    assert "cannot parse at line 2" in verdict.message


@pytest.mark.parametrize(
    "files, command",
    [
        ({"deno.jsonc": '// tasks\n{"tasks": {"a": "rm gone"}}'}, "deno task a"),
        ({"package.json": '{"scripts": {"a": "rm gone"}}'}, "turbo run a"),
        ({"Makefile": "define rule\n$(1):\n\trm $(2)\nendef\n$(eval $(call rule,a,gone))\n"}, "make a"),
        ({"Makefile": "$(shell rm gone)\na:\n"}, "make a"),
        ({"Makefile": ".RECIPEPREFIX = >\na:\n> rm gone\n"}, "make a"),
        ({}, "printf 'a:\\n\\trm gone\\n' | make -f -"),
        ({"justfile": "mod db\n", "db.just": "a:\n  rm gone\n"}, "just db a"),
        ({"justfile": "mod db 'tools'\n", "tools/mod.just": "a:\n  rm ../gone\n"}, "just db::a"),
        ({"Taskfile.yml": "includes:\n  db: ./db\n", "db/Taskfile.yml": "tasks:\n  a: rm gone\n"}, "task db:a"),
        ({"mise.toml": '[tasks]\na.run = [{ task = "b" }]\nb = "rm gone"'}, "mise run a"),
        ({"pyproject.toml": '[tool.poe.tasks]\na = [{ cmd = "rm gone" }]'}, "poe a"),
        ({"pyproject.toml": '[tool.hatch.envs.docs.scripts]\na = "rm gone"'}, "hatch run docs:a"),
        ({"a.diff": "diff --git a/gone b/gone\ndeleted file mode 100644\nGIT binary patch\n"}, "git apply a.diff"),
        ({"a.diff": "*** gone\n--- /dev/null\n***************\n*** 1 ****\n- a\n--- 0 ----\n"}, "patch -p0 < a.diff"),
    ],
)
def test_shapes_that_hid_a_command(fresh, files, command):
    fresh.write("feature", files)
    paths = [effect.path for effect in effects(fresh, command) if effect.kind == "delete"]
    assert [os.path.relpath(path, fresh.path("feature")) for path in paths] == ["gone"]


def test_a_task_behind_a_yaml_alias_is_reported(fresh):
    fresh.write("feature", {"Taskfile.yml": "tasks:\n  a: &a\n    cmds: [ls]\n  b: *a\n"})
    assert "unreadable" in kinds(fresh, "task b")
    assert "unreadable" not in kinds(fresh, "task a")


def test_the_unread_end_of_a_large_sql_file_is_reported(fresh):
    fresh.write("feature", {"big.sql": f"-- {'x' * MAX_READ}\ndrop table a;"})
    assert "unreadable" in kinds(fresh, "psql -f big.sql")
    assert "unreadable" in kinds(fresh, "cat big.sql | mysql shop")
    assert "unreadable" not in kinds(fresh, "sqlite3 :memory: < big.sql")


def test_sql_is_followed_past_long_joins_deep_quotes_and_relative_includes(fresh):
    fresh.write("feature", {"db/all.sql": "\\ir drop.sql\n", "db/drop.sql": "drop table a;"})
    assert "database" in kinds(fresh, "psql -f db/all.sql")
    assert "database" in kinds(fresh, f"mysql -e 'update a {'join b on a.x = b.x ' * 9} set x = 1'")
    assert "database" in kinds(fresh, "psql -c 'do $a$ do $b$ do $c$ do $d$ drop table a $d$ $c$ $b$ $a$'")


def test_an_unknown_patch_is_a_write_here(box):
    assert box.verdict('apply_patch "$(make-patch)"', "main") == "deny"
