"""The ignore rules as `git clean` will find them, after earlier commands of the call have changed them."""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import escape
from harness.guard.effects.git_effects import DiscardChanges, Stash
from harness.guard.effects.model import UNKNOWN, Delete, Write
from harness.guard.effects.programs.git_settings import setting
from harness.guard.effects.values import loaded
from harness.workspace.only_copy import in_pathspecs
from harness.workspace.repository import LIST_FILES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.model import Effect
    from harness.workspace.repository import Checkout, Repository

IGNORE_FILE = ".gitignore"
USERS_FILE = "core.excludesFile"  # names the ignore file that holds in all of the user's repositories
MAX_COMPARED = 20  # each costs a question to git. The deeper ones beyond are taken to stay as they are


def changed_rules(call: Invocation, checkout: Checkout, repository: Repository) -> list[str] | None:
    """All the patterns that will hold, from the root and weakest first; None if they are those on the disk."""
    root, effects = repository.root, call.shell.effects
    default = (repository.workspace.env.get("XDG_CONFIG_HOME") or "~/.config") + "/git/ignore"
    users_file = repository.workspace.expand(repository.setting(USERS_FILE) or default, root)
    general = [users_file, repository.common_dir + "/info/exclude"]
    nested = _ignore_files(call, repository)
    now = {path: disk.read_text(path) for path in [*general, *nested]}
    later = dict(now)
    for path in nested[:MAX_COMPARED]:
        later[path] = _after_switch(call, checkout, repository, path)
    for effect in effects:
        later = {path: _after_write(effect, path, text) for path, text in later.items()}
        later.update(_put_back_by(effect, repository, nested[:MAX_COMPARED]))
    other_file = repository.workspace.expand(setting(call, USERS_FILE, default), root)
    if other_file != users_file:
        later[users_file] = disk.read_text(other_file)
    if later == now:
        return None
    folders = {path: disk.relative(disk.parent(path), root) for path in nested}
    return [pattern for path, text in later.items() for pattern in _patterns(text, folders.get(path, "."))]


def _ignore_files(call: Invocation, repository: Repository) -> list[str]:
    """The work tree's ignore files, with those that the call writes. An outer one stands before those below it."""
    listing = (*LIST_FILES, f"--exclude=!{IGNORE_FILE}")
    paths = [disk.join(repository.root, name) for name in repository.names(*listing, "--", f":(glob)**/{IGNORE_FILE}")]
    paths += [path for path in call.files.written if disk.name(path) == IGNORE_FILE and UNKNOWN not in path]
    return sorted({path for path in paths if disk.below(path, repository.root)}, key=len)


def _after_switch(call: Invocation, checkout: Checkout, repository: Repository, path: str) -> str:
    """An ignore file's text on the branch that the call has switched to. Git carries local changes along."""
    text = disk.read_text(path)
    is_emptied = checkout.root in call.shell.git.emptied
    if not is_emptied and (checkout.revision in ("", "HEAD") or not repository.commit(checkout.revision)):
        return text
    if text != _stored(repository, "HEAD", path):
        return text
    return "" if is_emptied else _stored(repository, checkout.revision, path) or ""


def _stored(repository: Repository, revision: str, path: str) -> str | None:
    """A file's text in a revision, or with none in the index; None if it is not there."""
    blob = repository.line("rev-parse", "--verify", "-q", f"{revision}:{disk.relative(path, repository.root)}")
    return repository.stored_text(blob) if blob else None


def _after_write(effect: Effect, path: str, text: str) -> str:
    """An ignore file's text after one effect. An edit that cannot be followed may leave no rule."""
    if isinstance(effect, Delete) and disk.within(path, effect.path):
        return ""
    if not isinstance(effect, Write) or effect.path != path:
        return text
    if effect.how == "append":
        return text + loaded(effect.appended)
    return loaded(effect.content) if effect.how in ("replace", "edit") else text


def _put_back_by(effect: Effect, repository: Repository, paths: list[str]) -> dict[str, str]:
    """The new text of those ignore files that a stash or a discard puts back or takes away."""
    if not isinstance(effect, (Stash, DiscardChanges)) or not effect.checkout:
        return {}
    if effect.checkout.root != repository.root or (isinstance(effect, DiscardChanges) and not effect.in_work_tree):
        return {}
    texts = {}
    for path in in_pathspecs(paths, repository.root, effect.pathspecs):
        text = _put_back(effect, effect.checkout, repository, path)
        texts.update({} if text is None else {path: text})
    return texts


def _put_back(effect: Stash | DiscardChanges, checkout: Checkout, repository: Repository, path: str) -> str | None:
    """The text that one ignore file is left with; None if the command leaves the file alone."""
    head = checkout.revision or "HEAD"
    if isinstance(effect, Stash):
        revision, takes_untracked = head, effect.takes_untracked
    else:
        revision, takes_untracked = effect.source or (head if effect.in_index else ""), False
    if revision and not repository.commit(revision):  # it may come with a fetch
        revision = "HEAD"
    text = _stored(repository, revision, path)
    if text is not None:
        return text
    is_taken = _stored(repository, "", path) is not None or (takes_untracked and repository.unignored([path]))
    return "" if is_taken else None


def _patterns(text: str, folder: str) -> list[str]:
    """The patterns of an ignore file in `folder`, as they have to be spelled at the root."""
    lines = [line.rstrip() for line in text.splitlines() if line.strip() and line[0] != "#" and UNKNOWN not in line]
    return lines if folder == "." else [_from_the_root(line, folder) for line in lines]


def _from_the_root(line: str, folder: str) -> str:
    negation, pattern = ("!", line[1:]) if line.startswith("!") else ("", line)
    is_anchored = "/" in pattern.rstrip("/")
    return f"{negation}/{escape(folder)}/{pattern.lstrip('/') if is_anchored else '**/' + pattern}"
