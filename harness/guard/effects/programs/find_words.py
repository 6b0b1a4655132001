"""The arguments of `find`, read so that they suit GNU's, BSD's and bfs, which Claude Code runs in their place.

Each of the three refuses a word that only another knows, so the line is read as the one that accepts it would.
"""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN

OPERATORS = frozenset("( ) ! , -not -a -and -o -or -exclude".split())
EXECS = ("-exec", "-execdir", "-ok", "-okdir")
PRINTS = ("-print", "-print0", "-printx")
WRITES = ("-fprint", "-fprint0", "-fls", "-fprintf")
ACTIONS = frozenset((*EXECS, *PRINTS, *WRITES, "-delete", "-ls", "-printf"))
SYNONYMS = {"-rm": "-delete", "-or": "-o", "-and": "-a", "-not": "!", "-wholename": "-path", "-iwholename": "-ipath"}
# These are true of every path.
SETTINGS = frozenset(
    "-- -xdev -mount -follow -noleaf -daystart -true -color -nocolor -ignore_readdir_race -noignore_readdir_race"
    " -noerror -status -unique -warn -nowarn -regextype -mindepth -maxdepth -files0-from -limit -D -S".split()
)
FLAG_LETTERS = "EHLPXdsx"
WITH_VALUE = frozenset(
    "-D -S -f -regextype -mindepth -maxdepth -files0-from -limit -printf -fprint -fprint0 -fls -name -iname -path"
    " -ipath -lname -ilname -regex -iregex -type -xtype -fstype -gid -uid -group -user -inum -links -perm -flags"
    " -samefile -size -used -xattrname -context -since".split()
)
TIMES = ("min", "time", "newer", "since")
WITHOUT_VALUE = frozenset(
    "-empty -prune -quit -false -hidden -nohidden -readable -writable -executable -nouser -nogroup -acl -capable"
    " -sparse -xattr".split()
)


def _takes_a_value(word: str) -> bool:
    return word in WITH_VALUE or word == "-depth" or word[2:] in TIMES or word.startswith("-newer")


class Term:
    """A word of the expression with its values. `found` takes the paths that reach an action."""

    def __init__(self, word: str, values: list[str]) -> None:
        self.word = word
        self.values = values
        self.value = values[0] if values else ""
        self.found: list[str] = []


class FindLine:
    """The paths to start from, the one-letter flags, and the terms of the expression. They may come in any order."""

    def __init__(self, args: list[str]) -> None:
        self.starts: list[str] = []
        self.flags = ""
        self.terms: list[Term] = []
        self._rest = args[::-1]
        while self._rest:
            self._read(self._rest.pop())
        if not any(term.word in ACTIONS for term in self.terms):
            self.terms = [Term("(", []), *self.terms, Term(")", []), Term("-print", [])]

    def values(self, word: str) -> list[str]:
        return [term.value for term in self.terms if term.word == word]

    def follows_links(self) -> bool:
        return "L" in self.flags or bool(self.values("-follow"))

    def selects(self) -> bool:
        """Whether the expression may leave out some file."""
        return any(
            term.word == "-maxdepth"
            or not (term.word in SETTINGS or term.word in ACTIONS or term.word in ("(", ")", "-a", "-o", ","))
            for term in self.terms
            if (term.word, term.value) != ("-type", "f")
        )

    def _read(self, arg: str) -> None:
        word = SYNONYMS.get(arg, arg)
        if self._is_path(word):
            self.starts.append(arg)
        elif word == "-depth" and not self._number_follows():
            self._set_flags("d")
        elif word[:1] == "-" and word[1:].lstrip(FLAG_LETTERS) in ("", "f"):
            self._set_flags(word[1:])
        elif word[:2] in ("-O", "-j"):  # how hard to optimise, and on how many threads
            self._set_flags("")
        else:
            self.terms.append(Term(word, self._values_of(word)))

    def _is_path(self, word: str) -> bool:
        if word == UNKNOWN:  # once the paths are given and the tests have begun, most likely more tests
            return not self.starts or all(term.word in SETTINGS for term in self.terms)
        return word == "-" or not (word.startswith("-") or word in OPERATORS)

    def _set_flags(self, letters: str) -> None:
        self.flags += letters
        self.terms.append(Term("-true", []))
        if letters.endswith("f"):
            self.starts += self._take(1)

    def _number_follows(self) -> bool:
        return bool(self._rest) and (self._rest[-1].lstrip("+-").isdecimal() or self._is_unknown_number())

    def _is_unknown_number(self) -> bool:
        return bool(self.starts) and self._rest[-1].lstrip("+-") == UNKNOWN

    def _take(self, count: int) -> list[str]:
        return [self._rest.pop() for _ in self._rest[-count:]]

    def _values_of(self, word: str) -> list[str]:
        if word in EXECS:
            return self._command()
        if word == "-fprintf":
            return self._take(2)
        if _takes_a_value(word):
            return self._take(1)
        if word == UNKNOWN or any(word in known for known in (OPERATORS, ACTIONS, SETTINGS, WITHOUT_VALUE)):
            return []
        # An unknown word may have a value, but never one that could be an action or an operator.
        return self._take(1) if self._rest and self._is_path(self._rest[-1]) else []

    def _command(self) -> list[str]:
        argv: list[str] = []
        while self._rest:
            arg = self._rest.pop()
            if arg == ";" or (arg == "+" and argv[-1:] == ["{}"]):
                break
            argv.append(arg)
        return argv
