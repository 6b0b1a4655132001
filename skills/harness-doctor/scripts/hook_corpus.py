#!/usr/bin/env python3
"""Run the guard's regression corpus: hook_corpus.py hooks [--summary]"""

import sys
from pathlib import Path

SKILL = Path(__file__).resolve().parents[1]

if __name__ == "__main__":
    top = SKILL.parents[1]
    installed = top / "harness"  # there skills/ stands beside the kit, not in it
    sys.path.insert(0, str(installed if (installed / "harness").is_dir() else top))
    from harness.hooks.dispatch import handle
    from harness.setup.corpus.command import main

    sys.exit(main(SKILL / "fixtures/hook-cases.jsonl", handle))
