"""The upper half of the parser: lists, pipelines and simple commands."""

from __future__ import annotations

from harness import LimitError
from harness.guard.shell import ShellSyntaxError
from harness.guard.shell.nodes import Group, Pipeline, Simple, Statement, Word, alone
from harness.guard.shell.words import MAX_DEPTH, SEPARATORS, WordReader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from harness.guard.shell.nodes import Body, Command, Redirect
    from harness.guard.shell.words import Notes

    Salvage = Callable[[str, int, Notes], Body]

OPENING_WORDS = frozenset(("{", "if", "while", "until", "for", "select", "case", "function", "[["))
CLOSING_WORDS = frozenset(("then", "elif", "else", "fi", "do", "done", "esac", "}"))
ZSH_WORDS = frozenset(("repeat", "foreach", "nocorrect"))


def parse(text: str, depth: int = 0) -> Body:
    """What bash would run: after a syntax error, the complete lines before it. Raises only LimitError."""
    return Parser(text, depth).script()


class Parser(WordReader):
    def __init__(self, text: str, depth: int, salvage: Salvage | None = None) -> None:
        """`salvage` is given what cannot be parsed inside backticks or a heredoc."""
        super().__init__(text, depth)
        self.salvage = salvage
        self.error = ""  # the syntax error at which `script` stopped
        self.parsed = 0  # where the complete lines end
        self.heredocs: list[Redirect] = []  # waiting for the line's end, with the delimiter as their target
        self.open_substitutions = 0

    def inner(self, text: str) -> Parser:
        """A reader for what stands in backticks or a heredoc. It shares what has been tried."""
        reader = type(self)(text, self.depth, self.salvage)
        reader.notes = self.notes
        return reader

    # Between words

    def peek(self) -> str:
        """The next character after blanks and a comment; empty at the end."""
        text, position = self.text, self.position
        while True:
            character = text[position : position + 1]
            if character in (" ", "\t"):
                position += 1
            elif character == "\\" and text.startswith("\n", position + 1):
                position += 2
            elif character == "#":
                position = text.find("\n", position) % (len(text) + 1)
            else:
                self.position = position
                return character

    def take(self, operator: str) -> bool:
        found = self.peek() == operator[0] and self.text.startswith(operator, self.position)
        if found:
            self.position += len(operator)
        return found

    def keyword(self) -> str:
        """The next few characters up to a separator, unread: enough to tell a reserved word."""
        self.peek()
        ahead = self.text[self.position : self.position + 9]
        for length, character in enumerate(ahead):
            if character in SEPARATORS:
                return ahead[:length]
        return ahead

    def take_keyword(self, keyword: str) -> bool:
        return self.keyword() == keyword and self.take(keyword)

    def take_empty_parentheses(self) -> bool:
        found = self.peek() == "(" and self.empty_parentheses()
        if found:
            self.position = self.text.index(")", self.position) + 1
        return found

    def expect(self, token: str) -> None:
        if not (self.take(token) if token in SEPARATORS else self.take_keyword(token)):
            raise ShellSyntaxError(f"expected {token}")

    def newlines(self) -> bool:
        found = False
        while self.take("\n"):
            found = True
            self.heredoc_bodies()
        return found

    def required_word(self) -> Word:
        self.peek()
        word = self.word()
        if word is None:
            raise ShellSyntaxError("expected a word")
        return word

    def words(self, across_lines: bool) -> list[Word]:
        words: list[Word] = []
        while True:
            if across_lines:
                self.newlines()
            word = self.word() if self.peek() else None
            if word is None:
                return words
            words.append(word)

    # Lists

    def script(self) -> Body:
        statements: Body = []
        complete = 0
        try:
            while True:
                if self.newlines():
                    complete, self.parsed = len(statements), self.position
                if not self.peek():
                    self.heredoc_bodies()
                    return statements
                statements.append(self.statement())
        except (ShellSyntaxError, LimitError) as error:
            # To bash, each of zsh's `{ a }` opens a group that never closes.
            is_zsh_text = self.depth > MAX_DEPTH and self.notes.differs and not self.zsh
            if isinstance(error, LimitError) and not is_zsh_text:
                raise
            self.error, self.notes.failed = str(error), True
            return statements[:complete]

    def backticks_body(self, text: str) -> Body:
        reader = self.inner(text)
        body = reader.script()
        if reader.error and self.salvage:
            body += self.salvage(text[reader.parsed :], self.depth, self.notes)
        return body

    def at_end_of_body(self) -> bool:
        return self.peek() in ("", ")", ";") or self.keyword() in CLOSING_WORDS

    def body(self) -> Body:
        """Statements up to whatever closes the enclosing command."""
        self.descend()
        statements: Body = []
        while True:
            self.newlines()
            if self.at_end_of_body():
                self.depth -= 1
                return statements
            statements.append(self.statement())

    def body_until(self, closer: str) -> Body:
        body = self.body()
        self.expect(closer)
        return body

    def braced_commands(self) -> Body:
        body = self.body()
        if not self.take("}"):
            raise ShellSyntaxError("expected }")
        return body

    def substitution_body(self) -> Body:
        waiting, self.heredocs = self.heredocs, []  # a newline in here does not start the outer line's heredocs
        self.open_substitutions += 1
        try:
            return self.body_until(")")
        finally:
            self.open_substitutions -= 1
            self.heredocs = waiting + self.heredocs

    def pipelines(self) -> list[Pipeline]:
        """Those that `&&` and `||` join."""
        pipelines = [self.pipeline("")]
        while True:
            character = self.peek()
            if character not in ("&", "|") or not self.take(character * 2):
                return pipelines
            self.newlines()
            pipelines.append(self.pipeline(character * 2))

    def statement(self) -> Statement:
        pipelines = self.pipelines()
        character = self.peek()
        if character == "&":
            self.position += 2 if self.text.startswith(("&|", "&!"), self.position) else 1
        elif character == ";":
            if not self.text.startswith((";;", ";&", ";|"), self.position):
                self.position += 1
        elif character not in ("", "\n", ")") and self.keyword() not in CLOSING_WORDS:
            self.missing_separator()
        return Statement(pipelines, character == "&")

    def missing_separator(self) -> None:
        raise ShellSyntaxError("expected ; or a new line")

    def pipeline(self, joiner: str) -> Pipeline:
        negated = False
        while self.peek() in ("!", "t", "c"):
            if self.take_keyword("!"):
                negated = not negated
            elif self.take_keyword("time"):
                self.take_keyword("-p")
                if self.peek() in ("", "\n", ";"):
                    return Pipeline(joiner, [Simple([], [], [])])
            elif not self.take_keyword("coproc"):
                break
        commands = [self.command()]
        while self.peek() == "|" and not self.text.startswith("||", self.position):
            self.position += 2 if self.text.startswith("|&", self.position) else 1
            self.newlines()
            commands.append(self.command())
        return Pipeline(joiner, commands, negated)

    # Commands

    def command(self) -> Command:
        compound = self.compound()
        if compound is None:
            return self.simple()
        redirects = []
        while (redirect := self.redirect()) is not None:
            redirects.append(redirect)
        if not redirects:
            return compound
        group = compound if isinstance(compound, Group) else Group(alone(compound), False)
        group.redirects = redirects
        return group

    def compound(self) -> Command | None:
        keyword = self.keyword()
        if not keyword and self.peek() == "(":
            from harness.guard.shell.compounds import parenthesized

            return parenthesized(self)
        if keyword in CLOSING_WORDS:
            raise ShellSyntaxError(f"unexpected {keyword}")
        if keyword not in OPENING_WORDS:
            self.notes.differs |= keyword in ZSH_WORDS or keyword[:1] == "{"
            return None
        from harness.guard.shell.compounds import READERS

        self.position += len(keyword)
        return READERS[keyword](self)

    def simple(self) -> Command:
        command = Simple([], [], [])
        while self.peek():
            redirect = self.redirect()
            if redirect:
                command.redirects.append(redirect)
            elif not self.add_word(command):
                break
        if command.words and self.take("("):
            self.expect(")")
            return self.function(command.words)
        if not (command.words or command.assignments or command.redirects):
            raise ShellSyntaxError("expected a command")
        return command

    def add_word(self, command: Simple) -> bool:
        """Read a word or an assignment into the command; False if none starts here."""
        start = self.position
        word = self.word()
        if word is None:
            return False
        if self.text.startswith("=(", self.position - 1):
            self.position += 1
            word.array, word.literal = self.words(across_lines=True), None
            self.expect(")")
        if not command.words and "=" in self.text[start : self.position]:
            from harness.guard.shell.assignments import assignment_in

            assignment = assignment_in(word)
            if assignment:
                command.assignments.append(assignment)
                return True
        command.words.append(word)
        return True

    def function(self, names: list[Word]) -> Command:
        """The body that follows `name()`."""
        from harness.guard.shell.compounds import function_body

        if len(names) > 1 or not names[0].literal:
            raise ShellSyntaxError("unexpected (")
        return function_body(self, names[0].literal)

    def redirect(self) -> Redirect | None:
        if self.peek() not in "<>&{0123456789" or self.text.startswith("&&", self.position):
            return None
        from harness.guard.shell.redirections import read_redirect

        redirect = read_redirect(self)
        if redirect and redirect.operator in ("<<", "<<-"):
            self.heredocs.append(redirect)
        return redirect

    def heredoc_bodies(self) -> None:
        if self.heredocs:
            from harness.guard.shell.heredocs import read_bodies

            read_bodies(self)
