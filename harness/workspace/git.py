"""Run git to ask it something, and tell its "no" from its failure to answer."""

from __future__ import annotations

import posix

from harness.base import DAY, disk
from harness.base.spawn import capture
from harness.workspace.git_programs import Overrides, UnknownProgramsError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    from harness.workspace import Workspace

# How long git gets: at first, and after one timeout. A slow filter holds up `git status`, and few other questions.
TIMEOUTS = (2.0, 0.3)
FIXED_VARIABLES = {"LC_ALL": "C", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}
NO_TRANSPORT = {"GIT_ALLOW_PROTOCOL": ""}  # an older git fetches lazily all the same, by the config's ssh command
FATAL, USAGE_ERROR = 128, 129
# Asking must change nothing and run nothing: `git status` would otherwise rewrite the index and start a monitor.
# `git diff` rewrites it whatever the locks; without that, `--name-only` also lists files that were only touched.
SETTINGS = (
    *("core.fsmonitor=false", "diff.autoRefreshIndex=false", "core.quotePath=false"),
    *("log.showSignature=false", "diff.submodule=short", "submodule.recurse=false"),
)
RUN_NOTHING = ("rev-parse", "remote", "symbolic-ref", "show-ref")  # and they may be asked where the hooks are
ENTER_SUBMODULES = ("status", "diff", "diff-index", "diff-files", "describe")
QUIET = ("--no-optional-locks", *[word for setting in SETTINGS for word in ("-c", setting)])
# Git's words for "there is no such thing", which is an answer. Any other error means that the question is still open.
NO_SUCH_THING = (
    "unknown revision",
    "bad revision",
    "ambiguous argument",
    "not a valid object name",
    "not a valid commit name",
    "invalid object name",
    "malformed object name",
    "needed a single revision",
    "only has ",
    "does not have any commits",
    "no upstream configured",
    "no such branch",  # not "no such file", which is also said of a filter whose program is gone
    "no such remote",
    "no such ref",
    "no such path",
    "not stored as a remote-tracking branch",
    "has no local tracking branch",
    "cannot resolve 'simple' push",
    "no merge base",
    "is not a symbolic ref",
    "dereferences to",
    "exists on disk, but not in",
    "head does not point to a branch",
    "is not a valid reference",
    "did not match any",
    "does not exist in",
    "is outside repository",
    "is in submodule",
    "beyond a symbolic link",
    "pathspec magic",
    "not a git repository (or any",
    "must be run in a work tree",
    "cannot change to",
)


class Answer:
    """Git's answer to one question.

    `output` is None if git said no or gave no answer. In the second case, `failure` says why.
    """

    def __init__(self, output: str | None, failure: str = "") -> None:
        self.output = output
        self.failure = failure


class RawChange:
    """A file in a raw diff: the `mode` and `blob` that it is left with, zeros if it is deleted, and git's `letter`."""

    def __init__(self, header: str, name: str) -> None:
        fields = header.split(" ")  # a colon for each parent; the modes, theirs first; the blobs likewise; the letter
        self.name, self.mode, self.blob, self.letter = name, fields[header.count(":")], fields[-2], fields[-1]


def raw_diffs(output: str | None) -> list[list[RawChange]]:
    """Read `--raw -z --no-renames`: the changes before any commit's id, and then those after each."""
    diffs: list[list[RawChange]] = [[]]
    words = iter((output or "").split("\0")[:-1])
    for word in words:
        if word.startswith(":"):
            diffs[-1].append(RawChange(word, next(words)))
        else:
            diffs.append([])
    return diffs


def raw_changes(output: str | None) -> list[RawChange]:
    """The same, for the output of one comparison."""
    return raw_diffs(output)[0]


def index_rows(listing: str | None) -> dict[str, list[str]]:
    """Read `ls-files --stage -z`: each name's rows, which have a mode, a blob and a stage. A conflict has several."""
    rows: dict[str, list[str]] = {}
    for entry in (listing or "").split("\0")[:-1]:
        row, _, name = entry.partition("\t")
        rows.setdefault(name, []).append(row)
    return rows


def index_files(listing: str | None) -> dict[str, tuple[str, str]]:
    """The same, as each name's mode and blob."""
    return {name: (rows[-1].split()[0], rows[-1].split()[1]) for name, rows in index_rows(listing).items()}


def tree_files(listing: str | None) -> dict[str, tuple[str, str]]:
    """Read `ls-tree -r -z`: each name's mode and blob."""
    entries = [entry.partition("\t") for entry in (listing or "").split("\0")[:-1]]
    return {name: (facts.split()[0], facts.split()[2]) for facts, _, name in entries}


def hash_files(git: Callable[..., str | None], files: list[str], *options: str) -> dict[str, str]:
    """The id that git would give each file's content. A name cannot have a line break."""
    hashed = git("hash-object", *options, "--stdin-paths", stdin="\n".join(files)) if files else ""
    return dict(zip(files, (hashed or "").split()))


def ask_git(workspace: Workspace, folder: str, args: tuple[str, ...], stdin: str = "", waits: bool = False) -> Answer:
    """Run a git command that only reads. A hook gives it little time; with `waits`, it gets as long as it needs."""
    env = tool_environment(workspace, waits)
    git = find_program("git", env["PATH"])
    if not git:
        return Answer(None, "git was not found")
    too_slow = Answer(None, f"git took more than {TIMEOUTS[0]:g} seconds in {workspace.show(folder)}")
    if not waits and workspace.git_timeouts >= len(TIMEOUTS):
        return too_slow
    seconds = DAY if waits else TIMEOUTS[workspace.git_timeouts]
    try:
        argv = _command_line(workspace, git, env, folder, args, seconds)
        code, output, errors = capture(argv, {**env, **NO_TRANSPORT}, stdin, seconds)
    except UnknownProgramsError as error:
        return Answer(None, f"git was not run in {workspace.show(folder)} ({error})")
    except TimeoutError:
        workspace.git_timeouts += 1
        return too_slow
    except ValueError:  # a NUL: the word is one that the call leaves open, so there is nothing to ask about
        return Answer(None)
    except OSError as error:
        return Answer(None, f"git could not be started ({error.strerror})")
    if code == 0:
        return Answer(output)
    complaint = _complaint(code, errors, "-q" in args)
    return Answer(None, complaint and f"git failed in {workspace.show(folder)} ({complaint})")


def run_git(
    workspace: Workspace,
    folder: str,
    args: tuple[str, ...],
    stdin: str,
    seconds: float,
    variables: dict[str, str],
    meanwhile: Callable[[], None] | None,
) -> str | None:
    """What git prints, for a caller on whom no verdict hangs; None if it fails. Raises TimeoutError after `seconds`."""
    env = {**tool_environment(workspace, is_command=False), **variables}
    git = find_program("git", env["PATH"])
    if not git:
        return None
    try:
        argv = _command_line(workspace, git, env, folder, args, seconds)
    except UnknownProgramsError:
        return None
    code, output, _ = capture(argv, {**env, **NO_TRANSPORT}, stdin, seconds, meanwhile)
    return None if code else output


def _command_line(
    workspace: Workspace, git: str, env: dict[str, str], folder: str, args: tuple[str, ...], seconds: float
) -> list[str]:
    """With the options that keep git from running what the repository's own config names."""

    def ask(place: str, *question: str) -> str:
        code, output, errors = capture([git, "-C", place, *QUIET, *question], {**env, **NO_TRANSPORT}, "", seconds)
        if code:
            raise UnknownProgramsError(errors.strip().partition("\n")[0] or f"exit code {code}")
        return output

    location, command = _location_and_command(args)
    if command == "config":  # it runs nothing, and would give our settings as the repository's
        return [git, "-C", folder, *args]
    if command in RUN_NOTHING:
        return [git, "-C", folder, *QUIET, *args]
    options = args[: args.index("--")] if "--" in args else args
    with_submodules = command in ENTER_SUBMODULES and not {"--ignore-submodules", "--cached"}.intersection(options)
    key = (Overrides, folder, location, with_submodules)
    if key not in workspace.answers:
        overrides = Overrides(ask, lambda name: find_program(name, env["PATH"]))
        overrides.add(workspace.real(folder), location, with_submodules)
        settings = {"core.hooksPath": "/dev/null", **overrides.settings}
        workspace.answers[key] = [word for setting in settings.items() for word in ("-c", "=".join(setting))]
    return [git, "-C", folder, *QUIET, *workspace.answers[key], *args]


def _location_and_command(args: tuple[str, ...]) -> tuple[tuple[str, ...], str]:
    """The options that say where the repository is, which come first, and the subcommand."""
    at = 0
    while at < len(args) and args[at].startswith("-"):
        at += 2 if args[at] in ("-c", "--git-dir", "--work-tree") else 1
    return args[:at] if at and args[0].startswith("--git-dir") else (), "".join(args[at : at + 1])


def find_program(name: str, search_path: str) -> str:
    """A program's path; empty if there is none. Never from a relative folder, which would be the repository's."""
    candidates = (f"{folder}/{name}" for folder in search_path.split(":") if folder.startswith("/"))
    allowed = (path for path in candidates if posix.access(path, posix.X_OK))
    return next((path for path in allowed if disk.kind(path, follow=True) == disk.FILE), "")


def tool_environment(workspace: Workspace, is_command: bool) -> dict[str, str]:
    """Git's variables. No GIT_DIR or the like is inherited: it would have git answer for another repository."""
    given = workspace.env
    env = {"HOME": workspace.home, "PATH": given.get("PATH", "/usr/bin:/bin"), **FIXED_VARIABLES}
    kept = ("XDG_CONFIG_HOME", "GIT_CONFIG") if is_command else ("XDG_CONFIG_HOME",)  # a repository can set a hook's
    return {**env, **{name: value for name, value in given.items() if name.startswith(kept)}}


def _complaint(code: int, errors: str, is_quiet: bool) -> str:
    """What went wrong; empty if git's exit code was its way to say no."""
    lines = [line for line in errors.splitlines() if line.strip() and not line.startswith(("warning:", "hint:"))]
    if not lines:  # past the end of a reflog, `rev-parse -q` dies without a word
        return "" if code == 1 or (is_quiet and code == FATAL) else f"exit code {code}"
    if code == USAGE_ERROR or any(words in lines[0].lower() for words in NO_SUCH_THING):
        return ""
    return lines[0].strip()
