import sys

from support import KIT


def test_a_failed_write_leaves_no_file_that_the_next_run_would_keep(fresh):
    init = f"'{sys.executable}' -B '{KIT}/harness/__main__.py' init"  # -B, or the limit would cut bytecode short too
    said = fresh.run(f"(ulimit -f 1; {init} 2>&1) || git status --porcelain", "feature")
    assert said.startswith("harness: File too large") and "?? " not in said
    assert fresh.run(init, "feature").startswith("Wrote ")
