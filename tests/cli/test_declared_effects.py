"""Each command declares what it does, the declaration is true, and the guard judges the command by it."""

import json
import os
import shlex
import subprocess
from fnmatch import fnmatch
from pathlib import Path

import pytest

from harness.base.command_effects import Declared, Unjudged, UserOnly
from harness.cli import for_the_guard
from harness.cli.commands import COMMANDS, every_parser, module_of
from harness.setup.corpus.snapshot import snapshot
from support import KIT

PARSERS = {parser.prog: parser for parser in every_parser()}
PLAN = "- [ ] 1 Add `src/a.py` cc:todo\n- [ ] 2 Add `src/b.py` cc:todo\n"
CONFIG = '[plan]\ncode_folders = ["lib"]\n[guard]\nsecret_paths = ["*.vault"]\n'
# The place, the arguments, and the shell command that makes them succeed there.
RUNS = [
    ("feature", "explain ls", ""),
    ("feature", "bounded a typo", ""),
    ("main", "bounded --branch fix/typo a typo", ""),
    ("home", "bounded -C code/unplanned a typo", ""),
    ("feature", "rules", ""),
    ("feature", "log", ""),
    ("feature", "replay", ""),
    ("feature", "allow --list", ""),
    ("feature", "allow R11", ""),
    ("feature", "trust", ""),
    ("feature", "undo --list", ""),
    ("feature", "rewind --list", ""),
    ("main", "goal add search", ""),
    ("feature", "goal add search --stay", ""),
    ("feature", "goal --close", "git remote remove origin; harness goal add search --stay"),
    ("feature", "resume", "harness goal add search --stay"),
    ("main", "plan add search", ""),
    ("main", "isolate search", ""),
    ("main", "work 1", ""),
    ("feature", "work 1 --stay", ""),
    ("feature", "recommend all", ""),
    ("feature", "review 1", ""),
    ("feature", "review --brief", ""),
    ("feature", "review 1 --verdict approve", "harness evidence collect -- echo 1 passed in 1s"),
    ("feature", "gate list", ""),
    ("feature", "evidence collect -- touch made", ""),
    ("feature", "evidence list", ""),
    ("feature", "evidence show", "harness evidence collect -- echo 1 passed in 1s"),
    (
        "main",
        "release",
        "echo '- [x] 1 A' > Plans.md; git add -A; git commit -qm x; harness evidence collect -- echo 1 passed in 1s",
    ),
    ("feature", "plans", ""),
    ("feature", "plans list", ""),
    ("feature", "plans next", ""),
    ("feature", "plans set 1 wip", ""),
    ("feature/docs", "plans set 1 done other.md", "cp ../Plans.md other.md"),
    ("feature", "plans check-deps", ""),
    ("feature", "plans graph", ""),
    ("feature/docs", "sprint-contract", ""),
    ("feature/docs", "sprint-contract", "echo old > sprint-contract.json"),
    ("feature", "sprint-contract 1 --out docs/terms.json", ""),
    ("feature", "memory show", ""),
    ("feature", "recall refunds", ""),
    ("feature", "memory search x", ""),
    ("feature", "memory add use tabs", ""),
    ("feature", "memory import", ""),
    ("feature", "compact", ""),
    ("feature", "daemon run-once", ""),
    ("feature", "session list", ""),
    ("feature", "session cleanup", ""),
    ("feature", "retro start", ""),
    ("feature", "retro leftovers", ""),
    ("feature", "retro metrics --out a.json --ht=a.html", ""),
    ("feature", "retro blocks", ""),
    ("feature", "retro cases", ""),
    ("feature", "role", ""),
    ("home/code", "link-roles .", "mkdir -p main/.claude/roles; echo Test. > main/.claude/roles/qa.md"),
    ("unplanned", "adopt .", ""),
    ("home/code", "new shop", ""),
    ("unplanned/docs", "init", ""),
    ("unplanned", "init docs", ""),
    ("feature", "init", ""),
    ("feature/docs", "sync", ""),
    ("home", "sync code/feature", ""),
    ("feature", "sync --check", "harness sync"),
    ("feature", "validate config", ""),
    ("feature", "validate skills", ""),
    ("feature", "validate agents", ""),
    ("feature", "status", ""),
    ("feature", "doctor --json", "harness install"),
    ("feature", "hook session-init", ""),
    ("feature", "completion bash", ""),
    ("feature", "install --dry-run", ""),
    ("feature", "install --no-permissions", ""),
]


def test_the_guards_table_is_current():
    assert (KIT / for_the_guard.TARGET).read_text() == for_the_guard.source(), f"run: {for_the_guard.RENEW}"


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_module_is_complete(name):
    module = module_of(name)
    assert callable(module.configure) and callable(module.run)
    assert isinstance(module.EFFECTS, tuple) and all(isinstance(effect, Declared) for effect in module.EFFECTS)
    assert any(line.split()[0] == name for _, line, _ in RUNS), "add a line to RUNS"


@pytest.mark.parametrize("parser", [parser for parser in PARSERS.values() if parser.effects], ids=lambda p: p.prog)
def test_a_declaration_names_only_arguments_that_exist(parser):
    known = {"--", *parser.subcommands}
    for argument in (argument for member in parser.with_subcommands() for argument in member.arguments):
        known.update(argument.option_strings or [argument.dest, *(argument.choices or ())])
    for effect in parser.effects:
        named = [text[1:].partition("}")[0] for text in map(str, vars(effect).values()) if text.startswith("{")]
        assert {*effect.when.split(), *effect.unless.split(), *named} <= known


def excused(box, at, line):
    """The patterns of the files that this line's command says the guard need not see."""
    words = shlex.split(line)
    parser = PARSERS[f"harness {words[0]}"]
    values = vars(parser.parse_args(words[1:]))
    subcommand = parser.subcommands.get("".join(words[1:2]))
    for effect in (*parser.effects, *(subcommand.effects if subcommand else ())):
        if isinstance(effect, Unjudged) and not set(effect.unless.split()) & set(words):
            yield os.path.normpath(box.path(at) / effect.path.format(**values).replace("~", str(box.home)))
        elif isinstance(effect, UserOnly) and box.verdict(f"harness {line}", at) == "deny":
            yield "*"


@pytest.mark.parametrize(("at", "line", "before"), RUNS, ids=[f"{line} at {at}" for at, line, _ in RUNS])
def test_the_guard_foresees_just_what_a_command_writes(fresh, at, line, before):
    for place in ("main", "feature"):
        fresh.write(place, {"Plans.md": PLAN, "harness.toml": CONFIG})
    env = {**fresh.env, "PATH": f"{KIT}/bin:{fresh.env['PATH']}", "HARNESS_WARM": "0"}

    def run(command):
        return subprocess.run(["bash", "-ec", command], cwd=fresh.path(at), env=env, input=b"", capture_output=True)

    assert run(before).returncode == 0
    effects = json.loads(run(shlex.join(["harness", "explain", f"harness {line}", "--json"])).stdout)["effects"]
    foreseen = {effect["path"] for effect in effects if effect["kind"] == "write"}
    patterns, earlier = list(excused(fresh, at, line)), files_of_the_user(fresh)
    done = run(f"harness {line}")
    assert done.returncode == 0 or line.startswith("doctor"), done.stderr  # the doctor may miss a client
    written = {path for path, _ in earlier.items() ^ files_of_the_user(fresh).items()}
    assert [path for path in written - foreseen if not any(fnmatch(path, pattern) for pattern in patterns)] == []
    assert foreseen <= written


def files_of_the_user(box):
    """The content of each file in the home folder, but for the kit's data and git's own."""
    paths = [Path(path) for path in snapshot(box.home, box.known) if not {".harness", ".git"} & set(path.split("/"))]
    return {str(path): path.read_bytes() for path in paths if path.is_file()}


@pytest.mark.parametrize(
    ("at", "line", "verdict"),
    [
        ("main", "init", "deny"),
        ("main/src", "init", "deny"),
        ("main", "init docs", "deny"),
        ("feature", "init ../main", "deny"),
        ("detached", "init", "deny"),
        ("main", "init --help", "pass"),
        ("feature", "init", "pass"),
        ("unplanned", "init", "pass"),
        ("norepo", "init", "pass"),
        ("feature", "init && echo '[rules]' >> harness.toml", "deny"),
        ("main", "work 1; harness review 1 --verdict approve; harness bounded why; harness retro start", "pass"),
        ("main", "sync --dry; harness sync --c; harness plans --help", "pass"),
        ("main", "sprint-contract --o README.md", "deny"),
        ("main", "retro metrics --since 2027-01-01 --out=a.json", "deny"),
        ("main", "retro metrics --prev a.json", "pass"),
        ("feature", "uninstall", "deny"),
        ("feature", '"$(cat name)" all', "deny"),
        ("feature", "install --no-permissions; harness install --uninstall --dry-run", "pass"),
        ("feature", "install --codex --no-permissions", "deny"),
        ("feature", "allow --list R11 --json", "pass"),
        ("feature", "allow all -- --list", "deny"),
        ("feature", "undo --yes --force", "deny"),
        ("feature", "undo --yes", "pass"),
        ("feature", "daemon install", "ask"),
        ("feature", "daemon Uninstall", "ask"),
        ("feature", "daemon status", "pass"),
        ("feature", "evidence collect --task 1 -- git push -f origin main", "deny"),
        ("feature", "evidence collect -- git push -f origin main --no-verify", "deny"),
    ],
)
def test_verdicts(box, at, line, verdict):
    assert box.verdict(f"harness {line}", at) == verdict


def test_init_passes_on_main_where_it_would_leave_the_file_alone(fresh):
    fresh.write("main", {"harness.toml": ""})
    assert fresh.verdict("harness init", "main") == "pass"
