"""Words to arguments: braces, tilde, parameters, substitutions, splitting and globs, in the shell's order."""

from __future__ import annotations

from harness import LimitError, patterns
from harness.effects.model import GAP
from harness.effects.values import Stream, changed, joined, loaded, spaced
from harness.shell.nodes import Parameter, Substitution, Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import List, Tuple

    from harness.effects.interpreter import Interpreter
    from harness.shell.nodes import Part, Parts, Word

    Field = List[Tuple[str, bool]]  # pieces of one argument, and whether each was quoted

MAX_EXPANDED = 1 << 26
WORD_COST = 64  # what a word takes in memory, besides its text


def arguments(shell: Interpreter, words: list[Word], globs: bool = True) -> list[str]:
    result: list[str] = []
    for word in words:
        if word.literal is not None:
            result.append(word.literal)
            continue
        variants = [word.parts]
        if any(isinstance(part, Text) and not part.quoted and "{" in part.value for part in word.parts):
            from harness.effects.braces import expand_braces

            variants = expand_braces(word.parts)
        for parts in variants:
            for field in _fields(shell, parts):
                if globs and any(not quoted and (patterns.is_wild(text) or "(" in text) for text, quoted in field):
                    from harness.effects.globs import expand_glob

                    result += expand_glob(shell.files, shell.site, _pattern(field), "".join([t for t, _ in field]))
                else:
                    result.append(joined([text for text, _ in field], by_line=True))
    return result


def text(shell: Interpreter, parts: Parts) -> str:
    """One value, with no splitting and no globs: an assignment or a heredoc."""
    values = [spaced(_values(shell, part)) for part in _with_tilde(shell, parts)]
    return joined([value for value in values if value], by_line=not any("\n" in value for value in values))


def pattern(shell: Interpreter, parts: Parts) -> str:
    return _pattern([(spaced(_values(shell, part)), getattr(part, "quoted", True)) for part in parts])


def _pattern(field: Field) -> str:
    return "".join([patterns.escape(piece) if quoted else piece for piece, quoted in field])


def _fields(shell: Interpreter, parts: Parts) -> list[Field]:
    fields: list[Field] = [[]]
    for part in _with_tilde(shell, parts):
        if isinstance(part, Text):
            if part.value or part.quoted:
                fields[-1].append((part.value, part.quoted))
            continue
        for index, value in enumerate(_values(shell, part)):
            if index:
                fields.append([])
            if getattr(part, "quoted", True):
                fields[-1].append((value, True))
            elif isinstance(value, Stream):
                fields[-1].append((_one_word_a_line(value), True))
            else:
                for count, piece in enumerate(_split(value, shell.scope.text("IFS") or " \t\n")):
                    if count:
                        fields.append([])
                    if piece:
                        fields[-1].append((piece, False))
    return [[piece for piece in field if piece[0]] or field[:1] for field in fields if field]


def _split(value: str, separators: str) -> list[str]:
    for separator in separators[1:]:
        value = value.replace(separator, separators[0])
    return value.split(separators[0])


def _one_word_a_line(value: Stream) -> Stream:
    return changed(value, lambda: "\n".join(loaded(value).split()), value) if value.load else value


def _with_tilde(shell: Interpreter, parts: Parts) -> Parts:
    first = parts[0] if parts else None
    if not isinstance(first, Text) or first.quoted or "~" not in first.value:
        return parts
    before, _, after = first.value.partition("~")
    user, slash, rest = after.partition("/")
    if (before and not (before.endswith("=") and before[:-1].isidentifier())) or (not slash and len(parts) > 1):
        return parts
    if user in ("", "+", "-", shell.scope.text("USER")):
        folder = shell.site.cwd if user == "+" else shell.scope.text("OLDPWD" if user == "-" else "HOME") or GAP
    else:
        import pwd

        try:
            folder = pwd.getpwnam(user).pw_dir
        except (KeyError, ValueError):
            return parts
    return [Text(before + folder, True), Text(slash + rest, False), *parts[1:]]


def _values(shell: Interpreter, part: Part) -> list[str]:
    """What a part stands for. Only `$@` and arrays give more or less than one value."""
    if isinstance(part, Text):
        return [part.value]
    if isinstance(part, Substitution):
        return [shell.substitute(part)]
    if isinstance(part, Parameter):
        values = _variable(shell, part.name, part.index)
        if part.operator:
            from harness.effects.parameters import apply_operator

            values = apply_operator(shell, part, values)
        shell.expanded += sum(map(len, values or ())) + WORD_COST * len(values or ())
        if shell.expanded > MAX_EXPANDED:
            raise LimitError(f"its variables expand to more than {MAX_EXPANDED >> 20} MB")
        return values if values is not None else [shell.unknown_variable(part.name)]
    for inner in part.parts:  # arithmetic is not worked out, but it may run commands and set variables
        _values(shell, inner)
        if isinstance(inner, Text) and ("=" in inner.value or "++" in inner.value or "--" in inner.value):
            for name in "".join([each if each.isalnum() or each == "_" else " " for each in inner.value]).split():
                shell.scope[name] = GAP
    return [GAP]


def _variable(shell: Interpreter, name: str, index: str) -> list[str] | None:
    if name == "PWD":
        return [shell.site.cwd]
    if name in ("@", "*", "#") or (name.isdecimal() and name != "0"):
        name, index = "@", str(int(name) - 1) if name.isdecimal() else name
    value = shell.scope.get(name)
    if isinstance(value, tuple):
        shell.alternatives = max(shell.alternatives, len(value))
        value = value[min(shell.alternative, len(value) - 1)]
    if isinstance(value, str):
        return [value]
    if not isinstance(value, list):
        return None
    if index == "#":
        return [GAP if GAP in value else str(len(value))]
    if index in ("@", "*"):
        return value if index == "@" else [spaced(value)]
    return value[int(index or 0) :][:1] or [GAP if GAP in value else ""]
