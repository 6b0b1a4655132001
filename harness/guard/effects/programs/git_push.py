"""`git push`, as one effect for each remote branch that it would change. The rules are those of git-push(1)."""

from __future__ import annotations

from harness.guard.effects.git_effects import Push
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.programs.git import checkout_of
from harness.guard.effects.programs.git_settings import setting, setting_values, switch
from harness.guard.effects.values import all_possibilities
from harness.workspace.repository import branch_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

MATCHING = ":"  # the refspec for every branch that the remote has too
EVERY_BRANCH = "refs/heads/*"


class PushCommand:
    def __init__(self, call: Invocation, options: Options) -> None:
        self.call = call
        self.options = options
        self.checkout = checkout_of(call)
        self.repository = self.checkout.repository if self.checkout else None
        self.branch = self.checkout.branch if self.checkout else UNKNOWN
        self.remote = options.operands[0] if options.operands else options.value("--repo") or self._default_remote()
        self.given = all_possibilities(options.operands[1:])

    def _default_remote(self) -> str:
        keys = (f"branch.{self.branch}.pushRemote", "remote.pushDefault", f"branch.{self.branch}.remote")
        return next(filter(None, (setting(self.call, key) for key in keys)), "origin")

    def mirrors(self) -> bool:
        is_set_to_mirror = not self.given and switch(self.call, f"remote.{self.remote}.mirror") is True
        return self.options.has("--mirror") or is_set_to_mirror

    def has_lease(self, target: str) -> bool:
        """Whether a lease lets the push rewrite `target`. One that names a ref is for that ref alone."""
        leased: list[str] = []
        for option, _, value in (arg.partition("=") for arg in self.call.args):
            if option == "--no-force-with-lease":
                leased = []
            elif option.startswith("--force-w"):  # git takes any prefix that is not ambiguous
                leased.append(_short(value.partition(":")[0]))
        return any(name in ("", target) or UNKNOWN in name for name in leased)

    def refspecs(self) -> list[str]:
        if self.options.has("--all --branches"):
            return [EVERY_BRANCH]
        if self.given or self.options.has("--tags"):
            return self.given or ["refs/tags/*"]
        by_default = MATCHING if setting(self.call, "push.default") == "matching" else "HEAD"
        return setting_values(self.call, f"remote.{self.remote}.push") or [by_default]

    def targets(self, refspec: str) -> list[str]:
        """The remote's branches that a refspec, without its `+`, would change."""
        if refspec == MATCHING:
            return [name for name in self._branches() if self._differs_on_remote(name, name, must_exist=True)]
        source, colon, target = _sides(refspec)
        if "*" not in source:
            return [target if colon else self._destination(source)]
        is_named = bool(self.given) or refspec == EVERY_BRANCH
        return self._targets_of_pattern(source, target or source, is_named)

    def _targets_of_pattern(self, pattern: str, target: str, is_named: bool) -> list[str]:
        """The branches that a refspec with a star reaches. Of one from the config, only those that would move."""
        pairs = [(name, _mapped(name, pattern, target)) for name in self._branches()]
        return [to for name, to in pairs if to and (is_named or self._differs_on_remote(name, to))] or [target]

    def _destination(self, source: str) -> str:
        """Where a branch goes that is named with no colon."""
        if self.options.has("-d --delete"):
            return source
        for refspec in setting_values(self.call, f"remote.{self.remote}.push"):
            pattern, _, target = _sides(refspec.lstrip("+"))
            if source != "HEAD" and (mapped := _mapped(source, pattern, target)):
                return mapped
        source = self.branch if source in ("HEAD", "@") else source
        mode = setting(self.call, "push.default")
        follows_upstream = mode in ("upstream", "tracking") or (not self.given and mode != "current")
        return (_short(setting(self.call, f"branch.{source}.merge")) if follows_upstream else "") or source

    def _branches(self) -> list[str]:
        return self.repository.local_branches() if self.repository else []

    def _may_move_back(self) -> bool:
        return self.options.has("-f --force --force-with-lease") or any("+" in spec for spec in self.refspecs())

    def _differs_on_remote(self, branch: str, target: str, must_exist: bool = False) -> bool:
        """Whether pushing `branch` would move `target`, going by the last fetch. Unforced, git moves none back."""
        repository, theirs = self.repository, f"refs/remotes/{self.remote}/{target}"
        if not repository or not repository.has_ref(theirs):
            return not must_exist or (repository is not None and repository.protects(target))
        is_forced = self._may_move_back()
        if not is_forced and not repository.protects(target):
            return False  # no rule looks at such a push, so git need not be asked
        span = f"{theirs}{'...' if is_forced else '..'}refs/heads/{branch}"
        return repository.line("rev-list", "--count", span, "--") != "0" or bool(self.call.site.switched)


def _short(ref: str) -> str:
    """A branch's name, however much of `refs/heads/` stands before it."""
    return "*" if ref == "refs/*" else branch_name("refs/" + ref if ref.startswith("heads/") else ref)


def _sides(refspec: str) -> tuple[str, str, str]:
    source, colon, target = refspec.partition(":")
    return _short(source), colon, _short(target)


def _mapped(name: str, pattern: str, target: str) -> str:
    """What the refspec `pattern:target` makes of a branch; empty if it does not fit."""
    before, star, after = pattern.partition("*")
    if not star:
        return target if name == pattern else ""
    fits = name.startswith(before) and name[len(before) :].endswith(after)
    return target.replace("*", name[len(before) : len(name) - len(after)]) if fits else ""


@program("git:push")
def push(call: Invocation) -> None:
    options = Options(call.args, valued="-o --push-option --repo --receive-pack --exec --recurse-submodules")
    if options.has("-n --dry-run"):
        return
    command = PushCommand(call, options)
    for refspec in command.refspecs():
        plain, mirrors = refspec.lstrip("+"), command.mirrors()
        forces = options.has("-f --force") or refspec.startswith("+")
        deletes = options.has("-d --delete") or (plain.startswith(":") and plain != MATCHING)
        for target in command.targets(plain) or [UNKNOWN]:
            effect = Push(command.checkout, command.remote, target, forces, mirrors, deletes)
            effect.has_lease = command.has_lease(target)
            call.emit(effect)
