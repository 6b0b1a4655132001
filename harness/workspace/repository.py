"""A git repository. HEAD and refs are read from their files; git itself is asked only when a verdict hangs on it."""

from __future__ import annotations

from harness import UserError
from harness.base import disk
from harness.workspace import Inquiry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace import Workspace

LIST_FILES = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
PROTECTED = ("main", "master")
UNKNOWN_BRANCH = "\0"
# By the file in git's folder that tells of each.
OPERATIONS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}
TAKE_ANY_CASE = ("status", "diff", "log", "ls-files")  # the git commands that know --icase-pathspecs


class Checkout:
    """A work tree and its branch, now or after earlier commands of the same call.

    `branch` is empty for a detached HEAD. `revision` names its commit for git; it is empty before the first commit.
    `repository` is None for one that the call itself makes.
    """

    __slots__ = ("root", "branch", "revision", "repository", "previous")

    def __init__(
        self, root: str, branch: str, revision: str, repository: Repository | None, previous: str = ""
    ) -> None:
        self.root = root
        self.branch = repository.stored_branch(branch) if repository else branch
        self.revision = revision
        self.repository = repository
        self.previous = previous

    @property
    def is_current(self) -> bool:
        """Whether this is what the disk has now."""
        return self.repository is not None and self.repository.checkout() is self

    @property
    def is_protected(self) -> bool:
        if not self.revision:
            return False
        if not self.branch:  # jj keeps HEAD detached, and every edit is part of a change of its own
            return disk.kind(self.root + "/.jj/working_copy") != disk.FOLDER
        return self.repository.protects(self.branch) if self.repository else self.branch in PROTECTED

    def unignored(self, paths: list[str]) -> list[str]:
        """As `Repository.unignored`, also for a worktree that is yet to be added."""
        if not self.repository:
            return paths
        twins = {self.repository.root + path[len(self.root) :]: path for path in paths}
        return [twins[twin] for twin in self.repository.unignored(list(twins))]


def branch_name(ref: str) -> str:
    """`ref` without a leading `refs/heads/`."""
    return ref[len("refs/heads/") :] if ref.startswith("refs/heads/") else ref


def setting_key(key: str) -> str:
    """A config key as git lists it. Only in the middle part, such as a branch's name, does case count."""
    parts = key.split(".")
    parts[0], parts[-1] = parts[0].lower(), parts[-1].lower()
    return ".".join(parts)


def open_repository(workspace: Workspace, root: str, git_dir: str = "") -> Repository | None:
    """The repository of the work tree at `root`. Its own files are in `git_dir`, if not where `.git` says."""
    git_dir = git_dir or workspace.stored(disk.join(root, ".git"))
    pointer = disk.read_text(git_dir, 4096)
    if pointer.startswith("gitdir:"):  # a linked worktree or a submodule
        git_dir = workspace.real(disk.join(disk.parent(git_dir), pointer[7:].strip()))
    head = disk.read_text(git_dir + "/HEAD", 4096).strip()
    return Repository(workspace, root, git_dir, head) if head else None


def assumed_repository(workspace: Workspace, root: str, branch: str) -> Repository:
    """The repository at `root` as if `branch` were checked out. One that is gone borrows from the one around it."""
    today = workspace.repository(root)
    repository = Repository(workspace, root, today.git_dir if today else root + "/.git", "")
    repository._reftable = bool(today and today._reftable)
    is_todays = today is not None and today.root == root and today.checkout().branch == branch
    ref = f"refs/heads/{branch}"
    repository._checkout = Checkout(
        root, branch, ref if not is_todays and repository.has_ref(ref) else "HEAD", repository
    )
    return repository


class Repository:
    def __init__(self, workspace: Workspace, root: str, git_dir: str, head: str) -> None:
        self.workspace = workspace
        self.root = root
        self.git_dir = git_dir
        common = disk.read_text(git_dir + "/commondir").strip()
        self.common_dir = workspace.real(disk.join(git_dir, common)) if common else git_dir
        self.ignores_case = workspace.ignores_case(root)
        self._head = head
        self._reftable = head == "ref: refs/heads/.invalid"  # its refs are in no file that we can read
        self._checkout: Checkout | None = None
        self._default_branches: list[str] | None = None
        self._answers = workspace.git_answers(root)
        self._waits = False
        self.location: tuple[str, ...] = ()  # the options that lead git here, where the folder alone does not

    def waiting(self) -> Repository:
        """The same repository, for a command: git gets as long as it needs, and a failure to answer is a UserError."""
        twin = Repository(self.workspace, self.root, self.git_dir, self._head)
        twin._waits, twin._answers = True, {}
        return twin

    def git(self, *args: str, stdin: str = "") -> str | None:
        """What a read-only git command prints; None if it says no. So too with no answer, which is a blind spot."""
        key = (stdin, *self.location, *args)
        if key not in self._answers:
            from harness.workspace.git import ask_git

            # The index keeps `src/` after the folder has been renamed to `Src/`.
            options = ("--icase-pathspecs",) if self.ignores_case and args[0] in TAKE_ANY_CASE else ()
            self._answers[key] = ask_git(
                self.workspace, self.root, (*self.location, *options, *args), stdin, self._waits
            )
        answer = self._answers[key]
        if answer.failure and self._waits:
            raise UserError(f"{answer.failure}.")
        if answer.failure:
            self.workspace.blind_spots.append(answer.failure)
        return answer.output

    def line(self, *args: str) -> str:
        return (self.git(*args) or "").strip()

    def names(self, *args: str, stdin: str = "") -> list[str]:
        """The output of a git command that was given `-z`."""
        return [name for name in (self.git(*args, stdin=stdin) or "").split("\0") if name]

    def files(self, *pathspecs: str) -> list[str]:
        """The names of the files that are tracked, or new and not ignored."""
        return self.names(*LIST_FILES, "--", *pathspecs)

    def stored_text(self, blob: str) -> str | None:
        """The content of a blob, given by its id or as `REVISION:NAME`; None if there is none."""
        return self.git("cat-file", "blob", blob)

    def blob_ids(self, files: list[str]) -> dict[str, str]:
        from harness.workspace.git import hash_files

        return hash_files(self.git, files)

    def checkout(self) -> Checkout:
        if self._checkout is None or self._checkout.branch == UNKNOWN_BRANCH:  # each asker meets the blind spot
            inquiry = Inquiry(self.workspace)
            branch = self._branch()
            unborn = branch and not self.has_ref(f"refs/heads/{branch}")
            if inquiry.blind_spot:
                branch, unborn = UNKNOWN_BRANCH, False
            self._checkout = self._checkout or Checkout(self.root, branch, "" if unborn else "HEAD", self)
            if not branch:
                self._checkout.branch = self._branch_behind_detached_head()
        return self._checkout

    def _branch(self) -> str:
        ref = self.line("symbolic-ref", "-q", "HEAD") if self._reftable else self._head
        return ref.partition("refs/heads/")[2]

    def stored_branch(self, name: str) -> str:
        """A branch is a file, so where the disk ignores case, `Main` is `main`."""
        folder = self.common_dir + "/refs/heads/"
        if self.ignores_case and disk.kind(folder + name) == disk.FILE:
            return disk.relative(self.workspace.stored(folder + name), self.workspace.stored(folder))
        return name

    def _branch_behind_detached_head(self) -> str:
        for state in ("rebase-merge", "rebase-apply"):
            rebased = disk.read_text(f"{self.git_dir}/{state}/head-name").strip()
            if rebased:
                return rebased.partition("refs/heads/")[2]
        outer = self.workspace.repository(disk.parent(self.root))
        if outer and disk.relative(self.root, outer.root) in outer.submodules():
            return outer.checkout().branch
        return ""

    def switched_at(self) -> int:
        """When this work tree last changed its branch, in nanoseconds."""
        if not self._reftable:
            return disk.modified(self.git_dir + "/HEAD")
        latest = self.line("reflog", "-1", "--date=unix", "--format=%gd", "--grep-reflog=^checkout: ", "HEAD")
        return int(latest.partition("{")[2].rstrip("}") or 0) * 10**9

    def submodules(self) -> list[str]:
        pairs = (line.partition("=") for line in disk.read_text(self.root + "/.gitmodules").splitlines())
        return [value.strip().strip('"') for key, _, value in pairs if key.strip() == "path"]

    def has_ref(self, ref: str) -> bool:
        if self._reftable:
            return self.git("show-ref", "--verify", "-q", ref) is not None
        return disk.kind(f"{self.common_dir}/{ref}") == disk.FILE or bool(self._packed_id(ref))

    def _packed_id(self, ref: str) -> str:
        packed = disk.read_bytes(self.common_dir + "/packed-refs", 1 << 28)
        end = packed.find(f" {ref}\n".encode("utf-8", "surrogateescape"))
        return packed[packed.rfind(b"\n", 0, end) + 1 : end].decode("ascii", "replace") if end > 0 else ""

    def head_id(self) -> str:
        """HEAD's commit, if git's files give it outright; else empty."""
        found = self._head
        if found.startswith("ref: "):
            found = disk.read_text(f"{self.common_dir}/{found[5:]}").strip() or self._packed_id(found[5:])
        return "" if found.strip("0123456789abcdef") else found

    def local_branches(self) -> list[str]:
        return self.line("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").splitlines()

    def remotes(self) -> list[str]:
        return self.line("remote").split()

    def usual_remote(self) -> str:
        """`origin`, or else the first remote; empty if there is none."""
        remotes = self.remotes()
        return "origin" if "origin" in remotes else "".join(remotes[:1])

    def settings(self) -> dict[str, list[str]]:
        """The values that git's config files give each key, weakest first. The keys are as `setting_key` has them."""
        settings: dict[str, list[str]] = {}
        for entry in self.names("config", "-z", "--list"):
            key, has_value, value = entry.partition("\n")
            settings.setdefault(key, []).append(value if has_value else "true")
        return settings

    def setting(self, key: str) -> str:
        return self.settings().get(setting_key(key), [""])[-1]

    @property
    def is_bare(self) -> bool:
        """Whether it has no work tree, like the folder that holds a bare clone and its worktrees."""
        return self.git_dir == self.common_dir and not self.location[1:] and self._was_made_bare()

    def _was_made_bare(self) -> bool:
        return "bare=true" in disk.read_text(self.common_dir + "/config").replace(" ", "").split()

    def has_met_a_remote(self) -> bool:
        """Whether it was ever cloned, fetched or pushed. Git leaves these folders behind when their refs go."""
        common = self.common_dir
        if any(disk.kind(f"{common}/{name}") for name in ("refs/remotes", "logs/refs/remotes", "shallow")):
            return True
        if not disk.kind(common):  # a replay assumes it; few pushes are a repository's first
            return True
        if self._was_made_bare() or disk.size(self.git_dir + "/FETCH_HEAD") or disk.size(common + "/FETCH_HEAD"):
            return True
        if "\tclone: from " in disk.read_text(common + "/logs/HEAD", 4096):
            return True
        return bool(self.line("for-each-ref", "--count=1", "refs/remotes"))

    def default_branches(self) -> list[str]:
        """The branch that each remote's HEAD names."""
        if self._default_branches is None:
            if self._reftable:
                refs = self.line("for-each-ref", "--format=%(symref)", "refs/remotes/*/HEAD").split()
            else:
                folder = self.common_dir + "/refs/remotes"
                refs = [disk.read_text(f"{folder}/{remote}/HEAD").strip() for remote in disk.entries(folder)]
            self._default_branches = [ref.split("/", 3)[3] for ref in refs if ref.count("/") >= 3]
        return self._default_branches

    def protected_branches(self) -> list[str]:
        """Those known by name. The config may protect more by a pattern."""
        named = self.configured_branches()
        if named:
            from harness.base.patterns import is_wild

            named = [name for name in named if not is_wild(name)]
        return [*PROTECTED, *self.default_branches(), *named]

    def configured_branches(self) -> list[str]:
        return self.workspace.config(self.root).strings("guard.protected_branches")

    def protects(self, branch: str) -> bool:
        spelled = disk.folded if self.ignores_case else str
        if spelled(branch) in map(spelled, self.protected_branches()):
            return True
        if not self.configured_branches():
            return False
        from harness.base.patterns import matches

        return any(matches(spelled(pattern), spelled(branch)) for pattern in self.configured_branches())

    def in_progress(self, *states: str) -> bool:
        """Whether git's folder holds one of these state files, such as MERGE_HEAD or BISECT_LOG."""
        return any(disk.kind(f"{self.git_dir}/{state}") for state in states)

    def unfinished_operation(self) -> str:
        """The merge, rebase or the like that is under way in this work tree, by git's word for it; else empty."""
        return next((operation for state, operation in OPERATIONS.items() if self.in_progress(state)), "")

    def commit(self, revision: str) -> str:
        """The commit id that `revision` names; empty if none."""
        if "\0" in revision or revision.startswith("-"):
            return ""
        return self.line("rev-parse", "--verify", "-q", revision + "^{commit}")

    def unignored(self, paths: list[str]) -> list[str]:
        """Those of `paths` that belong to the work tree: tracked, or not ignored. A folder may end in a slash."""
        names = {path: disk.relative(path, self.root).replace("\0", "X") for path in paths}
        if self.root == self.workspace.home:  # a dotfiles repository owns only what it tracks
            tracked = set(self.names("ls-files", "-z"))
            return [path for path, name in names.items() if name in tracked]
        from harness.workspace.committed import are_surely_tracked

        if paths and are_surely_tracked(self, paths) and not self.is_bare:
            return paths
        ignored = self._ignored([f"./{name}" for name in names.values()])
        return [path for path, name in names.items() if f"./{name}" not in ignored]

    def _ignored(self, names: list[str]) -> set[str]:
        answer = self.git("check-ignore", "-z", "--stdin", stdin="".join([name + "\0" for name in names]))
        return set(names if answer is None and self.is_bare else (answer or "").split("\0"))
