"""R18: files that decide what runs later. The user's ask; the kit's own are denied."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import UNKNOWN, Delete
from harness.guard.rules import codex_files
from harness.guard.rules.model import ASK, DENY, Finding, Rule, actions, changes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.guard.effects.model import Effect, Write
    from harness.workspace import Workspace

IN_HOME = {
    "a shell start-up file": ".bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv"
    " .zprofile .zlogin .zlogout .kshrc .cshrc .tcshrc .config/fish .pam_environment",
    "SSH's set-up": ".ssh",
    "git's global config": ".gitconfig .config/git/config",
    "the client's settings": ".claude.json .codex/config.toml .codex/hooks.json",
}
CLIENT_SETTINGS = ("settings.json", "settings.local.json")
LAUNCHER = "hooks/harness.sh"
OUR_SCRIPTS = (
    "harness.sh",
    "harness_target.py",
    "harness-check.sh",
    "guard-main.sh",
    "require-plan.sh",
    "role-hint.sh",
)
PLUGIN_FOLDERS = ("cache/harness", "marketplaces/harness", "data/harness-harness", "data/harness-inline")
OUR_CONFIG = ("harness.toml", ".claude/config.toml")
LEAVE_IT = "Tell the user what should change and why. They can do it from their own terminal."


def settings(effects: list[Effect], workspace: Workspace) -> Iterator[Finding]:
    yield from actions("settings")(effects, workspace)
    for finding in actions("kit")(effects, workspace):
        yield Finding(finding.effect, finding.what, DENY, LEAVE_IT, unliftable=True)
    for effect, verb in changes(effects):
        for path in workspace.spellings(effect.path):
            if isinstance(effect, Delete) and not disk.kind(path) and path != workspace.client_folder:
                continue
            ours = _part_of_the_kit(effect, path, workspace)
            theirs = "" if ours else _users_settings(effect, path, workspace)
            if ours:
                yield Finding(effect, f"{verb} {workspace.show(path)}, {ours}", DENY, LEAVE_IT, unliftable=True)
            elif theirs:
                yield Finding(effect, f"{verb} {workspace.show(path)}, {theirs}")


def _part_of_the_kit(effect: Write | Delete, path: str, workspace: Workspace) -> str:
    client, data = workspace.client_folder, workspace.home + "/.harness"
    places = [client + "/harness", data, workspace.home + "/.local/bin/harness"]
    places += [f"{client}/plugins/{name}" for name in PLUGIN_FOLDERS]
    if not workspace.in_project(path):  # a checkout of the kit can be worked on like any project
        places.append(workspace.kit)
        if workspace.kit.endswith("/kit"):  # only the plugin's mirror pays for the question
            from harness.setup import plugin

            places.append(plugin.origin() or workspace.kit)
    parts = disk.relative(path, data).split("/") if disk.below(path, data) else []
    if parts[:1] == ["projects"] and parts[2:3] in (["context"], ["projects"]):
        return ""  # memory and goals are there to be edited
    takes_all_below = isinstance(effect, Delete) or effect.how == "mode"
    if codex_files.is_kit(effect, path) or any(
        disk.within(path, place) or (takes_all_below and disk.below(place, path) and disk.kind(place))
        for place in places
    ):
        return "which holds the guard itself"
    if disk.below(path, client):
        folder, _, rest = disk.relative(path, client).partition("/")
        if (folder == "hooks" and (rest in OUR_SCRIPTS or (takes_all_below and not rest))) or (
            folder in ("skills", "agents") and rest.startswith("harness")
        ):
            return "which is part of the kit"
    root = _project_root(path, workspace)
    if root and disk.relative(path, root) in OUR_CONFIG:
        return "which is the guard's config"
    is_codexs = codex_files.is_settings(path)
    if is_codexs and path.endswith(".toml"):
        return "which holds Codex's trust in the guard" if codex_files.changes_trust(effect, path) else ""
    if is_codexs or _is_client_settings(path, workspace) or path.endswith("/.codex/hooks.json"):
        return _switches_us_off(effect, path)
    return ""


def _switches_us_off(effect: Write | Delete, path: str) -> str:
    from harness.guard.effects.values import loaded

    before = disk.read_text(path)
    after = "" if isinstance(effect, Delete) else loaded(effect.content)
    if '"disableAllHooks":true' in "".join(after.split()):
        return "so that every hook is turned off"
    if LAUNCHER not in before and "harness@" not in before:
        return ""
    if UNKNOWN in after:
        return "which registers the guard, in a way that cannot be checked (an Edit can be)"
    by_position = path.endswith("/hooks.json")  # Codex trusts a hook only where it stands
    is_same = _registration(before, by_position) == _registration(after, by_position)
    return "" if is_same else "so that the guard is no longer registered as it was"


def _registration(text: str, by_position: bool) -> object:
    """Our part of a settings file; None if the file is not valid, which voids all of it."""
    import json

    try:
        given = json.loads(text.lstrip("\ufeff"))
        events = {
            name: [(by_position and at, each) for at, each in enumerate(groups) if LAUNCHER in json.dumps(each)]
            for name, groups in given.get("hooks", {}).items()
        }
        plugins = {name: on for name, on in given.get("enabledPlugins", {}).items() if name.startswith("harness@")}
    except (ValueError, AttributeError, TypeError):
        return None
    return {name: groups for name, groups in events.items() if groups}, plugins


def _project_root(path: str, workspace: Workspace) -> str:
    repository = workspace.repository(path) if not path.startswith(UNKNOWN) else None
    root = repository.root if repository else workspace.project if workspace.in_project(path) else ""
    return "" if not root or workspace.is_scratch(path) else root


def _is_client_settings(path: str, workspace: Workspace) -> bool:
    folder, _, name = path.rpartition("/")
    in_place = folder == workspace.client_folder or folder.endswith("/.claude")
    return name in CLIENT_SETTINGS and in_place and not workspace.is_scratch(path)


def _users_settings(effect: Write | Delete, path: str, workspace: Workspace) -> str:
    client = workspace.client_folder
    is_all_of_it = isinstance(effect, Delete) and path == client
    if path in (client + "/plugins/installed_plugins.json", client + "/plugins/known_marketplaces.json"):
        return "which says where the client's plugins are"
    if (
        is_all_of_it
        or codex_files.is_settings(path)
        or _is_client_settings(path, workspace)
        or disk.within(path, client + "/hooks")
    ):
        return "which is the client's settings"
    if path.startswith(workspace.home + "/."):
        name = disk.relative(path, workspace.home)
        for meaning, places in IN_HOME.items():
            if any(disk.within(name, place) for place in places.split()) and not name.endswith("known_hosts"):
                return "" if getattr(effect, "how", "") == "mkdir" else f"which is {meaning}"
    root = _project_root(path, workspace)
    name = disk.relative(path, root) if root else ""
    if disk.within(name, ".git/hooks") or name == ".git/config":
        return "which decides what git runs"
    if name in (".mcp.json", ".codex/config.toml", ".codex/hooks.json"):
        return "which is the client's settings"
    return "which says where a plan is needed" if name == ".claude/code-paths" and disk.kind(path) else ""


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
            "echo x >> ~/.harness/projects/shop-1/context/facts.md",
        ),
    )
]
