"""What an install or an uninstall has to change. Nothing here writes, so every refusal comes before the first write."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import Callable, Iterable

from harness import UserError, __version__
from harness.base.atomic import read_as_saved, read_if_present
from harness.clients import settings
from harness.formats import json_edits
from harness.setup.install import block, caveman, codex, contents, pins, sandbox, steps, userfile
from harness.setup.install.manifest import Manifest, digest
from harness.setup.install.places import Places
from harness.setup.install.registration import wanted_hooks
from harness.setup.install.steps import Plan, Step


def install(places: Places, permissions: bool = True) -> Plan:
    plan, old = Plan(), Manifest.load(places)
    files = {**contents.read(places.source, places.is_codex), "harness/pins": pins.content(places.home, places.mirror)}
    files = _without_the_users(files, places, old, plan)
    new = replace(old, version=__version__, files={name: [digest(data)] for name, data in files.items()})
    new.originals = dict(old.originals)

    launcher = (places.config if contents.LAUNCHER in files else places.mirror) / contents.LAUNCHER
    text = read_as_saved(places.settings)
    merged = settings.parse(text, places.settings)
    theirs = settings.sections(merged)
    settings.set_hooks(merged, wanted_hooks(places.source, pins.bash(), launcher, places.is_codex))
    if permissions and not places.is_codex:
        new.rules = settings.set_rules(merged, settings.kit_rules(places.source), old.rules)
        new.sandbox = sandbox.set_paths(merged, sandbox.wanted(places, places.mirror), old.sandbox)
    settings.prune(merged, old.sections)
    new.sections = [name for name in settings.sections(merged) if name in old.sections or name not in theirs]
    body = (places.source / "global/CLAUDE.md").read_text("utf-8") + (codex.notes(places) if places.is_codex else "")
    edited = {
        places.instructions: block.put(read_as_saved(places.instructions), body, places.instructions),
        places.settings: json_edits.update(text, merged),
    }

    # The code is in place before the settings name it, and stale scripts go only after they have stopped.
    # Stale modules go before the compiling, which would bundle them, and whose result their removal clears.
    stale = [name for name in old.files if name not in files]
    modules = [name for name in stale if name.startswith("harness/harness/")]
    work = [step for name, data in files.items() for step in _copy(places, name, data, old)]
    work += _remove(places, modules, old, plan)
    work += [steps.precompile(pins.python(), places.mirror / "harness"), *_link(places, plan)]
    work.append(sandbox.prepare_store(places.home))
    work += [] if places.is_codex else caveman.configure(places, new, plan)
    for path, strip in _strippers(places, new).items():
        work += userfile.change(path, edited[path], strip, new)
    work += _remove(places, [name for name in stale if name not in modules], old, plan)

    new.folders = sorted({*old.folders, *(os.path.relpath(each, places.config) for each in _new_folders(places, work))})
    plan.steps = _sweep(places, [*old.files, *files])
    if read_if_present(places.manifest) != new.encode():
        # Claimed before it is done, so that the run after a killed one knows our files from the user's.
        work = [_record(places, _both(old, new)), *work, _record(places, new)]
    plan.steps += work
    return plan


def uninstall(places: Places) -> Plan:
    plan, manifest = Plan(), Manifest.load(places)
    plan.steps = _sweep(places, manifest.files)
    for path, strip in _strippers(places, manifest).items():
        plan.steps += userfile.restore(path, strip, manifest)
    plan.steps += caveman.remove(manifest, plan)
    if places.linked:
        plan.steps.append(steps.remove(places.link))
        if places.other.is_installed:
            plan.steps.append(steps.link(places.link, places.other.cli))
    plan.steps += map(steps.remove, _generated_workers(places))
    plan.steps += _remove(places, list(manifest.files), manifest, plan)
    if manifest.files:
        plan.steps += [steps.remove(places.manifest), steps.remove_if_empty(places.mirror)]
    plan.steps += map(steps.remove_if_empty, sorted(_made_folders(places, manifest), reverse=True))
    return plan


def _made_folders(places: Places, manifest: Manifest) -> set[Path]:
    return {Path(os.path.normpath(places.config / name)) for name in manifest.folders}


def _new_folders(places: Places, work: list[Step]) -> set[Path]:
    """Those that `work` makes. The link's count for both clients, so that the last uninstall clears them away."""
    parents = {parent for step in work if step.verb for parent in step.path.parents}
    shared = _made_folders(places.other, Manifest.load(places.other)) & set(places.link.parents)
    return shared | {parent for parent in parents if not os.path.lexists(parent)}


def _generated_workers(places: Places) -> list[Path]:
    """The agents that `harness work` defined for a model. They are in no manifest."""
    sign = b"description: Use when `harness work` names this worker."
    found = sorted((places.config / "agents").glob("harness-worker-*.md"))
    return [path for path in found if path.is_file() and not path.is_symlink() and sign in path.read_bytes()]


def _strippers(places: Places, manifest: Manifest) -> dict[Path, Callable[[str], str]]:
    """For each file that we share with the user, the function that takes our part out of its text."""

    def strip_settings(text: str) -> str:
        value = settings.parse(text, places.settings)
        settings.set_hooks(value, {})
        settings.set_rules(value, [], manifest.rules)
        sandbox.set_paths(value, {}, manifest.sandbox)
        settings.prune(value, manifest.sections)
        return json_edits.update(text, value)

    return {places.settings: strip_settings, places.instructions: lambda text: block.remove(text, places.instructions)}


def _without_the_users(files: dict[str, bytes], places: Places, old: Manifest, plan: Plan) -> dict[str, bytes]:
    """Leave out every script, skill, role or agent whose name the user has taken."""
    ours = {contents.unit(name) for name in old.files}
    taken = set()
    for unit in sorted({contents.unit(name) for name in files}):
        path = places.config / unit
        if path.is_symlink() or (path.exists() and unit not in ours):
            if unit.startswith("harness/"):
                raise UserError(f"{path} was not put there by this installer. Move {places.mirror} away and try again.")
            taken.add(unit)
            plan.notes.append(f"{path} is yours, so it stays. Ours is at {places.mirror / unit}.")
    # The scripts in hooks/ call the launcher beside them, and it finds the kit through `..`.
    if contents.LAUNCHER in taken or (places.config / "hooks").is_symlink():
        taken |= {contents.unit(name) for name in files if name.startswith("hooks/")}
    return {name: data for name, data in files.items() if contents.unit(name) not in taken}


def _copy(places: Places, name: str, data: bytes, old: Manifest) -> list[Step]:
    path, mode = places.config / name, contents.mode(data)
    present = read_if_present(path)
    if present == data and (not mode & 0o100 or path.stat().st_mode & 0o100):
        return []
    edited = present is not None and present != data and digest(present) not in old.files.get(name, [])
    return [*([_save_edit(places, name)] if edited else []), steps.copy(path, data, mode)]


def _save_edit(places: Places, name: str) -> Step:
    """Not beside the file, where the backup would keep a skill's folder alive after an uninstall."""
    return steps.back_up(places.config / name, steps.backup_name(places.config / "harness-backups" / name))


def _remove(places: Places, names: list[str], manifest: Manifest, plan: Plan) -> list[Step]:
    work, folders = [], set()
    for name in names:
        path = places.config / name
        if path.is_symlink() or (places.config / contents.unit(name)).is_symlink():
            continue  # the user has put a link of their own in its place
        folders |= {places.config / parent for parent in list(Path(name).parents)[:-2]}
        present = read_if_present(path)
        if present is None:
            continue
        if digest(present) in manifest.files[name]:
            work.append(steps.remove(path))
        elif name.startswith("harness/"):
            work += [_save_edit(places, name), steps.remove(path)]
        else:
            plan.notes.append(f"You have changed {path}, so it stays.")
    return work + [steps.remove_if_empty(folder) for folder in sorted(folders, reverse=True)]


def _link(places: Places, plan: Plan) -> list[Step]:
    if places.linked or places.is_packages(places.link) or (places.is_codex and places.other.linked):
        return []
    if places.other.linked:  # with both clients, the command is that of Claude Code's copy
        return [steps.remove(places.link), steps.link(places.link, places.cli)]
    folder = steps.nearest_folder(places.link)
    if os.path.lexists(places.link):
        plan.notes.append(f"{places.link} is yours, so it stays. Ours is at {places.cli}.")
    elif folder.is_dir() and os.access(folder, os.W_OK):
        return [steps.link(places.link, places.cli)]
    else:
        plan.notes.append(f"{folder} cannot be written to, so there is no link to {places.cli}.")
    return []


def _sweep(places: Places, names: Iterable[str]) -> list[Step]:
    shared = {Path(os.path.realpath(path)).parent for path in (places.settings, places.instructions)}
    ours = {places.config / folder for folder in {os.path.dirname(name) for name in names}}
    return [steps.sweep(folder) for folder in {places.config, places.mirror, *shared, *ours}]


def _both(old: Manifest, new: Manifest) -> Manifest:
    """What is ours at any moment of the way from `old` to `new`."""
    files = {name: sorted({*old.files.get(name, []), *new.files.get(name, [])}) for name in {*old.files, *new.files}}
    paths = {key: sorted({*old.sandbox.get(key, []), *new.sandbox[key]}) for key in new.sandbox}
    rules, sections = sorted({*old.rules, *new.rules}), sorted({*old.sections, *new.sections})
    return replace(new, files=files, rules=rules, sandbox=paths, sections=sections)


def _record(places: Places, manifest: Manifest) -> Step:
    return steps.copy(places.manifest, manifest.encode(), 0o644)._replace(verb="")
