"""Programs that print: what they show matters, as a secret or as the input of the next command."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.values import joined, loaded, sources_of, spaced, stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

# Filters, with the options that take a value. The first kind prints whole lines of its input; the second reshapes it.
SELECTING = {
    "head": "-n -c --lines --bytes",
    "tail": "-n -c --lines --bytes -s --pid",
    "sort": "-k -t -o -S -T --key --output",
    "uniq": "-f -s -w --skip-fields --skip-chars --check-chars",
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
    """Record nothing: these change nothing, and show no file's content."""
    if call.name == "stat":
        _succeed_if_there(call)


def _succeed_if_there(call: Invocation) -> None:
    """Succeed if the one file is there, for `ls .env || cp …`. This system may refuse an option other than `-ladh`."""
    names = [arg for arg in call.args if not arg.startswith("-") or arg.strip("-ladh")]
    if len(names) == 1 and call.is_untouched(names[0]):
        call.status = True


@program("echo")
def echo(call: Invocation) -> None:
    flags, args = _echo_flags(call.args)
    if "e" in flags or ("E" not in flags and any("\\" in arg for arg in args) and call.shell.is_zsh()):
        from harness.guard.shell.escapes import unescape

        args = [arg if UNKNOWN in arg else unescape(arg) for arg in args]
    call.output = joined([spaced(args), "" if "n" in flags else "\n"])


def _echo_flags(args: list[str]) -> tuple[str, list[str]]:
    """The leading flags of `echo` as one string, and the words that it prints."""
    for index, arg in enumerate(args):
        if len(arg) < 2 or arg[0] != "-" or arg[1:].strip("neE"):
            return "".join(args[:index]), args[index:]
    return "".join(args), []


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
    call.output = call.read_all(options.operands)
    if options.has("-n -b --number"):
        call.passes_on(call.output)


@program("tee")
def tee(call: Invocation) -> None:
    options = Options(call.args)
    call.output = call.read("-")
    for name in options.operands:
        call.write(name, "append" if options.has("-a --append") else "replace", call.output)


@program(" ".join([*SELECTING, *RESHAPING]))
def text_filter(call: Invocation) -> None:
    options = Options(call.args, valued=SELECTING.get(call.name) or RESHAPING.get(call.name, ""))
    names = options.operands
    outputs = options.values("-o --output") if call.name in ("sort", "iconv") else []
    if call.name in ("uniq", "xxd"):
        names, outputs = names[:1], names[1:]
    _print_filtered(call, options, call.read_all(names))
    call.save_output(outputs, "replace" if set(outputs).isdisjoint(names) else "edit")


def _print_filtered(call: Invocation, options: Options, content: str) -> None:
    if call.name in SELECTING and not (call.name == "uniq" and options.has("-c --count")):
        call.output = stream(sources_of(content), lambda: content)
    elif call.name == "cut":
        call.output = _cut(content, options)
    elif call.name == "xxd" and options.has("-r") and options.has("-p"):
        from harness.guard.effects.programs.encoders import decode

        decode(call, content, "hex")
    elif not (call.name == "diff" and options.has("-q --brief")):
        call.passes_on(content)


def _cut(content: str, options: Options) -> str:
    if (options.value("-d --delimiter"), options.value("-f --fields")) == ("=", "1"):
        return UNKNOWN  # the names of settings, without their values

    def load() -> str:
        from harness.guard.effects import lines

        return lines.cut(content, options)

    return stream(sources_of(content), load)


@program("tr")
def tr(call: Invocation) -> None:
    content = call.read("-")

    def without_characters() -> str:
        from harness.guard.effects import lines

        return lines.tr(content, call.args[1])

    call.passes_on(content)
    if call.args in (["\\n", "\\0"], ["\\0", "\\n"], ["\\n", " "]):  # the same list, for `xargs`
        call.output = stream(sources_of(content), lambda: content)
    elif len(call.args) == 2 and call.args[0] == "-d":
        call.output = stream(sources_of(content), without_characters)


@program("jq yq gojq")
def jq(call: Invocation) -> None:
    options = Options(_without_variables(call.args), valued="--indent -L -I -o -p --output-format")
    expression, *names = [word for word in options.operands if word not in ("e", "eval", "ea", "eval-all")] or ["."]
    if call.name == "yq" and options.has("-i --inplace --in-place"):
        for name in names or [expression]:
            call.write(name, "edit")
    elif not expression.rstrip("[] ").endswith(("keys", "length", "type")):
        call.passes_on(call.read_all(names))


def _without_variables(args: list[str]) -> list[str]:
    """The arguments of jq, with a harmless switch in place of the name and the value of each variable."""
    args = list(args)
    for index, arg in enumerate(args):
        if arg in ("--arg", "--argjson", "--slurpfile", "--rawfile"):
            args[index + 1 : index + 3] = ["-c" for _ in args[index + 1 : index + 3]]
    return args


@program("ls")
def ls(call: Invocation) -> None:
    options = Options(call.args, valued="-I")
    _succeed_if_there(call)
    if not call.site.host and not options.has("-l -R -s -i -g -o -n -m -C -x"):
        call.output = stream(load=lambda: _listing(call, options))


def _listing(call: Invocation, options: Options) -> str:
    """The names that `ls` prints, one a line."""

    def marked(name: str, path: str) -> str:
        gets_slash = options.has("-p -F --classify") and call.kind(path) == disk.FOLDER and not name.endswith("/")
        return name + "/" if gets_slash else name

    lines = []
    for name in options.operands or ["."]:
        if call.kind(name) == disk.FOLDER and not options.has("-d"):
            if len(options.operands) > 1:
                lines.append(f"{name}:")
            lines += [marked(entry, f"{name}/{entry}") for entry in _shown_entries(call, options, name)]
        elif call.kind(name) or UNKNOWN in call.path(name):
            lines.append(marked(loaded(name), name))
    return "\n".join(lines)


def _shown_entries(call: Invocation, options: Options, folder: str) -> list[str]:
    return [entry for entry in call.files.entries(call.path(folder)) if entry[0] != "." or options.has("-a -A")]
