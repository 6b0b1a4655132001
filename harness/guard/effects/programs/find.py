"""`find`. The tree is searched only if a verdict hangs on what is in it."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.programs import program
from harness.guard.effects.programs.find_words import ACTIONS, EXECS, PRINTS, WRITES, FindLine
from harness.guard.effects.values import Matched, joined, possibilities, stream, substituted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.programs.find_words import Term


@program("find gfind bfs")
def find(call: Invocation) -> None:
    line = FindLine(call.args)
    line.starts += [_listed_in(call, name) for name in line.values("-files0-from")]
    line.starts = line.starts or ["."]
    listing = _listings(call, line)
    outputs = [_act(call, line, term, listing(term)) for term in line.terms if term.word in ACTIONS]
    call.output = joined([output for output in outputs if output])


def _listed_in(call: Invocation, name: str) -> str:
    content = call.read(name)
    return stream(load=lambda: content)


def _listings(call: Invocation, line: FindLine) -> Callable[[Term], str]:
    """A function that gives the paths that reach an action. One search serves all actions."""
    searched = False

    def load(term: Term) -> str:
        nonlocal searched
        if not searched:
            from harness.guard.effects.programs.find_search import Search

            searched = True
            Search(call, line).run()
        return "\n".join(term.found)

    return lambda term: stream(load=lambda: load(term))


def _act(call: Invocation, line: FindLine, term: Term, found: str) -> str:
    """Record what one action does, and return what it prints."""
    if term.word == "-delete" or (term.word in EXECS and is_removal(term.values)):
        return _remove(call, line, term, found)
    if term.word in EXECS:
        return _execute(call, term, found)
    if term.word in WRITES:
        call.write(term.value)
        return ""
    return found if term.word in PRINTS else UNKNOWN


def is_removal(argv: list[str]) -> bool:
    """Whether the command deletes each file that was found."""
    return "{}" in argv[1:] and disk.name(argv[0]) in ("rm", "grm", "unlink")


def sweep(call: Invocation, found: str) -> None:
    """Delete what a search found. Even one file was not chosen by its name."""
    for path in possibilities(found):
        call.delete(Matched(path))


def _remove(call: Invocation, line: FindLine, term: Term, found: str) -> str:
    names_more = any(arg != "{}" and not arg.startswith("-") for arg in term.values[1:])
    if line.selects() or line.follows_links() or names_more:
        call.by = "find -delete" if term.word == "-delete" else "find -exec rm"
        sweep(call, found)
        _execute(call, term, found)
    for start in () if line.selects() else line.starts:  # everything goes, so there is no need to list it
        call.delete(start + "/" if "H" in line.flags and UNKNOWN not in start else start, recursive=True)
    return ""


def _execute(call: Invocation, term: Term, found: str) -> str:
    call.output = UNKNOWN
    call.run([substituted(arg, "{}", found) for arg in term.values])
    return call.output
