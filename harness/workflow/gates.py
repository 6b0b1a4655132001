"""Review gates: Codex's opinion of the plan or of the branch, stored with what it was for."""

from __future__ import annotations

import os
import re
import time
from typing import Any

from harness import UserError
from harness.base import disk, quickjson
from harness.base.store import Store, digest
from harness.plans.parser import plan_text
from harness.workflow.evidence import tree
from harness.workflow.prompts import DATA, joined, plan_at, quoted, sendable
from harness.workspace import Workspace
from harness.workspace.projects import data_folder
from harness.workspace.repository import Repository
from harness.workspace.secrets import is_secret

PLAN, FINAL = "plan", "final"
APPROVE = "approve"
DIFF_CHARACTERS = 300_000
FIELDS = {"kind": str, "branch": str, "verdict": str, "time": int, "subject": str}  # of a stored verdict
QUESTIONS = {
    PLAN: "Review this plan against the repository: missing steps, wrong order, risks and untestable goals.",
    FINAL: "Review these changes: bugs, security faults, lost data and missing tests. Give a file and line for each.",
}
ANSWER = (
    "Change nothing, and open no file that holds credentials. List your findings, the worst first. End with one line:"
    " `VERDICT: REQUEST_CHANGES` if a finding is critical or major, else `VERDICT: APPROVE`."
)
VERDICT = re.compile(r"[\s*_`#]*verdict[\s*_`]*:[\s*_`]*(approve|request[_ -]changes)[\s*_`.]*", re.IGNORECASE)


def verdicts(workspace: Workspace, root: str) -> list[dict[str, Any]]:
    """The latest of each kind and branch, oldest first. `stale` is None for a branch that `root` is not on."""
    folder, repository = f"{data_folder(workspace, root)}/gates", workspace.repository(root)
    branch = repository.checkout().branch if repository else None
    paths = [f"{folder}/{name}" for name in disk.entries(folder) if name.endswith(".json")]
    stored = [Store(workspace.home).record(path, plan=str, **FIELDS) for path in paths]
    whole = [each for each in stored if FIELDS.keys() <= each.keys()]
    for each in whole:
        each["stale"] = each["subject"] != _subject(root, each) if each["branch"] == branch else None
    return sorted(whole, key=lambda each: each["time"])


def _subject(root: str, record: dict[str, Any]) -> str:
    """Names the content under review. Neither a commit nor a task's state changes it."""
    if record["kind"] == FINAL:
        return tree.fingerprint(tree.manifest(root))
    return digest(tree.without_status(disk.join(root, record.get("plan", ""))))


def verdict_in(answer: str) -> str:
    """The last line decides, so that a verdict quoted from the material counts for nothing."""
    found = [VERDICT.fullmatch(line) for line in answer.strip().splitlines()]
    given = {each[1].lower() == APPROVE for each in found if each}
    if len(given) != 1 or not found[-1]:
        raise UserError(f"Codex's answer is unreadable: it does not end with one verdict.\n{quoted(answer[-4000:])}")
    return APPROVE if given.pop() else "request-changes"


def _changes(repository: Repository, base: str) -> str:
    root, git = repository.root, tree.reader(repository.root)
    diff = ("diff", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", base)
    tracked = [name for name in git(*diff, "--name-only", "-z", "--").split("\0") if name]
    new = tree.listed(git, "--others", "--exclude-standard")
    if not tracked and not new:
        raise UserError(f"Nothing differs from {base[:12]}, so there is nothing to review. Name another with --base.")
    parts, left_out, room = [], [], DIFF_CHARACTERS
    for name, is_new in [*((name, False) for name in tracked), *((name, True) for name in new)]:
        path = f"{root}/{name}"
        if is_secret(repository.workspace, path):
            parts.append(f"{name} changed. It holds secrets and is withheld.")
            continue
        text = "" if room <= 0 else _new_file(path, name) if is_new else git(*diff, "--", f":(literal){name}")
        if room <= 0 or len(text) > room:
            left_out.append(name)
        else:
            parts.append(sendable(text))
            room -= len(text)
    return joined(
        f"The changes since {base}:",
        quoted("\n".join(parts)),
        "These did not fit. Read their changes yourself:\n" + quoted("\n".join(left_out)) if left_out else "",
    )


def _new_file(path: str, name: str) -> str:
    text = disk.read_text(path, DIFF_CHARACTERS) if os.path.isfile(path) and not os.path.islink(path) else "\0"
    return f"New file {name}:\n" + ("(not text)" if "\0" in text else text)


def review(repository: Repository, kind: str, named_base: str, seconds: int) -> dict[str, Any]:
    from harness.workflow import codex
    from harness.workflow.review import base_of

    workspace, root = repository.workspace, repository.root
    record: dict[str, Any] = {"kind": kind, "branch": repository.checkout().branch, "head": repository.commit("HEAD")}
    path = plan_at(workspace, root).path if kind == PLAN else ""
    record["plan"] = path and disk.relative(path, root)
    record["subject"] = _subject(root, record)
    if kind == PLAN:
        material = quoted(f"{record['plan']}:\n{sendable(plan_text(path))}")
    else:
        record["base"] = base_of(repository, named_base)
        material = _changes(repository, record["base"])
    answer = codex.ask(root, joined(QUESTIONS[kind], DATA, material, ANSWER), codex.READ_ONLY, seconds)
    record.update(verdict=verdict_in(answer), time=int(time.time()), findings=answer)
    name = f"{data_folder(workspace, root, create=True)}/gates/{kind}-{digest(record['branch'])}.json"
    Store(workspace.home).write(name, quickjson.dumps(record).encode("utf-8", "replace"))
    return {**record, "stale": record["subject"] != _subject(root, record)}
