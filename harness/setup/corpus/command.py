"""Judge every case of the regression corpus in a sandbox. Exits 1 if a verdict is wrong, 2 if it cannot run."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path

from harness import UserError
from harness.setup.corpus.cases import Case, load
from harness.setup.corpus.runner import Guard, Handle, Outcome, run_case
from harness.setup.corpus.sandbox import Sandbox


def main(default_cases: Path, handle: Handle) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=["hooks"])
    parser.add_argument("--summary", action="store_true", help="print only the wrong verdicts and the totals")
    parser.add_argument("--cases", type=Path, default=default_cases, metavar="FILE", help="judge this file instead")
    parser.add_argument("--hook", metavar="COMMAND", help="judge through this command line, not in this process")
    args = parser.parse_args()
    try:
        return 0 if report(load(args.cases), args.hook or handle, args.summary) else 1
    except UserError as error:
        print(error, file=sys.stderr)
        return 2


def report(cases: list[Case], guard: Guard, summary: bool) -> bool:
    if not cases:
        raise UserError("The case file is empty, so nothing was checked.")
    failed = 0
    with Sandbox() as box:
        for case in cases:
            outcome = run_case(box, case, guard)
            if not outcome.meets(case.expect):
                failed += 1
                print(failure(case, outcome))
            elif not summary:
                print(f"ok   {case.id} {outcome.verdict:4} {case.why}")
    print(f"hooks: {len(cases) - failed} passed, {failed} failed")
    return not failed


def failure(case: Case, outcome: Outcome) -> str:
    lines = [
        f"FAIL {case.id} at {case.at}: expected {case.expect}, got {outcome.verdict}",
        f"{case.tool} {json.dumps(case.input, ensure_ascii=False)}",
        case.why,
        *outcome.message.splitlines(),
        outcome.warning,
    ]
    return "\n     ".join(filter(None, lines))
