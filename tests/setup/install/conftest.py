"""A small kit and an empty home, for running the installer in this process. install.bats runs the real thing."""

import shutil
from pathlib import Path

import pytest

from harness import KIT
from harness.clients import default_client
from harness.clients.installing import Places
from harness.setup.install import plan
from harness.setup.install.places import installer_of


class Site:
    def __init__(self, root):
        self.kit, self.home = root / "kit", root / "my hôme's"
        self.config = self.home / ".claude"
        self.places = Places(installer_of(default_client()), self.kit, self.home, self.config)
        self.settings, self.instructions = self.places.settings, self.places.instructions
        self.home.mkdir()
        for name in ("bin", "hooks", "global"):
            shutil.copytree(Path(KIT, name), self.kit / name)
        for name in ("harness/__init__.py", "skills/demo/SKILL.md", "skills/demo/scripts/run.py", "agents/brief.md"):
            self.write(self.kit / name, b"# ours\n")

    @staticmethod
    def write(path, data):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)

    def install(self, **options):
        work = plan.install(self.places, **options)
        work.apply()
        return work

    def uninstall(self):
        work = plan.uninstall(self.places)
        work.apply()
        return work

    def files(self, backups=False):
        """Every file's content and every link's target, by its path in the home folder."""
        return {
            str(path.relative_to(self.home)): path.resolve() if path.is_symlink() else path.read_bytes()
            for path in self.home.rglob("*")
            if (path.is_symlink() or path.is_file()) and (backups or ".bak-" not in path.name)
        }


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path.resolve())
