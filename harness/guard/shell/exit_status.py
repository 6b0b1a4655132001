"""Which commands of a line can fail while the line exits with 0."""

from __future__ import annotations

from harness.guard.shell import nodes, options_switched

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


class Placed:
    """A command where it stands. `hidden_by` names what keeps its status from being the line's; empty if nothing."""

    __slots__ = ("command", "pipeline", "statement", "hidden_by")

    def __init__(
        self, command: nodes.Command, pipeline: nodes.Pipeline, statement: nodes.Statement, hidden_by: str
    ) -> None:
        self.command = command
        self.pipeline = pipeline
        self.statement = statement
        self.hidden_by = hidden_by

    @property
    def starts_pipeline(self) -> bool:
        return self.command is self.pipeline.commands[0]


class ExitStatus:
    """Follows one shell, since `set -o pipefail` changes what a pipe hides."""

    def __init__(self, pipefail: bool = False) -> None:
        self.pipefail = pipefail

    def commands(self, body: nodes.Body, hidden_by: str = "") -> Iterator[Placed]:
        """The commands in order. The caller goes into a compound one, if it wants to."""
        for statement in body:
            outer = hidden_by or ("`&`" if statement.background else "")
            if statement is not body[-1]:
                outer = outer or "a later command"
            # Before a `||` a failure is dropped, and just after one the command may not have run.
            last_or = max([at for at, one in enumerate(statement.pipelines) if one.joiner == "||"], default=-1)
            for at, pipeline in enumerate(statement.pipelines):
                hider = outer or ("`||`" if at <= last_or else "`!`" if pipeline.negated else "")
                yield from self._piped(pipeline, statement, hider)

    def _piped(self, pipeline: nodes.Pipeline, statement: nodes.Statement, hidden_by: str) -> Iterator[Placed]:
        for command in pipeline.commands:
            is_piped = command is not pipeline.commands[-1] and not self.pipefail
            yield Placed(command, pipeline, statement, "a pipe" if is_piped else hidden_by)
            words = [word.literal or "" for word in command.words] if isinstance(command, nodes.Simple) else []
            if words[:1] == ["set"]:
                self.pipefail = options_switched(words[1:]).get("pipefail", self.pipefail)


def hidden_commands(body: nodes.Body, status: ExitStatus, hidden_by: str = "") -> Iterator[nodes.Simple]:
    """The first command of each pipeline whose failure the line would drop, also in groups, loops and branches."""
    for placed in status.commands(body, hidden_by):
        command = placed.command
        if not placed.starts_pipeline:
            continue
        if isinstance(command, nodes.Simple) and placed.hidden_by:
            yield command
        elif isinstance(command, nodes.Group):
            yield from hidden_commands(command.body, ExitStatus(status.pipefail), placed.hidden_by)
        elif isinstance(command, nodes.Loop):
            yield from hidden_commands(command.body, status, "a later round")
        elif isinstance(command, nodes.If):
            for condition, branch in command.branches:
                yield from hidden_commands(condition, status, "`if`")
                yield from hidden_commands(branch, status, placed.hidden_by)
