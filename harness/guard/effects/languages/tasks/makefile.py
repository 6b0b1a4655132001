"""The rules of a Makefile, and the recipes that a goal sets off."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.languages.tasks import comes_from, read, run_lines
from harness.guard.effects.languages.tasks.make_conditionals import Conditionals
from harness.guard.effects.languages.tasks.make_variables import (
    Variables,
    first_word,
    for_shell,
    outside_brackets,
    plain,
    stem,
)
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.whole import whole
from harness.workspace.secrets import is_env_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.guard.effects.invocation import Invocation

INHERITED = "MAKEOVERRIDES"  # here, the names that a command line set, for the makes that this one starts


class Rule:
    def __init__(self, needs: list[str], file: str) -> None:
        self.needs = needs
        self.file = file
        self.recipe: list[str] = []
        self.stem = ""

    def with_stem(self, found: str) -> Rule:
        """This pattern rule, for a target in which `%` stands for `found`."""
        rule = Rule([need.replace("%", found, 1) for need in self.needs], self.file)
        rule.recipe, rule.stem = self.recipe, found
        return rule


class Assignment:
    def __init__(self, name: str, operator: str, text: str) -> None:
        self.name = name
        self.operator = operator
        self.text = text


class Makefile:
    def __init__(self, call: Invocation, overrides: dict[str, str]) -> None:
        inherited = {name: call.variable(name) for name in call.variable(INHERITED).split()}
        self.call = call
        self.variables = Variables(call, {**inherited, **overrides}, lambda text: self.take_in(text, self.files[-1]))
        self.rules: dict[str, list[Rule]] = {}
        self.patterns: list[str] = []  # the targets with a `%`
        self.phony: set[str] = set()
        self.own_variables: dict[str, list[Assignment]] = {}  # by target
        self.exported: list[str] = []
        self.files: list[str] = []
        self.remade: dict[str, bool] = {}
        self.always = False

    # Reading

    def load(self, name: str) -> None:
        file = self.call.path(name)
        if file in self.files or is_env_file(file):
            return
        text = whole(self.call, self.call.read(name)) if name in ("-", "/dev/stdin") else read(self.call, file)
        if text != UNKNOWN:
            self.files.append(file)
            self.variables.assign("MAKEFILE_LIST", "+=", name)
            self.take_in(text, file)

    def take_in(self, text: str, file: str) -> None:
        current: list[Rule] = []  # the rules that a recipe line would belong to
        conditionals = Conditionals(self.variables)
        lines = iter(text.replace("\\\n", " ").split("\n"))
        for written in lines:
            if current and self.is_recipe(written):
                if not conditionals.is_skipping:
                    _add_to_recipes(current, written[1:])
                continue
            line = _without_comment(written)
            word, rest = first_word(line)
            if word == "define":
                self.define(rest, lines, conditionals)
            elif line and not conditionals.follow(word, rest) and not conditionals.is_skipping:
                current = self.statement(line, file, conditionals.is_certain)

    def is_recipe(self, line: str) -> bool:
        return line.startswith(self.variables.values.get(".RECIPEPREFIX", "")[:1] or "\t")

    def define(self, heading: str, lines: Iterator[str], conditionals: Conditionals) -> None:
        """Take in the lines of a `define`, up to its `endef`."""
        body = "\n".join(iter(lambda: _unless_endef(next(lines, "endef")), UNKNOWN))
        if not conditionals.is_skipping:
            self.variables.assign(heading.rstrip(":?+= "), "=", body)

    def statement(self, line: str, file: str, certain: bool) -> list[Rule]:
        """Take in a line that is no recipe. If it starts rules, they are given back."""
        expand = self.variables.expand
        word, rest = first_word(line)
        if word in ("include", "-include", "sinclude"):
            for name in self.variables.function("wildcard", rest, {}).split():
                self.load(name)
            return []
        line = rest if word in ("export", "override") else line
        assignment = _assignment(line)
        if word == "export":
            self.exported += expand(assignment.name if assignment else line).split()
        if assignment:
            self.variables.assign(expand(assignment.name), assignment.operator, assignment.text, certain)
            return []
        colon = outside_brackets(line, ":")
        if colon == len(line):
            expand(line)  # for its `$(shell …)` and `$(eval …)`
            return []
        return self.target_line(plain(expand(line[:colon])).split(), line[colon:].lstrip(":"), file)

    def target_line(self, targets: list[str], rest: str, file: str) -> list[Rule]:
        """Take in what follows the colon: a variable of the targets' own, or their rules, which are given back."""
        end = outside_brackets(rest, ";")
        if assignment := _assignment(rest[:end]):
            for target in targets:
                self.own_variables.setdefault(target, []).append(assignment)
            return []
        pattern, _, needs = plain(self.variables.expand(rest[:end])).replace("|", " ").rpartition(":")
        rules = [self.add_rule(target, pattern, needs, file) for target in targets]
        if end < len(rest):
            _add_to_recipes(rules, rest[end + 1 :])
        return rules

    def add_rule(self, target: str, pattern: str, needs: str, file: str) -> Rule:
        """Add a rule with no recipe yet. `pattern` is that of a static pattern rule, or empty."""
        found = stem(pattern.strip(), target) or ""
        rule = Rule((needs.replace("%", found) if pattern else needs).split(), file)
        rule.stem = found
        if target == ".PHONY":
            self.phony.update(rule.needs)
        elif "%" in target and target not in self.rules:
            self.patterns.append(target)
        self.rules.setdefault(target, []).append(rule)
        return rule

    # Running

    def default_goal(self) -> list[str]:
        named = plain(self.variables.expand("$(.DEFAULT_GOAL)")).split()
        return named or [target for target in self.rules if target[0] != "." and "%" not in target][:1]

    def make(self, target: str) -> bool:
        """Judge what making the target runs. False if it is a file that is up to date."""
        if target in self.remade:
            return self.remade[target]
        self.remade[target] = False
        outer = self.set_own_variables(target)
        rules = self.rules_of(target)
        needs = list(dict.fromkeys([need for rule in rules for need in rule.needs]))
        is_stale = self.make_needs(target, needs)
        if rules and (is_stale or self.always):
            self.remade[target] = True
            for rule in rules:
                self.run(rule, _automatic_variables(target, rule, needs))
        elif not rules and not self.call.kind(target):
            self.call.opaque()  # a built-in rule, or none
        self.variables.restore(outer)
        return self.remade[target]

    def set_own_variables(self, target: str) -> dict[str, str | None]:
        """Set the variables that hold only for this target. Their earlier values are given back."""
        outer: dict[str, str | None] = {}
        for assignment in self.own_variables.get(target, ()):
            name = assignment.name.split()[-1]  # after `export` or `private`
            outer.setdefault(name, self.variables.values.get(name))
            self.variables.assign(name, assignment.operator, assignment.text)
        return outer

    def rules_of(self, target: str) -> list[Rule]:
        """The target's rules, after a pattern's if none of them has a recipe."""
        rules = self.rules.get(target, [])
        if any(rule.recipe for rule in rules):
            return rules
        return [*self.by_pattern(target), *rules]

    def make_needs(self, target: str, needs: list[str]) -> bool:
        """Make all that the target needs. True if the target is then missing or out of date."""
        written = self.modified(target)
        changed = [need for need in needs if self.make(need) or (written and self.modified(need) > written)]
        return bool(changed) or not written

    def modified(self, target: str) -> int:
        return 0 if target in self.phony else disk.modified(self.call.files.on_disk(self.call.path(target)))

    def by_pattern(self, target: str) -> list[Rule]:
        for pattern in self.patterns if target not in self.phony else ():
            found = stem(pattern, target)
            if not found or (pattern == "%" and self.call.kind(target)):
                continue
            for written in self.rules[pattern]:
                rule = written.with_stem(found)
                if self.can_run(rule):
                    return [rule]
        return []

    def can_run(self, rule: Rule) -> bool:
        """Whether a pattern's rule has a recipe, and all that it needs exists or has a rule."""
        return bool(rule.recipe) and all(need in self.rules or self.call.kind(need) for need in rule.needs)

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


def _automatic_variables(target: str, rule: Rule, needs: list[str]) -> dict[str, str]:
    return {
        "@": target,
        "@D": disk.parent(target) if "/" in target else ".",
        "@F": disk.name(target),
        "<": "".join((rule.needs or needs)[:1]),
        "*": rule.stem,
        **dict.fromkeys("^+?", " ".join(needs)),
    }


def _add_to_recipes(rules: list[Rule], line: str) -> None:
    for rule in rules:
        rule.recipe.append(line)


def _without_comment(line: str) -> str:
    return line[: outside_brackets(line, "#")].strip()


def _unless_endef(line: str) -> str:
    return UNKNOWN if line.strip().startswith("endef") else line


def _assignment(line: str) -> Assignment | None:
    equals = outside_brackets(line, "=")
    name = line[:equals].rstrip(":?+!")
    if equals == len(line) or not name.strip() or outside_brackets(name, ":") < len(name):
        return None
    return Assignment(name.strip(), line[len(name) : equals + 1], line[equals + 1 :].strip())
