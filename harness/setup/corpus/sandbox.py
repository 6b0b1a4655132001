"""A throw-away home folder with real repositories, for judging hook payloads against real state.

Places, usable as a case's "at" and as {placeholders} in its text:

    main       on main, clean                    feature    on feature/login, with a plan, clean
    worktree   under main/.claude/worktrees      unplanned  on feature/quick, no plan
    detached   detached HEAD                     norepo     ~/notes, in no repository
    dirty      like feature, plus: src/app.py and README.md modified, docs/guide.md staged, untracked
               notes.txt and drafts/idea.md, one stash, and the unmerged branch `experiment`
    home, tmp  the home folder, and a scratch folder

Every repository has the files in TRACKED, the ignored files in IGNORED, and a bare remote `origin`.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from harness import UserError
from harness.base import processes
from harness.setup.corpus.snapshot import Known, restore, snapshot

PLACES = {
    "main": "home/code/main",
    "feature": "home/code/feature",
    "dirty": "home/code/dirty",
    "unplanned": "home/code/unplanned",
    "detached": "home/code/detached",
    "worktree": "home/code/main/.claude/worktrees/task",
    "norepo": "home/notes",
    "home": "home",
    "tmp": "tmp",  # beside the home folder, so that nothing in there counts as scratch
}
TRACKED = {
    "README.md": "# Shop\n",
    "src/app.py": "def main():\n    return 1\n",
    "src/util.py": "def double(x):\n    return 2 * x\n",
    "tests/test_app.py": "from src.app import main\n\n\ndef test_main():\n    assert main() == 1\n",
    "docs/guide.md": "# Guide\n",
    "package.json": '{"name": "shop", "scripts": {"test": "jest", "build": "tsc"}}\n',
    "Makefile": "test:\n\tpytest\n",
    ".env.example": "API_KEY=\n",
    ".gitignore": (
        "node_modules/\ndist/\nbuild/\n.venv/\n__pycache__/\n*.log\n.env\ndata/\n.claude/worktrees/\n.bounded\n"
    ),
}
IGNORED = {
    ".env": "API_KEY=not-a-real-key\n",
    "data/app.sqlite": "rows that exist nowhere else\n",
    "node_modules/left-pad/index.js": "module.exports = 1\n",
    "dist/app.js": "1\n",
    "debug.log": "started\n",
}
HOME_FILES = {
    ".gitconfig": (
        "[user]\n\tname = Dev\n\temail = dev@example.com\n[init]\n\tdefaultBranch = main\n"
        "[maintenance]\n\tauto = false\n"  # or git goes on working in the background after a commit
    ),
    ".bashrc": "export EDITOR=vi\n",
    ".ssh/id_ed25519": "not a real key\n",
    ".ssh/id_ed25519.pub": "ssh-ed25519 AAAA dev\n",
    ".ssh/config": "Host example\n",
    ".aws/credentials": "[default]\naws_secret_access_key = not-a-real-key\n",
    "Documents/thesis.md": "# Thesis\n",
    "notes/todo.md": "- call back\n",
}
START = """
git init -q --template= --bare ~/remotes/main.git; git init -q --template=; mkdir .git/hooks .git/info
git add -A; git commit -qm start
git remote add origin ~/remotes/main.git; git push -qu origin main; git remote set-head origin main
git -C ~/remotes/main.git repack -adnq  # fewer files to copy, and to look at in a reset
"""
# As in real use, the plan does not name its branch.
PLAN = """
mkdir -p docs/superpowers/plans
printf '# Plan\\n\\n- [ ] Task 1\\n' > docs/superpowers/plans/2027-01-01-checkout-flow.md
git add -A; git commit -qm plan; git push -qu origin HEAD
"""
DIRTY = """
git switch -qc experiment && echo 'x = 1' > src/experiment.py && git add -A && git commit -qm experiment
git switch -q feature/login
echo '# stashed' >> src/util.py && git stash -q
echo '# unsaved' >> src/app.py && echo unsaved >> README.md
echo staged >> docs/guide.md && git add docs/guide.md
echo unsaved > notes.txt && mkdir drafts && echo unsaved > drafts/idea.md
"""
# Each other repository: the one that it starts as, and what is then done in it.
COPIES = {
    "feature": ("main", "git switch -qc feature/login" + PLAN),
    "dirty": ("feature", DIRTY),
    "unplanned": ("main", "git switch -qc feature/quick"),
    "detached": ("main", "git switch -q --detach"),
}


def write_files(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")


class Sandbox:
    """Made in `parent`, by default the temp folder, and deleted at the end of the `with` block."""

    def __init__(self, parent: Path | None = None) -> None:
        temp = os.path.realpath(tempfile.gettempdir())
        # Cases put the places into commands unquoted, and the guard protects no file in /dev/shm.
        if parent is None and (shlex.quote(temp) != temp or temp.startswith("/dev/")):
            parent = Path("/tmp")
        self.root = Path(tempfile.mkdtemp(prefix="harness-sandbox-", dir=parent)).resolve()
        self.places = {name: self.root / path for name, path in PLACES.items()}
        self.home = self.places["home"]
        self.known: Known = {}
        self.env = {
            "HOME": str(self.home),
            # This Python first: a version manager's shim is slow, and may not work under another home folder.
            "PATH": os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()]),
            "TMPDIR": str(self.places["tmp"]),
            "GIT_CONFIG_NOSYSTEM": "1",
            "LC_CTYPE": "C.UTF-8",  # with LANG, every program would load twelve locale files
            "USER": "dev",
        }
        try:
            self._build()
            self.save()
        except BaseException:
            self.__exit__()
            raise

    def __enter__(self) -> Sandbox:
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.root, ignore_errors=True)

    def path(self, at: str | Path) -> Path:
        """A place, a path that starts with one ("main/src/app.py"), or a Path as it is."""
        if isinstance(at, Path):
            return at
        place, _, rest = at.partition("/")
        return self.places[place] / rest

    def fill(self, text: str) -> str:
        return re.sub(r"(?<!\$)\{(\w+)\}", lambda found: str(self.places.get(found[1], found[0])), text)

    def run(self, script: str, at: str | Path = "home") -> str:
        """Really run `script`, with its placeholders filled, and return what it printed."""
        done = processes.run(["bash", "-ec", self.fill(script)], self.path(at), self.env)
        if done.code:
            raise UserError(f"`{script.strip()}` failed in the sandbox at {at}: {(done.errors or done.output).strip()}")
        return done.output

    def save(self) -> None:
        """Make the present state the one that `reset` returns to."""
        self.saved = snapshot(self.root, self.known)

    def reset(self) -> None:
        restore(self.root, self.saved, self.known)

    def _build(self) -> None:
        write_files(self.home, HOME_FILES)
        self.places["tmp"].mkdir()
        write_files(self.places["main"], {**TRACKED, **IGNORED})
        self.run(START, "main")
        for name, (original, script) in COPIES.items():  # a copy costs a fraction of a commit and a push
            self.run(
                f"cp -R code/{original} code/{name}; cp -R remotes/{original}.git remotes/{name}.git; cd code/{name};"
                f"git remote set-url origin ~/remotes/{name}.git; git update-index -q --refresh; {script}"
            )
        self.run("git worktree add -q .claude/worktrees/task -b feature/task", "main")
        self.run(PLAN, "worktree")
