"""The git commands that make and move branches, or change which is checked out. Later commands are judged there."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.git_effects import KeepCommits, MoveBranch, RemoveBranches, RemoveStashes
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.planned_disk import Planned
from harness.guard.effects.programs import program
from harness.guard.effects.programs.git import checkout_of, list_refs
from harness.guard.effects.values import all_possibilities, possibilities
from harness.workspace.repository import Checkout, branch_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.workspace.repository import Repository

BRANCH_VALUED = "--contains --no-contains --merged --no-merged --points-at --sort --format -u --set-upstream-to"


def _ref_file(checkout: Checkout, branch: str) -> str:
    return f"{checkout.repository.common_dir if checkout.repository else checkout.root + '/.git'}/refs/heads/{branch}"


def start_of(call: Invocation, checkout: Checkout, branch: str) -> str:
    """The revision of a local branch, also one made earlier in the call; empty if there is none."""
    planned = call.files.planned.get(_ref_file(checkout, branch))
    if planned:
        return planned.content if planned.kind else ""
    exists = checkout.repository and checkout.repository.has_ref(f"refs/heads/{branch}")
    return f"refs/heads/{branch}" if exists else ""


def remote_twin(checkout: Checkout, branch: str) -> str:
    """The remote branch from which git would make a local one of this name."""
    repository = checkout.repository
    refs = [f"refs/remotes/{remote}/{branch}" for remote in repository.remotes()] if repository else []
    return next((ref for ref in refs if repository and repository.has_ref(ref)), "")


def _arrive(call: Invocation, old: Checkout, branch: str, revision: str, sure: bool = True) -> None:
    shell = call.shell
    if not sure:
        shell.site_on_failure = shell.site_on_failure or shell.site
    if branch == old.branch and branch:
        return
    checkout = Checkout(old.root, branch, revision, old.repository, previous=old.branch)
    shell.site, call.site = shell.site.with_checkout(checkout), call.site.with_checkout(checkout)
    shell.settled = shell.settled and revision == old.revision


def switch_to(call: Invocation, name: str, detach: bool = False) -> None:
    old = checkout_of(call)
    if not old:
        return
    if name in ("-", "@{-1}"):
        name = _previous_branch(old)
    if detach:
        _arrive(call, old, "", old.revision if name == "HEAD" else name)
    elif UNKNOWN in name or not old.repository:
        _arrive(call, old, name, old.revision and UNKNOWN)
    elif name != "HEAD":
        _switch_by_name(call, old, old.repository, name)


def _previous_branch(old: Checkout) -> str:
    if old.previous or not old.repository:
        return old.previous or UNKNOWN
    return old.repository.line("rev-parse", "--abbrev-ref", "@{-1}") or UNKNOWN


def _switch_by_name(call: Invocation, old: Checkout, repository: Repository, name: str) -> None:
    revision = start_of(call, old, name) or remote_twin(old, name)
    if not revision and repository.commit(name):
        _arrive(call, old, "", name, sure=call.by != "git switch")
    else:  # a branch that is not there yet may come with a fetch
        _arrive(call, old, name, revision or UNKNOWN, sure=bool(revision))


def _keep(call: Invocation, old: Checkout, start: str) -> None:
    """Note a new ref at `start`."""
    call.shell.git.made_refs = True
    call.emit(KeepCommits(old, old.branch if start == "HEAD" else branch_name(start)))


def _create(call: Invocation, old: Checkout, branch: str, start: str, force: bool) -> bool:
    """Make a branch; False if git would refuse, because it exists."""
    if start_of(call, old, branch):
        if not force:
            return False
        moved = Checkout(old.root, branch, branch, old.repository)
        call.emit(MoveBranch(moved, "reset", [start], is_checked_out=branch == old.branch))
    _keep(call, old, start)
    call.files.put(_ref_file(old, branch), Planned(disk.FILE, start))
    return True


@program("git:switch git:checkout")
def checkout(call: Invocation) -> None:
    from harness.guard.effects.programs.git_discards import PICK_A_SIDE, discard_changes

    is_switch = call.by == "git switch"
    creating, forcing = ("-c --create", "-C --force-create") if is_switch else ("-b", "-B")
    options = Options(call.args, valued=f"{creating} {forcing} --orphan --conflict --pathspec-from-file")
    if options.has("--pathspec-from-file"):
        options.dashes = len(options.operands)
        options.operands.append(UNKNOWN)
    new = options.value(f"{creating} {forcing} --orphan") or _tracking_branch(options)
    count = len(options.operands) if is_switch or new else _revision_count(call, options)
    revisions, paths = options.operands[:count], options.operands[count:]
    if paths:
        if not options.has("-p --patch"):
            source = revisions[0] if revisions else ""
            discard_changes(call, paths, source, index=bool(source), picks_a_side=options.has(PICK_A_SIDE))
        return
    old, is_forced = checkout_of(call), options.has("-f --force --discard-changes")
    if is_forced:
        discard_changes(call, [":/"], "", index=True)
    _change_branch(call, options, new, force=options.has(forcing))
    _overwrite_on_arrival(call, old, is_forced)


def _overwrite_on_arrival(call: Invocation, old: Checkout | None, is_forced: bool) -> None:
    new = checkout_of(call)
    if not old or not new or not new.revision or (new.revision == old.revision and not is_forced):
        return
    from harness.guard.effects.programs import git_overwrites

    if is_forced:
        git_overwrites.by_force(call, new.revision, [":/"])
    else:
        git_overwrites.by_switch(call, old, new.revision)


def _tracking_branch(options: Options) -> str:
    """The branch that `--track origin/topic` makes; empty if none."""
    is_made = options.has("-t --track") and options.operands and options.dashes is None
    return options.operands[0].partition("/")[2] if is_made else ""


def _revision_count(call: Invocation, options: Options) -> int:
    """How many operands of `git checkout` stand before its paths."""
    if options.dashes is not None:
        return options.dashes
    names = options.operands
    if not names or (UNKNOWN in names[0] and len(names) > 1):
        return 0
    return 1 if _is_revision(call, checkout_of(call), names[0]) else 0


def _change_branch(call: Invocation, options: Options, new: str, force: bool) -> None:
    old, names = checkout_of(call), options.operands
    if old and new:
        start = "" if options.has("--orphan") else (names or [old.revision])[0]
        if options.has("--orphan") and call.by == "git switch":
            call.shell.git.emptied.add(old.root)
        _arrive(call, old, new, start, sure=_create(call, old, new, start, force))
    elif names or options.has("--detach -d"):
        switch_to(call, (names or ["HEAD"])[0], detach=options.has("--detach -d"))


def _looks_like_a_path(name: str) -> bool:
    return name.startswith((".", ":", "/")) or "*" in name or len(possibilities(name)) > 1


def _is_revision(call: Invocation, checkout: Checkout | None, name: str) -> bool:
    """Whether `git checkout NAME` means a branch or commit, and not a file."""
    if checkout and start_of(call, checkout, name):
        return True
    if call.kind(name) or _looks_like_a_path(name):
        return False
    repository = checkout.repository if checkout and UNKNOWN not in name and name != "-" else None
    return not (repository and repository.names("ls-files", "-z", "--", call.path(name)))


@program("git:branch")
def branch(call: Invocation) -> None:
    options = Options(call.args, BRANCH_VALUED)
    force = options.has("-f --force -M -C -D")
    if options.has("-d -D --delete"):
        if force and not options.has("-r --remotes"):
            _delete_branches(call, options.operands)
    elif options.has("-u --set-upstream-to"):
        _set_upstream(call, options)
    elif options.has("--show-current"):
        if old := checkout_of(call):
            call.output = old.branch
    elif not options.operands or options.has(f"-l -a -r -v --list --all {BRANCH_VALUED}"):
        if not options.has("--unset-upstream --edit-description"):
            list_refs(call, "branch", "--list")
    else:
        _make_branch(call, options, force)


def _delete_branches(call: Invocation, given: list[str]) -> None:
    names = [possible.strip("*+ ") for possible in all_possibilities(given)]  # marks from a listing
    call.emit(RemoveBranches(checkout_of(call), [name for name in names if name]))


def _set_upstream(call: Invocation, options: Options) -> None:
    from harness.guard.effects.programs.git_settings import remember_setting

    old = checkout_of(call)
    if old:
        upstream = options.value("-u --set-upstream-to").partition("/")[2]
        remember_setting(call, f"branch.{(options.operands or [old.branch])[0]}.merge", [upstream] if upstream else [])


def _make_branch(call: Invocation, options: Options, force: bool) -> None:
    """Follow a `git branch` that renames, copies or creates one."""
    old, names = checkout_of(call), options.operands
    if not old:
        return
    original = old.revision if len(names) == 1 else names[0]
    if options.has("-m -M --move"):
        _rename(call, old, original, names[-1], force)
        if names[:-1] in ([], [old.branch]):
            _arrive(call, old, names[-1], old.revision)
    elif options.has("-c -C --copy"):
        _create(call, old, names[-1], original, force)
    elif not options.has("--unset-upstream --edit-description"):
        _create(call, old, names[0], [*names[1:], old.revision][0], force)


def _rename(call: Invocation, old: Checkout, original: str, name: str, force: bool) -> None:
    if name == old.branch:
        return
    if force and start_of(call, old, name):  # its reflog goes too, unlike with a reset
        call.emit(RemoveBranches(old, [name]))
    _create(call, old, name, original, force)


@program("git:tag")
def tag(call: Invocation) -> None:
    options = Options(call.args, valued="-m -F -u --message --file --sort --format --contains --points-at")
    old = checkout_of(call) if options.operands and not options.has("-d -l -v --delete --list --verify") else None
    if old:
        _keep(call, old, [*options.operands[1:], "HEAD"][0])


@program("git:symbolic-ref")
def symbolic_ref(call: Invocation) -> None:
    options = Options(call.args, valued="-m")
    if options.operands[:1] != ["HEAD"]:
        return
    old = checkout_of(call)
    if options.operands[1:]:
        switch_to(call, branch_name(options.operands[1]))
    elif old and old.branch:
        call.output = old.branch if options.has("--short") else f"refs/heads/{old.branch}"


@program("git:bisect")
def bisect(call: Invocation) -> None:
    if call.args[:1] == ["run"]:
        call.run(call.args[1:])


@program("git:fetch")
def fetch(call: Invocation) -> None:
    """Follow a fetch into a local branch, such as `git fetch . topic:main`."""
    for refspec in Options(call.args, valued="--depth -j --filter").operands[1:]:
        source, colon, target = map(branch_name, refspec.lstrip("+").partition(":"))
        old = checkout_of(call) if colon and not target.startswith("refs/") else None
        if old:
            if start_of(call, old, target):
                moved = Checkout(old.root, target, target, old.repository)
                call.emit(MoveBranch(moved, "pull", [source], is_checked_out=False))
            else:
                _create(call, old, target, UNKNOWN, force=False)


@program("git:update-ref")
def update_ref(call: Invocation) -> None:
    options = Options(call.args, valued="-m")
    ref, revision, *_ = [*options.operands, "", ""]
    old = checkout_of(call)
    if old and ref == "HEAD":
        ref = f"refs/heads/{old.branch}"
    name = branch_name(ref) if ref.startswith("refs/heads/") else ""
    if ref == "refs/stash" and options.has("-d --delete"):
        call.emit(RemoveStashes(old, []))
    elif name and options.has("-d --delete"):
        call.emit(RemoveBranches(old, [name]))
    elif name and old:
        _create(call, old, name, revision, force=True)
