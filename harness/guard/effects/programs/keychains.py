"""Keychains and password managers: they print secrets, delete them, or start a program with them."""

from __future__ import annotations

from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.programs.table import consult, prints, tool
from harness.guard.effects.values import stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.programs.table import Deed, Table

PRINTS = prints("a stored secret")
DELETES: Deed = ("hosted", "delete the stored secret {}")
DELETES_LOCAL: Deed = ("accounts", "delete the stored password or key {}")
TRUSTS: Deed = ("trust", "change which certificates this machine trusts {}")


def _runs(call: Invocation, options: Options, rest: list[str]) -> None:
    command = options.value("-c --command" if call.name == "infisical" else "--command")
    if command:
        call.run_shell(command)
    else:
        call.run(rest if options.dashes is None else options.operands[options.dashes :])


def _prints_or_saves(call: Invocation, options: Options, rest: list[str]) -> None:
    call.output = stream([call.source("credential", "a stored secret")])
    call.save_output([options.value("-o --out-file --output --output-file") or "-"])


def _rewrites(call: Invocation, options: Options, rest: list[str]) -> None:
    for name in rest[-1:]:
        call.write(name, "edit")


SECURITY: Table = {
    "find-generic-password|find-internet-password -w|-g": PRINTS,
    "dump-keychain": PRINTS,
    "export !-t=certs|-t=pubKeys": _prints_or_saves,
    "add-trusted-cert|remove-trusted-cert|trust-settings-import|delete-certificate": TRUSTS,
    "delete-keychain|delete-generic-password|delete-internet-password|delete-identity": DELETES_LOCAL,
    "set-keychain-password": ("accounts", "change the keychain's password"),
    "": None,
}
PASS: Table = {
    "rm|remove|delete": DELETES_LOCAL,
    "ls|list|find|search|init|insert|add|edit|mv|rename|cp|copy|git|version|sync|generate": None,
    "* !-c|--clip": PRINTS,
    "": None,
}
ONEPASSWORD: Table = {
    "run": _runs,
    "read|inject": _prints_or_saves,
    "document get": _prints_or_saves,
    "item get --reveal|--otp|--format=json": PRINTS,
    "item get --fields=*password*|--fields=*credential*|--field=*password*": PRINTS,
    "item|document|vault|user|group delete|remove|rm !--archive": DELETES,
    "": None,
}
BITWARDEN: Table = {
    "run": _runs,
    "get password|item|totp|notes": PRINTS,
    "list items": PRINTS,
    "secret get|list": PRINTS,
    "unlock": PRINTS,
    "export --raw": PRINTS,
    "delete": DELETES,
    "secret|project delete": DELETES,
    "status|sync|list|get|lock": None,
}
DOPPLER: Table = {
    "run": _runs,
    "secrets|projects|configs|environments ... delete|unset": DELETES,
    "secrets set|upload|folders|notes": None,
    "secrets download !--no-file": lambda call, options, rest: call.write((rest or ["doppler.json"])[0]),
    "secrets !--only-names": PRINTS,
    "export": _prints_or_saves,
    "configure get token": PRINTS,
    "secrets|projects|configs|environments|me|login|setup": None,
}
SOPS: Table = {
    "exec-env|exec-file *": lambda call, options, rest: call.run_shell((rest or [""])[0]),
    "encrypt|decrypt|rotate -i|--in-place": _rewrites,
    "-i|--in-place": _rewrites,
    "decrypt": _prints_or_saves,
    "-d|--decrypt": _prints_or_saves,
}
GPG: Table = {
    "--delete-secret-keys|--delete-secret-key|--delete-secret-and-public-key|--delete-secret-and-public-keys": (
        DELETES_LOCAL
    ),
    "-k|-K|--list-keys|--list-secret-keys|--verify|--fingerprint|--import": None,
}

tool(__name__, "security", SECURITY, "-a -s -l -k -r -p -t -o -f -P -c -D -j")
tool(__name__, "secret-tool", {"lookup|search": PRINTS, "clear": DELETES_LOCAL, "": None})
tool(__name__, "keyring", {"get": PRINTS, "del": DELETES_LOCAL, "": None})
DOCKER_HELPERS = "desktop desktop.exe osxkeychain pass secretservice wincred.exe ecr-login gcloud gcr".split()
tool(__name__, " ".join(["docker-credential-" + name for name in DOCKER_HELPERS]), {"get": PRINTS, "": None})
tool(__name__, "pass gopass", PASS)
tool(__name__, "lpass", {"show !-c|--clip": PRINTS, "export": PRINTS, "rm": DELETES, "": None})
tool(
    __name__,
    "op",
    ONEPASSWORD,
    "-o -i --out-file --in-file --account --vault --env-file --fields --field --format",
    "-h",
)
tool(__name__, "bw bws", BITWARDEN, "--session --search --project-id", "-h")
tool(
    __name__,
    "doppler infisical",
    DOPPLER,
    "-p -c -t --project --config --token --env --path --command --projectId",
    "-h",
)
tool(__name__, "sops", SOPS, "--output --extract --config --input-type --output-type --age --kms --pgp", "-h")


@program("gpg")
def gpg(call: Invocation) -> None:
    options = Options(call.args, "-o -r -u --output --recipient --local-user --homedir --passphrase --passphrase-file")
    if options.has("--export-secret-keys --export-secret-key --export-secret-subkeys"):
        _prints_or_saves(call, options, [])
    elif options.has("-d --decrypt --dearmor --export"):
        if not options.has("--export"):
            call.passes_on(call.read((options.operands or ["-"])[0]))
        call.save_output(options.values("-o --output"))
    elif not consult(call, GPG, options, "--dry-run --version"):
        call.opaque()
