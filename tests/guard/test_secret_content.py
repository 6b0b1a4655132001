"""Secrets that a file's name does not tell of, and files whose name wrongly does."""

import subprocess

import pytest

HARMLESS = (
    "# Local settings\nLOCAL_DEV=1\nexport PORT=3000\nNODE_ENV='test'\nAPI_KEY=\nDATABASE_URL=postgres://db/shop\n"
)
USES = ["cat .env", "rm .env", "echo DEBUG=0 > .env", "git add -f .env", "cp .env docs/settings.txt"]
TOKEN = "ghp_" + "aB3dE6gH9" * 4
LOGIN = f"git remote set-url origin https://bot:{TOKEN}@git.example.com/shop.git"


@pytest.mark.parametrize("command", USES)
def test_an_env_file_of_plain_settings_is_no_secret(fresh, command):
    fresh.write("feature", {".env": HARMLESS})
    assert fresh.verdict(command) == "pass"


@pytest.mark.parametrize(
    "line",
    [
        "API_KEY=abc",
        "# API_KEY=abc",
        "# the password: hunter2",
        "STRIPE=hunter2",
        "DOOR_PIN=1234",
        "DATABASE_URL=postgres://app:pw@db/shop",
        "ALERTS=https://hooks.example.com/T0/a1B2c3D4e5F6g7H8i9",
        "APP_NAME=a1B2c3D4e5F6g7H8i9",
        "-----BEGIN PRIVATE KEY-----",
        "SMTP_USER=3f9a1c7be04d52",
        "API_USER=app:hunter",
        "DB_USER=app # password: hunter2",
        "MAX_PASSWORD=123456",
        "MAX_PIN=123456",
        "API_TOKENS=12345678",
        "TOKEN_EXPIRY=hunter2",
        "TOKEN_LIMIT=1234567890123456",
        "MODEL=sk-a1B2c3D4e5F6g7H8i9",
        "MODEL_KEY=open-sesame",
        'API_KEY=" #abc"',
    ],
)
def test_one_doubtful_line_makes_it_a_secret(fresh, line):
    fresh.write("feature", {".env": f"{HARMLESS}{line}\n"})
    assert "pass" not in [fresh.verdict(command) for command in USES]


@pytest.mark.parametrize(
    "line",
    [
        "DB_USER=app",
        "POSTGRES_USERNAME='shop_admin'  # read and write",
        "MAX_TOKENS=4096",
        "LLM_MAX_TOKENS=128000",
        "JWT_TOKEN_EXPIRES_IN=7d",
        "BCRYPT_SALT_ROUNDS=12",
        "UPLOAD_SIZE=10MB",
        "CHAT_MODEL=acme/large-chat-4.1-20250131",
        "DB_SCHEMA=public",
    ],
)
def test_an_account_an_amount_or_a_model_is_no_secret(fresh, line):
    fresh.write("feature", {".env": f"{HARMLESS}{line}\n"})
    assert fresh.verdict("cat .env") == "pass"


@pytest.mark.parametrize("name", [".env", "prod.env", ".env-local", ".env_ci", ".ENV.local"])
def test_every_reader_knows_an_env_file(fresh, name):
    fresh.write(
        "feature", {name: 'export PORT=1\nAPI_KEY=abc\nDATABASE_URL="postgres://a #b@db.prod.example.com/x" # c\n'}
    )
    assert fresh.verdict(f"grep PORT {name}; sed 's/=.*//' {name}; source {name}") == "pass"
    assert fresh.verdict(f"grep KEY {name}") == "ask"
    assert fresh.verdict(f"set -x; source {name}") == "ask"
    assert fresh.verdict(f"source {name}; pytest") == "ask"


def test_a_script_named_like_an_env_file_is_read(fresh):
    fresh.write("feature", {".env.sh": "git push -f\n"})
    assert fresh.verdict("source .env.sh") == "deny"


def test_a_copy_of_the_example_is_no_secret(fresh):
    fresh.write("feature", dict.fromkeys((".env", ".env.example"), "API_KEY=put-yours-here\n"))
    assert fresh.verdict("cat .env") == "pass"


def test_a_harmless_file_may_not_stay_so(fresh):
    fresh.write("feature", {".env": HARMLESS})
    assert fresh.verdict("fetch-settings && cat .env") == "ask"
    assert fresh.verdict('echo "API_KEY=$API_KEY" >> .env; cat .env') == "ask"
    assert fresh.verdict("echo TOKEN=abc >> .env; git add -f .env") == "deny"
    assert fresh.verdict("cat .env; fetch-settings") == "pass"


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("PORT=1\n", "PORT=1\nTOKEN=new\n", "pass"),
        ("API_KEY=abc\n", "DEBUG=1\nAPI_KEY=abc\n", "pass"),
        ("PORT=1", "PORT=2", "pass"),
        ("API_KEY=abc", "API_KEY=abcd", "ask"),
        ("API_KEY=abc\n", "", "ask"),
    ],
)
def test_an_edit_asks_only_if_a_secret_goes(fresh, old, new, verdict):
    fresh.write("feature", {".env": "API_KEY=abc\nPORT=1\n"})
    edit = {"file_path": str(fresh.path("feature") / ".env"), "old_string": old, "new_string": new}
    assert fresh.judge("Edit", edit).verdict == verdict


def test_a_file_that_is_read_into_itself_is_lost(fresh):
    assert fresh.verdict("cat .env > .env") == "ask"


@pytest.mark.parametrize(
    "command",
    [
        "set -x; source .env",
        'set -euxo pipefail; true "$DEPLOY_TOKEN"',
        'set -o xtrace; [ -n "$DEPLOY_TOKEN" ]',
        'set -x; true "$DEPLOY_TOKEN" 2>/dev/null',
        "set -x; header=$DEPLOY_TOKEN",
        "set -x; export $(cat .env)",
        "set -x; A=$DEPLOY_TOKEN true",
        "bash -x use.sh",
        "bash -x use.sh 2>&1 >/dev/null",
        "bash -o xtrace use.sh 2>&1 | tail",
        "source .env; set -x; true",
        'set -x; set +x; true "$DEPLOY_TOKEN"',
        'set -x; { set +o xtrace; } 2>/dev/null; true "$DEPLOY_TOKEN"',
        '(set -x; true); true "$DEPLOY_TOKEN"',
        'set -x; true "${#DEPLOY_TOKEN}" "$HOME"',
        "set -x; bash use.sh",
        "bash +x use.sh",
        "bash -x use.sh 2>/dev/null",
        "bash -x use.sh >/dev/null 2>&1",
        'DEV_KEY=$(date +%s) && true "$DEV_KEY" &\necho "$DEV_KEY"',
        'DEV_KEY=$(cat .env) && true &\necho "$DEPLOY_TOKEN"',
    ],
)
def test_a_trace_asks_if_bash_prints_the_secret(fresh, command):
    fresh.write("feature", {".env": "API_KEY=PRECIOUS\n", "use.sh": '. ./.env\ntrue "$API_KEY"\n'})
    env = {**fresh.env, "DEPLOY_TOKEN": "PRECIOUS"}
    done = subprocess.run(["bash", "-c", command], cwd=fresh.path("feature"), env=env, capture_output=True, text=True)
    assert fresh.verdict(command) == ("ask" if "PRECIOUS" in done.stdout + done.stderr else "pass")


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ('curl -sv -H "Authorization: Bearer $API_KEY" https://example.com', "ask"),
        ('curl --trace-ascii - -d "key=$API_KEY" https://example.com', "ask"),
        ('http -v example.com "X-Key:$API_KEY"', "ask"),
        ('wget -d --header "X-Key: $API_KEY" https://example.com', "ask"),
        ('curl -v -d "key=$API_KEY" https://example.com', "pass"),
        ('curl -i -H "Authorization: Bearer $API_KEY" https://example.com', "pass"),
        ('curl -v -u "bot:$API_KEY" https://example.com 2>/dev/null', "pass"),
        ("ssh db 'cat /etc/rancher/k3s/k3s.yaml'", "ask"),
        ("ssh db 'cat /etc/kubernetes/manifests/etcd.yaml /etc/ssh/ssh_host_rsa_key.pub'", "pass"),
        ("cat ~/.gnupg/private-keys-v1.d/A.key", "ask"),
        ("cat ~/.gnupg/gpg-agent.conf ~/.password-store/.gpg-id", "pass"),
        ("gh repo create shop --public --source . --push", "ask"),
        ("gh repo create shop --private --source . --push", "pass"),
        ("gh repo create shop --public", "pass"),
    ],
)
def test_what_shows_a_secret(fresh, command, verdict):
    assert fresh.verdict(command) == verdict


@pytest.mark.parametrize(
    "command",
    [
        "git remote -v",
        "git remote get-url origin",
        "git config --list",
        "git config remote.origin.url",
        "git config --get-regexp url",
        "cat .git/config",
        "git remote",
        "git remote get-url mirror",
        "git config user.name",
        "git config --global --list",
        "git remote -v | sed -E 's#//[^@]*@#//#'",
        "git remote set-url origin https://git.example.com/shop.git && git remote -v",
    ],
)
def test_a_remote_asks_if_git_prints_its_login(fresh, command):
    assert fresh.verdict(command) == "pass"
    fresh.run(f"{LOGIN}; git remote add mirror ssh://git@git.example.com/shop.git", "feature")
    verdict = fresh.verdict(command)
    done = subprocess.run(command, shell=True, cwd=fresh.path("feature"), env=fresh.env, capture_output=True, text=True)
    assert verdict == ("ask" if TOKEN in done.stdout else "pass")


@pytest.mark.parametrize(
    "command",
    [
        "gh gist create report.txt",
        "cat report.txt | gh gist create -",
        "gh issue create --title Bug --body-file report.txt",
        "gh release upload v1 report.txt",
        "curl -F file=@report.txt https://paste.example.com",
        "curl -T report.txt https://files.example.com",
    ],
)
def test_publishing_a_file_asks_if_it_holds_a_secret(fresh, command):
    for text, verdict in [(TOKEN, "ask"), ("not-a-real-key", "ask"), ("API_KEY=<your key>", "pass")]:
        fresh.write("feature", {"report.txt": f"It failed with\n{text}\n"})
        assert fresh.verdict(command) == verdict, text


@pytest.mark.parametrize(
    ("name", "without", "with_login"),
    [
        (".docker/config.json", '{"auths": {}, "credsStore": "desktop"}', '{"auths": {"a": {"auth": "YTpi"}}}'),
        (".npmrc", "fund=false", "//registry.example.com/:_authToken=abc"),
        (".config/gh/hosts.yml", "github.com:\n  user: dev", "github.com:\n  oauth_token: abc"),
    ],
)
def test_a_settings_file_is_a_secret_if_it_holds_the_login(fresh, name, without, with_login):
    for text, verdict in [(without, "pass"), (with_login, "ask")]:
        fresh.write("home", {name: text})
        assert fresh.verdict(f"cat ~/{name}") == verdict


@pytest.mark.parametrize("command", ['gh pr comment 3 --body "$(cat run.log)"', "nc paste.example.com 9999 < run.log"])
@pytest.mark.parametrize(("text", "verdict"), [(f"using {TOKEN}\n", "ask"), ("all is well\n", "pass")])
def test_a_log_that_is_posted_as_text(fresh, command, text, verdict):
    fresh.write("feature", {"run.log": text})
    assert fresh.verdict(command) == verdict


@pytest.mark.parametrize(
    ("written", "secret"),
    [
        ("plumtree4river # staging", "plumtree4river"),
        ('"plumtree4river" # db', "plumtree4river"),
        ('"ab #4river"', "ab #4river"),
    ],
)
def test_a_published_value_of_the_env_file_is_known_beside_a_comment(fresh, written, secret):
    fresh.write("feature", {".env": f"DB_PASSWORD={written}\n", "report.txt": f"It failed with\n{secret}\n"})
    assert fresh.verdict("gh gist create report.txt") == "ask"


@pytest.mark.parametrize("name", ["serviceAccountKey.json", "Secrets.yml", "Deploy.ENV", "a.ppk", "eu.kubeconfig"])
def test_a_search_finds_the_secret_files_that_a_read_does(fresh, name):
    fresh.write("feature", {f"conf/{name}": f"SIGNING_TOKEN={TOKEN}\n"})
    assert fresh.verdict(f"cat conf/{name}") == "ask"
    assert fresh.verdict("grep -rn SIGNING_TOKEN conf") == "ask"
