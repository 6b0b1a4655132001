"""Finding and ending processes, and stopping the machine. A listing carries the pattern that chose it."""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN, Run
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.values import sources_of, stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

EVERY_PROCESS = "."  # the pattern that fits any name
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
PS_WIDENING = "-e -A -a -x -u -U"
PGREP_NARROWING = "-g -P -s -t -F -n -o --parent --pgroup --session --terminal --pidfile --newest --oldest"


def _listing(call: Invocation, patterns: list[str]) -> None:
    call.output = stream([call.source("processes", pattern) for pattern in patterns])


@program("ps")
def ps(call: Invocation) -> None:
    """List processes. An empty pattern is one that a later `grep` may fill in; bare ids leave it nothing to go by."""
    options = Options(call.args, "-C -o -u -U --sort " + PS_NARROWING)
    if options.has("-C"):
        _listing(call, options.value("-C").split(","))
    elif not (_names_ids(options) or options.has(PS_NARROWING)):
        bare = options.values("-o") in (["pid"], ["pid="]) and (options.has(PS_WIDENING) or "ax" in call.args)
        _listing(call, [EVERY_PROCESS if bare else ""])


def _names_ids(options: Options) -> bool:
    """Whether `ps` is asked about certain processes only, as in `ps -o ppid= 4242`."""
    if not options.operands or options.has(PS_WIDENING):
        return False
    return all(
        word.replace(",", "").isdecimal() or (UNKNOWN in word and options.has("-o")) for word in options.operands
    )


@program("lsof")
def lsof(call: Invocation) -> None:
    options = Options(call.args, "-c -p -u", optional="-i -s")
    if not options.has("-a"):
        _listing(call, options.values("-c"))


@program("pidof")
def pidof(call: Invocation) -> None:
    _listing(call, Options(call.args, "-o").operands)


@program("pgrep pkill")
def pgrep(call: Invocation) -> None:
    options = Options(_without_signal_names(call.args), PGREP_VALUED)
    if options.has(f"--help --version -V {PGREP_NARROWING}"):
        return
    patterns = _name_patterns(options, inverting="-v --inverse")
    if call.name == "pgrep":
        _listing(call, patterns)
    elif not _only_probes(call.args):
        _end(call, patterns)


@program("killall")
def killall(call: Invocation) -> None:
    options = Options(_without_signal_names(call.args), "-s -u -t -o -y --signal --user --older-than")
    if not options.has("--help --version -V -l --list -t") and not _only_probes(call.args):
        _end(call, _name_patterns(options, inverting="--inverse"))


def _without_signal_names(args: list[str]) -> list[str]:
    """The arguments less any such as `-TERM`, which would read as a cluster of options."""
    return [arg for arg in args if not (arg[:1] == "-" and len(arg) > 3 and arg[1:].isupper())]


def _name_patterns(options: Options, inverting: str) -> list[str]:
    """The patterns that choose the processes. All but a few, or all of one user's, count as every process."""
    if options.has(inverting) or (not options.operands and options.has("-u -U --euid --uid --user")):
        return [EVERY_PROCESS]
    return options.operands


@program("kill")
def kill(call: Invocation) -> None:
    if _only_probes(call.args) or call.args[:1] in (["-l"], ["-L"]):
        return
    targets = _after_signal(call.args)
    if "1" in targets:
        call.act("halt", "kill process 1, on which all others depend")
    listed = [source.subject for target in targets for source in sources_of(target) if source.origin == "processes"]
    _end(call, [EVERY_PROCESS] if "-1" in targets else list(filter(None, listed)))
    if "" in listed:
        _end(call, _chosen_since_ps(call))


def _after_signal(args: list[str]) -> list[str]:
    if args[:1] in (["-s"], ["-n"], ["--signal"]):
        return args[2:]
    return args[1:] if args and args[0].startswith("-") else args


def _chosen_since_ps(call: Invocation) -> list[str]:
    """What the programs between `ps` and this one let through. Nothing, if one of them chooses in a way not known."""
    chosen: list[str] = []
    for run in (effect for effect in reversed(call.shell.effects) if isinstance(effect, Run)):
        if run.program == "ps":
            return [" ".join(chosen) or EVERY_PROCESS]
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
    """The patterns in the condition of an awk script; None if it chooses lines in another way."""
    condition, _, action = script.partition("{")
    if not script or _may_branch(action):
        return None
    patterns = []
    for term in filter(_narrows, map(str.strip, condition.split("&&"))):
        pieces = term.split('"' if term.endswith('"') else "/")
        if len(pieces) != 3:
            return None
        patterns.append(pieces[1])
    return patterns


def _may_branch(action: str) -> bool:
    return "{" in action or "?" in action or "if" in action.replace("(", " ").split()


def _narrows(term: str) -> bool:
    """Whether a term of an awk condition does more than leave out the header or a few names."""
    is_negated = term.startswith("!") or "!~" in term or "!=" in term
    return not is_negated and term.replace(" ", "") not in ("", "NR>1")


def _only_probes(args: list[str]) -> bool:
    return args[:1] == ["-0"] or args[:2] in (["-s", "0"], ["--signal", "0"])


def _end(call: Invocation, patterns: list[str]) -> None:
    choices = [choice for pattern in patterns for choice in pattern.replace("\\|", "|").split("|")]
    for choice in choices:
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
