"""GNU's programs under the names that Homebrew gives them. One that differs from BSD's is named in its own family."""

from __future__ import annotations

from harness.guard.effects.programs import program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

NAMES = (
    "basename cat chgrp cut date dd dirname du echo egrep fgrep fmt fold head join ln ls mkdir mktemp nice nl nohup od"
    " paste patch printenv printf readlink realpath rmdir seq shred sort split stat stdbuf tac tail tee time touch tr"
    " truncate uniq unlink wc"
)


@program(" ".join(["g" + name for name in NAMES.split()]))
def prefixed(call: Invocation) -> None:
    call.run([call.name[1:], *call.args])
