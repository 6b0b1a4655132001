"""Setting variables: `name=value`, arrays, and `export` with its kin."""

from __future__ import annotations

from harness.guard.effects import expansion
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.scope import KEYS
from harness.guard.effects.values import joined, tail
from harness.guard.shell.assignments import assignment_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.interpreter import Interpreter
    from harness.guard.shell.nodes import Assignment, Simple


def declare(shell: Interpreter, command: Simple) -> None:
    """`export` and its kin, whose arguments are assignments and so are not split."""
    flags = "".join([word.literal for word in command.words if word.literal and word.literal[0] == "-"])
    for word in command.words[1:]:
        assignment = assignment_in(word)
        if "A" in flags:
            shell.scope[KEYS + (assignment.name if assignment else word.literal or "")] = []
        if assignment:
            assign(shell, assignment)
            name = assignment.name
        else:
            name, equals, value = expansion.text(shell, word.parts).partition("=")
            if equals:
                shell.scope[name] = value
        if command.words[0].literal == "export" or "x" in flags:
            shell.scope.mark_exported(name)
        elif command.words[0].literal == "local":
            shell.scope["local " + name] = "yes"


def assign(shell: Interpreter, assignment: Assignment) -> None:
    before = shell.scope.get(assignment.name) if assignment.append else None
    if assignment.value.array is not None:
        items = expansion.arguments(shell, assignment.value.array)
        if isinstance(shell.scope.get(KEYS + assignment.name), list):
            _assign_by_key(shell, assignment, items)
            return
        earlier = before if isinstance(before, list) else [before] if isinstance(before, str) and before else []
        shell.scope[assignment.name] = _with_items(shell, earlier, assignment.index, items)
        return
    value = expansion.text(shell, assignment.value.parts)
    if isinstance(before, list):  # zsh adds an element, and bash adds to the first
        added = [*before, value] if shell.is_zsh() else [joined([*before[:1], value]), *before[1:]]
        shell.scope[assignment.name] = added
    elif assignment.append:
        shell.scope[assignment.name] = joined([before if isinstance(before, str) else UNKNOWN, value])
    else:
        shell.scope[assignment.name] = value


def _assign_by_key(shell: Interpreter, assignment: Assignment, items: list[str]) -> None:
    """`name[key]=value`, `name=([key]=value …)` or zsh's `name=(key value …)`."""
    if assignment.index:
        keys, values = [assignment.index], items[:1]
    elif all(item.startswith("[") and "]=" in item for item in items):
        keys = [item[1 : item.index("]=")] for item in items]
        values = [tail(item, len(key) + 3) for key, item in zip(keys, items)]
    elif any(UNKNOWN in item for item in items):  # any of them may be a value
        keys, values = [UNKNOWN] * len(items), items
    else:
        keys, values = items[: len(items) - 1 : 2], items[1::2]
    for name, added in ((KEYS + assignment.name, keys), (assignment.name, values)):
        before = shell.scope.get(name) if assignment.append else None
        shell.scope[name] = [*before, *added] if isinstance(before, list) else added


def _with_items(shell: Interpreter, array: list[str], index: str, items: list[str]) -> list[str]:
    """`array` with `items` at `index`. Under a key or a far index, setting an element is near enough to adding one."""
    if not index.isdecimal() or len(index) > 2:
        return [*array, *items]
    at = max(int(index) - 1, 0) if shell.is_zsh() else int(index)
    return [*array[:at], *[""] * (at - len(array)), *items, *array[at + 1 :]]
