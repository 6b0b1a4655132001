"""`harness retro leftovers` against the real tea and Gitea."""

import json

from support import KIT
from support.gitea import OWNER


def test_a_squashed_pull_request_leaves_its_issue_and_branches(desk, gitea, project):
    def found():
        survey = json.loads(desk.run(f"'{KIT}/bin/harness' retro leftovers . --fetch --json", project))
        assert survey["notes"] == []
        return survey["leftovers"]

    home = f"/repos/{OWNER}/{project.name}"
    gitea.api(f"{home}/issues", {"title": "Total"})
    desk.run(
        "git switch -qc fix/total; echo 1 > total; git add total; git commit -qm x; git push -qu origin HEAD", project
    )
    desk.run("tea pulls create --head fix/total --base main -t Total -d 'For #1'; git switch -q main", project)
    assert found() == []
    gitea.squash(f"{OWNER}/{project.name}", 2)
    leftovers = found()
    assert [leftover["kind"] for leftover in leftovers] == ["branch", "remote-branch", "issue"]
    for leftover in leftovers:
        desk.run(leftover["command"], project)
    assert found() == []
