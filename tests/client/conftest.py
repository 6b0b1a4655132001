import shutil

import pytest

from harness.clients.claude.plugin_manifests import manifests
from harness.setup.install import contents
from support import KIT
from support.box import Box


@pytest.fixture
def home():
    """A sandbox with nothing installed, and a copy of the plugin at `root_of_plugin`."""
    with Box() as box:
        box.env["HARNESS_WARM"] = "0"
        box.root_of_plugin = root = box.home / "my plugins/harness"
        for name in (*contents.of_kit(KIT), *manifests()):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(KIT / name, root / name)
        yield box
