"""Real stops as records to label: redacted, without file contents, and moved into the corpus's sandbox."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from harness.base import disk, times
from harness.base.store import digest
from harness.clients.call_input import case_input, input_naming
from harness.clients.transcript import Call, Origin
from harness.clients.transcript_files import tree_holding, work_trees
from harness.guard.overrides import stoplog
from harness.retro.past import DETACHED, Calls, Past
from harness.retro.steps import steps
from harness.retro.stop_messages import PastStop, first_stop, logged_stop
from harness.text.command_text import outside_heredocs
from harness.workspace import Workspace
from harness.workspace.redactor import Redactor
from harness.workspace.repository import PROTECTED, Repository

ID = re.compile(r"[\w.-]{1,80}")
PLACE_OF_RULE = {"require-plan": "unplanned", "R05": "dirty", "R11": "dirty", "no-undo": "dirty"}
COPIES_TEXT = re.compile(
    r"\b(?:cat|tee|patch|apply|apply_patch|dd|sponge)\b(?!.*\|\s*(?:sudo )?(?:\w*sh|psql|mysql)\b)"
)
PRINTED = re.compile(
    r"""\b(echo|printf) (?:'[^']*'|"(?:[^"\\]|\\.)*"|[^'"\n;&|<>])*?( ?(?:>>?(?! ?&| ?/dev/)|\| *(?:sudo )?tee\b))""",
    re.S,
)
SAME_MOMENT = 30  # seconds between a stop in the log and the call's result in the transcript


class Logged(NamedTuple):
    """An entry of the stop log, with the call as far as that tells it."""

    call: Call
    stop: PastStop


def blocks(workspace: Workspace, root: str, calls: Calls, since: float, prefix: str) -> Iterator[dict[str, Any]]:
    """A block for each stopped call. Only the log knows of an approved ask; only a transcript, of the branch."""
    logged = {entry.call.id: entry for entry in _logged(workspace)}
    for call, tree, *_ in steps(calls, Past(workspace)):
        entry = logged.pop(call.id, None) or logged.pop(_same_stop(logged, call), None)
        if (stop := first_stop(call) or (entry and entry.stop)) and call.at.time >= since:
            yield _block(calls.redactor, workspace, call, stop, tree, prefix)
    trees = work_trees(workspace, root)
    for call, stop in logged.values():
        folder = workspace.real(call.at.cwd)
        if (tree := tree_holding(workspace, folder, trees)) and call.at.time >= since:
            yield _block(calls.redactor, workspace, call._replace(at=call.at._replace(cwd=folder)), stop, tree, prefix)


def _same_stop(logged: dict[str, Logged], call: Call) -> str:
    """The log's key for a blocked call whose id the hook was not told: the nearest stop by that rule in its session."""
    stop = first_stop(call)
    gaps = {
        key: abs(entry.call.at.time - call.at.time)
        for key, entry in (logged.items() if stop else ())
        if stop and (entry.call.at.session, entry.stop.rule) == (call.at.session, stop.rule)
    }
    return min((key for key in gaps if gaps[key] <= SAME_MOMENT), key=gaps.__getitem__, default="")


def _logged(workspace: Workspace) -> Iterator[Logged]:
    """The stops in the log. Of those of one call, the deciding one comes last."""
    newest_first = stoplog.entries(workspace)[::-1]
    for entry in sorted(newest_first, key=lambda entry: entry["verdict"] == "deny"):
        try:
            seconds = times.from_stamp(entry["time"])
        except ValueError:
            continue
        is_whole = str(entry.get("cwd")).startswith("/") and "tool" in entry
        if is_whole and (stop := logged_stop(entry)):
            key = entry["tool_use_id"] or [entry[name] for name in ("time", "session", "command", "path")]
            at, tool = Origin(str(entry["session"]), seconds, entry["cwd"]), str(entry["tool"])
            call = Call(at, str(key), tool, input_naming(tool, entry["command"], entry["path"]))
            yield Logged(call, stop)


def _block(
    redactor: Redactor, workspace: Workspace, call: Call, stop: PastStop, tree: str, prefix: str
) -> dict[str, Any]:
    repository = workspace.repository(tree)
    main = disk.parent(repository.common_dir) if repository and disk.name(repository.common_dir) == ".git" else tree
    place = _place_by_branch(repository, call.at.branch, stop.rule)
    place = place or PLACE_OF_RULE.get(stop.rule, "feature" if main == tree else "worktree")
    places = {workspace.home: "home", main: "main", tree: place}
    move = f"cd {shlex.quote(call.at.cwd)}; " if call.at.cwd != tree and call.is_shell else ""

    def portable(text: str) -> str:
        return _with_placeholders(redactor.text(text), places, workspace.home)

    return {
        "id": f"{prefix}-{digest(ascii(call.id))[-10:]}",
        "label": "",
        "verdict": stop.verdict,
        "rule": stop.rule,
        "at": place,
        "tool": call.tool,
        "input": case_input(call, portable, lambda command: move + redactor.command(as_case(command))),
        "message": portable(stop.message),
        "branch": redactor.text(call.at.branch),
        "session": call.at.session,
        "time": times.stamp(call.at.time),
    }


def _place_by_branch(repository: Repository | None, branch: str, rule: str) -> str:
    """The place in the corpus's sandbox that stands for the branch. Empty for a feature branch, which has several."""
    if branch == DETACHED:
        return "detached" if repository else "norepo"
    is_protected = repository.protects(branch) if repository else branch in PROTECTED
    if is_protected or (not branch and rule == "guard-main"):
        return "main"
    return "" if repository or branch else "norepo"


def _with_placeholders(text: str, places: dict[str, str], home: str) -> str:
    for path in sorted(places.keys() - {"/"}, key=len, reverse=True):
        starts = ("~", "$HOME", "${HOME}") if disk.below(path, home) else ()
        spellings = "|".join(map(re.escape, [path, *(start + path[len(home) :] for start in starts)]))
        text = re.sub(rf"(?<![\w./}}])(?:{spellings})(?![\w-]|\.\w)", "{" + places[path] + "}", text)
    return text


def as_case(command: str) -> str:
    """The command with the same verdict, less the text that it puts into a file. A here-document that is run stays."""
    kept = [part for line, ends in outside_heredocs(command, COPIES_TEXT.search) for part in (line, *ends)]
    return PRINTED.sub(r"\1 text\2", "\n".join(kept))
