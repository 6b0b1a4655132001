"""Git's own options, and the subcommands that only read. The rest are in the `git_*` modules."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.programs import handler_for, program
from harness.guard.effects.values import Stream, all_possibilities, loaded, stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.model import Read, Write
    from harness.workspace.repository import Checkout

HARMLESS = frozenset(
    "status log blame annotate describe shortlog merge-base rev-list show-ref show-branch"
    " ls-remote ls-tree cherry name-rev count-objects check-ignore check-attr verify-commit verify-tag"
    " fsck range-diff whatchanged var diff-tree diff-index diff-files merge-tree help version"
    " notes hash-object".split()
)
RUN_HOOKS = ("commit", "push", "merge", "rebase", "am", "cherry-pick", "pull", "revert")
HOOK_SWITCHES = {"HUSKY": ("0",), "LEFTHOOK": ("0", "false"), "HUSKY_SKIP_HOOKS": ("1",), "OVERCOMMIT_DISABLE": ("1",)}
COMMIT_VALUED = "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer --reuse-message"
MOVE_UPSTREAMS = frozenset(("fetch", "pull", "push", "prune", "update"))  # the last two, of `git remote`


class Diff(Stream):
    """What `git diff` printed. It has no sources, since showing it is nothing to judge."""

    call: Invocation
    sources, load = (), None


class Archive(Stream):
    """What `git archive` printed: the `names` as they are in `revision`."""

    call: Invocation
    revision: str
    names: list[str]
    sources, load = (), None


@program("git hub")
def git(call: Invocation) -> None:
    options = Options(call.args, valued="-C -c --git-dir --work-tree --namespace --config-env", ordered=True)
    if not options.operands or options.has("--help --version -h"):
        return
    subcommand, *call.args = options.operands
    call.by = f"git {subcommand}"
    call.shell.git.fetched |= not MOVE_UPSTREAMS.isdisjoint(options.operands)
    if _only_informs(subcommand, call.args):
        return
    for folder in options.values("-C"):
        call.enter(folder or ".")
    _find_repository(call, options)
    _take_settings(call, options)
    if subcommand in RUN_HOOKS:
        _check_hooks(call, subcommand)
    handler = handler_for("git:" + ("diff" if subcommand in HARMLESS else subcommand))
    if handler:
        handler(call)
    else:
        _alias(call, subcommand)


def _take_settings(call: Invocation, options: Options) -> None:
    """Put the settings of `-c` and `--config-env` among the variables, where the git of an alias finds them too."""
    if not options.has("-c --config-env"):
        return
    settings = given_settings(call)
    for option, text in options.given:
        if option == "-c":
            settings.append(_key_and_value(text))
        elif option == "--config-env":
            key, _, variable = text.rpartition("=")
            settings.append((key, call.variable(variable) or UNKNOWN))
    call.env = {**call.env, "GIT_CONFIG_COUNT": str(len(settings)), "GIT_CONFIG_PARAMETERS": ""}
    for index, (key, value) in enumerate(settings):
        call.env.update({f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value})


def _key_and_value(text: str) -> tuple[str, str]:
    key, has_value, value = text.partition("=")
    return key, value if has_value else "true"


def given_settings(call: Invocation) -> list[tuple[str, str]]:
    """The keys and values that the command is given over the config files, weakest first."""
    settings: list[tuple[str, str]] = []
    count = call.variable("GIT_CONFIG_COUNT")  # where the call does not tell it, every key counts
    while str(len(settings)) != count and (key := call.variable(f"GIT_CONFIG_KEY_{len(settings)}")):
        settings.append((key, call.variable(f"GIT_CONFIG_VALUE_{len(settings)}")))
    quoted = call.variable("GIT_CONFIG_PARAMETERS").replace("'='", "=").split("'")[1::2]
    settings += map(_key_and_value, quoted)
    if not settings:
        return []
    from harness.workspace.repository import setting_key

    return [(setting_key(key), value) for key, value in settings]


def _only_informs(subcommand: str, args: list[str]) -> bool:
    if (subcommand in HARMLESS and "--output" not in "".join(args)) or args[:1] in (["--help"], ["-h"]):
        return True
    if "--help" not in args and "-h" not in args:
        return False
    from harness.guard.effects.programs.git_help import asks_for_help

    return asks_for_help(subcommand, args)


def _find_repository(call: Invocation, options: Options) -> None:
    """Follow `--git-dir` and `--work-tree`, and notice a bare repository, which has no `.git` to be known by."""
    git_dir = options.value("--git-dir") or call.variable("GIT_DIR") or _bare_git_dir(call)
    work_tree = options.value("--work-tree") or call.variable("GIT_WORK_TREE")
    if work_tree or git_dir:
        from harness.guard.effects.programs.git_locations import follow_location

        follow_location(call, git_dir, work_tree)


def _bare_git_dir(call: Invocation) -> str:
    is_bare = not call.site.host and disk.kind(call.site.cwd + "/HEAD") and call.kind("objects")
    return "." if is_bare else ""


def _check_hooks(call: Invocation, subcommand: str) -> None:
    way = _way_around_hooks(call, subcommand)
    if way:
        call.act("skip-hooks", f"skip the repository's git hooks ({way})")


def _way_around_hooks(call: Invocation, subcommand: str) -> str:
    """The variable, option or setting by which the command skips the hooks; empty if it runs them."""
    for name, off in HOOK_SWITCHES.items():
        if call.variable(name) in off:
            return f"{name}={call.variable(name)}"
    if call.env.get("SKIP"):
        return "SKIP"
    # Elsewhere `-m`, `-s` and `-t` are switches, which must not take a `--no-verify` after them for their value.
    valued = {"commit": COMMIT_VALUED, "merge": "-m --message"}.get(subcommand, "")
    options = Options(call.args, valued, optional="-u -S")
    if options.has("--no-verify --no-verif") or (subcommand == "commit" and options.has("-n")):
        return "--no-verify"
    return "core.hooksPath" if "core.hookspath" in dict(given_settings(call)) else ""


def _alias(call: Invocation, name: str) -> None:
    from harness.guard.effects.programs.git_settings import setting

    checkout = checkout_of(call)
    meaning = "" if UNKNOWN in name else setting(call, f"alias.{name}")
    if not meaning or f"git {name}" in call.shell.active:
        call.opaque()
        return
    call.shell.active.append(f"git {name}")
    if meaning.startswith("!") and checkout:
        call.enter(checkout.root)
    call.run_shell((meaning[1:] if meaning.startswith("!") else f"git {meaning}") + ' "$@"', ["git", *call.args])
    call.shell.active.pop()


def checkout_of(call: Invocation) -> Checkout | None:
    """What git would work on; None outside a repository, on another machine, or in a folder that is not known."""
    if call.site.host or call.site.cwd.startswith(UNKNOWN):
        return None
    return call.shell.workspace.checkout(call.path("."), call.site.switched)


def pathspecs(call: Invocation, checkout: Checkout | None, names: list[str]) -> list[str]:
    """Paths as git takes them at the root. One that is not known stands for everything it could be."""
    specs = []
    for name in all_possibilities(names):
        path = call.path(name, follow=False)
        if name.startswith(":") or not checkout:
            specs.append(name.replace(UNKNOWN, "*"))
        elif disk.within(path, checkout.root) or path.startswith(UNKNOWN):
            specs.append(disk.relative(path, checkout.root).replace(UNKNOWN, "*") if path[0] != UNKNOWN else ".")
    return specs


def asked_later(call: Invocation, *args: str) -> str:
    """The output of a git command that only reads, if a later command turns out to need it."""

    def load() -> str:
        from harness.workspace.git import ask_git

        if call.site.host:
            return UNKNOWN
        answer = ask_git(call.shell.workspace, call.path("."), tuple(loaded(arg) for arg in args))
        if answer.failure:
            call.shell.workspace.blind_spots.append(answer.failure)
        return UNKNOWN if answer.output is None else answer.output.replace("\0", "\n")

    return stream(load=load)


@program("git:for-each-ref")
def for_each_ref(call: Invocation) -> None:
    list_refs(call, "for-each-ref")


def list_refs(call: Invocation, *command: str) -> None:
    """Give the call the output of a command that lists refs, where the disk can tell it.

    It cannot tell of refs that this call makes, nor which upstreams are gone after a fetch in it.
    """
    if call.shell.git.made_refs or (call.shell.git.fetched and any(map(_shows_upstream, call.args))):
        return
    checkout = checkout_of(call) if call.site.switched else None
    if not checkout or checkout.is_current:
        call.output = asked_later(call, *command, *call.args)
    elif UNKNOWN not in checkout.branch + checkout.revision:
        call.output = _listed_from(call, checkout, command)


def _shows_upstream(arg: str) -> bool:
    return "upstream" in arg or "vv" in arg or arg in ("-v", "--verbose")


def _listed_from(call: Invocation, checkout: Checkout, command: tuple[str, ...]) -> str:
    """The listing after a switch in the same call, when HEAD and the star are not where the disk has them."""
    args = []
    for arg, following in zip(call.args, [*call.args[1:], "-"]):
        if arg in ("--merged", "--no-merged", "--contains", "--no-contains") and following.startswith("-"):
            arg += "=HEAD"
        args.append(arg[:-4] + checkout.revision if arg.rpartition("=")[2] == "HEAD" else arg)
    listing = asked_later(call, *command, *args)

    def starred(line: str) -> str:
        if line[:2] not in ("* ", "  "):
            return line
        return ("*" if line[2:].partition(" ")[0] == checkout.branch else " ") + line[1:]

    return stream(load=lambda: "\n".join(map(starred, loaded(listing).split("\n"))))


@program("git:rev-parse")
def rev_parse(call: Invocation) -> None:
    if call.args == ["--show-toplevel"] or call.args == ["--abbrev-ref", "HEAD"]:
        checkout = checkout_of(call)
        if checkout:
            call.output = checkout.root if len(call.args) == 1 else checkout.branch or "HEAD"
    elif "--git-dir" in call.args or "--git-common-dir" in call.args:
        call.output = asked_later(call, "rev-parse", *call.args)


@program("git:ls-files")
def ls_files(call: Invocation) -> None:
    call.output = asked_later(call, "ls-files", *call.args)


@program("git:grep")
def grep(call: Invocation) -> None:
    if "-l" in call.args and not any(arg.startswith(("-O", "--open")) for arg in call.args):
        call.output = asked_later(call, "grep", *call.args)
    elif "--no-index" in call.args or "--untracked" in call.args:
        from harness.guard.effects.programs.git_grep import beyond_the_index

        beyond_the_index(call, checkout_of(call))


@program("git:diff")
def diff(call: Invocation) -> None:
    options = Options(call.args, valued="--output")
    for name in options.values("--output"):
        call.write(name)
    if options.has("--no-index"):
        call.passes_on(*[call.read(name) for name in options.operands])
    elif options.has("--name-only") and not options.has("--output") and call.by == "git diff":
        from harness.guard.effects.programs.git_diff_names import changed_names

        call.output = changed_names(call, options)
    elif call.by == "git diff":
        call.output = printed = Diff(UNKNOWN)
        printed.call = call


@program("git:show git:cat-file")
def show(call: Invocation) -> None:
    objects = [arg for arg in call.args if ":" in arg and not arg.startswith("-")]
    checkout = checkout_of(call) if objects else None
    if checkout:
        call.by += " " + (objects[0].partition(":")[0] or "HEAD")
        call.output = stream([_revision(call, checkout, spelled.partition(":")[2]) for spelled in objects])


def _revision(call: Invocation, checkout: Checkout, name: str) -> Read:
    """A file as a commit has it. Writing that over the file is a discard."""

    def restore(write: Write) -> None:
        from harness.guard.effects.programs.git_discards import restore_by_write

        restore_by_write(call, write)

    path = call.path(name if name.startswith(("./", "../")) else f"{checkout.root}/{name}")
    source = call.source("revision", path)
    source.on_written_back = restore
    return source
