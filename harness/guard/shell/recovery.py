"""Text that a shell may run although our parser stops short of its end. Whatever looks like a command in it counts."""

from __future__ import annotations

from harness import LimitError
from harness.guard.shell import BASH, ZSH, ShellSyntaxError
from harness.guard.shell.nodes import Expansion, Simple, Statement, Word
from harness.guard.shell.parser import CLOSING_WORDS, OPENING_WORDS, Parser
from harness.guard.shell.zsh import ZshParser

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.shell.nodes import Body, Command
    from harness.guard.shell.words import Notes

MAX_REREAD = 1 << 20  # characters that failed attempts may have read, in all
SKIPPED_WORDS = (OPENING_WORDS | CLOSING_WORDS | {"always", "end", "foreach"}) - {"[["}
LEAVING = ("exit", "return", "break", "continue")
SURE_ERRORS = ("unclosed '", 'missing "', "unexpected fi", "unexpected done", "unexpected esac")
INTRICATE = frozenset("({[<#`")  # without these, our parser cannot mistake where a quote or a compound command ends


def parse_whole(text: str, depth: int, dialect: str) -> Body:
    """The commands of `text` by the grammar that fits it, the shell's own first; if none does, by salvage."""
    own, other = (ZshParser, Parser) if dialect == ZSH else (Parser, ZshParser)
    first = own(text, depth, salvage)
    body = first.script()
    if not first.error:
        return body
    second = other(text, depth, salvage)
    other_body = second.script()
    if not second.error:
        return body if dialect == BASH else other_body  # bash does stop at what only zsh can read
    if first.error == second.error and first.error in SURE_ERRORS and INTRICATE.isdisjoint(text):
        return body
    return body + salvage(text[first.parsed :], depth, first.notes)


def salvage(text: str, depth: int, notes: Notes) -> Body:
    """The pipelines in `text`, one after another, with no regard to what encloses them."""
    reader = Salvager(text, depth, salvage)
    reader.notes = notes
    return reader.script()


class Salvager(ZshParser):
    """Reads no compound command but a test, and takes a word that it cannot read as unknown."""

    def script(self) -> Body:
        statements: Body = []
        while self.skip_to_command():
            start, depth = self.position, self.depth
            try:
                statement = Statement(self.pipelines())
            except ShellSyntaxError:
                self.give_up(start, depth)
                continue
            self.position = max(self.position, start + 1)
            if not _leaves(statement):  # it may stand in a branch that is not taken
                statements.append(statement)
        self.heredoc_bodies()
        return statements

    def skip_to_command(self) -> bool:
        """Move past separators and keywords to where a command may start. False at the end of the text."""
        while True:
            self.newlines()
            keyword = self.keyword()
            if keyword in SKIPPED_WORDS:
                self.position += len(keyword)
            elif self.peek() in tuple(";&|(){}") and not self.text.startswith("((", self.position):
                self.position += 1
            else:
                return bool(self.peek())

    def give_up(self, start: int, depth: int) -> None:
        """Go on just past the start of what could not be read."""
        self.notes.reread += len(self.text) - start
        if self.notes.reread > MAX_REREAD:
            raise LimitError("too much of it cannot be parsed")
        self.position, self.depth = start + 1, depth

    def command(self) -> Command:
        """Where one is missing, as after `a &&`, an empty one, so that the rest of its list stands."""
        is_test = self.keyword() == "[[" or self.text.startswith("((", self.position)
        while self.peek() == "(" and not is_test:
            self.position += 1
        if self.peek() in tuple(";&|){}\n") or not self.peek() or self.keyword() in SKIPPED_WORDS:
            return Simple([], [], [])
        return (self.compound() if is_test else None) or self.simple()

    def substitution_body(self) -> Body:
        reader = ZshParser(self.text, self.depth, salvage)
        reader.notes, reader.position = self.notes, self.position
        body = reader.substitution_body()
        self.position = reader.position
        return body

    def function(self, names: list[Word]) -> Command:
        return Simple([], names if len(names) > 1 else [], [])

    def expect(self, token: str) -> None:
        self.take(token)

    def words(self, across_lines: bool) -> list[Word]:
        """An array that is never closed must not swallow the lines after it."""
        return super().words(across_lines=False)

    def required_word(self) -> Word:
        self.peek()
        return self.word() or _unknown_word()

    def word(self) -> Word | None:
        start, depth = self.position, self.depth
        if self.keyword() == "{" or self.peek() == "(":  # what follows may be a command
            return None
        try:
            return super().word()
        except ShellSyntaxError:
            self.give_up(start, depth)
            return _unknown_word()


def _unknown_word() -> Word:
    unknown = Expansion(True, True)
    unknown.operator = "other"
    return Word([unknown])


def _leaves(statement: Statement) -> bool:
    command = statement.pipelines[0].commands[0]
    return isinstance(command, Simple) and bool(command.words) and command.words[0].literal in LEAVING
