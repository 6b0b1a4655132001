"""The programs and options that are known only to read. Whatever is not listed here is not approved unasked.

An option is listed only if GNU's, BSD's and Claude Code's version of the program (bfs for find, ugrep for grep) each
refuse it or agree on whether it takes a value, and none then writes, runs something or follows a link.
"""

from __future__ import annotations

NUMBER = "-<number>"  # as in `head -5`
GIT_DIFF = (
    "-p -u -s -w -b -z -M -R -U= --patch --no-patch --stat --stat= --shortstat --numstat --summary --raw --name-only"
    " --name-status --unified= --diff-filter= --word-diff --color --color= --no-color --no-ext-diff --no-textconv"
    " --no-renames --find-renames --ignore-all-space --ignore-space-change --check --exit-code --quiet"
)
GIT_LOG = (
    f"{GIT_DIFF} {NUMBER} -n: -S: -G: -i --oneline --graph --all --branches --tags --remotes --decorate --decorate="
    " --no-decorate --abbrev-commit --reverse --merges --no-merges --first-parent --follow --left-right --format="
    " --pretty --pretty= --date= --max-count: --skip: --since: --until: --after: --before: --author: --grep:"
)
SEARCH = (
    "-i -n -v -w -c -l -o -q -h -H -F -e: -A: -B: -C: --ignore-case --line-number --invert-match --word-regexp --count"
    " --files-with-matches --only-matching --quiet --fixed-strings --color= --context= --after-context="
    " --before-context= --max-count="
)
# A final `:` marks an option that takes a value, and `=` one whose value must be attached.
OPTIONS = {
    "basename": "",
    "cat": "-b -e -n -s -t -v -A --number",
    "cmp": "-l -s --silent",
    "cut": "-s -b: -c: -d: -f: --delimiter= --fields=",
    "dirname": "",
    "du": "-a -c -h -k -m -s -x -d: --max-depth=",
    "echo": "-n -e",
    "grep": f"{SEARCH} -r -s -x -a -E -G -I -L -P -m: --recursive --extended-regexp --color --include= --exclude="
    " --exclude-dir=",
    "head": f"{NUMBER} -q -v -n: -c: --lines= --bytes=",
    "ls": "-1 -a -A -d -F -h -i -l -n -p -r -R -s -S -t --all --color --color=",
    "nl": "-b: -w: -s:",
    "pwd": "-L -P",
    "rg": f"{SEARCH} -s -x -S -N -U -P -m: -g: -t: -T: --files --smart-case --no-heading --multiline --glob: --type:"
    " --max-depth:",
    "sort": "-b -d -f -g -h -n -r -s -u -V -k: -t: --reverse --unique --numeric-sort",
    "stat": "-c: --format=",
    "tail": f"{NUMBER} -q -n: -c: --lines= --bytes=",
    "tr": "-c -d -s",
    "true": "",
    "wc": "-c -l -m -w --lines --words --bytes",
    "which": "-a",
    "git blame": "-w -s -e -l -L: --porcelain --line-porcelain --date=",
    "git diff": f"{GIT_DIFF} --cached --staged --merge-base",
    "git grep": f"{SEARCH} -E -I -L -P --cached --name-only",
    "git log": GIT_LOG,
    "git ls-files": "-c -d -m -o -s -u -z --cached --deleted --modified --others --stage --exclude-standard",
    "git merge-base": "-a --all --is-ancestor --fork-point",
    "git rev-parse": "-q --quiet --verify --short --short= --abbrev-ref --symbolic-full-name --show-toplevel"
    " --show-prefix --git-dir --git-common-dir --is-inside-work-tree",
    "git show": GIT_LOG,
    "git status": "-s -b -z -u= -u --short --branch --porcelain --porcelain= --untracked-files= --ignored",
}
FIND_WORDS = frozenset("( ) ! -not -a -and -o -or -print -print0 -ls -prune -quit -empty -depth -xdev".split())
FIND_TESTS = frozenset(
    "-name -iname -path -ipath -regex -iregex -type -maxdepth -mindepth -size -mtime -mmin -newer -perm".split()
)


def possible_paths(words: list[str]) -> list[str] | None:
    """Each part of a command that may name a file; None unless its program and all its options are listed."""
    if words[:1] == ["find"]:
        return _of_find(words[1:])
    is_git = words[:1] == ["git"]
    count = 2 if is_git else 1
    name, args = " ".join(words[:count]), words[count:]
    if name not in OPTIONS or len(name.split()) != count:
        return None
    if is_git and any(arg.startswith(":") or _checks_signatures(arg) for arg in args):  # `:/` is the repository's root
        return None
    return _of_options(args, OPTIONS[name].split())


def _checks_signatures(arg: str) -> bool:
    """Whether a format holds a placeholder such as `%G?` or `%+GS`, for which git runs gpg."""
    return any(piece.lstrip("+- ").startswith("G") for piece in arg.split("%")[1:])


def _of_find(args: list[str]) -> list[str] | None:
    """The paths of a `find`. To bfs, a word that is no part of the expression is one, wherever it stands."""
    paths, rest = [], iter(args)
    for arg in rest:
        if arg in FIND_TESTS:
            value = next(rest, "")
            paths += [value] if arg == "-newer" else []
        elif not arg.startswith("-"):
            paths.append(arg)
        elif arg not in FIND_WORDS:
            return None
    return paths


def _of_options(args: list[str], known: list[str]) -> list[str] | None:
    """The words and the options' values. All count, as BSD's programs take an option after a file for a file."""
    paths = list(args)
    for arg, following in zip(args, [*args[1:], ""]):
        if arg.startswith("-") and arg not in ("-", "--"):
            value = _long_value(arg, following, known) if arg[1] == "-" else _short_value(arg, following, known)
            if value is None:
                return None
            paths.append(value)
    return paths


def _separate(value: str) -> str | None:
    """A value in a word of its own, unless it could be taken for an option."""
    return None if value.startswith("-") else value


def _long_value(arg: str, following: str, known: list[str]) -> str | None:
    """The option's value, which is empty if it takes none; None if the option is not listed."""
    name, equals, value = arg.partition("=")
    if equals:
        return value if name + "=" in known or name + ":" in known else None
    if name + ":" in known:
        return _separate(following)
    return "" if name in known and not name.endswith(":") else None


def _short_value(arg: str, following: str, known: list[str]) -> str | None:
    """As `_long_value`, for a cluster such as `-rnA3`."""
    if NUMBER in known and arg[1:].isdecimal():
        return ""
    for index, letter in enumerate(arg[1:], start=2):
        attached = arg[index:]
        if f"-{letter}:" in known:
            return attached or _separate(following)
        if f"-{letter}=" in known and attached:
            return attached
        if f"-{letter}" not in known:
            return None
    return ""
