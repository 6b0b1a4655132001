"""The project: adopted or not, its code paths, its branch and the branch's plan."""

from __future__ import annotations

from typing import Iterator

from harness.clients.checkup import NOTE, OK, WARN, Finding
from harness.config import Config
from harness.guard.overrides.trunk import lifted_rules, takes_no_changes
from harness.guard.rules.unplanned import may_change_code
from harness.plans import CODE_PATHS, branch
from harness.plans.code_paths import CodePaths, covers
from harness.setup.doctor.installation import Installation
from harness.text.counts import first_few
from harness.workspace import Inquiry
from harness.workspace.repository import Repository
from harness.workspace.status import read_status


def project(installation: Installation) -> Iterator[Finding]:
    workspace = installation.workspace
    root = workspace.work_tree(workspace.session_root)
    repository = workspace.repository(root) if root else None
    if not repository:
        fix = "Name one to check it too: `harness doctor <project>`."
        yield Finding(NOTE, "project", f"{workspace.show(workspace.cwd)} is in no git repository", fix)
        return
    if branch.is_adopted(root):
        yield Finding(OK, "project", f"{workspace.show(root)} is adopted")
    else:
        fix = f"Run `harness adopt {workspace.quote(root)}` in a terminal."
        yield Finding(NOTE, "project", f"{workspace.show(root)} is not adopted", fix)
    inquiry = Inquiry(workspace)
    code_paths = _code_paths(repository, workspace.config(root))
    read_status(repository, untracked="no")
    if inquiry.blind_spot:
        fix = f"Run `git -C {workspace.quote(root)} status`, and put right what it reports."
        yield Finding(WARN, "project", f"git does not work here, so the guard has to ask: {inquiry.blind_spot}", fix)
        return
    yield code_paths
    yield from _branch(repository, workspace.config(root))


def _code_paths(repository: Repository, config: Config) -> Finding:
    names = repository.files()
    code_paths, fix = CodePaths(config), f"List the folders that hold code in {CODE_PATHS}."
    if code_paths.problem:
        return Finding(WARN, "code paths", code_paths.problem, "Save it as UTF-8.")
    listed = [entry for entry in code_paths.entries if entry != "." and not entry.startswith("!")]
    if empty := [entry for entry in listed if not any(covers(entry, name) for name in names)]:
        return Finding(WARN, "code paths", f"no file matches {first_few(empty)}", fix)
    if count := sum(map(code_paths.include, names)):
        return Finding(OK, "code paths", f"{count:,} files count as code")
    return Finding(NOTE, "code paths", "no file counts as code, so no change needs a plan", fix)


def _branch(repository: Repository, config: Config) -> Iterator[Finding]:
    checkout = repository.checkout()
    if takes_no_changes(repository):
        detail = f"{checkout.branch or 'a detached HEAD'} is protected, so changes here are stopped"
        fix = "Start work with `git switch -c <topic>`, or run `harness allow trunk` to work here."
        yield Finding(NOTE, "branch", detail, fix)
        return
    yield Finding(OK, "branch", checkout.branch or "a detached HEAD")
    is_lifted = checkout.is_protected or "require-plan" in lifted_rules(repository.workspace, repository.root)
    if plan := branch.plan_of(checkout, config):
        yield Finding(OK, "plan", plan)
    elif branch.is_under_way(checkout):
        yield Finding(OK, "plan", "Plans.md has a task in progress, or you approved a plan for this branch")
    elif is_lifted or not branch.needs_plans(config) or may_change_code(checkout, config):
        yield Finding(OK, "plan", "none is needed on this branch")
    else:
        fix = f"Write one in {branch.PLAN_FOLDERS[0]}/, or run `harness bounded` for a small task."
        yield Finding(NOTE, "plan", "this branch has none, so changes to code are stopped", fix)
