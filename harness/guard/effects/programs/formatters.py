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
    command = _writer_name(call)
    if command not in WRITERS:
        return False
    flags, own_valued = WRITERS[command]
    args = [arg for arg in call.args if arg != "--" and not arg.startswith("+")]
    valued = f"{_in_usual_sense(VALUED, command, flags)} {own_valued}"
    options = Options(args, valued, clusters=not call.name.startswith(("go", "terraform", "tofu", "clang")))
    if _writes(command, flags, options):
        call.by = command
        for name in options.operands[command.count(" ") :] or ["."]:
            _rewrite(call, name)
    return True


def _writer_name(call: Invocation) -> str:
    """`program subcommand` if WRITERS lists that, else the program."""
    words = [arg for arg in call.args if not arg.startswith(("-", "+"))]
    with_subcommand = " ".join([call.name, *words[:1]])
    return with_subcommand if with_subcommand in WRITERS else call.name


def _in_usual_sense(usual: str, command: str, flags: str) -> str:
    """The options in `usual`, less those that make this command write or that have another sense there."""
    unlike = f"{flags} {OTHER_SENSE.get(command, '')}".split()
    return " ".join([option for option in usual.split() if option not in unlike])


def _writes(command: str, flags: str, options: Options) -> bool:
    if command == "dart format" and options.value("-o --output", "write") != "write":
        return False
    if flags:
        return options.has(flags) and not options.has(PREVIEWS)
    return not options.has(f"{_in_usual_sense(CHECKS, command, flags)} {OWN_CHECKS.get(command, '')}")


def _rewrite(call: Invocation, name: str) -> None:
    if name.endswith("..."):  # a Go package pattern
        name = name[:-3] or "."
    if (is_wild(name) or "{" in name) and not call.kind(name):  # a glob that the program expands itself
        from harness.base.path_globs import split_glob

        name = split_glob(name)[0] or "."
    if name != "-":
        call.write(name, "edit", tree=UNKNOWN not in name and call.kind(name) == disk.FOLDER)
