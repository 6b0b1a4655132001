"""The git commands that stage work and move a branch."""

from __future__ import annotations

from harness.guard.effects.git_effects import Commit, MoveBranch, Stage
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.programs.git import COMMIT_VALUED, Archive, checkout_of, pathspecs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

STRATEGIES = "-s -X -m -F --strategy --strategy-option --onto -x --exec --message --depth --mainline"


@program("git:add git:stage")
def add(call: Invocation) -> None:
    options = Options(call.args, valued="--chmod")
    if not options.has("-n --dry-run") and (options.operands or options.has("-A -u --all --update")):
        checkout = checkout_of(call)
        specs = pathspecs(call, checkout, options.operands) or ["."]
        call.emit(Stage(checkout, specs, is_forced=options.has("-f --force"), tracked_only=options.has("-u --update")))


@program("git:update-index")
def update_index(call: Invocation) -> None:
    """With `--add`, this stages the named files, ignored or not."""
    options = Options(call.args, valued="--cacheinfo --index-version")
    if options.has("--add") and options.operands and not options.has("--cacheinfo"):
        checkout = checkout_of(call)
        call.emit(Stage(checkout, pathspecs(call, checkout, options.operands), is_forced=True, tracked_only=False))
    call.opaque()


@program("git:commit")
def commit(call: Invocation) -> None:
    options = Options(call.args, COMMIT_VALUED, optional="-u -S")
    if not options.has("--dry-run --short --porcelain"):
        call.emit(Commit(checkout_of(call), takes_all=options.has("-a --all"), is_partial=bool(options.operands)))


@program("git:merge git:rebase git:cherry-pick git:revert git:am git:pull")
def integrate(call: Invocation) -> None:
    verb = call.by.partition(" ")[2]
    options = Options(call.args, STRATEGIES if verb in ("merge", "rebase", "pull") else "-m -X --mainline --strategy")
    if options.has("--abort --skip") and verb != "pull":
        from harness.guard.effects.programs.git_discards import give_up

        give_up(call, verb)
    if options.has("--abort --quit --show-current-patch --dry-run --edit-todo"):
        return
    sources = options.operands[1:] if verb == "pull" else options.operands[:1]
    if verb == "rebase":
        sources += _start_rebase(call, options)
    resumes = options.has("--continue --skip --resolved")
    call.emit(MoveBranch(checkout_of(call), verb, sources, resumes=resumes))
    if not resumes:
        from harness.guard.effects.programs.git_overwrites import by_integration

        by_integration(call, verb, options)


def _start_rebase(call: Invocation, options: Options) -> list[str]:
    """Follow what a rebase does besides moving the branch. Returns where commits come from, besides its upstream."""
    if options.operands[1:]:  # `git rebase main topic` checks out topic first
        from harness.guard.effects.programs.git_branches import switch_to

        switch_to(call, options.operands[1])
    for command in options.values("-x --exec"):
        call.run_shell(command)
    return options.values("--onto") + ([UNKNOWN] if options.has("--root -i --interactive") else [])


@program("git:subtree")
def subtree(call: Invocation) -> None:
    verb, *rest = Options(call.args, valued="-P -m -b --prefix --message --branch").operands or [""]
    if verb in ("add", "merge", "pull"):
        call.emit(Commit(checkout_of(call), is_partial=True))
    elif verb == "push" and len(rest) == 2:
        call.run(["git", "push", rest[0], rest[1] if ":" in rest[1] else f"HEAD:{rest[1]}"])


@program("git:apply")
def apply(call: Invocation) -> None:
    from harness.guard.effects.patches import apply_diff
    from harness.guard.effects.programs.git_discards import discard_by_patch

    options = Options(call.args, valued="-p -C --directory --exclude --include --whitespace")
    if options.has("--check --stat --numstat --summary") and not options.has("--apply"):
        return
    checkout = checkout_of(call)
    call.emit(MoveBranch(checkout, "apply"))
    diffs = [call.read(name) for name in options.operands or ["-"]]
    if options.has("--cached"):
        return
    for diff in diffs:
        discard_by_patch(call, diff, options)
    if checkout:
        call.enter(f"{checkout.root}/{options.value('--directory')}")
    strip = options.value("-p", "1")
    for diff in diffs:
        apply_diff(call, diff, int(strip) if strip.isdecimal() else 1, options.has("-R --reverse"))


@program("git:mv")
def mv(call: Invocation) -> None:
    from harness.guard.effects.programs.filesystem import copy, pairs

    options = Options(call.args)
    for source, target in pairs(call, options) if not options.has("-n --dry-run") else ():
        copy(call, source, target, moving=True)


@program("git:format-patch git:archive git:bundle")
def export(call: Invocation) -> None:
    options = Options(call.args, valued="-o --output --output-directory --format --prefix")
    if call.by == "git format-patch" and not options.has("--stdout --output"):
        call.write(f"{options.value('-o --output-directory', '.')}/{UNKNOWN}.patch")
    else:
        bundles = options.operands[1:2] if options.operands[:1] == ["create"] else []
        for name in options.values("-o --output") + bundles:
            call.write(name)
    if call.by == "git archive" and options.operands and not options.has("-o --output --prefix --remote"):
        call.output = packed = Archive(UNKNOWN)
        packed.call, packed.revision, packed.names = call, options.operands[0], options.operands[1:]
