"""After a push or a new pull request, a detached process follows CI and leaves a note if it fails."""

from __future__ import annotations

import posix
import time

from harness import LimitError, UserError
from harness.base import quickjson
from harness.base.background import detach
from harness.base.store import Store
from harness.guard.effects import command_effects
from harness.guard.effects.model import UNKNOWN, Effect, Git, Run
from harness.guard.effects.options import Options
from harness.hooks.lifecycle import ci_notes, tell_ci, watch_ci
from harness.text.private_parts import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event
    from harness.workspace import Workspace, forge

PAUSES = (0, 5, 10, 15, 30, 30, 30, *[60] * 28)  # seconds before each poll
MAX_SECONDS = 1800
MAX_EMPTY_POLLS = 7  # with no run or no answer for so long, there is no CI to follow
MAX_BRANCHES = 3


def after_command(event: Event, command: str) -> None:
    workspace = event.workspace
    if workspace.config().is_off("hooks.ci_status", "state.persist"):
        return
    try:
        effects = command_effects(command, workspace)
    except LimitError:
        return
    targets = dict.fromkeys(filter(None, [_target(workspace, effect) for effect in effects]))
    for root, remote, branch in list(targets)[:MAX_BRANCHES]:
        request = {"cwd": root, "session_id": event.text("session_id"), "remote": remote, "branch": branch}
        if _may_be_hosted(workspace, root, remote):
            detach("ci-watch", workspace.env, quickjson.dumps(request).encode())


def watch(event: Event) -> None:
    """In the detached process. A session follows each commit once."""
    from harness.workspace.forge import ForgeError, forge_of

    repository = event.workspace.repository(event.workspace.cwd)
    remote, branch = event.text("remote"), event.text("branch")
    if not repository or not branch:
        return
    commit = repository.commit(f"refs/remotes/{remote or 'origin'}/{branch}") or repository.commit(branch)
    host = forge_of(repository, remote)
    if not commit or not host or not host.is_logged_in():
        return
    store, folder = Store(event.workspace.home), ci_notes(event)
    claim = posix.open(f"{store.folder(folder)}/{commit}.lock", posix.O_RDWR | posix.O_CREAT, 0o600)
    try:
        try:
            posix.lockf(claim, posix.F_TLOCK, 0)
        except OSError:  # a push and its pull request name the same commit
            return
        deadline, empty = time.monotonic() + MAX_SECONDS, 0
        for pause in () if posix.read(claim, 1) else PAUSES:
            if empty >= MAX_EMPTY_POLLS or time.monotonic() + pause > deadline:
                return
            time.sleep(pause)
            try:
                runs = host.runs(commit)
            except ForgeError:
                runs = []
            states = {run.state for run in runs}
            if "failed" in states:
                store.write(f"{folder}/{commit}.txt", _report(branch, commit, runs).encode("utf-8", "replace"))
                posix.write(claim, b"told\n")
                return
            if runs and "pending" not in states and pause:  # at first, other workflows may not be listed yet
                return
            empty = 0 if runs else empty + 1
    finally:
        posix.close(claim)


def by_hand(event: Event) -> None:
    """`harness hook ci-status`. With a tool call it does what follows one; with none it asks once about HEAD."""
    from harness.workspace.forge import forge_of

    tell_ci(event)
    if event.text("tool_name"):
        watch_ci(event)
        return
    repository = event.workspace.repository(event.workspace.current_root)
    host = forge_of(repository) if repository else None
    if not repository or not host:
        event.warnings.append("harness: no remote here is on GitHub, or on a server that gh or tea is logged in to.")
        return
    commit = repository.commit("HEAD")
    try:
        event.tell(_report(repository.checkout().branch or "HEAD", commit, host.runs(commit)))
    except UserError as error:
        event.warnings.append(f"harness: {error}")


def _target(workspace: Workspace, effect: Effect) -> tuple[str, str, str] | None:
    """The work tree, remote and branch that this effect sends to CI."""
    if isinstance(effect, Git) and effect.kind == "push" and "delete" not in effect.flags:
        checkout, (remote, branch) = effect.checkout, effect.targets
    elif isinstance(effect, Run) and effect.program in ("gh", "tea"):
        options = Options(effect.args, "-R --repo -H --head -t --title -b --body -B --base -l --login")
        noun, verb = [*options.operands, "", ""][:2]
        opens = noun in ("pr", "pull", "pulls") and verb in ("create", "new", "c")
        if not opens or options.has("--dry-run -h --help") or not effect.site.cwd.startswith("/"):
            return None
        checkout = workspace.checkout(workspace.real(effect.site.cwd), effect.site.switched)
        remote, branch = "", options.value("-H --head").rpartition(":")[2] or (checkout.branch if checkout else "")
    else:
        return None
    if not checkout or effect.site.host or not branch or "*" in branch:
        return None
    return checkout.root, "" if UNKNOWN in remote else remote, checkout.branch if UNKNOWN in branch else branch


def _may_be_hosted(workspace: Workspace, root: str, remote: str) -> bool:
    """A push to a folder starts no process."""
    repository = workspace.repository(root)
    return repository is not None and ":" in remote + (repository.git("remote", "-v") or "")


def _report(branch: str, commit: str, runs: list[forge.Run]) -> str:
    failed = [run for run in runs if run.state == "failed"]
    subject = f"{one_line(branch)} at {commit[:7]}"
    lines = [f"- {one_line(run.name, 80)}: {run.state} {one_line(run.url)}" for run in (failed or runs)[:10]]
    if failed:
        return "\n".join([f"CI failed for {subject}:", *lines, "Read the log, and tell the user or fix the cause."])
    return "\n".join([f"CI for {subject}:", *lines]) if runs else f"CI has no run for {subject}."
