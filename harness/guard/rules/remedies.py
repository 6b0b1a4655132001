"""The commands that a stop offers, spelled so that they fit the allow rules that the installer adds.

Those rules match a command's first words. `git -C DIR switch` and `cd DIR && …` would each cost a permission prompt.
"""

from __future__ import annotations

from harness.base import disk
from harness.text import shell_quotes
from harness.text.counts import first_free
from harness.workspace.branches import HEADS, prefix_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.workspace import Workspace
    from harness.workspace.repository import Checkout

SMALL_TASK = '"small change"'


def is_here(root: str, workspace: Workspace) -> bool:
    """Whether the agent's shell is in the work tree at `root`."""
    repository = workspace.repository(workspace.real(workspace.cwd))
    return repository is not None and repository.root == root


def git_at(root: str, workspace: Workspace) -> str:
    """How to start a git command for the work tree at `root`."""
    return "git" if is_here(root, workspace) else f"git -C {workspace.quote(root)}"


def branch_off(checkout: Checkout, name: str, workspace: Workspace) -> str:
    """The command that goes to a new branch, named after the file `name`."""
    return f"{git_at(checkout.root, workspace)} switch -c {new_branch(checkout, name)}"


def mark_small_task(checkout: Checkout, workspace: Workspace, branch: str = "") -> str:
    """The command that marks the checkout's branch as a small task; or makes `branch`, and marks that."""
    words = [workspace.agents_cli, "bounded"]
    if not is_here(checkout.root, workspace):
        words += ["-C", workspace.quote(checkout.root)]
    if branch:
        words += ["--branch", branch]
    return " ".join([*words, SMALL_TASK])


def new_branch(checkout: Checkout, name: str) -> str:
    """A name that no branch has yet, made from that of the file `name`."""
    stem = disk.name(name.rstrip("/")).lstrip(".").partition(".")[0].lower()
    topic = "".join([sign for sign in stem if sign.isascii() and (sign.isalnum() or sign in "-_")]) or "changes"
    repository = checkout.repository
    if not repository:
        return f"fix/{topic}"
    return first_free(prefix_for(repository, "fix") + topic, lambda branch: repository.has_ref(HEADS + branch))


def push_branch(root: str, remote: str, branch: str, workspace: Workspace) -> str:
    """The command that pushes a branch under its own name, whatever its upstream is."""
    ref = as_refspec(branch)
    return f"{git_at(root, workspace)} push -u {shell_quotes.join([remote, f'{ref}:{ref}'])}"


def as_refspec(branch: str) -> str:
    """The branch as a word for git, which reads a leading dash as an option, and a leading plus as "force"."""
    return f"refs/heads/{branch}" if branch.startswith(("-", "+")) else branch
