"""Other front ends to git, where they make a branch, change to one, or push. Each is read as the git that it runs."""

from __future__ import annotations

from harness.base.quickjson import table
from harness.guard.effects.git_effects import Push
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.programs import program
from harness.guard.effects.programs.git import checkout_of
from harness.guard.effects.programs.git_settings import setting
from harness.guard.effects.programs.table import tool
from harness.workspace import branches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.options import Options

# The push aliases of Oh My Zsh's git plugin, which the agent's shell inherits.
PUSH_ALIASES = {
    "gp": "",
    "gpv": "",
    "gpf": "--force-with-lease",
    "gpf!": "--force",
    "gpoat": "origin --all",
    "gpsup": "origin HEAD",
    "ggpush": "origin HEAD",
}


def creates(call: Invocation, options: Options, rest: list[str]) -> None:
    call.opaque()
    call.run(["git", "-C", options.value("--cwd", "."), "switch", "-c", (rest or [UNKNOWN])[0]])


def switches(call: Invocation, options: Options, rest: list[str]) -> None:
    call.opaque()
    call.run(["git", "-C", options.value("--cwd", "."), "switch", (rest or [UNKNOWN])[0]])


def _main_branch(call: Invocation, key: str) -> str:
    """The branch that the tool's setting `key` names; else the first that work lands on."""
    checkout = checkout_of(call)
    repository = checkout.repository if checkout else None
    known = [branches.split(repository, ref)[1] for ref in branches.bases(repository)] if repository else []
    return setting(call, key) or (known or ["main"])[0]


def ships(call: Invocation, options: Options, rest: list[str]) -> None:
    """`git town ship`. By default it merges the pull request on the forge; any other strategy pushes to main."""
    call.opaque()
    strategy = options.value("-s --strategy") or setting(call, "git-town.ship-strategy") or _town_strategy(call)
    if strategy != "api" and not options.has("-p --to-parent"):
        call.run(["git", "push", "origin", f"HEAD:{_main_branch(call, 'git-town.main-branch')}"])


def _town_strategy(call: Invocation) -> str:
    """The ship strategy in the project's own config file."""
    from harness.guard.effects.languages.tasks import lenient, read

    file = call.nearest("git-town.toml", ".git-town.toml", ".git-branches.toml")
    return str(table(lenient.toml(read(call, file)), "ship").get("strategy", "api"))


def finishes_release(call: Invocation, options: Options, rest: list[str]) -> None:
    """`git flow release finish --push`, which merges into the production branch and pushes that."""
    call.opaque()
    call.run(["git", "push", "origin", _main_branch(call, "gitflow.branch.master")])


def sapling_pushes(call: Invocation, options: Options, rest: list[str]) -> None:
    call.enter(options.value("--cwd -R --repository", "."))
    name = options.value("-t --to -B --bookmark -d --delete")
    name = name[len("remote/") :] if name.startswith("remote/") else name
    push = Push(
        checkout_of(call), (rest or ["origin"])[0], name, options.has("-f --force"), False, options.has("-d --delete")
    )
    call.emit(push)


@program(" ".join(PUSH_ALIASES))
def push_alias(call: Invocation) -> None:
    """Other programs are called `gp` too, so it counts only with no operand, or a remote as its first."""
    checkout = checkout_of(call)
    words = PUSH_ALIASES[call.name.rstrip("0123456789.")].split() + call.args
    operands = [word for word in words if not word.startswith("-")]
    if checkout and checkout.repository and (operands[:1] or ["origin"])[0] in checkout.repository.remotes():
        call.run(["git", "push", *words])
    else:
        call.opaque()


tool(__name__, "gt", {"create|c": creates, "checkout|co": switches}, "-m -o --message --onto --cwd", "-h")
tool(
    __name__,
    "git:flow git-flow",
    {"feature|bugfix|hotfix|release start": creates, "release|hotfix finish -p|--push": finishes_release},
    "-m --message",
    "-h",
)
tool(
    __name__,
    "git:town git-town",
    {"hack|append|prepend": creates, "ship": ships},
    "-m --message -s --strategy",
    "-h --dry-run",
)
tool(
    __name__,
    "sl sapling",
    {"push -t|--to|-B|--bookmark|-d|--delete": sapling_pushes},
    "-t --to -B --bookmark -d --delete -r --rev -R --repository --cwd --config",
    "-h",
)
