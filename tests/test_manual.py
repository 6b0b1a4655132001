"""The manual: its commands work, its links lead somewhere, and the contributor's map is of today's tree."""

import json
import re
import shlex
import subprocess

import pytest

from harness import cli
from support import KIT
from support.sessions import said

PAGES = [KIT / "README.md", KIT / "CLAUDE.md", *sorted((KIT / "docs").glob("*.md"))]
FENCE = re.compile(r"(?ms)^ *```(\w*)\n(.*?)^ *```$")

# Every other command is run. These are checked by `bash -n`, and by our argument parser where they are ours.
NOT_RUN = {
    "it has placeholders": (
        "bash ~/.claude/harness/adopt-project.sh <dir>",
        "bash ~/.claude/harness/new-project.sh <dir>",
    ),
    "it needs the network or a forge": ("gh pr ", "tea pulls ", "pipx install ", "openspec "),
    "it needs a client or a person": ("claude ", "$EDITOR "),
    "it is the tests, or a benchmark": ("bash tests/run.sh", "python3 bench/"),
}
SCRIPTS = {"adopt-project.sh": "adopt", "new-project.sh": "new"}

# The reader's project, in which each page's commands run in order.
PROJECT = {
    "Plans.md": "| Task | Content | DoD | Depends | Status |\n|---|---|---|---|---|\n"
    "| 2.1 | Export CSV | Tests pass | - | cc:TODO |\n",
    "Makefile": "test:\n\ttrue\n",
    "package.json": "{}\n",
    "conftest.py": "",
}
EXAMPLE_ID = "20270102-1745"
# What the prose around a command has the reader do first.
BEFORE = {
    "git worktree add": "git switch -q feature/login && git branch -qD feat/csv-export",
    "git add openspec": "mkdir openspec && touch openspec/archived.md",
    "harness link-roles": "git clone -q . ~/work/api",
    "harness trust": "printf '[rules]\\nR11 = \"pass\"\\n' > harness.toml",
}


def name(page):
    return str(page.relative_to(KIT))


def commands(page):
    blocks = [body for language, body in FENCE.findall(page.read_text()) if language in ("sh", "bash", "shell")]
    lines = [line.strip() for body in blocks for line in body.replace("\\\n", "").splitlines()]
    return [line for line in lines if line and not line.startswith("#")]


def is_run(command):
    return not any(command.startswith(starts) for starts in NOT_RUN.values())


def with_a_snapshot(box):
    box.write("feature", {"notes.txt": "only here\n"})
    assert box.verdict("rm notes.txt") == "pass"
    (box.path("feature") / "notes.txt").unlink()


def with_a_session(box):
    record = {**said("Export CSV")[0], "cwd": str(box.path("feature")), "sessionId": "s1"}
    folder = re.sub(r"[^A-Za-z0-9]", "-", str(box.path("feature")))
    box.write("home", {f".claude/projects/{folder}/s1.jsonl": json.dumps(record) + "\n"})


# By page: what must have happened, and the command that lists the real id which stands for the example's.
STORIES = {"undo.md": (with_a_snapshot, "harness undo --list"), "sessions.md": (with_a_session, "harness session list")}


@pytest.mark.parametrize("page", [page for page in PAGES if any(map(is_run, commands(page)))], ids=name)
def test_the_commands_of_a_page_run(installed, monkeypatch, page):
    monkeypatch.setitem(installed.env, "PATH", f"{installed.home}/.local/bin:{installed.env['PATH']}")
    installed.write("feature", PROJECT)
    installed.run("git add -A && git commit -qm tasks && git clone -q . ~/code/shop", "feature")
    prepare, listing = STORIES.get(page.name, (None, ""))
    if prepare:
        prepare(installed)
    for command in filter(is_run, commands(page)):
        for start, script in BEFORE.items():
            if command.startswith(start):
                installed.run(script, "feature")
        if EXAMPLE_ID in command:
            command = command.replace(EXAMPLE_ID, re.findall(r"\d{8}-\d{6}-\w+", installed.run(listing, "feature"))[-1])
        command = re.sub(r" \[[^]]*\]", "", command)  # its optional parts
        in_checkout = command.startswith(("bash install.sh", "bin/harness"))
        installed.run(command, KIT if in_checkout else "feature")  # raises unless it exits 0


@pytest.mark.parametrize("command", sorted({each for page in PAGES for each in commands(page) if not is_run(each)}))
def test_a_command_that_is_not_run_parses(command):
    filled = re.sub(r"<(\w+)>", r"\1", command).translate(dict.fromkeys(map(ord, "[]")))
    subprocess.run(["bash", "-n", "-c", filled], check=True)
    program, *words = shlex.split(filled, comments=True)
    if program in ("bash", "python3"):
        script = words[0].replace("~/.claude/harness/", "")
        assert (KIT / script).is_file()
        if script in SCRIPTS:
            program, words[0] = "harness", SCRIPTS[script]
    if program == "harness":
        assert cli.build(words[:1]).parse_args(words).run


def test_the_list_of_commands_not_run_has_no_leftovers():
    every = [command for page in PAGES for command in commands(page)]
    assert [
        start for starts in NOT_RUN.values() for start in starts if not any(c.startswith(start) for c in every)
    ] == []


def prose(page):
    return FENCE.sub("", page.read_text())


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_resolve(page):
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_commands_named_in_prose_exist(page):
    assert set(re.findall(r"`harness ([a-z][a-z-]*)", prose(page))) <= set(cli.COMMANDS)


def test_the_readme_shows_a_real_block(box):
    message = box.bash("sed -i s/a/b/ README.md", "main").message.replace("code/main", "code/shop")
    assert f"```text\n{message.strip()}\n```" in (KIT / "README.md").read_text()


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[docs/(\S+)\]", (KIT / "README.md").read_text(), re.M)
    assert {*listed, "example-CLAUDE.md"} == {page.name for page in KIT.glob("docs/*.md")}


def test_the_map_names_every_part_of_the_package_and_nothing_that_is_gone():
    named = set()
    for path in re.findall(r"`((?:harness|hooks|tests|bench)/[^`\s]*)`", (KIT / "CLAUDE.md").read_text()):
        start, choices, end = re.fullmatch(r"([^{]*)(?:\{(.*)\})?(.*)", path).groups("")
        named |= {KIT / (start + choice + end) for choice in choices.split(",")}
    assert [path for path in named if not path.exists()] == []
    parts = [*KIT.glob("harness/[a-z]*.py"), *(path.parent for path in KIT.glob("harness/*/__init__.py"))]
    assert [name(part) for part in parts if part not in named] == []
