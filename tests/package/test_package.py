"""The package as a user gets it, in an empty home outside the checkout."""

import json
import shlex
import shutil
import subprocess
import sys
import zipfile

import pytest

from harness import __version__
from harness.corpus.sandbox import write_files
from harness.install import contents
from support import KIT
from support.box import Box

TOOLS = KIT / ".tools/venv-package/bin"
REMINDER = "Run `harness install`."
pytestmark = pytest.mark.skipif(not TOOLS.is_dir(), reason="run: bash tests/run.sh package")


def call(*argv, **options):
    done = subprocess.run([*map(str, argv)], capture_output=True, text=True, stdin=subprocess.DEVNULL, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def copy_source(folder):
    for name, data in contents.read(KIT).items():
        if name.startswith("harness/"):
            path = folder / name.partition("/")[2]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
    for name in "pyproject.toml", "README.md", ".gitignore":
        shutil.copy(KIT / name, folder)
    write_files(folder, {"tests/test_x.py": "", "harness/__pycache__/x.pyc": "", "notes.txt": ""})
    return folder


def build(source, target):
    call(TOOLS / "hatchling", "build", "-t", target, cwd=source)
    (built,) = (source / "dist").glob("*.whl" if target == "wheel" else "*.tar.gz")
    return built


def files_of(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return copy_source(tmp_path_factory.mktemp("source"))


@pytest.fixture(scope="module")
def wheel(source):
    return build(source, "wheel")


class User(Box):
    def sh(self, *argv, **env):
        path = f"{self.home}/.local/bin:{self.env['PATH']}:{TOOLS}"
        offline = {"UV_OFFLINE": "1", "UV_PYTHON": sys.executable, "PIP_NO_INDEX": "1", "HARNESS_WARM": "0"}
        return call(*argv, cwd=self.path("feature"), env={**self.env, **offline, "PATH": path, **env})

    def set_up(self):
        assert self.sh("harness", "--version").stdout == f"harness {__version__}\n"
        assert "export PATH" not in self.sh("harness", "install").stdout
        ((hook,),) = (
            group["hooks"]
            for group in json.loads((self.home / ".claude/settings.json").read_text())["hooks"]["PreToolUse"]
        )
        self.hook = shlex.join([hook["command"], *hook["args"]]) if "args" in hook else hook["command"]
        self.env["HARNESS_WARM"] = "0"
        self.assert_guarded()
        doctor = self.sh("harness", "doctor", "--json")
        assert json.loads(doctor.stdout)["ok"] and not doctor.stderr

    def assert_guarded(self):
        assert "guard-main" in self.bash("echo x > src/app.py", "main").message
        assert self.verdict("echo x > src/app.py", "main") == "deny"
        assert self.verdict("echo x > src/app.py", "feature") == "pass"


@pytest.fixture
def user():
    with User() as sandbox:
        yield sandbox


def test_the_wheel_is_the_kit_in_one_folder(source, wheel):
    files, info = files_of(wheel), f"claude_harness-{__version__}.dist-info/"
    kit = {f"claude_{name}": data for name, data in contents.read(source).items() if name.startswith("harness/")}
    assert {name: data for name, data in files.items() if not name.startswith(info)} == kit
    assert b"Requires-Dist" not in files[info + "METADATA"]


def test_the_sdist_builds_the_same_wheel(source, wheel, tmp_path):
    call("tar", "-xzf", build(source, "sdist"), "-C", tmp_path)
    assert files_of(build(tmp_path / f"claude_harness-{__version__}", "wheel")) == files_of(wheel)


def test_pipx_installs_the_wheel_and_the_hooks_outlive_it(user, wheel):
    user.sh("pipx", "install", wheel)
    link = user.home / ".local/bin/harness"
    target = link.resolve()
    user.set_up()
    user.sh("harness", "install", "--uninstall")
    assert link.resolve() == target and not (user.home / ".claude/harness").exists()
    user.sh("harness", "install")
    user.sh("pipx", "uninstall", "claude-harness")
    assert not target.exists()
    user.assert_guarded()
    user.sh(user.home / ".claude/harness/bin/harness", "install", "--uninstall")
    assert not (user.home / ".claude/harness").exists()


def test_uv_installs_a_git_url_and_an_upgrade_asks_for_an_install(user, tmp_path):
    source = copy_source(tmp_path)
    (backend,) = TOOLS.parent.glob("lib/*/site-packages")

    def release(name, change):
        (source / name).write_text(change((source / name).read_text()))
        user.sh("sh", "-c", 'cd "$0" && git init -q && git add -A && git commit -qm release', source)
        install = "uv", "tool", "install", "--reinstall", "--no-build-isolation", f"git+{source.as_uri()}"
        user.sh(*install, PYTHONPATH=str(backend), UV_OFFLINE="0", UV_NO_INDEX="1")

    release("README.md", str)
    user.set_up()
    for name, change in (
        ("global/CLAUDE.md", lambda text: text + "One more rule.\n"),
        ("harness/__init__.py", lambda text: text.replace(__version__, "99.0.0")),
    ):
        release(name, change)
        assert REMINDER in user.sh("harness", "rules").stderr
        assert not user.sh("harness", "install").stderr
        assert not user.sh("harness", "rules").stderr
    assert user.sh("harness", "--version").stdout == "harness 99.0.0\n"
    user.sh("uv", "tool", "uninstall", "claude-harness")
    user.assert_guarded()
