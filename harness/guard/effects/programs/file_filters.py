"""Which files of a folder a program leaves out when it packs or sends it. Each reads its patterns in its own way.

A filter is given a path from the folder, which is empty for the folder itself, and whether that is a folder.
"""

from __future__ import annotations

from harness.base import disk
from harness.base.path_globs import alternatives
from harness.base.patterns import before_wildcards, matches
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.search import compiled
from harness.guard.effects.values import loaded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Callable

    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.options import Options

    LeavesOut = Callable[[str, bool], bool]
    Rule = tuple[str, str]  # a sign and a pattern

TAKE, SKIP, PER_FOLDER = "+", "-", ":"
SIGNS = {"--include": TAKE, "--exclude": SKIP, "--include-from": TAKE, "--exclude-from": SKIP, "--filter-from": ""}
RULE_NAMES = {"include": TAKE, "show": TAKE, "S": TAKE, "exclude": SKIP, "hide": SKIP, "H": SKIP}
MERGE_NAMES = {"merge": ".", "dir-merge": PER_FOLDER}
RCLONE_ORDER = "--include --include-from --exclude --exclude-from --filter --filter-from"


def nothing(path: str, is_folder: bool) -> bool:
    return False


def all_inside(path: str, is_folder: bool) -> bool:
    return bool(path)


def lines_in(call: Invocation, *names: str) -> list[str]:
    """The entries of these lists, as far as they are known."""
    lines = [line.strip() for name in names for line in loaded(call.read(name)).replace("\0", "\n").splitlines()]
    return [line for line in lines if line and UNKNOWN not in line]


def for_tar(call: Invocation, options: Options, folder: str, member: str) -> LeavesOut:
    """A pattern fits the end of a name as it was written, so with a slash first or last it mostly fits nothing."""
    patterns = options.values("--exclude") + lines_in(call, *options.values("-X --exclude-from"))
    ignore_files = options.values("--exclude-ignore-recursive")
    if options.has("--exclude-vcs-ignores"):
        ignore_files.append(".gitignore")
    lists = _FolderLists(call, disk.join(folder, member))

    def leaves_out(path: str, is_folder: bool) -> bool:
        ignored = [line for name in ignore_files for line, _ in lists.above(path, name)]
        whole = f"{member.rstrip('/')}/{path}".rstrip("/")
        return any(_fits_an_end(pattern, whole) for pattern in patterns + ignored)

    return all_inside if options.has("--no-recursion") else leaves_out


def for_zip(call: Invocation, excluded: list[str], included: list[str], member: str) -> LeavesOut:
    """A pattern fits a file's whole path. Given some to include, zip takes no other file."""
    rules = [(SKIP, _plain(pattern)) for pattern in with_lists(call, excluded)]
    if included:
        rules += [*[(TAKE, _plain(pattern)) for pattern in with_lists(call, included)], (SKIP, "*")]
    return lambda path, is_folder: _skips_files(rules, _plain(f"{member}/{path}"), is_folder, matches)


def for_7z(call: Invocation, options: Options, member: str, wildcards: list[str] | None = None) -> LeavesOut:
    """Given `wildcards`, it takes only what fits one of them or an `-i`, if there are any."""
    start = disk.name(member) if member.startswith(("/", "./", "../")) else member
    excluded = _7z_patterns(call, options, options.values("-x"))
    included = [] if wildcards is None else _7z_patterns(call, options, [*options.values("-i"), *wildcards])
    included += [pattern + "/**" for pattern in included]

    def leaves_out(path: str, is_folder: bool) -> bool:
        whole = _plain(f"{start}/{path}")
        if included and not is_folder and not any(_fits(pattern, whole) for pattern in included):
            return True
        return any(_fits(pattern, whole, is_folder) for pattern in excluded)

    return leaves_out


def _7z_patterns(call: Invocation, options: Options, values: list[str]) -> list[str]:
    """As rsync would write them: `!name` counts from the archive's top, and `r!name` in any folder."""
    patterns = []
    for value in values:
        written = value.lstrip("r0-")
        is_recursive = value.startswith("r") or options.has("-r")
        anchor = "" if is_recursive and not value.startswith("r-") else "/"
        patterns += [anchor + pattern for pattern in with_lists(call, [written.lstrip("!")])]
    return patterns


def for_rsync(call: Invocation, options: Options, source: str, start: str) -> LeavesOut:
    """The first rule that fits decides. `start` is the name that the source has in the transfer."""
    rules = [rule for name, value in options.given for rule in _rules(call, name, value)]
    lists = _FolderLists(call, source)

    def in_force(path: str) -> Iterator[tuple[str, str, str]]:
        whole = _plain(f"{start}/{path}")
        for sign, subject in rules:
            if not sign.startswith(PER_FOLDER):
                yield sign, subject, whole
                continue
            for line, below in lists.above(path, disk.name(subject)):
                yield (*_listed_rule(sign[1:], line), below)

    def leaves_out(path: str, is_folder: bool) -> bool:
        signs = (sign for sign, pattern, name in in_force(path) if sign and _fits(pattern, name, is_folder))
        return next(signs, TAKE) == SKIP

    return leaves_out


def for_bucket(call: Invocation, options: Options) -> LeavesOut:
    if call.name in ("gsutil", "gcloud"):
        return _for_google(call, options)
    if call.name == "rclone":
        return _for_rclone(call, options)
    if call.name in ("azcopy", "az"):
        return _for_azure(options)
    rules = [rule for name, value in options.given if name in SIGNS for rule in _rules(call, name, value)]
    if call.name == "aws":  # the last pattern that fits the whole path decides
        return lambda path, is_folder: _skips_files(rules[::-1], path, is_folder, matches)
    rules.sort(key=lambda rule: rule[0] != TAKE)
    fits = _fits_an_end if call.name == "s3cmd" else matches
    return lambda path, is_folder: _skips_files(rules, path, is_folder, fits)


def _for_google(call: Invocation, options: Options) -> LeavesOut:
    """Regular expressions, which fit the start of a file's path."""
    written = options.values("-x -y --exclude")
    if call.name == "gcloud":
        written = [part for value in written for part in value.split(",")]
    patterns = [compiled(text, "extended") for text in written if text]

    def leaves_out(path: str, is_folder: bool) -> bool:
        return bool(path) and not is_folder and any(pattern and pattern.match(path) for pattern in patterns)

    return leaves_out


def _for_azure(options: Options) -> LeavesOut:
    """Lists with `;` between. A pattern fits a file's name, and a path the start of its own. `--pattern` fits all."""

    def listed(option: str) -> list[str]:
        return [entry for entry in options.value(option).split(";") if entry]

    taken_names, taken_paths = listed("--include-pattern") or ["*"], tuple(listed("--include-path") or [""])
    skipped_names, skipped_paths = listed("--exclude-pattern"), tuple(listed("--exclude-path"))
    whole_pattern = options.value("--pattern", "*").lstrip("/")

    def leaves_out(path: str, is_folder: bool) -> bool:
        if is_folder or not path:
            return path.startswith(skipped_paths)
        name = disk.name(path)
        is_taken = path.startswith(taken_paths) and any(matches(pattern, name) for pattern in taken_names)
        is_skipped = path.startswith(skipped_paths) or any(matches(pattern, name) for pattern in skipped_names)
        return is_skipped or not is_taken or not matches(whole_pattern, path)

    return leaves_out


def _for_rclone(call: Invocation, options: Options) -> LeavesOut:
    """Rules count by their kind, whatever their order. Given some to include, rclone takes no other file."""
    given = [(name, value) for name in RCLONE_ORDER.split() for value in options.values(name)]
    rules = [
        (sign, glob + "**" if glob.endswith("/") else glob)
        for name, value in given
        for sign, pattern in _rules(call, name, value)
        for glob in alternatives(pattern, UNKNOWN if sign == SKIP else "*")
    ]
    if options.has("--include --include-from"):
        rules.append((SKIP, "**"))
    return lambda path, is_folder: not is_folder and _skips_files(rules, path, False, _fits)


def _rules(call: Invocation, option: str, value: str) -> list[Rule]:
    """The rules that an option gives, as rsync and the tools that follow it write them."""
    if option in ("--include", "--exclude"):
        return [(SIGNS[option], value)]
    if option in SIGNS:
        return [_listed_rule(SIGNS[option], line) for line in lines_in(call, value)]
    if option not in ("-f", "--filter", "-F"):
        return []
    sign, subject = _rule(": .rsync-filter" if option == "-F" else value)
    if sign.startswith("."):
        return [_listed_rule(sign[1:], line) for line in lines_in(call, subject)]
    return [(sign, subject)]


def _rule(text: str) -> Rule:
    """Read `- name` or `exclude name`. A rule that names a list keeps the sign of its lines: `:- .gitignore`."""
    head = text.partition(" ")[0].partition("_")[0]
    name, _, modifiers = head.partition(",")
    kind = {**RULE_NAMES, **MERGE_NAMES}.get(name, name) + modifiers
    subject = text[len(head) + 1 :]
    if kind.startswith((".", PER_FOLDER)):
        return kind[0] + "".join([sign for sign in kind if sign in (TAKE, SKIP)]), subject
    return (kind[0] if kind.rstrip("sp") in (TAKE, SKIP) else ""), subject


def _listed_rule(sign: str, line: str) -> Rule:
    return (sign, line) if sign and not line.startswith(("+ ", "- ")) else _rule(line)


def with_lists(call: Invocation, patterns: list[str]) -> list[str]:
    """The patterns or names, with each `@file` replaced by its lines."""
    return [line for text in patterns for line in (lines_in(call, text[1:]) if text.startswith("@") else [text])]


def _skips_files(rules: list[Rule], path: str, is_folder: bool, fits: Callable[[str, str], bool]) -> bool:
    """Whether the first rule that fits a file skips it. A folder is skipped if all files in it are."""
    if not path:
        return False
    if not is_folder:
        return next((sign for sign, pattern in rules if sign and fits(pattern, path)), TAKE) == SKIP
    for sign, pattern in rules:
        if sign == TAKE:
            break
        if pattern.endswith("*") and fits(pattern, path + "/"):
            return True
    return False


def _fits(pattern: str, path: str, is_folder: bool = False) -> bool:
    """Whether a pattern of rsync's fits the last names of a path, or with a slash first all of them."""
    if "\\" not in pattern and before_wildcards(pattern.lstrip("*")).strip("/") not in path:  # most, and quickly
        return False
    if pattern.endswith("/***"):
        return _fits(pattern[:-3], path, is_folder) or _fits(pattern[:-1], path, is_folder)
    if not path or (pattern.endswith("/") and not is_folder):
        return False
    is_anchored, pattern = pattern.startswith("/"), pattern.strip("/")
    if "**" in pattern:
        return matches(pattern, path) if is_anchored else _fits_an_end(pattern, "/" + path)
    steps, names = pattern.split("/"), path.split("/")
    names = names if is_anchored else names[-len(steps) :]
    return len(steps) == len(names) and all(map(matches, steps, names))


def _fits_an_end(pattern: str, path: str) -> bool:
    if "\\" not in pattern and before_wildcards(pattern) not in path:  # most, and quickly
        return False
    return matches(pattern, path) or (not pattern.startswith("*") and matches("*/" + pattern, path))


def _plain(path: str) -> str:
    return "/".join([name for name in path.split("/") if name not in ("", ".")])


class _FolderLists:
    """The lists, such as `.gitignore`, that any folder below `root` may have for what is in it."""

    def __init__(self, call: Invocation, root: str) -> None:
        self.call, self.root = call, root
        self.lines: dict[str, list[str]] = {}

    def above(self, path: str, name: str) -> Iterator[tuple[str, str]]:
        """Each line that bears on a path, the nearest list first, with the path as seen from that list."""
        names = path.split("/") if path else []
        for depth in reversed(range(len(names))):
            file = "/".join([self.root, *names[:depth], name])
            if file not in self.lines:
                self.lines[file] = [line for line in lines_in(self.call, file) if not line.startswith("#")]
            for line in self.lines[file]:
                yield line, "/".join(names[depth:])
