"""What a command puts into a secret file, or gives to a store of secrets.

Once a command does either, all that could be the value goes: heredocs, what is printed into a pipe or a file, editors'
scripts, assignments and random words. Following a value through variables and groups could only be less safe.
"""

from __future__ import annotations

from harness.base import disk
from harness.text import ELLIPSIS
from harness.text.command_text import EDITORS, PRINTERS, PUNCTUATION
from harness.text.redact import MARK
from harness.text.scanning import has_random_run
from harness.text.secret_stores import WRITING_CODE, given_values, may_have_input, store_ends_at
from harness.text.shell_steps import Step, Word, steps_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Callable

    Spans = Iterator[tuple[int, int]]

FILE_WRITERS = frozenset("tee sponge dd yq jq crudini awk".split() + list(EDITORS))
COPIERS = frozenset("cp mv install scp".split())
RUNNERS = frozenset("ssh sh bash zsh su eval".split())
INTERPRETERS = ("python", "node", "ruby", "php", "bun", "deno", "perl", "tsx")
PATCH, PATCHED_FILE = "*** Begin Patch", ("Add File: ", "Update File: ")
DEEPEST = 3


class InputFinder:
    def __init__(self, is_secret_file: Callable[[str], bool]) -> None:
        self.is_secret_file = is_secret_file

    def in_command(self, command: str, depth: int = 0) -> Spans:
        """The values' places. Quoted text and heredocs are searched too, as what may be a command or may be prose."""
        if PATCH in command:
            yield from self._in_patch(command)
        steps = steps_of(command)
        is_fed = any(map(self._is_sink, steps))
        is_grouped = any(step.is_passed_on and step.is_group_end() for step in steps)
        for step in steps:
            if is_fed:
                yield from _arguments(step, is_prose=depth > 0)
                yield from self._feeds(step, is_grouped)
            if is_fed and not depth:
                yield from _random_words(step)
            yield from self._in_quoted(step, depth)

    def _in_quoted(self, step: Step, depth: int) -> Spans:
        runs_code = _runs_code(step)
        for word in (*[word.value() for word in step.words], *step.inputs):
            if runs_code and self._is_writing_code(word.text):
                yield word.start, word.end
            elif " " in word.text and depth < DEEPEST:
                yield from _moved(self.in_text(word.text, depth + 1), word.start)

    def _is_sink(self, step: Step, depth: int = 0) -> bool:
        """Whether the step takes a secret, itself or in a command that it runs elsewhere."""
        words = step.texts()
        if store_ends_at(words) or self._writes_secret_file(step):
            return True
        if any("\nkind: Secret\n" in f"\n{given.text}\n" for given in step.inputs):  # for Kubernetes
            return True
        scripts = [word for word in words if " " in word] if depth < DEEPEST and RUNNERS.intersection(words) else []
        return any(self._is_sink(inner, depth + 1) for script in scripts for inner in steps_of(script))

    def in_text(self, text: str, depth: int = 1) -> Spans:
        """The same for the commands that a text quotes, in backticks or on lines of their own."""
        start = 0
        for piece in text.split("`") if may_have_input(text) else ():
            if may_have_input(piece):
                yield from _moved(self.in_command(piece, depth), start)
            start += len(piece) + 1

    def _in_patch(self, patch: str) -> Spans:
        start = 0
        for section in patch.split("\n*** "):
            heading, _, lines = section.partition("\n")
            if lines and heading.startswith(PATCHED_FILE) and self.is_secret_file(heading.partition(": ")[2].strip()):
                yield start + len(heading) + 1, start + len(section)
            start += len(section) + len("\n*** ")

    def _writes_secret_file(self, step: Step) -> bool:
        words = step.texts()
        names = {disk.name(word) for word in words}
        targets = [word.text for word in step.targets]
        if names & FILE_WRITERS and (names & {"tee", "sponge", "dd"} or any(map(_is_in_place, words))):
            targets += [word.rpartition("of=")[2] for word in words[1:]]
        elif not COPIERS.isdisjoint(words[:2]):
            targets += words[-1:]
        targets += [word.value().text for word in step.assignments()]
        return any(self.is_secret_file(target) for target in targets if target)

    def _is_writing_code(self, code: str) -> bool:
        if "(" not in code or not any(call in code for call in WRITING_CODE):
            return False
        strings = code.replace("'", '"').split('"')
        return any(self.is_secret_file(name) for name in strings[1:-1] if name.translate(PUNCTUATION).split() == [name])

    def _feeds(self, step: Step, is_grouped: bool) -> Spans:
        values = [word.value() for word in step.assignments()]
        words = [*step.inputs, *[value for value in values if not value.text.startswith(("./", "~/", "/tmp/", "$("))]]
        words += _printed(step, is_grouped)
        for word in words:
            if _is_literal(word.text) and not self.is_secret_file(word.text):
                yield word.start, word.end


def _printed(step: Step, is_grouped: bool) -> list[Word]:
    """The arguments from which the step makes text for a pipe or a file."""
    programs, words = [disk.name(word) for word in step.texts()], []
    if step.is_passed_on or is_grouped:
        words += _after(step, programs, (*PRINTERS, "yes", "jq", "awk"))
    if step.is_passed_on or any(map(_is_in_place, programs)):
        words += _after(step, programs, (*EDITORS, "yq"))
    if step.is_passed_on and _runs_code(step):
        words += [word for word in step.words if "(" in word.text]
    return words


def _random_words(step: Step) -> Spans:
    """What looks like a key, wherever it stands: a loop or a function may hand it on."""
    for word in step.words:
        value = word.value()
        if has_random_run(value.text, 8) and not value.text.startswith(("/", "./", "~/", "$", "http")):
            yield value.start, value.end


def _arguments(step: Step, is_prose: bool) -> Spans:
    store = store_ends_at(step.texts())
    for number, offset in given_values(step.texts(), store, is_prose) if store else ():
        value = step.words[number].after(offset)
        if _is_literal(value.text):
            yield value.start, value.end


def _after(step: Step, programs: list[str], wanted: tuple[str, ...]) -> list[Word]:
    """The arguments, less options, of the first wanted program in the step."""
    first = next((number for number, program in enumerate(programs) if program in wanted), len(programs))
    return [word for word in step.words[first + 1 :] if not (word.text[:1] == "-" and len(word.text) <= 10)]


def _is_in_place(word: str) -> bool:
    return word.startswith(("-i", "-pi", "-Ei", "-ri", "-0pi", "--in-place", "--inplace"))


def _runs_code(step: Step) -> bool:
    return any(disk.name(word.text).startswith(INTERPRETERS) for word in step.words[:4])


def _is_literal(text: str) -> bool:
    """Whether it is more than a variable, a format or a placeholder."""
    is_variable = text[:1] == "$" and (text == "$" or text[1:].strip("{}").isidentifier() or text[1:].isdigit())
    return bool(text.strip()) and not is_variable and text not in ("%s", "%s\\n", ELLIPSIS, "...", MARK)


def _moved(spans: Spans, offset: int) -> Spans:
    return ((start + offset, end + offset) for start, end in spans)
