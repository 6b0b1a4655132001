"""Zsh's wildcards and their qualifiers, matched against the disk."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.globs import is_out_of_sight, kind_of, unescaped, walk_glob
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.values import Matched, stream
from harness.guard.effects.zsh.modifiers import modified
from harness.guard.effects.zsh.patterns import SPECIAL, Pattern, elements, escaped, split, split_exclusions
from harness.guard.effects.zsh.subscripts import Value, subscripted
from harness.guard.shell.expansions import DELIMITERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.expansion import Field
    from harness.guard.effects.globs import NameTest
    from harness.guard.effects.interpreter import Interpreter

KINDS = {".": disk.FILE, "/": disk.FOLDER, "@": disk.LINK}
EXACT = frozenset("./@DN^[")  # the qualifiers after which it is still known which path comes first
# These narrow the matches in ways that are not followed, so every match counts.
OTHERS = frozenset("F=p*%rwxAIERWXsStUGMTn-,bd")


class Qualifiers:
    """What the parentheses at the end of a pattern ask for. `valid` is False if they are an ordinary group."""

    def __init__(self, text: str) -> None:
        self.letters: set[str] = set()
        self.kinds: list[tuple[int, bool]] = []  # and whether a path must be of that kind, or must not
        self.commands: list[str] = []
        self.subscript = self.modifiers = ""
        self.wanted = self.valid = True
        while text and self.valid:
            self.letters.add(text[0])
            text = self._read(text[0], text[1:])

    def _read(self, letter: str, rest: str) -> str:
        """Take in one qualifier, and give back the text after it."""
        if letter in KINDS:
            self.kinds.append((KINDS[letter], self.wanted))
        elif letter == "^":
            self.wanted = not self.wanted
        elif letter == ":":
            self.modifiers, rest = rest, ""
        elif letter == "[":
            self.subscript, _, rest = rest.partition("]")
        elif letter == "+":
            self.commands.append(rest)
            return ""
        else:
            return self._skip_argument(letter, rest)
        return rest

    def _skip_argument(self, letter: str, rest: str) -> str:
        """Give the text after a qualifier whose meaning is not followed."""
        if letter in "efugP":
            return self._read_argument(letter, rest)
        if letter in "amcLlY":
            self.valid = rest.lstrip("MwhmsdkKgGpP+-")[:1].isdigit()
            return rest.lstrip("MwhmsdkKgGpP+-").lstrip("0123456789")
        if letter in "oO":
            return rest if rest[:1] in ("e", "+") else rest[1:]
        self.valid = letter in OTHERS or letter in EXACT
        return rest

    def _read_argument(self, letter: str, rest: str) -> str:
        if letter != "e" and rest[:1] in tuple("0123456789=+-"):
            return rest.lstrip("0123456789=+-?")
        argument, closer, rest = rest[1:].partition(DELIMITERS.get(rest[:1], rest[:1] or UNKNOWN))
        self.valid = bool(closer)
        if letter == "e":
            self.commands.append(argument)
        return rest


def expand_zsh_glob(shell: Interpreter, field: Field) -> list[str]:
    """The arguments that a word with wildcards stands for."""
    pattern, qualifiers = _without_qualifiers(escaped(field))
    dots = "D" in qualifiers.letters or shell.scope.has_option("globdots")
    paths = matching_paths(shell, pattern, dots)
    if not is_out_of_sight(shell.site, pattern):
        paths = _qualified(shell, paths, qualifiers)
    for command in qualifiers.commands:
        shell.scope["REPLY"] = stream(load=lambda: "\n".join(paths))
        shell.captured(lambda: shell.subshell(lambda: shell.text(command)))  # noqa: B023 (called at once)
    if not paths:
        return _unmatched(shell, field, qualifiers)
    if qualifiers.modifiers:
        return [Matched(modified(shell, path, qualifiers.modifiers)) for path in paths]
    return [Matched(path) for path in paths]


def _unmatched(shell: Interpreter, field: Field, qualifiers: Qualifiers) -> list[str]:
    """What is left of a word that matches nothing. Zsh runs nothing, but an earlier program may make a match."""
    may_be_empty = "N" in qualifiers.letters or shell.scope.has_option("nullglob")
    return [] if may_be_empty and shell.settled else [Matched("".join([piece for piece, _ in field]))]


def _without_qualifiers(pattern: str) -> tuple[str, Qualifiers]:
    *stem, last = elements(pattern)
    if stem and last.startswith("("):
        qualifiers = Qualifiers(unescaped(last[3:-1] if last.startswith("(#q") else last[1:-1]))
        if qualifiers.valid:
            return "".join(stem), qualifiers
    return pattern, Qualifiers("")


def matching_paths(shell: Interpreter, pattern: str, dots: bool = False) -> list[str]:
    """The paths that fit; where the disk cannot tell, the pattern itself."""
    if is_out_of_sight(shell.site, pattern):
        return [unescaped(pattern)]
    extended = shell.scope.has_option("extendedglob")
    wanted, *excluded = split_exclusions(pattern, extended)
    flags = "(#i)" if extended and "(#i)" in wanted else ""
    components = ["**" if component == "***" else component for component in split(wanted, "/")]

    def name_test(component: str) -> NameTest | None:
        if _is_plain(component, flags):
            return None
        wanted_names, shows_hidden = Pattern(flags + component, extended), dots or _names_hidden(component)
        return lambda name: (shows_hidden or name[0] != ".") and wanted_names.matches(name)

    return sorted(_without(walk_glob(shell.files, shell.site.cwd, components, name_test, dots), excluded))


def _without(paths: list[str], excluded: list[str]) -> list[str]:
    patterns = [Pattern(source, extended=True) for source in excluded]
    return [path for path in paths if UNKNOWN in path or not any(pattern.matches(path) for pattern in patterns)]


def _is_plain(component: str, flags: str) -> bool:
    """Whether a component stands for just the name that it spells."""
    return component in ("", ".", "..") or (SPECIAL.isdisjoint(component) and not flags)


def _names_hidden(component: str) -> bool:
    """Whether a pattern, or one of its choices, starts with a dot."""
    return component.lstrip("(")[:1] == "." or "|." in component


def _of_kind(shell: Interpreter, paths: list[str], kind: int, wanted: bool, follows_links: bool) -> list[str]:
    """The paths that are of a kind, or that are not. A link that is followed may lead to either."""
    kinds = [(path, kind_of(shell.files, shell.site.cwd, path)) for path in paths]
    return [path for path, found in kinds if (found == kind) == wanted or (follows_links and found == disk.LINK)]


def _qualified(shell: Interpreter, paths: list[str], qualifiers: Qualifiers) -> list[str]:
    if any(UNKNOWN in path for path in paths) or "," in qualifiers.letters:
        return paths
    for kind, wanted in qualifiers.kinds:
        paths = _of_kind(shell, paths, kind, wanted, follows_links="-" in qualifiers.letters)
    if qualifiers.subscript and qualifiers.letters <= EXACT | {":"} and shell.settled:
        return list(filter(None, subscripted(shell, Value(paths, True), qualifiers.subscript, 1).items))
    return paths
