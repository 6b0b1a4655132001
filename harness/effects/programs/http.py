"""HTTP clients: what they save, what they send, and that their output is a download."""

from __future__ import annotations

from harness import disk
from harness.effects.model import GAP
from harness.effects.options import Options
from harness.effects.programs import program
from harness.effects.values import stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.effects.invocation import Invocation

CURL_VALUED = (
    "-o -d -F -H -X -u -A -b -c -e -m -T -w -x -K -D -z -Q -r -E -C --output --output-dir --data --data-raw"
    " --data-binary --data-ascii --data-urlencode --json --form --header --request --user --user-agent --cookie"
    " --cookie-jar --max-time --connect-timeout --upload-file --write-out --proxy --config --dump-header --retry --url"
    " --cacert --cert --key --resolve --retry-delay --proto"
)
WGET_VALUED = (
    "-O -o -P -T -t -U -i -e --output-document --output-file --directory-prefix --header --timeout --tries"
    " --post-file --post-data --body-file --method --user --password"
)


def host_of(address: str) -> str:
    """The host in a URL or in `user@host:port`."""
    authority = address.split("://", 1)[-1].partition("/")[0].partition("?")[0].rpartition("@")[2].lower()
    return authority[1:].partition("]")[0] if authority.startswith("[") else authority.partition(":")[0]


def is_local(address: str) -> bool:
    host = host_of(address)
    loopback = host.startswith("127.") and host.replace(".", "").isdecimal()
    return loopback or host in ("", "localhost", "::1", "0.0.0.0") or host.endswith((".localhost", ".test"))


def request(call: Invocation, method: str, url: str) -> None:
    """One HTTP request, from any client. A host that cannot be worked out is not taken for a remote one."""
    if method.upper() == "DELETE" and not is_local(url) and not host_of(url).startswith(GAP):
        call.act("hosted", f"send DELETE to {url.partition('?')[0]}")


def _file_name(url: str) -> str:
    return disk.name(url.partition("?")[0].partition("://")[2].partition("/")[2]) or "index.html"


@program("curl")
def curl(call: Invocation) -> None:
    options = Options(call.args, CURL_VALUED)
    urls = options.operands + options.values("--url")
    call.output = stream([call.source("download", url) for url in urls])
    names = options.values("-o --output") + [_file_name(url) for url in urls if options.has("-O --remote-name")]
    for name in names:
        if name != "-":
            call.write(
                disk.join(options.value("--output-dir"), name) if options.has("--output-dir") else name,
                content=call.output,
            )
    for name in options.values("-c -D --cookie-jar --dump-header"):
        if name != "-":
            call.write(name)


@program("wget")
def wget(call: Invocation) -> None:
    options = Options(call.args, WGET_VALUED)
    call.output = stream([call.source("download", url) for url in options.operands])
    folder = options.value("-P --directory-prefix", ".")
    for name in options.values("-O --output-document"):
        if name != "-":
            call.write(name, content=call.output)
    for url in options.operands if not options.has("-O --output-document --spider") else ():
        call.write(f"{folder}/{_file_name(url)}", "append", call.output)  # an existing file is kept
