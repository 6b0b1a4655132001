"""What `git diff --name-only` would print.

The guard does not let git refresh its index, and then that option also lists files that were only touched.
`--numstat` compares contents, so it leaves them out as the real command does.
"""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.programs.git import asked_later
from harness.guard.effects.values import loaded, stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.options import Options

DIFF = ("diff", "--no-ext-diff", "--no-textconv")
# With these, `--numstat` leaves out files that `--name-only` lists.
IGNORING = ("-w", "-b", "-I", "--ignore-")


def changed_names(call: Invocation, options: Options) -> str:
    if options.has("--cached --staged") or any(name.startswith(IGNORING) for name, _ in options.given):
        return asked_later(call, *DIFF, *call.args)
    counts = asked_later(call, *DIFF, "--numstat", "-z", *[arg for arg in call.args if arg != "--name-only"])
    return stream(load=lambda: _names_in(loaded(counts)))


def _names_in(counts: str) -> str:
    """The names in a listing of two counts and a name per line. A rename has its two names on the next lines."""
    if counts == UNKNOWN:
        return UNKNOWN
    names = []
    lines = iter(counts.split("\n")[:-1])
    for line in lines:
        name = line.split("\t", 2)[-1]
        if not name:
            _old, name = next(lines, ""), next(lines, "")
        names.append(name + "\n")
    return "".join(names)
