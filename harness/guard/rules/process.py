"""The process rules: no writes on main, and no code without a plan."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import UNKNOWN, Delete, Git, Write
from harness.guard.rules.model import DENY, Finding, Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.guard.effects.model import Effect
    from harness.workspace import Workspace
    from harness.workspace.repository import Checkout


def changes_by_checkout(effects: list[Effect], workspace: Workspace) -> dict[Checkout, dict[str, Write | Delete]]:
    """The changes to real work trees, by path. A folder's path ends in a slash, as ignore patterns need."""
    changes: dict[Checkout, dict[str, Write | Delete]] = {}
    for effect in effects:
        if not isinstance(effect, (Write, Delete)) or effect.path.startswith(UNKNOWN):
            continue
        checkout = workspace.checkout(effect.path, effect.site.switched)
        if not checkout or not checkout.revision or disk.within(effect.path, checkout.root + "/.git"):
            continue
        kind = disk.kind(effect.path)
        if isinstance(effect, Delete) and ((not kind and UNKNOWN not in effect.path) or effect.path == checkout.root):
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
            from harness.guard.rules.protected import writes_on_protected

            yield from writes_on_protected(checkout, changes, workspace)
    for effect in effects:
        if (
            isinstance(effect, Git)
            and effect.kind == "move-branch"
            and effect.checkout
            and effect.checkout.is_protected
        ):
            from harness.guard.rules.protected import move_of_protected

            yield from move_of_protected(effect, effect.checkout, workspace)


def require_plan(effects: list[Effect], workspace: Workspace) -> Iterator[Finding]:
    for checkout, changes in changes_by_checkout(effects, workspace).items():
        if not checkout.is_protected and UNKNOWN not in checkout.revision:
            from harness.guard.rules.unplanned import unplanned_code

            yield from unplanned_code(checkout, changes, effects, workspace)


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
