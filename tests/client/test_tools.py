"""What the real clients' tools do, against what the guard takes them to do."""

import json
import re

import pytest

from client import codex
from client.driver import converse
from client.test_codex import home, play  # noqa: F401 (a fixture)
from client.test_guard import bash
from harness.clients.harmless import HARMLESS_TOOLS, UNSEEN
from harness.clients.tools import JUDGED

CLASSIFIED = {*JUDGED, *HARMLESS_TOOLS, *UNSEEN}
SECRET = "sk-live-4f9a8b7c6d5e4f3a2b1c"
GLOBS = (
    "*.py,.env|*.py .env|*.py,*.md|{*.py,.env}|*.{py,md},.env|*.{py,md}|{.e,x}{nv,y}|*|**/*|.*|*.env|!*.py|.env,!.env"
    "|!.env,.env|/.env|./.env|apps/*|apps/**|apps/*/.env|api/.env|apps/** !api|src/**|private/*|* !.env|*.json|.ENV"
).split("|")
SEARCHES = [
    {},
    *[{"glob": glob} for glob in GLOBS],
    *[
        {"path": path}
        for path in ("apps", "apps/api", "apps/web", "src", "private", " .env ", "~/code/feature/.env", "{norepo}")
    ],
    {"path": "apps", "glob": "*.py"},
    {"path": "apps", "type": "py"},
    {"type": "py", "glob": ".env"},
    {"glob": ".env", "pattern": "api_key"},
    {"glob": ".env", "pattern": "api_key", "-i": True},
    {"glob": ".env", "pattern": "PORT", "-A": 1},
    {"glob": ".env", "pattern": "80.API"},
    {"glob": ".env", "pattern": "80.API", "multiline": True},
    {"glob": ".env", "-o": True},
    {"glob": ".env", "pattern": "KEY=.*", "-o": True},
    {"glob": ".env", "output_mode": "count"},
]


def test_every_tool_of_claude_code_is_classified(fresh):
    seen = converse(fresh, "feature", "Go.", allowed="Bash,Grep,Glob")
    deferred = re.search(r"deferred tools.*:\n((?:\w+\n)+)", seen["first"]["main"])[1].split()
    assert "Bash" in seen["tools"] and "ExitWorktree" in deferred
    assert {*seen["tools"], *deferred} - CLASSIFIED == set()


@pytest.mark.parametrize("model", [[], ["-m", "gpt-5.5"]])
def test_every_tool_of_codex_is_classified(fresh, model):
    listing = {"name": "exec", "input": "text(ALL_TOOLS.map(tool => tool.name).join(' '))"}
    done = codex.run(fresh, "feature", ["codex", "exec", *model, "Go."], *([] if model else [listing]))
    in_scripts = [name.rpartition("__")[2] for result in done["results"] for name in result.splitlines()[-1].split()]
    offered = {*codex.offered_tools(done["requests"][0]), *in_scripts}
    assert offered - CLASSIFIED == {"exec_command"}  # which hooks get as Bash


def test_grep_asks_when_it_would_show_a_secret(fresh):
    text = f"PORT=80\nAPI_KEY={SECRET}\n"
    fresh.write("feature", {".env": text, "apps/api/.env": text, "private/.env": text, "apps/a.py": "API_KEY\n"})
    fresh.write("feature", {"credentials.json": json.dumps({"API_KEY": SECRET})})
    fresh.write("feature", {"apps/web/.env": text, "apps/web/.gitignore": ".env\n"})
    fresh.write("norepo", {".env": text, ".gitignore": ".env\n"})
    fresh.run("printf 'private/\\ncredentials.json\\n' >> .gitignore", "feature")
    inputs = [{"pattern": "API_KEY", "output_mode": "content", **search} for search in SEARCHES]
    calls = [{"name": "Grep", "input": given} for given in inputs]
    results = converse(fresh, "feature", "Go.", *calls, allowed="Grep", flags=["--add-dir", str(fresh.home)])["results"]
    shown = {str(given): SECRET in result["text"] for given, result in zip(inputs, results)}
    assert {str(given): fresh.judge("Grep", given).verdict == "ask" for given in inputs} == shown


def test_exit_worktree_asks_about_an_ignored_database_and_undo_has_it(installed):
    installed.run("echo '*.db' >> .git/info/exclude", "main")
    database = installed.path("main/.claude/worktrees/fix/shop.db")
    enter = {"name": "EnterWorktree", "input": {"name": "fix"}}
    remove = {"name": "ExitWorktree", "input": {"action": "remove"}}
    allowed = "Bash,EnterWorktree,ExitWorktree"
    installed.run("git worktree add -qb worktree-fix .claude/worktrees/fix", "main")
    database.write_text("rows\n")
    results = converse(installed, "main", "Go.", enter, remove, allowed=allowed)["results"]
    assert "[R11]" in results[1]["text"] and "shop.db" in results[1]["text"] and database.exists()

    installed.run("~/.claude/harness/bin/harness allow R11 --for 1h", "main")
    results = converse(installed, "main", "Go.", enter, remove, allowed=allowed)["results"]
    assert not database.exists(), results
    installed.run("~/.claude/harness/bin/harness undo --yes", "main")
    assert database.read_text() == "rows\n"


def test_codex_cannot_open_a_shell_to_type_into(home):  # noqa: F811
    script = """const shell = await tools.exec_command({cmd: "bash", tty: true, yield_time_ms: 300});
    await tools.write_stdin({session_id: shell.session_id, chars: "touch typed; exit\\n"});"""
    results = play(home, "main", {"name": "exec", "input": script}, bash("bash -c 'echo ran'"))["results"]
    assert "typed input" in results[0] and "ran" in results[1]
    assert not home.path("main/typed").exists()
