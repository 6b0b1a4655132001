"""Which paths may reach each action of a `find`. A test that is not modelled goes both ways."""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import matches
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.programs.find_words import ACTIONS, EXECS, SETTINGS, Term
from harness.guard.effects.search import compiled
from harness.guard.effects.trees import walk
from harness.guard.effects.values import all_possibilities, loaded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Optional

    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.programs.find_words import FindLine

    # Its argument says whether find surely gets this far. None is "true or false".
    Test = Callable[[bool], Optional[bool]]

TYPES = {"f": disk.FILE, "d": disk.FOLDER, "l": disk.LINK}


def _chain(tests: list[Test], decisive: bool) -> Test:
    """Join tests by `-o` if `decisive` is true, else by `-a`: the first that gives that answer ends the chain."""

    def test(surely: bool) -> bool | None:
        in_doubt = False
        for step in tests:
            answer = step(surely and not in_doubt)
            if answer is decisive:
                return decisive
            in_doubt = in_doubt or answer is None
        return None if in_doubt else not decisive

    return tests[0] if len(tests) == 1 else test


def _agreed(answers: set[bool | None]) -> bool | None:
    """The value of `a , b`. It should be that of b, but GNU's find 4.9 may swap the two."""
    return answers.pop() if len(answers) == 1 else None


def _negated(test: Test) -> Test:
    return lambda surely: None if (answer := test(surely)) is None else not answer


class Search:
    """Fills in the `found` of each action. `path`, `kind` and `depth` describe the file that is being tested."""

    def __init__(self, call: Invocation, line: FindLine) -> None:
        self.call = call
        self.line = line
        self.path, self.kind, self.depth = "", 0, 0
        self.pruned = False
        self.can_prune = "d" not in line.flags and not line.values("-delete")  # else a folder comes after its content
        self.follows_links = line.follows_links()
        self.followed: set[str] = set()
        self.shallowest, self.deepest = self._limit("-mindepth", 0), self._limit("-maxdepth", 1 << 30)
        self.exclusions: list[Test] = []
        self.terms = line.terms[::-1]
        self.test = self._sequence()

    def _limit(self, word: str, default: int) -> int:
        value = (self.line.values(word) or [""])[-1]
        return int(value) if value.isdecimal() else default

    # From terms to tests

    def _take(self, word: str) -> bool:
        return bool(self.terms and self.terms[-1].word == word and self.terms.pop())

    def _sequence(self) -> Test:
        tests = [self._either()]
        while self._take(","):
            tests.append(self._either())
        return tests[0] if len(tests) == 1 else lambda surely: _agreed({test(surely) for test in tests})

    def _either(self) -> Test:
        tests = [self._both()]
        while self._take("-o"):
            tests.append(self._both())
        return _chain(tests, decisive=True)

    def _both(self) -> Test:
        tests = []
        while self.terms and self.terms[-1].word not in ("-o", ",", ")"):
            if not self._take("-a"):
                tests.append(self._primary())
        return _chain(tests, decisive=False)

    def _primary(self) -> Test:
        term = self.terms.pop() if self.terms else Term("-true", [])
        if term.word == "!":
            return _negated(self._primary())
        if term.word == "(":
            group = self._sequence()
            self._take(")")
            return group
        if term.word in ("-exclude", "-nohidden"):
            self.exclusions.append(self._primary() if term.word == "-exclude" else lambda surely: self._is_hidden())
        elif term.word == "-prune":
            return self._prune
        elif term.word in ACTIONS:
            return lambda surely: self._act(term)
        elif term.word not in SETTINGS:
            return self._comparison(term.word, term.value)
        return lambda surely: True

    def _comparison(self, word: str, value: str) -> Test:
        if word in ("-regex", "-iregex") and UNKNOWN not in value:
            return self._regex(value, ignore_case=word == "-iregex")
        kinds = [TYPES.get(letter) for letter in value.split(",")]
        tests: dict[str, Test] = {
            "-name": lambda surely: matches(value, disk.name(self.path)),
            "-iname": lambda surely: matches(value.lower(), disk.name(self.path).lower()),
            "-path": lambda surely: matches(value, self.path),
            "-ipath": lambda surely: matches(value.lower(), self.path.lower()),
            "-type": lambda surely: self.kind in kinds,
            "-depth": lambda surely: self._is_at_depth(value),
            "-empty": lambda surely: self._is_empty(),
            "-hidden": lambda surely: self._is_hidden(),
            "-false": lambda surely: False,
        }
        return tests[word] if word in tests and UNKNOWN not in value else lambda surely: None

    def _regex(self, pattern: str, ignore_case: bool) -> Test:
        """The test of `-regex`. Unless told, BSD's find reads a basic expression, GNU's one with `\\|`, `+` and `?`."""
        dialects = set(self.line.values("-regextype")) or {"posix-extended" if "E" in self.line.flags else ""}
        if dialects <= {"posix-extended", "posix-egrep", "egrep"}:
            readings = [compiled(pattern, "extended", ignore_case)]
        else:
            spellings = (pattern.replace("\\|", "[|]"), pattern.replace("+", "\\+").replace("?", "\\?"))
            is_known = dialects == {""} and not any(escape in pattern for escape in ("\\+", "\\?"))
            readings = [compiled(text, "basic", ignore_case) if is_known else None for text in spellings]
        return lambda surely: _agreed({bool(regex.fullmatch(self.path)) if regex else None for regex in readings})

    # The tests

    def _act(self, term: Term) -> bool | None:
        term.found.append(self.path)
        return None if term.word in (*EXECS, "-delete") else True

    def _prune(self, surely: bool) -> bool:
        self.pruned = self.pruned or (surely and self.can_prune)
        return True

    def _is_hidden(self) -> bool:
        name = disk.name(self.path)
        return name.startswith(".") and name not in (".", "..")

    def _is_at_depth(self, value: str) -> bool:
        number = int(value.lstrip("+-"))
        return {"+": self.depth > number, "-": self.depth < number}.get(value[0], self.depth == number)

    def _is_empty(self) -> bool | None:
        real = self.call.path(self.path)
        if self.kind == disk.FOLDER:
            return not self.call.files.entries(real)
        text = loaded(self.call.read(real))
        return None if text == UNKNOWN else not text

    # The walk

    def run(self) -> None:
        for start in all_possibilities(self.line.starts):
            earlier = [len(term.found) for term in self.line.terms]
            if self.call.site.host or UNKNOWN in self.call.path(start) or not self._search(start, 0):
                for term, count in zip(self.line.terms, earlier):
                    term.found[count:] = [disk.join(start, UNKNOWN)]

    def _search(self, start: str, depth: int) -> bool:
        """Test `start` and all that is below it. False if there is too much."""
        kind = self.call.kind(start)
        if not kind or not self._visit(start, kind, depth) or kind != disk.FOLDER:
            return True
        self.followed.add(self.call.path(start))
        prefix = start if start.endswith("/") else start + "/"
        links = []

        def visit(name: str, kind: int, below: int) -> bool:
            if kind == disk.LINK and self.follows_links and self.call.kind(prefix + name):
                links.append((prefix + name, depth + below))
                return False
            return self._visit(prefix + name, kind, depth + below)

        return walk(self.call.files, self.call.path(start), visit) and all(
            self._search(link, level) for link, level in links if self.call.path(link) not in self.followed
        )

    def _visit(self, path: str, kind: int, depth: int) -> bool:
        """Test one file, and say whether find may go into it."""
        self.path, self.kind, self.depth, self.pruned = path, kind, depth, False
        if any(excludes(True) for excludes in self.exclusions):
            return False
        if depth >= self.shallowest:
            self.test(True)
        return not self.pruned and depth < self.deepest
