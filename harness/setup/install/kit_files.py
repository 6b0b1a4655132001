"""The steps that write and remove the kit's own files. Names are relative to the client's folder."""

from __future__ import annotations

from pathlib import Path

from harness import UserError
from harness.base.atomic import read_if_present
from harness.clients.hook_entries import LAUNCHER
from harness.clients.installing import Places
from harness.setup.install import contents, steps
from harness.setup.install.manifest import Manifest
from harness.setup.install.steps import Plan, Step
from harness.workflow import GENERATED, WORKER


def without_the_users(files: dict[str, bytes], places: Places, old: Manifest, plan: Plan) -> dict[str, bytes]:
    """`files` without every script, skill, role or agent whose name the user has taken."""
    units = {contents.unit(name) for name in files}
    ours = {contents.unit(name) for name in old.files}
    taken = {unit for unit in units if _is_the_users(places.config / unit, was_ours=unit in ours)}
    plan.notes += [_note_on_taken(places, unit) for unit in sorted(taken)]
    # The scripts in hooks/ call the launcher beside them, and it finds the kit through `..`.
    if LAUNCHER in taken or (places.config / "hooks").is_symlink():
        taken.update(unit for unit in units if unit.startswith("hooks/"))
    return {name: data for name, data in files.items() if contents.unit(name) not in taken}


def _is_the_users(path: Path, was_ours: bool) -> bool:
    return path.is_symlink() or (path.exists() and not was_ours)


def _note_on_taken(places: Places, unit: str) -> str:
    """What the user is told. In the mirror, a stranger's file stops the install."""
    path = places.config / unit
    if unit.startswith("harness/"):
        raise UserError(f"{path} was not put there by this installer. Move {places.mirror} away and try again.")
    return f"{path} is yours, so it stays. Ours is at {places.mirror / unit}."


def copy(places: Places, files: dict[str, bytes], old: Manifest) -> list[Step]:
    """Write the files that differ, after a backup of any that the user has edited."""
    work = []
    for name, data in files.items():
        path = places.config / name
        present = read_if_present(path)
        if present not in (None, data) and not old.has_written(name, present):
            work.append(save_edit(places, name))
        if present != data or contents.lacks_executable_bit(path, data):
            work.append(steps.copy(path, data, contents.mode(data), flush=present is not None or _guards(name)))
    return work


def _guards(name: str) -> bool:
    """Whether the guard needs this file after a power cut. Its modules it reads from the bundle, which is flushed.

    Waiting for a busy disk after each of the other files would double the time of a first install.
    """
    return name.startswith(("hooks/", "harness/hooks/", "harness/bin/")) or name.count("/") < 2


def remove(places: Places, names: list[str], manifest: Manifest, plan: Plan) -> list[Step]:
    """Remove the files and their empty folders. Outside the mirror, one that the user has edited stays."""
    work, folders = [], set()
    for name in names:
        path = places.config / name
        if path.is_symlink() or (places.config / contents.unit(name)).is_symlink():
            continue  # the user has put a link of their own in its place
        folders |= {places.config / parent for parent in list(Path(name).parents)[:-2]}
        present = read_if_present(path)
        if present is None:
            continue
        if manifest.has_written(name, present):
            work.append(steps.remove(path))
        elif name.startswith("harness/"):
            work += [save_edit(places, name), steps.remove(path)]
        else:
            plan.notes.append(f"You have changed {path}, so it stays.")
    return work + steps.remove_empty_folders(folders)


def save_edit(places: Places, name: str) -> Step:
    """Back a file up. Not beside itself, where the backup would keep a skill's folder alive after an uninstall."""
    return steps.back_up(places.config / name, steps.backup_name(places.config / "harness-backups" / name))


def generated_workers(places: Places) -> list[Path]:
    """The agents that `harness work` defined for a model. They are in no manifest."""
    sign = GENERATED.encode()
    found = sorted((places.config / "agents").glob(f"{WORKER}-*.md"))
    return [path for path in found if path.is_file() and not path.is_symlink() and sign in path.read_bytes()]
