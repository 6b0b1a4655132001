"""JavaScript or TypeScript text to a syntax tree.

The reader is forgiving: it never goes back, and it steps over what it does not know.
"""

from __future__ import annotations

import ast

from harness.guard.effects.model import UNKNOWN

from .js_tokens import Token, tokenize
from .nodes import STAND_IN, TOO_DEEP, Block, Function, Store, Unreadable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

END = Token("end", "", newline=True)
OPAQUE = ast.Constant(...)
LEVELS = ("|| ??", "&&", "| & ^ == != === !== < > <= >= in instanceof", "+ -", "* / %")
PRECEDENCE = {operator: level for level, operators in enumerate(LEVELS, 1) for operator in operators.split()}
ASSIGNMENTS = frozenset("= += -= *= %= |= &= ^= ||= &&= ??=".split())
PREFIXES = frozenset("! - + ~ ++ -- typeof void delete throw yield".split())
DECLARING = ("const", "let", "var")
MODIFIERS = frozenset("async static get set public private protected readonly".split())


def parse(source: str) -> list[Any]:
    return Reader(tokenize(source.replace(UNKNOWN, STAND_IN))).statements()


class Reader:
    """Reads the tokens between one pair of brackets."""

    def __init__(self, tokens: list[Token]) -> None:
        self.rest = [END, END, *reversed(tokens)]
        self.advance()

    def advance(self) -> None:
        token = self.rest.pop() if len(self.rest) > 1 else END
        self.kind, self.content, self.newline = token.kind, token.content, token.newline
        self.following = self.rest[-1]
        self.word = self.content if self.kind == "name" else self.kind

    def take(self) -> Any:
        content = self.content
        self.advance()
        return content

    def accept(self, word: str) -> bool:
        found = self.word == word
        if found:
            self.advance()
        return found

    def group(self, bracket: str) -> Reader:
        return Reader(self.take() if self.kind == bracket else [])

    def skip_type(self, *stops: str) -> None:
        depth = 0
        self.advance()
        while self.kind != "end" and (depth > 0 or not (self.word in stops or self.kind == ";" or self.newline)):
            depth += {"<": 1, ">": -1}.get(self.kind, 0)
            self.advance()

    def statements(self) -> list[Any]:
        hoisted: list[Any] = []
        body: list[Any] = []
        while self.kind != "end":
            try:
                while self.word in ("export", "default", "async") and self.following.kind == "name":
                    self.advance()
                is_hoisted = self.word in ("function", "import") and self.following.kind != "("
                (hoisted if is_hoisted else body).extend(self.statement())
            except RecursionError:
                body.append(Unreadable(TOO_DEEP))
                self.advance()
        return hoisted + body

    def statement(self) -> list[Any]:
        if self.kind == "{":
            return [Block(self.group("{").statements())]
        if self.word in DECLARING:
            return self.declarations()
        if self.word in ("function", "class", "interface") and self.following.kind == "name":
            return self.definition(self.following.content)
        if self.word == "import" and self.following.kind not in ("(", "."):
            return self.imports()
        return self.control_statement()

    def definition(self, name: str) -> list[Any]:
        if self.word == "function":
            return [ast.Assign([ast.Name(name)], self.primary())]
        if self.word == "class":
            return [self.class_(name)]
        self.skip_type("{")
        self.advance()
        return []

    def control_statement(self) -> list[Any]:
        """A branch, loop or return; or else an expression."""
        if self.accept("if"):
            test, body = self.group("(").expression(), self.statement()
            self.accept(";")
            return [ast.If(test, body, self.statement() if self.accept("else") else [])]
        if self.accept("for"):
            return [self.for_loop()]
        if self.accept("return"):
            return [ast.Return(None if self.newline else self.expression())]
        if self.word in ("while", "switch", "catch", "try", "finally", "do", "case", ";", ",", ":"):
            self.advance()
            return []
        return [self.expression()]

    def for_loop(self) -> Block:
        self.accept("await")
        head = self.group("(")
        if not any(token.is_name("of") for token in head.rest):
            return Block([*head.statements(), *self.statement()])
        if head.word in DECLARING:
            head.advance()
        target = head.primary()
        head.advance()
        return Block([ast.For(target, head.expression(), self.statement(), [])])

    def declarations(self) -> list[Any]:
        found: list[Any] = []
        while not found or self.kind == ",":
            self.advance()
            target = self.primary()
            if self.kind == ":":
                self.skip_type("=", ",")
            found.append(ast.Assign([target], self.expression() if self.accept("=") else ast.Constant(None)))
        return found

    def imports(self) -> list[Any]:
        targets: list[Any] = []
        self.advance()
        while self.kind in ("name", "{", "*", ",") and self.word != "from":
            if self.kind == "{":
                names = [Token(":", ":") if token.is_name("as") else token for token in self.take()]
                targets.append(Reader(names).object())
            elif (word := self.take()) not in ("*", ",", "as", "type"):
                targets.append(ast.Name(word))
        self.accept("from")
        source = ast.Call(ast.Name("import"), [self.primary()], [])
        return [ast.Assign(targets, source)] if targets else []

    def class_(self, name: str) -> Any:
        while self.kind not in ("{", "end"):
            self.advance()
        members = self.group("{").object()
        node = ast.ClassDef.__new__(ast.ClassDef)  # its constructor differs between versions of Python
        node.name = name
        node.body = [
            ast.Assign([ast.Name(key.value)], value.value if isinstance(value, Store) else value)
            for key, value in zip(members.keys, members.values)
            if isinstance(key, ast.Constant) and isinstance(key.value, str)
        ]
        return node

    def object(self) -> ast.Dict:
        node = ast.Dict([], [])
        while self.kind != "end":
            if self.kind in (",", ";", "*") or (self.word in MODIFIERS and self.following.kind == "name"):
                self.advance()
            elif self.accept("..."):
                node.keys.append(None)
                node.values.append(self.expression())
            else:
                value: Any = ast.Name(self.word)
                key = self.group("[").expression() if self.kind == "[" else ast.Constant(self.take())
                if self.kind == "(":
                    value = self.function()
                elif self.accept(":"):
                    value = self.expression()
                elif self.accept("="):
                    value = Store(value, self.expression())
                node.keys.append(key)
                node.values.append(value)
        return node

    def sequence(self, parameters: bool = False) -> list[Any]:
        found: list[Any] = []
        while self.kind != "end":
            if self.accept(","):
                found.append(OPAQUE)  # a hole, as in [, second]
                continue
            is_rest = self.accept("...")
            node = self.primary() if parameters else self.expression()
            if parameters and self.kind in (":", "?"):
                self.skip_type("=", ",")
            if parameters and self.accept("="):
                node = Store(node, self.expression())
            found.append(ast.Starred(node) if is_rest else node)
            self.accept(",")
        return found

    def function(self) -> Function:
        parameters = [ast.Name(self.take())] if self.kind == "name" else self.group("(").sequence(parameters=True)
        if self.kind == ":":
            self.skip_type("=>", "{")
        self.accept("=>")
        body = self.group("{").statements() if self.kind == "{" else [ast.Return(self.expression())]
        return Function(parameters, body)

    def expression(self) -> Any:
        node = self.binary(1)
        if self.accept("?"):
            body = self.expression()
            self.accept(":")
            return ast.IfExp(node, body, self.expression())
        if self.kind in ASSIGNMENTS:
            operator, value = self.take(), self.expression()
            return ast.AugAssign(node, ast.Add(), value) if operator == "+=" else Store(node, value)
        return node

    def binary(self, least: int) -> Any:
        node = self.operand()
        while (level := PRECEDENCE.get(self.word, 0)) >= least:
            operator, right = self.take(), self.binary(level + 1)
            if level <= 2:
                node = ast.BoolOp(ast.And() if operator == "&&" else ast.Or(), [node, right])
            elif operator in ("==", "===", "!=", "!=="):
                node = ast.Compare(node, [ast.NotEq() if "!" in operator else ast.Eq()], [right])
            else:
                node = ast.BinOp(node, ast.Add() if operator == "+" else ast.Sub(), right)
        return node

    def operand(self) -> Any:
        while self.word in ("await", "new", "async") and self.following.kind not in ("=>", ".", "="):
            self.advance()
        if self.word in PREFIXES:
            return ast.UnaryOp(ast.USub() if self.take() == "-" else ast.Not(), self.operand())
        if self.kind in ("name", "(") and self.starts_arrow():
            return self.function()
        node = self.primary()
        while longer := self.access(node) or self.postfix(node):
            node = longer
        return node

    def access(self, node: Any) -> Any:
        """The node with the member, call or index that follows it; None if none does."""
        if self.kind in (".", "?."):
            self.advance()
            return ast.Attribute(node, self.take()) if self.kind == "name" else node
        if self.kind == "(":
            return ast.Call(node, Reader(self.take()).sequence(), [])
        if self.kind == "[":
            return ast.Subscript(node, Reader(self.take()).expression())
        return ast.Call(node, [self.primary()], []) if self.kind == "`" else None

    def postfix(self, node: Any) -> Any:
        """The node with the operator or the type that follows it on its line; None if none does."""
        if self.newline:
            return None
        if self.kind in ("!", "++", "--"):
            return node if self.take() == "!" else Store(node, OPAQUE)
        if self.word in ("as", "satisfies"):
            self.skip_type(",", ":")
            return node
        return None

    def starts_arrow(self) -> bool:
        if self.following.kind != ":" or self.kind != "(":
            return self.following.kind == "=>"
        ahead = [token.kind for token in self.rest[-2:-10:-1]]  # (a): Promise<void> =>
        return "=>" in ahead and {*ahead[: ahead.index("=>")]} <= {"name", "<", ">", "[", "|"}

    def primary(self) -> Any:
        kind, content = self.kind, self.take()
        if kind == "name" and content == "function":
            while self.kind not in ("(", "end"):
                self.advance()
            return self.function()
        return _bracketed(kind, content) if kind in ("`", "(", "[", "{") else _atom(kind, content)


def _atom(kind: str, text: str) -> Any:
    if kind == "name":
        return ast.Name(text)
    if kind == "string":
        return ast.Constant(text)
    return ast.Constant(int(text)) if kind == "number" and text.isdecimal() and len(text) < 19 else OPAQUE


def _bracketed(bracket: str, tokens: list[Token]) -> Any:
    if bracket == "`":
        return ast.JoinedStr([Reader(part.content if part.kind == "{" else [part]).expression() for part in tokens])
    if bracket == "{":
        return Reader(tokens).object()
    parts = Reader(tokens).sequence()
    if bracket == "[":
        return ast.List(parts)
    return parts[0] if len(parts) == 1 else ast.BoolOp(ast.And(), parts or [OPAQUE])
