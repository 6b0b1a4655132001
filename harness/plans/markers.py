"""The states of a task, and the markers that spell them."""

from __future__ import annotations

REQUESTED, TODO, WIP, DONE = "requested", "todo", "wip", "done"
ACCEPTED, BLOCKED, DROPPED = "accepted", "blocked", "dropped"
FINISHED = (DONE, ACCEPTED, DROPPED)
# The first spelling is the canonical one.
SPELLINGS = {
    REQUESTED: "pm:requested pm:pending pm:依頼中 cursor:依頼中 cursor:pending pm:请求中 pm:委托中",
    TODO: "cc:todo cc:pending cc:📝",
    WIP: "cc:wip [in_progress] cc:in-progress cc:🔄",
    DONE: "cc:done cc:完了 cc:完成 cc:completed cc:已完成 cc:✅",
    ACCEPTED: "pm:approved pm:confirmed pm:確認済 pm:確認済み cursor:確認済 cursor:confirmed pm:已确认",
    BLOCKED: "cc:blocked blocked [blocked]",
    DROPPED: "cc:withdrawn cc:❌",
}
STATES = {marker: state for state, markers in SPELLINGS.items() for marker in markers.split()}
_LONGEST_FIRST = tuple(sorted(STATES, key=len, reverse=True))
_OPENINGS = ("cc:", "pm:", "cursor:", "[in_progress]", "[blocked]", "blocked")
WRAPPING = " \t`*"


def fold(text: str) -> str:
    """Lower case with every character in its place: `İ` is the one letter that would grow."""
    return text.replace("İ", "i").lower()


def _end(folded: str, start: int) -> int:
    """Where the marker at `start` ends; 0 if there is none."""
    for marker in _LONGEST_FIRST:
        if folded.startswith(marker, start):
            end = start + len(marker)
            if not (folded[end : end + 1].isalpha() and folded[end].isascii()):
                return end
    return 0


def _all(folded: str) -> list[tuple[int, int]]:
    spans = []
    for opening in _OPENINGS:
        start = folded.find(opening)
        while start >= 0:
            before = folded[start - 1 : start]
            if not (before.isascii() and before.isalnum()) and (end := _end(folded, start)):
                spans.append((start, end))
            start = folded.find(opening, start + 1)
    spans.sort()
    return [span for index, span in enumerate(spans) if not index or span[0] >= spans[index - 1][1]]


def in_cell(cell: str) -> tuple[int, int] | None:
    """The span of the marker that opens a cell. Any later one is part of a note."""
    folded = fold(cell)
    if (word := folded.strip(WRAPPING).partition(" ")[0]) in STATES:  # the usual case, without a search
        start = folded.index(word)
        return start, start + len(word)
    spans = _all(folded)
    return spans[0] if spans and not any(map(str.isalnum, cell[: spans[0][0]])) else None


def in_line(text: str) -> tuple[int, int] | None:
    """The span of the marker that gives a heading or a list item its state, as against one that it mentions."""
    folded = fold(text)
    found, depth, seen = None, 0, 0
    for start, end in _all(folded):
        before, seen = folded[seen:start], start
        depth = max(depth + sum(map(before.count, "[(「")) - sum(map(before.count, "])」")), 0)
        is_wrapped = before[-1:] in ("[", "(") and folded[end : end + 1] in ("]", ")")
        if depth <= (1 if is_wrapped else 0) and _gives_state(folded, start, end, before):
            found = (start, end)
    return found


def _gives_state(line: str, start: int, end: int, before: str) -> bool:
    """Whether a marker outside brackets opens or closes its line. Those for BLOCKED count anywhere."""
    marker, after = line[start:end], line[end : end + 40].lstrip(WRAPPING)
    if marker == "blocked":  # which is also an ordinary word
        return before.endswith("`") or after.startswith(("(", ":"))
    closes = not after[:1].isalpha() or after.startswith(("depends", "priority:"))
    opens = start < 4 and not line[:start].strip(WRAPPING + "[")
    return closes or opens or STATES[marker] == BLOCKED


def against(title: str, state: str) -> str:
    """A marker that a title mentions, and that may have been meant to give another state."""
    mentioned = (title[start:end] for start, end in _all(fold(title))) if ":" in title else ()
    return next((marker for marker in mentioned if ":" in marker and STATES[fold(marker)] != state), "")


def spelling(state: str, used: list[str]) -> str:
    """The marker for `state` in the dialect of a file that holds the markers `used`."""
    same = [marker for marker in used if STATES[fold(marker)] == state and fold(marker) != "blocked"]
    if same:
        return max(dict.fromkeys(same), key=same.count)
    seen = set(used)
    dialects = (
        ("cc:📝", "cc:🔄", "cc:✅", "cc:❌"),
        ("cc:pending", "cc:in-progress", "cc:completed"),
        ("pm:请求中", "cc:完成", "cc:已完成", "pm:已确认"),
        ("pm:依頼中", "cc:完了", "pm:確認済"),
    )
    for dialect in dialects:
        for marker in dialect:
            if STATES[marker] == state and seen.intersection(dialect):
                return marker
    canonical = SPELLINGS[state].split()[0]
    if state in (TODO, WIP) and seen & {"cc:TODO", "cc:WIP", "cc:完了"}:
        return "cc:" + state.upper()
    return canonical
