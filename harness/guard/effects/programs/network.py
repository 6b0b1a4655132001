"""What every family that reaches another machine shares: addresses, requests, uploads and downloads."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import UNKNOWN, Run
from harness.guard.effects.values import loaded, sources_of, stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

LOCAL_HOSTS = ("", "localhost", "::1", "0.0.0.0", "host.docker.internal")
PICKS_A_VALUE = ("grep", "egrep", "rg", "sed", "awk", "jq", "yq", "cut")


def host_of(address: str) -> str:
    """The host in a URL or in `user@host:port`."""
    authority = address.split("://", 1)[-1].partition("/")[0].partition("?")[0].rpartition("@")[2].lower()
    if authority.startswith("["):
        return authority[1:].partition("]")[0]
    return authority if authority == "::1" else authority.partition(":")[0]


def is_local(address: str) -> bool:
    host = host_of(address)
    loopback = host.startswith("127.") and host.replace(".", "").isdecimal()
    return loopback or host in LOCAL_HOSTS or host.endswith((".localhost", ".test"))


def names_a_host(path: str) -> bool:
    """Whether it is `host:path`, as scp and rsync take it. After a slash, a colon is part of a file's name."""
    return ":" in path.partition("/")[0]


def request(call: Invocation, method: str, url: str, body: str = UNKNOWN) -> None:
    """Judge one HTTP request, from any client. A host that cannot be worked out is not taken for a remote one.

    Each field of the `body` starts a line.
    """
    if is_local(url) or host_of(url).startswith(UNKNOWN):
        return
    address = url.partition("?")[0]
    if ("/repos/" in address or "/repository/" in address) and (method or body):
        from harness.guard.effects.programs.forge_branches import judge_request

        judge_request(call, method.upper(), url, body)
    if method.upper() == "DELETE":
        call.act("hosted", f"send DELETE to {address}")
    elif "graphql" in address:
        _judge_mutation(call, address, loaded(body))


def _judge_mutation(call: Invocation, address: str, body: str) -> None:
    field = body.partition("mutation")[2].partition("{")[2].partition("(")[0]
    name = field.rpartition(":")[2].replace("\\n", "").strip()
    if name == "createCommitOnBranch":
        from harness.guard.effects.programs.forge_branches import judge_commit_mutation

        judge_commit_mutation(call, body)
    elif name.isidentifier() and any(verb in name.lower() for verb in ("delete", "destroy", "archiverepository")):
        call.act("hosted", f"call {name} at {address}")


def download(call: Invocation, *addresses: str) -> str:
    """What these servers answer."""
    return stream([call.source("download", address) for address in addresses if not is_local(address)])


def copy_here(call: Invocation, source: str, target: str, tree: bool = False) -> None:
    """Copy from another machine, a bucket or a container, to this disk or with `-` to the output."""
    if target != "-" and (tree or source.endswith(("*", "/", "/."))):
        call.write(target, "touch", tree=True)
        return
    if target.endswith("/") or call.kind(target) == disk.FOLDER:
        target = f"{target.rstrip('/')}/{disk.name(source.partition(':')[2] or source)}"
    call.output = stream([call.source("download", source)])
    call.save_output([target])


def send_embedded(call: Invocation, *texts: str) -> None:
    """Upload the whole files that substitution put in these. One value, such as a key among parameters, is use."""
    for text in texts:
        whole = [
            source
            for source in sources_of(text)
            if source.origin in ("file", "revision", "environment")
            or (source.origin == "credential" and not text.strip(UNKNOWN + "\n"))
        ]
        call.send(stream([source for source in whole if not _picks_a_value(call, source.by.partition(" ")[0])]))


def _picks_a_value(call: Invocation, reader: str) -> bool:
    """Whether the program that read a file, or the one right after it, keeps only a part: `cat .env | grep KEY`."""
    programs = (effect.program for effect in reversed(call.shell.effects) if isinstance(effect, Run))
    follower = next(programs, "")
    for program in programs:
        if program == reader:
            return reader in PICKS_A_VALUE or follower in PICKS_A_VALUE
        follower = program
    return False
