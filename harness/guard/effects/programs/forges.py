"""What the command lines of GitHub, GitLab and Gitea do, beyond reading."""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.programs.network import download, request, send_embedded
from harness.guard.effects.programs.table import consult, prints, prints_named
from harness.guard.effects.values import joined, sources_of, spaced

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.programs.table import Table

VALUED = (
    "-R --repo --hostname --title -b --body -F --body-file --notes --notes-file -B --base --head -H --header -X"
    " --method --field --raw-field --input -q --jq --template --json --visibility --branch --desc --description"
    " --org -e --env --app --label --assignee --reviewer --target --subject --dir -D -O --output --pattern --login"
    " --message --source --remote --filename --add"
)
FIELDS = "-f -F --field --raw-field"
EXPOSING_FIELDS = ("private", "visibility", "archived")
REPO, PULL = "repo|repos|project", "pr|mr|pull|pulls"
DELETE = "delete|remove|rm|del"


def judge(call: Invocation) -> None:
    # `-f` and `-t` are switches in some subcommands, such as `pr checkout -f` and `auth status -t`.
    switches = not {"checkout", "co", "auth", "gist", "sync"}.isdisjoint(call.args[:2])
    options = Options(call.args, VALUED if switches else VALUED + " -f -t")
    if options.operands and not consult(call, TABLE, options, "--dry-run"):
        call.opaque()


def _api(call: Invocation, options: Options, rest: list[str]) -> None:
    endpoint, method = (rest or [""])[0], options.value("-X --method").upper()
    server = options.value("--hostname", {"gh": "api.github.com", "glab": "gitlab.com"}.get(call.name, "gitea"))
    url = endpoint if "://" in endpoint else f"{server}/{endpoint.lstrip('/')}"
    fields = options.values(FIELDS)
    files = [call.read(name) for name in _body_files(options)]
    request(call, method, url, spaced([*fields, *files], "\n"))
    send_embedded(call, *fields)
    call.send(joined(files))
    if method == "PATCH":
        _patches(call, endpoint, fields)
    if "/contents/" in endpoint or endpoint.endswith("/raw"):
        call.output = download(call, url)


def _body_files(options: Options) -> list[str]:
    """The files that `api` sends: its `--input`, and each `-F name=@file`."""
    values = [field.partition("=")[2] for field in options.values("-F --field")]
    return options.values("--input") + [value[1:] for value in values if value.startswith("@")]


def _patches(call: Invocation, endpoint: str, fields: list[str]) -> None:
    for field in fields:
        name, _, value = field.partition("=")
        if name in EXPOSING_FIELDS or (name, value) == ("force", "true"):
            call.act("hosted", f"set {name}={value} on {endpoint}")


def _posts(call: Invocation, options: Options, rest: list[str]) -> None:
    texts = options.values("-b --body --notes --description --message")
    send_embedded(call, *texts)
    for text in filter(sources_of, texts):
        from harness.guard.effects.publishing import note_secrets

        note_secrets(call, text)
    _publish(call, options.values("-F --body-file --notes-file"))


def _publish(call: Invocation, names: list[str]) -> None:
    for name in names:
        from harness.guard.effects.publishing import publish

        publish(call, call.read(name))


def _uploads_assets(call: Invocation, options: Options, rest: list[str]) -> None:
    _posts(call, options, rest)
    _publish(call, [name.partition("#")[0] for name in rest[1:]])


def _uploads_files(call: Invocation, options: Options, rest: list[str]) -> None:
    _publish(call, rest or ["-"])


def _shows_download(call: Invocation, options: Options, rest: list[str]) -> None:
    call.output = download(call, " ".join([call.by, *rest]))


def _downloads(call: Invocation, options: Options, rest: list[str]) -> None:
    _shows_download(call, options, rest)
    call.save_output(options.values("-O --output"))
    if not options.value("-O --output"):
        call.opaque()


def _checks_out(call: Invocation, options: Options, rest: list[str]) -> None:
    branch = options.value("-b --branch", UNKNOWN)
    flags = ["--detach"] if options.has("--detach") else []
    if options.has("-f --force"):
        flags.append("--force")
    call.run(["git", "switch", *flags, branch])


def _clones(call: Invocation, options: Options, rest: list[str]) -> None:
    call.run(["git", "clone", *rest])


def _force_syncs(call: Invocation, options: Options, rest: list[str]) -> None:
    if rest:
        call.act("hosted", f"overwrite a branch of {rest[0]} with its parent's")
    else:
        call.opaque()


TABLE: Table = {
    "api": _api,
    f"{REPO} {DELETE}": ("hosted", "delete the repository {}"),
    f"{REPO} archive": ("hosted", "archive the repository {}"),
    f"{REPO} rename|transfer": ("hosted", "change the name or owner of the repository: {}"),
    f"{REPO} edit|update --visibility": ("hosted", "change who can see the repository {}"),
    f"{REPO} update --archive": ("hosted", "archive the repository {}"),
    f"{REPO} deploy-key {DELETE}": ("hosted", "delete the deploy key {}"),
    f"{REPO} sync --force": _force_syncs,
    f"{REPO} clone": _clones,
    "clone": _clones,
    f"{REPO} create|new --public --push|--source|-s": ("hosted", "publish this repository, with all its history"),
    f"{REPO} create|new|fork !--clone|-c": None,
    f"{PULL} merge --admin": ("hosted", "skip the required reviews and checks, and merge the pull request {}"),
    f"{PULL} checkout|co": _checks_out,
    "co": _checks_out,
    "issue develop --checkout|-c": _checks_out,
    f"release|releases {DELETE}": ("hosted", "delete the release {}"),
    "release delete-asset": ("hosted", "delete the release asset {}"),
    "release create|new|upload": _uploads_assets,
    "release download": _downloads,
    f"secret {DELETE}": ("hosted", "delete the secret {}"),
    f"variable {DELETE}": ("hosted", "delete the variable {}"),
    f"ssh-key|gpg-key|deploy-key {DELETE}": ("hosted", "delete the key {}"),
    f"issue|{PULL} {DELETE}": ("hosted", "delete, with all its comments, number {}"),
    f"run|ci|pipeline {DELETE}": ("hosted", "delete, with its logs, the run {}"),
    f"codespace|cs {DELETE}": ("hosted", "delete, with any unpushed work, the codespace {}"),
    f"gist|snippet|label|labels|milestone|milestones|schedule|org|organizations {DELETE}": ("hosted", "delete {}"),
    "token revoke|rotate": ("hosted", "revoke the token {}"),
    "gist|snippet create|new": _uploads_files,
    "gist edit -a|--add": lambda call, options, rest: _publish(call, options.values("--add") + rest[1:]),
    "gist view": _shows_download,
    "variable export": prints("the project's CI variables"),  # GitLab keeps its secrets among them
    "variable get": prints_named,
    "auth token": prints("the forge's access token"),
    "auth status -t|--show-token": prints("the forge's access token"),
    "auth git-credential get": prints("the forge's access token"),
    "config get token|oauth_token": prints("the forge's access token"),
    f"issue|issues|{PULL}|release create|new|comment|note|edit|update|review|merge|close": _posts,
    f"issue|issues|{PULL}|search|browse|status|auth|config|secret|variable|label|workflow|cache|project|org": None,
    "ruleset|alias|completion|version|ssh-key|gpg-key|gist|comment|login|logins|whoami": None,
    "* view|list|ls|rerun|cancel|watch|status|trace|lint|edit|unarchive|set-default": None,
}
