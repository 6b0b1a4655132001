"""Running a command as another user."""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN, Action, Run
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.programs.find_words import EXECS, WRITES, FindLine
from harness.guard.effects.programs.network import is_local
from harness.guard.effects.programs.output_files import OWN_OPTIONS
from harness.guard.effects.programs.wrappers import run_after, split_assignments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.model import Effect

# The commands of the shells and wrappers among them are looked at in their turn.
READERS = frozenset(
    "cat head tail ls grep wc stat du df id whoami groups ps free uptime date test [ file jq cd pg_isready"
    " pg_lsclusters pg_dump pg_dumpall mysqldump echo pwd which cut cmp diff rg zcat zgrep journalctl"
    " sh bash env timeout nice".split()
)
# By program, the first arguments with which it only reads.
READING_ARGUMENTS = {
    "psql": ("-l", "-lqt", "--list", "--version"),
    "docker": ("ps", "logs", "images"),
    "crontab": ("-l",),
    "systemctl": ("status", "is-active", "show"),
    "pm2": ("list", "ls", "status", "logs", "show", "describe"),
    "git": ("status", "log", "diff", "show", "rev-parse", "describe"),
}


@program("sudo doas pkexec run0")
def sudo(call: Invocation) -> None:
    options = Options(call.args, valued="-u -g -p -C -D -R -T -U --user --group --chdir --prompt", ordered=True)
    variables, argv = split_assignments(options.operands)
    if options.has("-V -K -k -l --version --help --list") and (not argv or options.has("-l --list")):
        return
    for folder in options.values("-D --chdir"):
        call.enter(folder)
    user = options.value("-u --user", "root")
    command = ["sh"] if not argv and options.has("-s -i") else argv
    _run_as(call, user, f"run {f'`{argv[0]}`' if argv else 'a shell'} as {user}", lambda: call.run(command, variables))


@program("su runuser")
def su(call: Invocation) -> None:
    options = Options(call.args, valued="-c -s -g -u --command --shell --user")
    user = options.value("-u --user") or next((name for name in options.operands if name != "-"), "root")

    def run() -> None:
        if call.name == "runuser" and options.has("-u --user"):  # then it takes a command, as sudo does
            run_after(call, call.args, "-u -g --user --group")
        else:
            call.run_shell(options.value("-c --command") or call.stdin or "")

    _run_as(call, user, "run a command as another user", run)


def _run_as(call: Invocation, user: str, what: str, run: Callable[[], None]) -> None:
    """Record the change of user, unless it is to an ordinary one on another machine, in order to read."""
    effects = call.shell.effects
    first = len(effects)
    call.act("privilege", what)
    run()
    if is_local(call.site.host) or user in ("root", "#0") or UNKNOWN in user:
        return
    if _all_only_read(effects[first + 1 :]):
        del effects[first]


def _all_only_read(inner: list[Effect]) -> bool:
    runs = [effect for effect in inner if isinstance(effect, Run)]
    starts_something = any(run.program not in ("sh", "bash") for run in runs)
    return starts_something and all(map(_only_reads, runs)) and not any(isinstance(effect, Action) for effect in inner)


def _only_reads(run: Run) -> bool:
    if run.only_queries:
        return True
    if run.program == "find":
        return not any(term.word in ("-delete", *EXECS, *WRITES) for term in FindLine(run.args).terms)
    if run.program in READING_ARGUMENTS:
        words = run.args[2:] if run.args[:1] == ["-C"] else run.args
        return "".join(words[:1]) in READING_ARGUMENTS[run.program]
    if run.program in OWN_OPTIONS:  # a dump, unless it goes to a file
        to_file = tuple(OWN_OPTIONS[run.program].split())
        return run.program in READERS and not any(arg.startswith(to_file) for arg in run.args)
    return run.program in READERS and not run.opaque
