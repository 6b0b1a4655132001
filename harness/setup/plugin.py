"""The kit as a Claude Code plugin. `python3 -m harness.setup.plugin` writes its manifests.

The plugin's own folder is the client's, and is never written to. The hooks run a mirror of it in the plugin's data
folder, pinned and bundled like an install. The mirror's `pins` has two more lines: that folder, and its digest.
"""

from __future__ import annotations

import sys

from harness import KIT, UserError, __version__
from harness.base import disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from harness.clients import Event

NAME = "harness"  # the client refuses a name that starts with "claude-"
DESCRIPTION = "A guard, a memory and a process for coding agents"
LAUNCHER = '/bin/bash -p "${CLAUDE_PLUGIN_ROOT}/hooks/harness.sh" --plugin "${CLAUDE_PLUGIN_DATA}"'
NO_MIRROR = 3  # the exit code that hooks/plugin.bash knows


def origin(kit: str = KIT) -> str:
    """The plugin's folder, if `kit` is its mirror."""
    return "".join(disk.read_text(kit + "/pins").split("\n")[4:5])


def agent(name: str) -> str:
    """What the client calls one of our agents."""
    return f"{NAME}:{name}" if origin() else name


def tell_process(event: Event) -> None:
    """A plugin cannot add to CLAUDE.md, so the process rules come as context. A resumed session still has them."""
    if origin() and event.text("source") != "resume":
        event.tell(disk.read_text(KIT + "/global/CLAUDE.md").strip())


def digest(files: dict[str, bytes]) -> str:
    import hashlib

    parts = (b"%s\0%d\0%s" % (name.encode(), len(data), data) for name, data in sorted(files.items()))
    return hashlib.sha256(b"".join(parts)).hexdigest()


def refresh(data: str) -> None:
    """For the launcher: make the mirror in `data` match this plugin, or print the reply that says why not."""
    try:
        if not data.startswith("/"):
            raise UserError("the client gave it no data folder")
        mirror = data + "/kit"
        seen = disk.read_text(mirror + "/seen")
        if seen != _glance(mirror, seen.partition("\n")[0].split()):
            _mirror(mirror)
    except (OSError, UserError) as error:
        import json

        warning = f"harness: the plugin could not set itself up ({error}). Until it can, count on the guard alone."
        print(json.dumps({"systemMessage": warning}))
        sys.exit(NO_MIRROR)


def _glance(mirror: str, parts: list[str]) -> str:
    """File times and what the mirror needs to run. While this text holds, a session start reads no source."""
    from harness.base import bundle

    def times(path: str) -> list[object]:
        found = disk.status(path, follow=True)
        if found and disk.kind(path) == disk.FOLDER:
            return [times(f"{path}/{name}") for name in sorted(disk.entries(path)) if name != "__pycache__"]
        return [disk.name(path), found and (found.st_size, found.st_mtime_ns, found.st_ctime_ns)]

    python, _, tools = [*disk.read_text(mirror + "/pins").split("\n"), "", ""][:3]
    needed = python, tools + "/git", mirror + "/hooks/harness_hook.py", mirror + bundle.PATH[len(KIT) :]
    state = KIT, mirror, [disk.kind(path, follow=True) for path in needed], [times(f"{KIT}/{part}") for part in parts]
    return f"{' '.join(parts)}\n{sys.executable!a} {state!a}"


def _mirror(folder: str) -> None:
    from pathlib import Path

    from harness.base.atomic import write_atomic
    from harness.setup.install.contents import MIRRORED

    Path(folder, "seen").unlink(missing_ok=True)
    _copy(Path(folder))
    seen = _glance(folder, MIRRORED)
    if not _copy(Path(folder)):  # else the plugin changed meanwhile, and the next start looks again
        write_atomic(Path(folder, "seen"), seen.encode())


def _copy(mirror: Path) -> bool:
    """Whether the mirror was out of date."""
    import os
    from pathlib import Path

    from harness.base import bundle
    from harness.setup.install import contents, pins

    files = contents.of_kit(Path(KIT))
    pinned = pins.content(Path.home(), mirror) + os.fsencode(f"{os.path.realpath(KIT)}\n{digest(files)}\n")
    needed = mirror / contents.HOOK_ENTRY, mirror / os.path.relpath(bundle.PATH, KIT)

    def is_current() -> bool:
        return disk.read_bytes(f"{mirror}/pins") == pinned and all(path.is_file() for path in needed)

    if is_current():
        return False
    from harness.setup.install import steps

    mirror.mkdir(parents=True, exist_ok=True)
    with steps.lock(mirror):
        if is_current():  # another session was first
            return True
        present = contents.of_kit(mirror)
        work = [
            steps.copy(mirror / name, data, contents.mode(data))
            for name, data in files.items()
            if present.get(name) != data
        ]
        work += [steps.remove(mirror / name) for name in present if name not in files]
        # The pins come last, so that a run that was killed is made again.
        work += [steps.precompile(pins.python(), mirror / "harness"), steps.copy(mirror / "pins", pinned, 0o644)]
        steps.Plan(work).apply()
    return True


def manifests() -> dict[str, str]:
    """The text of each generated file."""
    import json

    hooks = disk.read_text(KIT + "/hooks/settings.hooks.json").replace("{launcher}", json.dumps(LAUNCHER)[1:-1])
    about, author = {"name": NAME, "description": DESCRIPTION}, {"name": "The claude-harness contributors"}
    values = {
        ".claude-plugin/plugin.json": {**about, "version": __version__, "author": author},
        ".claude-plugin/marketplace.json": {**about, "owner": author, "plugins": [{**about, "source": "./"}]},
        "hooks/hooks.json": json.loads(hooks),
    }
    return {name: json.dumps(value, indent=2) + "\n" for name, value in values.items()}


def _write_manifests() -> None:
    from pathlib import Path

    from harness.base.atomic import write_atomic

    for name, text in manifests().items():
        write_atomic(Path(KIT, name), text.encode(), 0o644)


if __name__ == "__main__":
    _write_manifests()
