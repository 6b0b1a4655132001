"""What bin/harness runs. Python starts isolated, so the package has to put itself on the path."""

import os
import sys

sys.dont_write_bytecode |= sys.argv[1:2] in (["replay"], ["doctor"])  # they promise to write nothing
sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.realpath(__file__))))

from harness.cli import main  # noqa: E402

sys.exit(main(sys.argv[1:]))
