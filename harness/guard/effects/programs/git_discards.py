"""The git commands that can throw work away. Whether any would be lost is for the workspace to say."""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import is_wild
from harness.guard.effects.git_effects import (
    DiscardChanges,
    GiveUp,
    MoveBranch,
    PruneUnreachable,
    RemoveStashes,
    RewriteHistory,
    Stash,
    Unstash,
)
from harness.guard.effects.model import UNKNOWN, Write
from harness.guard.effects.options import Options
from harness.guard.effects.planned_disk import STREAMS
from harness.guard.effects.programs import program
from harness.guard.effects.programs.git import Archive, Diff, checkout_of, given_settings, pathspecs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.workspace.repository import Checkout


PICK_A_SIDE = "--ours --theirs -2 -3 -m --merge --conflict"


def discard_changes(
    call: Invocation, names: list[str], source: str, index: bool, worktree: bool = True, picks_a_side: bool = False
) -> None:
    """Put `names` back as they are in `source`, or with no source in the index."""
    checkout = checkout_of(call)
    specs = pathspecs(call, checkout, names)
    if specs:
        index = index or _was_unstaged(call, checkout, specs)
        discard = DiscardChanges(checkout, specs, in_index=index, in_work_tree=worktree)
        discard.spares_conflicts, discard.source = picks_a_side, source
        call.emit(discard)
    if worktree:
        _reach_submodules(call, checkout, specs)
    if worktree and source:
        _overwrite(call, source, specs)
    if worktree and source not in ("", "HEAD", "@"):  # content from elsewhere is a write like any other
        for name in names:
            call.write("." if name.startswith(":") else name, "touch", tree=call.kind(name) == disk.FOLDER)


def _overwrite(call: Invocation, revision: str, specs: list[str]) -> None:
    from harness.guard.effects.programs.git_overwrites import by_force

    by_force(call, revision, specs)


def _reach_submodules(call: Invocation, checkout: Checkout | None, specs: list[str]) -> None:
    if checkout and checkout.repository and checkout.repository.submodules():
        from harness.guard.effects.programs.git_submodules import discard_in_submodules

        discard_in_submodules(call, checkout.repository, specs)


def give_up(call: Invocation, verb: str) -> bool:
    """Follow an `--abort` or `--skip`. False if no such command is under way, so that git has nothing to give up."""
    from harness.workspace.unfinished import is_under_way

    checkout = checkout_of(call)
    if not checkout or not checkout.repository or not is_under_way(checkout.repository, verb):
        return False
    call.emit(GiveUp(checkout, verb))
    return True


def _was_unstaged(call: Invocation, checkout: Checkout | None, specs: list[str]) -> bool:
    """Whether the call has unstaged any of these, so that what is staged now will by then be in the work tree alone."""
    paths = _paths(checkout, specs) if checkout else []
    return any(disk.within(one, other) or disk.within(other, one) for one in paths for other in call.shell.git.unstaged)


def _unstage(call: Invocation, names: list[str]) -> None:
    checkout = checkout_of(call)
    if checkout:
        call.shell.git.unstaged.update(_paths(checkout, pathspecs(call, checkout, names)))


def _paths(checkout: Checkout, specs: list[str]) -> list[str]:
    return [
        checkout.root if spec[:1] == ":" or "*" in spec else disk.normal(f"{checkout.root}/{spec}") for spec in specs
    ]


def restore_by_write(show: Invocation, write: Write) -> None:
    """Put a discard in place of the write: `git show REV:f > f` is `git restore --source REV f`."""
    effects = show.shell.effects
    del effects[next(at for at in reversed(range(len(effects))) if effects[at] is write)]
    show.site = write.site
    discard_changes(show, [write.path], show.by.split(" ", 2)[2], index=False)


def discard_by_patch(call: Invocation, diff: str, applied: Options) -> None:
    """Add the discard in `git diff | git apply -R`, which is `git restore .` unless the call keeps the diff."""
    if not isinstance(diff, Diff) or _is_kept(call, diff) or _root(call) != _root(diff.call):
        return
    made = Options(diff.call.args, valued="-S -G -O -I")
    count = _revision_count(diff.call, made)
    revisions, names = made.operands[:count], made.operands[count:]
    if made.has("-R") == applied.has("-R --reverse") or _are_two_commits(revisions):
        return
    index, worktree = applied.has("--index -3 --3way"), not made.has("--cached --staged")
    if index or worktree:
        diff.call.by = call.by
        discard_changes(diff.call, applied.values("--include") or names or ["."], "", index, worktree)


def _is_kept(call: Invocation, diff: Diff) -> bool:
    return any(file.content is diff and not path.startswith(STREAMS) for path, file in call.files.planned.items())


def _root(call: Invocation) -> str:
    checkout = checkout_of(call)
    return checkout.root if checkout else ""


def _revision_count(call: Invocation, options: Options) -> int:
    """How many operands of `git diff` stand before its first path."""
    if options.dashes is not None:
        return options.dashes
    is_path = [bool(call.kind(word)) or is_wild(word) or word[:1] in (":", UNKNOWN) for word in options.operands]
    return [*is_path, True].index(True)


def _are_two_commits(revisions: list[str]) -> bool:
    """Whether a diff is between two commits, so that git has both of its sides."""
    return len(revisions) > 1 or any(".." in revision or revision.endswith("^!") for revision in revisions)


def discard_by_archive(call: Invocation, archive: str, folder: str) -> None:
    """`git archive HEAD | tar -x`, in the same folder, is `git restore .`."""
    if isinstance(archive, Archive) and archive.call.path(".") == call.path(folder):
        discard_changes(archive.call, archive.names or ["."], archive.revision, index=False)


@program("git:restore")
def restore(call: Invocation) -> None:
    options = Options(call.args, valued="-s --source --pathspec-from-file --conflict")
    names = [*options.operands, UNKNOWN] if options.has("--pathspec-from-file") else options.operands
    staged = options.has("-S --staged")
    if staged and not options.has("-W --worktree"):
        _unstage(call, names)
    elif not options.has("-p --patch"):
        source = options.value("-s --source", "HEAD" if staged else "")
        discard_changes(call, names, source, index=staged, picks_a_side=options.has(PICK_A_SIDE))


@program("git:reset")
def reset(call: Invocation) -> None:
    options = Options(call.args)
    names = options.operands
    if options.has("--hard"):
        discard_all(call, (names or ["HEAD"])[0])
    elif options.has("--merge"):  # keeps unstaged changes, and drops staged ones
        if not give_up(call, "merge"):
            discard_changes(call, [":/"], "HEAD", index=True, worktree=False)
    elif not options.has("--soft --keep"):
        _unstage(call, [name for name in names if call.kind(name)] or [":/"])
    if _moves_the_branch(call, options):
        checkout = checkout_of(call)
        call.emit(MoveBranch(checkout, "reset", names))
        if checkout and options.has("--keep --merge"):
            from harness.guard.effects.programs.git_overwrites import by_switch

            by_switch(call, checkout, names[0])


def discard_all(call: Invocation, revision: str) -> None:
    """Force the index and the work tree to be as `revision` has them."""
    checkout = checkout_of(call)
    discard = DiscardChanges(checkout, [":/"], in_index=True, in_work_tree=True)
    discard.source = revision
    call.emit(discard)
    _reach_submodules(call, checkout, [":/"])
    _overwrite(call, revision, [":/"])


def _moves_the_branch(call: Invocation, reset: Options) -> bool:
    """Whether a reset names another commit, and no path."""
    if len(reset.operands) != 1 or reset.dashes == 0 or reset.has("-p --patch"):
        return False
    (name,) = reset.operands
    return name not in ("HEAD", "@") and (reset.has("--hard --soft --mixed --keep --merge") or not call.kind(name))


@program("git:checkout-index git:read-tree")
def plumbing(call: Invocation) -> None:
    options = Options(call.args, valued="--prefix")
    if call.by == "git read-tree":
        if options.has("--reset") and options.has("-u") and not options.has("-n --dry-run"):
            discard_changes(call, [":/"], (options.operands or ["HEAD"])[-1], index=True)
    elif options.has("--prefix"):
        call.write(options.value("--prefix"), "touch", tree=True)
    elif options.has("-f --force"):
        discard_changes(call, ["."] if options.has("-a --all") else options.operands, "", index=False)


@program("git:rm")
def rm(call: Invocation) -> None:
    options = Options(call.args)
    checkout = checkout_of(call)
    if options.has("-n --dry-run") or not checkout:
        return
    specs = pathspecs(call, checkout, options.operands)
    if options.has("--cached"):
        call.shell.git.untracked.setdefault(checkout.root, []).extend(specs)
        return
    if options.has("-f --force"):
        discard_changes(call, options.operands, "", index=True)
    for name in checkout.repository.names("ls-files", "-z", "--", *specs) if checkout.repository and specs else ():
        call.delete(f"{checkout.root}/{name}", moved_to=checkout.root + "/.git")  # git refuses if it lacks the content


@program("git:stash")
def stash(call: Invocation) -> None:
    options = Options(call.args, valued="-m --message")
    verb, *rest = options.operands if options.operands and options.dashes != 0 else ["push", *options.operands]
    if verb in ("drop", "clear"):
        call.emit(RemoveStashes(checkout_of(call), _stash_names(rest) if verb == "drop" else []))
    elif verb in ("pop", "apply"):
        call.emit(Unstash(checkout_of(call), pops=verb == "pop"))
    elif verb in ("push", "save"):
        _push_stash(call, options, rest if verb == "push" else [])
    elif verb == "branch" and rest:
        call.run(["git", "switch", "-c", rest[0]])


def _stash_names(given: list[str]) -> list[str]:
    return [f"stash@{{{name}}}" if name.isdecimal() else name for name in given or ["0"]]


def _push_stash(call: Invocation, options: Options, names: list[str]) -> None:
    if options.has("-p --patch -S --staged"):  # it takes only a part, so nothing counts as saved
        return
    checkout = checkout_of(call)
    takes_ignored = options.has("-a --all")
    takes_untracked = takes_ignored or options.has("-u --include-untracked")
    call.emit(Stash(checkout, pathspecs(call, checkout, names) or ["."], takes_untracked, takes_ignored))


@program("git:reflog git:gc git:prune git:filter-branch git:filter-repo")
def history(call: Invocation) -> None:
    options = Options(call.args)
    verb = call.by.partition(" ")[2]
    if options.has("-n --dry-run --analyze"):
        return
    expiries = [*options.values("--prune"), *[value for name, value in given_settings(call) if name.startswith("gc.")]]
    if verb == "filter-repo" and options.has("-f --force"):  # it ends with a hard reset
        discard_changes(call, [":/"], "", index=True)
    if verb.startswith("filter"):
        call.emit(RewriteHistory(checkout_of(call)))
    elif verb == "prune" or options.operands[:1] in (["expire"], ["delete"]) or {"now", "all", "0"} & set(expiries):
        call.emit(PruneUnreachable(checkout_of(call)))


@program("git:submodule")
def submodule(call: Invocation) -> None:
    options = Options(call.args, valued="-b --name --depth", ordered="foreach" in call.args)
    verb, *rest = options.operands or [""]
    checkout = checkout_of(call)
    if verb == "add":
        call.write(f"{checkout.root if checkout else '.'}/.gitmodules", "append")
    elif verb == "foreach":
        _run_in_submodules(call, checkout, " ".join(Options(rest, ordered=True).operands))
    elif verb == "deinit" and options.has("-f --force"):
        _reach_submodules(call, checkout, pathspecs(call, checkout, rest) or ["."])
    elif verb == "update" and options.has("-f --force"):
        _run_in_submodules(call, checkout, "git reset --hard")


def _run_in_submodules(call: Invocation, checkout: Checkout | None, command: str) -> None:
    if not checkout or not checkout.repository:
        return
    for name in checkout.repository.submodules():
        call.enter(f"{checkout.root}/{name}")
        if call.kind(".git"):
            call.run_shell(command)
