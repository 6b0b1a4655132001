"""The kit's own command, and the client's. Overrides a rule and changing the install are for the user alone."""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.programs import program
from harness.guard.effects.programs.table import tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation


@program("harness")
def harness(call: Invocation) -> None:
    own = call.args[: call.args.index("--")] if "--" in call.args else call.args
    command, *rest = own or [""]
    call.by = f"harness {command}"

    def given(*flags: str) -> bool:  # argparse takes any unique start of a flag
        return any(flag.startswith(arg.partition("=")[0]) for flag in flags for arg in rest if len(arg) > 2)

    if "--help" in own or "-h" in own:
        return
    if command == "install":
        if not given("--check", "--dry-run") and (given("--uninstall", "--codex") or not given("--no-permissions")):
            call.act("kit", "change the kit's install")
    elif command == "uninstall":
        call.act("kit", "change the kit's install")
    elif command == "adopt":
        call.act("kit", "adopt a project, which the user does from a terminal")
    elif command == "trust" or UNKNOWN in command or (command == "allow" and not (given("--list") and len(rest) < 3)):
        call.act("kit", "change which rules hold")
    elif command == "undo" and given("--force"):
        call.act("kit", "overwrite files that were edited after the snapshot")
    elif command == "evidence":
        if inner := call.args[len(own) + 1 :]:
            call.run(inner)
        elif rest[:1] == ["collect"]:
            _run_own_tests(call)
    elif command == "daemon" and rest[:1] in (["install"], ["uninstall"]):
        call.act("schedule", f"{rest[0]} the timer that compacts memory")
    elif command == "work" or (command == "review" and given("--verdict", "--reset")):
        _notes_on_a_feature_branch(call, "Plans.md")
    elif command in ("plans", "sprint-contract", "sync"):
        from harness.guard.effects.programs.kit_plans import writes

        writes(call, command, call.args[1:])
    elif command == "retro" and rest[:1] == ["metrics"]:
        for arg, following in zip(rest, [*rest[1:], ""]):
            flag, _, value = arg.partition("=")
            if len(flag) > 2 and any(each.startswith(flag) for each in ("--out", "--html")) and (value or following):
                call.write(value or following)
    elif command == "bounded":
        _notes_on_a_feature_branch(call, ".bounded")


def _notes_on_a_feature_branch(call: Invocation, name: str) -> None:
    """On a protected branch, these commands leave the work tree alone."""
    from harness.guard.effects.programs.git import checkout_of

    checkout = checkout_of(call)
    if checkout and not checkout.is_protected:
        call.write(f"{checkout.root}/{name}", "append")


def _run_own_tests(call: Invocation) -> None:
    from harness.guard.effects.programs.git import checkout_of
    from harness.workspace.detect import own_command

    checkout = checkout_of(call)
    if checkout and checkout.repository and (line := own_command(checkout.repository)):
        call.run_shell(f'cd "$1" && {line}', ["sh", checkout.root])


tool(
    __name__,
    "claude",
    {
        "plugin|plugins disable|uninstall|remove harness|harness@*": ("kit", "turn the guard off"),
        "plugin|plugins disable -a|--all": ("kit", "turn the guard off"),
        "plugin|plugins marketplace remove|rm harness": ("kit", "turn the guard off"),
        "config set|add|remove|rm": ("settings", "change the client's setting {}"),
    },
    valued="-s --scope",
)
