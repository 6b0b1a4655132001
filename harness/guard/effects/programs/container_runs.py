"""`run` and `exec` of a container engine: what the container is given, and what its command does with that."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import UNKNOWN, Action, Read
from harness.guard.effects.options import Options
from harness.guard.effects.values import sources_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.model import Effect

# Nearly every long option takes a value, so it is the others that are listed.
SWITCHES = (
    "--rm --detach --interactive --tty --no-tty --no-TTY --privileged --init --read-only --publish-all --quiet --help"
    " --no-healthcheck --oom-kill-disable --sig-proxy --disable-content-trust --use-api-socket --no-deps --build"
    " --service-ports --use-aliases --remove-orphans --quiet-pull --quiet-build --dry-run --replace --rmi --latest"
    " --no-hosts --env-host --http-proxy --tls-verify --rootfs --"
).split()
SHORT = "-a -c -e -h -l -m -p -u -v -w"
# Images whose entry point is the program that they are named for.
ENTRY_POINTS = {
    "aws-cli": "aws",
    "opentofu": "tofu",
    **{name: name for name in "terraform kubectl helm rclone mc flyway liquibase migrate dbmate".split()},
}
# Actions that reach past the container. The others change only its own system.
OUTWARD = ("database", "deploy", "hosted", "publish", "backup", "container")


def start(call: Invocation, verb: str, args: list[str], in_project: bool) -> None:
    """`in_project` is for Compose, where the service may have volumes that the command line does not show."""
    call.opaque()
    valued = " ".join([SHORT, *[arg for arg in args if _takes_value(arg)]])
    options = Options(args, valued, ordered=True)
    if options.has("--help --dry-run") or not options.operands:
        return
    call.by = f"{call.name} {verb}"
    name, *argv = options.operands
    mounts = _mounts(call, options)
    _judge_access(call, options, mounts)
    entry_point = options.value("--entrypoint") or ENTRY_POINTS.get(disk.name(name).partition(":")[0], "")
    if verb != "exec" and entry_point:
        argv = [entry_point, *argv]
    if verb == "create" or not argv:
        return
    pairs = [each.partition("=") for each in options.values("-e --env")]
    env = {key: value if equals else call.variable(key) for key, equals, value in pairs}
    if options.has("-w --workdir"):
        argv = ["env", "-C", options.value("-w --workdir"), *argv]
    host, effects = f"the container {name}", call.shell.effects
    first = len(effects)
    call.run(argv[1:] if argv[0] == "--" else argv, env, host)
    inner, throwaway = effects[first:], verb == "run" and not in_project and not options.has("--volumes-from")
    del effects[first:]
    for effect in [*inner, *sources_of(call.output)]:
        if isinstance(effect, Read) and effect.origin == "file" and effect.site.host == host:
            outside = _outside(mounts, effect.subject)
            if outside.startswith("/"):
                effect.subject, effect.site = outside, call.site
    for effect in inner:
        if effect.site.host != host or _outlives(call, effect, mounts, throwaway):
            effects.append(effect)


def _takes_value(option: str) -> bool:
    return option.startswith("--") and option not in SWITCHES and "=" not in option and len(option.split()) == 1


def _mounts(call: Invocation, options: Options) -> dict[str, tuple[str, bool]]:
    """By the path inside: the local path or the volume's name, and whether it can be written."""
    given = [[*each.split(":"), "", ""][:3] for each in options.values("-v --volume")]
    for mount in options.values("--mount"):
        fields = {key: value for key, _, value in [field.partition("=") for field in mount.split(",")]}
        source = fields.get("source") or fields.get("src", "")
        target = fields.get("target") or fields.get("destination") or fields.get("dst", "")
        given.append([source, target, "ro" if fields.get("readonly", fields.get("ro")) in ("", "true", "1") else ""])
    return {
        disk.normal(target): (call.path(source) if source[0] in "./" else source, "ro" not in mode.split(","))
        for source, target, mode in given
        if source and target.startswith("/")
    }


def _judge_access(call: Invocation, options: Options, mounts: dict[str, tuple[str, bool]]) -> None:
    sources = [source for source, _ in mounts.values()]
    capabilities = [each.upper().replace("CAP_", "") for each in options.values("--cap-add")]
    if options.value("--privileged", "false") != "false" or "ALL" in capabilities:
        call.act("container", "give a container full control of this machine")
    elif "/" in sources:
        call.act("container", "give a container this machine's whole disk")
    elif any(source.endswith(("/docker.sock", "/podman.sock", "/containerd.sock")) for source in sources):
        call.act("container", "give a container the engine's socket, and so control of this machine")


def _mount_of(mounts: dict[str, tuple[str, bool]], path: str) -> str:
    return max([target for target in mounts if disk.within(path, target)], key=len, default="")


def _outside(mounts: dict[str, tuple[str, bool]], path: str) -> str:
    """The local path, or the place in a volume, that a path inside stands for; empty if it is the container's own."""
    target = _mount_of(mounts, path)
    return mounts[target][0] + path[len(target) :] if target else ""


def _outlives(call: Invocation, effect: Effect, mounts: dict[str, tuple[str, bool]], throwaway: bool) -> bool:
    """Whether an effect inside the container matters as it stands. A delete in a mount is retold as what it is."""
    if not isinstance(effect, Action):
        return not (throwaway and isinstance(effect, Read) and not mounts and effect.origin in ("file", "download"))
    if effect.kind != "remote-delete":
        return effect.kind in OUTWARD or not throwaway
    path = effect.what
    whole = [target for target in mounts if disk.below(target, path.rstrip("*").rstrip("/") or "/")]
    for inside in [path, *whole]:
        target = _mount_of(mounts, inside)
        if target and mounts[target][1]:
            _delete(call, _outside(mounts, inside))
    return not throwaway and not _mount_of(mounts, path)


def _delete(call: Invocation, path: str) -> None:
    from harness.guard.effects.globs import expand_glob

    if path.startswith(("/", UNKNOWN)):
        for each in expand_glob(call.files, call.site, path, path):
            call.delete(each, recursive=True)
    else:
        call.act("container", f"delete files in the volume {path.partition('/')[0]}")
