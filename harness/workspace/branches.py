"""A repository's branches, and among them the bases: those that work starts from and lands on."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace.repository import Repository

HEADS, REMOTES = "refs/heads/", "refs/remotes/"
USUAL_REMOTES = ("origin", "upstream")


def tips(repository: Repository) -> dict[str, str]:
    """The commit of each local and remote branch, by its ref. A remote's HEAD is no branch."""
    return {ref: commit for ref, commit, target in _listed(repository) if not target}


def _listed(repository: Repository) -> list[list[str]]:
    text = repository.git("for-each-ref", "--format=%(refname) %(objectname) %(symref)", HEADS, REMOTES) or ""
    return [line.split(" ") for line in text.split("\n") if line]


def split(repository: Repository, ref: str) -> tuple[str, str]:
    """The remote, empty for a local branch, and the branch's name. Either may hold slashes."""
    if ref.startswith(HEADS):
        return "", ref[len(HEADS) :]
    rest = ref[len(REMOTES) :]
    known = [name for name in repository.remotes() if rest.startswith(name + "/")] if rest.count("/") > 1 else []
    remote = max(known, key=len, default=rest.partition("/")[0])
    return remote, rest[len(remote) + 1 :]


def bases(repository: Repository) -> list[str]:
    """The refs of the protected branches. The default branch comes first, and of each branch the local copy."""
    places = {ref: split(repository, ref) for ref in tips(repository)}
    remotes = ["", *USUAL_REMOTES, *sorted({remote for remote, _ in places.values()})]
    named_by_remotes = [places[target] for _, _, target in _listed(repository) if places.get(target, [""])[0]]
    names = [name for _, name in sorted(named_by_remotes, key=lambda place: remotes.index(place[0]))]
    names += repository.protected_branches()

    def rank(ref: str) -> tuple[int, str, int]:
        remote, name = places[ref]
        return names.index(name) if name in names else len(names), name, remotes.index(remote)

    return sorted((ref for ref, (_, name) in places.items() if name in names or repository.protects(name)), key=rank)


def prefix_for(repository: Repository, kind: str) -> str:
    """How the name of a new branch starts, such as `fix/`. Git cannot have both `fix` and `fix/x`."""
    return kind + ("-" if repository.has_ref(HEADS + kind) else "/")


def reflogs(repository: Repository, refs: set[str]) -> dict[str, list[str]]:
    """What moved each branch, the latest first."""
    moves: dict[str, list[str]] = {}
    options = ("--walk-reflogs", "--stdin", "--no-show-signature", "-z", "--format=%gD %gs")
    for entry in repository.names("log", *options, stdin="\n".join(sorted(refs)) + "\n") if refs else ():
        selector, _, move = entry.partition(" ")
        moves.setdefault(selector.rpartition("@{")[0], []).append(move)
    return moves


def trunk(repository: Repository) -> str:
    """The default branch: the remote's copy, unless the local one has all of that. Empty if there is none."""
    found = bases(repository)
    copies = [ref for ref in found if split(repository, ref)[1] == split(repository, found[0])[1]]
    if len(copies) > 1 and copies[0].startswith(HEADS):
        local, remote = (tips(repository)[ref] for ref in copies[:2])
        if local != remote and repository.git("merge-base", "--is-ancestor", remote, local) is None:
            return copies[1]
    return copies[0] if copies else ""


def fork_point(repository: Repository, base: str = "") -> str:
    """The commit at which HEAD left `base`, or else the closest of the bases. Empty if it left none."""
    others = [base] if base else bases(repository)
    return repository.line("merge-base", "HEAD", *others) if others else ""
