"""The rules of a Makefile, and the recipes that a goal sets off."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.languages.tasks import comes_from, read, run_lines
from harness.guard.effects.languages.tasks.make_variables import (
    Variables,
    for_shell,
    outside_brackets,
    plain,
    split_at_commas,
    stem,
)
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.whole import whole

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

CONDITIONS = ("ifeq", "ifneq", "ifdef", "ifndef")
INHERITED = "MAKEOVERRIDES"  # here, the names that a command line set, for the makes that this one starts


class Rule:
    def __init__(self, needs: list[str], file: str) -> None:
        self.needs = needs
        self.file = file
        self.recipe: list[str] = []
        self.stem = ""


class Makefile:
    def __init__(self, call: Invocation, overrides: dict[str, str]) -> None:
        inherited = {name: call.variable(name) for name in call.variable(INHERITED).split()}
        self.call = call
        self.variables = Variables(call, {**inherited, **overrides}, lambda text: self.take_in(text, self.files[-1]))
        self.rules: dict[str, list[Rule]] = {}
        self.patterns: list[str] = []  # the targets with a `%`
        self.phony: set[str] = set()
        self.own_variables: dict[str, list[tuple[str, str, str]]] = {}  # by target
        self.exported: list[str] = []
        self.files: list[str] = []
        self.remade: dict[str, bool] = {}
        self.always = False

    # Reading

    def load(self, name: str) -> None:
        file = self.call.path(name)
        if file in self.files or disk.name(file).startswith(".env"):
            return
        text = whole(self.call, self.call.read(name)) if name in ("-", "/dev/stdin") else read(self.call, file)
        if text != UNKNOWN:
            self.files.append(file)
            self.variables.assign("MAKEFILE_LIST", "+=", name)
            self.take_in(text, file)

    def take_in(self, text: str, file: str) -> None:
        current: list[Rule] = []
        # For each open conditional: whether this branch is taken, and whether an earlier one was. None is not known.
        branches: list[tuple[bool | None, bool | None]] = []
        lines = iter(text.replace("\\\n", " ").split("\n"))
        for line in lines:
            skipped = bool(branches) and branches[-1][0] is False  # so is all inside a branch that is skipped
            if line.startswith(self.variables.values.get(".RECIPEPREFIX", "")[:1] or "\t") and current:
                for rule in current if not skipped else ():
                    rule.recipe.append(line[1:])
                continue
            line = line[: outside_brackets(line, "#")].strip() if "#" in line else line.strip()
            word, rest = _first_word(line)
            if word in CONDITIONS:
                branches.append((False, True) if skipped else (self.holds(word, rest), False))
            elif word == "else" and branches:
                taken, earlier = branches.pop()
                earlier = True if taken or earlier else None if None in (taken, earlier) else False
                holds = False if earlier else self.holds(*_first_word(rest)) if rest else True
                branches.append((holds and (None if earlier is None else True), earlier))
            elif word == "endif":
                del branches[-1:]
            elif word == "define":
                body = "\n".join(iter(lambda: _unless_endef(next(lines, "endef")), UNKNOWN))
                if not skipped:
                    self.variables.assign(rest.rstrip(":?+= "), "=", body)
            elif line and not skipped:
                current = self.statement(line, file, certain=all(taken for taken, _ in branches))

    def holds(self, condition: str, text: str) -> bool | None:
        expand = self.variables.expand
        if condition.endswith("def"):
            return bool(self.variables.raw(plain(expand(text)))) == (condition == "ifdef")
        written = split_at_commas(text[1:-1]) if text[:1] == "(" else text.replace("'", '"').split('"')[1::2]
        sides = [plain(expand(side)) for side in written]
        return None if len(sides) != 2 or UNKNOWN in "".join(sides) else (sides[0] == sides[1]) == (condition == "ifeq")

    def statement(self, line: str, file: str, certain: bool) -> list[Rule]:
        """Take in a line that is no recipe. If it starts rules, they are given back."""
        expand = self.variables.expand
        word, rest = _first_word(line)
        if word in ("include", "-include", "sinclude"):
            for name in self.variables.function("wildcard", rest, {}).split():
                self.load(name)
            return []
        line = rest if word in ("export", "override") else line
        assignment = _assignment(line)
        if word == "export":
            self.exported += expand(assignment[0] if assignment else line).split()
        if assignment:
            self.variables.assign(expand(assignment[0]), assignment[1], assignment[2], certain)
            return []
        colon = outside_brackets(line, ":")
        if colon == len(line):
            expand(line)  # for its `$(shell …)` and `$(eval …)`
            return []
        targets, rest = plain(expand(line[:colon])).split(), line[colon:].lstrip(":")
        end = outside_brackets(rest, ";")
        if assignment := _assignment(rest[:end]):
            for target in targets:
                self.own_variables.setdefault(target, []).append(assignment)
            return []
        pattern, _, needs = plain(expand(rest[:end])).replace("|", " ").rpartition(":")
        rules = []
        for target in targets:
            found = stem(pattern.strip(), target) or ""
            rule = Rule((needs.replace("%", found) if pattern else needs).split(), file)
            rule.stem, rule.recipe = found, [rest[end + 1 :]] * (end < len(rest))
            if target == ".PHONY":
                self.phony.update(rule.needs)
            elif "%" in target and target not in self.rules:
                self.patterns.append(target)
            self.rules.setdefault(target, []).append(rule)
            rules.append(rule)
        return rules

    # Running

    def default_goal(self) -> list[str]:
        named = plain(self.variables.expand("$(.DEFAULT_GOAL)")).split()
        return named or [target for target in self.rules if target[0] != "." and "%" not in target][:1]

    def make(self, target: str) -> bool:
        """Judge what making the target runs. False if it is a file that is up to date."""
        if target in self.remade:
            return self.remade[target]
        self.remade[target] = False
        outer: dict[str, str | None] = {}
        for words, operator, text in self.own_variables.get(target, ()):
            name = words.split()[-1]  # after `export` or `private`
            outer.setdefault(name, self.variables.values.get(name))
            self.variables.assign(name, operator, text)
        rules = self.rules.get(target, [])
        if not any(rule.recipe for rule in rules):
            rules = [*self.by_pattern(target), *rules]
        needs = list(dict.fromkeys([need for rule in rules for need in rule.needs]))
        written = self.modified(target)
        changed = [need for need in needs if self.make(need) or (written and self.modified(need) > written)]
        self.remade[target] = bool(rules) and (self.always or bool(changed) or not written)
        for rule in rules if self.remade[target] else ():
            automatic = {"@": target, "<": "".join((rule.needs or needs)[:1]), "*": rule.stem}
            automatic.update({"@D": disk.parent(target) if "/" in target else ".", "@F": disk.name(target)})
            self.run(rule, {**automatic, **dict.fromkeys("^+?", " ".join(needs))})
        if not rules and not self.call.kind(target):
            self.call.opaque()  # a built-in rule, or none
        self.variables.restore(outer)
        return self.remade[target]

    def modified(self, target: str) -> int:
        return 0 if target in self.phony else disk.modified(self.call.files.on_disk(self.call.path(target)))

    def by_pattern(self, target: str) -> list[Rule]:
        for pattern in self.patterns if target not in self.phony else ():
            found = stem(pattern, target)
            if not found or (pattern == "%" and self.call.kind(target)):
                continue
            for written in self.rules[pattern]:
                rule = Rule([need.replace("%", found, 1) for need in written.needs], written.file)
                rule.recipe, rule.stem = written.recipe, found
                if rule.recipe and all(need in self.rules or self.call.kind(need) for need in rule.needs):
                    return [rule]
        return []

    def run(self, rule: Rule, automatic: dict[str, str]) -> None:
        if not rule.recipe:
            return
        call, variables = self.call, self.variables
        comes_from(call, rule.file)
        env = {name: for_shell(variables.expand(f"$({name})")) for name in self.exported}
        env.update({**variables.overrides, INHERITED: " ".join(variables.overrides)})
        lines = [
            for_shell(line) for written in rule.recipe for line in variables.expand(written, automatic).split("\n")
        ]
        run_lines(call, ["\n".join(lines)] if ".ONESHELL" in self.rules else lines, [], env)


def _first_word(line: str) -> tuple[str, str]:
    word, rest, *_ = [*line.split(None, 1), "", ""]
    return word, rest


def _unless_endef(line: str) -> str:
    return UNKNOWN if line.strip().startswith("endef") else line


def _assignment(line: str) -> tuple[str, str, str] | None:
    """The name, the operator and the value."""
    equals = outside_brackets(line, "=")
    name = line[:equals].rstrip(":?+!")
    if equals == len(line) or not name.strip() or outside_brackets(name, ":") < len(name):
        return None
    return name.strip(), line[len(name) : equals + 1], line[equals + 1 :].strip()
