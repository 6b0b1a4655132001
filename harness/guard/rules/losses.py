"""What an effect would lose. The rules ask about it, and undo saves it."""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import is_wild, matches
from harness.guard.effects.model import UNKNOWN, Git, Write
from harness.workspace.committed import is_committed
from harness.workspace.only_copy import HIDDEN, IGNORED, MODIFIED, STAGED, UNTRACKED, folders_above, only_copies, status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from harness.guard.effects.model import Effect
    from harness.guard.rules.at_risk import AtRisk
    from harness.workspace import Workspace
    from harness.workspace.repository import Repository

SHOWN = 5


def listed(workspace: Workspace, paths: Iterable[str]) -> str:
    """A few of the paths, for a message."""
    names = [
        disk.relative(path, workspace.project) if workspace.in_project(path) else workspace.show(path) for path in paths
    ]
    return ", ".join(names[:SHOWN]) + (f" and {len(names) - SHOWN:,} more" if names[SHOWN:] else "")


def discarded_files(effect: Git, repository: Repository) -> dict[str, str]:
    """The only copies that `checkout --`, `reset --hard`, `clean` or `worktree remove` would destroy."""
    workspace = repository.workspace
    if effect.verb == "worktree":
        return only_copies(workspace, [path for path in effect.targets if UNKNOWN not in path])
    if effect.verb == "untracked":
        return only_copies(workspace, _cleaned(effect, repository))
    entries = status(repository, "-uno", "--ignore-submodules", "--", *effect.targets) or []
    lost = {}
    for (staged, changed), path in entries:  # type: ignore[str-unpack]
        if "worktree" not in effect.flags and repository.in_progress("MERGE_HEAD"):
            break  # `reset --merge` is how a merge is given up
        if "worktree" in effect.flags and (changed in "MTA" or "U" in (staged, changed)):
            lost[path] = MODIFIED
        elif staged in "MTA" and "index" in effect.flags:
            lost[path] = STAGED
    return {**lost, **_hidden(effect, repository)}


def _hidden(effect: Git, repository: Repository) -> dict[str, str]:
    from harness.workspace.hidden_edits import ASSUMED, hidden_edits

    edited = hidden_edits(repository, effect.targets, ASSUMED) if "worktree" in effect.flags else []
    return dict.fromkeys(edited, HIDDEN)


def _cleaned(effect: Git, repository: Repository) -> list[str]:
    from harness.guard.effects.patches import unquoted

    flags = [flag for flag in effect.flags if flag.startswith("-")]
    lines = repository.line("clean", "-n", *flags, "--", *effect.targets).splitlines()
    names = [unquoted(line[13:]) for line in lines if line.startswith("Would remove ")]
    folders_too = "-d" in flags or "named" in effect.flags
    return [disk.join(repository.root, name).rstrip("/") for name in names if folders_too or not name.endswith("/")]


def still_unsaved(lost: dict[str, str], effect: Effect, effects: list[Effect]) -> list[str]:
    """Those of `lost` that no earlier command of the call commits or stashes."""
    saved: set[str] = set()
    stashed: set[str] = set()
    staged = {path for path, reason in lost.items() if reason == STAGED}
    for earlier in effects:
        if earlier is effect:
            break
        if not isinstance(earlier, Git) or not earlier.checkout:
            continue
        root = earlier.checkout.root
        if earlier.kind == "stage":
            staged |= _covered(lost, root, earlier.targets, "tracked" not in earlier.flags, "force" in earlier.flags)
        elif earlier.verb == "commit" and "partial" not in earlier.flags:
            saved |= {path for path in staged if disk.within(path, root)}
            saved |= _covered(lost, root, ["."], False, False) if "all" in earlier.flags else set()
        elif earlier.kind == "stash" and earlier.verb == "push":
            stashed |= _covered(lost, root, earlier.targets, "untracked" in earlier.flags, "ignored" in earlier.flags)
        elif earlier.kind == "stash" and earlier.verb == "pop":
            stashed = set()
    if isinstance(effect, Git) and effect.verb != "worktree" and "index" not in effect.flags:
        saved |= staged  # `git clean` and `git checkout --` leave the index alone
    return [path for path in lost if path not in saved and path not in stashed]


def _covered(lost: dict[str, str], root: str, specs: list[str], untracked: bool, ignored: bool) -> set[str]:
    reasons = [MODIFIED, STAGED, *[UNTRACKED] * untracked, *[IGNORED] * ignored]
    return set(in_pathspecs([path for path, reason in lost.items() if reason in reasons], root, specs))


def in_pathspecs(paths: list[str], root: str, specs: list[str]) -> list[str]:
    plain = {root if spec in (".", ":/") else disk.join(root, spec) for spec in specs}
    wild = [spec for spec in specs if is_wild(spec)]
    return [
        path
        for path in paths
        if disk.within(path, root)
        and (
            not plain.isdisjoint([path, *folders_above(path, root)])
            or any(matches(spec, disk.relative(path, root)) for spec in wild)
        )
    ]


def in_reviewed_script(effect: Effect, effects: list[Effect], workspace: Workspace) -> bool:
    """Whether the command is in a script that is committed and unchanged. There, only definite findings count."""
    script = effect.site.script
    if any(isinstance(each, Write) and each.path == script and each.how != "mode" for each in effects):
        return False
    repository = workspace.repository(script) if script.startswith("/") and UNKNOWN not in script else None
    if not repository or not disk.kind(script):
        return False
    return is_committed(repository, script) or status(repository, "--ignored", "--", script) == []


def add_git_stakes(stakes: AtRisk, effect: Git, before: list[Git], workspace: Workspace) -> None:
    """What a discard or a reset puts at stake. An earlier commit does not count as saving it: that may fail."""
    from harness.workspace import history

    checkout = effect.checkout
    repository = checkout.repository if checkout else None
    if not checkout or not repository or checkout.root != repository.root or workspace.is_scratch(checkout.root):
        return
    targets = [target for target in effect.targets if UNKNOWN not in target]
    earlier = [each for each in before if each.checkout and each.checkout.root == checkout.root]
    lost: dict[str, str] = {}
    if effect.verb == "branch":
        stakes.refs += [
            (repository, "branch", name) for name in targets if history.own_commits(repository, name, targets)
        ]
    elif effect.verb == "reset":
        if checkout.branch and history.own_commits(repository, checkout.branch, [checkout.branch], *targets[:1]):
            stakes.refs.append((repository, "reset", checkout.branch))
    elif effect.verb == "stash":
        pushed = any(each.kind == "stash" and each.verb == "push" for each in earlier)
        every = history.stashes(repository)
        several = pushed or targets != effect.targets or any(each.verb in ("stash", "pop") for each in earlier)
        stakes.refs += [(repository, "stash", name) for name in (every if several else targets or every)]
        if pushed:  # what is dropped is still in the work tree
            lost = {path: why for path, why in only_copies(workspace, [checkout.root]).items() if why != IGNORED}
            stakes.staged.append((repository, ["."]))
    elif effect.verb in ("changes", "untracked", "worktree"):
        lost = discarded_files(effect, repository)
        if "index" in effect.flags:
            stakes.staged.append((repository, effect.targets))
            added = [spec for each in earlier if each.kind == "stage" for spec in each.targets]
            new = only_copies(workspace, [checkout.root]) if added else {}  # once added, a reset removes them
            lost.update(dict.fromkeys(_covered(new, checkout.root, added, True, False), UNTRACKED))
    for path in lost:
        if disk.kind(path) in (disk.FILE, disk.LINK):
            stakes.files.setdefault(path, effect)
