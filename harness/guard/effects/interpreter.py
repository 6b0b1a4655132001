"""Walk a syntax tree as the shell would, running nothing, and collect the effects.

A status is True or False only where the disk settles it: a `test`, a `cd`, a branch switch. Otherwise it is None,
both ways on are judged, and the walk goes on as after a success.
"""

from __future__ import annotations

from harness import LimitError
from harness.base import disk
from harness.guard.effects import expansion
from harness.guard.effects.invocation import Invocation
from harness.guard.effects.model import CONVERSATION, CRASHED, Action, Read, Site
from harness.guard.effects.planned_disk import Planned, PlannedDisk
from harness.guard.effects.programs import handler_for
from harness.guard.effects.scope import DIALECT, Scope
from harness.guard.effects.values import Captured, Stream, joined, sources_of, stream
from harness.guard.shell import EITHER, ZSH
from harness.guard.shell.nodes import Case, Function, Group, If, Loop, Simple
from harness.guard.shell.parser import Parser
from harness.guard.shell.words import MAX_DEPTH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Dict, Optional, Tuple, TypeVar

    from harness.guard.effects.model import Effect
    from harness.guard.shell.nodes import Body, Command, Pipeline, Redirect, Statement, Substitution
    from harness.workspace import Workspace

    Status = Optional[bool]
    Checkpoint = Tuple[Dict[str, Any], int, int]
    AnEffect = TypeVar("AnEffect", bound=Effect)

DECLARATIONS = ("export", "local", "declare", "typeset", "readonly")
KNOWN_VARIABLES = ("HOME", "USER", "CLAUDE_PROJECT_DIR", "CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME")


def _only_prints(pipeline: Pipeline) -> bool:
    command = pipeline.commands[0]
    is_plain = len(pipeline.commands) == 1 and not pipeline.negated
    if not is_plain or not isinstance(command, Simple) or not command.words:
        return False
    to_terminal = all(each.target.literal in ("1", "2") and each.operator == ">&" for each in command.redirects)
    return to_terminal and command.words[0].literal in ("echo", "printf", "true", ":")


class GitChanges:
    """What earlier commands of the call did in git, and git's own answers do not show yet."""

    def __init__(self) -> None:
        self.unstaged: set[str] = set()  # the paths taken out of the index
        self.settings: dict[tuple[str, str], str] = {}  # by work tree and key
        self.made_refs = False
        self.fetched = False


class Interpreter:
    def __init__(self, workspace: Workspace, dialect: str = EITHER) -> None:
        self.workspace = workspace
        self.files = PlannedDisk(workspace)
        self.effects: list[Effect] = []
        self.site = Site(workspace.cwd, {})
        self.scope = Scope()
        self.scope.export({name: workspace.env[name] for name in KNOWN_VARIABLES if name in workspace.env})
        self.scope.export({"TMPDIR": workspace.env.get("TMPDIR") or "/tmp"})
        self.scope.update({"@": [], "$": "1234", "RANDOM": "12345", DIALECT: dialect})
        self.shells_differ = False  # the walk has met something that zsh would do in another way
        self.set_in_pipelines: set[str] = set()  # variables that outlive their pipeline in zsh alone
        self.stdin: str | None = None
        self.before_pipe: list[Redirect] | None = None  # the redirections of the latest command to feed a pipe
        self.output: list[str] = []
        self.site_on_failure: Site | None = None  # set by a `cd` or a switch that may well fail
        self.leaving = ""  # exit, return, break or continue, on its way out
        self.exits = 0  # how many of those were walked, taken or not
        self.at_exit: list[str] = []
        self.active: list[str] = []  # the functions and scripts being walked
        self.unknown_variables: dict[tuple[str, str], str] = {}
        self.git = GitChanges()
        # OLD: the next three lines are now `git`
        self.unstaged: set[str] = set()  # the paths that earlier commands took out of git's index
        self.git_settings: dict[tuple[str, str], str] = {}  # what earlier commands set, by work tree and key
        self.made_refs = self.fetched = False  # then git's listings are out of date
        self.depth = 0
        self.programs = 0  # those being walked: each was started by the one before
        self.expanded = 0  # characters that variables have stood for
        self.repeats = 1  # how often the enclosing loops walk this command
        self.open_ended_loops = 0  # those being walked once, which may really run many times
        self.alternative = 0  # which value to take of a variable that may have several
        self.alternatives = 1
        self.settled = True  # no program has run yet that could have made a file behind our back

    def is_zsh(self) -> bool:
        """Whether to go on as zsh would. Ask only where bash differs: it gets the user's own shell a second reading."""
        dialect = self.scope.get(DIALECT)
        self.shells_differ |= dialect == EITHER
        return dialect == ZSH

    def stamp(self, effect: AnEffect, by: str, site: Site | None = None) -> AnEffect:
        effect.by, effect.site = by, site or self.site
        return effect

    def unknown_variable(self, name: str) -> str:
        """One stream for each name, so that a long heredoc makes one read and not thousands."""
        key = (name, self.site.script)
        if key not in self.unknown_variables:
            self.unknown_variables[key] = stream([self.stamp(Read("variable", name), "$" + name)])
        return self.unknown_variables[key]

    def flow(self, value: str | None, to: str) -> None:
        """Record that whatever `value` was read from goes `to` somewhere."""
        for source in sources_of(value):
            read = Read(source.origin, source.subject, to)
            self.effects.append(self.stamp(read, source.by, source.site))

    def finish(self) -> list[Effect]:
        self.run_traps()
        self.flow(joined(self.output), CONVERSATION)
        return self.effects

    def checkpoint(self) -> Checkpoint:
        return vars(self).copy(), len(self.scope.frames), len(self.active)

    def return_to(self, checkpoint: Checkpoint) -> None:
        """Go on from there after a walk that an error cut short. The effects that it found stand."""
        state, frames, active = checkpoint
        vars(self).update(state, shells_differ=self.shells_differ)
        del self.active[active:]
        while len(self.scope.frames) > frames:
            self.scope.leave()

    # Shells inside the shell

    def text(self, text: str) -> Status:
        dialect = self.scope.text(DIALECT)
        if dialect != ZSH:
            parser = Parser(text, self.depth)
            body = parser.script()
            if dialect == EITHER or not parser.notes.failed:  # what bash cannot parse is left to zsh's reading
                self.shells_differ |= dialect == EITHER and (parser.notes.differs or parser.notes.failed)
                return self.body(body)
        from harness.guard.shell.recovery import parse_whole

        return self.body(parse_whole(text, self.depth, dialect))

    def subshell(self, walk: Callable[[], Status]) -> Status:
        scope, site, at_exit = self.scope, self.site, self.at_exit
        scope.enter()
        self.at_exit = []
        status = walk()
        self.run_traps()
        scope.leave()
        # A branch switch is on the disk, so it outlives the subshell. The folder and the variables do not.
        self.site = Site(site.cwd, self.site.switched, site.host, site.script)
        self.scope, self.at_exit, self.site_on_failure = scope, at_exit, None
        return status

    def run_traps(self) -> None:
        traps, self.at_exit = self.at_exit, []
        for text in traps:
            self.leaving = ""
            self.text(text)
        self.leaving = ""

    def captured(self, walk: Callable[[], Status]) -> tuple[Status, str]:
        output, self.output = self.output, []
        status = walk()
        output, self.output = self.output, output
        return status, joined(output)

    def substitute(self, substitution: Substitution) -> str:
        output = self.captured(lambda: self.subshell(lambda: self.body(substitution.body)))[1]
        if substitution.opener == "$(" and isinstance(output, Stream) and output.load:
            captured = Captured(output)
            captured.sources, captured.load = output.sources, output.load
            return captured
        if substitution.opener == "$(":
            return output if isinstance(output, Stream) else output.rstrip("\n")
        path = f"/dev/fd/{len(self.files.planned) + 63}"
        self.files.put(path, Planned(disk.FILE, output))
        return path

    def either(self, ways: list[Callable[[], object]]) -> None:
        """Judge each of the ways, of which one will be taken, and go on with what they may leave behind."""
        site = self.site
        branches, sites, leavings = [], [], []
        for way in ways:
            self.site, self.leaving = site, ""
            self.scope.enter()
            way()
            variables = self.scope.leave()
            leavings.append(self.leaving)
            if self.leaving != "exit":
                branches.append(variables)
                sites.append(self.site)
        self.scope.merge(branches)
        self.site = next((each for each in sites if each is not site), site)
        self.leaving = max(leavings, key=len) if all(leavings) else ""

    # Lists

    def body(self, body: Body) -> Status:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise LimitError(f"it nests more than {MAX_DEPTH} levels deep")
        status, exits = None, self.exits
        for statement in body:
            if self.leaving:
                break
            if statement.background:
                self.subshell(lambda: self.statement(statement))  # noqa: B023 (called at once)
                status = None
            else:
                status = self.statement(statement)
        self.depth -= 1
        may_end_early = exits != self.exits or (len(body) > 1 and self.scope.get("-e"))
        return None if may_end_early else status

    def statement(self, statement: Statement) -> Status:
        before = self.site
        status = self.pipeline(statement.pipelines[0])
        for pipeline in statement.pipelines[1:]:
            wanted = pipeline.joiner == "&&"
            if self.leaving or status is (not wanted):
                continue
            if not wanted and self.site_on_failure:
                status = self.recover(pipeline, self.site_on_failure)
            elif status is wanted:
                before, status = self.site, self.pipeline(pipeline)
                status = True if _only_prints(pipeline) else status  # `test -f a && echo yes || …`
            elif wanted:
                before, failure = self.site, self.site_on_failure
                status = self.pipeline(pipeline) and None
                self.site_on_failure, self.leaving = failure or self.site_on_failure, ""
            else:
                after, self.site = self.site, before
                self.either([lambda: self.pipeline(pipeline), lambda: None])  # noqa: B023 (called at once)
                self.site, self.site_on_failure = self.site if after is before else after, None
        if self.site_on_failure and not self.scope.get("-e"):
            self.site = self.site_on_failure
        self.site_on_failure = None
        return status

    def recover(self, pipeline: Pipeline, failed_at: Site) -> Status:
        """The right side of `cd missing || …`. If that leaves the shell, whatever follows runs only after a success."""
        hoped_for, self.site, self.site_on_failure = self.site, failed_at, None
        status = self.pipeline(pipeline)
        if self.leaving:
            self.site, self.leaving = hoped_for, ""
        return status

    def pipeline(self, pipeline: Pipeline) -> Status:
        if len(pipeline.commands) == 1:
            status = self.command(pipeline.commands[0])
            return not status if pipeline.negated and status is not None else status
        stdin = self.stdin
        for command in pipeline.commands[:-1]:
            self.stdin = self.captured(lambda: self.subshell(lambda: self.piped(command)))[1]  # noqa: B023
        if self.scope.get(DIALECT) == ZSH:  # which runs the last command itself
            self.command(pipeline.commands[-1])
            self.leaving = ""
        else:
            self.subshell(lambda: self.last_piped(pipeline.commands[-1]))
        self.stdin = stdin
        return None

    def piped(self, command: Command) -> Status:
        """A command whose output goes into a pipe."""
        self.before_pipe = getattr(command, "redirects", None)
        return self.command(command)

    def last_piped(self, command: Command) -> Status:
        """The end of a pipeline in bash, with a note of what zsh would keep of it."""
        cwd = self.site.cwd
        self.command(command)
        if self.scope.get(DIALECT) == EITHER:
            self.set_in_pipelines.update(self.scope.set_in_frame())
        if self.site.cwd != cwd:
            self.is_zsh()
        return None

    # Commands

    def command(self, command: Command) -> Status:
        if isinstance(command, Simple):
            return self.simple_or_unreadable(command)
        if isinstance(command, Function):
            self.scope[command.name + "()"] = command
            return None
        if isinstance(command, Group):
            from harness.guard.effects.redirects import redirected

            def walk() -> Status:
                return self.subshell(lambda: self.body(command.body)) if command.subshell else self.body(command.body)

            return redirected(self, command.redirects, "", walk)
        from harness.guard.effects import control

        if isinstance(command, If):
            control.run_if(self, command.branches)
        elif isinstance(command, Loop):
            control.run_loop(self, command)
        elif isinstance(command, Case):
            control.run_case(self, command)
        return None

    def simple_or_unreadable(self, command: Simple) -> Status:
        """If our own code fails on a command, that one is asked about, and the others are still judged."""
        start = self.checkpoint()
        try:
            return self.simple_for_each_alternative(command)
        except (RecursionError, MemoryError):
            raise
        except Exception as error:
            self.return_to(start)
            self.workspace.faults.append(("reading a command", error))
            name = command.words[0].literal if command.words else ""
            self.effects.append(self.stamp(Action("unreadable", CRASHED), name or "the command"))
            self.output.append(stream())
            return None

    def simple_for_each_alternative(self, command: Simple) -> Status:
        outer = self.alternative, self.alternatives
        self.alternative, self.alternatives = 0, 1
        site = self.site
        statuses = {self.simple(command)}

        def again(alternative: int) -> None:
            self.alternative, self.site = alternative, site
            statuses.add(self.simple(command))

        if self.alternatives > 1:
            others = [lambda each=each: again(each) for each in range(1, self.alternatives)]
            self.either([lambda: None, *others])
        self.alternative, self.alternatives = outer
        return statuses.pop() if len(statuses) == 1 else None

    def simple(self, command: Simple) -> Status:
        words = command.words
        name = words[0].literal if words else ""
        if name in DECLARATIONS and len(words) > 1 and words[1].literal != "-p":
            from harness.guard.effects.assignments import declare

            declare(self, command)
            return None
        # The wildcards of a program that we know nothing about are not worth a look at the disk.
        is_known = not name or "/" in name or handler_for(name) or self.scope.get(name + "()")
        globs = bool(is_known) and name not in ("[[", "noglob")
        argv = expansion.arguments(self, words, globs)
        env = {each.name: expansion.text(self, each.value.parts) for each in command.assignments if argv}
        for assignment in command.assignments if not argv else ():
            from harness.guard.effects.assignments import assign

            assign(self, assignment)
        if not command.redirects:
            return self.run(argv, env)
        from harness.guard.effects.redirects import redirected

        if not argv and any(each.operator == "<" for each in command.redirects):  # $(<file)
            return redirected(self, command.redirects, "", lambda: self.output.append(self.stdin or ""))
        return redirected(self, command.redirects, disk.name(argv[0]) if argv else "", lambda: self.run(argv, env))

    def run(self, argv: list[str], env: dict[str, str]) -> Status:
        if not argv:
            return None
        function = self.scope.get(argv[0] + "()")
        if not isinstance(function, Function):
            call = Invocation(self, argv, env)
            call.dispatch()
            self.output.append(call.output)
            return call.status
        if function.name in self.active:
            if self.stdin is not None and len(self.active) == 1 and not argv[1:]:
                self.effects.append(self.stamp(Action("halt", "start copies of itself without end"), function.name))
            self.output.append(stream())
            return None
        self.scope.enter()
        self.scope.export(env)
        self.scope["@"] = argv[1:]
        self.active.append(function.name)
        status = self.command(function.body)
        self.active.pop()
        variables = self.scope.leave()
        for name, value in variables.items():
            if not (name == "@" or name in env or name.startswith("local ") or f"local {name}" in variables):
                self.scope[name] = value
        if self.leaving == "return":
            self.leaving, status = "", None
        return status
