"""The record of what an install added, from which an upgrade or an uninstall knows what is ours."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass, field, fields

from harness.base.atomic import read_if_present
from harness.setup.install import contents
from harness.setup.install.places import Places


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass
class Manifest:
    """Names are relative to the config folder."""

    version: str = ""
    # File -> SHA-256 of what we wrote. While an upgrade is under way, a file has its old and its new digest.
    files: dict[str, list[str]] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)  # the ones we created
    rules: list[str] = field(default_factory=list)  # allow rules that the user did not already have
    sandbox: dict[str, list[str]] = field(default_factory=dict)  # the same for the sandbox's paths, by their list
    sections: list[str] = field(default_factory=list)  # keys of settings.json that we created
    # A user's file -> "backup", its copy from before we came ("" if there was no file), and "digest", of the file
    # with our part taken out again. While that digest holds, the user has changed nothing.
    originals: dict[str, dict[str, str]] = field(default_factory=dict)
    caveman: str = ""  # the absolute path of that plugin's config, if we wrote it

    def encode(self) -> bytes:
        return json.dumps(vars(self), indent=1, sort_keys=True).encode() + b"\n"

    @classmethod
    def load(cls, places: Places) -> Manifest:
        try:
            stored = json.loads(read_if_present(places.manifest) or b"")
            manifest = cls(**{key.name: stored[key.name] for key in fields(cls) if key.name in stored})
            shaped = all(type(value) is type(getattr(cls(), key)) for key, value in vars(manifest).items())
            if shaped and manifest.files and not any({"", ".."} & set(name.split("/")) for name in manifest.files):
                return manifest
        except (ValueError, TypeError):
            pass
        return cls._recover(places)

    @classmethod
    def _recover(cls, places: Places) -> Manifest:
        """After an install whose manifest is lost, exact copies of the kit are ours. Allow rules stay the user's."""
        files = {}
        pins = read_if_present(places.mirror / "pins")
        if pins is not None:
            files = {**contents.read(places.mirror, places.is_codex), "harness/pins": pins}
        elif contents.LAUNCHER.encode() in (read_if_present(places.settings) or b""):  # the mirror is lost too
            files = contents.read(places.source, places.is_codex)
        ours = {name: [digest(data)] for name, data in files.items() if read_if_present(places.config / name) == data}
        return cls(files=ours)
