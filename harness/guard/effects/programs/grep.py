"""Searches: they show lines of files, or list the files for the next command."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.search import Globs, Selection, has_match, line_test, secrets_reached
from harness.guard.effects.values import Stream, joined, lines_of, loaded, sources_of, stream
from harness.workspace.secrets import is_env_file, names_plain_settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.model import Read
    from harness.guard.effects.search import LineTest

VALUED = "-e -f -m -A -B -C -d --regexp --file --max-count --context --include --exclude --exclude-dir"
VALUED += " -D --directories --devices --after-context --before-context --binary-files --label"
RIPGREP_VALUED = VALUED + " -g -t -T -j -M -r -E --glob --iglob --type --type-not --replace --max-depth --sort --color"
SHOW_NO_LINES = "-q -c -L --quiet --silent --count --files-without-match"
CHANGE_THE_LINES = "-o -n -b -H -A -B -C --only-matching --line-number --with-filename --context --replace"
LINE_BY_LINE = ("-e", "-E", "-F", "-i", "-n", "-h", "-H", "-s", "-m", "-w")  # these show no line but a matching one
RECURSIVE = "-r -R --recursive --dereference-recursive"
SEARCHED_BYTES = 1 << 26


@program("grep egrep fgrep ggrep zgrep ugrep rg ag ack")
def grep(call: Invocation) -> None:
    classic = call.name.endswith("grep")
    options = Options(call.args, valued=VALUED if classic else RIPGREP_VALUED)
    patterns, names = patterns_and_names(options)
    recursive = _recurses(options, names) if classic else bool(names) or call.stdin is None
    search = Search(call, options, patterns, names or ["." if recursive else "-"], recursive)
    if options.has("-l --files-with-matches --files"):
        call.output = stream(load=search.matching_files)
    elif not options.has(SHOW_NO_LINES) and not _names_only(options, patterns):
        call.output = search.shown()


def patterns_and_names(options: Options) -> tuple[list[str], list[str]]:
    """What is searched for, and the files and folders to search."""
    patterns = options.values("-e --regexp") + [UNKNOWN for _ in options.values("-f --file")]
    if patterns:
        return patterns, options.operands
    if options.has("--files"):
        return [""], options.operands
    return options.operands[:1], options.operands[1:]


def _recurses(options: Options, names: list[str]) -> bool:
    """Whether grep goes into folders. To ugrep, which Claude Code runs for grep, `-3` is a depth."""
    has_depth = options.has("--depth") or (bool(names) and options.has("-2 -3 -4 -5 -6 -7 -8 -9"))
    return has_depth or options.has(RECURSIVE) or "recurse" in options.values("-d --directories")


def _line_test(name: str, options: Options, patterns: list[str]) -> LineTest:
    if options.has("--passthru --passthrough --any-line -y"):
        return lambda line: True
    if name == "fgrep" or options.has("-F --fixed-strings"):
        syntax = "fixed"
    elif name in ("egrep", "ugrep", "rg", "ag", "ack") or options.has("-E -P --extended-regexp --perl-regexp"):
        syntax = "extended"
    else:
        syntax = "basic"
    extent = "line" if options.has("-x --line-regexp") else "word" if options.has("-w --word-regexp") else ""
    ignore_case = options.has("-i --ignore-case -S --smart-case") or name == "ag"
    return line_test(patterns, syntax, ignore_case, options.has("-v --invert-match"), extent)


class Search:
    """One search, through the files and folders in `names`."""

    def __init__(
        self, call: Invocation, options: Options, patterns: list[str], names: list[str], recursive: bool
    ) -> None:
        self.call = call
        self.options = options
        self.patterns = patterns
        self.names = names
        self.recursive = recursive
        self.inverted = options.has("-v --invert-match")
        self.test = _line_test(call.name, options, patterns)

    def _selection(self, folder: str) -> Selection:
        """The files that it opens below one of its operands."""
        call, options = self.call, self.options
        classic, unrestricted = call.name.endswith("grep"), len(options.values("-u --unrestricted"))
        written = [*map(disk.name, options.values("--include")), *options.values("-g --glob --iglob")]
        start = disk.relative(folder, call.site.cwd) if disk.within(folder, call.site.cwd) else folder
        return Selection(
            Globs(written, options.values("--exclude --exclude-dir"), start),
            opens_ignored=classic or unrestricted > 0 or options.has("--no-ignore --no-ignore-vcs"),
            opens_hidden=classic or unrestricted > (0 if call.name == "ag" else 1) or options.has("--hidden -."),
        )

    def shown(self) -> str:
        """The lines that it prints. Without `-r`, ugrep still reads the files right in a folder that it is given."""
        call = self.call
        folders = [name for name in self.names if name != "-" and call.kind(name) == disk.FOLDER]
        content = joined([call.read(name) for name in self.names if name not in folders])
        sources = self._sources_in(content)
        for folder in folders:
            sources += self._secrets_below(folder)
        if folders or not self._prints_bare_lines():
            return stream(sources)
        return stream(sources, lambda: _matching_lines(content, self.test))

    def _prints_bare_lines(self) -> bool:
        several = len(self.names) > 1 or isinstance(self.names[0], Stream)  # each line then starts with its file's name
        return not self.options.has(CHANGE_THE_LINES) and (self.options.has("-h") or not several)

    def _secrets_below(self, folder: str) -> list[Read]:
        call, selection = self.call, self._selection(folder)
        reached = secrets_reached(call.shell.workspace, call.path(folder), selection, self.test, self.recursive)
        return [call.source(origin, subject) for origin, subject in reached]

    def _sources_in(self, content: str) -> list[Read]:
        """The reads behind `content` that the output may give away."""
        sources = list(sources_of(content))
        if not self.inverted:
            sources = [_narrowed(self.call, source, self.patterns) for source in sources]
        if any(isinstance(name, Stream) for name in self.names):  # `find . | xargs grep` searches a folder too
            sources = [read for read in sources if not is_env_file(read.subject) or has_match(read.subject, self.test)]
        has_env_file = any(is_env_file(read.subject) for read in sources)
        if has_env_file and _shows_plain_settings(self.options, self.patterns, content, self.test):
            return []
        return sources

    def matching_files(self) -> str:
        """The names that `-l` prints. A file that is not read, once enough has been, counts as a match."""
        found, budget = [], SEARCHED_BYTES
        for name in "\n".join([loaded(name) for name in self.names]).split("\n"):
            for candidate in self._files_at(name):
                text = loaded(self.call.read(candidate)) if budget > 0 else UNKNOWN
                budget -= len(text) + 4096
                if text == UNKNOWN or (any(map(self.test, text.splitlines())) if self.inverted else self.test(text)):
                    found.append(candidate)
        return "\n".join(found)

    def _files_at(self, name: str) -> list[str]:
        from harness.guard.effects.trees import files_below

        call = self.call
        if call.kind(name) != disk.FOLDER:  # only grep applies its globs to a file that it is given
            is_chosen = (
                UNKNOWN in name or not call.name.endswith("grep") or self._selection(".").reaches(disk.name(name))
            )
            return [name] if is_chosen else []
        selection = self._selection(name)
        below = files_below(call.files, call.path(name), lambda path: self._skips(path, selection))
        chosen = [UNKNOWN] if below is None else [path for path in below if selection.globs.choose(path) is not False]
        return [f"{name.rstrip('/')}/{path}" for path in chosen]

    def _skips(self, path: str, selection: Selection) -> bool:
        name = disk.name(path)
        is_hidden = name.startswith(".") and not selection.opens_hidden
        is_ignored = name == "node_modules" and not self.call.name.endswith("grep")
        return is_hidden or is_ignored or name == ".git" or selection.globs.wants(path) is False


def _narrowed(call: Invocation, source: Read, patterns: list[str]) -> Read:
    """The source, or if it is all variables or all processes, those that the patterns pick."""
    if source.origin not in ("environment", "processes"):
        return source
    subject = " ".join([source.subject, *patterns]).strip()
    return call.source("variable" if source.origin == "environment" else "processes", subject)


def _matching_lines(content: str, test: LineTest) -> str:
    return "".join([line + "\n" for line in lines_of(content) if UNKNOWN in line or test(line)])


def _names_only(options: Options, patterns: list[str]) -> bool:
    """Whether it shows which settings there are and none of their values, as `grep -o '^[A-Z_]*='` does."""
    return options.has("-o --only-matching") and all(
        pattern.startswith("^") and "." not in pattern and "=" not in pattern.replace("[^=]", "").rstrip("=")
        for pattern in patterns
    )


def _shows_plain_settings(options: Options, patterns: list[str], content: str, test: LineTest) -> bool:
    """Whether no secret is shown. `grep PORT .env` may also find SUPPORT_TOKEN, or a password in an address."""
    if any(name not in LINE_BY_LINE for name, _ in options.given) or not all(map(names_plain_settings, patterns)):
        return False
    from harness.workspace.secret_content import env_setting

    for line in _matching_lines(content, test).splitlines():
        name, value, comment = env_setting(line.lstrip("# "))
        if not names_plain_settings(name or line) or {UNKNOWN, "@", "="} & {*(value + comment if name else line)}:
            return False
    return True
