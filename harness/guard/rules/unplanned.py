"""The details of `require-plan`, needed only once a call changes a feature branch."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import Write
from harness.guard.rules.model import Finding
from harness.guard.rules.process import describe
from harness.plans import branch, is_plans_file
from harness.plans.code_paths import CodePaths
from harness.workspace import Inquiry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harness.config import Config
    from harness.guard.effects.model import Delete, Effect
    from harness.workspace import Workspace
    from harness.workspace.repository import Checkout


def unplanned_code(
    checkout: Checkout, changes: dict[str, Write | Delete], effects: list[Effect], workspace: Workspace
) -> Iterator[Finding]:
    config = workspace.config(checkout.repository.root if checkout.repository else checkout.root)
    if not branch.needs_plans(config):
        return
    code_paths = CodePaths(config)
    paths = _before_a_plan(checkout, changes, effects, config)
    code, folders = _code_and_folders({path: changes[path] for path in paths}, checkout, code_paths, workspace)
    inquiry = Inquiry(workspace)
    may_be_code = any([code, folders, paths and code_paths.problem])
    if not may_be_code or may_change_code(checkout, config):
        inquiry.dismiss()
        return
    code = _unignored_code(code, folders, checkout, code_paths)
    if code and not inquiry.blind_spot:
        yield _finding(changes[code[0]], checkout, workspace)
    elif code_paths.problem:
        workspace.blind_spots.append(code_paths.problem)


def _code_and_folders(
    changes: dict[str, Write | Delete], checkout: Checkout, code_paths: CodePaths, workspace: Workspace
) -> tuple[list[str], list[str]]:
    """The changed paths that are code by their name, and the folders that are changed whole and may hold some."""
    code = [path for path in changes if code_paths.include(_name(path, checkout))]
    return code, [path for path, effect in changes.items() if _changes_all_below(path, effect, workspace)]


def _unignored_code(code: list[str], folders: list[str], checkout: Checkout, code_paths: CodePaths) -> list[str]:
    code = code or _holding_code(folders, checkout, code_paths)
    return checkout.unignored(code) if code else []


def _finding(effect: Write | Delete, checkout: Checkout, workspace: Workspace) -> Finding:
    from harness.guard.rules.remedies import mark_small_task

    mark = mark_small_task(checkout, workspace)
    work = f"the branch {workspace.show(checkout.branch)}" if checkout.branch else "this change"
    return Finding(
        effect,
        f"{describe(effect, checkout, workspace)}, and {work} has no plan",
        instead=f"{mark}    if this is a small task, giving your own reason;"
        f" otherwise write a plan to {branch.PLAN_FOLDERS[0]}/<date>-<topic>.md.",
    )


def _name(path: str, checkout: Checkout) -> str:
    """The path relative to the root, and with a folder's final slash."""
    return path[len(checkout.root) + 1 :]


def may_change_code(checkout: Checkout, config: Config) -> bool:
    """Whether the branch has a plan, or something that stands for one."""
    if branch.is_bounded(checkout) or branch.remembered_plan(checkout, config) or branch.is_under_way(checkout):
        return True
    if branch.plan_of(checkout, config):  # last, since the search asks git
        return True
    return bool(checkout.repository and checkout.repository.unfinished_operation())  # a conflict is no new work


def _before_a_plan(
    checkout: Checkout, changes: dict[str, Write | Delete], effects: list[Effect], config: Config
) -> list[str]:
    """The paths that the call changes, up to where it makes a plan of its own."""
    paths = []
    for path, effect in changes.items():
        if makes_a_plan(path, effect, checkout, effects, config):
            break
        paths.append(path)
    return paths


def makes_a_plan(path: str, effect: Write | Delete, checkout: Checkout, effects: list[Effect], config: Config) -> bool:
    name = _name(path, checkout)
    if is_plans_file(name):
        return _starts_a_task(path, effects)
    if not isinstance(effect, Write):
        return False
    if name.endswith(".md") and effect.how != "mkdir" and _is_in_a_layout(name, config):
        return True
    if checkout.repository and checkout.repository.ignores_case:
        name = name.lower()
    is_plan = name.startswith(branch.PLAN_FOLDERS) and branch.is_plan(name) and effect.how != "mkdir"
    return is_plan or name == branch.BOUNDED


def _is_in_a_layout(name: str, config: Config) -> bool:
    from harness.plans.layouts import all_layouts

    return any(disk.below(name, layout.folder) and layout.holds(name) for layout in all_layouts(config))


def _starts_a_task(path: str, effects: list[Effect]) -> bool:
    return any(isinstance(effect, Write) and effect.starts_task and effect.path == path for effect in effects)


def _changes_all_below(path: str, effect: Write | Delete, workspace: Workspace) -> bool:
    """Whether a folder that may hold code is deleted, moved, or given to a formatter."""
    if isinstance(effect, Write):
        return effect.tree and effect.how == "edit"
    if not path.endswith("/"):
        return False
    from harness.workspace.regenerable import is_always_regenerable

    return not is_always_regenerable(workspace, effect.path)


def _holding_code(folders: list[str], checkout: Checkout, code_paths: CodePaths) -> list[str]:
    """Those of the folders with code below them. Git is asked once, however many there are."""
    from harness.workspace.only_copy import pathspecs

    repository = checkout.repository
    if not repository or not folders:
        return []
    twins = {disk.normal(repository.root + folder[len(checkout.root) :]): folder for folder in folders}
    code = filter(code_paths.include, repository.files(*pathspecs(repository, list(twins))))
    files = [repository.workspace.stored(disk.join(repository.root, name)) for name in code]
    above_code = {folder for file in files for folder in disk.folders_above(file, repository.root)}
    return [folder for twin, folder in twins.items() if twin in above_code]
