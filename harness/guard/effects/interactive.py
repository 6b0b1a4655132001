"""Shells and prompts started with nothing to do. Some clients let the agent type into them, and no hook fires."""

from __future__ import annotations

from harness.guard.effects.model import Action, Run
from harness.guard.effects.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.model import Effect


class Prompt:
    """How to tell that a program will wait for input.

    It does with an option that `stays`, or with no more than `operands` and no option that gives it `work`.
    """

    def __init__(self, work: str, valued: str = "", operands: int = 0, stays: str = "") -> None:
        self.work = work
        self.valued = valued
        self.operands = operands
        self.stays = stays

    def waits(self, args: list[str]) -> bool:
        own = args[: args.index("-m") + 2] if "-m" in args else args  # the rest belong to Python's module
        options = Options(own, self.valued, ordered=self.operands == 0)
        if options.has("--version --help") or "-version" in args or "-help" in args:
            return False
        operands = [operand for operand in options.operands if operand != "-"]
        return options.has(self.stays) or (len(operands) <= self.operands and not options.has(self.work))


SHELL = Prompt("-c -n", "-o -O --rcfile --init-file", stays="-s")
PYTHON = Prompt("-c -m -V -h", "-c -m -W -X", stays="-i")
MYSQL = Prompt("-e --execute -V", "-e -h -u -P -D -S --host --user --port --database", 1)
PROMPTS = {
    **dict.fromkeys("sh bash zsh dash ksh ash mksh fish".split(), SHELL),
    "python": PYTHON,
    "ipython": PYTHON,
    "node": Prompt("-e -p -v -h -c --eval --print --test --run --check --v8-options", "-r --require", stays="-i"),
    "irb": Prompt("-v -h", "-r -I"),
    "sqlite": Prompt("", "-cmd -init -separator -nullvalue", 1),
    "psql": Prompt("-c -f -l -V --command --file --list", "-c -f -h -p -U -d -v --host --port --username --dbname", 2),
    "mysql": MYSQL,
    "mariadb": MYSQL,
    "redis-cli": Prompt("-v --scan --stat --bigkeys --latency --eval --rdb", "-h -p -a -n -u -s"),
    "mongosh": Prompt("--eval -f --file", "--eval --host --port -u -p", 1),
}


def _prompt_of(program: str) -> Prompt | None:
    if program == "ssh":
        from harness.guard.effects.programs.ssh import VALUED

        return Prompt("-N -T -V -G -O -Q -W -f", VALUED, 1)
    return PROMPTS.get(program.rstrip("0123456789."))


def left_waiting(command: str, effects: list[Effect]) -> list[Effect]:
    """An effect for each such program. A command with a pipe or an input redirect is taken to feed its programs."""
    if "<" in command or "|" in command.replace("||", ""):
        return []
    found: list[Effect] = []
    for effect in effects:
        if isinstance(effect, Run) and not effect.site.script:
            prompt = _prompt_of(effect.program)
            if prompt and prompt.waits(effect.args):
                action = Action("unreadable", "wait for typed input, which no hook sees: put the work in the command")
                action.by, action.site = effect.program, effect.site
                found.append(action)
    return found
