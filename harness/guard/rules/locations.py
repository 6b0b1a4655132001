"""Rules about where a file is: system paths, outside any project, manifests, and who is writing."""

from __future__ import annotations

from harness.base import disk
from harness.base.store import Store
from harness.clients import clients_guarding
from harness.guard.effects.model import UNKNOWN, Delete, GitEffect, Write
from harness.guard.rules.model import ASK, DENY, OVERWRITING, PASS, Finding, Rule, actions, changes
from harness.workspace import Inquiry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.guard.effects.model import Effect
    from harness.guard.rules.model import JudgedCall
    from harness.workspace import Workspace

SYSTEM = (
    "/etc /usr /bin /sbin /lib /lib32 /lib64 /boot /sys /proc /dev /run /var/lib /var/db /var/spool /System /Library"
    " /private/etc /private/var/db"
).split()
NOT_SYSTEM = ("/dev/shm", "/run/user", "/run/media")
DELEGATED = "harness-delegated"  # the marker, in git's folder, of a task that Codex works on
GITS_OWN = (
    "objects refs index head packed-refs reftable logs worktrees modules shallow lfs/objects annex/objects"
).split()
MANIFESTS = frozenset(
    "package.json package-lock.json pnpm-lock.yaml yarn.lock bun.lock pyproject.toml poetry.lock uv.lock Pipfile"
    " Pipfile.lock requirements.txt Cargo.toml Cargo.lock go.mod go.sum Gemfile Gemfile.lock composer.json"
    " composer.lock pom.xml build.gradle build.gradle.kts".split()
)


def system_files(call: JudgedCall) -> Iterator[Finding]:
    yield from actions("disk")(call)
    for effect, verb in changes(call.effects):
        path = effect.path
        if _is_gits_own(path, call.workspace):
            instead = "Use git's own commands, such as `git update-ref` or `git worktree prune`."
            yield Finding(effect, f"{verb} {call.workspace.show(path)}, which is git's own", instead=instead)
        elif _is_system(path, call.workspace):
            yield Finding(effect, f"{verb} {call.workspace.show(path)}, which belongs to the system")


def _is_system(path: str, workspace: Workspace) -> bool:
    if not any(disk.within(path, folder) for folder in SYSTEM) or path.startswith(NOT_SYSTEM):
        return False
    own = workspace.in_project(path) or (workspace.home != "/" and disk.below(path, workspace.home))
    return not own and not workspace.temp_folder(path)


def _is_gits_own(path: str, workspace: Workspace) -> bool:
    # A bare clone, which the project may be a worktree of, goes by any name.
    repository = workspace.repository(path if "/.git" in path.lower() else workspace.session_root)
    folders = (workspace.stored(repository.root + "/.git"), repository.common_dir) if repository else ()
    names = [disk.relative(path, folder).lower() for folder in folders if disk.within(path, folder)]
    if not names or workspace.is_scratch(path) or path.endswith(".lock"):
        return False
    return any(map(_is_or_holds_gits_own, names))


def _is_or_holds_gits_own(name: str) -> bool:
    return name == "." or any(disk.within(name, own) or disk.below(own, name) for own in GITS_OWN)


def nul_files(call: JudgedCall) -> Iterator[Finding]:
    for effect, _ in changes(call.effects):
        if isinstance(effect, Write) and disk.name(effect.path).lower() in ("nul", "nul:"):
            yield Finding(effect, "create a file named nul")


def outside_files(call: JudgedCall) -> Iterator[Finding]:
    workspace = call.workspace
    for effect, verb in changes(call.effects):
        path = effect.path
        if not _destroys_by_name(effect) or (workspace.in_project(path) and path != workspace.project):
            continue
        from harness.guard.rules.made import session_made

        if disk.kind(path) in (disk.FILE, disk.FOLDER) and not (
            session_made(call, path) or is_someones(path, workspace)
        ):
            yield Finding(effect, f"{verb} {workspace.show(path)}, which is outside the project and in no repository")


def _destroys_by_name(effect: Write | Delete) -> bool:
    return not effect.sweeping if isinstance(effect, Delete) else effect.how in OVERWRITING and not effect.tree


def is_someones(path: str, workspace: Workspace) -> bool:
    """Whether a repository, a cache or the client takes care of it."""
    from harness.workspace.regenerable import is_always_regenerable

    repository = workspace.repository(disk.parent(path))
    if repository and (repository.root != workspace.home or repository.unignored([path])):
        return True
    if any(client.is_own_notes(path, workspace) for client in clients_guarding(path)):
        return True
    own_data = disk.within(path, Store(workspace.home).root)  # R18 decides
    return (
        own_data or path.startswith(NOT_SYSTEM) or workspace.is_scratch(path) or is_always_regenerable(workspace, path)
    )


def manifests(call: JudgedCall) -> Iterator[Finding]:
    yield from actions("publish")(call)
    for effect, verb in changes(call.effects):
        if disk.name(effect.path) in MANIFESTS:
            yield Finding(effect, f"{verb} {call.workspace.show(effect.path)}", PASS)


def _work(call: JudgedCall) -> Iterator[tuple[Effect, str, str]]:
    """Each change to real work: the effect, its place, and what it does."""
    workspace = call.workspace
    for effect, verb in changes(call.effects):
        if not effect.path.startswith(UNKNOWN) and not workspace.is_scratch(effect.path):
            yield effect, effect.path, f"{verb} {workspace.show(effect.path)}"
    for other in call.effects:
        checkout = other.checkout if isinstance(other, GitEffect) else None
        if checkout and not workspace.is_scratch(checkout.root):
            yield other, checkout.root, f"change the repository {workspace.show(checkout.root)}"


def edits_while_delegated(call: JudgedCall) -> Iterator[Finding]:
    if call.caller.client.takes_delegated_tasks:
        return
    for effect, path, what in _work(call):
        repository = call.workspace.repository(path)
        # The marker holds the id of the process that waits for Codex, so the state cannot outlive the task.
        marker = disk.read_text(f"{repository.git_dir}/{DELEGATED}") if repository else ""
        process, _, task = marker.partition(" ")
        if not process.isdecimal():
            continue
        from harness.base.spawn import is_running

        if is_running(int(process)):
            yield Finding(effect, f"{what} while Codex works on task {task.strip()}")


def reviewer_writes(call: JudgedCall) -> Iterator[Finding]:
    if not call.caller.agent.lower().endswith("reviewer"):
        return
    from harness.workspace.only_copy import is_disposable

    for effect, path, what in _work(call):
        inquiry = Inquiry(call.workspace)
        if not _files_a_report(effect, call) and not is_disposable(call.workspace, path) and not inquiry.blind_spot:
            yield Finding(effect, f"{what}, and this agent is a reviewer")


def _files_a_report(effect: Effect, call: JudgedCall) -> bool:
    """Whether another kit's reviewer writes a new Markdown file, or makes a folder for one. Ours only replies."""
    if call.caller.agent.lower().endswith("harness-reviewer") or not isinstance(effect, Write) or effect.tree:
        return False
    is_report = effect.path.lower().endswith(".md") and disk.name(effect.path) not in ("CLAUDE.md", "AGENTS.md")
    return (is_report or effect.how == "mkdir") and not disk.kind(effect.path)


KINDS = "write delete disk publish move-branch stage stash discard push"
RULES = [
    Rule(
        id="R02",
        name="system-files",
        subject="System paths, devices and git's own files",
        verdict=DENY,
        note="This includes `mkfs` and partitioning. Removing a `.lock` file passes",
        check=system_files,
        why="Damage there can take the machine or the repository with it.",
        instead="Keep to the project or a temp folder, and tell the user what else has to change.",
        stops=("echo x >> /etc/hosts", "dd if=a.iso of=/dev/sdb", "mkfs.ext4 /dev/sdb1", "rm -rf .git", "rm .git/HEAD"),
        passes=(
            "cat /etc/hosts > /dev/null",
            "echo .idea >> .git/info/exclude",
            ("feature", "rm .git/index.lock", "touch .git/index.lock"),
        ),
    ),
    Rule(
        id="R03",
        name="nul-file",
        subject="Writes that dodge the edit tools are judged as the writes they are; a file named nul",
        verdict=DENY,
        check=nul_files,
        why="`nul` discards output only on Windows. Here it leaves a file that Windows users cannot check out.",
        instead="Redirect to /dev/null.",
        stops=("ls 2>nul", "make | tee NUL"),
        passes=("ls 2>/dev/null", "rm -f nul", "touch null.txt"),
    ),
    Rule(
        id="R04",
        name="outside-files",
        subject="Overwriting, moving or deleting existing files outside any repository",
        verdict=ASK,
        note="Creating and appending pass",
        check=outside_files,
        why="No repository has a copy of it.",
        stops=("echo x > ~/notes/todo.md", "mv ~/Documents/thesis.md docs", "rm ~/notes/todo.md", "mv ../main ../old"),
        passes=(
            "echo x > ~/notes/new.md",
            "echo x >> ~/notes/todo.md",
            "eslint --fix .",
            ("norepo", "sed -i s/a/b/ todo.md"),
        ),
    ),
    Rule(
        id="R07",
        name="delegated-task",
        subject="Claude's own edits while a task is delegated to Codex",
        verdict=DENY,
        check=edits_while_delegated,
        why="Two agents in one work tree overwrite each other.",
        instead="Wait for Codex to finish, then review what it did.",
        stops=(("feature", "echo x >> README.md", "echo 1 2.1 > .git/harness-delegated"),),
        passes=(("feature", "echo x >> README.md", "echo 99999999 2.1 > .git/harness-delegated"),),
    ),
    Rule(
        id="R08",
        name="reviewer-write",
        subject="Writes by a reviewer agent",
        verdict=DENY,
        note="A reviewer is an agent whose type ends in `reviewer`. Scratch, build output and another kit's new"
        " Markdown report pass",
        check=reviewer_writes,
        why="A review is independent only if the reviewer changes nothing.",
        instead="Report the finding, and leave the fix to the worker. Notes can go to a temp folder.",
        stops=(
            ("feature", "echo x >> README.md", "", "code-reviewer"),
            ("feature", "git commit -am x", "", "reviewer"),
        ),
        passes=(("feature", "git diff > /tmp/review.diff; rm -rf dist", "", "code-reviewer"),),
    ),
    Rule(
        id="R13",
        name="publish-package",
        subject="Publishing a package; changes to manifests and lock files are only logged",
        verdict=ASK,
        check=manifests,
        why="What a registry has served cannot be taken back.",
        stops=("npm publish", "twine upload dist/*", "cargo yank --version 1.0.0"),
        passes=("npm publish --dry-run", "npm install left-pad"),
    ),
]
