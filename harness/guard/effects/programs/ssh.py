"""`ssh` and its companions. The command that it carries is judged as running on the other machine."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import REMOTE_HOME, UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.programs.network import copy_here, host_of, is_local, send_embedded
from harness.guard.effects.remote_writes import copy_onto
from harness.guard.effects.values import spaced
from harness.guard.effects.whole import whole

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

VALUED = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w"
TUNNEL_SERVICES = ("serveo.net", "localhost.run", "pinggy.io", "srv.us", "tuns.sh", "ngrok-agent.com")
EVERY_ADDRESS = ("0.0.0.0:", "*:", ":", "[::]:")


@program("ssh autossh")
def ssh(call: Invocation) -> None:
    valued = VALUED + " -M" if call.name == "autossh" else VALUED
    options = Options(call.args, valued, ordered=True)
    if not options.operands or options.has("-G -V -O -Q"):
        return
    host = host_of(options.operands[0]) or UNKNOWN
    after = Options(options.operands[1:], valued, ordered=True)  # options may also follow the host
    options.given += after.given
    if _opens_public_tunnel(options, host):
        call.act("expose", f"open a tunnel through {host} that anyone can reach")
    _log_in(call, options, host, after.operands)


def _opens_public_tunnel(options: Options, host: str) -> bool:
    if options.has("-R") and host.endswith(TUNNEL_SERVICES):
        return True
    return any(spec.startswith(EVERY_ADDRESS) for spec in options.values("-R -L -D"))


def _log_in(call: Invocation, options: Options, host: str, command: list[str]) -> None:
    """Send the input to the host, and run the command there; with no command, the input is what runs."""
    if options.has("-n"):
        call.stdin = None
    if not is_local(host):
        send_embedded(call, call.stdin or "")
    if command:
        call.run_shell(spaced(command), host=host)
    elif call.stdin and not options.has("-N -W"):
        text, call.stdin = call.stdin, None
        call.run_shell(text, host=host)


@program("ssh-copy-id")
def copy_id(call: Invocation) -> None:
    options = Options(call.args, "-i -p -o -F -t")
    if options.operands and not options.has("-n -h"):
        call.act("accounts", f"let a key log in to {options.operands[-1]}")


@program("sftp")
def sftp(call: Invocation) -> None:
    options = Options(call.args, "-B -b -c -D -F -i -J -l -o -P -R -S -s -X")
    login, _, folder = "".join(options.operands[:1]).partition(":")
    folder = disk.join(REMOTE_HOME, folder or ".")
    for verb, names in _sftp_commands(whole(call, call.read(options.value("-b", "-")))):
        if verb in ("put", "mput", "reput"):
            call.send(call.read(names[0]))
            copy_onto(call, host_of(login), disk.join(folder, [*names[1:], "."][0]))
        elif verb == "cd":
            folder = disk.join(folder, names[0])
        elif verb in ("get", "mget", "reget"):
            copy_here(call, names[0], [*names[1:], "."][0])
        elif verb == "lcd":
            call.enter(names[0])


def _sftp_commands(batch: str) -> list[tuple[str, list[str]]]:
    """Each command that names a file, with its operands."""
    lines = [_words(line.lstrip("-@ ")) for line in batch.splitlines()]
    commands = [(words[0], Options(words[1:]).operands) for words in lines if words]
    return [(verb, names) for verb, names in commands if names]


def _words(line: str) -> list[str]:
    import shlex

    try:
        return shlex.split(line)
    except ValueError:  # sftp refuses an unclosed quote too
        return []
