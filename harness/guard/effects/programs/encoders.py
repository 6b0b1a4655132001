"""Base64 and its kin. What they decode is followed, since it may be piped to a shell."""

from __future__ import annotations

from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.values import Stream, loaded, stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation


@program("base64 gbase64 base32 gbase32 basenc")
def encoder(call: Invocation) -> None:
    options = Options(call.args, valued="-w -b -o --wrap --break --input --output")
    content = call.read(options.value("--input") or (options.operands or ["-"])[0])  # macOS's `-i FILE` too
    if options.has("-d -D --decode"):
        decode(call, content, _encoding(call.name, options))
    else:
        call.passes_on(content)
    call.save_output(options.values("-o --output"))


def _encoding(name: str, options: Options) -> str:
    if options.has("--base16"):
        return "hex"
    return "base32" if name.endswith("32") or options.has("--base32") else "base64"


def decode(call: Invocation, content: str, encoding: str) -> None:
    """Make the plain text the output, so that a shell that it is piped to is judged by what it would run."""
    from harness.guard.effects.languages.inline.decoding import decoded

    if isinstance(content, Stream):
        call.output = stream(content.sources, lambda: decoded(loaded(content), encoding))
    else:
        call.output = decoded(content, encoding)
