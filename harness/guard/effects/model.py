"""What a tool call does. Rules see only these records, never the command's text."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable, Literal

    from harness.workspace.repository import Checkout

    How = Literal["replace", "edit", "append", "touch", "mkdir", "mode"]
    Origin = Literal["file", "tree", "variable", "environment", "credential", "download", "revision", "processes"]
    ActionKind = Literal[
        "accounts",
        "backup",
        "container",
        "database",
        "deploy",
        "disk",
        "expose",
        "halt",
        "hosted",
        "kit",
        "logs",
        "privilege",
        "publish",
        "schedule",
        "service",
        "settings",
        "skip-hooks",
        "trust",
        "unreadable",
    ]
    GitKind = Literal["discard", "move-branch", "push", "ref", "stage", "stash"]
    Kind = Literal["delete", "read", "remote-delete", "run", "run-download", "write", GitKind, ActionKind]

# Stands for a stretch of a word or path that cannot be worked out. No real argument can hold a NUL.
UNKNOWN = "\0"
EVERYTHING = UNKNOWN + "everything"  # what an unfiltered listing prints, such as `docker ps -q`
REMOTE_HOME = "/~"  # the home folder on another machine, wherever that is
GIT_LOGIN = "the login that is part of a git remote's URL"
CRASHED = "run without being judged: the guard failed while reading it"

RISKY_KINDS: tuple[Kind, ...] = ("write", "delete", "discard", "move-branch")  # the effects that can destroy something

# Where content that was read can end up, besides a file.
CONVERSATION, NETWORK, EXECUTED = "conversation", "network", "executed"


class Site:
    """Where a command runs. It is replaced, never changed, so each effect keeps the one it happened at.

    `switched` holds the work trees whose branch earlier commands changed, by root. `host` names the server or
    container, if it is not this machine. `script` is the file that the command came from.
    """

    __slots__ = ("cwd", "switched", "host", "script")

    def __init__(self, cwd: str, switched: dict[str, Checkout], host: str = "", script: str = "") -> None:
        self.cwd = cwd
        self.switched = switched
        self.host = host
        self.script = script

    def at(self, cwd: str) -> Site:
        return Site(cwd, self.switched, self.host, self.script)

    def on(self, host: str) -> Site:
        return Site(REMOTE_HOME, self.switched, host, self.script)

    def in_script(self, script: str) -> Site:
        return Site(self.cwd, self.switched, self.host, script)

    def with_checkout(self, checkout: Checkout) -> Site:
        return Site(self.cwd, {**self.switched, checkout.root: checkout}, self.host, self.script)


class Effect:
    """One thing that a call does. `kind` picks the rules that look at it. `by` names the command, for messages."""

    kind: Kind
    by: str
    site: Site


class Run(Effect):
    """A program starts. It is `opaque` if it may write files that no other effect names."""

    kind = "run"
    only_queries = False  # it is a database's client on another machine, and its SQL only reads

    def __init__(self, program: str, args: list[str], opaque: bool) -> None:
        self.program = program
        self.args = args
        self.opaque = opaque


class Write(Effect):
    """A file is written. With `tree`, any file below `path` may be written."""

    kind = "write"
    content = UNKNOWN  # all of the file afterwards, where that is known; perhaps a stream
    starts_task = False  # it marks a task in Plans.md as in progress
    sets_nothing = False  # it is a new config file with only comments, as `harness init` writes
    appended = ""

    def __init__(self, path: str, how: How, tree: bool = False) -> None:
        self.path = path
        self.how = how
        self.tree = tree


class Delete(Effect):
    """A path goes. It is `sweeping` if recursive or by a wildcard. With `moved_to`, the content lives on there."""

    kind = "delete"

    def __init__(self, path: str, sweeping: bool = False, moved_to: str = "") -> None:
        self.path = path
        self.sweeping = sweeping
        self.moved_to = moved_to


class Read(Effect):
    """Content goes `to` the conversation, the network, an interpreter or a file.

    `origin` says what `subject` is: a file, a tree, a variable, a credential, a download, a revision or processes.
    `on_written_back` is told of a write that puts this content, and no other, at `subject` again.
    """

    on_written_back: Callable[[Write], None] | None = None
    is_traced = False  # it is shown only because the shell or a program reports what it does

    def __init__(self, origin: Origin, subject: str, to: str = "") -> None:
        self.kind = "run-download" if (origin, to) == ("download", EXECUTED) else "read"
        self.origin = origin
        self.subject = subject
        self.to = to


class GitEffect(Effect):
    """An operation on a repository; `git_effects` has a type for each. `checkout` is None where that is not known."""

    checkout: Checkout | None


class Action(Effect):
    """Something that is no file on this machine: a deploy, a dropped table. `what` follows "would" in a message."""

    def __init__(self, kind: ActionKind, what: str) -> None:
        self.kind = kind
        self.what = what
