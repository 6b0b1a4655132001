"""Package registries: releasing, withdrawing and handing over packages, and the settings of their clients."""

from __future__ import annotations

from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.programs.apple_packages import changes_project
from harness.guard.effects.programs.table import consult, generates, naming, opaque, prints, tool
from harness.guard.effects.values import stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.programs.table import Meaning, Table

ADDRESS_OPTIONS = "--registry --repository-url --publish-url --index --host --source -Source"
DRY_RUNS = "-h --dry-run --dryRun --dry"
SECRET_SETTINGS = ("token", "password", "_auth", "oauth", "http-basic", "authident", "bearer")
# Settings that turn a check off with a false value, with any other value, and that replace the trusted certificates.
CHECKS = ("strict-ssl", "strictssl", "secure-http", "check-revoke", "ssl_verify", "ssl_verify_mode", ".cert")
EXEMPTIONS = ("trusted-host", "disable-tls", "unsafehttpwhitelist", "goinsecure")
CERTIFICATES = ("cafile", "cafilepath", "capath", "ssl_ca_cert", "global.cert")


def changes(what: str) -> Meaning:
    """The meaning of a command that changes a registry. One that runs on this machine is there to be tried out."""

    def meaning(call: Invocation, options: Options, rest: list[str]) -> None:
        from harness.guard.effects.programs.network import is_local

        address = options.value(ADDRESS_OPTIONS) or call.variable("npm_config_registry")
        if "://" not in address or not is_local(address):
            call.act("publish", naming(what, rest[:3] or ["this package"]))

    return meaning


def setting(call: Invocation, options: Options, rest: list[str]) -> None:
    """The meaning of `config KEY [VALUE]`, which sets it or shows it."""
    key, _, value = "=".join(rest[:2]).lower().partition("=")
    is_off = value in ("false", "0", "off")
    if not value and any(word in key for word in SECRET_SETTINGS):
        call.output = stream([call.source("credential", f"the {call.name} setting {rest[0]}")])
    elif value and (key.endswith(CHECKS) if is_off else key.endswith(EXEMPTIONS)):
        call.act("trust", f"turn off {call.name}'s TLS checks for good ({key})")
    elif value and key.endswith(CERTIFICATES):
        call.act("trust", f"change which certificates {call.name} trusts ({key})")


PUBLISH = changes("publish {} to a registry")
RELEASE = changes("publish a release")
WITHDRAW = changes("withdraw {} from its registry")
OWNERS = changes("change who may publish or install {}")
NPM: Table = {
    "publish": PUBLISH,
    "unpublish": WITHDRAW,
    "deprecate|undeprecate": changes("change the deprecation notice of {}"),
    "dist-tag|dist-tags|tag add|set|rm|remove|del": changes("change which version people install: {}"),
    "owner|author add|rm|remove": OWNERS,
    "access set|grant|revoke|public|restricted|2fa-required|2fa-not-required": OWNERS,
    "team|org add|set|rm|remove|destroy": OWNERS,
    "token revoke|delete|rm": ("hosted", "revoke the registry token {}"),
    "token create": prints("a new registry token"),
    "config|c set|get": setting,
    "set|get": setting,
}
# What each package manager does to a registry. Their handlers are elsewhere.
MANAGERS: dict[str, Table] = {
    "uv": {"publish": PUBLISH, "auth token": prints("a registry token")},
    "poetry": {"publish": PUBLISH, "config !--unset": setting},
    "pdm": {"publish": PUBLISH, "config !-d|--delete": setting},
    "hatch": {"publish": PUBLISH},
    "rye": {"publish": PUBLISH},
    "pixi": {"upload": PUBLISH},
    "cargo": {
        "publish !-n": PUBLISH,
        "yank": WITHDRAW,
        "owner -a|-r|--add|--remove": OWNERS,
        "release|smart-release -x|--execute": RELEASE,
        "workspaces|ws publish": PUBLISH,
    },
    "go": {"env -w": setting},
    "bundle": {"config set": setting, "config": setting},
    "composer": {"config !--unset": setting},
}
# Programs, their table, and the options that take a value.
TOOLS: dict[str, tuple[Table, str]] = {
    "pip": ({"config set|get": setting}, "--python --log --proxy"),
    "twine": ({"upload": PUBLISH}, "-r -u -p -c --repository --username --password --config-file"),
    "flit maturin jsr vsce ovsx": ({"publish|upload": PUBLISH, "unpublish": WITHDRAW}, "-f -p -r --pat --repository"),
    "gem": (
        {
            "push": PUBLISH,
            "yank": WITHDRAW,
            "owner -a|-r|--add|--remove": OWNERS,
            "cert -a|--add": ("trust", "trust a gem certificate"),
        },
        "-v -k --version --key --otp",
    ),
    "nuget choco": ({"push": PUBLISH, "delete": WITHDRAW}, "-Source -ApiKey"),
    "pod": (
        {
            "trunk|repo push": PUBLISH,
            "trunk delete|deprecate": WITHDRAW,
            "trunk add-owner|remove-owner": OWNERS,
            "update|init|deintegrate": changes_project,
        },
        "",
    ),
    "flutter": ({"pub publish !-n": PUBLISH, "pub add|remove|upgrade !-n": generates}, ""),
    "cabal stack luarocks anaconda": ({"upload": PUBLISH}, ""),
    "changeset": ({"publish": RELEASE, "version|add|init": generates}, ""),
    "fastlane": (
        {
            "deliver|supply init|download_*|generate_summary": opaque,
            "... release|deploy|deliver|supply|upload_to_app_store|upload_to_play_store": RELEASE,
        },
        "--env",
    ),
    "goreleaser": (
        {"release|publish|continue !--snapshot !--skip-publish !--skip=*publish*": RELEASE},
        "-f --config --skip",
    ),
    "semantic-release": (
        {
            "version --print|--print-tag|--print-last-released|--no-push": None,
            "changelog|generate-config": None,
            "": RELEASE,
        },
        "",
    ),
    "release-it np": ({"!--preview !--release-version !--changelog": RELEASE}, ""),
}
PREVIEWS = dict.fromkeys(("semantic-release", "release-it np"), "-d --noop --version -v")
for names, (table, valued) in TOOLS.items():
    tool(__name__, names, table, f"{valued} {ADDRESS_OPTIONS}", f"{DRY_RUNS} {PREVIEWS.get(names, '')}", clusters=False)


@program("mvn mvnw gradle gradlew sbt lein")
def build_tool(call: Invocation) -> None:
    """Judge each goal of a build, which may have any number of them."""
    valued = "-x -p -f -s -pl -P -b --exclude-task --project-dir --file --projects --tests"
    options = Options(call.args, valued, clusters=False)
    call.opaque()
    only_lists = options.operands[:1] in (["help"], ["tasks"])
    if only_lists or options.has(f"{DRY_RUNS} --help -m -DdryRun -Dmaven.deploy.skip"):
        return
    for goal in options.operands:
        if goal.rpartition(":")[2].startswith("uninstall"):
            from harness.guard.effects.programs.devices import gradle_uninstalls

            gradle_uninstalls(call, goal)
        elif _publishes(call.name, goal):
            call.act("publish", f"publish this package to a registry ({goal})")
        elif goal.lower().replace(":", "").endswith(("flywayclean", "liquibasedropall")):
            call.act("database", f"drop everything in the database ({goal})")
        elif goal.lower().replace(":", "").endswith(("spotlessapply", "ktlintformat", "versionsset")):
            call.enter(options.value("-p --project-dir", "."))
            generates(call, options, [])


def _publishes(tool_name: str, goal: str) -> bool:
    name = goal.rpartition(":")[2].lstrip("+")
    if name.startswith(("publish", "closeAndRelease", "uploadArchives")):
        return "Local" not in name
    return goal == "release:perform" or (name in ("deploy", "deploy-file") and "gradle" not in tool_name)


def uses_registry(call: Invocation, args: list[str], valued: str) -> None:
    """Judge what one of the MANAGERS does to a registry."""
    consult(call, MANAGERS.get(call.name, {}), Options(args, f"{valued} {ADDRESS_OPTIONS}"), DRY_RUNS)
