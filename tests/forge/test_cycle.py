"""One feature, from adoption to a closed issue, as docs/HARNESS.md tells it. The installed hooks see every step."""

import json
from pathlib import Path

import pytest

from harness.setup.corpus.runner import payload, send
from harness.workspace import Workspace
from harness.workspace.forge import forge_of

BRANCH, CHORE = "feature/add-total", "chore/archive-add-total"
WORKTREE = ".claude/worktrees/add-total"
PAPERS = {
    "openspec/changes/add-total/proposal.md": (
        "## Why\n\nCustomers add up the prices in their cart by hand, and get it wrong.\n\n"
        "## What Changes\n\n- The cart has a total.\n"
    ),
    "openspec/changes/add-total/design.md": "## Decisions\n\nOne function, with no state.\n",
    "openspec/changes/add-total/specs/cart/spec.md": (
        "## ADDED Requirements\n\n### Requirement: Total\nThe cart SHALL show the sum of its prices.\n\n"
        "#### Scenario: Two items\n- **WHEN** the prices are 3 and 4\n- **THEN** the total is 7\n"
    ),
    "docs/superpowers/plans/2027-01-01-add-total.md": (
        "# Total Implementation Plan\n\n**Goal:** A total.\n\n### Task 1: total\n\n"
        "**Files:**\n- Modify: `src/shop.py`\n- Test: `tests/test_shop.py`\n\n- [ ] **Step 1: A failing test**\n"
    ),
}
TEST = """\
import unittest

from src import shop


class Total(unittest.TestCase):
    def test_total(self):
        self.assertEqual(shop.total(), 7)
"""
CODE = "PRICES = [3, 4]\n\n\ndef total():\n    return sum(PRICES)\n"


class Agent:
    """Makes a call as the client does: the hook before it, the call itself, the hook after it."""

    def __init__(self, box, project):
        self.box, self.project, self.cwd = box, project, project
        self.told = []

    def bash(self, command, fails=False):
        call = self._before("Bash", {"command": command})
        lines = self.box.run(f'set +e; {command} 2>&1\nprintf "\\n%s\\n%s" $? "$PWD"', self.cwd)
        output, code, folder = lines.rsplit("\n", 2)
        assert (code != "0") == fails, f"{command}: {output}"
        self.cwd = Path(folder)
        if fails:
            self._after(call, "post-tool-failure", "PostToolUseFailure", error=f"Exit code {code}\n{output}")
        else:
            self._after(call, tool_response={"stdout": output, "stderr": "", "interrupted": False})
        return output

    def write(self, name, text):
        path = str(self.cwd / name)
        call = self._before("Write", {"file_path": path, "content": text})
        self.box.write(self.cwd, {name: text})
        self._after(call, tool_response={"filePath": path})

    def _before(self, tool, tool_input):
        call = payload(self.box, tool, tool_input, self.cwd)
        outcome = send(self.box, call, self.project, self.box.guard)
        assert (outcome.verdict, outcome.warning) == ("pass", ""), f"{tool_input}: {outcome.message}"
        return json.loads(call)

    def _after(self, call, hook="post-tool", event="PostToolUse", **result):
        call = {**call, **result, "hook_event_name": event, "cwd": str(self.cwd)}
        self.box.write("tmp", {"after.json": json.dumps(call)})
        command = self.box.hook.replace("pre-tool", hook)
        reply = self.box.run(f"CLAUDE_PROJECT_DIR='{self.project}' {command} <'{{tmp}}/after.json' 2>&1", self.project)
        if reply.strip():
            self.told.append((call["tool_input"], reply))


def owner_merges(gitea, host, branch):
    (pull,) = host.pull_requests(branch)
    gitea.squash(host.slug, pull.number)


@pytest.mark.parametrize("place", ["branch", "worktree"])
def test_cycle(desk, gitea, project, place):
    desk.run("bash ~/.claude/harness/adopt-project.sh . --push", project)
    host = forge_of(Workspace(str(project), desk.env).repository(str(project)))
    agent = Agent(desk, project)

    assert desk.verdict("echo 1 >> src/shop.py", project) == "deny"  # the guard is awake: this is main
    agent.bash('tea issues create -t "Show the total" -d "The cart has no total."')
    if place == "branch":
        agent.bash(f"git switch -c {BRANCH}")
    else:
        agent.bash(f"git worktree add {WORKTREE} -b {BRANCH}")
        agent.bash(f"cd {WORKTREE}")
    assert desk.verdict("echo 1 >> src/shop.py", agent.cwd, project=project) == "deny"  # no plan yet
    agent.bash("openspec new change add-total")
    for name, text in PAPERS.items():
        agent.write(name, text)
    agent.bash("openspec validate add-total --strict --no-interactive")
    agent.write("tests/test_shop.py", TEST)
    assert "no attribute 'total'" in agent.bash("make test", fails=True)
    agent.write("src/shop.py", CODE)
    agent.bash("make test")
    agent.bash('git add -A && git commit -m "Show the total"')
    agent.bash(f"git push -u origin {BRANCH}")
    agent.bash(f'tea pulls create --head {BRANCH} --base main -t "Show the total" -d "For #1"')
    owner_merges(gitea, host, BRANCH)

    agent.bash(f"cd '{project}'")
    agent.bash("git switch main && git pull --ff-only")
    agent.bash(f"git switch -c {CHORE}")
    agent.bash("openspec archive add-total --yes")
    agent.bash('git add openspec && git commit -m "Archive add-total"')
    agent.bash(f"git push -u origin {CHORE}")
    agent.bash(f'tea pulls create --head {CHORE} --base main -t "Archive add-total" -d "For #1"')
    owner_merges(gitea, host, CHORE)
    agent.bash("git switch main && git pull --ff-only")
    agent.bash("tea issues close 1")
    if place == "worktree":
        agent.bash(f"git worktree remove {WORKTREE}")
    for branch in (BRANCH, CHORE):
        agent.bash(f"git push origin --delete {branch}")
        agent.bash(f"git branch -D {branch}")

    assert agent.told == []
    assert [(issue.number, issue.state) for issue in host.issues()] == [(1, "closed")]
    assert [pull.state for branch in (BRANCH, CHORE) for pull in host.pull_requests(branch)] == ["merged"] * 2
    assert (project / "src/shop.py").read_text() == CODE
    assert "### Requirement: Total" in (project / "openspec/specs/cart/spec.md").read_text()
    assert not (project / "openspec/changes/add-total").exists() and not (project / WORKTREE).exists()
    assert desk.run("git status --porcelain; git branch; git ls-remote -q --heads | cut -f2", project) == (
        "* main\nrefs/heads/main\n"
    )
