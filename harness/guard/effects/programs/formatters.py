"""Formatters, linters and codemods, in the modes that rewrite files."""

from __future__ import annotations

from harness.base import disk
from harness.base.patterns import is_wild
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

VALUED = (
    "--config --config-path --ignore-path --ignore-pattern --exclude --extend-exclude --include --select --ignore"
    " --extend-select --line-length --target-version --parser --plugin --ext --format --rule --max-warnings --profile"
    " --settings-path --edition --style --stdin-filename --stdin-filepath --log-level --timeout --output-format"
    " --tab-width --print-width --cache-location -local"
)
CHECKS = (
    "--check --check-only --diff --dry-run --dry --help -h --version -V --stdin --stdin-filename --stdin-filepath"
    " -check --test --lint --verify-no-changes --check-formatted --show-settings --no-fix"
)
PREVIEWS = "--diff --dry-run --dryrun --stdin --help"  # these win over a flag that asks for writing
# `program` or `program subcommand`: the flags that make it write (none: it always does), and its own valued options.
WRITERS = {
    "black": ("", "-l -t -c"),
    "isort": ("", "-l -p"),
    "ruff format": ("", ""),
    "ruff check": ("--fix --fix-only --add-noqa", ""),
    "ruff": ("--fix", ""),
    "autopep8": ("-i --in-place", ""),
    "autoflake": ("-i --in-place", ""),
    "yapf": ("-i --in-place", ""),
    "docformatter": ("-i --in-place", ""),
    "pyupgrade": ("", ""),
    "codespell": ("-w --write-changes", "-L -S"),
    "typos": ("-w --write-changes", ""),
    "prettier": ("-w --write", ""),
    "eslint": ("--fix", "-c -f"),
    "oxlint": ("--fix", "-c"),
    "stylelint": ("--fix", "-c"),
    "standard": ("--fix", ""),
    "xo": ("--fix", ""),
    "markdownlint": ("-f --fix", "-c"),
    "markdownlint-cli2": ("--fix", ""),
    "mdformat": ("", ""),
    "biome format": ("--write --fix", ""),
    "biome check": ("--write --fix --apply --apply-unsafe", ""),
    "biome lint": ("--write --fix --apply --apply-unsafe", ""),
    "biome migrate": ("--write --fix", ""),
    "sort-package-json": ("", "-i"),
    "dart fix": ("--apply", ""),
    "dprint fmt": ("", "-c"),
    "deno fmt": ("", ""),
    "deno lint": ("--fix", ""),
    "gofmt": ("-w", "-r"),
    "gofumpt": ("-w", ""),
    "goimports": ("-w", ""),
    "go fmt": ("", ""),
    "go fix": ("", ""),
    "golangci-lint run": ("--fix", "-c -E -D"),
    "golangci-lint fmt": ("", "-c"),
    "rustfmt": ("", ""),
    "cargo fmt": ("", "-p --package --manifest-path"),
    "cargo fix": ("", "-p --package --manifest-path"),
    "cargo clippy": ("--fix", "-p --package --manifest-path -D -W -A"),
    "clang-format": ("-i", ""),
    "clang-tidy": ("--fix -fix", "-p"),
    "shfmt": ("-w --write", "-i -ln"),
    "rubocop": ("-a -A -x --autocorrect --auto-correct --autocorrect-all", "-c"),
    "standardrb": ("--fix", ""),
    "terraform fmt": ("", ""),
    "tofu fmt": ("", ""),
    "dotnet format": ("", ""),
    "dart format": ("", "-o --output"),
    "mix format": ("", ""),
    "zig fmt": ("", ""),
    "swiftformat": ("", "--swiftversion --swift-version --rules --disable --enable --indent --cache --reporter"),
    "swift-format": ("-i --in-place", "--configuration"),
    "swift-format format": ("-i --in-place", "--configuration"),
    "swift format": ("-i --in-place", "--configuration"),
    "swiftlint autocorrect": ("", "--path"),
    "ktlint": ("-F --format", ""),
    "google-java-format": ("-i -r --replace", ""),
    "php-cs-fixer fix": ("", ""),
    "stylua": ("", ""),
    "taplo fmt": ("", ""),
    "sqlfluff fix": ("", "-d --dialect"),
    "buf format": ("-w --write", ""),
    "swiftlint": ("--fix --autocorrect", ""),
    "pint": ("", "--preset --diff --cache-file --output-to-file --max-processes"),
    "knip": ("--fix", "-c -t -W --workspace --fix-type --tsConfig --reporter --tags --max-issues"),
    "jscodeshift": ("", "-t -c -v --transform --extensions --cpus --verbose --ignore-config --parser-config"),
    "semgrep": ("-a --autofix", "-c -f -e -l --pattern --lang --replacement"),
    "ast-grep": (
        "-U --update-all",
        "-p -r -l -c -k -j -A -B -C --pattern --rewrite --lang --globs --inline-rules --kind --selector --strictness"
        " --threads --no-ignore --filter --color",
    ),
}
# Where a program departs from CHECKS and VALUED: what else keeps it from writing, and what has another sense.
OWN_CHECKS = {
    "isort": "-c",
    "black": "-c",
    "stylua": "-c",
    "sort-package-json": "-c -v",
    "jscodeshift": "-d",
    "pint": "--bail",
    "swiftformat": "--dryrun --infer-options --inferoptions --options --rule-info --ruleinfo",
}
OTHER_SENSE = {"pint": "--diff", "jscodeshift": "--stdin", "knip": "--format"}
for name in ("semgrep scan", "ast-grep run", "ast-grep scan", "swiftlint lint"):  # the same with a subcommand
    WRITERS[name] = WRITERS[name.split()[0]]
HAVE_A_FAMILY = ("go", "cargo", "deno", "terraform", "tofu", "dotnet", "mix")  # their handlers call `reformat`


@program(" ".join({name.split()[0] for name in WRITERS} - set(HAVE_A_FAMILY)))
def formatter(call: Invocation) -> None:
    if call.name == "dart" and call.args[:1] == ["pub"]:
        call.run(["flutter", *call.args])
    elif call.name == "swift" and call.args[:1] == ["package"]:
        call.run(["swift-package", *call.args[1:]])
    elif not reformat(call):
        call.opaque()  # such as `buf generate`


@program("sg:-U sg:--update-all")
def sg(call: Invocation) -> None:
    """The short name of ast-grep. Linux's own `sg` has no such option."""
    call.run(["ast-grep", *call.args])


def reformat(call: Invocation) -> bool:
    """Record what the program would rewrite. False if this is not one of its formatting commands."""
    words = [call.name, *[arg for arg in call.args if not arg.startswith(("-", "+"))][:1]]
    key = " ".join(words) if " ".join(words) in WRITERS else call.name
    if key not in WRITERS:
        return False
    flags, own_valued = WRITERS[key]
    args = [arg for arg in call.args if arg != "--" and not arg.startswith("+")]
    unlike = f"{flags} {OTHER_SENSE.get(key, '')}".split()
    valued, checks = [" ".join([each for each in usual.split() if each not in unlike]) for usual in (VALUED, CHECKS)]
    valued, checks = f"{valued} {own_valued}", f"{checks} {OWN_CHECKS.get(key, '')}"
    options = Options(args, valued, clusters=not call.name.startswith(("go", "terraform", "tofu", "clang")))
    only_shows = key == "dart format" and options.value("-o --output", "write") != "write"
    if (not flags or options.has(flags)) and not options.has(PREVIEWS if flags else checks) and not only_shows:
        call.by = key
        for name in options.operands[key.count(" ") :] or ["."]:
            _rewrite(call, name)
    return True


def _rewrite(call: Invocation, name: str) -> None:
    if name.endswith("..."):  # a Go package pattern
        name = name[:-3] or "."
    if (is_wild(name) or "{" in name) and not call.kind(name):  # a glob that the program expands itself
        name = name[: min(name.find(each) % (len(name) + 1) for each in "*?[{")].rpartition("/")[0] or "."
    if name != "-":
        call.write(name, "edit", tree=UNKNOWN not in name and call.kind(name) == disk.FOLDER)
