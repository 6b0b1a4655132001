"""Layers, trust, and what each key does."""

import json
import subprocess
import sys

import pytest

from harness.base import disk
from harness.config import pages, schema
from harness.guard import with_rules
from harness.workspace import Workspace
from support import KIT

LOOSE = '[rules]\nguard-main = "pass"\n'
RULE = '[[custom_rules]]\nid = "mine"\nmessage = "Not here."\n'


def workspace(box, at="feature"):
    return with_rules(Workspace(str(box.path(at)), box.env))


def test_defaults(box):
    found = workspace(box).config()
    assert (found.flag("hooks.warm"), found.flag("hooks.permission_request")) == (True, False)
    assert (found.text("plan.scope"), found.strings("guard.wrappers")) == ("all", [])
    assert not any(key.default for key in schema.KEYS.values() if isinstance(key.default, list))


def test_later_layers_win_and_lists_add_up(fresh, mine, theirs):
    mine('logging.level = "error"\nguard.secret_paths = ["a"]')
    theirs('logging.level = "warn"\nguard.secret_paths = ["b"]')
    shared = 'model = "x"\n[mcp_servers.a]\nb = 1\n[[hooks.PreToolUse]]\nmatcher = "x"\n[logging]\nlevel = "info"'
    fresh.write("feature", {".codex/config.toml": shared, ".claude/settings.json": '{"hooks": {"enable": false}}'})
    found = workspace(fresh).config()
    assert found.values == {"logging.level": "info", "guard.secret_paths": ["a", "b"]}
    assert found.problems == found.ignored == []


@pytest.mark.parametrize(("backend", "wins"), [("auto", "1"), ("claude", "1"), ("codex", "0")])
def test_the_backends_file_wins(fresh, theirs, backend, wins):
    theirs(f'harness.backend = "{backend}"')
    for number, client in enumerate(("codex", "claude")):
        fresh.write("feature", {f".{client}/config.toml": f'harness.version = "0.{number}"'})
    assert workspace(fresh).config().text("harness.version") == f"0.{wins}"


def test_a_table_in_the_clients_settings_comes_last(fresh, theirs, monkeypatch):
    monkeypatch.setitem(schema.KEYS, "modelSelection.rounds", schema.Key(1, ""))
    theirs("modelSelection.rounds = 2")
    fresh.write("feature", {".claude/settings.json": json.dumps({"modelSelection": {"rounds": 3}})})
    assert workspace(fresh).config().number("modelSelection.rounds") == 3


@pytest.mark.parametrize(
    "setting",
    [
        "hooks.enable = false",
        "hooks.pre_tool_use = false",
        "hooks.post_tool_use = false",
        'rules.guard-main = "ask"',
        'rules.unjudged = "ask"',  # the default, but softer than the user's
        'guard.regenerable_paths = ["data"]',
        'guard.wrappers = ["rm"]',
        'logging.file = "x.log"',
        'logging.level = "error"',
        'plan.scope = "adopted"',
        'harness.project_root = ".."',
    ],
)
def test_loosening_needs_trust(fresh, cli, mine, theirs, setting):
    mine('rules.unjudged = "deny"')
    before = workspace(fresh).config().values
    theirs(setting)
    found = workspace(fresh).config()
    assert found.values == before
    assert found.ignored == [f"~/code/feature/harness.toml, line 1: {setting.split()[0]}: needs `harness trust`"]
    cli("trust")
    assert workspace(fresh).config().values != before


def test_no_repository_approves_prompts(fresh, cli, mine, theirs):
    theirs("hooks.permission_request = true")
    assert "Still ignored" in cli("trust").stdout
    assert not workspace(fresh).config().flag("hooks.permission_request")
    mine("hooks.permission_request = true")
    assert workspace(fresh).config().flag("hooks.permission_request")


def test_trust_is_for_one_content_in_one_repository(fresh, cli, theirs, monkeypatch):
    monkeypatch.setattr(disk, "TICK_NS", 0)  # so that every answer is cached
    for at in ("main", "detached", "worktree"):
        theirs(LOOSE, at)
    assert fresh.bash("touch a", "main").verdict == "deny"
    cli("trust", at="worktree")
    assert fresh.verdict("touch a", "main") == "pass"
    assert fresh.bash("touch ../detached/a", "main").verdict == "deny"
    theirs(LOOSE + "# edited", "main")
    assert fresh.bash("touch a", "main").verdict == "deny"
    cli("trust", at="main")
    assert fresh.verdict("touch a", "main") == "pass"
    cli("trust", "--revoke", at="main")
    assert fresh.bash("touch a", "main").verdict == "deny"


def test_the_user_hears_once_of_ignored_settings_and_the_agent_never(fresh, theirs):
    theirs(LOOSE, "main")
    assert "trust" not in fresh.bash("touch a", "main").message
    assert "line 2: rules.guard-main: needs `harness trust`" in fresh.bash("ls", "main").warning
    assert fresh.bash("ls", "main").warning == ""
    assert fresh.bash("ls", "main", session_id="other").warning


def test_a_broken_file_loosens_nothing_and_keeps_its_protection(fresh, mine):
    mine(LOOSE + '[guard]\nprotected_branches = ["feature/*"]\nwrapers = []')
    assert [fresh.bash("touch a", at).verdict for at in ("main", "feature")] == ["deny", "deny"]
    assert "config.toml, line 5: guard.wrapers: unknown key; did you mean guard.wrappers?" in fresh.bash("ls").warning


def test_an_unknown_rule_keeps_the_whole_file_from_loosening(fresh, cli, mine):
    mine('hooks.enable = false\n[rules]\nforce-puhs = "deny"')
    error = "config.toml, line 3: rules.force-puhs: unknown key; did you mean rules.force-push?"
    assert fresh.bash("touch a", "main").verdict == "deny"
    assert error in fresh.bash("ls").warning
    assert error in cli("rules").stderr
    assert error in cli("validate", "config", "--all", code=1).stdout


def test_a_workspace_that_knows_no_rules_loosens_nothing_and_spoils_no_cache(fresh, mine, monkeypatch):
    monkeypatch.setattr(disk, "TICK_NS", 0)
    mine("hooks.post_tool_use = false\n" + LOOSE)
    found = Workspace(str(fresh.path("main")), fresh.env).config()
    assert found.values == {} and "rules.guard-main: unknown key" in found.problems[0]
    assert fresh.verdict("touch a", "main") == "pass"


def test_a_rule_is_set_by_its_name_as_by_its_id(fresh, cli, mine, theirs):
    push = "git push --force origin HEAD"
    mine('rules.Force-Push = "pass"')
    assert fresh.verdict(push) == "pass"
    theirs('rules.R06 = "ask"')
    assert fresh.verdict(push) == "ask"
    mine('rules.R06 = "deny"')
    theirs('rules.force-push = "ask"')
    found = workspace(fresh).config()
    assert found.values == {"rules.R06": "deny"}
    assert found.ignored == ["~/code/feature/harness.toml, line 1: rules.force-push: needs `harness trust`"]


def test_files_as_people_save_them(fresh, mine):
    mine("")
    (fresh.home / ".harness/config.toml").write_bytes('\r\n[Rules]\r\nGuard-Main = "Ask"\r\n'.encode("utf-8-sig"))
    assert fresh.verdict("touch a", "main") == "ask"


def test_another_encoding_is_named_as_the_cause(fresh, mine):
    mine("")
    (fresh.home / ".harness/config.toml").write_text("[rules]", "utf-16")
    assert "config.toml, line 1: this is not UTF-8 text; save the file as UTF-8" in fresh.bash("ls").warning


@pytest.mark.parametrize("key", ["enable", "pre_tool_use"])
def test_hooks_off_and_explain_agrees(fresh, cli, mine, key):
    mine(f"hooks.{key} = false")
    assert fresh.verdict("touch a", "main") == cli("explain", "touch a", "--json", at="main").data["verdict"] == "pass"


def test_a_stricter_verdict_needs_no_trust(fresh, theirs):
    theirs('rules.unjudged = "deny"')
    assert fresh.judge("PowerShell", {"command": "ls"}).verdict == "deny"


def test_protected_branches_follow_the_target(fresh, theirs):
    theirs('guard.protected_branches = ["feature/l*"]')
    assert [fresh.verdict(f"touch {{{at}}}/a", "norepo") for at in ("feature", "dirty")] == ["deny", "pass"]


def test_a_protected_bases_plans_are_not_the_branchs(fresh, theirs):
    fresh.run("git switch -qc topic", "feature")
    theirs('guard.protected_branches = ["feature/*"]')
    assert "[require-plan]" in fresh.bash("touch src/a").message


def test_code_folders(fresh, theirs):
    theirs('plan.code_folders = ["./lib/"]', "unplanned")
    assert [fresh.verdict(f"touch {name}", "unplanned") for name in ("lib/a", "library/a")] == ["deny", "pass"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"CLAUDE.md": "We do not use OpenSpec and superpowers.\n"}, "pass"),
        ({"CLAUDE.md": "# Shop\r\n## OpenSpec and superpowers\r\n"}, "deny"),
        ({"harness.toml": ""}, "deny"),
        ({".claude/code-paths": ""}, "deny"),
    ],
)
def test_plans_only_where_adopted(fresh, mine, files, expected):
    mine('plan.scope = "adopted"')
    fresh.write("unplanned", files)
    assert fresh.verdict("touch src/a", "unplanned") == expected


@pytest.mark.parametrize(("given", "project"), [("..", "home/code"), ("~", "feature"), ("/", "feature")])
def test_project_root(fresh, mine, given, project):
    mine(f'harness.project_root = "{given}"')
    assert workspace(fresh, "feature/src").project == str(fresh.path(project))


@pytest.mark.parametrize(
    ("keys", "stops", "passes"),
    [
        (
            'program = "acme"\nargs = ["seed", "ENV=prod*"]',
            ["acme ENV=production seed", "sh -c 'env A=1 ./bin/acme seed ENV=prod'"],
            ["acme seed ENV=dev", "echo acme seed ENV=prod"],
        ),
        ('program = "acme*"\nargs = ["-f", "--to"]', ["acmectl -uf --to=a"], ["acme -refresh --to a", "acme -f --top"]),
        ('path = "*.lock"', ["touch docs/a.lock", "cp README.md a.lock"], ["cat a.lock", "touch ../dirty/a.lock"]),
        ('path = "docs/**/*.md"', ["touch docs/a.md", "touch docs/a/b.md", "mv docs b"], ["touch a.md docs/a.txt"]),
        ('path = "./docs/"', ["cd docs; echo x >> guide.md"], ["touch docs2 tests/docs"]),
        ('path = "~/notes/*.txt"', ["touch ../../notes/a.txt"], ["touch a.txt"]),
    ],
)
def test_custom_rules(fresh, theirs, keys, stops, passes):
    theirs(f'{RULE}verdict = "deny"\n{keys}')
    for command in stops:
        assert "BLOCKED [mine]" in fresh.bash(command).message, command
    assert {fresh.verdict(command) for command in passes} == {"pass"}


def test_a_custom_rule_holds_from_another_session_and_none_replaces_it(fresh, mine, theirs):
    theirs(RULE + 'path = "docs"')
    assert "Why: Not here." in fresh.judge("Write", {"file_path": "{feature}/docs/a"}, "norepo").message
    mine(RULE + 'program = "acme"')
    theirs(RULE + 'program = "acme"\nverdict = "pass"')
    assert fresh.verdict("acme") == "ask"


def test_a_cached_config_needs_no_parser(fresh, theirs):
    theirs(RULE + 'program = "acme"')
    code = (
        "import sys; sys.path[0] = sys.argv[1];"
        "from harness.base import disk; disk.TICK_NS = 0;"
        "from harness.hooks import dispatch as events;"
        "print(events.handle('pre-tool', sys.argv[2].encode(), events.environment()).out, *sys.modules)"
    )
    argv = [sys.executable, "-S", "-c", code, KIT, json.dumps({"tool_name": "Bash", "tool_input": {"command": "ls"}})]
    heavy = {"harness.formats.toml", "harness.config.schema"}
    runs = [subprocess.check_output(argv, cwd=fresh.path("feature"), env=fresh.env, text=True) for _ in range(2)]
    assert [bool(heavy & set(run.split())) for run in runs] == [True, False]
    for path in (fresh.home / ".harness/cache/config").iterdir():
        path.write_bytes(path.read_bytes()[:40])
    assert fresh.verdict("acme") == "ask"


def test_init_writes_a_valid_file_once(fresh, cli):
    path = fresh.path("feature/harness.toml")
    cli("init", at="feature/src")
    assert workspace(fresh).config().values == {}
    path.write_text(path.read_text().partition("\n\n")[2].replace("\n# ", "\n"))
    assert "already exists" in cli("init").stdout
    assert cli("validate", "config", "--json").data[0]["errors"] == []
    assert workspace(fresh).config().strings("guard.protected_branches") == ["release/*"]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("[hooks]\n\nenabled = true", "line 3: hooks.enabled: unknown key; did you mean hooks.enable?"),
        ("[hoks]\nenable = true", "line 1: hoks: unknown name; did you mean hooks?"),
        ('[guard]\nscope = "all"', "did you mean plan.scope?"),
        ('hooks.enable = "no"', "hooks.enable: must be true or false"),
        ('plan.code_folders = "lib"', 'must be a list of texts, such as ["lib"]'),
        ('plan.code_folders = [""]', "must not have a blank text"),
        ('rules.guard-man = "ask"', "did you mean rules.guard-main?"),
        ('rules.guard-main = "off"', 'must be one of pass, ask, deny, not "off"'),
        ('harness.version = "99"', "needs release 99"),
        ("\n[hooks\n", "line 2: not valid TOML"),
        ("hooks = 1", "must be a table"),
        ("[custom_rules]", "double brackets"),
        (RULE, "custom_rules[0]: a rule needs either a path"),
        (RULE.replace("mine", "guard-main") + 'path = "a"', "line 2: custom_rules[0].id: guard-main is taken"),
        (RULE + 'program = "a"\nstops = ["a", "b"]', "line 5: custom_rules[0].stops[1]: the rule mine does not match"),
        (RULE + 'path = "a"\npasses = ["touch a"]', "the rule mine matches `touch a`"),
    ],
)
def test_validate_names_file_key_and_cause(fresh, cli, theirs, text, error):
    theirs(text)
    output = cli("validate", "config", code=1).stdout
    assert output.startswith("~/code/feature/harness.toml") and error in output
    assert not fresh.path("feature/a").exists()


def test_validate_one_file_or_all(cli, mine, theirs):
    mine("[hoks]")
    theirs("")
    cli("validate", "config")
    assert [report["valid"] for report in cli("validate", "config", "--all", "--json", code=1).data] == [False, True]
    assert "does not exist" in cli("validate", "config", "gone.toml", code=1).stderr
    assert "cannot be read" in cli("validate", "config", "src", code=1).stdout


def test_the_reference_page_is_current():
    assert (KIT / "docs/reference/config.md").read_text() == pages.reference(), (
        "python3 -m harness.config.pages > docs/reference/config.md"
    )
