"""Past calls through today's guard. Nothing is run, and under `Store.read_only` nothing is written."""

from __future__ import annotations

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from harness import KIT
from harness.clients.transcript import Call
from harness.guard.rules.model import Finding
from harness.guard.verdict import judge
from harness.retro.past import Calls, Past, Scene, as_it_went, on_their_branches
from harness.text.display import one_line
from harness.workspace import Workspace

EXAMPLES = 3
# These look at what exists, what is unsaved or whether there is a plan. A transcript records none of that.
DISK_RULES = ("require-plan", "R04", "R05", "R09", "R11", "no-undo")


def replay(calls: Calls, today: Workspace) -> dict[str, Any]:
    (registered,) = json.loads(Path(KIT, "hooks/settings.hooks.json").read_bytes())["hooks"]["PreToolUse"]
    counts = dict.fromkeys(("calls", "unguarded", "pass", "ask", "deny", "folder_gone"), 0)
    rules: dict[tuple[str, str], dict[str, Any]] = {}
    faults: Counter[str] = Counter()
    past = Past(today)
    for call, root in on_their_branches(calls, past):
        counts["calls"] += 1
        if not re.fullmatch(registered["matcher"], call.tool):
            counts["unguarded"] += 1
            continue
        try:
            scene = past.scene_of(call.at, root)
            verdict = judge(as_it_went(call).parsed, scene.workspace)
        except Exception as error:  # one odd call must not cost the whole report
            faults[one_line(f"{call.tool}: {error!r}")] += 1
            continue
        faults.update(one_line(f"{part}: {error!r}") for part, error in verdict.faults)
        counts[verdict.decision] += 1
        counts["folder_gone"] += scene.is_gone
        if verdict.findings:
            _add(rules, call, verdict.findings[0], scene)
    by_count = sorted(rules.values(), key=lambda row: (-row["count"], row["rule"]))
    return {**counts, "rules": by_count, "faults": dict(faults), "skipped": dict(calls.reader.skipped)}


def _add(rules: dict[tuple[str, str], dict[str, Any]], call: Call, finding: Finding, scene: Scene) -> None:
    empty = {"rule": finding.rule.id, "verdict": finding.verdict, "count": 0, "depends_on_disk": 0, "examples": []}
    row = rules.setdefault((finding.rule.id, finding.verdict), empty)
    on_disk = _depends_on_disk(finding, call, scene)
    row["count"] += 1
    row["depends_on_disk"] += on_disk
    shown = one_line(f"{call.tool} {call.command or call.place}", 160)
    if len(row["examples"]) < EXAMPLES and all(example["call"] != shown for example in row["examples"]):
        where = {"session": call.at.session, "time": call.at.time, "branch": call.at.branch}
        row["examples"].append({"call": shown, "message": finding.headline, **where, "depends_on_disk": on_disk})


def _depends_on_disk(finding: Finding, call: Call, scene: Scene) -> bool:
    if finding.rule.id in DISK_RULES or finding.effect.site.script:
        return True
    if finding.rule.id != "guard-main":
        return False
    # The transcript gives the branch of one work tree only.
    checkout = getattr(finding.effect, "checkout", None)
    tree = checkout.root if checkout else scene.workspace.work_tree(getattr(finding.effect, "path", "/"))
    return not call.at.branch or tree != scene.tree
