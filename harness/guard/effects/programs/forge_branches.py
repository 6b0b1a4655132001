"""The requests to GitHub, GitLab and Gitea that change a branch. On a protected one, each counts as a push."""

from __future__ import annotations

from harness.guard.effects.git_effects import Push
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.programs.git import checkout_of
from harness.guard.effects.programs.network import host_of
from harness.guard.effects.values import loaded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.workspace.repository import Checkout

OWN_PROJECT = ("{owner}/{repo}", ":owner/:repo", ":id", ":fullpath")  # gh and glab fill these in
UNTOLD = "on a branch that cannot be told and may be the default one"
REFS = ("git/refs/heads/", "branches/", "repository/branches/")


def judge_request(call: Invocation, method: str, url: str, body: str) -> None:
    """Judge a request that may write. With no `method`, one that has a body is a POST."""
    address, _, query = url.partition("?")
    project, route = _project_and_route(address)
    fields = f"{query}\n{loaded(body)}".strip()
    method = method or ("POST" if body else "GET")
    if not project or method not in ("POST", "PUT", "PATCH", "DELETE"):
        return
    push = _push_to(call, project)
    if _commits(route, method, address):
        _judge_commit(call, push, route, fields)
    elif route.startswith("branches/") and route.endswith("/rename"):
        push.branch = route[len("branches/") : -len("/rename")]
        if push.is_to_protected:
            call.act("hosted", f"rename the branch {push.branch} of {project}")
    elif route == "merges":
        _land(call, push, _field(fields, "base"))
    else:
        push.deletes, push.forces = method == "DELETE", _field(fields, "force") == "true"
        _land(call, push, _branch_in(route, method))


def judge_commit_mutation(call: Invocation, body: str) -> None:
    """Judge GitHub's `createCommitOnBranch`. Its branch is named in the query, or in a variable."""
    project, branch = [_argument(body, name) for name in ("repositoryNameWithOwner", "branchName")]
    if branch:
        _land(call, _push_to(call, project or "the repository"), branch.replace("refs/heads/", "", 1))
    else:
        call.act("hosted", f"commit to {project or 'a repository'}, {UNTOLD}")


def _commits(route: str, method: str, address: str) -> bool:
    """Whether the request makes a commit on the branch that its fields name."""
    names = route.split("/")
    if names[0] == "contents":  # Gitea makes a file by POST. GitHub has no such call, and `gh api -f ref=x` is one
        return method != "POST" or host_of(address) != "api.github.com"
    if names[:2] == ["repository", "commits"]:
        return len(names) == 2 or names[-1] in ("cherry_pick", "revert")
    return route == "diffpatch" or route.startswith(("repository/files/", "repository/submodules/"))


def _judge_commit(call: Invocation, push: Push, route: str, fields: str) -> None:
    is_gitlab = route.startswith("repository/")
    named = _field(fields, "new_branch") or _field(fields, "branch")
    if route.endswith(("/cherry_pick", "/revert")) and _field(fields, "dry_run") == "true":
        return
    if named:
        push.forces = is_gitlab and _field(fields, "force") == "true"
        _land(call, push, named)
    elif _may_hide_a_field(fields):
        call.act("hosted", f"commit to {push.remote}, {UNTOLD}")
    elif not is_gitlab:  # which refuses a commit that names no branch
        _land(call, push, push.branch)


def _land(call: Invocation, push: Push, branch: str) -> None:
    push.branch = branch
    if branch and push.is_to_protected:
        call.emit(push)


def _project_and_route(address: str) -> tuple[str, str]:
    """`owner/name` or GitLab's id, and the rest of the path."""
    if "/repos/" in address:
        parts = address.partition("/repos/")[2].split("/")
        length = 1 if parts[0] == UNKNOWN and parts[1:2] in (["contents"], ["git"], ["merges"], ["branches"]) else 2
    else:
        parts, length = address.partition("/projects/")[2].split("/"), 1
    project, route = "/".join(parts[:length]), "/".join(parts[length:])
    return project.replace("%2F", "/"), route.replace("%2F", "/").rstrip("/")


def _branch_in(route: str, method: str) -> str:
    """The branch that the request moves or deletes by its name; else empty."""
    starts = REFS if method == "DELETE" else REFS[:1]
    return next((route[len(start) :] for start in starts if route.startswith(start)), "")


def _push_to(call: Invocation, project: str) -> Push:
    """A push to the project's default branch. Only if a remote here leads to it is more known than the usual names."""
    checkout = checkout_of(call)
    remote = _remote_for(checkout, project)
    if not remote or not checkout or not checkout.repository:
        return Push(None, project, "main", False, False, False)
    return Push(checkout, remote, (checkout.repository.default_branches() or ["main"])[0], False, False, False)


def _remote_for(checkout: Checkout | None, project: str) -> str:
    repository = checkout.repository if checkout else None
    if not repository or not repository.has_met_a_remote():  # else it would pass for a first push
        return ""
    if project in OWN_PROJECT:
        return "origin"
    endings = tuple(f"{before}{project.lower()}{after}" for before in "/:" for after in ("", "/", ".git"))
    urls = {name: repository.setting(f"remote.{name}.url") for name in repository.remotes()}
    return next((name for name, url in urls.items() if url.lower().endswith(endings)), "")


def _field(fields: str, name: str) -> str:
    """The value of a field of a form or of JSON. Parts of the text may be unknown, so it cannot be parsed whole."""
    for pair in fields.replace("&", "\n").split("\n"):
        key, equals, value = pair.partition("=")
        if equals and key.rstrip(":") == name:
            return value
    for after in fields.split(f'"{name}"')[1:]:
        before, colon, value = after.partition(":")
        if colon and not before.strip():
            return value.partition(",")[0].partition("}")[0].strip().strip('"')
    return ""


def _argument(body: str, name: str) -> str:
    """The value of a GraphQL argument: `name: "x"`, `name: $variable`, or a field of the variables."""
    text = body.replace('\\"', '"')
    for after in text.split(name)[1:]:
        rest = after.lstrip('"] ')
        value = rest[1:].lstrip()
        if rest.startswith("="):  # gh's `input[branch][branchName]=x`
            return value.partition("\n")[0]
        if rest.startswith(":") and value.startswith('"'):
            return value[1:].partition('"')[0]
        if rest.startswith(":") and value.startswith("$"):
            return _field(body, value[1:].replace(",", " ").replace("}", " ").partition(" ")[0].partition("\n")[0])
    return ""


def _may_hide_a_field(fields: str) -> bool:
    """Whether more than a value is unknown."""
    return any(line.lstrip().startswith(UNKNOWN) for line in fields.split("\n"))
