"""The project: adopted or not, its code paths, its branch and the branch's plan."""

from __future__ import annotations

from typing import Iterator

from harness import disk
from harness.config import Config
from harness.doctor.patient import Patient, some
from harness.install.check import OK, WARN, Finding
from harness.workspace import plan_search, plans
from harness.workspace.repository import Repository


def project(patient: Patient) -> Iterator[Finding]:
    workspace = patient.workspace
    root = workspace.work_tree(workspace.session_root)
    repository = workspace.repository(root) if root else None
    if not repository:
        fix = "Name one to check it too: `harness doctor <project>`."
        yield Finding(WARN, "project", f"{workspace.show(workspace.cwd)} is in no git repository", fix)
        return
    if plans.is_adopted(root):
        yield Finding(OK, "project", f"{workspace.show(root)} is adopted")
    else:
        fix = f"Run `harness adopt {workspace.quote(root)}` in a terminal."
        yield Finding(WARN, "project", f"{workspace.show(root)} is not adopted", fix)
    code_paths = _code_paths(repository, workspace.config(root))
    if repository.is_mute():
        fix = f"Run `git -C {workspace.quote(root)} status`, and put right what it reports."
        yield Finding(WARN, "project", "git does not work in this repository, so the guard knows little of it", fix)
        return
    yield code_paths
    yield from _branch(repository, workspace.config(root))


def _code_paths(repository: Repository, config: Config) -> Finding:
    names = repository.names("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    prefixes, fix = plans.code_prefixes(config), f"List the folders that hold code in {plans.CODE_PATHS}."
    if empty := [each for each in prefixes if each != "." and not any(disk.within(n.lower(), each) for n in names)]:
        return Finding(WARN, "code paths", f"no file matches {some(empty)}", fix)
    if count := sum(plans.is_code(name, prefixes) for name in names):
        return Finding(OK, "code paths", f"{count:,} files count as code")
    return Finding(WARN, "code paths", "no file counts as code, so no change needs a plan", fix)


def _branch(repository: Repository, config: Config) -> Iterator[Finding]:
    checkout = repository.checkout()
    if checkout.is_protected:
        detail = f"{checkout.branch or 'a detached HEAD'} is protected, so changes here are stopped"
        yield Finding(WARN, "branch", detail, "Start work with `git switch -c <topic>`.")
        return
    yield Finding(OK, "branch", checkout.branch)
    if plan := plan_search.search(checkout, repository):  # not `plan_of`, which writes a cache
        yield Finding(OK, "plan", plan)
    elif plans.is_bounded(checkout) or not plans.needs_plans(config):
        yield Finding(OK, "plan", "none is needed on this branch")
    else:
        fix = f"Write one in {plans.PLAN_FOLDERS[0]}/, or run `harness bounded` for a small task."
        yield Finding(WARN, "plan", "this branch has none, so changes to code are stopped", fix)
