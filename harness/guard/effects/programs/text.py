"""Programs that print: what they show matters, as a secret or as the input of the next command."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.values import Stream, joined, loaded, reshaped, sources_of, spaced, stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

# Filters, with the options that take a value. The first kind prints whole lines of its input; the second reshapes it.
SELECTING = {
    "head": "-n -c --lines --bytes",
    "tail": "-n -c --lines --bytes -s --pid",
    "sort": "-k -t -o -S -T --key --output",
    "uniq": "-f -s -w",
    "tac": "-s",
    "less": "-p -x",
    "more": "-n",
    "bat": "-l -r --language --style --line-range",
}
RESHAPING = {
    "cut": "-d -f -c -b --delimiter --fields",
    "xxd": "-l -s -c -g",
    "od": "-A -t -N -j",
    "strings": "-n",
    "column": "-s -c",
    "paste": "-d",
    "fold": "-w",
    "diff": "-U -C -I -x -X --label --exclude",
    "iconv": "-f -t -o",
    **dict.fromkeys(
        "nl rev hexdump comm join expand fmt pr sdiff colordiff zcat gzcat bzcat xzcat envsubst".split(), ""
    ),
}


@program(
    "wc stat file du df tree which whereis type whoami id uname hostname date uptime nproc free cal man tty groups"
    " cmp md5 md5sum shasum sha1sum sha256sum sha512sum cksum expr bc tput clear locale getconf sw_vers"
    " top htop pstree netstat ss vmstat iostat mpstat vm_stat lsblk blkid findmnt lscpu lsusb lspci lsmod last lastlog"
    " w who getent ping ping6 dig nslookup host traceroute tracepath mtr whois system_profiler ioreg nvidia-smi atq"
    " lvs vgs pvs lvdisplay vgdisplay pvdisplay getenforce sestatus getfacl getcap lsattr iptables-save ssh-keyscan"
    " ssh-add lsb_release mdfind mdls otool ldd xattr"
)
def reports(call: Invocation) -> None:
    """These change nothing, and show no file's content."""
    if call.name == "stat":
        _as_a_test(call)


def _as_a_test(call: Invocation) -> None:
    """`ls .env || cp .env.example .env`. Any other option may be one that this system's program refuses."""
    names = [arg for arg in call.args if not arg.startswith("-") or arg.strip("-ladh")]
    if len(names) == 1 and call.is_untouched(names[0]):
        call.status = True


@program("echo")
def echo(call: Invocation) -> None:
    is_flag = [len(arg) > 1 and arg[0] == "-" and not arg[1:].strip("neE") for arg in call.args]
    count = [*is_flag, False].index(False)
    args, flags = call.args[count:], "".join(call.args[:count])
    if "e" in flags or ("E" not in flags and any("\\" in arg for arg in args) and call.shell.is_zsh()):
        from harness.guard.shell.escapes import unescape

        args = [arg if UNKNOWN in arg else unescape(arg) for arg in args]
    call.output = joined([spaced(args), "" if "n" in flags else "\n"])


@program("printf")
def printf(call: Invocation) -> None:
    from harness.guard.shell.escapes import unescape

    options = Options(call.args, valued="-v", ordered=True)
    template, *values = options.operands or [""]
    first, *conversions = unescape(template.replace("\\0", "\\n")).replace("%%", "\uffff").split("%")
    pieces: list[str] = []
    for start in range(0, max(len(values), 1) if conversions else 1, len(conversions) or 1):
        pieces.append(first)
        for value, conversion in zip(values[start : start + len(conversions)] + [""] * len(conversions), conversions):
            pieces += [value, conversion.lstrip("-+ #.0123456789")[1:]]
    text = joined([piece.replace("\uffff", "%") if "\uffff" in piece else piece for piece in pieces])
    call.output = stream(sources_of(template)) if sources_of(template) else text
    for name in options.values("-v"):
        call.shell.scope[name], call.output = call.output, ""


@program("cat")
def cat(call: Invocation) -> None:
    options = Options(call.args)
    call.output = joined([call.read(name) for name in options.operands or ["-"]])
    if options.has("-n -b --number"):
        call.passes_on(call.output)


@program("tee")
def tee(call: Invocation) -> None:
    options = Options(call.args)
    call.output = call.read("-")
    for name in options.operands:
        call.write(name, "append" if options.has("-a --append") else "replace", call.output)


@program(" ".join([*SELECTING, *RESHAPING]))
def filter_(call: Invocation) -> None:
    options = Options(call.args, valued=SELECTING.get(call.name) or RESHAPING.get(call.name, ""))
    names, outputs = options.operands, options.values("-o --output") if call.name in ("sort", "iconv") else []
    if call.name in ("uniq", "xxd"):
        names, outputs = names[:1], names[1:]
    content = joined([call.read(name) for name in names or ["-"]])
    if call.name in SELECTING and not (call.name == "uniq" and options.has("-c --count")):
        call.output = stream(sources_of(content), lambda: content)
    elif call.name == "cut" and (options.value("-d --delimiter"), options.value("-f --fields")) == ("=", "1"):
        call.output = UNKNOWN  # the names of settings, without their values
    elif call.name == "cut":
        call.output = reshaped(content, "cut", options)
    elif call.name == "xxd" and options.has("-r") and options.has("-p"):
        decode(call, content, "hex")
    elif not (call.name == "diff" and options.has("-q --brief")):
        call.passes_on(content)
    for name in outputs:
        call.write(name, "edit" if name in names else "replace", call.output)
        call.output = ""


@program("base64 gbase64 base32 gbase32 basenc")
def encoder(call: Invocation) -> None:
    options = Options(call.args, valued="-w -b -o --wrap --break --input --output")
    content = call.read(options.value("--input") or (options.operands or ["-"])[0])  # macOS's `-i FILE` too
    if options.has("-d -D --decode"):
        is_base32 = call.name.endswith("32") or options.has("--base32")
        decode(call, content, "hex" if options.has("--base16") else "base32" if is_base32 else "base64")
    else:
        call.passes_on(content)
    if options.value("-o --output", "-") != "-":
        call.write(options.value("-o --output"), content=call.output)
        call.output = ""


def decode(call: Invocation, content: str, encoding: str) -> None:
    """The output is the plain text, so a shell that it is piped to is judged by what it would run."""
    from harness.guard.effects.languages.inline.decoding import decoded

    if isinstance(content, Stream):
        call.output = stream(content.sources, lambda: decoded(loaded(content), encoding))
    else:
        call.output = decoded(content, encoding)


@program("tr")
def tr(call: Invocation) -> None:
    content = call.read("-")
    call.passes_on(content)
    if call.args in (["\\n", "\\0"], ["\\0", "\\n"], ["\\n", " "]):  # the same list, for `xargs`
        call.output = stream(sources_of(content), lambda: content)
    elif len(call.args) == 2 and call.args[0] == "-d":
        call.output = reshaped(content, "tr", call.args[1])


@program("jq yq gojq")
def jq(call: Invocation) -> None:
    args = list(call.args)
    for index, arg in enumerate(args):
        if arg in ("--arg", "--argjson", "--slurpfile", "--rawfile"):  # two values each
            args[index + 1 : index + 3] = ["-c"] * len(args[index + 1 : index + 3])
    options = Options(args, valued="--indent -L -I -o -p --output-format")
    expression, *names = [each for each in options.operands if each not in ("e", "eval", "ea", "eval-all")] or ["."]
    if call.name == "yq" and options.has("-i --inplace --in-place"):
        for name in names or [expression]:
            call.write(name, "edit")
    elif not expression.rstrip("[] ").endswith(("keys", "length", "type")):
        call.passes_on(*[call.read(name) for name in names or ["-"]])


@program("ls")
def ls(call: Invocation) -> None:
    options = Options(call.args, valued="-I")
    _as_a_test(call)

    def marked(name: str, path: str) -> str:
        return name + "/" * (options.has("-p -F --classify") and call.kind(path) == disk.FOLDER and name[-1:] != "/")

    def listing() -> str:
        names = []
        for name in options.operands or ["."]:
            if call.kind(name) == disk.FOLDER and not options.has("-d"):
                shown = [each for each in call.files.entries(call.path(name)) if each[0] != "." or options.has("-a -A")]
                names += [f"{name}:"] * (len(options.operands) > 1)
                names += [marked(each, f"{name}/{each}") for each in shown]
            elif call.kind(name) or UNKNOWN in call.path(name):
                names.append(marked(loaded(name), name))
        return "\n".join(names)

    if not call.site.host and not options.has("-l -R -s -i -g -o -n -m -C -x"):
        call.output = stream(load=listing)
