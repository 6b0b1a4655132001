"""The upper half of the parser: lists, pipelines, simple commands and redirections."""

from __future__ import annotations

from harness import LimitError
from harness.guard.shell.nodes import (
    Assignment,
    Expansion,
    Group,
    Parameter,
    Pipeline,
    Redirect,
    Simple,
    Statement,
    Text,
    Word,
)
from harness.guard.shell.words import MAX_DEPTH, NAME_CHARACTERS, SEPARATORS, ShellSyntaxError, WordReader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.shell.nodes import Body, Command

PLAIN = NAME_CHARACTERS | frozenset(" -./:,+@%")
OPENING_WORDS = frozenset(("{", "if", "while", "until", "for", "select", "case", "function", "[["))
CLOSING_WORDS = frozenset(("then", "elif", "else", "fi", "do", "done", "esac", "}"))
ZSH_WORDS = frozenset(("repeat", "foreach", "nocorrect"))
REDIRECTIONS = ("<<<", "<<-", "&>>", "<<", ">>", "<&", ">&", "<>", "&>", "<", ">")  # longest first


def parse(text: str, depth: int = 0) -> Body:
    """What bash would run: after a syntax error, the complete lines before it. Raises only LimitError."""
    return Parser(text, depth).script()


def assignment_in(word: Word) -> Assignment | None:
    """`word` as an assignment, if it has that form."""
    first = word.parts[0]
    if not isinstance(first, Text) or first.quoted:
        return None
    if "=" not in first.value:
        return _element_assignment(first.value, word) if "[" in first.value else None
    target, _, value = first.value.partition("=")
    name, subscript, index = target.rstrip("+").partition("[")
    if not name or name[0].isdigit() or not NAME_CHARACTERS.issuperset(name):
        return None
    parts = [Text(value, False), *word.parts[1:]]
    if subscript:
        return Assignment(name, Word((), None, [Word(parts)] if word.array is None else word.array), True, index[:-1])
    return Assignment(name, Word(parts, None, word.array), target.endswith("+"))


def _element_assignment(start: str, word: Word) -> Assignment | None:
    """`name[$index]=value` or `name["key"]=value`. Which element it sets is left unknown."""
    for at, part in enumerate(word.parts):
        if isinstance(part, Text) and not part.quoted and "]=" in part.value:
            head = Text(start.partition("[")[0] + "[\0]=" + part.value.partition("]=")[2], False)
            return assignment_in(Word([head, *word.parts[at + 1 :]]))
        if not isinstance(part, (Text, Parameter, Expansion)):  # as a word of a command, what it runs is still walked
            break
    return None


def plain_words(text: str) -> list[str]:
    """The words of a text that is one simple command with nothing to quote, expand or assign. Otherwise none."""
    words = text.split() if PLAIN.issuperset(text) else []
    return [] if not words or words[0] in OPENING_WORDS | CLOSING_WORDS | ZSH_WORDS | {"time", "coproc"} else words


def alone(command: Command) -> Body:
    return [Statement([Pipeline("", [command])])]


class Parser(WordReader):
    def __init__(self, text: str, depth: int, recovers: bool = False) -> None:
        super().__init__(text, depth, recovers)
        self.error = ""  # the syntax error at which `script` stopped
        self.parsed = 0  # where the complete lines end
        self.heredocs: list[tuple[Redirect, str, bool]] = []  # waiting for the line's end: delimiter, is it quoted
        self.open_substitutions = 0

    def inner(self, text: str) -> Parser:
        """A reader for what stands in backticks or a heredoc. It shares what has been tried."""
        reader = type(self)(text, self.depth, self.recovers)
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
        if reader.error and self.recovers:
            from harness.guard.shell.recovery import salvage

            body += salvage(text[reader.parsed :], self.depth, self.notes)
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
            arithmetic = self.arithmetic()
            if arithmetic:
                return Simple([], [Word.of("(("), Word([arithmetic])], [])
            self.position += 1
            return Group(self.body_until(")"), True)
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
                continue
            word = self.word()
            if word is None:
                break
            if self.text.startswith("=(", self.position - 1):
                self.position += 1
                word.array, word.literal = self.words(across_lines=True), None
                self.expect(")")
            assignment = None if command.words else assignment_in(word)
            if assignment:
                command.assignments.append(assignment)
            else:
                command.words.append(word)
        if command.words and self.take("("):
            self.expect(")")
            return self.function(command.words)
        if not (command.words or command.assignments or command.redirects):
            raise ShellSyntaxError("expected a command")
        return command

    def function(self, names: list[Word]) -> Command:
        """The body that follows `name()`."""
        from harness.guard.shell.compounds import function_body

        if len(names) > 1 or not names[0].literal:
            raise ShellSyntaxError("unexpected (")
        return function_body(self, names[0].literal)

    # Redirections

    def redirect(self) -> Redirect | None:
        character = self.peek()
        text, start = self.text, self.position
        if character not in "<>&{0123456789":
            return None
        if character == "{":
            self.position += 1
            end = self.position + 1 if self.name() and text.startswith("}", self.position) else start
            self.position = start
        else:
            end = start
            while text[end : end + 1].isdigit():
                end += 1
        operator = next((each for each in REDIRECTIONS if text.startswith(each, end)), "")
        if not operator or text.startswith(("<(", ">("), end) or (end > start and operator[0] == "&"):
            return None
        if operator == "<" and self.number_range(end):
            return None
        self.position = end + len(operator)
        if operator[0] != "<":
            operator = self.output_operator(operator)
        redirect = Redirect(text[start:end], operator, self.required_word())
        if operator in ("<<", "<<-"):
            parts = redirect.target.parts
            delimiter = "".join(
                part.value if isinstance(part, Text) else "$" + getattr(part, "name", "") for part in parts
            )
            self.heredocs.append((redirect, delimiter, any(getattr(part, "quoted", False) for part in parts)))
        return redirect

    def output_operator(self, operator: str) -> str:
        """Read the rest of `>>&`, `>|` or `>!`. To bash `>!x` writes the file `!x`, but nobody means that by `>! x`."""
        if operator == ">>" and self.text.startswith("&", self.position):
            operator, self.position = "&>>", self.position + 1
        ahead = self.text[self.position : self.position + 2]
        if ahead[:1] == "!":
            self.notes.differs = True
        if ahead[:1] == "|" or ahead == "! " or (self.zsh and ahead[:1] == "!"):
            self.position += 1
        return operator

    def heredoc_bodies(self) -> None:
        if self.heredocs:
            from harness.guard.shell.heredocs import read_bodies

            read_bodies(self)
