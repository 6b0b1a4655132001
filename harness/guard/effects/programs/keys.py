"""`openssl` and `ssh-keygen`: the files that they write, and the keys that they would show."""

from __future__ import annotations

from harness.guard.effects.options import Options
from harness.guard.effects.programs import program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

SHOW_THEIR_INPUT = ("rsa", "ec", "dsa", "pkey", "pkcs8", "pkcs12", "base64", "enc")
PUBLIC_ONLY = "-pubout -pubin -nokeys -RSAPublicKey_out"


@program("openssl")
def openssl(call: Invocation) -> None:
    options = Options(call.args[1:], "-in -out -keyout -connect", clusters=False)
    subcommand = (call.args or [""])[0]
    if subcommand == "s_client":
        from harness.guard.effects.programs.sockets import converse

        converse(call, options.value("-connect") or (options.operands or [""])[-1], call.stdin)
    elif _decodes_base64(subcommand, options):
        from harness.guard.effects.programs.encoders import decode

        decode(call, call.read(options.value("-in", "-")), "base64")
    elif _shows_its_input(subcommand, options):
        call.passes_on(call.read(options.value("-in", "-")))
    for name in options.values("-keyout"):
        call.write(name)
    call.save_output(options.values("-out"))


def _decodes_base64(subcommand: str, options: Options) -> bool:
    return options.has("-d") and (subcommand == "base64" or (subcommand == "enc" and options.has("-a -base64")))


def _shows_its_input(subcommand: str, options: Options) -> bool:
    if subcommand not in SHOW_THEIR_INPUT or options.has(PUBLIC_ONLY):
        return False
    return options.has("-text") or not options.has("-noout")


@program("ssh-keygen")
def ssh_keygen(call: Invocation) -> None:
    """Record the files that `-f` names. Without it, ssh-keygen asks where to save, and replaces no key unasked."""
    options = Options(call.args, "-a -b -C -D -E -F -f -I -J -j -K -M -m -N -n -O -P -R -r -s -t -V -w -Y -Z -z")
    name = options.value("-f")
    if not name or options.has("-l -y -F -e -i -B -L -Q -r -Y -s -D"):
        return
    if options.has("-R -H -p -c"):
        call.write(name, "edit")
    else:
        call.write(name)
        call.write(name + ".pub")
