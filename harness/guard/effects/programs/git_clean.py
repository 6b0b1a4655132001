"""The git commands that remove files which git does not track: `clean`, and on the side `sparse-checkout`."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.git_effects import Clean, DiscardChanges
from harness.guard.effects.model import UNKNOWN, Run
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.programs.git import checkout_of, given_settings, pathspecs
from harness.guard.effects.programs.git_settings import switch
from harness.guard.effects.values import loaded
from harness.workspace.status import read_status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.workspace.repository import Checkout, Repository


@program("git:clean")
def clean(call: Invocation) -> None:
    options = Options(call.args, valued="-e --exclude")
    checkout = checkout_of(call)
    if options.has("-n --dry-run") or not _goes_ahead(call, options):
        return
    specs = pathspecs(call, checkout, options.operands or ["."])
    names_paths, follows_unstaging = bool(options.operands), bool(call.shell.git.unstaged)
    effect = Clean(checkout, specs, _choosing_options(options), names_paths, follows_unstaging)
    if checkout and not options.has("-x"):
        _follow_ignore_rules(call, checkout, effect)
    call.emit(effect)
    untracked = call.shell.git.untracked.get(checkout.root) if checkout else None
    if untracked and not options.has("-X") and not names_paths:
        call.emit(DiscardChanges(checkout, untracked, in_index=True, in_work_tree=True))


def _goes_ahead(call: Invocation, clean: Options) -> bool:
    """Whether git removes anything: it is forced, needs no force, or has its questions answered by a pipe."""
    if clean.has("-i --interactive"):
        return bool(call.stdin)
    return clean.has("-f --force") or not switch(call, "clean.requireForce", default=True)


def _choosing_options(clean: Options) -> list[str]:
    """The options that decide which files `git clean` takes."""
    chosen = [option for option in ("-d", "-x", "-X") if clean.has(option)]
    if len(clean.values("-f --force")) > 1:
        chosen.append("-ff")
    return chosen + [f"--exclude={pattern}" for pattern in clean.values("-e --exclude") if UNKNOWN not in pattern]


def _follow_ignore_rules(call: Invocation, checkout: Checkout, effect: Clean) -> None:
    """Where the call changes the ignore rules first, put the new ones in place of those on the disk."""
    if not checkout.repository or checkout.repository.root != checkout.root:
        return
    is_first = checkout.is_current and all(isinstance(earlier, Run) for earlier in call.shell.effects)
    if is_first and not given_settings(call) and not call.shell.git.settings:
        return
    from harness.guard.effects.programs.git_ignores import changed_rules

    rules = changed_rules(call, checkout, checkout.repository)
    if rules is not None:
        # With -x, git goes by the patterns on its command line alone.
        only_these = [] if "-X" in effect.options else ["-x"]
        effect.options = [*only_these, *[f"--exclude={rule}" for rule in rules], *effect.options]
        effect.is_side_effect = True


@program("git:sparse-checkout")
def sparse_checkout(call: Invocation) -> None:
    """Follow a cone that narrows. Git deletes a folder outside it whose only files of its own are ignored ones."""
    options = Options(call.args)
    verb, *names = options.operands or [""]
    checkout = checkout_of(call)
    call.opaque()
    if verb not in ("set", "add", "init", "reapply") or not checkout or not checkout.repository:
        return
    if options.has("--stdin"):
        names = loaded(call.stdin or "").splitlines()
    cone = _cone(call, checkout, checkout.repository, options, names)
    folders = [] if cone is None else _emptied_folders(checkout.repository, cone)
    if folders:
        effect = Clean(checkout, [f":(literal){name}" for name in folders], ["-d", "-X"], True, False)
        effect.is_side_effect = True
        call.emit(effect)


def _cone(
    call: Invocation, checkout: Checkout, repository: Repository, options: Options, names: list[str]
) -> list[str] | None:
    """The folders that stay checked out; None if git refuses, or goes by patterns and so deletes no folder."""
    verb = options.operands[0]
    is_sparse = switch(call, "core.sparseCheckout")
    by_patterns = is_sparse and switch(call, "core.sparseCheckoutCone") is False
    if options.has("--no-cone") or (by_patterns and not options.has("--cone")):
        return None
    named = pathspecs(call, checkout, names)
    if is_sparse and verb != "set":
        return named + repository.line("sparse-checkout", "list").splitlines()
    return named if verb in ("set", "init") else None


def _emptied_folders(repository: Repository, cone: list[str]) -> list[str]:
    """The tracked folders outside the cone that hold ignored files, and no change that would make git keep them."""
    ignored: set[str] = set()
    changed: set[str] = set()
    for change in read_status(repository, ignored=True) or []:
        if change.is_ignored or change.unstaged != " ":
            (ignored if change.is_ignored else changed).add(_folder_outside(change.name, cone))
    folders = sorted(ignored - changed - {""})
    specs = [f":(literal){folder}" for folder in folders]
    tracked = (
        {_folder_outside(name, cone) for name in repository.names("ls-files", "-z", "--", *specs)} if specs else ()
    )
    return [folder for folder in folders if folder in tracked]


def _folder_outside(name: str, cone: list[str]) -> str:
    """The topmost folder above `name` that is neither in the cone nor on the way to it; empty if there is none."""
    parts = name.split("/")[:-1]
    for depth in range(1, len(parts) + 1):
        folder = "/".join(parts[:depth])
        if not any(disk.within(folder, kept) or disk.within(kept, folder) for kept in cone):
            return folder
    return ""
