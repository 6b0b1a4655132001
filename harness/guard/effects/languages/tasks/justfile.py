"""The recipes of a justfile."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.languages.tasks import comes_from, filled, read, run_lines
from harness.guard.effects.languages.tasks.lenient import Reader
from harness.guard.effects.model import UNKNOWN
from harness.guard.shell import NAME_CHARACTERS
from harness.text.shell_quotes import in_quotes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.guard.effects.invocation import Invocation

MARKS = "():=,+/*$&"


def tokens(text: str) -> list[str]:
    """Names, marks and strings. A string is given with one `"` before it."""
    reader, found = Reader(text), []
    while mark := reader.peek(" \t"):
        if mark in "\"'`":
            content = reader.string()
            found.append('"' + (UNKNOWN if mark == "`" else content))
        elif mark in MARKS:
            found.append(mark)
            reader.at += 1
        else:
            found.append(reader.until(MARKS + " \t\"'`"))
    return found


class Recipe:
    def __init__(self, header: list[str], attributes: list[str], file: str) -> None:
        colon = header.index(":")
        self.needs = header[colon + 1 :]
        self.attributes, self.file = attributes, file
        self.body: list[str] = []
        self.parameters: dict[str, list[str]] = {}  # each with its default
        self.variadic = False
        rest = iter(header[1:colon])
        for token in rest:
            if token == "=" and self.parameters:
                self.parameters[list(self.parameters)[-1]] = _group(rest)
            elif token in ("*", "+"):
                self.variadic = True
            elif token != "$":
                self.parameters[token] = []

    def text(self) -> str:
        """The body, less its indentation."""
        indent = min([len(line) - len(line.lstrip()) for line in self.body if line.strip()], default=0)
        return "\n".join([line[indent:] for line in self.body])


def _group(rest: Iterator[str]) -> list[str]:
    """The next token, or what the next pair of brackets holds."""
    first = next(rest, "")
    return list(iter(lambda: next(rest, ")"), ")")) if first == "(" else [first]


def _shell_variables(text: str) -> list[str]:
    """The names after `$` and `${`."""
    starts = [piece.lstrip("{") for piece in text.split("$")[1:]]
    return [start[: len(start) - len(start.lstrip("".join(NAME_CHARACTERS)))] for start in starts]


class Justfile:
    def __init__(self, call: Invocation, file: str, folder: str, overrides: dict[str, str]) -> None:
        self.call, self.file, self.folder, self.started_in = call, file, folder, call.site.cwd
        self.recipes: dict[str, Recipe] = {}
        self.aliases: dict[str, str] = {}
        self.modules: dict[str, str] = {}  # each with its file
        self.variables: dict[str, list[str]] = {}
        self.files: list[str] = []
        self.ran: set[tuple[str, ...]] = set()  # just runs a recipe once for the same arguments
        self.load(file)
        self.variables.update({name: ['"' + value] for name, value in overrides.items()})

    def load(self, file: str) -> None:
        if file in self.files:
            return
        self.files.append(file)
        body: list[str] = []
        attributes: list[str] = []
        for line in read(self.call, file).split("\n"):
            if line[:1] in (" ", "\t"):
                body.append(line)
            elif line.startswith("["):
                attributes += tokens(line.strip().strip("[]"))
            elif words := tokens(line):
                body, attributes = self.declare(words, attributes, file), []

    def declare(self, words: list[str], attributes: list[str], file: str) -> list[str]:
        """Take in a line that is not indented. The list for the indented lines below it is given back."""
        if words[0] in ("import", "import?") and words[-1][0] == '"':
            self.load(self.call.path(disk.join(disk.parent(file), words[-1][1:])))
        elif words[0] in ("mod", "mod?") and words[1:] and ":" not in words:
            self.modules[words[1]] = self.module_file(disk.parent(file), words[1], "".join(words[2:3])[1:])
        elif words[0] == "alias" and words[2:4] == [":", "="]:
            self.aliases[words[1]] = words[-1]
        elif ":" in words[1:]:
            return self.define(words, attributes, file)
        return []

    def define(self, words: list[str], attributes: list[str], file: str) -> list[str]:
        """Take in a variable, a setting or a recipe. The list for a recipe's body is given back."""
        colon = words.index(":")
        if words[colon + 1 : colon + 2] == ["="]:
            self.variables[words[colon - 1]] = words[colon + 2 :]
        elif "windows" not in attributes:
            self.recipes[words[0].lstrip("@")] = recipe = Recipe(words, attributes, file)
            return recipe.body
        return []

    def module_file(self, folder: str, name: str, given: str) -> str:
        inside = [f"{given or name}/{file}" for file in ("mod.just", "justfile", "Justfile", ".justfile")]
        paths = [self.call.path(disk.join(folder, path)) for path in (given or f"{name}.just", *inside)]
        return next((path for path in paths if self.call.kind(path) == disk.FILE), "")

    def value(self, words: list[str], local: dict[str, str]) -> str:
        """The value of strings and names joined by `+` and `/`, and of the common functions."""
        pieces = []
        for index, word in enumerate(words):
            if word[:1] == '"' or word in ("+", "/"):
                pieces.append("/" if word == "/" else word[1:])
            elif words[index + 1 : index + 2] == ["("]:
                rest = iter(words[index + 1 :])
                called = self.function(word, _group(rest), local)
                return "".join([*pieces, called, self.value(list(rest), local)])
            elif word in local:
                pieces.append(local[word])
            elif word in self.variables:
                pieces.append(self.value(self.variables[word], {**local, word: UNKNOWN}))
            else:
                return UNKNOWN
        return "".join(pieces)

    def function(self, name: str, args: list[str], local: dict[str, str]) -> str:
        name = name.replace("directory", "dir")
        if name in ("env", "env_var", "env_var_or_default") and args:
            return self.call.variable(args[0][1:]) or (self.value(args[2:], local) if args[2:] else UNKNOWN)
        if name == "quote":
            return in_quotes(self.value(args, local))
        known = {"justfile_dir": disk.parent(self.file), "invocation_dir": self.started_in, "justfile": self.file}
        return {**known, "home_dir": self.call.shell.workspace.home, "just_executable": "just"}.get(name, UNKNOWN)

    def run(self, words: list[str]) -> None:
        """Run a command line's recipes, each with the arguments that it takes."""
        words = words or [self.default_recipe()]
        while words:
            name, *words = words
            name = self.aliases.get(name, name)
            recipe = self.recipes.get(name)
            module, _, inner = name.partition("::")
            if file := self.modules.get(module):
                Justfile(self.call, file, disk.parent(file), {}).run([inner, *words] if inner else words)
                return
            if not recipe:
                self.call.opaque()
                return
            count = len(words) if recipe.variadic else len(recipe.parameters)
            args, words = words[:count], words[count:]
            if (name, *args) not in self.ran:
                self.ran.add((name, *args))
                self.follow(recipe, args)

    def default_recipe(self) -> str:
        marked = [name for name, recipe in self.recipes.items() if "default" in recipe.attributes]
        return next(iter(marked or self.recipes), "")

    def follow(self, recipe: Recipe, args: list[str]) -> None:
        local = self.parameters(recipe, args)
        self.run_needs(recipe, local)
        text = filled(recipe.text(), lambda expression: self.value(tokens(expression), local))
        is_script = text.startswith("#!") or "script" in recipe.attributes
        lines = [text] if is_script else [line.lstrip("@-") for line in text.replace("\\\n", "").split("\n")]
        comes_from(self.call, recipe.file)
        self.enter_folder(recipe.attributes)
        env = {name: self.value(self.variables[name], {}) for name in _shell_variables(text) if name in self.variables}
        for line in lines:  # the arguments are there as $1 and so on, but are not appended
            run_lines(self.call, [line if line.startswith("#!") else "#!/bin/sh\n" + line], args, {**env, **local})

    def parameters(self, recipe: Recipe, args: list[str]) -> dict[str, str]:
        """The value of each parameter. The last takes all the arguments that are left."""
        local: dict[str, str] = {}
        for index, (name, default) in enumerate(recipe.parameters.items(), 1):
            given = args[index - 1 : None if index == len(recipe.parameters) else index]
            local[name] = " ".join(given) if given else self.value(default, local)
        return local

    def run_needs(self, recipe: Recipe, local: dict[str, str]) -> None:
        needs = iter([word for word in recipe.needs if word != "&"])
        while (need := _group(needs)) not in ([""], []):
            self.run([need[0], *[self.value([word], local) for word in need[1:]]])

    def enter_folder(self, attributes: list[str]) -> None:
        """Go to where a recipe with these attributes runs."""
        self.call.enter(self.started_in if "no-cd" in attributes else self.folder)
        if "working-directory" in attributes[:-2]:
            self.call.enter(attributes[attributes.index("working-directory") + 2][1:])
        elif "no-cd" not in attributes:
            self.call.enter(self.value(self.variables.get("working-directory", []), {}) or ".")
