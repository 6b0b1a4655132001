"""Which files count as code, and so need a plan: any `src/`, and what `.claude/code-paths` and the config list."""

from __future__ import annotations

import posix

from harness.base import disk
from harness.plans import CODE_PATHS, is_plans_file
from harness.plans.branch import BOUNDED, is_plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.config import Config


class CodePaths:
    """Tells which files of a work tree count as code.

    `entries` are paths from the root or patterns, in lower case. One that starts with `!` takes files out again.
    `problem` says why the file could not be read, if so. Nothing then tells what else is code.
    """

    def __init__(self, config: Config) -> None:
        path = f"{config.root}/{CODE_PATHS}"
        text = disk.read_text(path)
        self.config = config
        self.problem = ""
        is_closed = not text and disk.kind(path) == disk.FILE and not posix.access(path, posix.R_OK)
        if "\0" in text or is_closed:
            self.problem, text = f"{CODE_PATHS} cannot be read as UTF-8 text", ""
        lines = disk.folded("\n".join([text, *config.strings("plan.code_folders")])).splitlines()
        self.entries = [entry for entry in map(entry_of, lines) if entry]

    def include(self, name: str) -> bool:
        """Whether `name`, relative to the root, is code. A folder's own name ends in a slash."""
        if is_in_src(name):
            return True
        if name.lower() == BOUNDED or is_plans_file(name) or is_plan(name):  # the way out, where everything is code
            return False
        last = next((entry for entry in reversed(self.entries) if covers(entry.lstrip("!"), name)), "!")
        return not last.startswith("!") and not (name.endswith(".md") and self._is_for_planning(name))

    def _is_for_planning(self, name: str) -> bool:
        from harness.plans.layouts import all_layouts

        return any(layout.contains(name) for layout in all_layouts(self.config))


def is_in_src(name: str) -> bool:
    return "/src/" in f"/{name}".lower()


def entry_of(line: str) -> str:
    """A line without its comment. A pattern with no slash fits at any depth, as in .gitignore."""
    text = f" {line}".partition(" #")[0].partition("\t#")[0].strip().replace("\\", "/")
    if not text:
        return ""
    mark, text = ("!", text[1:].lstrip()) if text.startswith("!") else ("", text)
    path = disk.normal(text).lstrip("/")
    while path.endswith(("/*", "/**")) and "*" not in path.rpartition("/")[0]:
        path = path.rpartition("/")[0]
    if not path.strip("*"):
        return mark + "."
    if "/" not in text.rstrip("/") and ("*" in path or "?" in path):
        path = "**/" + path
    return mark + ("./" + path if path.startswith("!") else path)


def covers(entry: str, name: str) -> bool:
    """Whether an entry names this file or a folder above it. `app/[id]` may be a folder of just that name."""
    entry, name = disk.normal(entry), disk.folded(name).rstrip("/")
    if not entry or disk.within(name, entry):
        return True
    if not any(special in entry for special in "*?[{"):
        return False
    from harness.base.path_globs import alternatives, names_taken
    from harness.base.patterns import matches

    def fits(step: str, part: str) -> bool:
        return step == part or matches(step, part)

    globs = alternatives(entry.replace(", ", ","))
    return any(names_taken(glob.split("/"), name.split("/"), fits) for glob in globs)
