"""Zsh's grammar, where it is not bash's: braces without semicolons, short forms and anonymous functions."""

from __future__ import annotations

from harness.guard.shell import ShellSyntaxError
from harness.guard.shell.compounds import function_body
from harness.guard.shell.dollars import read_arithmetic
from harness.guard.shell.nodes import Expansion, Function, Group, If, Loop, Simple, Statement, Text, Word, alone
from harness.guard.shell.parser import Parser
from harness.guard.shell.words import EXPANDING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.shell.nodes import Body, Command


class ZshParser(Parser):
    zsh = True
    expanding = EXPANDING | frozenset("^#")  # under the option extendedglob
    body_end = -1  # where a command was followed by another with no separator, as in `if [[ … ]] { … }`

    def word(self) -> Word | None:
        """A `}` that ends a word and closes nothing in it is left unread: it closes a group."""
        word = super().word()
        if not word or self.text[self.position - 1] != "}":
            return word
        last = word.parts[-1]
        if not isinstance(last, Text) or last.quoted or not _has_spare_brace(word):
            return word
        self.position -= 1
        parts = [*word.parts[:-1], Text(last.value[:-1], False)] if last.value != "}" else word.parts[:-1]
        return Word(parts, word.literal and word.literal[:-1]) if parts else None

    def keyword(self) -> str:
        keyword = super().keyword()
        return keyword[:-1] if keyword in ("fi}", "done}", "esac}", "]]}", "}}") else keyword

    def newlines(self) -> bool:
        """Skip line ends, and also empty commands, as in `a &; b`."""
        found = super().newlines()
        while self.peek() == ";" and not self.text.startswith((";;", ";&", ";|"), self.position):
            self.position += 1
            found = super().newlines() or found
        return found

    def missing_separator(self) -> None:
        self.body_end = self.position

    def at_end_of_body(self) -> bool:
        return super().at_end_of_body() or self.position == self.body_end

    def statement(self) -> Statement:
        if self.position == self.body_end:
            super().missing_separator()
        return super().statement()

    def command(self) -> Command:
        """Redirections may also stand before a compound command."""
        self.take_keyword("nocorrect")
        redirects = []
        while (redirect := self.redirect()) is not None:
            redirects.append(redirect)
        if not redirects:
            return super().command()
        is_bare = self.peek() in ("\n", "&", "|") or self.at_end_of_body()
        command = Simple([], [], []) if is_bare else super().command()
        if not isinstance(command, (Simple, Group)):
            command = Group(alone(command), False)
        command.redirects[:0] = redirects
        return command

    def compound(self) -> Command | None:
        if self.take("{"):
            return self.braces()
        if self.take_empty_parentheses():
            return self.function([])
        keyword = self.keyword()
        if keyword not in READERS:
            return super().compound()
        self.position += len(keyword)
        return READERS[keyword](self, keyword)

    def braces(self) -> Group:
        body = self.body_until("}")
        if self.take("always"):
            if not self.take("{"):
                raise ShellSyntaxError("expected {")
            body += self.body_until("}")
        return Group(body, False)

    def function(self, names: list[Word]) -> Command:
        """Read a function's definition. One with no name is called at once, with the words that follow it."""
        anonymous = function_body(self, f"(anonymous {self.position})")
        if names:
            definitions = [alone(Function(name.literal or "", anonymous.body))[0] for name in names]
            return Group(definitions, False)
        call = Simple([], [Word.of(anonymous.name), *self.words(across_lines=False)], [])
        return Group(alone(anonymous) + alone(call), False)

    def short_body(self) -> Body:
        """A group in braces, or else one list of pipelines."""
        self.descend()
        body = self.body_until("}") if self.take("{") else [Statement(self.pipelines())]
        self.depth -= 1
        return body

    def loop_body(self) -> Body:
        self.newlines()
        return self.body_until("done") if self.take_keyword("do") else self.short_body()


def _has_spare_brace(word: Word) -> bool:
    """Whether the word closes more braces than it opens."""
    unquoted = "".join([part.value for part in word.parts if isinstance(part, Text) and not part.quoted])
    return unquoted.count("}") > unquoted.count("{")


def _if(parser: ZshParser, _: str) -> Command:
    branches: list[tuple[Body, Body]] = []
    while True:
        condition = parser.body()
        is_long = parser.take_keyword("then")
        is_braced = not is_long and parser.peek() == "{"
        branches.append((condition, parser.body() if is_long else parser.short_body()))
        if not (is_long or is_braced):
            return If(branches)
        if not parser.take_keyword("elif"):
            return If(branches + _else(parser, is_long))


def _else(parser: ZshParser, is_long: bool) -> list[tuple[Body, Body]]:
    """Read the end of an `if`, and give its `else` branch if it has one. The long form ends with `fi`."""
    branches: list[tuple[Body, Body]] = []
    if parser.take_keyword("else") or (not is_long and parser.take("else")):
        is_long = is_long or parser.peek() != "{"
        branches.append(([], parser.body() if is_long else parser.short_body()))
    if is_long:
        parser.expect("fi")
    return branches


def _while(parser: ZshParser, keyword: str) -> Command:
    return Loop("", [], parser.body(), parser.loop_body(), keyword == "until")


def _for(parser: ZshParser, keyword: str) -> Command:
    parser.peek()
    arithmetic = read_arithmetic(parser)
    if arithmetic:
        return Loop("", [Word([arithmetic])], [], parser.loop_body())
    names = [parser.name()]
    while parser.keyword() not in ("in", "do") and (name := parser.name()):
        names.append(name)
    words = _items(parser)
    parser.newlines()
    if keyword != "foreach" or parser.keyword() in ("do", "{"):
        return Loop(" ".join(names), words, [], parser.loop_body())
    parser.descend()
    body: Body = []
    while not parser.take_keyword("end"):
        body.append(parser.statement())
        parser.newlines()
    parser.depth -= 1
    return Loop(" ".join(names), words, [], body)


def _items(parser: ZshParser) -> list[Word]:
    if parser.take("("):
        words = parser.words(across_lines=True)
        parser.expect(")")
        return words
    parser.newlines()
    if parser.take_keyword("in"):
        return parser.words(across_lines=False)
    arguments = Expansion(True, True)
    arguments.name = "@"
    return [Word([arguments])]


def _repeat(parser: ZshParser, _: str) -> Command:
    count = parser.required_word()
    if count.literal and count.literal.isdecimal() and count.literal.strip("0"):
        return Loop("_", [Word([Text(f"{{1..{count.literal}}}", False)])], [], parser.loop_body())
    return Loop("", [count], [], parser.loop_body())


def _function(parser: ZshParser, _: str) -> Command:
    names = []
    while parser.peek() not in ("{", "(", "\n", ";"):
        names.append(parser.required_word())
    parser.take_empty_parentheses()
    return parser.function(names)


# Each starts just past its word.
READERS = {
    "if": _if,
    "while": _while,
    "until": _while,
    "for": _for,
    "foreach": _for,
    "select": _for,
    "repeat": _repeat,
    "function": _function,
}
