"""The git commands that change what is checked out, or make a new work tree. Later commands are judged there."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import UNKNOWN, Git
from harness.guard.effects.options import Options
from harness.guard.effects.planned_disk import Planned
from harness.guard.effects.programs import program
from harness.guard.effects.programs.git import asked_later, checkout_of, list_refs, remember_setting
from harness.guard.effects.values import possibilities
from harness.workspace.repository import Checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation


def _ref_file(checkout: Checkout, branch: str) -> str:
    return f"{checkout.repository.common_dir if checkout.repository else checkout.root + '/.git'}/refs/heads/{branch}"


def _start_of(call: Invocation, checkout: Checkout, branch: str) -> str:
    """The revision of a local branch, also one made earlier in the call; empty if there is none."""
    planned = call.files.planned.get(_ref_file(checkout, branch))
    if planned:
        return planned.content if planned.kind else ""
    exists = checkout.repository and checkout.repository.has_ref(f"refs/heads/{branch}")
    return f"refs/heads/{branch}" if exists else ""


def _remote_twin(checkout: Checkout, branch: str) -> str:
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
        name = (
            old.previous
            or (old.repository.line("rev-parse", "--abbrev-ref", "@{-1}") if old.repository else "")
            or UNKNOWN
        )
    if detach:
        _arrive(call, old, "", old.revision if name == "HEAD" else name)
    elif UNKNOWN in name or not old.repository:
        _arrive(call, old, name, old.revision and UNKNOWN)
    elif name != "HEAD":
        revision = _start_of(call, old, name) or _remote_twin(old, name)
        if not revision and old.repository.commit(name):
            _arrive(call, old, "", name, sure=call.by != "git switch")
        else:  # a branch that is not there yet may come with a fetch
            _arrive(call, old, name, revision or UNKNOWN, sure=bool(revision))


def _keep(call: Invocation, old: Checkout, start: str) -> None:
    """A new ref holds on to the commits of `start`, so that deleting that branch later loses nothing."""
    call.shell.made_refs = True
    call.emit(Git("ref", "keep", old, [old.branch if start == "HEAD" else start.replace("refs/heads/", "")]))


def _create(call: Invocation, old: Checkout, branch: str, start: str, force: bool) -> bool:
    """Make a branch; False if git would refuse, because it exists."""
    if _start_of(call, old, branch):
        if not force:
            return False
        flags = ("not checked out",) * (branch != old.branch)
        call.emit(Git("move-branch", "reset", Checkout(old.root, branch, branch, old.repository), [start], flags))
    _keep(call, old, start)
    call.files.put(_ref_file(old, branch), Planned(disk.FILE, start))
    return True


@program("git:switch git:checkout")
def checkout(call: Invocation) -> None:
    from harness.guard.effects.programs.git_discards import discard_changes

    is_switch = call.by == "git switch"
    creating, forcing = ("-c --create", "-C --force-create") if is_switch else ("-b", "-B")
    options = Options(call.args, valued=f"{creating} {forcing} --orphan --conflict --pathspec-from-file")
    old, names = checkout_of(call), options.operands
    if options.has("--pathspec-from-file"):
        names, options.dashes = [*names, UNKNOWN], len(names)
    new = options.value(f"{creating} {forcing} --orphan")
    if not new and options.has("-t --track") and names and options.dashes is None:
        new = names[0].partition("/")[2]
    split = len(names) if is_switch or new else options.dashes
    if split is None:
        split = int(bool(names) and _is_revision(call, old, names[0]) and (UNKNOWN not in names[0] or len(names) == 1))
    if names[split:]:
        if not options.has("--ours --theirs -p --patch -m --merge"):
            discard_changes(call, names[split:], (names[:split] or [""])[0], index=bool(split))
        return
    if options.has("-f --force --discard-changes"):
        discard_changes(call, [":/"], "HEAD", index=True)
    if old and new:
        start = "" if options.has("--orphan") else (names or [old.revision])[0]
        _arrive(call, old, new, start, sure=_create(call, old, new, start, options.has(forcing)))
    elif names or options.has("--detach -d"):
        switch_to(call, (names or ["HEAD"])[0], detach=options.has("--detach -d"))


def _is_revision(call: Invocation, checkout: Checkout | None, name: str) -> bool:
    """Whether `git checkout NAME` means a branch or commit, and not a file."""
    if checkout and _start_of(call, checkout, name):
        return True
    if call.kind(name) or name.startswith((".", ":", "/")) or "*" in name or len(possibilities(name)) > 1:
        return False
    repository = checkout.repository if checkout and UNKNOWN not in name and name != "-" else None
    return not (repository and repository.names("ls-files", "-z", "--", call.path(name)))


@program("git:branch")
def branch(call: Invocation) -> None:
    valued = "--contains --no-contains --merged --no-merged --points-at --sort --format -u --set-upstream-to"
    options = Options(call.args, valued)
    names, force = options.operands, options.has("-f --force -M -C -D")
    if options.has("-d -D --delete"):
        if force and not options.has("-r --remotes"):
            doomed = [each.strip("*+ ") for name in names for each in possibilities(name)]
            call.emit(Git("discard", "branch", checkout_of(call), [name for name in doomed if name]))
        return
    if options.has("-u --set-upstream-to") and (old := checkout_of(call)):
        upstream = options.value("-u --set-upstream-to").partition("/")[2]
        remember_setting(call, f"branch.{(names or [old.branch])[0]}.merge", upstream)
    if not options.has("--show-current") and (not names or options.has(f"-l -a -r -v --list --all {valued}")):
        if not options.has("-u --set-upstream-to --unset-upstream --edit-description"):
            list_refs(call, "branch", "--list")
        return
    old = checkout_of(call)
    if not old:
        return
    if options.has("--show-current"):
        call.output = old.branch
    elif options.has("-m -M --move"):
        if names[-1] != old.branch:
            if force and _start_of(call, old, names[-1]):  # its reflog goes too, unlike with a reset
                call.emit(Git("discard", "branch", old, names[-1:]))
            _create(call, old, names[-1], old.revision if len(names) == 1 else names[0], force)
        if names[:-1] in ([], [old.branch]):
            _arrive(call, old, names[-1], old.revision)
    elif options.has("-c -C --copy"):
        _create(call, old, names[-1], old.revision if len(names) == 1 else names[0], force)
    elif not options.has("--unset-upstream --edit-description"):
        _create(call, old, names[0], [*names[1:], old.revision][0], force)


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
        switch_to(call, options.operands[1].replace("refs/heads/", ""))
    elif old and old.branch:
        call.output = old.branch if options.has("--short") else f"refs/heads/{old.branch}"


@program("git:bisect")
def bisect(call: Invocation) -> None:
    if call.args[:1] == ["run"]:
        call.run(call.args[1:])


@program("git:fetch")
def fetch(call: Invocation) -> None:
    """`git fetch . topic:main` moves a local branch."""
    for refspec in Options(call.args, valued="--depth -j --filter").operands[1:]:
        source, colon, target = refspec.lstrip("+").replace("refs/heads/", "").partition(":")
        old = checkout_of(call) if colon and not target.startswith("refs/") else None
        if old:
            if _start_of(call, old, target):
                moved = Checkout(old.root, target, target, old.repository)
                call.emit(Git("move-branch", "pull", moved, [source], ("not checked out",)))
            else:
                _create(call, old, target, UNKNOWN, force=False)


@program("git:update-ref")
def update_ref(call: Invocation) -> None:
    options = Options(call.args, valued="-m")
    ref, revision, *_ = [*options.operands, "", ""]
    old = checkout_of(call)
    name = old.branch if old and ref == "HEAD" else ref.partition("refs/heads/")[2]
    if name and options.has("-d --delete"):
        call.emit(Git("discard", "branch", old, [name]))
    elif name and old:
        _create(call, old, name, revision, force=True)


@program("git:worktree")
def worktree(call: Invocation) -> None:
    options = Options(call.args, valued="-b -B --reason")
    verb, folder, start, *_ = [*options.operands, "", "", ""]
    old = checkout_of(call) if verb in ("add", "remove") else None
    if verb == "list" and not call.site.switched:
        call.output = asked_later(call, "worktree", *call.args)
    if verb == "remove":  # unforced, git refuses to lose any but ignored files
        flags = () if options.has("-f --force") else ("refusable",)
        call.emit(Git("discard", "worktree", old, [call.path(each) for each in possibilities(folder)], flags))
    if verb != "add" or not old or not folder:
        return
    root = call.path(folder)
    name = options.value("-b -B") or ("" if options.has("--detach -d") else start or disk.name(root))
    if (
        start
        and not options.has("-b -B")
        and UNKNOWN not in start
        and not (_start_of(call, old, start) or _remote_twin(old, start))
    ):
        name = ""
    call.files.make_folder(disk.parent(root))
    call.files.put(root, Planned(disk.FOLDER, origin=old.root))
    revision = start or (name and _start_of(call, old, name)) or old.revision
    call.shell.site = call.shell.site.with_checkout(Checkout(root, name, revision, old.repository))


@program("git:init")
def init(call: Invocation) -> None:
    options = Options(call.args, valued="-b --initial-branch --template --separate-git-dir")
    root = call.path((options.operands or ["."])[0])
    if not call.site.host and not call.kind(root + "/.git"):
        call.files.make_folder(root)
        fresh = Checkout(root, options.value("-b --initial-branch", "main"), "", None)
        call.shell.site = call.shell.site.with_checkout(fresh)


@program("git:clone")
def clone(call: Invocation) -> None:
    options = Options(
        call.args, valued="-b -o -c -j --branch --origin --depth --filter --reference --config --template"
    )
    if options.operands and not call.site.host:
        named = disk.name(options.operands[0].replace(":", "/"))
        folder = [*options.operands[1:], named[:-4] if named.endswith(".git") else named][0]
        call.write(folder, "touch", tree=True)
        cloned = Checkout(call.path(folder), options.value("-b --branch", "main"), UNKNOWN, None)
        call.shell.site = call.shell.site.with_checkout(cloned)
