"""The launcher's way into the package. Python compiles this file on every call, so it stays this short."""

import gc
import sys

gc.disable()  # the process lives for milliseconds
sys.path.insert(0, __file__.rsplit("/", 2)[0])
try:
    from harness import bundle

    bundle.use()
    from harness.events import main
except Exception:
    print('{"systemMessage":"harness: the guard is OFF, because the kit is damaged. Run install.sh again."}')
else:
    main(sys.argv[1:])
