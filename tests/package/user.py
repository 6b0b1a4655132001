"""One who has pipx and uv, no package index, and a copy of the source."""

import json
import shutil
import subprocess
import sys

from harness import __version__
from harness.setup.corpus.sandbox import write_files
from harness.setup.install import contents
from support import KIT
from support.box import Box

TOOLS = KIT / ".tools/venv-package/bin"
WHEELS = TOOLS.parent / "wheels"
NO_INDEX = {
    "PIP_NO_INDEX": "1",
    "PIP_FIND_LINKS": str(WHEELS),
    "UV_FIND_LINKS": str(WHEELS),
    "UV_PYTHON": sys.executable,
}


def call(*argv, **options):
    done = subprocess.run([*map(str, argv)], capture_output=True, text=True, stdin=subprocess.DEVNULL, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def copy_source(folder):
    for name, data in contents.of_kit(KIT).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    for name in "pyproject.toml", "README.md", ".gitignore":
        shutil.copy(KIT / name, folder)
    write_files(folder, {"tests/test_x.py": "", "harness/__pycache__/x.pyc": "", "notes.txt": ""})
    return folder


class User(Box):
    def sh(self, *argv, at="feature"):
        self.write("home", {".config/uv/uv.toml": "no-index = true\n"})
        path = f"{self.home}/.local/bin:{self.env['PATH']}:{TOOLS}"
        return call(*argv, cwd=self.path(at), env={**self.env, **NO_INDEX, "PATH": path, "HARNESS_WARM": "0"})

    def set_up(self):
        assert self.sh("harness", "--version").stdout == f"harness {__version__}\n"
        assert "export PATH" not in self.sh("harness", "install").stdout
        self.assert_guarded()
        doctor = self.sh("harness", "doctor", "--json")
        assert json.loads(doctor.stdout)["ok"] and not doctor.stderr

    def assert_guarded(self):
        self.env["HARNESS_WARM"] = "0"
        settings = (self.home / ".claude/settings.json").read_text()
        ((hook,),) = (group["hooks"] for group in json.loads(settings)["hooks"]["PreToolUse"])
        self.hook = hook["command"]
        assert "guard-main" in self.bash("echo x > src/app.py", "main").message
        assert self.verdict("echo x > src/app.py", "main") == "deny"
        assert self.verdict("echo x > src/app.py", "feature") == "pass"
