"""One run of one program: what a handler in `programs/` is given, and its words for saying what the program does."""

from __future__ import annotations

from harness import LimitError
from harness.base import disk
from harness.guard.effects.model import (
    CONVERSATION,
    EXECUTED,
    NETWORK,
    REMOTE_HOME,
    UNKNOWN,
    Action,
    Delete,
    Read,
    Run,
    Site,
    Write,
)
from harness.guard.effects.planned_disk import STREAMS, Planned
from harness.guard.effects.programs import handler_for, option_handlers
from harness.guard.effects.scope import DIALECT, Scope
from harness.guard.effects.values import Matched, joined, loaded, possibilities, sources_of, stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.guard.effects.interpreter import Interpreter, Status
    from harness.guard.effects.model import ActionKind, Effect, How, Origin

MAX_PROGRAMS = 256  # inside one another: room for a wrapper at each level of nesting
MAX_HANDED_ON = 1 << 21  # words, since each of those programs holds its own copy of the rest
SINKS = ("/dev/null", "/dev/zero")
TERMINALS = (*STREAMS, "/dev/tty", "/dev/pts/")


class Invocation:
    """A handler reads `args` and `stdin`, calls the methods below, and may set `output`, `status` and `by`."""

    def __init__(self, shell: Interpreter, argv: list[str], env: dict[str, str]) -> None:
        self.shell = shell
        self.files = shell.files
        self.site = shell.site
        self.program = argv[0] if argv[0] == argv[0].lower() else self._spelled_on_disk(argv[0])
        self.name = self.by = disk.name(self.program)
        self.args = argv[1:]
        self.env = env
        self.stdin = shell.stdin
        self.output: str = UNKNOWN
        self.status: Status = None
        self.parent = shell.running  # the program that started this one
        self.delegates = False  # it starts another program that may do anything
        self.record = Run(self.name, self.args, False)

    def _spelled_on_disk(self, program: str) -> str:
        """The program as the disk spells it: on a Mac, `RM` starts /bin/rm.

        `CD` stays as it is, since it starts /usr/bin/cd, which cannot move the shell.
        """
        workspace, (start, slash, name) = self.shell.workspace, program.rpartition("/")
        for folder in [start + slash] if slash else workspace.env.get("PATH", "").split(":"):
            path = disk.join(disk.join(self.site.cwd, folder), name)
            if not self.site.host and name.lower() != "cd" and disk.kind(path):
                return start + slash + disk.name(workspace.real(path, follow=False))
        return program

    def dispatch(self) -> None:
        self.emit(self.record)
        self.shell.programs += 1
        if self.shell.programs > MAX_PROGRAMS or self.shell.programs * len(self.args) > MAX_HANDED_ON:
            raise LimitError("too many of its programs start one another")
        self.shell.running = self
        if "/" in self.program:
            from harness.guard.effects.scripts import run_path

            run_path(self)
        else:
            (handler_for(self.program) or Invocation.unknown)(self)
        if self.record.opaque and any(arg.startswith(("-o", "--out", "--inplace", "--in-place")) for arg in self.args):
            from harness.guard.effects.programs.output_files import by_option

            by_option(self)
        self.shell.programs -= 1
        self.shell.running = self.parent
        if self.record.opaque or self.delegates:
            self._judge_own_work()

    def _judge_own_work(self) -> None:
        """See whether the program runs tests or seeds. Of a chain of wrappers, only the innermost does."""
        if not self.delegates:
            from harness.guard.effects.suites import judge_suite

            judge_suite(self)
        if self.parent:
            self.parent.delegates = True

    def unknown(self) -> None:
        """Judge a program that has no handler of its own."""
        self.opaque()
        for handler in option_handlers(self.name, self.args):
            handler(self)
        if self.name in self.shell.workspace.config().strings("guard.wrappers"):
            # Its options are not known, so the command starts after `--`, or else at the first program that is.
            known = (index for index, arg in enumerate(self.args) if handler_for(arg) or "/" in arg[:2])
            self.run(self.args[self.args.index("--") + 1 if "--" in self.args else next(known, len(self.args)) :])

    def emit(self, effect: Effect) -> None:
        self.shell.effects.append(self.shell.stamp(effect, self.by, self.site))

    def opaque(self) -> None:
        """Note that the program may write files that we cannot name."""
        self.record.opaque = True
        self.shell.settled = False

    def act(self, kind: ActionKind, what: str) -> None:
        self.emit(Action(kind, f"{what} on {self.site.host}" if self.site.host else what))

    def variable(self, name: str) -> str:
        """A variable of the program's environment, as far as this call set it; else empty."""
        scope = self.shell.scope
        return self.env.get(name, scope.text(name) if scope.is_exported(name) else "")

    # Paths

    def path(self, arg: str, follow: bool = True) -> str:
        path = arg if arg.startswith(UNKNOWN) else disk.join(self.site.cwd, arg)
        return path if self.site.host else self.files.real(path, follow)

    def paths(self, arg: str, follow: bool = True) -> list[str]:
        """The local files that an argument may name."""
        return [] if self.site.host else [self.path(name, follow) for name in possibilities(arg) if name]

    def kind(self, arg: str) -> int:
        """disk.FILE, disk.FOLDER or 0."""
        return 0 if self.site.host or not arg else self.files.kind(self.path(arg))

    def is_there(self, arg: str, kinds: tuple[int, ...] = (disk.FILE, disk.FOLDER)) -> Status:
        """Whether a file of one of these kinds will be there; None if the disk does not settle it."""
        if self.site.host or UNKNOWN in self.path(arg):
            return None
        kind = self.kind(arg)
        return kind in kinds if kind in (disk.FILE, disk.FOLDER) or (not kind and self.shell.settled) else None

    def is_untouched(self, arg: str) -> bool:
        """Whether the file is on the disk, and nothing earlier in the call can have changed it."""
        if not self.shell.settled or self.site.switched or not self.is_there(arg):
            return False
        path = self.path(arg)
        return path not in self.files.written and self.files.on_disk(path) == path

    def enter(self, folder: str) -> None:
        """Resolve this program's paths from another folder, as `-C` does."""
        self.site = self.site.at(self.path(loaded(folder).rstrip("\n")))

    def nearest(self, *names: str) -> str:
        """The path of the first of these in this folder or the closest one above, within the repository; else empty."""
        folder = self.path(".")
        while not self.site.host and UNKNOWN not in folder:
            found = next((name for name in names if self.kind(disk.join(folder, name))), "")
            if found or folder == "/" or self.kind(folder + "/.git"):
                return found and disk.join(folder, found)
            folder = disk.parent(folder)
        return ""

    # Files

    def source(self, origin: Origin, subject: str) -> Read:
        return self.shell.stamp(Read(origin, subject), self.by, self.site)

    def read(self, arg: str) -> str:
        """A file's content. It counts as read only where it then goes: to `output`, a file or the network."""
        if arg in ("-", "/dev/stdin"):
            return UNKNOWN if self.stdin is None else self.stdin
        if self.site.host:
            return stream([self.source("file", self.path(arg))])
        return joined([self._content(path) for path in self.paths(arg)])

    def read_all(self, args: list[str]) -> str:
        """The content of these files, or with none the input."""
        return joined([self.read(arg) for arg in args or ["-"]])

    def _content(self, path: str) -> str:
        planned = self.files.content(path)
        if planned is not None:
            return planned
        origin = self.files.on_disk(path)

        def load() -> str:
            found = disk.status(origin, follow=True)
            if not found or found.st_mode & disk.TYPE_BITS != disk.FILE:
                return UNKNOWN
            return disk.read_text(origin) + (UNKNOWN if found.st_size > disk.MAX_READ else "")

        return stream([self.source("file", origin or path)], load)

    def write(self, arg: str, how: How = "replace", content: str = UNKNOWN, tree: bool = False) -> None:
        self.open(arg, how, tree)(content)

    def save_output(self, names: list[str], how: How = "replace") -> None:
        """Write the output to these files, as `-o` does. It stays the output too if one is `-`, or if there is none."""
        files = [name for name in names if name not in ("-", "/dev/stdout")]
        for name in files:
            self.write(name, how, self.output)
        if files and files == names:
            self.output = UNKNOWN

    def open(self, arg: str, how: How, tree: bool = False) -> Callable[[str], None]:
        """Write a file, and give back what takes its content once that is known."""
        if arg.startswith(("/dev/tcp/", "/dev/udp/")):
            return lambda content: self.shell.flow(content, NETWORK)
        if arg.startswith(TERMINALS):
            return lambda content: self.shell.flow(content, CONVERSATION)
        if self.site.host:
            from harness.guard.effects.remote_writes import write_there

            write_there(self, arg, how, tree)
        writes = {path: Write(path, how, tree) for path in self.paths(arg) if path not in SINKS}
        self.files.written.update(writes)
        for write in writes.values():
            self.emit(write)

        def receive(content: str) -> None:
            for write in writes.values():
                self._fill(write, content)

        return receive

    def _fill(self, write: Write, content: str) -> None:
        """Give a write its content."""
        write.content = content if write.how == "replace" else UNKNOWN
        write.appended = content if write.how == "append" else ""
        sources = sources_of(content)
        if len(sources) == 1 and sources[0].subject == write.path and sources[0].on_written_back:
            sources[0].on_written_back(write)
        self.shell.flow(content, write.path)
        if write.how != "mode":
            self._plan(write, content)

    def _plan(self, write: Write, content: str) -> None:
        """Put what was written on the planned disk."""
        path, how = write.path, write.how
        if how == "mkdir" or write.tree:
            self.files.make_folder(path)
            self.shell.settled = self.shell.settled and not write.tree
        elif how == "replace" or not self.files.kind(path):
            self.files.put(path, Planned(disk.FILE, "" if how == "touch" else content))
        elif how == "append":
            self.files.append(path, content, self._content)

    def delete(self, arg: str, recursive: bool = False, moved_to: str = "") -> None:
        if not self.site.host:
            for name in filter(None, possibilities(arg)):
                self._delete_local(name, recursive, moved_to)
        elif recursive or isinstance(arg, Matched):
            from harness.guard.effects.remote_delete import RemoteDelete

            self.emit(RemoteDelete(self.path(arg)))

    def _delete_local(self, name: str, recursive: bool, moved_to: str) -> None:
        path = self.path(name, follow=name.endswith("/"))  # `rm -r link/` goes through the link; `rm link` does not
        if not recursive and not moved_to and disk.kind(self.files.on_disk(path)) == disk.FOLDER:
            return
        origin = self.files.on_disk(path, moved_only=True)
        sweeping = not moved_to and (recursive or isinstance(name, Matched))
        for gone in dict.fromkeys([path, origin or path]):  # what was moved here earlier is lost from its old place
            self.emit(Delete(gone, sweeping, moved_to))
        self.files.put(path, Planned(0))

    def send(self, content: str | None) -> None:
        self.shell.flow(content, NETWORK)

    def executes(self, content: str | None) -> None:
        self.shell.flow(content, EXECUTED)

    def passes_on(self, *contents: str | None) -> None:
        """Say that the output is made from these, in a way that is not followed."""
        self.output = stream([source for content in contents for source in sources_of(content)])

    # Other programs

    def run(self, argv: list[str], env: dict[str, str] | None = None, host: str = "") -> None:
        """Start another program, with this one's input and output."""
        if argv:
            self._child(lambda: self.shell.run(argv, {}), env or {}, host, "")

    def run_shell(
        self,
        text: str,
        args: list[str] | None = None,
        env: dict[str, str] | None = None,
        host: str = "",
        script: str = "",
        dialect: str = "",
    ) -> None:
        """Start a shell on `text`, with `args` as `$0`, `$1` and so on."""

        def walk() -> Status:
            zero, *rest = args or ["sh"]
            self.shell.scope.update({"0": zero, "BASH_SOURCE": zero, "@": rest, DIALECT: dialect})
            return self.shell.text(loaded(text))

        self.executes(text)
        self._child(walk, env or {}, host, script)

    def _child(self, walk: Callable[[], Status], env: dict[str, str], host: str, script: str) -> None:
        shell = self.shell

        def start() -> Status:
            shell.scope.export({**self.env, **env})
            shell.scope = Scope() if host else shell.scope
            shell.scope.start_process()
            shell.scope.update({"$": "1234", "RANDOM": "12345"})
            shell.site = Site(self.site.cwd, shell.site.switched, self.site.host, script or self.site.script)
            if host:
                shell.scope.export({"HOME": REMOTE_HOME, **env})
                shell.site = shell.site.on(host)
            return walk()

        stdin, shell.stdin = shell.stdin, self.stdin
        self.status, output = shell.captured(lambda: shell.subshell(start))
        shell.stdin = stdin
        self.output = output if self.output is UNKNOWN else joined([self.output, output])
