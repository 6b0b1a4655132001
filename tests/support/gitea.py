"""A real Gitea on loopback, with one account. The programs are those that `bash tests/run.sh forge` installs."""

import contextlib
import json
import os
import pwd
import secrets
import socket
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

from support import KIT

PROGRAMS = KIT / ".tools/forge/bin"
OWNER = "dev"
START_SECONDS = 90
CONFIG = """\
RUN_USER = {user}
WORK_PATH = {root}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = {url}/
DOMAIN = 127.0.0.1
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[service]
DISABLE_REGISTRATION = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""


class Gitea:
    def __init__(self, root):
        self.root = root
        self.account = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")  # it refuses root
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        self.token = ""
        (root / "app.ini").write_text(CONFIG.format(user=self.account.pw_name, root=root, port=port, url=self.url))
        for path in (root, root / "app.ini"):
            os.chown(path, self.account.pw_uid, self.account.pw_gid)

    def start(self, *args, output=subprocess.PIPE):
        return subprocess.Popen(
            [PROGRAMS / "gitea", "--config", self.root / "app.ini", *args],
            cwd=self.root,
            env={"HOME": str(self.root), "USER": self.account.pw_name, "PATH": f"{PROGRAMS}:{os.defpath}"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            text=True,
            preexec_fn=None if os.getuid() else self._leave_root,
        )

    def command(self, *args):
        process = self.start(*args)
        output = process.communicate()[0]
        assert process.returncode == 0, output
        return output

    def api(self, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"{self.url}/api/v1{path}", data)
        request.add_header("Content-Type", "application/json")
        request.add_header("Authorization", f"token {self.token}")
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=30) as answer:
            return json.loads(answer.read() or "null")

    def squash(self, slug, number, **options):
        """The owner's merge button, which refuses until the check for conflicts is over."""
        path = f"/repos/{slug}/pulls/{number}/merge"
        wait_for(lambda: self.api(path, {"Do": "squash", **options}) is None, "the merge")

    def _leave_root(self):
        os.setgroups([])
        os.setgid(self.account.pw_gid)
        os.setuid(self.account.pw_uid)


def wait_for(question, what):
    """The first true answer. Gitea starts, and takes in a push, in the background."""
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            if answer := question():
                return answer
        time.sleep(0.2)
    raise AssertionError(f"gave up waiting for {what}")


@contextlib.contextmanager
def serve():
    with tempfile.TemporaryDirectory(prefix="harness-gitea-") as folder:
        gitea = Gitea(Path(folder).resolve())
        gitea.command("migrate")
        account = ["--username", OWNER, "--email", "dev@example.com", "--password", secrets.token_hex(12)]
        created = gitea.command("admin", "user", "create", *account, "--access-token", "--must-change-password=false")
        gitea.token = created.partition("successfully created... ")[2].split()[0]
        log = gitea.root / "web.log"
        with log.open("w") as output:
            server = gitea.start("web", output=output)
        try:
            wait_for(lambda: server.poll() is not None or gitea.api("/version"), "Gitea to start")
            assert server.poll() is None, log.read_text()
            yield gitea
        finally:
            server.kill()
            server.wait()
