"""Docker, Podman and their kin. Containers and images are made again at will; volumes are not."""

from __future__ import annotations

from harness.base import disk
from harness.base.quickjson import table
from harness.guard.effects.model import EVERYTHING, UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.programs.network import copy_here, is_local, names_a_host
from harness.guard.effects.programs.table import consult, naming, prints, tool
from harness.guard.effects.script_walk import start_of
from harness.guard.effects.stages import TEST, is_scratch, is_test, note_made
from harness.guard.effects.values import loaded, stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.programs.table import Meaning, Table

GLOBAL = "-H -c -l -n --host --context --config --log-level --tlscacert --tlscert --tlskey --connection --namespace"
COMPOSE = "-f -p --file --project-name --project-directory --profile --env-file --ansi --progress --parallel"
VALUED = "-t -o --time --timeout --signal --filter --format --rmi --output --platform --tag --builder"
COMPOSE_FILES = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml")
SWITCHES = "-D -r --tls --tlsverify --remote --compatibility --all-resources --dry-run"
RELEASE_TAGS = ("latest", "stable", "prod", "production", "release")


def listing(call: Invocation, options: Options, rest: list[str]) -> None:
    call.output = stream(load=lambda: EVERYTHING)


def if_all(what: str) -> Meaning:
    def meaning(call: Invocation, options: Options, rest: list[str]) -> None:
        call.opaque()
        if options.has("-a --all") or any(EVERYTHING in loaded(name) for name in rest):
            call.act("container", what)

    return meaning


def unless_scratch(kind: str, what: str) -> Meaning:
    """The meaning of a command that deletes the volumes or containers that it names."""

    def meaning(call: Invocation, options: Options, rest: list[str]) -> None:
        if not rest or not all(is_scratch(call, kind, name) for name in rest):
            call.act("container", naming(what, rest))

    return meaning


def create_volume(call: Invocation, options: Options, rest: list[str]) -> None:
    note_made(call, "volume", options.value("--name") or "".join(rest[-1:]))


def push(call: Invocation, options: Options, rest: list[str]) -> None:
    """Record the push of a release. The tag of a branch or commit, or a registry on this machine, is routine."""
    call.opaque()
    for image in options.values("-t --tag") or rest[-1:]:
        tag = image.rpartition("/")[2].partition(":")[2] or "latest"
        is_version = "." in tag and tag.lstrip("v").replace(".", "").isdigit()
        is_remote = "/" in image and not is_local(image) and not image.endswith(UNKNOWN)
        if is_remote and (is_version or tag in RELEASE_TAGS):
            call.act("publish", f"publish the image {image}")
            return


def copy(call: Invocation, options: Options, rest: list[str]) -> None:
    if len(rest) == 2 and names_a_host(rest[0]):
        copy_here(call, rest[0].partition(":")[2], rest[1])
    else:
        call.opaque()


def save(call: Invocation, options: Options, rest: list[str]) -> None:
    call.write(options.value("-o --output"))


def inspect(call: Invocation, options: Options, rest: list[str]) -> None:
    call.output = stream([call.source("environment", "")])


def prints_config(call: Invocation, options: Options, rest: list[str]) -> None:
    """The meaning of `compose config`, which prints the file with its variables and each `env_file` filled in."""
    files = [name for name in call.args if name.endswith((".yml", ".yaml"))] or [call.nearest(*COMPOSE_FILES)]
    text = "".join([loaded(call.read(name)) for name in files if name])
    if _fills_in_secrets(options, text):
        call.passes_on(call.read(disk.parent(call.path(files[0])) + "/.env"))
    call.save_output(options.values("-o --output"))


def _fills_in_secrets(options: Options, compose_file: str) -> bool:
    from harness.workspace.secrets import is_secret_name

    if options.has("--environment") or ("env_file:" in compose_file and not options.has("--no-env-resolution")):
        return True
    variables = [piece.lstrip("{").partition("}")[0].split()[:1] for piece in compose_file.split("$")[1:]]
    return any(is_secret_name(name.partition(":")[0]) for names in variables for name in names)


ENGINE: Table = {
    "inspect": inspect,
    "volume create": create_volume,
    "volume rm|remove": unless_scratch("volume", "delete the data in the volume {}"),
    "volume prune": ("container", "delete every unused volume with its data"),
    "system prune --volumes": ("container", "delete every stopped container, unused image and unused volume"),
    "system prune": ("container", "delete every stopped container, unused network and dangling image"),
    "system reset": ("container", "delete every container, image and volume"),
    "builder|buildx prune": ("container", "delete the build cache"),
    "image prune": ("container", "delete unused images"),
    "network prune": ("container", "delete every unused network"),
    "prune": ("container", "delete every stopped container"),
    "pod prune": ("container", "delete every stopped pod"),
    "machine rm|reset": ("container", "delete the virtual machine with its containers and volumes"),
    "ps|ls|list|images -q|--quiet !-f|--filter|-l|--latest|-n|--last": listing,
    "image ls|list -q|--quiet !-f|--filter": listing,
    "rm|remove -v|--volumes": unless_scratch("container", "delete the volumes of {}"),
    "rm|remove": if_all("remove every container on this machine"),
    "stop|kill": if_all("stop every container on this machine"),
    "rmi -f|--force": ("container", "delete the image {} even if containers use it"),
    "rmi": if_all("delete every image on this machine"),
    "push": push,
    "build|buildx --push": lambda call, options, rest: push(call, options, []),
    "cp": copy,
    "save|export -o|--output": save,
    "stack deploy|up": ("deploy", "deploy the stack {}"),
    "stack|service|node|secret|config rm|remove|down": ("deploy", "remove {} from the swarm"),
    "service update|scale|rollback": ("deploy", "change the running service {}"),
    "swarm join-token|unlock-key": prints("the swarm's key"),
    "swarm leave": ("deploy", "take this node out of its swarm"),
}
SCRATCH_PROJECT: Table = {
    "config !-q|--quiet|--services|--volumes|--images|--profiles|--networks|--models|--hash|--variables"
    "|--no-interpolate": prints_config,
    "down --rmi=all": ("container", "delete every image that the project uses"),
    "cp": copy,
}

PROJECT: Table = {
    "down|rm -v|--volumes|--volume": ("container", "delete the project's volumes with their data"),
    **SCRATCH_PROJECT,
}


@program("docker podman nerdctl finch")
def docker(call: Invocation) -> None:
    options = Options(call.args, GLOBAL, ordered=True).up_to_command(_is_subcommand, SWITCHES)
    words = options.operands
    if words[:1] == ["compose"]:
        call.name += " compose"
        _compose(call, words[1:])
        return
    if words[:2] in (["image", "rm"], ["image", "remove"]):
        words = ["rmi", *words[2:]]
    elif words[:1] == ["container"] or words[:2] in (["image", "push"], ["image", "save"], ["image", "build"]):
        words = words[1:]
    if _names_an_image(words):
        words = [*words, "--filter=reference"]  # the images of one name are not all of them
    _subcommand(call, options, words, ENGINE)


def _names_an_image(words: list[str]) -> bool:
    """Whether a name follows `images` or `image VERB`."""
    if words[:1] not in (["images"], ["image"]):
        return False
    return len(Options(words, VALUED).operands) > (2 if words[0] == "image" else 1)


@program("docker-compose podman-compose")
def compose(call: Invocation) -> None:
    _compose(call, call.args)


def _compose(call: Invocation, args: list[str]) -> None:
    options = Options(args, f"{COMPOSE} -H --host --context", ordered=True).up_to_command(_is_subcommand, SWITCHES)
    project = _own_project(call, options)
    if options.operands[:1] == ["up"]:
        note_made(call, "project", project)
    _subcommand(call, options, options.operands, SCRATCH_PROJECT if is_scratch(call, "project", project) else PROJECT)


def _own_project(call: Invocation, options: Options) -> str:
    """The project's name, if it is given one. Else it shares the folder's name, and volumes, with everyday work."""
    name = options.value("-p --project-name") or call.variable("COMPOSE_PROJECT_NAME")
    if name:
        return "" if name == disk.name(call.path(".")) and not is_test(name) else name
    return _test_project_of_files(call, options)


def _test_project_of_files(call: Invocation, options: Options) -> str:
    """The name that the given compose files lead to, if it is that of a test project."""
    files = options.values("-f --file")
    if not files:
        return ""
    from harness.guard.effects.languages.tasks import lenient, strings

    names = [name for file in files for name in strings(table(lenient.yaml(start_of(call, file))).get("name"))]
    name = "".join(names[-1:])
    if not name:  # Compose then names it for the folder of the first file
        name = disk.name(call.path(options.value("--project-directory") or disk.parent(call.path(files[0]))))
        return name if name.lower() in TEST else ""
    return name if is_test(name) else ""


def _is_subcommand(word: str) -> bool:
    described = [name for shape in (*ENGINE, *PROJECT) for name in shape.split()[0].split("|")]
    return word in ("compose", "container", "run", "create", "exec", "up", *described)


def _subcommand(call: Invocation, leading: Options, words: list[str], table: Table) -> None:
    if leading.has("--help --dry-run"):
        return
    if words[:1] in (["run"], ["create"], ["exec"]):
        from harness.guard.effects.programs.container_runs import start

        start(call, words[0], words[1:], in_project=table is not ENGINE, in_scratch=table is SCRATCH_PROJECT)
    elif not consult(call, table, Options(words, VALUED), "--dry-run"):
        call.opaque()


tool(
    __name__,
    "colima limactl orb orbctl",
    {
        "delete|remove|rm|reset|factory-reset": ("container", "delete the virtual machine {} with all its data"),
        "prune": ("container", "delete the cached downloads"),
        "kubernetes delete|reset": ("container", "delete the local cluster"),
    },
    "-p --profile",
    "-h",
)
tool(
    __name__,
    "ddev lando",
    {"delete images": None, "delete|destroy": ("container", "delete the project's database {}")},
    harmless="-h",
)
