"""The programs of macOS that rewrite property lists, images, documents and Xcode projects."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.programs.table import generates, tool
from harness.guard.effects.values import loaded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

PLUTIL_VALUED = "-convert -create -insert -replace -remove -extract -expect -o -e"
PLUTIL_TYPES = "-bool -integer -float -string -date -data -xml -json"
# The options that change an image, by how many values they take.
SIPS_CHANGES = {
    0: "-i --addIcon --optimizeColorForSharing --deleteColorManagementProperties",
    1: "-Z -r -f -d -e -E -m --resampleHeightWidthMax --resampleWidth --resampleHeight --rotate --flip --matchTo"
    " --deleteProperty --embedProfile --embedProfileIfNone --padColor",
    2: "-s -z -c -p -M --setProperty --resampleHeightWidth --cropToHeightWidth --padToHeightWidth --cropOffset"
    " --matchToWithIntent",
}
TEXTUTIL_VALUED = (
    "-convert -cat -output -extension -encoding -inputencoding -format -font -fontsize -title -author -subject"
    " -keywords -comment -editor -company -baseurl -timeout"
)


def _deliver(call: Invocation, names: list[str], target: str) -> None:
    """Send what is made of these files to `target`, which is `-` for the output."""
    call.passes_on(*[call.read(name) for name in names])
    call.save_output([target], "edit" if target in names else "replace")


def _with_ending(name: str, ending: str) -> str:
    return f"{disk.without_ending(name)}.{ending}"


@program("plutil")
def plutil(call: Invocation) -> None:
    """Print or rewrite property lists. Without `-o` even `-extract` rewrites its file, unless the format is raw."""
    options = Options(call.args, f"{PLUTIL_VALUED} {PLUTIL_TYPES}", clusters=False)
    names, default = options.operands, ""
    if options.has("-extract"):
        names, default = names[1:], "-" if names[:1] == ["raw"] else ""
    if options.has("-p"):
        _deliver(call, names, "-")
    elif options.has("-convert -create -insert -replace -remove -extract"):
        for name in names:
            own = _with_ending(name, options.value("-e")) if options.has("-e") else name
            _deliver(call, [name], options.value("-o") or default or own)


@program("PlistBuddy plistbuddy")
def plist_buddy(call: Invocation) -> None:
    options = Options(call.args, "-c")
    commands = options.values("-c") or loaded(call.stdin or "").split("\n")
    verbs = {command.split()[0].lower() for command in commands if command.strip()}
    for name in options.operands[-1:]:
        if "print" in verbs:
            _deliver(call, [name], "-")
        if verbs - {"print", "help", "exit", "quit", "revert"}:
            call.write(name, "edit")


@program("defaults")
def defaults(call: Invocation) -> None:
    """Read or edit the file of a domain that is given as a path. The user's other preferences are not judged."""
    words = Options(call.args, "-host", ordered=True, clusters=False).operands
    verb, domain, target = [*words, "", "", ""][:3]
    name = domain if domain.endswith(".plist") else domain + ".plist"
    names = [name] if "/" in domain else []
    if verb in ("read", "export"):
        _deliver(call, names, (target or "-") if verb == "export" else "-")
    elif verb in ("write", "delete", "rename", "import") and names:
        call.write(name, "edit")


@program("sips")
def sips(call: Invocation) -> None:
    args = _without_changes(call.args)
    options = Options(args, "-g -o --getProperty --out", clusters=False)
    target = options.value("-o --out")
    if not target and args == call.args:  # it only reports
        return
    for name in options.operands:
        into_folder = call.kind(target) == disk.FOLDER
        _deliver(call, [name], f"{target}/{disk.name(name)}" if into_folder else target or name)


def _without_changes(args: list[str]) -> list[str]:
    """The arguments of sips, less the options that change an image and their values."""
    counts = {option: count for count, options in SIPS_CHANGES.items() for option in options.split()}
    rest, kept = iter(args), []
    for arg in rest:
        if arg in counts:
            for _ in range(counts[arg]):
                next(rest, "")
        else:
            kept.append(arg)
    return kept


@program("textutil")
def textutil(call: Invocation) -> None:
    options = Options(call.args, TEXTUTIL_VALUED, clusters=False)
    names = ["-"] if options.has("-stdin") else options.operands
    ending = options.value("-extension") or options.value("-convert -cat")
    target = "-" if options.has("-stdout") else options.value("-output")
    if options.has("-cat"):
        _deliver(call, names, target or "out." + ending)
    elif options.has("-convert"):
        for name in names:
            _deliver(call, [name], target or _with_ending(name, ending))


tool(
    __name__,
    "agvtool",
    {"new-version|next-version|bump|new-marketing-version": generates, "": None},
    clusters=False,
)
