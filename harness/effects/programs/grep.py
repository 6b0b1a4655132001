"""Searches: they show lines of files, or list the files for the next command."""

from __future__ import annotations

from harness import disk
from harness.effects.model import GAP
from harness.effects.options import Options
from harness.effects.programs import program
from harness.effects.search import Selection, has_match, line_test, secrets_reached
from harness.effects.values import Stream, joined, lines_of, loaded, sources_of, stream
from harness.patterns import is_wild
from harness.workspace.secrets import names_plain_settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.effects.invocation import Invocation
    from harness.effects.model import Read
    from harness.effects.search import LineTest
    from harness.workspace.repository import Checkout

VALUED = "-e -f -m -A -B -C -d --regexp --file --max-count --context --include --exclude --exclude-dir"
RIPGREP_VALUED = VALUED + " -g -t -T -j -M -r -E --glob --iglob --type --type-not --replace --max-depth --sort --color"
SHOW_NO_LINES = "-q -c -L --quiet --silent --count --files-without-match"
CHANGE_THE_LINES = "-o -n -b -H -A -B -C --only-matching --line-number --with-filename --context --replace"
LINE_BY_LINE = ("-e", "-E", "-F", "-i", "-n", "-h", "-H", "-s", "-m", "-w")  # these show no line but a matching one
SEARCHED_BYTES = 1 << 26


@program("grep egrep fgrep ggrep zgrep rg ag ack")
def grep(call: Invocation) -> None:
    classic = call.name.endswith("grep")
    options = Options(call.args, valued=VALUED if classic else RIPGREP_VALUED)
    patterns, names = options.values("-e --regexp") + [GAP] * options.has("-f --file"), options.operands
    if not patterns:
        patterns, names = ([""], names) if options.has("--files") else (names[:1], names[1:])
    extended = not classic or call.name == "egrep" or options.has("-E -P --extended-regexp --perl-regexp")
    syntax = (
        "fixed" if call.name == "fgrep" or options.has("-F --fixed-strings") else "extended" if extended else "basic"
    )
    inverted = options.has("-v --invert-match")
    extent = "line" if options.has("-x --line-regexp") else "word" if options.has("-w --word-regexp") else ""
    test = line_test(patterns, syntax, options.has("-i --ignore-case"), inverted, extent)
    recursive = options.has("-r -R --recursive") if classic else bool(names) or call.stdin is None
    names = names or ["." if recursive else "-"]
    selection = Selection(
        options.values("--include -g --glob --iglob"),
        options.values("--exclude --exclude-dir"),
        opens_ignored=classic or bool(options.values("-u")[1:]) or options.has("--no-ignore --no-ignore-vcs"),
    )

    if options.has("-l --files-with-matches --files"):
        call.output = stream(load=lambda: _matching_files(call, selection, names, test))
    elif not options.has(SHOW_NO_LINES) and not _names_only(options, patterns):
        folders = [name for name in names if recursive and call.kind(name) == disk.FOLDER]
        content = joined([call.read(name) for name in names if name not in folders])
        sources = [each if inverted else _narrowed(call, each, patterns) for each in sources_of(content)]
        if any(isinstance(name, Stream) for name in names):  # `find . | xargs grep` is a search through a folder too
            sources = [each for each in sources if "/.env" not in each.subject or has_match(each.subject, test)]
        if any("/.env" in each.subject for each in sources) and _shows_plain_settings(options, patterns, content, test):
            sources = []
        for folder in folders:
            reached = secrets_reached(call.shell.workspace, call.path(folder), selection, test)
            sources += [call.source(origin, path) for origin, path in reached]
        several = len(names) > 1 or isinstance(names[0], Stream)  # each line then starts with its file's name
        whole_lines = not folders and not options.has(CHANGE_THE_LINES) and (options.has("-h") or not several)
        call.output = stream(sources, (lambda: _matching_lines(content, test)) if whole_lines else None)


def beyond_the_index(call: Invocation, checkout: Checkout | None) -> None:
    """`git grep --no-index` or `--untracked`, as the `grep -r` that it is."""
    options = Options(call.args, valued=VALUED + " --max-depth --threads")
    words = [word for word in options.operands if word not in ("(", ")")]
    patterns, specs = options.values("-e"), words
    if not options.has("-e -f"):
        patterns, specs = words[:1], words[1:]
    args = ["-r", *[name for name, value in options.given if not value and name not in VALUED.split()]]
    args += ["-l"] * options.has("--name-only") + [f"--file={name}" for name in options.values("-f")]
    args += [f"--regexp={pattern}" for pattern in patterns]
    names = []
    for spec in specs:
        if spec.startswith((":!", ":^", ":(exclude)")):
            args.append("--exclude=" + spec[2:].replace("exclude)", "", 1))
        elif is_wild(spec):
            args.append("--include=" + spec)
        else:
            names.append(checkout.root + spec[1:] if checkout and spec.startswith(":/") else spec)
    call.name, call.args = "grep", [*args, "--", *names]
    grep(call)
    opens_ignored = (
        options.has("--no-exclude-standard") if options.has("--untracked") else not options.has("--exclude-standard")
    )
    if checkout and not opens_ignored and (sources := sources_of(call.output)):
        opened = checkout.unignored([source.subject for source in sources])
        call.output = stream([source for source in sources if source.subject in opened])


def _narrowed(call: Invocation, source: Read, patterns: list[str]) -> Read:
    """A search through all variables, or all processes, says which ones are meant."""
    origin = {"environment": "variable", "processes": "processes"}.get(source.origin)
    return call.source(origin, " ".join([source.subject, *patterns]).strip()) if origin else source


def _matching_lines(content: str, test: LineTest) -> str:
    return "".join([line + "\n" for line in lines_of(content) if GAP in line or test(line)])


def _names_only(options: Options, patterns: list[str]) -> bool:
    """`grep -o '^[A-Z_]*='` shows which settings there are, and none of their values."""
    return options.has("-o --only-matching") and all(
        pattern.startswith("^") and "." not in pattern and "=" not in pattern.replace("[^=]", "").rstrip("=")
        for pattern in patterns
    )


def _shows_plain_settings(options: Options, patterns: list[str], content: str, test: LineTest) -> bool:
    """`grep PORT .env` gives nothing away, unless it also finds SUPPORT_TOKEN or a password in an address."""
    if any(name not in LINE_BY_LINE for name, _ in options.given) or not all(map(names_plain_settings, patterns)):
        return False
    lines = [line.partition("=") for line in _matching_lines(content, test).splitlines()]
    return all(
        names_plain_settings(name.replace("export ", "")) and not {GAP, "@", "="} & {*name, *value}
        for name, _, value in lines
    )


def _matching_files(call: Invocation, selection: Selection, names: list[str], test: LineTest) -> str:
    from harness.effects.trees import files_below

    def skipped(name: str) -> bool:
        base = disk.name(name)
        hidden = not call.name.endswith("grep") and (base.startswith(".") or base == "node_modules")
        return hidden or base == ".git" or selection.excludes(base)

    found, budget = [], SEARCHED_BYTES
    for name in "\n".join([loaded(name) for name in names]).split("\n"):
        candidates = [name]
        if call.kind(name) == disk.FOLDER:
            below = files_below(call.files, call.path(name), skipped)
            candidates = [f"{name.rstrip('/')}/{each}" for each in ([GAP] if below is None else below)]
        for candidate in candidates:
            if not selection.opens(disk.name(candidate)):
                continue
            text = loaded(call.read(candidate)) if budget > 0 else GAP
            budget -= len(text) + 4096
            if text == GAP or test(text):
                found.append(candidate)
    return "\n".join(found)
