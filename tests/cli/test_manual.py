"""The manual's `harness` commands run, its links lead somewhere, and the README's block is real."""

import json
import re

import pytest

from support import KIT

PAGES = [KIT / "README.md", *sorted(KIT.glob("docs/*.md"))]
PROJECT = {
    "Plans.md": "| Task | Content | Status |\n|---|---|---|\n| 2.1 | Export | cc:todo |\n",
    "Makefile": "test:\n\ttrue\n",
    "notes.txt": "mine\n",
}


def commands(page):
    """Without their optional parts, written `[like this]`."""
    blocks = "".join(re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.S | re.M))
    return [re.sub(r" \[[^]]*\]", "", line) for line in re.findall(r"^(?:bin/)?(harness .*)", blocks, re.M)]


def with_a_past(box):
    """A project with a plan, a session that has ended, and a file that a call destroyed."""
    box.env["PATH"] = f"{box.home}/.local/bin:{box.home}/tools:{box.env['PATH']}"
    box.write("home", {"tools/pytest": "#!/bin/sh\n", "work/api/.claude/roles/tester.md": "Test.\n"})
    box.run("chmod +x tools/pytest && git init -q work/api && ln -s feature code/shop", "home")
    box.write("feature", PROJECT)
    box.bash("rm notes.txt")
    box.run("rm notes.txt", "feature")
    folder = str(box.path("feature"))
    said = {"type": "user", "cwd": folder, "sessionId": "past", "message": {"role": "user", "content": "Export it."}}
    box.write("home", {f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', folder)}/past.jsonl": json.dumps(said) + "\n"})


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_the_commands_of_a_page_run_in_order(installed, page):
    with_a_past(installed)
    for line in commands(page):
        if "20270102-1745" in line:
            listing = "session list" if "session" in line else "undo --list"
            ids = re.findall(r"\d{8}-\d{6}-\w+", installed.run(f"harness {listing}", "feature"))
            line = line.replace("20270102-1745", min(ids))
        installed.run(line, "feature")  # raises unless it exits 0


def test_the_readme_shows_a_real_block(box):
    message = box.bash("sed -i s/a/b/ README.md", "main").message.replace("code/main", "code/shop")
    assert f"```text\n{message.strip()}\n```" in (KIT / "README.md").read_text()


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[docs/(\S+)\]", (KIT / "README.md").read_text(), re.M)
    assert {*listed, "example-CLAUDE.md"} == {page.name for page in PAGES[1:]}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], name
