"""Redirections: a descriptor, an operator and a target."""

from __future__ import annotations

from harness.guard.shell.nodes import Redirect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.shell.parser import Parser

OPERATORS = ("<<<", "<<-", "&>>", "<<", ">>", "<&", ">&", "<>", "&>", "<", ">")  # longest first


def read_redirect(parser: Parser) -> Redirect | None:
    """The redirection that starts here; else None, with the cursor unmoved."""
    text, start = parser.text, parser.position
    end = _descriptor_end(parser)
    if not text.startswith(OPERATORS, end) or text.startswith(("<(", ">("), end):
        return None
    operator = next(operator for operator in OPERATORS if text.startswith(operator, end))
    if (end > start and operator[0] == "&") or (operator == "<" and parser.number_range(end)):
        return None
    parser.position = end + len(operator)
    if operator[0] != "<":
        operator = _output_operator(parser, operator)
    return Redirect(text[start:end], operator, parser.required_word())


def _descriptor_end(parser: Parser) -> int:
    """Where the number or the `{name}` ends that may stand before an operator."""
    text, start = parser.text, parser.position
    end = start
    if text.startswith("{", start):
        parser.position += 1
        if parser.name() and text.startswith("}", parser.position):
            end = parser.position + 1
        parser.position = start
        return end
    while text[end : end + 1].isdigit():
        end += 1
    return end


def _output_operator(parser: Parser, operator: str) -> str:
    """Read the rest of `>>&`, `>|` or `>!`. To bash `>!x` writes the file `!x`, but nobody means that by `>! x`."""
    if operator == ">>" and parser.text.startswith("&", parser.position):
        operator, parser.position = "&>>", parser.position + 1
    ahead = parser.text[parser.position : parser.position + 2]
    if ahead[:1] == "!":
        parser.notes.differs = True
    if ahead[:1] == "|" or ahead == "! " or (parser.zsh and ahead[:1] == "!"):
        parser.position += 1
    return operator
