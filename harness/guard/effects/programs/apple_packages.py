"""The dependency managers of Apple's platforms. An install from the lock file is no edit; a change of versions is."""

from __future__ import annotations

from harness.guard.effects.programs.table import generates, tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.options import Options

FOLDER_OPTIONS = "--project-directory --package-path"


def changes_project(call: Invocation, options: Options, rest: list[str]) -> None:
    call.enter(options.value(FOLDER_OPTIONS, "."))
    generates(call, options, rest)


tool(__name__, "carthage", {"update": changes_project}, f"{FOLDER_OPTIONS} --platform")
tool(
    __name__,
    "swift-package",
    {"update|init|add-dependency|add-target|add-target-dependency|add-product": changes_project},
    FOLDER_OPTIONS,
    "-h -n --dry-run --version",
)
