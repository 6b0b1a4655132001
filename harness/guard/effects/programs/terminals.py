"""`tmux` and `screen`: the commands that they start, or type into a window."""

from __future__ import annotations

from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.values import joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

# The tmux commands that start a program, with their options that take a value.
STARTING = {
    "new-session new": "-c -e -F -f -n -s -t -x -y",
    "new-window neww split-window splitw respawn-pane respawnp respawn-window respawnw": "-c -e -F -n -t -l -p",
    "run-shell run pipe-pane pipep": "-c -d -t",
    "display-popup popup": "-b -c -d -e -h -s -S -t -T -w -x -y",
}
KEYS = {"Enter": "\n", "ENTER": "\n", "C-m": "\n", "C-j": "\n", "KPEnter": "\n", "Space": " ", "C-c": "\n", "C-u": "\n"}


@program("tmux")
def tmux(call: Invocation) -> None:
    options = Options(call.args, "-c -f -L -S -T", ordered=True)
    for text in options.values("-c"):
        call.run_shell(text)
    for name, *args in _commands(options.operands):
        if name == "kill-server" and not options.has("-L -S"):
            call.act("halt", "end every tmux session, and all that runs in them")
        elif name in ("send-keys", "send"):
            keys = Options(args, "-t -N -c", ordered=True).operands
            call.run_shell(joined([KEYS.get(key, key) for key in keys]))
        for names, valued in STARTING.items():
            if name in names.split():
                _start(call, Options(args, valued, ordered=True))


def _commands(words: list[str]) -> list[list[str]]:
    """Split the words at each `;`."""
    commands: list[list[str]] = [[]]
    for word in words:
        if word == ";":
            commands.append([])
        else:
            commands[-1].append(word)
    return [command for command in commands if command]


def _start(call: Invocation, options: Options) -> None:
    site = call.site
    for folder in options.values("-c"):
        call.enter(folder)
    if len(options.operands) == 1:
        call.run_shell(options.operands[0])
    else:
        call.run(options.operands)
    call.site = site


@program("screen")
def screen(call: Invocation) -> None:
    if not {"-ls", "-list", "-wipe"}.isdisjoint(call.args):
        return
    options = Options(call.args, "-S -p -c -e -h -s -t -T -Logfile", ordered=True)
    words = options.operands
    if not options.has("-X -r -R -x -Q"):
        call.run(words)
    elif options.has("-X") and words[:1] == ["stuff"]:
        call.run_shell("".join(words[1:]).replace("\\n", "\n").replace("^M", "\n").replace("\r", "\n"))
    elif options.has("-X") and words[:1] in (["exec"], ["screen"]):
        call.run(words[1:])
