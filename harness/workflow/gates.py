"""Review gates: Codex's opinion of the plan or of the branch, stored with what it was for."""

from __future__ import annotations

import re
import time
from typing import Any

from harness import UserError
from harness.base import disk, quickjson
from harness.base.store import Store, digest
from harness.plans.parser import plan_text
from harness.workflow import changes, second_opinion
from harness.workflow.evidence import tree
from harness.workflow.prompts import DATA, SEVERITIES, joined, plan_at, quoted
from harness.workflow.verdicts import APPROVE as APPROVE
from harness.workflow.verdicts import REQUEST_CHANGES, remove_old
from harness.workspace.projects import data_folder
from harness.workspace.redactor import redactor_for
from harness.workspace.repository import Repository

PLAN, FINAL = "plan", "final"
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


def verdicts(repository: Repository) -> list[dict[str, Any]]:
    """The latest verdict of each kind and branch, oldest first. `stale` is None for those of another branch."""
    workspace, branch = repository.workspace, repository.checkout().branch
    folder = f"{data_folder(workspace, repository.root)}/gates"
    paths = [f"{folder}/{name}" for name in disk.entries(folder) if name.endswith(".json")]
    stored = [Store(workspace.home).record(path, plan=str, **FIELDS) for path in paths]
    whole = [record for record in stored if FIELDS.keys() <= record.keys()]
    for record in whole:
        record["stale"] = record["subject"] != _subject(repository, record) if record["branch"] == branch else None
    return sorted(whole, key=lambda record: record["time"])


def _subject(repository: Repository, record: dict[str, Any]) -> str:
    """A digest of the content under review. Neither a commit nor a task's state changes it."""
    if record["kind"] == FINAL:
        return tree.tree_of(repository)
    return digest(tree.without_status(disk.join(repository.root, record.get("plan", ""))))


def verdict_in(answer: str) -> str:
    """The verdict on an answer's last line. One that is quoted from the material counts for nothing."""
    found = [VERDICT.fullmatch(line) for line in answer.strip().splitlines()]
    given = {match[1].lower() == APPROVE for match in found if match}
    if len(given) != 1 or not found[-1]:
        raise UserError(f"Codex's answer is unreadable: it does not end with one verdict.\n{quoted(answer[-4000:])}")
    return APPROVE if given.pop() else REQUEST_CHANGES


def _changes(repository: Repository, base: str) -> str:
    found = changes.patches(repository, base, DIFF_CHARACTERS)
    if not found:
        raise UserError(f"Nothing differs from {base[:12]}, so there is nothing to review. Name another with --base.")
    return f"The changes since {base}:\n{found}"


def review(repository: Repository, kind: str, named_base: str, seconds: int) -> dict[str, Any]:
    """Have Codex review the plan or the branch. Returns the stored verdict, and whether it is stale."""
    workspace, root = repository.workspace, repository.root
    record: dict[str, Any] = {"kind": kind, "branch": repository.checkout().branch, "head": repository.commit("HEAD")}
    path = plan_at(workspace, root).path if kind == PLAN else ""
    record["plan"] = path and disk.relative(path, root)
    record["subject"] = _subject(repository, record)
    if kind == PLAN:
        material = quoted(f"{record['plan']}:\n{redactor_for(workspace).text(plan_text(path))}")
    else:
        record["base"] = changes.base_of(repository, named_base)
        material = _changes(repository.waiting(), record["base"])
    answer = second_opinion.ask(
        repository, joined(QUESTIONS[kind], DATA, material, SEVERITIES, ANSWER), second_opinion.READ_ONLY, seconds
    )
    record.update(verdict=verdict_in(answer), time=int(time.time()), findings=answer)
    name = f"{data_folder(workspace, root, create=True)}/gates/{kind}-{digest(record['branch'])}.json"
    Store(workspace.home).write(name, quickjson.dumps(record).encode("utf-8", "replace"))
    remove_old(repository, disk.parent(name))
    return {**record, "stale": record["subject"] != _subject(repository, record)}
