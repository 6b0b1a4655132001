"""The git commands that can throw work away. Whether any would be lost is for the workspace to say."""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import is_wild
from harness.guard.effects.model import UNKNOWN, Git, Write
from harness.guard.effects.options import Options
from harness.guard.effects.planned_disk import STREAMS
from harness.guard.effects.programs import program
from harness.guard.effects.programs.git import Archive, Diff, checkout_of, pathspecs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.workspace.repository import Checkout


def discard_changes(call: Invocation, names: list[str], source: str, index: bool, worktree: bool = True) -> None:
    """Put `names` back as they are in `source`, or with no source in the index."""
    checkout = checkout_of(call)
    specs = pathspecs(call, checkout, names)
    if checkout and any(
        disk.within(one, other) or disk.within(other, one)
        for one in _paths(checkout, specs)
        for other in call.shell.unstaged
    ):
        index = True  # what is staged now will by then be in the work tree alone
    flags = ("index",) * index + ("worktree",) * worktree
    if specs:
        call.emit(Git("discard", "changes", checkout, specs, flags))
    if worktree and source not in ("", "HEAD", "@"):  # content from elsewhere is a write like any other
        for name in names:
            call.write("." if name.startswith(":") else name, "touch", tree=call.kind(name) == disk.FOLDER)


def _unstage(call: Invocation, names: list[str]) -> None:
    checkout = checkout_of(call)
    if checkout:
        call.shell.unstaged.update(_paths(checkout, pathspecs(call, checkout, names)))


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


def restore_by_redirect(call: Invocation, write: Write, command: str) -> None:
    """OLD. `git show REV:f > f` is `git restore --source REV f`."""
    effects = call.shell.effects
    del effects[next(at for at in reversed(range(len(effects))) if effects[at] is write)]
    call.by = command
    discard_changes(call, [write.path], command.split(" ", 2)[2], index=False)


def discard_by_patch(call: Invocation, diff: str, applied: Options) -> None:
    """`git diff | git apply -R` is `git restore .`, unless the call also keeps the diff in a file."""
    if not isinstance(diff, Diff):
        return
    made = Options(diff.call.args, valued="-S -G -O -I")
    ours, theirs = checkout_of(call), checkout_of(diff.call)
    if made.has("-R") == applied.has("-R --reverse") or (ours and ours.root) != (theirs and theirs.root):
        return
    if any(file.content is diff and not path.startswith(STREAMS) for path, file in call.files.planned.items()):
        return
    count = made.dashes
    if count is None:
        is_path = [bool(diff.call.kind(word)) or is_wild(word) or word[:1] in (":", UNKNOWN) for word in made.operands]
        count = [*is_path, True].index(True)
    revisions, names = made.operands[:count], made.operands[count:]
    if revisions[1:] or any(".." in each or each.endswith("^!") for each in revisions):
        return  # between two commits, so git has both sides
    index, worktree = applied.has("--index -3 --3way"), not made.has("--cached --staged")
    if index or worktree:
        diff.call.by = call.by
        discard_changes(diff.call, applied.values("--include") or names or ["."], "", index, worktree)


def discard_by_archive(call: Invocation, archive: str, folder: str) -> None:
    """`git archive HEAD | tar -x`, in the same folder, is `git restore .`."""
    if isinstance(archive, Archive) and archive.call.path(".") == call.path(folder):
        discard_changes(archive.call, archive.names or ["."], archive.revision, index=False)


@program("git:restore")
def restore(call: Invocation) -> None:
    options = Options(call.args, valued="-s --source --pathspec-from-file --conflict")
    names = options.operands + [UNKNOWN] * options.has("--pathspec-from-file")
    staged = options.has("-S --staged")
    if staged and not options.has("-W --worktree"):
        _unstage(call, names)
    elif not options.has("-p --patch --ours --theirs -m --merge"):
        discard_changes(call, names, options.value("-s --source"), index=staged)


@program("git:reset")
def reset(call: Invocation) -> None:
    options = Options(call.args)
    names = options.operands
    has_paths = len(names) > 1 or (options.dashes is not None and bool(names[options.dashes :]))
    if options.has("--hard"):
        discard_changes(call, [":/"], "HEAD", index=True)
    elif options.has("--merge"):  # keeps unstaged changes, and drops staged ones
        discard_changes(call, [":/"], "HEAD", index=True, worktree=False)
    elif not options.has("--soft --keep"):
        _unstage(call, [name for name in names if call.kind(name)] or [":/"])
    if names and not has_paths and not options.has("-p --patch") and names[0] not in ("HEAD", "@"):
        if options.has("--hard --soft --mixed --keep --merge") or not call.kind(names[0]):
            call.emit(Git("move-branch", "reset", checkout_of(call), names))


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


@program("git:clean")
def clean(call: Invocation) -> None:
    options = Options(call.args, valued="-e --exclude")
    forced = options.has("-f --force") or call.env.get("clean.requireforce") == "false"
    if forced and not options.has("-n --dry-run -i --interactive"):
        checkout = checkout_of(call)
        flags = [flag for flag in ("-d", "-x", "-X") if options.has(flag)]
        flags += ["-ff"] * (len(options.values("-f --force")) > 1)
        flags += [f"--exclude={pattern}" for pattern in options.values("-e --exclude") if UNKNOWN not in pattern]
        specs = pathspecs(call, checkout, options.operands or ["."])
        flags += ["named"] * bool(options.operands) + ["index"] * bool(call.shell.unstaged)
        call.emit(Git("discard", "untracked", checkout, specs, tuple(flags)))


@program("git:rm")
def rm(call: Invocation) -> None:
    options = Options(call.args)
    checkout = checkout_of(call)
    if options.has("-n --dry-run --cached") or not checkout:
        return
    if options.has("-f --force"):
        discard_changes(call, options.operands, "HEAD", index=True)
    specs = pathspecs(call, checkout, options.operands)
    for name in checkout.repository.names("ls-files", "-z", "--", *specs) if checkout.repository and specs else ():
        call.delete(f"{checkout.root}/{name}", moved_to=checkout.root + "/.git")  # git refuses if it lacks the content


@program("git:stash")
def stash(call: Invocation) -> None:
    options = Options(call.args, valued="-m --message")
    verb, *rest = options.operands if options.operands and options.dashes != 0 else ["push", *options.operands]
    if verb in ("drop", "clear"):
        names = [f"stash@{{{name}}}" if name.isdecimal() else name for name in rest or ["0"]]
        call.emit(Git("discard", "stash", checkout_of(call), names if verb == "drop" else []))
    elif verb in ("pop", "apply") or (verb in ("push", "save") and not options.has("-p --patch -S --staged")):
        checkout = checkout_of(call)
        flags = ("untracked",) * options.has("-u -a --include-untracked --all") + ("ignored",) * options.has("-a --all")
        specs = pathspecs(call, checkout, rest) if verb == "push" else []
        call.emit(Git("stash", "push" if verb == "save" else verb, checkout, specs or ["."], flags))
    elif verb == "branch" and rest:
        call.run(["git", "switch", "-c", rest[0]])


@program("git:reflog git:gc git:prune git:filter-branch git:filter-repo")
def history(call: Invocation) -> None:
    options = Options(call.args)
    verb = call.by.partition(" ")[2]
    if options.has("-n --dry-run --analyze"):
        return
    expiries = [*options.values("--prune"), *[value for name, value in call.env.items() if name.startswith("gc.")]]
    if verb.startswith("filter"):
        call.emit(Git("discard", "history", checkout_of(call), []))
    elif verb == "prune" or options.operands[:1] in (["expire"], ["delete"]) or {"now", "all", "0"} & set(expiries):
        call.emit(Git("discard", "unreachable", checkout_of(call), []))


@program("git:submodule")
def submodule(call: Invocation) -> None:
    options = Options(call.args, valued="-b --name --depth", ordered=call.args[:1] == ["foreach"])
    verb, *rest = options.operands or [""]
    checkout = checkout_of(call)
    if verb == "add":
        call.write(f"{checkout.root if checkout else '.'}/.gitmodules", "append")
    elif verb == "foreach" or (verb in ("deinit", "update") and options.has("-f --force")):
        command = " ".join(Options(rest, ordered=True).operands) if verb == "foreach" else "git reset --hard"
        for name in checkout.repository.submodules() if checkout and checkout.repository else ():
            call.enter(f"{checkout.root if checkout else '.'}/{name}")
            if call.kind(".git"):
                call.run_shell(command)
