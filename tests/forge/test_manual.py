"""docs/HARNESS.md from top to bottom, twice: on a branch with gh, and in a worktree with tea."""

import pytest
from forge import github
from forge.test_cycle import PAPERS

from support.gitea import OWNER
from support.manual import claimed_by

COMMANDS = claimed_by(__file__)
BRANCH, WORKTREE, CHANGE = "feat/csv-export", ".claude/worktrees/csv-export", "openspec/changes/csv-export"
SPEC = {name.replace("add-total", "csv-export"): text for name, text in PAPERS.items()}
# The page names these without their arguments.
COMPLETED = {"gh label create": " deferred", "tea labels create": " --name deferred --color '#cccccc'"}
NO_REMOTE = f"git switch main && git merge {BRANCH}"


def follow(desk, project, lines, merge):
    """Run each line, and do between them what the page leaves to the agent and to the owner."""
    place = project
    for line in lines:
        if line.startswith("openspec validate"):
            desk.write(place, SPEC)
        elif line == f"git push -u origin {BRANCH}":
            desk.run("git add -A; git commit -qm 'Export CSV'", place)
        elif line.startswith("harness goal --close"):
            merge()
            place = project
        elif line == NO_REMOTE:
            desk.run(f"git switch -qc {BRANCH}", place)  # closing the goal deleted it
        desk.run(line + COMPLETED.get(line, ""), place)  # raises unless it exits 0
        if line.startswith("harness goal --worktree"):
            place = project / WORKTREE
    assert "### Requirement: Total" in (project / "openspec/specs/cart/spec.md").read_text()
    assert not (project / CHANGE).exists() and not (project / WORKTREE).exists()
    assert BRANCH not in desk.run("git ls-remote -q --heads", project)


@pytest.fixture
def adopted(desk, project):
    desk.run("harness adopt . --push", project)
    return project


def test_on_a_branch_with_gh(desk, adopted, monkeypatch):
    """The branches go to Gitea, and all that gh sends to the mock."""
    lines = [command.text for command in COMMANDS if not command.text.startswith(("tea ", "harness goal --worktree "))]
    with github.serve() as server:
        for name, value in {**github.ENV, "GH_CONFIG_DIR": str(desk.path("tmp/gh"))}.items():
            monkeypatch.setitem(desk.env, name, value)
        desk.run(f"gh config set http_unix_socket '{server.server_address}'")
        follow(desk, adopted, lines, lambda: desk.run(f"git push -q origin {BRANCH}:main", adopted))
    assert set(server.changes) == {"IssueCreate", "PullRequestCreate", "IssueClose", "/repos/dev/shop/labels"}
    pull = server.changes["PullRequestCreate"]
    assert (pull["headRefName"], pull["baseRefName"], pull["body"]) == (BRANCH, "main", "For #12")
    assert server.changes["IssueClose"] == {"issueId": "issue-12"}


def test_in_a_worktree_with_tea(desk, gitea, adopted):
    slug = f"{OWNER}/{adopted.name}"
    for number in range(1, 12):  # the page's issue is the twelfth
        gitea.api(f"/repos/{slug}/issues", {"title": f"Task {number}"})
    replaced = {first for first, second in zip(COMMANDS, COMMANDS[1:]) if second.comment.startswith("or this")}
    lines = [command.text for command in COMMANDS if command not in replaced and not command.text.startswith("gh ")]
    follow(desk, adopted, lines, lambda: gitea.squash(slug, 13, Do="merge"))
    pull = gitea.api(f"/repos/{slug}/pulls/13")
    assert (pull["merged"], pull["body"]) == (True, "For #12")
    assert gitea.api(f"/repos/{slug}/issues/12")["state"] == "closed"
    assert [label["name"] for label in gitea.api(f"/repos/{slug}/labels")] == ["deferred"]
