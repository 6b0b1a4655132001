"""`git grep` where it searches files that git does not track."""

from __future__ import annotations

from harness.base.patterns import is_wild
from harness.guard.effects.options import Options
from harness.guard.effects.programs.grep import VALUED, grep, patterns_and_names
from harness.guard.effects.values import sources_of, stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.workspace.repository import Checkout


def beyond_the_index(call: Invocation, checkout: Checkout | None) -> None:
    """Judge `git grep --no-index` or `--untracked` as the `grep -r` that it is."""
    options = Options(call.args, valued=VALUED + " --max-depth --threads")
    options.operands = [word for word in options.operands if word not in ("(", ")")]
    patterns, specs = patterns_and_names(options)
    call.name, call.args = "grep", [*_grep_options(options, patterns), *_grep_paths(specs, checkout)]
    grep(call)
    sources = sources_of(call.output)
    if checkout and sources and not _opens_ignored(options):
        opened = checkout.unignored([source.subject for source in sources if source.origin != "credential"])
        call.output = stream([source for source in sources if source.subject in opened])


def _grep_options(options: Options, patterns: list[str]) -> list[str]:
    args = ["-r", *[name for name, value in options.given if not value and name not in VALUED.split()]]
    if options.has("--name-only"):
        args.append("-l")
    return args + [f"--regexp={pattern}" for pattern in patterns]


def _grep_paths(specs: list[str], checkout: Checkout | None) -> list[str]:
    """Git's pathspecs as grep's filters and operands."""
    filters, names = [], []
    for spec in specs:
        if spec.startswith((":!", ":^", ":(exclude)")):
            filters.append("--exclude=" + spec[2:].replace("exclude)", "", 1))
        elif is_wild(spec):
            filters.append("--include=" + spec)
        else:
            names.append(checkout.root + spec[1:] if checkout and spec.startswith(":/") else spec)
    return [*filters, "--", *names]


def _opens_ignored(options: Options) -> bool:
    if options.has("--untracked"):
        return options.has("--no-exclude-standard")
    return not options.has("--exclude-standard")
