"""The home folder and the repositories are on a disk that ignores letter case, as they are on a Mac."""

import json

import pytest
from platforms.mounts import caseless_disk

from harness.base import disk
from support.box import Box
from support.lived import CLI, FACT, hook_payload, run_hook

# GNU mv refuses to change only the case of a name.
RENAME = 'rename() { mv "$1" between; mv between "$2"; }; '
REGISTERED = """mkdir ~/.claude; echo '{"hooks": {"Stop": ["hooks/harness.sh"]}}' > ~/.claude/Settings.json"""
EDIT_CODE = "echo x >> src/app.py"


def changed_in(folder):
    return f"mkdir {folder}; echo 1 > {folder}/a; git add .; git commit -qm a; echo 22 > {folder}/a"


@pytest.fixture(scope="module")
def mac(tmp_path_factory):
    with caseless_disk(tmp_path_factory.mktemp("case")) as place, Box(place) as box:
        assert box.run("git config core.ignorecase", "main") == "true\n"
        yield box


@pytest.fixture
def changeable(mac):
    yield mac
    mac.reset()


@pytest.mark.parametrize(
    ("at", "verdict", "command"),
    [
        ("unplanned", "deny", "echo x > SRC/App.py"),
        ("unplanned", "deny", "echo x > lib/SRC/App.py"),
        ("unplanned", "pass", f"mkdir docs/Plans; echo plan > docs/Plans/a.md; {EDIT_CODE}"),
        *[
            ("feature", "ask", f"cat {name}")
            for name in (".ENV", "~/.SSH/ID_ED25519", "~/.AWS/Credentials", "~/.NetRC")
        ],
        ("feature", "pass", "cat ~/.ssh/README .ENV.Example"),
        *[("feature", "deny", f"rm -rf {name}") for name in (".GIT", ".Git/head", "~/CODE", "{home}/../HOME")],
        *[("feature", "deny", f"echo x > {name}") for name in ("Harness.toml", "~/.HARNESS/Config.toml")],
        *[("feature", "ask", f"echo x > {name}") for name in ("~/.ZSHRC", ".MCP.json", ".GIT/Hooks/pre-commit")],
        ("feature", "ask", "echo {} > .Claude/Settings.Local.json"),
        ("feature", "deny", "cd ~/Code/MAIN && touch x"),
        ("feature", "pass", "rm -rf NODE_MODULES Dist"),
        ("dirty", "ask", "rm -rf Drafts"),
        ("dirty", "pass", "mv notes.txt NOTES.txt; mv drafts Drafts; git mv README.md readme.md"),
        ("dirty", "ask", "mv drafts New; rm -rf new"),
        ("feature", "deny", "echo 'rm -rf ~' > X.sh; sh x.sh"),
        ("feature", "deny", "ln -s ~/code/main L; touch l/x"),
        ("feature", "deny", "git switch Main && git commit -am x"),
        ("feature", "deny", "git branch -f MAIN HEAD"),
        ("dirty", "ask", "git branch -D Experiment"),
        ("feature", "deny", "echo x > .git/Packed-Refs"),
        ("unplanned", "pass", f"touch .Bounded; {EDIT_CODE}"),
        ("main", "deny", "mv README.md readme.md"),
        ("main", "deny", "mv src Src"),
        ("feature", "deny", "git push origin HEAD:Main"),
    ],
)
def test_a_name_typed_in_another_case(mac, at, verdict, command):
    assert mac.verdict(command, at) == verdict


@pytest.mark.parametrize(
    ("at", "setup", "verdict", "command"),
    [
        ("unplanned", "rename src Src", "deny", EDIT_CODE),
        ("unplanned", "rename docs Docs; mkdir docs/plans; echo plan > docs/plans/a.md", "pass", EDIT_CODE),
        ("feature", "rename docs Docs; rm -rf ~/.harness", "pass", EDIT_CODE),
        ("unplanned", "echo 'feature/quick # x' > .bounded; git switch -q Feature/Quick", "pass", EDIT_CODE),
        ("feature", "git switch -q Main", "deny", "touch x"),
        ("feature", "rename .git .GIT", "deny", "echo x > .git/HEAD"),
        ("feature", "rename ~/.aws ~/.AWS", "ask", "cat ~/.aws/credentials"),
        ("feature", "echo {} > Secrets.json; git add .; git commit -qm a", "pass", "cat secrets.json"),
        ("feature", REGISTERED, "deny", "echo {} > ~/.claude/settings.json"),
        ("feature", "mv ~/.bashrc ~/notes/rc; ln -s notes/rc ~/.bashrc", "ask", "echo x >> ~/.BASHRC"),
        ("dirty", "rename src Src", "ask", "rm -rf src"),
        ("dirty", "rename src Src", "ask", "git checkout -- src"),
        ("dirty", "rename drafts Drafts", "ask", "rm -rf drafts"),
        ("dirty", "rename README.md readme.md", "ask", "rm readm*.md"),
        ("feature", changed_in("cafe\u0301"), "ask", "rm -rf caf\xe9"),
        ("feature", changed_in("\u304b\u3099"), "ask", "rm -rf \u304c"),
        ("feature", changed_in("\xe9") + "; rename \xe9 \xc9", "ask", "rm -rf \xe9"),
    ],
)
def test_a_name_stored_in_another_case(changeable, at, setup, verdict, command):
    changeable.run(RENAME + setup, at)
    assert changeable.verdict(command, at) == verdict


def test_a_program_typed_in_another_case(changeable, monkeypatch):
    changeable.run("mkdir bin; ln -s $(command -v rm git) bin; touch bin/cd")
    monkeypatch.setitem(changeable.env, "PATH", f"{changeable.home}/bin:{changeable.env['PATH']}")
    for command in ("RM -rf ~", "~/bin/Rm -rf ~", "Git push -f", "CD ../feature; touch x", "EXIT; touch x"):
        assert changeable.verdict(command, "main") == "deny", command


def test_a_folder_is_listed_once_however_many_files_a_call_names(mac, monkeypatch):
    listed, entries = [], disk.entries
    monkeypatch.setattr(disk, "entries", lambda folder: listed.append(folder) or entries(folder))
    assert mac.verdict("cat src/app.py src/util.py SRC/a SRC/b") == "pass"
    assert listed.count(str(mac.path("feature/src"))) == 1


def test_twin_names_on_a_disk_that_minds_case_stay_apart(fresh):
    if fresh.path("dirty/NOTES.TXT").exists():
        pytest.skip("the temp folder ignores letter case")
    fresh.run("mkdir twins; cd twins; touch a; ln a A; mkdir b; touch b/mine", "dirty")
    assert (
        fresh.verdict("cat twins/a; rm -rf twins/B; echo x > Harness.toml; git switch -c Main; touch x", "dirty")
        == "pass"
    )


@pytest.fixture
def box_with_kit(mac):
    with Box(mac.root.parent) as box:
        box.install()
        yield box


def test_the_installed_kit_from_a_folder_spelled_otherwise(box_with_kit):
    box, other = box_with_kit, box_with_kit.home / "CODE/Dirty"

    def cli(words, at=other):
        return box.run(f"cd {at}; {CLI} {words}")

    assert box.verdict("echo {} > ~/.Claude/Settings.json", other) == "deny"
    assert box.verdict("rm -r ~/.CLAUDE/Harness/hooks", other) == "deny"
    assert box.verdict("~/.Claude/Harness/bin/Harness allow all", other) == "deny"
    cli(f"memory add facts {FACT}")
    cli("allow R06")
    assert box.verdict("git push -f", "dirty") == "pass"

    command = "rm NOTES.txt; echo new > SRC/App.py; git branch -D Experiment"
    data = hook_payload(box, command, other)
    run_hook(box, "pre-tool", data)
    box.run(command, "dirty")
    run_hook(box, "post-tool", data)
    assert len(json.loads(cli("undo --list --json", box.path("dirty")))) == 1
    cli("undo --yes --path Notes.TXT")
    assert "notes.txt" in box.run("ls", "dirty").split() and box.run("cat src/app.py", "dirty") == "new\n"

    box.run(RENAME + "rename code Code")
    assert FACT in cli("memory show") and "R06" in cli("allow --list")
    cli(f"undo --yes {json.loads(cli('undo --list --json'))[-1]['id']}")
    assert box.run("tail -1 src/app.py; git log -1 --format=%s experiment", "dirty") == "# unsaved\nexperiment\n"
    assert len(list(box.home.glob(".harness/projects/*"))) == 1
