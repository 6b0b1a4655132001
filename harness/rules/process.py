"""The process rules: no writes on main, and no code without a plan."""

from __future__ import annotations

from harness import disk
from harness.effects.model import GAP, Delete, Git, Write
from harness.rules.model import DENY, Finding, Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.effects.model import Effect
    from harness.workspace import Workspace
    from harness.workspace.repository import Checkout

UNFINISHED = ("MERGE_HEAD", "rebase-merge", "rebase-apply", "BISECT_LOG", "CHERRY_PICK_HEAD")


def changes_by_checkout(effects: list[Effect], workspace: Workspace) -> dict[Checkout, dict[str, Write | Delete]]:
    """The changes to real work trees, by path. A folder's path ends in a slash, as ignore patterns need."""
    changes: dict[Checkout, dict[str, Write | Delete]] = {}
    for effect in effects:
        if not isinstance(effect, (Write, Delete)) or effect.path.startswith(GAP):
            continue
        checkout = workspace.checkout(effect.path, effect.site.switched)
        if not checkout or not checkout.revision or disk.within(effect.path, checkout.root + "/.git"):
            continue
        kind = disk.kind(effect.path)
        if isinstance(effect, Delete) and ((not kind and GAP not in effect.path) or effect.path == checkout.root):
            continue
        if not workspace.is_scratch(effect.path):
            is_folder = kind == disk.FOLDER or (isinstance(effect, Write) and (effect.tree or effect.how == "mkdir"))
            changes.setdefault(checkout, {}).setdefault(effect.path + "/" * is_folder, effect)
    return changes


def describe(effect: Write | Delete, checkout: Checkout, workspace: Workspace) -> str:
    name = workspace.show(disk.relative(effect.path, checkout.root))
    if isinstance(effect, Delete):
        return f"{'move' if effect.moved_to else 'delete'} {name} in {workspace.show(checkout.root)}"
    if effect.tree:
        return f"change files in {workspace.show(effect.path)}"
    return f"{'change' if disk.kind(effect.path) else 'create'} {name} in {workspace.show(checkout.root)}"


def guard_main(effects: list[Effect], workspace: Workspace) -> Iterator[Finding]:
    for checkout, changes in changes_by_checkout(effects, workspace).items():
        if checkout.is_protected:
            from harness.rules.protected import writes_on_protected

            yield from writes_on_protected(checkout, changes, workspace)
    for effect in effects:
        if (
            isinstance(effect, Git)
            and effect.kind == "move-branch"
            and effect.checkout
            and effect.checkout.is_protected
        ):
            from harness.rules.protected import move_of_protected

            yield from move_of_protected(effect, effect.checkout, workspace)


def require_plan(effects: list[Effect], workspace: Workspace) -> Iterator[Finding]:
    for checkout, changes in changes_by_checkout(effects, workspace).items():
        if checkout.is_protected or checkout.revision == GAP:
            continue
        from harness.workspace import plans

        config = workspace.config(checkout.repository.root if checkout.repository else checkout.root)
        if not plans.needs_plans(config):
            continue
        code = _code_before_a_plan(checkout, changes, effects, plans.code_prefixes(config))
        if not code or plans.is_bounded(checkout) or plans.plan_of(checkout) or plans.is_under_way(checkout):
            continue
        if checkout.repository and checkout.repository.in_progress(*UNFINISHED):
            continue  # settling a conflict is not new work
        for path in checkout.unignored(code)[:1]:
            branch = workspace.show(checkout.branch)
            mark = f'cd {workspace.quote(checkout.root)} && {workspace.cli} bounded "small change"'
            yield Finding(
                changes[path],
                f"{describe(changes[path], checkout, workspace)}, and the branch {branch} has no plan",
                instead=f"{mark}    if this is a small task, giving your own reason;"
                f" otherwise write a plan to {plans.PLAN_FOLDERS[0]}/<date>-<topic>.md.",
            )


def _code_before_a_plan(
    checkout: Checkout, changes: dict[str, Write | Delete], effects: list[Effect], prefixes: list[str]
) -> list[str]:
    """The paths of code that the call changes, up to where it makes a plan of its own."""
    from harness.workspace import plans

    code = []
    for path, effect in changes.items():
        name = path[len(checkout.root) + 1 :]
        found_as = name.lower() if checkout.repository and checkout.repository.ignores_case else name
        is_plan = found_as.startswith(plans.PLAN_FOLDERS) and plans.is_plan(name)
        if isinstance(effect, Write) and (found_as == plans.BOUNDED or (is_plan and effect.how != "mkdir")):
            break
        if name.lower() == "plans.md" and any(
            isinstance(each, Write) and each.starts_task and each.path == path for each in effects
        ):
            break
        if plans.is_code(name, prefixes) or _reformats_code(effect, name, checkout, prefixes):
            code.append(path)
    return code


def _reformats_code(effect: Write | Delete, name: str, checkout: Checkout, prefixes: list[str]) -> bool:
    """Whether a formatter is given a folder that has a code folder inside."""
    if not isinstance(effect, Write) or not effect.tree or effect.how != "edit":
        return False
    folders = [f"{name}src", *[prefix for prefix in prefixes if prefix.startswith(name)]]
    return any(disk.kind(f"{checkout.root}/{folder}") for folder in folders)


KINDS = "write delete move-branch"
RULES = [
    Rule(
        id="guard-main",
        subject="Writes and commits on a protected branch or a detached HEAD",
        verdict=DENY,
        check=guard_main,
        why="A protected branch changes only through a reviewed pull request.",
        stops=(
            ("main", "echo x >> README.md"),
            ("main", "git commit -am tidy"),
            ("main", "black ."),
            ("main", "npm install left-pad"),
            ("main", "git pull origin feature/task"),
            ("detached", "touch notes.md"),
            "git switch main && git merge feature/login",
            "sed -i s/a/b/ ../main/README.md",
        ),
        passes=(
            ("main", "git switch -c docs/readme && echo x >> README.md"),
            ("main", "npm ci && npm test > debug.log"),
            ("main", "black --check ."),
            ("main", "git pull --rebase && git tag v1 && git stash"),
            ("main", "echo x >> .claude/worktrees/task/README.md"),
        ),
    ),
    Rule(
        id="require-plan",
        subject="Writes to a code folder on a branch with neither a plan nor .bounded",
        verdict=DENY,
        check=require_plan,
        why="Code follows a plan, unless the task is marked as small.",
        stops=(
            ("unplanned", "echo x >> src/app.py"),
            ("unplanned", "prettier --write ."),
            ("unplanned", "rm src/app.py"),
        ),
        passes=(
            "echo x >> src/app.py",
            ("unplanned", "echo x >> tests/test_app.py"),
            ("unplanned", "touch .bounded && echo x >> src/app.py"),
            ("unplanned", "harness bounded 'a typo' && echo x >> src/app.py"),
        ),
    ),
]
