"""The steps of a JavaScript or TypeScript program, for Node, Bun or Deno.

The reader is forgiving: it never goes back, and it steps over what it does not know.
"""

from __future__ import annotations

import ast

from . import UNKNOWN, Step
from .js_tokens import tokenize
from .library import Library
from .nodes import STAND_IN, TOO_DEEP, Block, Function, Store, Unreadable
from .text import parent
from .values import FALSE, NONE, TRUE, Value, listing
from .walker import Walker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .js_tokens import Token

END = ("end", "", True)
OPAQUE = ast.Constant(...)
LEVELS = ("|| ??", "&&", "| & ^ == != === !== < > <= >= in instanceof", "+ -", "* / %")
PRECEDENCE = {operator: level for level, operators in enumerate(LEVELS, 1) for operator in operators.split()}
ASSIGNMENTS = frozenset("= += -= *= %= |= &= ^= ||= &&= ??=".split())
PREFIXES = frozenset("! - + ~ ++ -- typeof void delete throw yield".split())
MODIFIERS = frozenset("async static get set public private protected readonly".split())


def scan(source: str, argv: list[str], env: dict[str, str]) -> list[Step]:
    script, *rest = [Value(arg) for arg in argv or ["-c"]]
    known = {"true": TRUE, "false": FALSE, "null": NONE, "undefined": NONE, "path.sep": Value("/")}
    known["process.argv"] = known["Bun.argv"] = listing([Value("node"), *[script] * (script.text != "-c"), *rest])
    known["Deno.args"] = listing(rest)
    known["process.execPath"] = Value("node")
    known.update(dict.fromkeys(("__filename", "import.meta.url", "import.meta.filename", "import.meta.path"), script))
    folder = Value(parent(script.text))
    known.update(dict.fromkeys(("__dirname", "import.meta.dirname", "import.meta.dir"), folder))
    return Walker(Library(env, known), parse).scan(source)


def parse(source: str) -> list[Any]:
    return Reader(tokenize(source.replace(UNKNOWN, STAND_IN))).statements()


class Reader:
    """Reads the tokens between one pair of brackets."""

    def __init__(self, tokens: list[Token]) -> None:
        self.rest = [END, END, *reversed(tokens)]
        self.advance()

    def advance(self) -> None:
        self.kind, self.content, self.newline = self.rest.pop() if len(self.rest) > 1 else END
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
            depth += (self.kind == "<") - (self.kind == ">")
            self.advance()

    def statements(self) -> list[Any]:
        hoisted: list[Any] = []
        body: list[Any] = []
        while self.kind != "end":
            try:
                while self.word in ("export", "default", "async") and self.rest[-1][0] == "name":
                    self.advance()
                (hoisted if self.word in ("function", "import") and self.rest[-1][0] != "(" else body).extend(
                    self.statement()
                )
            except RecursionError:
                body.append(Unreadable(TOO_DEEP))
                self.advance()
        return hoisted + body

    def statement(self) -> list[Any]:
        word, following = self.word, self.rest[-1][0]
        if self.kind == "{":
            return [Block(self.group("{").statements())]
        if word in ("const", "let", "var"):
            return self.declarations()
        if word in ("function", "class") and following == "name":
            name = self.rest[-1][1]
            return [ast.Assign([ast.Name(name)], self.primary())] if word == "function" else [self.class_(name)]
        if word == "import" and following not in ("(", "."):
            return self.imports()
        if word == "interface" and following == "name":
            self.skip_type("{")
            self.advance()
        elif self.accept("if"):
            test, body = self.group("(").expression(), self.statement()
            self.accept(";")
            return [ast.If(test, body, self.statement() if self.accept("else") else [])]
        elif self.accept("for"):
            self.accept("await")
            head = self.group("(")
            if not any(token[:2] == ("name", "of") for token in head.rest):
                return [Block([*head.statements(), *self.statement()])]
            if head.word in ("const", "let", "var"):
                head.advance()
            target = head.primary()
            head.advance()
            return [Block([ast.For(target, head.expression(), self.statement(), [])])]
        elif self.accept("return"):
            return [ast.Return(None if self.newline else self.expression())]
        elif word in ("while", "switch", "catch", "try", "finally", "do", "case", ";", ",", ":"):
            self.advance()
        else:
            return [self.expression()]
        return []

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
                names = [(":", ":", False) if token[:2] == ("name", "as") else token for token in self.take()]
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
            if self.kind in (",", ";", "*") or (self.word in MODIFIERS and self.rest[-1][0] == "name"):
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
        while self.word in ("await", "new", "async") and self.rest[-1][0] not in ("=>", ".", "="):
            self.advance()
        if self.word in PREFIXES:
            return ast.UnaryOp(ast.USub() if self.take() == "-" else ast.Not(), self.operand())
        if self.kind in ("name", "(") and self.starts_arrow():
            return self.function()
        node = self.primary()
        while True:
            if self.kind in (".", "?."):
                self.advance()
                node = ast.Attribute(node, self.take()) if self.kind == "name" else node
            elif self.kind == "(":
                node = ast.Call(node, Reader(self.take()).sequence(), [])
            elif self.kind == "[":
                node = ast.Subscript(node, Reader(self.take()).expression())
            elif self.kind == "`":
                node = ast.Call(node, [self.primary()], [])
            elif self.kind in ("!", "++", "--") and not self.newline:
                node = node if self.take() == "!" else Store(node, OPAQUE)
            elif self.word in ("as", "satisfies") and not self.newline:
                self.skip_type(",", ":")
            else:
                return node

    def starts_arrow(self) -> bool:
        if self.rest[-1][0] != ":" or self.kind != "(":
            return self.rest[-1][0] == "=>"
        ahead = [token[0] for token in self.rest[-2:-10:-1]]  # (a): Promise<void> =>
        return "=>" in ahead and {*ahead[: ahead.index("=>")]} <= {"name", "<", ">", "[", "|"}

    def primary(self) -> Any:
        kind, content = self.kind, self.take()
        if kind == "name" and content == "function":
            while self.kind not in ("(", "end"):
                self.advance()
            return self.function()
        if kind == "name":
            return ast.Name(content)
        if kind == "string":
            return ast.Constant(content)
        if kind == "number" and content.isdecimal() and len(content) < 19:
            return ast.Constant(int(content))
        if kind == "`":
            return ast.JoinedStr([Reader(part[1] if part[0] == "{" else [part]).expression() for part in content])
        if kind == "(":
            parts = Reader(content).sequence()
            return parts[0] if len(parts) == 1 else ast.BoolOp(ast.And(), parts or [OPAQUE])
        if kind == "[":
            return ast.List(Reader(content).sequence())
        return Reader(content).object() if kind == "{" else OPAQUE
