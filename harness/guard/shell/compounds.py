"""The commands that open with a reserved word or a parenthesis. Loaded only when one is met."""

from __future__ import annotations

from harness.guard.shell import ShellSyntaxError
from harness.guard.shell.dollars import read_arithmetic
from harness.guard.shell.nodes import Case, Function, Group, If, Loop, Parameter, Simple, Word, alone

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.shell.nodes import Body, Command
    from harness.guard.shell.parser import Parser


def parenthesized(parser: Parser) -> Command:
    """Read `((…))` or a subshell, from its first parenthesis."""
    arithmetic = read_arithmetic(parser)
    if arithmetic:
        return Simple([], [Word.of("(("), Word([arithmetic])], [])
    parser.position += 1
    return Group(parser.body_until(")"), True)


def _function(parser: Parser) -> Command:
    name = parser.required_word().literal or ""
    parser.take_empty_parentheses()
    return function_body(parser, name)


def function_body(parser: Parser, name: str) -> Function:
    parser.newlines()
    parser.descend()
    function = Function(name, parser.command())
    parser.depth -= 1
    return function


def _braces(parser: Parser) -> Command:
    return Group(parser.body_until("}"), False)


def _if(parser: Parser) -> Command:
    branches = [(parser.body_until("then"), parser.body())]
    while parser.take_keyword("elif"):
        branches.append((parser.body_until("then"), parser.body()))
    if parser.take_keyword("else"):
        branches.append(([], parser.body()))
    parser.expect("fi")
    return If(branches)


def _while(parser: Parser) -> Command:
    until = parser.text.endswith("until", 0, parser.position)
    return Loop("", [], parser.body_until("do"), parser.body_until("done"), until)


def _for(parser: Parser) -> Command:
    parser.peek()
    arithmetic = read_arithmetic(parser)
    if arithmetic:
        return Loop("", [Word([arithmetic])], [], _loop_body(parser))
    name = parser.name()
    parser.newlines()
    if parser.take_keyword("in"):
        words = parser.words(across_lines=False)
    else:
        words = [Word([Parameter("@", True)])]
    return Loop(name, words, [], _loop_body(parser))


def _loop_body(parser: Parser) -> Body:
    parser.take(";")
    parser.newlines()
    if parser.take_keyword("do"):
        return parser.body_until("done")
    parser.expect("{")
    return alone(_braces(parser))


def _case(parser: Parser) -> Command:
    subject = parser.required_word()
    parser.newlines()
    closer = "}" if parser.zsh and parser.take("{") else "esac"
    if closer == "esac":
        parser.expect("in")
    arms: list[tuple[list[Word], Body]] = []
    while True:
        parser.newlines()
        if parser.take_keyword(closer):
            return Case(subject, arms)
        parser.take("(")
        patterns = [parser.required_word()]
        while parser.take("|"):
            patterns.append(parser.required_word())
        parser.expect(")")
        arms.append((patterns, parser.body()))
        if not any(parser.take(ending) for ending in (";;&", ";;", ";&", ";|")) and parser.keyword() != closer:
            raise ShellSyntaxError("expected ;; or esac")


def _double_brackets(parser: Parser) -> Command:
    words = [Word.of("[[")]
    while True:
        parser.newlines()
        if parser.take_keyword("]]"):
            return Simple([], [*words, Word.of("]]")], [])
        if not parser.peek():
            raise ShellSyntaxError("expected ]]")
        word = parser.word()
        if word is None:  # in here `<`, `(` and `&&` belong to the test
            end = parser.position + (2 if parser.text.startswith(("&&", "||"), parser.position) else 1)
            word, parser.position = Word.of(parser.text[parser.position : end]), end
        words.append(word)


# Each starts just past its word.
READERS = {
    "{": _braces,
    "if": _if,
    "while": _while,
    "until": _while,
    "for": _for,
    "select": _for,
    "case": _case,
    "function": _function,
    "[[": _double_brackets,
}
