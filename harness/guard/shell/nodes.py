"""The syntax tree. Plain classes with slots: dataclasses would cost more to import than a whole verdict."""

from __future__ import annotations

TYPE_CHECKING = False


class Text:
    __slots__ = ("value", "quoted")

    def __init__(self, value: str, quoted: bool) -> None:
        self.value = value
        self.quoted = quoted


class Parameter:
    """`$name` or `${name[index]<operator>argument}`. Any richer form is an Expansion."""

    __slots__ = ("name", "quoted", "index", "operator", "argument")

    def __init__(self, name: str, quoted: bool, index: str = "", operator: str = "", argument: Parts = ()) -> None:
        self.name = name
        self.quoted = quoted
        self.index = index
        self.operator = operator
        self.argument = argument


class Expansion:
    """`${(flags)subject[subscript]<operator>argument}`, and every parameter that is read by the rules of `zsh`.

    `flags` has each flag's argument, and the signs before the name. The subject is `name`, or else what is `nested`.
    The operator `:` starts modifiers or a slice. A form that is not modelled has the operator "other".
    """

    __slots__ = ("zsh", "quoted", "flags", "name", "nested", "subscripts", "operator", "argument")

    def __init__(self, zsh: bool, quoted: bool) -> None:
        self.zsh = zsh
        self.quoted = quoted
        self.flags: dict[str, str] = {}
        self.name = ""
        self.nested: list[Part] = []
        self.subscripts: list[Parts] = []
        self.operator = ""
        self.argument: Parts = ()


class Substitution:
    """Commands inside a word. The opener is `$(` (also for backticks), `<(` or `>(`."""

    __slots__ = ("opener", "body", "quoted")

    def __init__(self, opener: str, body: Body, quoted: bool) -> None:
        self.opener = opener
        self.body = body
        self.quoted = quoted


class Arithmetic:
    __slots__ = ("parts",)

    def __init__(self, parts: Parts) -> None:
        self.parts = parts


class Word:
    """One shell word.

    `literal` is the word's value if it needs no expansion. `array` holds the elements of `name=(…)`.
    """

    __slots__ = ("parts", "literal", "array")

    def __init__(self, parts: Parts, literal: str | None = None, array: list[Word] | None = None) -> None:
        self.parts = parts
        self.literal = literal
        self.array = array

    @staticmethod
    def of(value: str) -> Word:
        """A word that is this text as it stands."""
        return Word([Text(value, True)], value)


class Assignment:
    """`name=value`.

    `index` is what stood in the brackets of `name[index]=value`, whose value is an array of one element.
    """

    __slots__ = ("name", "value", "append", "index")

    def __init__(self, name: str, value: Word, append: bool, index: str = "") -> None:
        self.index = index
        self.name = name
        self.value = value
        self.append = append


class Redirect:
    """A redirection, such as `2>log`.

    `descriptor` is what was written before the operator, if anything. A heredoc's target is its body.
    """

    __slots__ = ("descriptor", "operator", "target")

    def __init__(self, descriptor: str, operator: str, target: Word) -> None:
        self.descriptor = descriptor
        self.operator = operator
        self.target = target


class Simple:
    """A simple command. `[[ … ]]` and `(( … ))` are ones too, with the opening bracket as their first word."""

    __slots__ = ("assignments", "words", "redirects")

    def __init__(self, assignments: list[Assignment], words: list[Word], redirects: list[Redirect]) -> None:
        self.assignments = assignments
        self.words = words
        self.redirects = redirects


class Group:
    """Braces or a subshell. Any other compound command that has redirections is wrapped in one."""

    __slots__ = ("body", "subshell", "redirects")

    def __init__(self, body: Body, subshell: bool) -> None:
        self.body = body
        self.subshell = subshell
        self.redirects: list[Redirect] = []


class If:
    """Each branch is a condition and a body. That of `else` has an empty condition."""

    __slots__ = ("branches",)

    def __init__(self, branches: list[tuple[Body, Body]]) -> None:
        self.branches = branches


class Loop:
    """`for name in words`, or with no name, a loop on a condition. Zsh may have several names, with spaces between."""

    __slots__ = ("name", "words", "condition", "body", "until")

    def __init__(self, name: str, words: list[Word], condition: Body, body: Body, until: bool = False) -> None:
        self.until = until
        self.name = name
        self.words = words
        self.condition = condition
        self.body = body


class Case:
    __slots__ = ("subject", "arms")

    def __init__(self, subject: Word, arms: list[tuple[list[Word], Body]]) -> None:
        self.subject = subject
        self.arms = arms


class Function:
    __slots__ = ("name", "body")

    def __init__(self, name: str, body: Command) -> None:
        self.name = name
        self.body = body


class Pipeline:
    """Commands joined by `|`. `joiner` ties it to the pipeline before it: `&&`, `||`, or nothing for the first."""

    __slots__ = ("joiner", "commands", "negated")

    def __init__(self, joiner: str, commands: list[Command], negated: bool = False) -> None:
        self.joiner = joiner
        self.commands = commands
        self.negated = negated


class Statement:
    __slots__ = ("pipelines", "background")

    def __init__(self, pipelines: list[Pipeline], background: bool = False) -> None:
        self.pipelines = pipelines
        self.background = background


def alone(command: Command) -> Body:
    """A body of this one command."""
    return [Statement([Pipeline("", [command])])]


if TYPE_CHECKING:
    from typing import List, Sequence, Union

    Part = Union[Text, Parameter, Expansion, Substitution, Arithmetic]
    Parts = Sequence[Part]
    Command = Union[Simple, Group, If, Loop, Case, Function]
    Body = List[Statement]
