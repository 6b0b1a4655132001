"""`find` and `fd`. The tree is searched only if a verdict hangs on what is in it."""

from __future__ import annotations

from harness import disk
from harness.effects.model import GAP
from harness.effects.options import Options
from harness.effects.programs import program
from harness.effects.values import Matched, joined, loaded, possibilities, stream, substituted
from harness.patterns import matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from harness.effects.invocation import Invocation

    Test = Callable[[str, int], bool]  # on a path as find prints it, and its kind

TYPES = {"f": disk.FILE, "d": disk.FOLDER, "l": disk.LINK}
PRINTS = ("-print", "-print0")
EXECS = ("-exec", "-execdir", "-ok", "-okdir")
WRITES = ("-fprint", "-fprint0", "-fls", "-fprintf")
# Words that take no value: those that let every path through, and the others.
SETTINGS = frozenset("-depth -d -xdev -mount -follow -noleaf -daystart -true".split())
WITHOUT_VALUE = SETTINGS | {"-ls", "-quit", "-readable", "-writable", "-executable", "-nouser", "-nogroup", "-false"}


class Search:
    """A find expression. Each action keeps the paths that reach it. A test that is not modelled may go either way."""

    def __init__(self, call: Invocation, starts: list[str], words: list[str]) -> None:
        self.call = call
        self.starts = starts
        self.words = words[::-1]
        self.depths = {"-mindepth": 0, "-maxdepth": 1 << 30}
        self.actions: list[tuple[str, list[str], list[str]]] = []  # name, arguments, paths
        self.selective = False
        self.pruned = False
        self.done = False
        self.test = self.either(False)
        if not self.actions:
            expression, printing = self.test, self.action("-print", [])
            self.test = lambda path, kind: expression(path, kind) and printing(path, kind)

    def take(self, *words: str) -> bool:
        return bool(self.words and self.words[-1] in words and self.words.pop())

    def either(self, negated: bool) -> Test:
        choices = [self.both(negated)]
        while self.take("-o", "-or", ","):
            choices.append(self.both(negated))
        return choices[0] if len(choices) == 1 else lambda path, kind: any(each(path, kind) for each in choices)

    def both(self, negated: bool) -> Test:
        steps = []
        while self.words and self.words[-1] not in ("-o", "-or", ",", ")"):
            if not self.take("-a", "-and"):
                steps.append(self.primary(negated))
        return lambda path, kind: all(each(path, kind) for each in steps)

    def primary(self, negated: bool) -> Test:
        word = self.words.pop() if self.words else "-true"
        if word in ("!", "-not"):
            inner = self.primary(not negated)
            return lambda path, kind: not inner(path, kind)
        if word == "(":
            group = self.either(negated)
            self.take(")")
            return group
        if word in EXECS:
            argv: list[str] = []
            while self.words and not self.take(";") and not (argv[-1:] == ["{}"] and self.take("+")):
                argv.append(self.words.pop())
            return self.action(word, argv)
        if word in (*PRINTS, "-delete"):
            return self.action(word, [])
        if word == "-prune":
            return self.prune
        if word == "-empty":
            self.selective = True
            return self.is_empty
        value = "" if word in WITHOUT_VALUE or not self.words else self.words.pop()
        if word in (*WRITES, "-printf"):
            return self.action(word, [value, self.words.pop()] if word == "-fprintf" and self.words else [value])
        if word in self.depths and value.isdecimal():
            self.depths[word] = int(value)
            self.selective = self.selective or word == "-maxdepth"
        elif word not in SETTINGS:
            self.selective = self.selective or (word, value) != ("-type", "f")
            return self.comparison(word, value, negated)
        return lambda path, kind: True

    def comparison(self, word: str, value: str, negated: bool) -> Test:
        if GAP not in value:
            if word == "-name":
                return lambda path, kind: matches(value, path[path.rfind("/") + 1 :] or disk.name(path))
            if word == "-iname":
                return lambda path, kind: matches(value.lower(), disk.name(path).lower())
            if word in ("-path", "-wholename"):
                return lambda path, kind: matches(value, path)
            if word == "-ipath":
                return lambda path, kind: matches(value.lower(), path.lower())
            if word == "-type":
                kinds = [TYPES.get(letter) for letter in value.split(",")]
                return lambda path, kind: kind in kinds
        return lambda path, kind: not negated

    def prune(self, path: str, kind: int) -> bool:
        self.pruned = True
        return True

    def is_empty(self, path: str, kind: int) -> bool:
        real = self.call.path(path)
        return not (self.call.files.entries(real) if kind == disk.FOLDER else loaded(self.call.read(real)))

    def action(self, name: str, args: list[str]) -> Test:
        paths: list[str] = []
        self.actions.append((name, args, paths))

        def keep(path: str, kind: int) -> bool:
            paths.append(path)
            return True

        return keep

    def listing(self, paths: list[str]) -> str:
        def load() -> str:
            if not self.done:
                self.done = True
                for start in [each for given in self.starts for each in possibilities(given)]:
                    self.search(start)
            return "\n".join(paths)

        return stream(load=load)

    def search(self, start: str) -> None:
        from harness.effects.trees import walk

        prefix = start if start.endswith("/") else start + "/"

        def visit(path: str, kind: int, depth: int) -> bool:
            self.pruned = False
            if depth >= self.depths["-mindepth"]:
                self.test(path, kind)
            return not self.pruned and depth < self.depths["-maxdepth"]

        root, kind = self.call.path(start), self.call.kind(start)
        complete = not self.call.site.host and GAP not in root
        if complete and kind and visit(start, kind, 0) and kind == disk.FOLDER:
            complete = walk(self.call.files, root, lambda name, kind, depth: visit(prefix + name, kind, depth))
        for _, _, paths in self.actions if not complete else ():
            paths[:] = [prefix + GAP]


@program("find gfind")
def find(call: Invocation) -> None:
    words = list(call.args)
    while words and words[0] in ("-H", "-L", "-P", "-E", "-s", "-x"):
        del words[0]
    count = next((index for index, word in enumerate(words) if word.startswith(("-", "(", "!"))), len(words))
    search = Search(call, words[:count] or ["."], words[count:])
    outputs = [GAP] * ("-ls" in words)  # columns that are not worked out
    for name, args, paths in search.actions:
        found = search.listing(paths)
        removes = name == "-delete" or (name in EXECS and args[:1] == ["rm"] and "{}" in args)
        if removes and not search.selective:  # everything goes, so there is no need to list it
            for start in search.starts:
                call.delete(start, recursive=True)
        elif name == "-delete":
            call.by = "find -delete"
            for path in possibilities(found):
                call.delete(Matched(path))
        elif name in EXECS:
            call.run([substituted(arg, "{}", found) for arg in args])
            outputs.append(call.output)
            call.output = GAP
        elif name in WRITES:
            call.write(args[0])
        else:
            outputs.append(found if name in PRINTS else GAP)
    call.output = joined(outputs)


@program("fd fdfind")
def fd(call: Invocation) -> None:
    from harness.effects.search import line_test
    from harness.effects.trees import walk

    split = next(
        (i for i, arg in enumerate(call.args) if arg in ("-x", "-X", "--exec", "--exec-batch")), len(call.args)
    )
    options = Options(call.args[:split], valued="-e -t -d -E -S -j --extension --type --max-depth --exclude")
    pattern, *starts = options.operands or [""]
    searched = line_test([pattern], "extended", ignore_case=pattern.islower())
    endings = tuple(f".{each.lstrip('.')}" for each in options.values("-e --extension")) or ("",)
    kinds = [TYPES.get(each[:1]) for each in options.values("-t --type")] or list(TYPES.values())

    def load() -> str:
        found = []
        for start in starts or ["."]:

            def visit(name: str, kind: int, depth: int, start: str = start) -> bool:
                base = disk.name(name)
                if base.startswith(".") and not options.has("-H -u --hidden"):
                    return False
                if (
                    kind in kinds
                    and base.endswith(endings)
                    and (matches(pattern, base) if options.has("-g --glob") else searched(base))
                ):
                    found.append(f"{start}/{name}")
                return True

            if call.site.host or GAP in call.path(start) or not walk(call.files, call.path(start), visit):
                found.append(f"{start}/{GAP}")
        return "\n".join(found)

    command = [arg for arg in call.args[split + 1 :] if arg != ";"]
    if command:
        command += [] if any("{" in arg for arg in command) else ["{}"]
        call.run([substituted(arg, "{}", stream(load=load)) for arg in command])
    else:
        call.output = stream(load=load)
