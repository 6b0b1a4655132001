"""Service managers and schedulers. Starting a service passes; so does managing your own `--user` units."""

from __future__ import annotations

from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.programs.table import tool
from harness.guard.effects.programs.wrappers import run_after

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.programs.table import Deed, Table

STOPS: Deed = ("service", "stop, restart or disable the service {}")
HALTS: Deed = ("halt", "shut down, suspend or restart the machine")
STOPPING = "stop|restart|try-restart|condrestart|reload-or-restart|force-reload|kill|disable|mask"


def _changes_timer(call: Invocation, options: Options, rest: list[str]) -> None:
    timers = [unit for unit in options.operands if unit.endswith(".timer")]
    call.act("schedule", f"{options.operands[0]} the timer {' '.join(timers)}")


def _stops_first(call: Invocation, options: Options, rest: list[str]) -> None:
    call.act("service", f"{options.operands[1]} the service {options.operands[0]}")


SYSTEMCTL: Table = {
    "enable|disable|start|stop|mask|link ... *.timer": _changes_timer,
    "poweroff|reboot|soft-reboot|halt|kexec|suspend|hibernate|hybrid-sleep|rescue|emergency|isolate|exit": HALTS,
    "start reboot.target|poweroff.target|halt.target": HALTS,
    f"{STOPPING} !--user": STOPS,
}
LAUNCHCTL: Table = {
    "asuser|bsexec *": lambda call, options, rest: call.run(call.args[2:]),
    "load|bootstrap|submit": ("schedule", "install the launchd job {}"),
    "unload|bootout|remove|disable|stop|kill": STOPS,
    "kickstart -k": STOPS,
    "reboot": HALTS,
}
TABLES: dict[str, Table] = {
    "systemctl": SYSTEMCTL,
    "launchctl": LAUNCHCTL,
    "service rc-service invoke-rc.d": {f"* {STOPPING}|--full-restart": _stops_first},
    "update-rc.d chkconfig": {"* disable|remove|off": _stops_first},
    "rc-update": {"del|delete": STOPS},
    "supervisorctl sv monit": {"stop|restart|shutdown|remove|reload|down|force-stop": STOPS},
    "apachectl apache2ctl": {"stop|restart|graceful-stop": ("service", "stop or restart Apache")},
    "nginx": {"-s=stop|-s=quit !-c|-p": ("service", "stop nginx")},
    "loginctl": {"terminate-*|kill-*": ("halt", "end every process of {}")},
    "pmset": {"sleepnow": HALTS, "schedule|repeat": ("schedule", "schedule the machine to sleep or wake")},
    "atrm": {"*": ("schedule", "remove a scheduled job")},
}
VALUED = {"systemctl": "-t -p -s -H -M -n -o --type --property --signal --host --state", "nginx": "-s -c -p -g"}
for names, table in TABLES.items():
    tool(__name__, names, {**table, "": None}, VALUED.get(names, "-c -u -p -s --configuration"), "--dry-run")

# Single pm2 processes are the project's own servers. Its other subcommands start programs, and so stay opaque.
PM2: Table = {
    "kill": ("service", "stop every process that pm2 manages"),
    "stop|delete|del all": ("service", "stop every process that pm2 manages"),
    "startup|unstartup": ("schedule", "change what pm2 starts at boot"),
    "list|ls|status|logs|show|describe|jlist|stop|delete": None,
}
tool(__name__, "pm2", PM2)


def _names_cache(call: Invocation, options: Options, rest: list[str]) -> None:
    """The default on a Mac. That on Linux is a cache too."""
    folder = call.variable("HOMEBREW_CACHE") or call.shell.workspace.home + "/Library/Caches/Homebrew"
    call.output = f"{folder}/downloads/{rest[0]}\n" if rest else folder + "\n"


BREW: Table = {
    "--cache": _names_cache,
    "bundle exec": lambda call, options, rest: run_after(call, call.args[call.args.index("exec") + 1 :]),
    "services stop|restart|kill": STOPS,
    "services|list|ls|info|search|outdated": None,
}
tool(__name__, "brew", BREW)


@program("crontab")
def crontab(call: Invocation) -> None:
    options = Options(call.args, "-u")
    if options.has("-r"):
        call.act("schedule", "delete all of the user's cron jobs")
    elif not options.has("-l -T -V -n -h --help"):
        call.act("schedule", "replace the user's cron jobs")


@program("at batch")
def at(call: Invocation) -> None:
    options = Options(call.args, "-f -q -t")
    if options.has("-r -d"):
        call.act("schedule", "remove a scheduled job")
    elif not options.has("-l -c -V -h --help") and (call.args or call.name == "batch"):
        call.act("schedule", "schedule a command to run later")
        call.run_shell(call.read(options.value("-f", "-")))


@program("systemd-run")
def systemd_run(call: Invocation) -> None:
    timers = "--on-calendar --on-active --on-boot --on-startup --on-unit-active --on-unit-inactive"
    valued = f"{timers} -u -p -E --unit --property --setenv --description --slice --uid --working-directory"
    options = Options(call.args, valued, ordered=True)
    if options.has(timers):
        call.act("schedule", "install a systemd timer")
    call.run(options.operands)
