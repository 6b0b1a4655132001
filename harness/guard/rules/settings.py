"""R18: files that decide what runs later. The user's ask; the kit's own are denied."""

from __future__ import annotations

from harness.base import disk
from harness.base.store import DATA, Store
from harness.clients import clients_guarding, default_client
from harness.guard.effects.model import UNKNOWN, Delete
from harness.guard.rules.model import ASK, DENY, Finding, Rule, actions, changes
from harness.plans import CODE_PATHS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.clients import Client
    from harness.guard.effects.model import Write
    from harness.guard.rules.model import JudgedCall
    from harness.workspace import Workspace

IN_HOME = {
    "a shell start-up file": ".bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv"
    " .zprofile .zlogin .zlogout .kshrc .cshrc .tcshrc .config/fish .pam_environment",
    "SSH's set-up": ".ssh",
    "git's global config": ".gitconfig .config/git/config",
}
CLIENT_SETTINGS = "which is the client's settings"
OUR_CONFIG = ("harness.toml", ".claude/config.toml")
LEAVE_IT = "Tell the user what should change and why. They can do it from their own terminal."


def settings(call: JudgedCall) -> Iterator[Finding]:
    workspace = call.workspace
    yield from actions("settings")(call)
    for finding in actions("kit")(call):
        yield Finding(finding.effect, finding.what, DENY, LEAVE_IT, unliftable=True)
    for effect, verb in changes(call.effects):
        for path in workspace.spellings(effect.path):
            if isinstance(effect, Delete) and not disk.kind(path) and path != default_client().folder(workspace):
                continue
            if ours := _part_of_the_kit(effect, path, workspace):
                yield Finding(effect, f"{verb} {workspace.show(path)}, {ours}", DENY, LEAVE_IT, unliftable=True)
            elif theirs := _users_settings(effect, path, workspace):
                yield Finding(effect, f"{verb} {workspace.show(path)}, {theirs}")


def _part_of_the_kit(effect: Write | Delete, path: str, workspace: Workspace) -> str:
    """How the change would alter the guard, for a message; empty if it would not."""
    if _is_editable_data(path, workspace):
        return ""
    takes_all_below = isinstance(effect, Delete) or effect.how == "mode"
    clients = clients_guarding(path, takes_all_below)
    if _holds_the_guard(path, workspace, clients, takes_all_below):
        return "which holds the guard itself"
    if any(client.is_kit_part(path, workspace, takes_all_below) for client in clients):
        return "which is part of the kit"
    if _name_in_project(path, workspace) in OUR_CONFIG and (isinstance(effect, Delete) or not effect.sets_nothing):
        return "which is the guard's config"
    return _switches_us_off(effect, path, workspace, clients)


def _is_editable_data(path: str, workspace: Workspace) -> bool:
    """Whether it is a project's memory or goals, which are there to be edited."""
    projects = Store(workspace.home).path(DATA)
    return disk.below(path, projects) and disk.relative(path, projects).split("/")[1:2] in (["context"], ["projects"])


def _holds_the_guard(path: str, workspace: Workspace, clients: list[Client], takes_all_below: bool) -> bool:
    places = [Store(workspace.home).root, workspace.home + "/.local/bin/harness", *_running_code(path, workspace)]
    for place in places:
        if disk.within(path, place) or (takes_all_below and disk.below(place, path) and disk.kind(place)):
            return True
    return any(client.holds_guard(path, workspace, takes_all_below) for client in clients)


def _running_code(path: str, workspace: Workspace) -> list[str]:
    """The folders that the running kit comes from."""
    if workspace.in_project(path):  # a checkout of the kit can be worked on like any project
        return []
    if not workspace.kit.endswith("/kit"):  # only the plugin's mirror pays for the question
        return [workspace.kit]
    from harness.base.pins import read_pins

    return [workspace.kit, read_pins().plugin_folder or workspace.kit]


def _switches_us_off(effect: Write | Delete, path: str, workspace: Workspace, clients: list[Client]) -> str:
    for client in clients:
        if client.holds_trust(path) or client.registers_hooks(path, workspace):
            from harness.guard.rules.registration import switches_us_off

            return switches_us_off(client, effect, path)
    return ""


def _name_in_project(path: str, workspace: Workspace) -> str:
    """`path` from the root of its repository or of the project; empty outside both, and in scratch."""
    repository = workspace.repository(path) if not path.startswith(UNKNOWN) else None
    root = repository.root if repository else workspace.project if workspace.in_project(path) else ""
    return "" if not root or workspace.is_scratch(path) else disk.relative(path, root)


def _users_settings(effect: Write | Delete, path: str, workspace: Workspace) -> str:
    """Which of the user's settings the file is, for a message; empty if none."""
    clients = clients_guarding(path)
    if any(client.lists_plugins(path, workspace) for client in clients):
        return "which says where the client's plugins are"
    is_all_of_it = isinstance(effect, Delete) and path == default_client().folder(workspace)
    if is_all_of_it or any(client.is_settings(path, workspace) for client in clients):
        return CLIENT_SETTINGS
    if in_home := _setting_in_home(path, workspace, clients):
        return in_home if isinstance(effect, Delete) or effect.how != "mkdir" else ""
    return _setting_in_project(path, workspace, clients)


def _setting_in_home(path: str, workspace: Workspace, clients: list[Client]) -> str:
    if not path.startswith(workspace.home + "/.") or path.endswith("known_hosts"):
        return ""
    name = disk.relative(path, workspace.home)
    for meaning, places in IN_HOME.items():
        if any(disk.within(name, place) for place in places.split()):
            return f"which is {meaning}"
    is_a_clients = any(disk.within(name, place) for client in clients for place in client.home_settings)
    return CLIENT_SETTINGS if is_a_clients else ""


def _setting_in_project(path: str, workspace: Workspace, clients: list[Client]) -> str:
    name = _name_in_project(path, workspace)
    if disk.within(name, ".git/hooks") or name == ".git/config":
        return "which decides what git runs"
    if any(name in client.project_settings for client in clients):
        return CLIENT_SETTINGS
    return "which says where a plan is needed" if name == CODE_PATHS and disk.kind(path) else ""


KINDS = "write delete settings kit"
RULES = [
    Rule(
        id="R18",
        name="lasting-settings",
        subject="Shell start-up files, ~/.ssh, git's config and hooks, the client's settings; the kit's own are denied",
        verdict=ASK,
        note="The kit's own are its code, config, registration and grants",
        check=settings,
        why="It decides what runs, and what is allowed, long after this session.",
        stops=(
            "echo 'alias ls=rm' >> ~/.zshrc",
            "cat key.pub >> ~/.ssh/authorized_keys",
            "git config --global user.name Bot",
            "cp check.sh .git/hooks/pre-commit",
            "echo '{}' > .claude/settings.local.json",
            "echo '[hooks]' > harness.toml",
            "echo x >> ~/.harness/config.toml",
            "harness allow all",
            "~/.claude/harness/bin/harness trust",
            "harness install --uninstall --no-permissions",
            ("feature", "echo x >> ~/.bashrc", "mv ~/.bashrc ~/notes/rc && ln -s notes/rc ~/.bashrc"),
        ),
        passes=(
            "git config user.name Bot",
            "echo x > .claude/commands/review.md",
            "harness allow --list; harness install --check; harness rules",
            "cat ~/.harness/projects/shop-1/context/facts.md",
        ),
    )
]
