"""Stream editors, which print their input or rewrite it in place."""

from __future__ import annotations

from harness.guard.effects.model import GIT_LOGIN, UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.values import holds_settings, loaded, sources_of, stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

TAKE_THE_VALUE = ("=.*", "=.+", "=.\\+", "=..*", "=).*", "=).+", "=\\).*")


def _in_place(call: Invocation, names: list[str], backup: str = "") -> None:
    call.by = f"{call.name} -i"
    for name in names:
        if backup and UNKNOWN not in name:
            call.write(name + backup)
        call.write(name, "edit")
    call.output = ""


@program("sed gsed")
def sed(call: Invocation) -> None:
    options = _sed_options(call)
    scripts, names = options.values("-e --expression"), options.operands
    if not options.has("-e -f --expression --file"):
        scripts, names = names[:1], names[1:]
    if options.has("-i -I --in-place"):
        _in_place(call, names, options.value("-i -I --in-place"))
    else:
        _print_edited(call, options, scripts, call.read_all(names))
    for line in "\n".join(scripts).split("\n"):
        name = _written_file(line)
        if name:
            call.write(name, content=call.output)


def _sed_options(call: Invocation) -> Options:
    args = _with_suffix_attached(call)
    has_line_length = any(arg == "-l" and following.isdecimal() for arg, following in zip(args, args[1:]))
    valued = "-e -f --expression --file --line-length" + (" -l" if has_line_length else "")  # BSD's -l takes no value
    return Options(args, valued, optional="-i -I")


def _with_suffix_attached(call: Invocation) -> list[str]:
    """The arguments, with BSD's `-i SUFFIX` spelled as GNU's `-iSUFFIX`."""
    args = call.args
    for index, (arg, suffix, following) in enumerate(zip(args, args[1:], args[2:])):
        is_in_place = arg.startswith("-") and arg.endswith(("i", "I")) and arg[1:].isalpha()
        if is_in_place and _is_suffix(call, suffix, following):
            return [*args[:index], arg + suffix, *args[index + 2 :]]
    return args


def _is_suffix(call: Invocation, word: str, following: str) -> bool:
    """Whether the word after `-i` is a suffix. No script starts like one, and a word before a file is GNU's script."""
    is_plain_word = word.isalpha() and len(word) > 2 and UNKNOWN not in following and not call.kind(following)
    return (word[:1] in "._~" or is_plain_word) and not call.kind(word)


def _print_edited(call: Invocation, options: Options, scripts: list[str], content: str) -> None:
    is_plain = all(name in ("-e", "-E", "-r") for name, _ in options.given)

    def load() -> str:
        from harness.guard.effects import lines

        return lines.sed(content, scripts if is_plain else [], options.has("-E -r"))

    shown = stream(sources_of(content), load)
    if _masks_login(scripts, content):
        return
    if not _masks_values(scripts, content, shown, quiet=options.has("-n --quiet --silent")):
        call.output = shown


def _masks_login(scripts: list[str], content: str) -> bool:
    """Whether the only secret is a login in a URL, and a substitution takes what stands before the `@` or the host."""
    patterns = [script[2:].replace("\\" + script[1], "").split(script[1])[0] for script in scripts if script[1:]]
    is_login = {source.subject for source in sources_of(content)} == {GIT_LOGIN}
    return is_login and any("@" in pattern or pattern.startswith(".*") for pattern in patterns)


def _written_file(line: str) -> str:
    """The file that a line of a sed script names in a `w` command or flag; else empty."""
    before, command, name = line.rpartition("w ")
    ends_a_command = before.rstrip("gp0123456789, ") in ("", "$") or before.rstrip("gp ").endswith("/")
    is_one_name = " " not in name.strip() and not name.rstrip("gpI").endswith("/")
    return name.strip() if command and ends_a_command and is_one_name else ""


def _masks_values(scripts: list[str], content: str, shown: str, quiet: bool) -> bool:
    """Whether sed shows no value of a setting. `s/=.*/=***/` hides all; `s/TOKEN=.*/…/` leaves the others."""
    masks = [script for script in scripts if _is_mask(script)]
    if not masks:
        return False
    if quiet or not all(map(_spells_a_name, masks)) or all(source.origin != "file" for source in sources_of(content)):
        return True
    return _leaves_only_plain_settings(content, shown)


def _is_mask(script: str) -> bool:
    """Whether the script takes what follows a `=`, and does not put it back."""
    return any(rest in script for rest in TAKE_THE_VALUE) and not any(kept in script for kept in ("&", "\\2", "$2"))


def _leaves_only_plain_settings(content: str, shown: str) -> bool:
    from harness.workspace.secrets import names_plain_settings

    if UNKNOWN in loaded(shown):
        return False
    left = set(loaded(shown).split("\n")) & set(loaded(content).split("\n"))
    return all(names_plain_settings(line.partition("=")[0]) for line in left if line.partition("=")[2].strip())


def _spells_a_name(script: str) -> bool:
    """Whether there is a word before the `=`, other than in a class such as `[A-Z_]`."""
    start = script[: min(script.find(rest) % len(script) for rest in TAKE_THE_VALUE)]
    outside = "".join([piece.partition("[")[0] for piece in start.replace("export", "").split("]")])
    return any((one + other).isalpha() for one, other in zip(outside, outside[1:]))


@program("awk gawk mawk nawk")
def awk(call: Invocation) -> None:
    options = Options(call.args, valued="-F -v -f -i --include", ordered=True)
    script, *rest = ["", *options.operands] if options.has("-f") else options.operands or [""]
    names = [name for name in rest if not _is_assignment(name)]
    if "inplace" in options.values("-i --include"):
        _in_place(call, names)
    elif not (options.value("-F") == "=" and _hides_values(script)):
        call.output = _awk_output(call.read_all(names), "" if options.given else script)
    _awk_side_effects(call, script)


def _is_assignment(operand: str) -> bool:
    name, equals, _ = operand.partition("=")
    return bool(equals) and name.isidentifier()


def _awk_output(content: str, script: str) -> str:
    def load() -> str:
        from harness.guard.effects import lines

        return lines.awk(content, script)

    return stream(sources_of(content), load)


def _awk_side_effects(call: Invocation, script: str) -> None:
    """Record each `system("…")` and `print > "…"` of an awk script."""
    pieces = script.replace('\\"', "'").split('"')  # code and strings, by turns
    code, prints, depth = "", False, 0  # of the statement so far: its end, whether it has `print`, its open brackets
    for before, string, after in zip(pieces[::2], pieces[1::2], pieces[2::2]):
        _, separator, piece = before.replace("{", ";").replace("}", ";").rpartition(";")
        if separator:
            code, prints, depth = "", False, 0
        code = (code[-len("system(") :] + piece).rstrip()
        prints = prints or "print" in code
        depth += piece.count("(") - piece.count(")")
        string += "" if after.lstrip()[:1] in ("", ";", "}", ")", "\n") else UNKNOWN
        if code.endswith("system("):
            call.run_shell(string)
        elif code.endswith(">") and prints and depth == 0:
            call.write(string, "append" if code.endswith(">>") else "replace")


def _hides_values(script: str) -> bool:
    """Whether awk, with `=` between the fields, prints only the names of settings or the lengths of their values."""
    rest = script.replace("length($2)", "$1")
    bare = "".join(script.split())
    if not bare.endswith("}") or "print}" in bare or "print;" in bare:  # these print the whole line
        return False
    return "$1" in rest and "$" not in rest.replace("$1", "").replace("$/", "")


def _replaces_every_value(script: str) -> bool:
    """Whether it is Perl's `s/=.*/text/`, with no condition and no variable."""
    parts = script.split(script[1:2] or "/")
    return parts[0] == "s" and parts[1:2] in (["=.*"], ["=.+"]) and parts[3:] in ([""], ["g"]) and "$" not in script


@program("perl ruby")
def perl(call: Invocation) -> None:
    options = Options(call.args, valued="-e -E -I -r", optional="-i -M -m -F -C -x", ordered=True)
    names = options.operands if options.has("-e -E") else options.operands[1:]
    if options.has("-i"):
        _in_place(call, names, options.value("-i"))
    elif options.has("-p -n"):
        scripts, content = options.values("-e -E"), call.read_all(names)
        if not (scripts and _replaces_every_value(scripts[0]) and holds_settings(content)):
            call.passes_on(content)
    elif options.has("-e -E"):
        from harness.guard.effects.languages.inline.one_liners import scan
        from harness.guard.effects.programs.interpreters import interpret

        interpret(call, scan, options.values("-e -E"), names)
    else:
        call.opaque()
        if not options.has("-v -c"):
            call.executes(call.read((options.operands or ["-"])[0]))


@program("sd")
def sd(call: Invocation) -> None:
    options = Options(call.args, valued="-f -n --flags --max-replacements")
    if options.operands[2:] and not options.has("-p --preview"):
        _in_place(call, options.operands[2:])


@program("ed ex dos2unix unix2dos")
def rewrite(call: Invocation) -> None:
    for name in Options(call.args, valued="-c -p").operands:
        if not name.startswith("+"):
            call.write(name, "edit")


@program("vi vim nvim")
def vim(call: Invocation) -> None:
    """Record an edit if one of its commands writes. With no terminal, nothing else can."""
    options = Options(call.args, valued="-c -u -i -S --cmd")
    commands = options.values("-c --cmd") + [name[1:] for name in options.operands if name.startswith("+")]
    lines = "\n".join([*commands, call.stdin or ""]).replace("|", "\n").split("\n")
    if any(line.strip(": !") in ("w", "wq", "wa", "wqa", "x", "write", "update") for line in lines):
        _in_place(call, [name for name in options.operands if not name.startswith("+")])


@program("sponge")
def sponge(call: Invocation) -> None:
    for name in Options(call.args).operands:
        call.write(name, "append" if "-a" in call.args else "edit", call.read("-"))


@program("patch")
def patch(call: Invocation) -> None:
    from harness.guard.effects.patches import apply_diff
    from harness.guard.effects.programs.git_discards import discard_by_patch

    options = Options(call.args, valued="-p -i -d -o -r -F -B -z --strip --input --directory --output")
    if options.has("--dry-run --check -C --help --version"):
        return
    for folder in options.values("-d --directory"):
        call.enter(folder)
    diff = call.read(options.value("-i --input") or [*options.operands[1:], "-"][0])
    strip, named = options.value("-p --strip"), options.values("-o --output") or options.operands[:1]
    if not options.has("-o --output -b --backup"):
        discard_by_patch(call, diff, options)
    for name in named:
        call.write(name, "edit")
    if not named and not apply_diff(call, diff, int(strip) if strip.isdecimal() else None, options.has("-R --reverse")):
        call.write("./" + UNKNOWN, "edit")


@program("apply_patch applypatch")
def apply_patch(call: Invocation) -> None:
    from harness.guard.effects.patches import apply_envelope

    apply_envelope(call, call.args[0] if call.args else call.read("-"))
