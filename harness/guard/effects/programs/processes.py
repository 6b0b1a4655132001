"""Finding and ending processes, and stopping the machine. A listing carries the pattern that chose it."""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN, Run
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.values import sources_of, stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

EVERYTHING = "."
# Many unrelated programs run under each of these names, or the whole session hangs on it.
SHARED_NAMES = frozenset(
    "node nodejs python java ruby perl php bun deno dotnet npm npx sh bash zsh fish electron claude codex code cursor"
    " tmux terminal iterm ssh sshd init systemd launchd dockerd containerd xorg gnome-shell windowserver loginwindow"
    " networkmanager".split()
)
PGREP_VALUED = "-u -U -g -G -P -s -t -F -d --signal --euid --uid --parent --pgroup --session --terminal --pidfile"
# These hand on every process of a listing, whatever they do to its lines.
KEEP_EVERY_LINE = frozenset("cut tr sort uniq cat tee column echo xargs sudo env kill".split())
PS_NARROWING = "-p -q -g -s -t --pid --quick-pid --ppid --sid --tty"
NARROWING = "-g -P -s -t -F -n -o --parent --pgroup --session --terminal --pidfile --newest --oldest"


def _listing(call: Invocation, patterns: list[str]) -> None:
    call.output = stream([call.source("processes", pattern) for pattern in patterns])


@program("ps")
def ps(call: Invocation) -> None:
    """An empty pattern is one that a later `grep` may fill in. Bare process ids leave it nothing to choose by."""
    options = Options(call.args, "-C -o -u -U --sort " + PS_NARROWING)
    ids = [each.replace(",", "").isdecimal() or (UNKNOWN in each and options.has("-o")) for each in options.operands]
    names_ids = bool(ids) and all(ids) and not options.has("-e -A -a -x -u -U")  # `ps -o ppid= 4242`
    if options.has("-C"):
        _listing(call, options.value("-C").split(","))
    elif not (names_ids or options.has(PS_NARROWING)):
        bare = options.values("-o") in (["pid"], ["pid="]) and (options.has("-e -A -a -x -u -U") or "ax" in call.args)
        _listing(call, [EVERYTHING if bare else ""])


@program("lsof")
def lsof(call: Invocation) -> None:
    options = Options(call.args, "-c -p -u", optional="-i -s")
    if not options.has("-a"):
        _listing(call, options.values("-c"))


@program("pidof")
def pidof(call: Invocation) -> None:
    _listing(call, Options(call.args, "-o").operands)


@program("pgrep pkill killall")
def by_name(call: Invocation) -> None:
    killall = call.name == "killall"
    args = [arg for arg in call.args if not (arg[:1] == "-" and len(arg) > 3 and arg[1:].isupper())]  # -TERM
    options = Options(args, "-s -u -t -o -y --signal --user --older-than" if killall else PGREP_VALUED)
    if options.has("--help --version -V") or options.has("-l --list -t" if killall else NARROWING):
        return
    patterns = options.operands or [EVERYTHING] * options.has("-u -U --euid --uid --user")
    if options.has("--inverse") or (options.has("-v") and not killall):
        patterns = [EVERYTHING]
    if call.name == "pgrep":
        _listing(call, patterns)
    elif not _only_probes(call.args):
        _end(call, patterns)


@program("kill")
def kill(call: Invocation) -> None:
    args = call.args
    if _only_probes(args) or args[:1] in (["-l"], ["-L"]):
        return
    signal_words = 2 if args[:1] in (["-s"], ["-n"], ["--signal"]) else int(bool(args) and args[0].startswith("-"))
    targets = args[signal_words:]
    if "1" in targets:
        call.act("halt", "kill process 1, on which all others depend")
    listed = [source.subject for each in targets for source in sources_of(each) if source.origin == "processes"]
    _end(call, [EVERYTHING] * ("-1" in targets) + [pattern for pattern in listed if pattern])
    if "" in listed:
        _end(call, _chosen_since_ps(call))


def _chosen_since_ps(call: Invocation) -> list[str]:
    """What the programs between `ps` and this one let through. Nothing, if one of them chooses in a way not known."""
    chosen: list[str] = []
    for run in (effect for effect in reversed(call.shell.effects) if isinstance(effect, Run)):
        if run.program == "ps":
            return [" ".join(chosen) or EVERYTHING]
        patterns = _filters_of(run)
        if patterns is None:
            break
        chosen += patterns
    return []


def _filters_of(run: Run) -> list[str] | None:
    """The patterns that a line must fit to get through. Leaving out the header, or a few names, narrows nothing."""
    if run.program.endswith("awk"):
        return _awk_filters("".join(Options(run.args, "-F -v -f").operands[:1]))
    if run.program.endswith(("grep", "rg")):
        keeps = Options(run.args).has("-v --invert-match")
    elif run.program == "sed":
        keeps = all(arg in ("-e", "-E", "-r", "1d") or arg.startswith(("s/", "s|")) for arg in run.args)
    elif run.program == "read":  # with more columns than the id, a `case` may choose by them
        keeps = len(Options(run.args).operands) < 2
    else:
        keeps = run.program in KEEP_EVERY_LINE or (run.program == "tail" and "+" in "".join(run.args))
    return [] if keeps else None


def _awk_filters(script: str) -> list[str] | None:
    condition, _, action = script.partition("{")
    if not script or "{" in action or "?" in action or "if" in action.replace("(", " ").split():
        return None
    patterns = []
    for term in [term.strip() for term in condition.split("&&")]:
        if not term or term.startswith("!") or "!~" in term or "!=" in term or term.replace(" ", "") == "NR>1":
            continue
        pieces = term.split('"' if term.endswith('"') else "/")
        if len(pieces) != 3:
            return None
        patterns.append(pieces[1])
    return patterns


def _only_probes(args: list[str]) -> bool:
    return args[:1] == ["-0"] or args[:2] in (["-s", "0"], ["--signal", "0"])


def _end(call: Invocation, patterns: list[str]) -> None:
    for choice in [each for pattern in patterns for each in pattern.replace("\\|", "|").split("|")]:
        name = choice.replace("\\b", "").replace("[", "").replace("]", "").strip("^$.*+() ").lower()
        if name.startswith(("/usr/", "/bin/", "/opt/homebrew/bin/")):
            name = name.rpartition("/")[2]
        if not name or name.rstrip("0123456789.") in SHARED_NAMES:
            call.act("halt", f"kill every {name} process" if name else "kill every process")
            return


@program("shutdown reboot halt poweroff killall5")
def shutdown(call: Invocation) -> None:
    if {"--help", "--show", "-c", "-k", "-w", "--wtmp-only"}.isdisjoint(call.args):
        call.act("halt", "shut down or restart the machine")


@program("init telinit")
def init(call: Invocation) -> None:
    if call.args[:1] in (["0"], ["1"], ["6"], ["s"], ["S"]):
        call.act("halt", "shut down or restart the machine")
