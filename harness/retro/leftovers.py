"""What the closing checklist forgot, each with the command that clears it. Nothing here deletes anything."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from typing import NamedTuple

from harness import UserError
from harness.base import DAY, disk
from harness.plans import is_plans_file
from harness.plans.branch import BOUNDED, bounded_branches, is_bounded, is_plan
from harness.plans.markers import DROPPED
from harness.plans.parser import parse
from harness.retro.branches import deletable, landed
from harness.text.display import shell_line
from harness.workspace import git_commands, history
from harness.workspace.branches import HEADS, REMOTES, prefix_for, split, tips, trunk
from harness.workspace.forge import Forge, ForgeError, Item, forge_of
from harness.workspace.git_commands import Git, worktrees
from harness.workspace.litter import cleaning
from harness.workspace.redactor import Redactor
from harness.workspace.repository import Repository
from harness.workspace.unsaved import unsaved_files

OLD_STASH_DAYS = 14
FETCH_SECONDS = 120
CHANGES = "openspec/changes/"
# "For #12" is how the workflow's own pull requests name their issue. A bare mention finishes nothing.
FINISHES = re.compile(r"(?:\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)|^\s*for):?\s+#(\d+)\b", re.I | re.M)
NUMBERED_BRANCH = re.compile(r"(?:^|/)issue[-_]?(\d+)(?:[-_]|$)", re.I)


class Leftover(NamedTuple):
    kind: str
    name: str
    why: str
    command: str


class Survey:
    """A repository's leftovers.

    `found` is in an order in which its commands can be run. `notes` says what was kept or not looked at.
    """

    def __init__(self, repository: Repository, redactor: Redactor, fetch: bool = False) -> None:
        self.redactor = redactor
        self.notes: list[str] = []
        if fetch:
            self._fetch(repository)
        self.project = repository.waiting()
        self.trunk = trunk(self.project)
        if not self.trunk:
            self.notes.append("There is no main branch to compare with. Name yours in guard.protected_branches.")
        if self.project.remotes() and not fetch:
            self.notes.append("Remote branches are as last fetched; --fetch renews them.")
        pulls, issues = self._forge()
        self.landed = landed(self.project, {pull.branch for pull in pulls})
        self.removed: set[str] = set()  # the worktrees that are listed
        self.found = [*self._worktrees(), *self._branches(), *self._stashes(), *self._bounded()]
        if self.trunk:
            self.found += [*self._changes(), *self._plans()]
        self.found += issues

    def _fetch(self, repository: Repository) -> None:
        for remote in repository.remotes():
            refspec = f"+{HEADS}*:{REMOTES}{remote}/*"
            try:
                git_commands.fetch(repository.root, remote, refspec, "--prune", seconds=FETCH_SECONDS)
            except UserError as error:
                self.notes.append(f"{self.redactor.line(str(error))} Its branches are as last fetched.")

    def _git(self, *args: str, root: str = "") -> str:
        return shell_line(["git", "-C", root or self.project.root, *args])

    def _merged(self, ref: str) -> str:
        return "merged into " + "/".join(filter(None, split(self.project, self.landed[ref])))

    def _worktrees(self) -> Iterator[Leftover]:
        project = self.project
        for tree in worktrees(project)[1:]:
            if tree.locked or project.workspace.real(tree.path) == project.root:
                continue
            if not tree.ref and not project.line("for-each-ref", "--count=1", "--contains", tree.commit):
                continue  # its HEAD is all that keeps those commits
            if not disk.kind(tree.path):
                why = "its folder is gone"
            elif tree.ref not in self.landed:
                continue
            elif unsaved_files(project, tree.path, BOUNDED):
                self.notes.append(f"The worktree {tree.path} is merged, but holds unsaved work. It is not listed.")
                continue
            else:
                why = f"its branch is {self._merged(tree.ref)}"
            self.removed.add(tree.path)
            yield Leftover("worktree", tree.path, why, self._removal(tree.path))

    def _removal(self, path: str) -> str:
        there = self.project.workspace.repository(path) if disk.kind(path) else None
        clean = cleaning(there) if there else []
        remove = self._git("worktree", "remove", path)
        return f"{self._git(*clean, root=path)} && {remove}" if clean else remove

    def _branches(self) -> Iterator[Leftover]:
        project = self.project
        in_use = {tree.ref for tree in worktrees(project) if tree.path not in self.removed}
        unlanded = tips(project).keys() - self.landed.keys()
        safe = deletable(project) if self.landed else set()
        for ref in self.landed:
            remote, name = split(project, ref)
            local = HEADS + name
            if local in in_use or local in unlanded:
                continue
            if remote:
                command = self._git("push", "--delete", "--", remote, local)
                yield Leftover("remote-branch", f"{remote}/{name}", self._merged(ref), command)
            else:
                command = self._git("branch", "-d" if ref in safe else "-D", "--", name)
                yield Leftover("branch", name, self._merged(ref), command)

    def _stashes(self) -> Iterator[Leftover]:
        """The old stashes, last first, since dropping one renumbers those after it."""
        for entry in reversed(self.project.names("stash", "list", "-z", "--format=%gd %ct %gs")):
            name, made, subject = entry.split(" ", 2)
            days = int(time.time() - int(made)) // DAY
            if days >= OLD_STASH_DAYS:
                only = history.stash_only_files(self.project, name)
                risk = f"; files with changes that are only there: {len(only)}" if only else ""
                why = f"{days} days old ({self.redactor.text(subject)}){risk}"
                yield Leftover("stash", name, why, self._git("stash", "drop", name))

    def _bounded(self) -> Iterator[Leftover]:
        project = self.project
        for tree in worktrees(project):
            marker = disk.join(tree.path, BOUNDED)
            there = project.workspace.repository(tree.path)
            if tree.path in self.removed or not there or disk.kind(marker) != disk.FILE:
                continue
            if any(project.has_ref(ref) and ref not in self.landed for ref in _marked(marker, there, tree.ref)):
                continue
            command = shell_line(["rm", marker])
            if there.names("ls-files", "-z", "--", BOUNDED):
                command = self._chore("remove-bounded", ["git", "rm", BOUNDED], root=tree.path)
            yield Leftover("bounded", marker, "it marks no branch that is still open", command)

    def _chore(self, topic: str, *steps: list[str], root: str = "") -> str:
        """A command that takes these steps on a new branch, since tracked files change only on one."""
        branch = prefix_for(self.project, "chore") + "-".join(re.findall(r"\w+", topic))
        start = ["git", "switch", "--no-track", "-c", branch, self.trunk or "HEAD"]
        return " && ".join(map(shell_line, [["cd", root or self.project.root], start, *steps]))

    def _changes(self) -> Iterator[Leftover]:
        folders = map(disk.name, self.project.names("ls-tree", "-d", "-z", "--name-only", self.trunk, CHANGES))
        lists = {name: f"{CHANGES}{name}/tasks.md" for name in folders if name != "archive" and name[0] != "."}
        texts = Git(self.project.root).texts(self.trunk, list(lists.values()))
        for name, path in lists.items():
            unticked = len(re.findall(r"^\W*[-*] \[ \]", texts[path], re.M))
            why = "merged, but not archived"
            if unticked:
                why += f"; unticked tasks: {unticked}"
            operands = ["--", name] if name.startswith("-") else [name]
            archive = ["openspec", "archive", "--yes", *operands]
            yield Leftover("openspec", name, why, self._chore(f"archive-{name}", archive))

    def _plans(self) -> Iterator[Leftover]:
        root = self.project.root
        files = self.project.names("ls-tree", "-r", "-z", "--name-only", self.trunk)
        names = [name for name in files if is_plans_file(name) or (name[-3:].lower() == ".md" and is_plan(name))]
        for name, text in Git(root).texts(self.trunk, names).items():
            plan = parse(text, disk.join(root, name), root)
            if tasks := plan.open_tasks():
                why = f"merged with {len(tasks)} of {len(plan.tasks)} tasks open; the command drops them"
                steps = [["harness", "plans", "set", task.id, DROPPED, name] for task in tasks]
                yield Leftover("plan", name, why, self._chore(f"close-{disk.name(name)[:-3]}", *steps))

    def _forge(self) -> tuple[list[Item], list[Leftover]]:
        """The merged pull requests, and the issues that they left open."""
        forge = forge_of(self.project)
        try:
            if not forge:
                raise ForgeError("no remote is on GitHub or on a forge that gh or tea is logged in to.")
            if forge.is_installed() and not forge.is_logged_in():
                raise ForgeError(f"{forge.program} is not logged in to {forge.host}.")
            pulls = [pull for pull in forge.pull_requests(bodies=True) if pull.state == "merged"]
            issues = [issue for issue in forge.issues() if issue.state == "open"]
        except ForgeError as error:
            self.notes.append(f"Issues were not checked: {error}")
            return [], []
        return pulls, list(_finished_issues(forge, pulls, issues))


def _marked(marker: str, repository: Repository, own_ref: str) -> list[str]:
    """The refs for which a work tree's `.bounded` counts."""
    refs = [HEADS + name for name in bounded_branches(disk.read_text(marker), repository)]
    if not refs and is_bounded(repository.checkout()) and not repository.checkout().is_protected:
        return [own_ref]
    return refs


def _finished_issues(forge: Forge, pulls: list[Item], issues: list[Item]) -> Iterator[Leftover]:
    finished_by = {
        int(number): pull.number
        for pull in pulls
        for number in FINISHES.findall(f"{pull.title}\n{pull.body}") + NUMBERED_BRANCH.findall(pull.branch)
    }
    close = ["gh", "issue", "close", "--repo", f"{forge.host}/{forge.slug}"]
    if forge.program == "tea":
        close = ["tea", "issues", "close", "--login", forge.login, "--repo", forge.slug]
    for issue in issues:
        if issue.number in finished_by:
            why = f"still open after pull request #{finished_by[issue.number]} was merged"
            yield Leftover("issue", f"#{issue.number} {issue.title}", why, shell_line([*close, str(issue.number)]))
