"""Telling the user about config that does not do what it says."""

from __future__ import annotations

from harness.base.session_notes import NoteKind
from harness.base.store import digest
from harness.text.display import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event

MAX_LINES = 5
TOLD_IGNORED = NoteKind("ignored-settings")


def tell(event: Event) -> None:
    """Warn of errors until they are fixed, and once of what is ignored: leaving a repository untrusted is fair."""
    configs = event.workspace.configs.values()
    problems = _listed([problem for config in configs for problem in config.problems])
    if problems:
        event.warnings.append(
            f"harness: a config file has errors, so the defaults hold wherever they are stricter:{problems}"
        )
    ignored = _listed([note for config in configs for note in config.ignored])
    # A denial goes to the agent, which is not to be told how to loosen the guard.
    if ignored and event.decision != "deny" and digest(ignored) not in event.notes.of(TOLD_IGNORED):
        event.notes.note(TOLD_IGNORED, digest(ignored))
        event.warnings.append(f"harness: these settings of the repository are ignored:{ignored}")


def _listed(sentences: list[str]) -> str:
    lines = list(dict.fromkeys(sentences))
    if len(lines) > MAX_LINES:
        lines[MAX_LINES:] = ["and more: see `harness validate config --all`"]
    return "".join([f"\n  {one_line(line)}" for line in lines])
