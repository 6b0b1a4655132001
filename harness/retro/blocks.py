"""Real stops as records to label: redacted, without file contents, and moved into the corpus's sandbox."""

from __future__ import annotations

import re
import shlex
from typing import Any, Iterator

from harness.base import disk, times
from harness.base.store import digest
from harness.clients.transcript import Call, Origin
from harness.clients.transcript_files import work_trees
from harness.guard.overrides import stoplog
from harness.retro.past import DETACHED, Calls, on_their_branches
from harness.text.redact import redact
from harness.workspace import Workspace
from harness.workspace.repository import PROTECTED

ID = re.compile(r"[\w.-]{1,80}")
# Only at the start of a result: further on, it is something that a command printed.
STOP = re.compile(r"(?:PreToolUse:\S+ hook error: (?:\[.*?\]: )?)?(BLOCKED|ASK) \[([^\]\n]+)\]: (.*)")
KEPT = ("command", "cmd", "sql", "query", "file_path", "notebook_path", "path", "glob", "output_mode")
EMPTIED = ("content", "old_string", "new_string", "new_source")
PLACE_OF_RULE = {"require-plan": "unplanned", "R05": "dirty", "R11": "dirty", "no-undo": "dirty"}
HEREDOC = re.compile(r"""(?<!<)<<-?[ \t]*\\?["']?([\w.-]+)""")
COPIES_TEXT = re.compile(
    r"\b(?:cat|tee|patch|apply|apply_patch|dd|sponge)\b(?!.*\|\s*(?:sudo )?(?:\w*sh|psql|mysql)\b)"
)
PRINTED = re.compile(
    r"""\b(echo|printf) (?:'[^']*'|"(?:[^"\\]|\\.)*"|[^'"\n;&|<>])*?( ?(?:>>?(?! ?&| ?/dev/)|\| *(?:sudo )?tee\b))""",
    re.S,
)


def blocks(workspace: Workspace, root: str, calls: Calls, prefix: str) -> Iterator[dict[str, Any]]:
    """One for each stopped call. Only the log knows of an ask that was approved; only a transcript, of the branch."""
    trees = work_trees(workspace, root)
    logged = dict(_logged(workspace))
    for call, tree in on_their_branches(calls, workspace):
        said = STOP.match(call.result) if call.outcome != "ok" else None
        entry = logged.pop(call.id, None)
        if said:
            entry = {"verdict": "ask" if said[1] == "ASK" else "deny", "rule": said[2], "message": said[3]}
        if entry:
            yield _block(workspace, call, entry, tree, prefix)
    for key, entry in logged.items():
        folder = workspace.real(entry["cwd"])
        tree = next((each for each in trees if disk.within(folder, each)), "")
        if tree and entry["seconds"] >= calls.since and not disk.below(workspace.work_tree(folder) or tree, tree):
            given = {"command": entry["command"], "file_path": entry["path"]}
            if entry["tool"] in ("Grep", "NotebookEdit"):
                given["path" if entry["tool"] == "Grep" else "notebook_path"] = given.pop("file_path")
            call = Call(Origin(str(entry["session"]), entry["seconds"], folder), key, str(entry["tool"]), given)
            yield _block(workspace, call, entry, tree, prefix)


def _logged(workspace: Workspace) -> Iterator[tuple[str, dict[str, Any]]]:
    """By call, its deciding entry last."""
    newest_first = stoplog.entries(workspace)[::-1]
    for entry in sorted(newest_first, key=lambda entry: entry["verdict"] == "deny"):
        try:
            seconds = times.from_stamp(entry["time"])
        except ValueError:
            continue
        is_whole = str(entry.get("cwd")).startswith("/") and "tool" in entry
        if is_whole and entry["verdict"] in ("ask", "deny") and not entry["lifted"]:
            key = entry["tool_use_id"] or [entry[name] for name in ("time", "session", "command", "path")]
            yield str(key), {**entry, "seconds": seconds}


def _block(workspace: Workspace, call: Call, stop: dict[str, Any], tree: str, prefix: str) -> dict[str, Any]:
    repository = workspace.repository(tree)
    main = disk.parent(repository.common_dir) if repository and disk.name(repository.common_dir) == ".git" else tree
    branch, rule = call.at.branch, str(stop["rule"])
    if branch == DETACHED and repository:
        place = "detached"
    elif (repository.protects(branch) if repository else branch in PROTECTED) or (not branch and rule == "guard-main"):
        place = "main"
    elif not repository and branch in ("", DETACHED):
        place = "norepo"
    else:
        place = PLACE_OF_RULE.get(rule, "feature" if main == tree else "worktree")
    places = {workspace.home: "home", main: "main", tree: place}

    def portable(text: str) -> str:
        return _with_placeholders(redact(text), places, workspace.home)

    given = {key: value for key, value in call.input.items() if key in KEPT and isinstance(value, str)}
    if "command" in given:
        move = f"cd {shlex.quote(call.at.cwd)}; " if call.at.cwd != tree and call.tool == "Bash" else ""
        given["command"] = move + without_contents(given["command"])
    return {
        "id": f"{prefix}-{digest(ascii(call.id))[-10:]}",
        "label": "",
        "verdict": stop["verdict"],
        "rule": rule,
        "at": place,
        "tool": call.tool,
        "input": {**{key: portable(given[key]) for key in given}, **{key: "" for key in EMPTIED if key in call.input}},
        "message": portable(str(stop.get("message", ""))),
        "branch": redact(branch),
        "session": call.at.session,
        "time": times.stamp(call.at.time),
    }


def _with_placeholders(text: str, places: dict[str, str], home: str) -> str:
    for path in sorted(places.keys() - {"/"}, key=len, reverse=True):
        starts = ("~", "$HOME", "${HOME}") if disk.below(path, home) else ()
        spellings = "|".join(map(re.escape, [path, *(start + path[len(home) :] for start in starts)]))
        text = re.sub(rf"(?<![\w./}}])(?:{spellings})(?![\w-]|\.\w)", "{" + places[path] + "}", text)
    return text


def without_contents(command: str) -> str:
    """Drops the text that a command puts into a file. A here-document that is run stays: the verdict hangs on it."""
    kept, end = [], ""
    for line in command.split("\n"):
        if end and line.strip() != end:
            continue
        kept.append(line)
        opened = None if end else HEREDOC.search(line)
        end = opened[1] if opened and COPIES_TEXT.search(line) else ""
    return PRINTED.sub(r"\1 text\2", "\n".join(kept))
