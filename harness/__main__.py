"""What bin/harness runs. Python starts isolated, so the package has to put itself on the path."""

import gc
import os
import sys

gc.set_threshold(100_000)  # most commands end before there is anything to collect
sys.dont_write_bytecode |= sys.argv[1:2] in (["replay"], ["doctor"])  # they promise to write nothing
sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.realpath(__file__))))

from harness.cli import main  # noqa: E402

status = main(sys.argv[1:])
gc.freeze()  # or Python looks through every object once more as it exits
sys.exit(status)
