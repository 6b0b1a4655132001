import os
import re

import pytest

from support import KIT
from support.box import Box
from support.gitea import OWNER, PROGRAMS, serve, wait_for


@pytest.fixture(scope="session")
def gitea():
    if not (PROGRAMS / "gitea").exists():
        pytest.skip("gitea is not installed: run `bash tests/run.sh forge`")
    with serve() as server:
        yield server


@pytest.fixture(scope="session")
def desk(gitea):
    """A sandbox with the kit installed, and with tea and git logged in to the server."""
    with Box() as box:
        programs = box.home / ".local/bin"
        programs.mkdir(parents=True)
        for name in ("tea", "gh"):  # not the whole folder, which has a git of its own
            (programs / name).symlink_to(PROGRAMS / name)
        box.env["PATH"] = os.pathsep.join([str(programs), str(KIT / ".tools/node_modules/.bin"), box.env["PATH"]])
        box.env.update(OPENSPEC_TELEMETRY="0", CI="1", GH_NO_UPDATE_NOTIFIER="1", DO_NOT_TRACK="1")
        box.write("home", {".git-credentials": gitea.url.replace("//", f"//{OWNER}:{gitea.token}@") + "\n"})
        box.run(f"git config --global credential.helper store; tea logins add -n local -u {gitea.url} -t {gitea.token}")
        box.install()
        yield box


@pytest.fixture
def project(desk, gitea, request):
    """A small project on main, pushed to a repository of its own on the server."""
    root = desk.home / "code" / "-".join(re.findall(r"\w+", request.node.name))
    remote = gitea.api("/user/repos", {"name": root.name, "private": True, "default_branch": "main"})["clone_url"]
    desk.write(
        root, {"src/shop.py": "PRICES = [3, 4]\n", "Makefile": "test:\n\tpython3 -B -m unittest discover tests\n"}
    )
    desk.run(f"git init -q; git add -A; git commit -qm start; git remote add origin {remote}", root)
    desk.run("git push -qu origin main", root)
    wait_for(lambda: not gitea.api(f"/repos/{OWNER}/{root.name}")["empty"], "the first push")
    return root
