"""The one redactor. All text of a session goes through it before it is stored, shown later, or sent anywhere."""

from __future__ import annotations

from harness.text.display import LONGEST_SECRET, cut, flattened
from harness.text.private_parts import private_parts, without_tag
from harness.text.redact import likely_spans, marked
from harness.text.secret_stores import may_have_input
from harness.workspace import Workspace, once
from harness.workspace.known_values import GUESS, PRIVATE, SECRET, KnownValues, known_values_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    Spans = list[tuple[int, int]]


class Redactor:
    """Give it text whole, and let it cut: half a secret is not known for one.

    A `limit` is the most characters to return, counting the ellipsis that marks a cut. With none, nothing is cut.
    """

    is_live = True  # whether the text is of a session that is going on

    def __init__(self, workspace: Workspace, known: KnownValues | None = None) -> None:
        self.workspace = workspace
        self.known = known or KnownValues(workspace.home)
        self._learned = ""  # the latest prompt, which several handlers of one hook bring

    def learn(self, prompt: str) -> None:
        """Take note of the private values and secrets in what the user wrote, to know them in any later text."""
        if prompt == self._learned:
            return
        if parts := private_parts(prompt):
            from harness.text.private_values import guesses_in, of_private_part

            self.known.add(PRIVATE, [value for part in parts for value in of_private_part(part)])
            self.known.add(GUESS, [word for part in parts for word in guesses_in(part)], self.is_live)
        self._learn_spans(prompt, [*likely_spans(prompt), *self._inputs(prompt, is_command=False)])
        self._learned = prompt

    def learn_command(self, command: str) -> Spans:
        """Take note of what a command puts into a secret file or a store of secrets. Returns where that stands."""
        spans = self._inputs(command, is_command=True)
        self._learn_spans(command, spans)
        return spans

    def learn_edit(self, path: str, text: str) -> None:
        """Take note of the values in new text for a file, if that is a secret one."""
        if text and self._is_secret_file(path):
            self._learn_spans(text, [(0, len(text))])

    def prompt(self, prompt: str, limit: int = 0) -> str:
        """What the user wrote, as `text` after `learn`."""
        self.learn(prompt)
        return self.text(prompt, limit)

    def text(self, text: str, limit: int = 0) -> str:
        """Any text, without private parts, the values that were given in those, and secrets."""
        text = _start(text, limit)
        return _cut(self._without(text, self._inputs(text, is_command=False)), limit)

    def line(self, text: str, limit: int = 0) -> str:
        """As `text`, on one line and with nothing unseen."""
        return _cut(flattened(self.text(_start(text, limit))), limit)

    def command(self, command: str, limit: int = 0) -> str:
        """A shell command, also without what it puts into a secret file or gives to a store of secrets."""
        command = _start(command, limit)
        return _cut(self._without(command, self.learn_command(command)), limit)

    def outline(self, command: str, limit: int = 0) -> str:
        """As `command`, and without any heredoc or other text for a file, secret or not."""
        from harness.text.command_text import without_contents

        return _cut(without_contents(self.command(_start(command, limit))), limit)

    def output(self, command: str, output: str, limit: int = 0) -> str:
        """What a command printed; empty if the command may have shown a secret."""
        from harness.workspace.secret_commands import reads_secret

        return "" if self.learn_command(command) or reads_secret(self.workspace, command) else self.text(output, limit)

    def _without(self, text: str, spans: Spans) -> str:
        return marked(text, [*spans, *self.known.spans(text), *likely_spans(text)])

    def _learn_spans(self, text: str, spans: Spans) -> None:
        if spans:
            from harness.text.private_values import of_secret

            self.known.add(
                SECRET, [value for start, end in spans for value in of_secret(text[start:end])], self.is_live
            )

    def _inputs(self, text: str, is_command: bool) -> Spans:
        if not may_have_input(text):
            return []
        from harness.text.secret_inputs import InputFinder

        finder = InputFinder(self._is_secret_file)
        return list(finder.in_command(text) if is_command else finder.in_text(text))

    def _is_secret_file(self, name: str) -> bool:
        from harness.workspace.secret_commands import is_named_like_a_secret, names_secret_file

        return is_named_like_a_secret(name) or names_secret_file(self.workspace, self.workspace.cwd, name)


@once
def redactor_for(workspace: Workspace) -> Redactor:
    return Redactor(workspace, known_values_for(workspace))


def _start(text: str, limit: int) -> str:
    """Enough of the text to find each secret that starts within the limit, without its private parts."""
    text = without_tag(text, "private")  # first of all: read as shell, the tag is two redirects
    return text[: limit + LONGEST_SECRET] if limit else text


def _cut(text: str, limit: int) -> str:
    return cut(text, limit) if limit else text
