"""`git push`, as one effect for each remote branch that it would change."""

from __future__ import annotations

from harness.effects.model import GAP, Git
from harness.effects.options import Options
from harness.effects.programs import program
from harness.effects.programs.git import checkout_of
from harness.effects.values import possibilities
from harness.patterns import matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.effects.invocation import Invocation
    from harness.workspace.repository import Checkout


@program("git:push")
def push(call: Invocation) -> None:
    """The targets of each effect are the remote and its branch."""
    options = Options(call.args, valued="-o --push-option --repo --receive-pack --exec")
    if options.has("-n --dry-run"):
        return
    checkout = checkout_of(call)
    branch = checkout.branch if checkout else GAP
    remote, *given = options.operands or [_setting(call, checkout, f"branch.{branch}.remote") or "origin"]
    flags = ("force",) * options.has("-f --force") + ("mirror",) * options.has("--mirror")
    refspecs = [each for refspec in given for each in possibilities(refspec)]
    if options.has("--all --branches"):
        refspecs = ["refs/heads/*"]
    elif not given:
        refspecs = ["refs/tags/*"] if options.has("--tags") else ["HEAD"]
    for refspec in refspecs:
        source, colon, target = refspec.lstrip("+").replace("refs/heads/", "").partition(":")
        source = branch if source in ("HEAD", "@") else source
        if not colon:
            mode = _setting(call, checkout, "push.default")
            follows_upstream = mode in ("upstream", "tracking") or (not given and mode != "current")
            upstream = _setting(call, checkout, f"branch.{source}.merge") if follows_upstream else ""
            target = upstream.replace("refs/heads/", "") or source
        deleting = options.has("-d --delete") or (bool(colon) and not source)
        own = ("force",) * refspec.startswith("+") + ("delete",) * deleting
        for name in _branches(checkout, target) if "*" in target else [target]:
            call.emit(Git("push", "push", checkout, [remote, name], flags + own))


def _setting(call: Invocation, checkout: Checkout | None, key: str) -> str:
    if key in call.env or not checkout or not checkout.repository or GAP in key:
        return call.env.get(key, "")
    return checkout.repository.line("config", "--get", key)


def _branches(checkout: Checkout | None, pattern: str) -> list[str]:
    repository = checkout.repository if checkout else None
    names = repository.line("for-each-ref", "--format=%(refname:strip=2)", "refs/heads").split() if repository else []
    return [name for name in names if matches(pattern, name)] or [pattern]
