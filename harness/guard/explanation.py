"""A verdict as the rows that `harness explain` prints. Their fields are documented, and outlast the effects' own."""

from __future__ import annotations

from typing import Dict, NamedTuple, Sequence

from harness.guard.effects import git_effects as git
from harness.guard.effects.model import UNKNOWN, Delete, Effect, GitEffect, Run, Write
from harness.guard.effects.remote_delete import RemoteDelete
from harness.guard.verdict import Verdict
from harness.plans import branch

Row = Dict[str, object]


class GitFields(NamedTuple):
    """How every git effect is shown: an operation, its revisions, branches or paths, and what else matters."""

    verb: str
    targets: Sequence[str] = ()
    flags: Sequence[str] = ()


def effect_rows(verdict: Verdict) -> list[Row]:
    """The effects, without the runs of programs whose work the others describe."""
    return [_row(effect) for effect in verdict.effects if not isinstance(effect, Run) or effect.opaque]


def _row(effect: Effect) -> Row:
    own = {name: value for name, value in vars(effect).items() if name != "content"}
    if isinstance(effect, GitEffect):
        own = {**_git_fields(effect)._asdict(), "by": effect.by}
    elif isinstance(effect, RemoteDelete):
        own = {"what": effect.path, "by": effect.by}
    fields = {"kind": effect.kind, **own, "host": effect.site.host, "script": effect.site.script}
    shown = {name: value for name, value in fields.items() if value and isinstance(value, (str, bool, list, tuple))}
    return {name: _readable(value) for name, value in shown.items()}


def _readable(value: object) -> object:
    if isinstance(value, (list, tuple)):
        return [_readable(item) for item in value]
    return value.replace(UNKNOWN, "…") if isinstance(value, str) else value


def _flags(holds: dict[str, bool]) -> list[str]:
    return [flag for flag, is_set in holds.items() if is_set]


def _git_fields(effect: GitEffect) -> GitFields:
    if isinstance(effect, git.Stage):
        return GitFields("add", effect.pathspecs, _flags({"force": effect.is_forced, "tracked": effect.tracked_only}))
    if isinstance(effect, git.Stash):
        flags = _flags({"untracked": effect.takes_untracked, "ignored": effect.takes_ignored})
        return GitFields("push", effect.pathspecs, flags)
    if isinstance(effect, git.Unstash):
        return GitFields("pop" if effect.pops else "apply", ["."])
    if isinstance(effect, git.KeepCommits):
        return GitFields("keep", [effect.start])
    if isinstance(effect, git.Commit):
        return GitFields("commit", flags=_flags({"all": effect.takes_all, "partial": effect.is_partial}))
    if isinstance(effect, git.MoveBranch):
        flags = _flags({"resume": effect.resumes, "not checked out": not effect.is_checked_out})
        return GitFields(effect.verb, effect.sources, flags)
    if isinstance(effect, git.Push):
        flags = _flags({"force": effect.forces, "mirror": effect.mirrors, "delete": effect.deletes})
        return GitFields("push", [effect.remote, effect.branch], flags)
    return _discard_fields(effect)


def _discard_fields(effect: GitEffect) -> GitFields:
    if isinstance(effect, git.DiscardChanges):
        flags = _flags({"index": effect.in_index, "worktree": effect.in_work_tree})
        return GitFields("changes", effect.pathspecs, flags)
    if isinstance(effect, git.Clean):
        flags = _flags({"named": effect.names_paths, "index": effect.follows_unstaging})
        return GitFields("untracked", effect.pathspecs, effect.options + flags)
    if isinstance(effect, git.RemoveWorktrees):
        return GitFields(effect.noun, effect.names, _flags({"refusable": not effect.is_forced}))
    if isinstance(effect, git.Removal):
        return GitFields(effect.noun, effect.names)
    if isinstance(effect, git.GiveUp):
        return GitFields("abort", [effect.verb])
    if isinstance(effect, git.Overwrite):
        return GitFields("overwrite", effect.paths, _flags({"force": effect.is_forced}))
    return GitFields("history" if isinstance(effect, git.RewriteHistory) else "unreachable")


def fact_rows(verdict: Verdict) -> list[Row]:
    """The work trees that the command starts in or touches."""
    workspace = verdict.workspace
    checkouts = [workspace.checkout(workspace.real(workspace.cwd), {})]
    for effect in verdict.effects:
        if isinstance(effect, (Write, Delete)):
            checkouts.append(workspace.checkout(effect.path, effect.site.switched))
        elif isinstance(effect, GitEffect):
            checkouts.append(effect.checkout)
    return [
        {
            "repository": checkout.root,
            "branch": workspace.show(checkout.branch) or None,
            "protected": checkout.is_protected,
            "plan": None
            if checkout.is_protected
            else branch.plan_of(checkout, workspace.config(checkout.root)) or None,
            "bounded": branch.is_bounded(checkout),
        }
        for checkout in dict.fromkeys(checkouts)
        if checkout
    ]


def undo_rows(verdict: Verdict) -> list[Row]:
    """What the hook would save before it lets the command run."""
    risk = verdict.at_risk
    if not risk or verdict.decision == "deny":
        return []
    rows: list[Row] = [{"kind": "file", "path": path} for path in sorted(risk.files) if not risk.excess]
    rows += [{"kind": "staged", "repository": repository.root, "paths": specs} for repository, specs in risk.staged]
    rows += [{"kind": way, "repository": repository.root, "name": name} for repository, way, name in risk.refs]
    return rows
