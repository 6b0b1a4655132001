"""`fd`. Options that only narrow its search are left out, so the listing may hold more than the real one."""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import matches
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.programs.find import is_removal, sweep
from harness.guard.effects.programs.find_search import TYPES
from harness.guard.effects.values import each_line, stream, substituted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.guard.effects.invocation import Invocation

VALUED = (
    "-e -t -d -E -S -j -o -c -C --extension --type --max-depth --min-depth --exact-depth --exclude --size --threads"
    " --owner --color --changed-within --changed-before --newer --older --change-newer-than --change-older-than"
    " --changed-after --max-results --ignore-file --search-path --base-directory --batch-size --and --format"
    " --path-separator"
)
EXECS = ("-x", "-X", "--exec", "--exec-batch")

PLACEHOLDERS: dict[str, Callable[[str], str]] = {
    "{}": str,
    "{/}": disk.name,
    "{//}": disk.parent,
    "{.}": lambda path: _without_ending(path),
    "{/.}": lambda path: _without_ending(disk.name(path)),
}


def _without_ending(path: str) -> str:
    """To fd, the dot that starts a name is no ending."""
    return disk.without_ending(path) if "." in disk.name(path)[1:] else path


@program("fd fdfind")
def fd(call: Invocation) -> None:
    args, command = _split(call.args)
    options = Options(args, VALUED)
    for folder in options.values("-C --base-directory"):
        call.enter(folder)
    starts = options.operands[1:] + options.values("--search-path") or ["."]
    found = stream(load=lambda: "\n".join([path for start in starts for path in _search(call, options, start)]))
    if not command:
        call.output = found
        return
    if "{" not in "".join(command):
        command.append("{}")
    if is_removal(command):
        sweep(call, found)
    call.run([_filled(arg, found) for arg in command])


def _split(args: list[str]) -> tuple[list[str], list[str]]:
    """Its own arguments, which may go on after a `;`, and the command that it runs."""
    start = next((index for index, arg in enumerate(args) if arg in EXECS), len(args))
    end = args.index(";", start) if ";" in args[start:] else len(args)
    return args[:start] + args[end + 1 :], args[start + 1 : end]


def _filled(arg: str, found: str) -> str:
    placeholder = next((placeholder for placeholder in PLACEHOLDERS if placeholder in arg), "{}")
    return substituted(arg, placeholder, each_line(found, PLACEHOLDERS[placeholder]))


def _name_test(options: Options) -> Callable[[str], bool]:
    from harness.guard.effects.search import line_test

    pattern = (options.operands or [""])[0]
    ignore_case = pattern == pattern.lower() or options.has("-i --ignore-case")
    if options.has("-g --glob") and UNKNOWN not in pattern and "{" not in pattern:
        return lambda name: matches(pattern.lower().replace("**/", "*"), name.lower())
    syntax = "fixed" if options.has("-F --fixed-strings") else "extended"
    return line_test(["" if options.has("-g --glob") else pattern], syntax, ignore_case)


def _search(call: Invocation, options: Options, start: str) -> list[str]:
    from harness.guard.effects.trees import walk

    root, fits = call.path(start), _name_test(options)
    endings = tuple(f".{ending.lstrip('.').lower()}" for ending in options.values("-e --extension")) or ("",)
    kinds = [TYPES.get(name[:1]) for name in options.values("-t --type")] or [None]
    shows_hidden, by_path = options.has("-H -u --hidden --unrestricted"), options.has("-p --full-path")
    found = []

    def visit(name: str, kind: int, depth: int) -> bool:
        base = disk.name(name)
        if base.startswith(".") and not shows_hidden:
            return False
        is_wanted = (kind in kinds or not any(kinds)) and base.lower().endswith(endings)
        if is_wanted and fits(f"{root}/{name}" if by_path else base):
            found.append(f"{start}/{name}")
        return True

    if call.site.host or UNKNOWN in root or not walk(call.files, root, visit):
        found.append(f"{start}/{UNKNOWN}")
    return found
