"""Walk a syntax tree as the shell would, running nothing, and collect the effects.

A status is True or False only where the disk settles it: a `test`, a `cd`, a branch switch. Otherwise it is None,
both ways on are judged, and the walk goes on as after a success.
"""

from __future__ import annotations

from harness import LimitError
from harness.clients import default_client
from harness.guard.effects.invocation import Invocation
from harness.guard.effects.model import CONVERSATION, CRASHED, Action, Read, Site
from harness.guard.effects.planned_disk import GitChanges, PlannedDisk
from harness.guard.effects.scope import DIALECT, ERREXIT, XTRACE, Scope
from harness.guard.effects.values import joined, sources_of, stream
from harness.guard.shell import EITHER, ZSH
from harness.guard.shell.nodes import Function, Group, Simple
from harness.guard.shell.parser import Parser
from harness.guard.shell.words import MAX_DEPTH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Dict, Optional, Tuple, TypeVar

    from harness.guard.effects.model import Effect
    from harness.guard.effects.scope import Key
    from harness.guard.effects.script_walk import Script
    from harness.guard.shell.nodes import Body, Command, Pipeline, Redirect, Statement, Word
    from harness.workspace import Workspace

    Status = Optional[bool]
    Checkpoint = Tuple[Dict[str, Any], int, int]
    AnEffect = TypeVar("AnEffect", bound=Effect)

DECLARATIONS = ("export", "local", "declare", "typeset", "readonly")
KNOWN_VARIABLES = ("HOME", "USER", "XDG_CONFIG_HOME", *default_client().variables)


def _only_prints(pipeline: Pipeline) -> bool:
    """Whether this is an `echo` or the like, which cannot fail."""
    command = pipeline.commands[0]
    is_plain = len(pipeline.commands) == 1 and not pipeline.negated
    if not is_plain or not isinstance(command, Simple) or not command.words:
        return False
    to_terminal = all(copy.operator == ">&" and copy.target.literal in ("1", "2") for copy in command.redirects)
    return to_terminal and command.words[0].literal in ("echo", "printf", "true", ":")


class Interpreter:
    """The state of one walk, and the commands that every call has. The rarer ones have modules of their own."""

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
        self.set_in_pipelines: set[Key] = set()  # variables that outlive their pipeline in zsh alone
        self.stdin: str | None = None
        self.before_pipe: list[Redirect] | None = None  # the redirections of the latest command to feed a pipe
        self.output: list[str] = []
        self.shows_errors = True  # no redirection takes standard error, where a trace goes
        self.site_on_failure: Site | None = None  # set by a `cd` or a switch that may well fail
        self.leaving = ""  # exit, return, break or continue, on its way out
        self.exits = 0  # how many of those were walked, taken or not
        self.at_exit: list[str] = []
        self.active: list[str | Script] = []  # the scripts being walked, and by name the functions and aliases
        self.unknown_variables: dict[tuple[str, str], str] = {}
        self.git = GitChanges()
        self.depth = 0
        self.made_elsewhere: set[tuple[str, ...]] = set()  # the databases, volumes and clusters that the call makes
        self.running: Invocation | None = None  # the innermost of the programs being walked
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

    def flow(self, value: str | None, to: str, is_traced: bool = False) -> None:
        """Record that whatever `value` was read from goes `to` somewhere."""
        for source in sources_of(value):
            read = Read(source.origin, source.subject, to)
            read.is_traced = is_traced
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
                from harness.guard.effects.background import run_in_background

                run_in_background(self, statement)
                status = None
            else:
                status = self.statement(statement)
        self.depth -= 1
        may_end_early = exits != self.exits or (len(body) > 1 and self.scope.get(ERREXIT))
        return None if may_end_early else status

    def statement(self, statement: Statement) -> Status:
        before = self.site
        status = self.pipeline(statement.pipelines[0])
        for pipeline in statement.pipelines[1:]:
            wanted = pipeline.joiner == "&&"
            if self.leaving or status is (not wanted):
                continue
            if wanted or (status is False and not self.site_on_failure):
                before = self.site
                status = self.perhaps(pipeline) if status is None else self.surely(pipeline)
            else:
                from harness.guard.effects.branches import run_fallback

                status = run_fallback(self, pipeline, before)
        self.end_statement()
        return status

    def surely(self, pipeline: Pipeline) -> Status:
        """Walk the right side of an `&&` or `||` that is known to run."""
        status = self.pipeline(pipeline)
        return True if _only_prints(pipeline) else status  # `test -f a && echo yes || …`

    def perhaps(self, pipeline: Pipeline) -> Status:
        """Walk the right side of an `&&` whose left side may have failed."""
        failure = self.site_on_failure
        status = self.pipeline(pipeline)
        self.site_on_failure, self.leaving = failure or self.site_on_failure, ""
        return False if status is False else None

    def end_statement(self) -> None:
        """After a `cd` or a switch that may well have failed, go on from where the shell was before."""
        if self.site_on_failure and not self.scope.get(ERREXIT):
            self.site = self.site_on_failure
        self.site_on_failure = None

    def pipeline(self, pipeline: Pipeline) -> Status:
        if len(pipeline.commands) == 1:
            status = self.command(pipeline.commands[0])
            return not status if pipeline.negated and status is not None else status
        from harness.guard.effects.pipes import run_pipeline

        run_pipeline(self, pipeline.commands)
        return None

    # Commands

    def command(self, command: Command) -> Status:
        if isinstance(command, Simple):
            return self.simple_or_unreadable(command)
        if isinstance(command, Function):
            self.scope["function", command.name] = command
            return None
        if isinstance(command, Group):
            from harness.guard.effects.redirects import redirected

            def walk() -> Status:
                return self.subshell(lambda: self.body(command.body)) if command.subshell else self.body(command.body)

            return redirected(self, command.redirects, "", walk)
        from harness.guard.effects.control import run_compound

        run_compound(self, command)
        return None

    def simple_or_unreadable(self, command: Simple) -> Status:
        """Walk a simple command. If our own code fails on it, it is asked about, and the others are still judged."""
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
        outer, site = (self.alternative, self.alternatives), self.site
        self.alternative, self.alternatives = 0, 1
        status = self.simple(command)
        if self.alternatives > 1:
            from harness.guard.effects.branches import run_alternatives

            status = run_alternatives(self, command, site, status)
        self.alternative, self.alternatives = outer
        return status

    def simple(self, command: Simple) -> Status:
        words = command.words
        if len(words) > 1 and words[0].literal in DECLARATIONS and words[1].literal != "-p":
            from harness.guard.effects.assignments import declare

            declare(self, command)
            return None
        argv, env = self.arguments(words), {}
        if command.assignments:
            from harness.guard.effects.assignments import apply_assignments

            env = apply_assignments(self, command.assignments, has_program=bool(argv))
        if self.scope.get(XTRACE):
            from harness.guard.effects.traces import trace

            trace(self, [*argv, *env.values()])
        if not command.redirects:
            return self.run(argv, env)
        from harness.guard.effects.redirects import run_redirected

        return run_redirected(self, command.redirects, argv, env)

    def arguments(self, words: list[Word]) -> list[str]:
        """The arguments that a command's words stand for."""
        literals = [word.literal for word in words if word.literal is not None]
        if len(literals) == len(words):
            return literals
        from harness.guard.effects.expansion import command_arguments

        return command_arguments(self, words)

    def run(self, argv: list[str], env: dict[str, str]) -> Status:
        """Walk the function or the program that `argv` names."""
        if not argv:
            return None
        function = self.scope.get(("function", argv[0]))
        if isinstance(function, Function):
            from harness.guard.effects.functions import call_function

            return call_function(self, function, argv[1:], env)
        call = Invocation(self, argv, env)
        call.dispatch()
        self.output.append(call.output)
        return call.status
