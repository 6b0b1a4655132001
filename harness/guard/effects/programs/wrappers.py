"""Programs that start another program, which is then judged as if it stood alone."""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.values import Stream, assigned, loaded, sources_of, spaced, stream, substituted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

# The options that take a value, and how many operands stand before the command.
PLAIN = {
    "time": ("-f -o --format --output", 0),
    "timeout": ("-s -k --signal --kill-after", 1),
    "gtimeout": ("-s -k --signal --kill-after", 1),
    "nice": ("-n --adjustment", 0),
    "ionice": ("-c -n", 0),
    "stdbuf": ("-i -o -e", 0),
    "caffeinate": ("-t -w", 0),
    "taskset": ("", 1),
    "chrt": ("", 1),
    "strace": ("-o -e -p -s -u -E -P", 0),
    "ltrace": ("-o -e -p -s", 0),
    "unshare": ("-S -G -R -w", 0),
    "nsenter": ("-t -S -G --target", 0),
    "xvfb-run": ("-n -s -e -f --server-args", 0),
    "entr": ("", 0),
    "sandbox-exec": ("-f -n -p -D", 0),
    "taskpolicy": ("-c -d -g -t -l -p -m -j -S", 0),
    "lockf": ("-t", 1),
    "dtruss": ("-p -n -t -b -W", 0),
    "reattach-to-user-namespace": ("", 0),
    "sshpass": ("-p -f -d -P", 0),
    "envchain": ("", 1),
    "envdir": ("", 1),
    "env-cmd": ("-e -f -r --environments --file --rc-file", 0),
    "godotenv": ("-f", 0),
    "dotenv-flow": ("-n -p --node-env --default-node-env --path --pattern", 0),
    "summon": ("-e -f -p -D --environment --provider --yaml", 0),
    **dict.fromkeys("nohup setsid busybox toybox prlimit unbuffer chronic valgrind firejail shx".split(), ("", 0)),
}
# Runners with a subcommand: the word, the options that take a value, and the operands before the command.
SUBCOMMANDS = {
    "direnv": ("exec", "", 1),
    "asdf": ("exec", "", 0),
    "pyenv": ("exec", "", 0),
    **dict.fromkeys("rbenv nodenv goenv jenv plenv swiftenv".split(), ("exec", "", 0)),
    **dict.fromkeys(("foreman", "honcho"), ("run", "-e -d -f --env --root --procfile", 0)),
    "teller": ("run", "-c --config", 0),
    "conda": ("run", "-n -p --name --prefix --cwd", 0),
    "mamba": ("run", "-n -p --name --prefix --cwd", 0),
    "micromamba": ("run", "-n -p --name --prefix --cwd", 0),
    "devbox": ("run", "-c", 0),
    "aws-vault": ("exec", "-d -t --duration --mfa-token --region", 1),
    "chamber": ("exec", "", 1),
    "volta": ("run", "--node --npm --yarn", 0),
    "fnm": ("exec", "--using", 0),
    "nvm": ("exec", "", 1),
    "rustup": ("run", "", 1),
}


def run_after(call: Invocation, args: list[str], valued: str = "", skipped: int = 0) -> None:
    """Run the command that follows a wrapper's own options and operands."""
    argv = Options(args, valued, ordered=True).operands[skipped:]
    call.run(argv[1:] if argv[:1] == ["--"] else argv)


@program(" ".join(PLAIN))
def plain(call: Invocation) -> None:
    run_after(call, call.args, *PLAIN.get(call.name, ("", 0)))


@program(" ".join(SUBCOMMANDS))
def with_subcommand(call: Invocation) -> None:
    subcommand, valued, skipped = SUBCOMMANDS.get(call.name, ("", "", 0))
    if call.args[:1] == [subcommand]:
        run_after(call, call.args[1:], valued, skipped)
    elif call.name.endswith(("conda", "mamba")) and call.args[:2] == ["config", "--set"]:
        from harness.guard.effects.programs.registries import setting

        setting(call, Options([]), call.args[2:])
    else:
        call.opaque()


@program("dotenv dotenvx")
def dotenv(call: Invocation) -> None:
    """Run a program with the settings, or print them, as the dotenv of Node, Python or Ruby does."""
    valued = "-e -f -v -c -p -fk --file --env --env-file --env-keys-file --format --convention --profile --quote"
    options = Options(call.args, valued, ordered=True)
    verb, *rest = options.operands or [""]
    inner = Options(rest, valued)
    names = inner.operands if verb == "get" else options.values("-p")
    if verb == "run":
        run_after(call, rest, valued)
    elif names:
        call.output = stream([call.source("variable", name) for name in names])
    elif verb in ("get", "list"):
        call.passes_on(call.read(inner.value("-f --env-file") or options.value("-f --file", ".env")))
    elif call.name == "dotenv":
        call.run(options.operands)
    else:
        call.opaque()


@program("command builtin exec noglob nocorrect")
def same_shell(call: Invocation) -> None:
    """Run the command with no new shell, so that `builtin cd` still moves this one."""
    options = Options(call.args, valued="-a", ordered=True)
    if options.operands and not options.has("-v -V"):
        inner = type(call)(call.shell, options.operands, call.env)
        inner.dispatch()
        call.output, call.status = inner.output, inner.status


@program("nix nix-shell")
def nix(call: Invocation) -> None:
    flags = ("--run", "--command") if call.name == "nix-shell" else ("-c", "--command")
    argv = call.args[next((index + 1 for index, arg in enumerate(call.args) if arg in flags), len(call.args)) :]
    if not argv:
        call.opaque()
    elif call.name == "nix-shell":
        call.run_shell(argv[0])
    else:
        call.run(argv)


@program("rtk")
def rtk(call: Invocation) -> None:
    argv = Options(call.args, ordered=True).operands
    if argv[:1] in (["proxy"], ["err"], ["test"], ["summary"]):
        argv = argv[1:]
    call.run(["cat", *argv[1:]] if argv[:1] == ["read"] else argv)


def split_assignments(words: list[str]) -> tuple[dict[str, str], list[str]]:
    """Leading `NAME=value` words, and the command after them."""
    count = next((index for index, word in enumerate(words) if "=" not in word.partition("/")[0]), len(words))
    return assigned(words[:count]), words[count:]


@program("env genv cross-env printenv")
def env(call: Invocation) -> None:
    options = Options(call.args, valued="-u -C -S -P --unset --chdir --split-string", ordered=True)
    words = options.value("-S --split-string").split() + options.operands
    if words and sources_of(words[0]):
        words = _past_env_files(call, words)
    variables, argv = split_assignments(words[1:] if words[:1] == ["-"] else words)
    for folder in options.values("-C --chdir"):
        call.enter(folder)
    if not argv:
        call.output = stream([call.source("environment", "")])
    elif call.name == "printenv":
        call.output = stream([call.source("variable", name) for name in argv])
    else:
        call.run(argv, variables)


def _past_env_files(call: Invocation, words: list[str]) -> list[str]:
    """The words after a leading `$(cat .env)`, whose settings the command is given."""
    from harness.guard.effects.env_files import env_files_in, with_loaded

    paths = env_files_in(words[0])
    if not paths or not words[1:] or "=" in words[0]:
        return words
    call.env = {**call.env, **with_loaded(call.shell.scope, paths)}
    return words[1:]


@program("watch")
def watch(call: Invocation) -> None:
    call.run_shell(spaced(Options(call.args, valued="-n --interval", ordered=True).operands))


@program("flock script")
def with_command_string(call: Invocation) -> None:
    """Run the command, which Linux's `script` takes by `-c`, and BSD's after the file."""
    text = Options(call.args, valued="-c --command").value("-c --command")
    valued = "-w -E -t -T -c --timeout --command"
    name, *argv = Options(call.args, valued, ordered=True).operands or [""]
    if text and (not argv or argv[0].startswith("-") or "-c" in call.args[: call.args.index(argv[0])]):
        call.run_shell(text)
    else:
        call.run(argv)
    if call.name == "script" and name:
        call.write(name, "append" if "-a" in call.args[: call.args.index(name)] else "replace", call.output)


@program("xargs gxargs")
def xargs(call: Invocation) -> None:
    valued = "-I -J -n -P -L -d -a -s -E -R -S --max-args --max-procs --max-chars --delimiter --arg-file"
    options = Options(call.args, valued, optional="-i -l -e", ordered=True)
    given = call.read(options.value("-a --arg-file", "-"))
    placeholder = options.value("-I -J -i --replace")
    if not placeholder and options.has("-i --replace"):
        placeholder = "{}"
    is_nested = call.parent and call.parent.name == call.name and call.stdin is None
    if is_nested and UNKNOWN in placeholder and not options.has("-a --arg-file"):
        call.run(options.operands)  # the outer one has filled in this placeholder too, and has left it no input
        return
    by_line = bool(placeholder) or options.has("-0 -d --null --delimiter")
    run_for_each(call, options.operands or ["echo"], given, placeholder, by_line)


@program("parallel")
def parallel(call: Invocation) -> None:
    words = Options(call.args, valued="-j -P -n -N -S -a --jobs --timeout --joblog --halt", ordered=True).operands
    count = words.index(":::") if ":::" in words else len(words)
    given = "\n".join([word for word in words[count:] if word != ":::"]) if words[count:] else call.read("-")
    command = " ".join(words[:count])
    lines = stream(sources_of(given), lambda: given)
    if not command or command.endswith(" -c {}"):
        call.run_shell(lines)
    else:
        script = command.replace("{}", '"$1"') if "{" in command else command + ' "$1"'
        run_for_each(call, ["sh", "-c", script, "sh"], given, placeholder="", by_line=True)


def run_for_each(call: Invocation, argv: list[str], given: str, placeholder: str, by_line: bool) -> None:
    def items() -> str:
        text = loaded(given)
        if text.strip() == UNKNOWN:
            return "./" + UNKNOWN  # names from a program that we do not know are most likely relative
        return text if by_line else "\n".join([word.strip("'\"") for word in text.split()])

    value = stream(sources_of(given), items)
    call.stdin = None
    if placeholder:
        call.run([substituted(arg, placeholder, value) if placeholder in arg else arg for arg in argv])
    elif isinstance(given, Stream) or UNKNOWN in given or len(given) > 4096 or "-c" in argv:
        call.run([*argv, value])
    else:
        call.run([*argv, *filter(None, items().split("\n"))])
