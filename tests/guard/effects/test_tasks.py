"""What task runners run. Every task here only removes made-up names, so the names tell which commands were reached."""

import cProfile
import json
import pstats
import shutil
import subprocess
import sys

import pytest

from harness.formats import frontmatter, toml
from harness.guard.effects import script_walk
from harness.guard.effects.languages.tasks import lenient
from harness.guard.effects.model import Delete
from support import KIT
from support.effects import effects

SCRIPTS = {
    "pretest": "rm pre",
    "test": "rm test",
    "posttest": "rm post",
    "lint:js": "rm js",
    "lint:css": "rm css",
    "lint:css:deep": "rm deep",
    "lint": "run-s lint:*",
    "both": "concurrently -n a,b npm:lint:js 'rm other'",
    "loop": "rm loop && npm run loop",
    "named": "rm $npm_package_name",
    "postinstall": "rm installed",
    "link": "rm link",
}
MAKEFILE = """\
-include settings.mk missing.mk
OUT ?= out
DIRS := a b  # a comment
DIRS += c
ifeq ($(MODE),full)
  EXTRA = full
else ifdef QUICK
  EXTRA = quick
else
  EXTRA = usual
endif
define remove
rm $(1).x
rm $(1).y
endef
export SHARED = shared
.PHONY: all docs
all: first second
first second: ; @rm $@
clean:
\t$(Q)$(RM) $(OUT) \\
\t  $(EXTRA)
\t-rm $(addprefix x-,$(DIRS:a=z)) $(FROM_INCLUDE)
loop:
\tfor each in $(foreach d,$(DIRS),$(d)1); do rm $$each; done
called:
\t$(call remove,it)
again: own = mine
again:
\trm $(own) $$SHARED
\t$(MAKE) -C sub
wipe-%: README.md
\trm $*.old $<.old
docs:
\trm phony
README.md:
\trm up-to-date
here:
\trm $(notdir $(shell pwd))
"""
JUSTFILE = """\
set dotenv-load
out := "build" / "x"
alias c := clean

# The first is the default
first: (clean "dep")
    @rm first

[group('care')]
clean what="usual" *more:
    rm {{what}} {{ more }}

paths:
    rm {{out}} {{justfile_directory() / "y"}}

script:
    #!/usr/bin/env python3
    import os
    os.remove("python")

export GONE := "gone"
both: left right
left: shared
right: shared
shared:
    rm $GONE ${GONE}2
"""
MISE = """\
[vars]
name = "var"
[tasks]
short = "rm short"
[tasks."db:reset"]  # a comment
alias = "dr"
depends = ["short"]
dir = "{{config_root}}/sub"
run = [
  'rm {{vars.name}}',
  \"\"\"
rm "long"
\"\"\",
]
"""
TASKFILE = """\
version: '3'
vars:
  OUT: out
tasks:
  default:
    deps: [clean]
    cmds:
      - task: db:reset
        vars: {WHAT: passed}
      - |
        rm one
        rm two
  clean: rm {{.OUT}} {{.CLI_ARGS}}
  quoted: 'rm ''a'' b'
  anchored: &shared
    cmds: [rm anchored]
  later:
    cmds:
      - defer: {task: default}
  db:reset:
    dir: sub
    cmds:
    - cmd: rm {{.WHAT}}
"""
FILES = {
    "package.json": json.dumps({"name": "shop", "scripts": SCRIPTS, "workspaces": ["packages/*"]}),
    "packages/a/package.json": json.dumps({"name": "@shop/a", "scripts": {"clean": "rm x"}}),
    "packages/b/package.json": json.dumps({"name": "@shop/b", "scripts": {"clean": "rm x"}}),
    "Makefile": MAKEFILE,
    "settings.mk": "FROM_INCLUDE = included\n",
    "sub/Makefile": "OUT = own\nall:\n\trm $(OUT)\n",
    "justfile": JUSTFILE,
    "mise.toml": MISE,
    "mise-tasks/file/task": "#!/bin/sh\nrm file\n",
    "Taskfile.yml": TASKFILE,
    "deno.jsonc": '{ // a comment\n"tasks": {"a": "rm a", "b": {"command": "rm b", "dependencies": ["a"]},}}',
    "composer.json": json.dumps({"scripts": {"a": "rm a", "b": ["@a", "rm b"]}}),
    "pyproject.toml": '[tool.poe.tasks]\na = "rm a"\nb = ["a"]\n[tool.pdm.scripts]\nc = {shell = "rm c"}\n',
}
MAKE = {
    "make": "first second",
    "make -j 4 clean": "included out usual x-b x-c x-z",
    "make clean OUT=o MODE=full": "full included o x-b x-c x-z",
    "QUICK=1 OUT=o make clean": "included o quick x-b x-c x-z",
    "make loop": "a1 b1 c1",
    "make called": "it.x it.y",
    "make again": "mine shared sub/own",
    "make again OUT=o": "mine shared sub/o",
    "make wipe-db": "README.md.old db.old",
    "make docs README.md": "phony",
    "make -B README.md": "up-to-date",
    "make here": "feature",
    "make -C sub": "sub/own",
    "make -f sub/Makefile": "own",
    "make -n clean": "",
}
REMOVED = {
    **MAKE,
    "npm test": "post pre test",
    "cd src && npm t --silent -- more": "more post pre test",
    "npm test --ignore-scripts": "test",
    "yarn test more": "more post pre test",
    "pnpm lint": "css js",
    "bun run both": "js other",
    "node --run test": "test",
    "npm run loop": "loop",
    "npm run named": "shop",
    "npm ci": "installed",
    "npm run clean -w @shop/a": "packages/a/x",
    "npm --prefix packages/b run clean": "packages/b/x",
    "pnpm -r clean": "packages/a/x packages/b/x",
    "pnpm --filter '!a' run clean": "packages/b/x",
    "pnpm --filter ./packages/a exec rm y": "packages/a/y",
    "yarn workspace @shop/b clean": "packages/b/x",
    "yarn workspaces foreach -A run clean": "packages/a/x packages/b/x",
    "npx turbo run clean --filter=@shop/a": "packages/a/x",
    "yarn rimraf x": "x",
    "just": "dep first",
    "cd src; just c": "usual",
    "just clean a b c": "a b c",
    "just out=z paths script": "python y z",
    "just both": "gone gone2",
    "task quoted": "a b",
    "task anchored": "anchored",
    "task later": "one out sub/passed two",
    "just paths": "build/x y",
    "mise run short more": "more short",
    "mise dr": "short sub/long sub/var",
    "mise run file:task ::: short": "file short",
    "mise exec node@20 -- rm x": "x",
    "task": "one out sub/passed two",
    "task clean OUT=o -- more": "more o",
    "deno task b": "a b",
    "composer b": "a b",
    "poetry run poe b": "a",
    "pdm run c": "c",
    **dict.fromkeys(["npm run", "npm run missing", "npm clean", "npm ci --ignore-scripts", "bun test"], ""),
    **dict.fromkeys(["yarn link", "just --list", "just -n", "mise tasks", "task --dry", "ssh host make"], ""),
}


def removed(box, command):
    paths = {effect.path for effect in effects(box, command) if isinstance(effect, Delete)}
    return " ".join(sorted(path.replace(f"{box.path('feature')}/", "") for path in paths))


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["clean", "windows"])
def test_what_tasks_reach(fresh, saved):
    fresh.write("feature", {name: saved(text) for name, text in FILES.items()})
    assert {command: removed(fresh, command) for command in REMOVED} == REMOVED


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_real_make_agrees(fresh):
    stand_in = '#!/bin/sh\nfor name; do [ "$name" = -f ] || echo "removes $PWD/$name"; done\n'
    fresh.write("feature", {**FILES, "stand-in/rm": stand_in})
    prefix = f"removes {fresh.path('feature')}/"
    for command, names in MAKE.items():
        lines = fresh.run(f"chmod +x stand-in/rm; PATH=$PWD/stand-in:$PATH; {command}", "feature").splitlines()
        assert sorted(line[len(prefix) :] for line in lines if line.startswith(prefix)) == names.split(), command


def test_an_effect_names_the_task_file(fresh):
    fresh.write("feature", FILES)
    found = effects(fresh, "npm run named; make first; just c; mise run short; rm x")
    scripts = [effect.site.script.rpartition("/")[2] for effect in found if isinstance(effect, Delete)]
    assert scripts == ["package.json", "Makefile", "justfile", "mise.toml", ""]


def test_a_file_cut_short_anywhere_is_no_error(fresh):
    commands = {"Makefile": "make clean again", "justfile": "just", "mise.toml": "mise dr", "Taskfile.yml": "task"}
    for name, command in {**commands, "deno.jsonc": "deno task b", "package.json": "npm test"}.items():
        for length in range(len(FILES[name])):
            fresh.write("feature", {name: FILES[name][:length]})
            assert "after" in removed(fresh, f"{command}; rm after")


def test_ordinary_tasks_import_no_library(fresh):
    fresh.write("feature", FILES)
    probe = (
        "import sys; sys.path.insert(0, sys.argv[1]); from harness.guard.effects import Workspace, command_effects;"
        "command_effects('npm test; make; go test; mise run short; just; uv run pytest', Workspace(sys.argv[2], {}));"
        "print(*{'re', 'os', 'json', 'typing'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-I", "-S", "-c", probe, KIT, fresh.path("feature")]) == b"\n"


def test_the_lenient_readers_agree_with_the_strict_ones_on_valid_text():
    escapes = 'a.b = "\\u0072m \\"x\\"\\t"\nc = """\nr\\\n   m"""\nd = {e = [\'\\n\', "#"]}\n'
    for text in (MISE, FILES["pyproject.toml"], escapes):
        assert lenient.toml(text) == toml.loads(text)
    text = "a:\n  - 'it''s'\n  - \"\\x72m\"\n  - b: c # note\n    d: [e, f]\ng: |-\n  h\n   i\n"
    assert lenient.yaml(text) == frontmatter.load(text)


def test_a_task_is_found_in_a_file_that_a_strict_reader_refuses(fresh):
    text = '[tasks]\na = {\n  run = "rm a",\n}\n'  # TOML 1.1
    with pytest.raises(toml.TomlError):
        toml.loads(text)
    fresh.write("feature", {"mise.toml": text})
    assert removed(fresh, "mise run a") == "a"


def repeat(n, line):
    return "".join(line.format(i, i + 1) for i in range(n))


GROWING = {
    "phony": ("make all", "Makefile", "all: t{0}\n.PHONY: t{0}\nt{0}: ; true\n", "all: ; rm end"),
    "no recipes": ("make all", "Makefile", "all: t{0}\nt{0}: s{0}\n", "all: ; rm end"),
    "make chain": ("make t0", "Makefile", "t{0}: t{1}\n", "t{0}: ; rm end"),
    "just diamonds": ("just t0", "justfile", "t{0}: a{0} b{0}\na{0}: t{1}\nb{0}: t{1}\n", "t{0}:\n  rm end"),
    "mise": ("mise run end", "mise.toml", "tasks.t{0} = 'true'\n", "tasks.end = 'rm end'"),
}


@pytest.mark.parametrize("shape", GROWING)
def test_the_work_grows_linearly(fresh, monkeypatch, shape):
    """Counted in function calls, which a busy machine does not change."""
    monkeypatch.setattr(script_walk, "SECONDS", 60)
    command, name, repeated, last = GROWING[shape]

    def calls(n):
        fresh.write("feature", {name: repeat(n, repeated) + last.format(n)})
        profile = cProfile.Profile()
        assert profile.runcall(removed, fresh, command) == "end"
        return pstats.Stats(profile).total_calls

    calls(1)
    assert calls(200) < 4.5 * calls(50)
