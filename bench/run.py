#!/usr/bin/env python3
"""Time the installed kit in a throw-away home. Prints Markdown tables: python3 bench/run.py [SUITE...]"""

import argparse
import importlib
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

from timing import Bench  # noqa: E402

suites = sorted(path.stem for path in HERE.glob("suites/*.py"))
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"{', '.join(suites)}; by default all but peers")
parser.add_argument("--count", type=int, default=60, help="runs of each quick case")
args = parser.parse_args()
for name in args.suites or [name for name in suites if name != "peers"]:
    if name not in suites:
        parser.error(f"there is no suite {name}")
    print(f"\n## {name}\n")
    with Bench(args.count) as bench:
        importlib.import_module(f"suites.{name}").run(bench)
