#!/usr/bin/env python3
"""Print the paths that a shell command would write or delete, one a line. The command is not run.

usage: harness_target.py targets COMMAND [CWD]
"""

import sys
from pathlib import Path

beside = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(beside / "harness" if (beside / "harness/harness").is_dir() else beside))

from harness import LimitError  # noqa: E402
from harness.guard.effects import targets  # noqa: E402

if len(sys.argv) not in (3, 4) or sys.argv[1] != "targets":
    sys.exit(__doc__)
try:
    for path in targets(sys.argv[2], sys.argv[3] if sys.argv[3:] else "."):
        print(path)
except LimitError as error:
    sys.exit(f"This command cannot be judged: {error}.")
