"""What a goal looks like, and the prompt that goes on from its stage."""

from __future__ import annotations

import shlex

from harness.text.display import cut, markdown_code, shell_line
from harness.workflow import planning, worktrees
from harness.workflow.evidence import how_to_proceed, how_to_test
from harness.workflow.goals.progress import CLOSED, MERGE, MERGED, PARKED, PLAN, REVIEW, TEST, WORK, Progress, here
from harness.workflow.isolation import move_to
from harness.workflow.prompts import DATA, code, joined, quoted, start_reviewer, steps
from harness.workflow.verdicts import REQUEST_CHANGES, Verdicts
from harness.workspace import git_commands
from harness.workspace.branches import HEADS, bases, split
from harness.workspace.repository import Repository
from harness.workspace.status import read_status


def line(now: Progress) -> str:
    text = now.goal.text
    return f"{now.goal.name} ({now.stage}): {cut(text, 100)}"


def summary(now: Progress) -> str:
    finished = sum(task.finished for task in now.tasks)
    fields = {
        "Goal": now.goal.text,
        "Name": now.goal.name,
        "Stage": now.stage,
        "Branch": now.goal.branch,
        "Plan": now.plan and f"{now.plan.path}, {finished} of {len(now.tasks)} tasks finished",
        "Reviews": ", ".join(map(" ".join, now.reviews)),
        "Review of the branch": now.verdict,
        "Evidence": now.evidence and now.evidence.state,
        "Gates": ", ".join(map(" ".join, now.gates)),
    }
    return joined(f"# Goal\n{DATA}", quoted("\n".join(f"{name}: {value}" for name, value in fields.items() if value)))


def next_step(repository: Repository, now: Progress) -> str:
    place = repository.workspace.repository(now.root) if now.root else None
    return STEPS[now.stage](place or repository, now)


def after_verdict(repository: Repository) -> str:
    """The next step once an approval is stored, also on a branch that has no goal."""
    return next_step(repository, here(repository))


def _resume_command(place: Repository, now: Progress) -> str:
    return code(f"{place.workspace.cli} resume", now.goal.name)


def _close_command(place: Repository, now: Progress) -> str:
    return code(f"{place.workspace.cli} goal --close", now.goal.name)


def _plan_step(place: Repository, now: Progress) -> str:
    return planning.both_ways(place, now.goal)


def _work_step(place: Repository, now: Progress) -> str:
    if not now.plan:
        notes = Verdicts(place).of().notes if now.verdict == REQUEST_CHANGES else ""
        return joined(notes and f"The last review asked for:\n{quoted(notes)}", bounded_steps(place))
    waiting = [task for task in now.tasks if not task.finished]
    wanted = "all" if waiting == now.plan.open_tasks() else ",".join(task.id for task in waiting)
    return f"Open tasks: {len(waiting)}. Run `{place.workspace.cli} work {shlex.quote(wanted)}`, and follow it."


def bounded_steps(place: Repository) -> str:
    is_reviewed = place.workspace.config(place.root).flag("review.enable")
    return steps(
        "Write a test that fails for want of the change, then make the change yourself.",
        how_to_test(place),
        "Commit.",
        start_reviewer(place.workspace, place.root) if is_reviewed else f"Run `{place.workspace.cli} resume`.",
    )


def _test_step(place: Repository, now: Progress) -> str:
    then = f"Then run {_resume_command(place, now)}." if now.goal.name else ""
    found = now.evidence.text if now.evidence else ""
    return joined(f"This is not ready to merge.\n{quoted(found)}", how_to_proceed(place), then)


def _review_step(place: Repository, now: Progress) -> str:
    if now.is_approved or not place.workspace.config(place.root).flag("review.enable"):
        return "The final gate has not approved this tree. Tell the user, who may run `/harness-review-final` again."
    return joined(
        "" if now.tasks or now.verdict else "If the change is not complete, first finish, test and commit it.",
        start_reviewer(place.workspace, place.root, ",".join(now.unreviewed())),
    )


def _parked_step(place: Repository, now: Progress) -> str:
    switch = markdown_code(_git("", "switch", now.goal.branch))
    return f"No work tree has this branch. Run {switch}, then {_resume_command(place, now)}."


def _merged_step(place: Repository, now: Progress) -> str:
    return f"This goal is merged. {_close_command(place, now)} closes it, and clears its branch and worktree."


def _closed_step(place: Repository, now: Progress) -> str:
    return "This goal was closed, or its branch was deleted. Nothing is left to do."


def _git(folder: str, action: str, branch: str) -> str:
    where = ["-C", folder] if folder else []
    return shell_line(["git", *where, action, *(["--", branch] if branch.startswith("-") else [branch])])


def _merge_step(place: Repository, now: Progress) -> str:
    if place.remotes():
        how = "Ask whether to push the branch and open a pull request."
    else:
        how = f"There is no remote, so give them this command: {markdown_code(_local_merge(place, now.goal.branch))}"
    commit = "Commit what is left of this work" + (", the plan's new states too." if now.plan else ".")
    close = f"Stop. Once they have merged, {_close_command(place, now)} clears the branch away."
    return joined(
        steps(
            commit if read_status(place) else "",
            f'Tell the user: "the merge is yours". {how}',
            close if now.goal.name else "",
        ),
        _plans_in_the_way(place),
    )


def _local_merge(place: Repository, branch: str) -> str:
    """A command that merges in the work tree that has the default branch or, if none has, in this one."""
    trees = git_commands.worktrees(place)
    base = next((ref for ref in bases(place) if ref.startswith(HEADS)), "")
    for tree in trees:
        if base and tree.ref == base:
            return _git(tree.path, "merge", branch)
    folder = place.root if len(trees) > 1 else ""
    switch = [_git(folder, "switch", split(place, base)[1])] if base else []
    return " && ".join([*switch, _git(folder, "merge", branch)])


def _plans_in_the_way(place: Repository) -> str:
    origin, names = worktrees.left_behind(place.workspace, place.root)
    if not names:
        return ""
    stash = shell_line(["git", "-C", origin, "stash", "push", "-u", "--", *(f":(literal){name}" for name in names)])
    return (
        "The old checkout has uncommitted plans that would stop a merge or a pull there. Give the user this command,"
        " which puts them aside:\n" + quoted(stash)
    )


STEPS = {
    PLAN: _plan_step,
    WORK: _work_step,
    TEST: _test_step,
    REVIEW: _review_step,
    MERGE: _merge_step,
    PARKED: _parked_step,
    MERGED: _merged_step,
    CLOSED: _closed_step,
}


def resume(repository: Repository, now: Progress, handover: str = "") -> str:
    is_elsewhere = now.is_open and now.root not in ("", repository.root)
    move = move_to(now.root) if is_elsewhere else ""
    return joined(summary(now), handover, "# Next" if handover else "", move, next_step(repository, now))


def choice(cli: str, found: list[Progress]) -> str:
    if not found:
        return "No goal is open. The user starts one with `/harness <goal>`."
    listed = quoted("\n".join(map(line, found)))
    return f"{len(found)} goals match. Ask the user which, then run `{cli} resume <name>`.\n{listed}"
