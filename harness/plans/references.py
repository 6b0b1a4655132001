"""Task ids, and text that refers to tasks: lists, ranges and `Phase N`."""

from __future__ import annotations

from harness import UserError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.plans.model import Task

PHASE_WORDS = ("phase", "フェーズ", "阶段", "chunk")
MAX_LINKS = 2_000_000
_DASHES = "〜\uff5e~\u2013—"


def check_links(count: int) -> None:
    """Ranges and phases let a short plan stand for a number of dependencies that grows with its square."""
    if count > MAX_LINKS:
        raise UserError(
            f"The plan's ranges and phases stand for over {MAX_LINKS:,} dependencies."
            " Have each task name only the tasks just before it."
        )


def is_id(word: str) -> bool:
    """`3`, `2.1`, `41.0.2`, `2.1a` or `T001`."""
    if word.isascii() and all(map(str.isdigit, word.split("."))):
        return True
    first, *others = word.lower().split(".")
    parts = [first[1:] if first[:1] == "t" else first, *others]
    return word.isascii() and all(part[:1].isdigit() and part.isalnum() for part in parts) and not word[-2:].isalpha()


def _is_id_or_range(word: str) -> bool:
    first, dash, last = word.partition("-")
    return is_id(first) and (not dash or is_id(last))


def _words(text: str) -> list[str]:
    text = text.lower()
    if is_id(text):
        return [text]
    for word in PHASE_WORDS:
        text = text.replace(word + "s", word).replace(word, " phase ")
    for dash in (*_DASHES, "..", " to "):
        text = text.replace(dash, "-")
    kept = "".join(letter if letter.isascii() and (letter.isalnum() or letter in ".-#") else " " for letter in text)
    joined = "-".join(part.strip() for part in kept.split("-"))
    return [word.strip(".-") for word in joined.split()]


def phase_number(heading: str) -> str:
    """`7` for `✅ Phase 7: Export`; empty for a heading that names no phase."""
    text = heading.lower()
    text = text[next((at for at, letter in enumerate(text) if letter.isalnum()), 0) :]
    words = _words(text[:40]) if text.startswith(PHASE_WORDS) else []
    number = words[1].partition("-")[0] if len(words) > 1 else ""
    return number if is_id(number) or len(number) == 1 else ""


class Index:
    def __init__(self, tasks: list[Task]) -> None:
        self.tasks = tasks
        self.links = 0  # in the lists that were built
        self.ids: dict[str, int] = {}
        self.phases: dict[str, list[int]] = {}
        # Tasks that all wait for one phase share one answer, which keeps the work linear.
        self.resolved: dict[str, tuple[list[str], set[str], list[str]]] = {"": ([], set(), [])}
        for position, task in enumerate(tasks):
            self.ids.setdefault(task.id.lower(), position)
            parts = task.id.lower().split(".")
            for phase in {*task.phases, *(".".join(parts[:count]) for count in range(1, len(parts)))}:
                self.phases.setdefault(phase, []).append(position)

    def position(self, id: str) -> int | None:
        key = id.strip().lower()
        return self.ids.get(key, self.ids.get("#" + key))

    def _named(self, word: str, phase: bool) -> list[int]:
        position = self.position(word)
        if position is None or (phase and word in self.phases):
            return self.phases.get(word, [])
        return [position] if not phase or "." in word else []

    def resolve(self, text: str) -> tuple[list[int], list[str]]:
        """The positions of the tasks that `text` names, and the ids in it that name none. Prose is passed over."""
        positions: list[int] = []
        unknown: list[str] = []
        phase = False
        for word in _words(text):
            if word in self.ids and not phase:
                positions.append(self.ids[word])
            elif _is_id_or_range(word) or (phase and word in self.phases):
                found, missing = self._range(word, phase)
                positions += found
                unknown += [f"Phase {id}" if phase else id for id in missing]
                check_links(len(positions))
            phase = word == "phase"
        return positions, unknown

    def _range(self, word: str, phase: bool) -> tuple[list[int], list[str]]:
        """The positions for an id or a range such as `2.1-3`, and those of its ends that name no task."""
        first, dash, last = word.partition("-")
        if dash and "." in first and "." not in last:
            last = f"{first.rpartition('.')[0]}.{last}"
        ends = {end: self._named(end, phase) for end in (first, last or first)}
        missing = [end.replace("t", "T") for end, named in ends.items() if not named]
        found = [position for named in ends.values() for position in named]
        return list(range(min(found), max(found) + 1)) if dash and not missing else found, missing

    def dependencies(self, task: Task) -> tuple[list[str], list[str]]:
        text = task.depends_text
        if text not in self.resolved:
            positions, unknown = self.resolve(text)
            self.links += len(positions)
            ids = list(dict.fromkeys(self.tasks[position].id for position in positions))
            self.resolved[text] = (ids, set(ids), unknown)
        ids, members, unknown = self.resolved[text]
        if task.id in members and not self._names_itself(task):
            ids = [id for id in ids if id != task.id]  # a range or a phase around the task means the others
            self.links += len(ids)
        check_links(self.links)
        return ids, unknown

    def _names_itself(self, task: Task) -> bool:
        words = _words(task.depends_text)
        return any(word == task.id.lower() and before != "phase" for before, word in zip(["", *words], words))
