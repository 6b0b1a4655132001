"""The variables and functions of a Makefile."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.values import loaded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.guard.effects.invocation import Invocation

UNSET = "\2"  # a variable that nothing here sets: empty in a test, but not to be relied on in a path
CLOSERS = {"(": ")", "{": "}"}
DEFAULTS = {"MAKE": "make", "RM": "rm -f", "CC": "cc", "CXX": "c++", "AR": "ar", "SHELL": "/bin/sh", "MAKEFLAGS": ""}


def plain(text: str) -> str:
    return text.replace(UNSET, "").strip()


def first_word(line: str) -> tuple[str, str]:
    """The line's first word, and the rest."""
    word, rest, *_ = [*line.split(None, 1), "", ""]
    return word, rest


def for_shell(text: str) -> str:
    """A recipe line as the shell gets it. An unset variable before the command, such as `$(Q)`, is taken as empty."""
    return text.lstrip("@-+ \t" + UNSET).replace(UNSET, UNKNOWN)


def stem(pattern: str, word: str) -> str | None:
    """What `%` stands for, if the word fits."""
    start, percent, end = pattern.partition("%")
    if not percent:
        return "" if word == pattern else None
    fits = word.startswith(start) and word[len(start) :].endswith(end)
    return word[len(start) : len(word) - len(end)] if fits else None


def outside_brackets(text: str, mark: str, start: int = 0) -> int:
    """Where the first `mark` is that no `$(…)` encloses; the end of the text if there is none."""
    depth, end = 0, text.find(mark, start)
    while end >= 0:
        before = text[start:end]
        if "(" in before or "{" in before or depth:
            depth = max(0, depth + before.count("(") + before.count("{") - before.count(")") - before.count("}"))
        if not depth:
            return end
        start, end = end, text.find(mark, end + 1)
    return len(text)


def split_at_commas(text: str) -> list[str]:
    parts, start = [], 0
    while start <= len(text):
        end = outside_brackets(text, ",", start)
        parts.append(text[start:end])
        start = end + 1
    return parts


def _replaced(old: str, new: str, text: str) -> str:
    stems = [(word, stem(old, word)) for word in text.split()]
    return " ".join([word if found is None else new.replace("%", found, 1) for word, found in stems])


def _filtered(patterns: str, text: str, keep: bool) -> str:
    words = [
        word for word in text.split() if any(stem(pattern, word) is not None for pattern in patterns.split()) == keep
    ]
    return UNKNOWN if UNKNOWN in patterns + text else " ".join(words)


def _for_words_with(change: Callable[[str, str], str]) -> Callable[[str, str, str], str]:
    return lambda first, second, _: " ".join([change(first.strip(), word) for word in second.split()])


def _for_words(change: Callable[[str], str]) -> Callable[[str, str, str], str]:
    return lambda first, *_: " ".join(map(change, first.split()))


FUNCTIONS: dict[str, Callable[[str, str, str], str]] = {
    "subst": lambda old, new, text: text.replace(old, new) if old else text,
    "patsubst": lambda old, new, text: _replaced(old.strip(), new.strip(), text),
    "filter": lambda patterns, text, _: _filtered(patterns, text, True),
    "filter-out": lambda patterns, text, _: _filtered(patterns, text, False),
    "findstring": lambda part, text, _: part if part in text else UNKNOWN if UNKNOWN in text else "",
    "addprefix": _for_words_with(lambda prefix, word: prefix + word),
    "addsuffix": _for_words_with(lambda suffix, word: word + suffix),
    "dir": _for_words(lambda word: word[: word.rfind("/") + 1] or "./"),
    "notdir": _for_words(lambda word: word.rpartition("/")[2]),
    "basename": _for_words(disk.without_ending),
    "strip": _for_words(str),
    "sort": lambda text, *_: " ".join(sorted(set(text.split()))),
    "firstword": lambda text, *_: "".join(text.split()[:1]),
    "lastword": lambda text, *_: "".join(text.split()[-1:]),
    **dict.fromkeys(("info", "warning", "error"), lambda *_: ""),
}


class Variables:
    def __init__(self, call: Invocation, overrides: dict[str, str], evaluate: Callable[[str], None]) -> None:
        self.call = call
        self.overrides = overrides  # from the command line
        self.values = {**DEFAULTS, "CURDIR": call.path(".")}  # as written: they are expanded when used
        self.expanding: list[str] = []
        self.outputs: dict[str, str] = {}
        self.evaluate = evaluate  # takes in the text of an `$(eval …)`

    def raw(self, name: str) -> str | None:
        given = self.call.site.cwd if name == "PWD" else self.call.variable(name)
        return self.overrides.get(name, self.values.get(name, given or None))

    def assign(self, name: str, operator: str, text: str, certain: bool = True) -> None:
        before = self.raw(name)
        if operator in (":=", "::=", "!="):
            text = self.expand(f"$(shell {text})" if operator == "!=" else text).replace("$", "$$")
        if operator == "+=":
            self.values[name] = f"{before} {text}" if before else text
        elif operator != "?=" or before is None:
            self.values[name] = text if certain or before in (None, text) else UNKNOWN

    def restore(self, values: dict[str, str | None]) -> None:
        for name, value in values.items():
            if value is None:
                self.values.pop(name, None)
            else:
                self.values[name] = value

    def expand(self, text: str, local: dict[str, str] | None = None) -> str:
        """The text with its references replaced. `local` has the variables of a recipe, `foreach` or `call`."""
        pieces, at = [], 0
        while (dollar := text.find("$", at)) >= 0:
            mark = text[dollar + 1 : dollar + 2]
            end = outside_brackets(text, CLOSERS[mark], dollar + 2) if mark in CLOSERS else dollar + 1
            inner = text[dollar + 2 : end] if end > dollar + 1 else mark
            pieces += [text[at:dollar], "$" if mark == "$" else self.reference(inner, local or {})]
            at = end + 1
        return "".join([*pieces, text[at:]])

    def reference(self, inner: str, local: dict[str, str]) -> str:
        name, space, rest = inner.partition(" ")
        if space and name == "eval":
            self.evaluate(self.expand(rest, local))
            return ""
        if space and name.replace("-", "").isalpha():
            return self.function(name, rest.lstrip(), local)
        name, colon, change = self.expand(inner, local).partition(":")
        value = local[name] if name in local else self.value(name, local)
        old, _, new = change.partition("=")
        percent = "" if "%" in old else "%"
        return _replaced(percent + old, percent + new, value) if colon else value

    def value(self, name: str, local: dict[str, str]) -> str:
        """A variable's text, expanded."""
        raw = self.raw(name)
        if raw is None or name in self.expanding:
            return UNKNOWN if UNKNOWN in name else UNSET
        self.expanding.append(name)
        value = self.expand(raw, local)
        self.expanding.pop()
        return value

    def function(self, name: str, text: str, local: dict[str, str]) -> str:
        if name == "shell":
            return self.output_of(for_shell(self.expand(text, local)))
        written = [*split_at_commas(text), "", ""]
        first = self.expand(written[0], local)
        if name == "if":
            return UNKNOWN if UNKNOWN in first else self.expand(written[1 if plain(first) else 2], local)
        if name == "foreach":
            words = self.expand(written[1], local).split()
            return " ".join([self.expand(",".join(written[2:-2]), {**local, plain(first): word}) for word in words])
        return self.apply(name, [first, *[self.expand(arg, local) for arg in written[1:]]], local)

    def apply(self, name: str, args: list[str], local: dict[str, str]) -> str:
        """The result of a function that expands all its arguments first."""
        if name == "call":
            return self.reference(plain(args[0]), {**local, **{str(index): arg for index, arg in enumerate(args)}})
        if name == "or":
            return next(filter(plain, args), "")
        if name == "wildcard":
            return " ".join(self.existing(plain(args[0]).split()))
        if name in ("abspath", "realpath"):
            return " ".join(map(self.call.path, args[0].replace(UNSET, UNKNOWN).split()))
        return FUNCTIONS[name](*args[:3]) if name in FUNCTIONS else UNKNOWN

    def existing(self, patterns: list[str]) -> list[str]:
        from harness.guard.effects.globs import expand_glob

        files, site = self.call.files, self.call.site
        found = [path for pattern in patterns for path in expand_glob(files, site, pattern, pattern)]
        return [path for path in found if UNKNOWN in path or self.call.kind(path)]

    def output_of(self, command: str) -> str:
        if command not in self.outputs:
            shown, self.call.output = self.call.output, UNKNOWN
            self.call.run_shell(command)
            self.outputs[command] = " ".join(loaded(self.call.output).split())
            self.call.output = shown
        return self.outputs[command]
