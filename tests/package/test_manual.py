"""The manual's `pipx` and `uv` commands, in the order of their page."""

import pytest
from package.user import copy_source

from harness import __version__
from support.manual import claimed_by, filled

COMMANDS = claimed_by(__file__)


@pytest.fixture
def clone(user):
    folder = copy_source(user.home / "claude-harness")
    user.run("git init -q; git add -A; git commit -qm release", folder)
    return folder


def test_the_readme_installs_the_guard(user, clone):
    for command in COMMANDS:
        if command.page == "README.md":
            user.sh("bash", "-ec", command.text, at=clone)
    user.assert_guarded()


@pytest.mark.parametrize("tool", ["pipx", "uv"])
def test_the_install_page_installs_upgrades_and_removes_the_command(user, clone, tool):
    lines = [
        command.text
        for command in COMMANDS
        if command.page == "reference/install.md" and command.text.split()[0] == tool
    ]
    version = __version__
    for line in lines:
        if " upgrade " in line:
            version, source = "99.0.0", clone / "harness/__init__.py"
            source.write_text(source.read_text().replace(__version__, version))
            user.run("git commit -qam newer", clone)
        user.sh("bash", "-ec", filled(line, {"url": clone.as_uri()}), at=clone if " build" in line else "home")
        if " build" in line:
            assert list(clone.glob("dist/*.whl"))
        elif " uninstall " in line:
            assert not (user.home / ".local/bin/harness").exists()
        else:
            assert user.sh("harness", "--version").stdout == f"harness {version}\n"
    assert version != __version__
