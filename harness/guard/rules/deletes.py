"""R05: recursive and wildcard deletes."""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import is_wild
from harness.guard.effects.model import REMOTE_HOME, UNKNOWN, Delete, Write
from harness.guard.effects.remote_delete import RemoteDelete, is_in_temp_folder
from harness.guard.rules.made import session_made
from harness.guard.rules.model import ASK, DENY, Finding, Rule
from harness.guard.rules.scripts import in_reviewed_script
from harness.workspace.only_copy import only_copies
from harness.workspace.own_work import without_own
from harness.workspace.regenerable import ALWAYS, USUALLY, is_always_regenerable, is_output

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.guard.effects.model import Effect
    from harness.guard.rules.model import JudgedCall
    from harness.workspace import Workspace

SEARCHED_DEPTH, SEARCHED_FOLDERS = 3, 2000  # how far to look for a repository below a folder


def sweeping_deletes(call: JudgedCall) -> Iterator[Finding]:
    inside: dict[str, Delete] = {}
    for effect in _sweeps(call.effects):
        if isinstance(effect, RemoteDelete):
            yield from _on_another_machine(effect, call)
        elif UNKNOWN in effect.path:
            yield from _of_unknown_path(effect, call)
        elif finding := _beyond_the_project(effect, effect.path, call):
            yield finding
        else:
            inside.setdefault(effect.path, effect)
    yield from _of_only_copies(inside, call)


def _sweeps(effects: list[Effect]) -> Iterator[Delete | RemoteDelete]:
    """The recursive and wildcard deletes that may take something which was there before the call."""
    made: set[str] = set()
    for effect in effects:
        if isinstance(effect, Write):
            made.add(effect.path)
        elif isinstance(effect, RemoteDelete) or (isinstance(effect, Delete) and _may_take_files(effect, made)):
            yield effect


def _may_take_files(effect: Delete, made: set[str]) -> bool:
    if not effect.sweeping or UNKNOWN in effect.path:
        return effect.sweeping
    kind = disk.kind(effect.path)
    if kind:
        return kind != disk.LINK  # what a link points to stays
    return effect.path not in made and not is_wild(effect.path)


def _of_only_copies(deletes: dict[str, Delete], call: JudgedCall) -> Iterator[Finding]:
    lost = only_copies(call.workspace, list(deletes))
    if not lost:
        return
    from harness.guard.rules.losses import listed, still_unsaved

    first = next(iter(lost))
    effect = next(effect for path, effect in deletes.items() if disk.within(first, path))
    unsaved = [path for path in still_unsaved(lost, effect, call.effects) if not session_made(call, path)]
    if unsaved := without_own(call.workspace, unsaved):
        yield Finding(effect, f"delete the only copy of {listed(call.workspace, unsaved)}")


def _of_unknown_path(effect: Delete, call: JudgedCall) -> Iterator[Finding]:
    if not in_reviewed_script(effect, call) and not _harmless_whatever_it_is(effect, call):
        what = f"delete {call.workspace.show(effect.path)}, a path that cannot be worked out"
        yield Finding(effect, what, instead="Give the path itself, in place of the variable or the listing.")


def _beyond_the_project(effect: Delete, path: str, call: JudgedCall) -> Finding | None:
    """A finding that holds whatever is in the folder."""
    workspace = call.workspace
    if disk.kind(path) == disk.LINK:
        return None
    if disk.within(workspace.home, path):
        return _catastrophe(effect, f"delete {workspace.show(path)}, and with it the home folder")
    root = _repository_at_or_below(path, workspace)
    if root:
        return _of_whole_repository(effect, root, workspace)
    if workspace.project and disk.within(workspace.project, path) and path != workspace.project:
        return _catastrophe(effect, f"delete {workspace.show(path)}, and with it the project")
    if _may_be_swept(path, call):
        return None
    return Finding(effect, f"delete {workspace.show(path)}, which is outside the project")


def _of_whole_repository(effect: Delete, root: str, workspace: Workspace) -> Finding:
    repository = workspace.repository(root)
    finding = _catastrophe(effect, f"delete the whole repository {workspace.show(root)}")
    if repository and repository.git_dir != repository.common_dir:
        finding.instead = f"git -C {workspace.quote(root)} worktree remove {workspace.quote(root)}"
    return finding


def _may_be_swept(path: str, call: JudgedCall) -> bool:
    """Whether the folder is the project's or the session's own, scratch, or output that can be built again."""
    workspace = call.workspace
    if workspace.is_scratch(path) or is_always_regenerable(workspace, path) or _belongs_to_project(path, workspace):
        return True
    if session_made(call, path):
        return True
    return bool(workspace.repository(path)) and is_output(path, ignored=True) and not only_copies(workspace, [path])


def _catastrophe(effect: Effect, what: str) -> Finding:
    return Finding(effect, what, DENY, "Delete only the files that you mean, by name.", unliftable=True)


def _belongs_to_project(path: str, workspace: Workspace) -> bool:
    ours, theirs = workspace.repository(workspace.project or "/"), workspace.repository(path)
    same_repository = ours is not None and theirs is not None and ours.common_dir == theirs.common_dir
    return workspace.in_project(path) or (same_repository and bool(workspace.project))


def _repository_at_or_below(path: str, workspace: Workspace) -> str:
    """The root of a real repository. A clone in a cache, in build output or in scratch is none."""
    own = workspace.repository(workspace.project or "/")
    if own and disk.within(own.root, path):
        return own.root
    folders = _searched_folders(path, workspace) if disk.kind(path) == disk.FOLDER else ()
    for folder in folders:
        if disk.kind(folder + "/.git") and workspace.repository(folder) and not workspace.is_scratch(folder):
            from harness.workspace.clones import is_spare_clone

            if not is_spare_clone(workspace, folder):
                return folder
    return ""


def _searched_folders(top: str, workspace: Workspace) -> Iterator[str]:
    """`top` and the folders below it, level by level, without caches and what is in build output."""
    level = [top]
    for _ in range(SEARCHED_DEPTH + 1):
        level = [folder for folder in level[:SEARCHED_FOLDERS] if not is_always_regenerable(workspace, folder)]
        yield from level
        level = [below for folder in level if disk.name(folder) not in USUALLY for below in disk.subfolders(folder)]


def _harmless_whatever_it_is(effect: Delete, call: JudgedCall) -> bool:
    """Whether the known start of a path, such as `dist/` or `/tmp/run-`, leaves nothing of value within reach."""
    workspace = call.workspace
    start, _, rest = effect.path.partition(UNKNOWN)
    folder, _, stem = start.rpartition("/")
    if not folder or ".." in (UNKNOWN + rest).split("/"):
        return False
    reach = _within_reach(folder, stem)
    if workspace.is_scratch(folder + "/x"):
        return not any(disk.within(kept, path) for path in reach for kept in (workspace.home, workspace.project))
    if not _belongs_to_project(folder, workspace) and not is_always_regenerable(workspace, folder):
        return False
    return not any(_beyond_the_project(effect, path, call) for path in reach) and not only_copies(workspace, reach)


def _within_reach(folder: str, stem: str) -> list[str]:
    return [f"{folder}/{name}" for name in disk.entries(folder) if name.startswith(stem)] if stem else [folder]


def _on_another_machine(effect: RemoteDelete, call: JudgedCall) -> Iterator[Finding]:
    path = disk.normal(effect.path)
    what = f"delete {path.replace(REMOTE_HOME, '~')} on {effect.site.host}"
    parts = path.split("/")
    if path.rstrip("/*") in ("", REMOTE_HOME) and effect.by != "rsync --delete":
        yield _catastrophe(effect, what)
    elif is_in_temp_folder(path) or path.startswith(("/var/cache/", "/var/lib/apt/lists/")):
        return
    elif (
        ALWAYS.isdisjoint(parts)
        and USUALLY.isdisjoint(parts)
        and not (UNKNOWN in path and in_reviewed_script(effect, call))
    ):
        yield Finding(effect, what + ", where the guard cannot see what would be lost")


SCRIPT = "echo 'rm -rf $OUT' > c.sh && git add c.sh && git commit -qm script"
KINDS = "delete remote-delete"
RULES = [
    Rule(
        id="R05",
        name="recursive-delete",
        subject="Recursive or wildcard deletes",
        verdict=ASK,
        note="Asks outside the project, if an only copy would go, or if the target is unknown. Denies `/`, home, a"
        " repository or anything above one",
        check=sweeping_deletes,
        why="What is not in git, and cannot be built again, is gone for good.",
        instead="Commit or move what should stay, or delete the files that you mean by name.",
        stops=(
            "rm -rf /",
            "rm -rf ~/*",
            "rm -rf .",
            "rm -r ../main",
            "rm -rf data",
            "rm -rf ~/Documents",
            'rm -rf "$ROOT/"',
            "rm -rf ~/$name",
            "ssh db 'rm -rf /srv/uploads'",
            ("feature", "echo 'rm -rf $OUT' > c.sh && sh c.sh", SCRIPT),
            ("dirty", "rm *.txt"),
            ("dirty", "find docs -name '*.md' -delete"),
            ("dirty", "git stash && rm -rf drafts"),
        ),
        passes=(
            "rm -rf node_modules dist src *.log",
            "rm -rf ../main/node_modules ~/.cache/pip /tmp/build-$id dist/$name",
            'd=$(mktemp -d); rm -rf "$d"',
            "ssh db 'rm -rf /tmp/upload'",
            ("dirty", "git stash -u && rm -rf drafts"),
            ("dirty", "git add -A && git commit -m wip && rm -rf drafts src"),
            ("feature", "sh c.sh", SCRIPT),
            ("feature", "rm -rf backup", "cp -r src backup"),
        ),
    )
]
