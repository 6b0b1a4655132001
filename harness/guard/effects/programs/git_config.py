"""`git config`, `git credential`, and the tools that manage git's hooks."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.programs.git_settings import boolean, remember_setting, setting_values
from harness.guard.effects.programs.table import generates, prints, tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

READING = "--get --get-all --get-regexp --get-urlmatch --get-color -l --list"
REMOVING = "--unset --unset-all --remove-section --rename-section -e --edit"


@program("git:config")
def config(call: Invocation) -> None:
    options = Options(call.args, valued="-f --file --type --default")
    words = options.operands
    if options.has(READING) or words[:1] in (["get"], ["list"]) or (len(words) < 2 and not options.has(REMOVING)):
        _print_settings(call, options)
        return
    key, value, *_ = [*(words[1:] if words[:1] in (["set"], ["unset"]) else words), "", ""]
    if options.has(REMOVING) or words[0] == "unset":
        remember_setting(call, key, [])
    else:
        kept = setting_values(call, key) if options.has("--add --append") else []
        remember_setting(call, key, [*kept, value])
        _judge_setting(call, key.lower(), value)
    if options.has("--global --system"):
        call.write(call.variable("HOME") + "/.gitconfig" if options.has("--global") else "/etc/gitconfig", "edit")
    for name in options.values("-f --file"):
        call.write(name, "edit")


def _print_settings(call: Invocation, options: Options) -> None:
    from harness.guard.effects.programs.git_remotes import print_settings

    if options.has("--global --system --name-only -f --file"):
        return
    key = "".join([word for word in options.operands if word not in ("get", "list")][:1])
    if options.has("--get-regexp --regexp"):
        key = "" if any(word in key for word in ("remote", "url", "http")) or not key.strip(".*^") else key
    print_settings(call, [key])


def _judge_setting(call: Invocation, key: str, value: str) -> None:
    if key == "core.hookspath" and value:
        if call.kind(value) == disk.FOLDER and call.files.entries(call.path(value)):
            call.act("settings", f"make git run the hooks in {value}")
        else:
            call.act("skip-hooks", f"skip the repository's git hooks (core.hooksPath={value})")
    elif key.endswith(".sslverify") and boolean(value) is False:
        call.act("trust", "turn off git's certificate checks")


HELPERS = ("", "-store", "-cache", "-osxkeychain", "-libsecret", "-manager", "-manager-core")
tool(
    __name__,
    " ".join([f"git{joiner}credential{helper}" for helper in HELPERS for joiner in ":-"]),
    {"fill|get": prints("a stored git password"), "": None},
    "--file",
)
tool(
    __name__,
    "pre-commit prek lefthook husky",
    {"uninstall": ("settings", "remove the repository's git hooks"), "autoupdate|auto-update|update": generates},
    harmless="--dry-run",
)
