"""Where a program puts its result: converters that name it last, and the output options of any other."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.options import Options
from harness.guard.effects.programs import handler_for, program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

LONG_OPTIONS = "--output --out --outfile --out-file --output-file --output-path --outputFile -out -output"
IN_PLACE = frozenset("--in-place --inplace -overwrite_original -overwrite_original_in_place".split())
NO_OUTPUT = frozenset("open code subl hx kak nano emacs gvim mvim view 7z 7za unrar lsof fuser less".split())
RUN_SCRIPTS = ("python", "node", "ruby")  # their `-o` is the script's
# The options by which these programs name their result, besides `-o`.
OWN_OPTIONS = {
    "gs": "-sOutputFile",
    "pg_dump": "-f --file",
    "pg_dumpall": "-f --file",
    "mysqldump": "-r --result-file",
    "inkscape": "--export-filename",
    "chromium": "--print-to-pdf --screenshot",
    "google-chrome": "--print-to-pdf --screenshot",
}
# These take their inputs first, and the result as the last word.
CONVERTERS = (
    "convert magick sox lame pdftk pdfunite pdftotext pdfcrop ps2pdf qpdf wkhtmltopdf weasyprint ebook-convert ocrmypdf"
)


def by_option(call: Invocation) -> None:
    """Record the files that a program's output options replace, where nothing else is known of its writes."""
    takes_short = call.name.startswith(RUN_SCRIPTS) or not (handler_for(call.name) or call.name in NO_OUTPUT)
    _replace_named(call, f"{LONG_OPTIONS} -o" if takes_short else LONG_OPTIONS)
    for name in call.args if not IN_PLACE.isdisjoint(call.args) else ():
        _replace(call, name)


def _replace_named(call: Invocation, names: str) -> None:
    for name in Options(call.args, names, clusters=False).values(names):
        _replace(call, name)


def _replace(call: Invocation, name: str) -> None:
    """Record a write over a file outside the project. Inside it, the journal sees the write, and can undo it."""
    from harness.workspace.regenerable import is_binary_program

    for path in call.paths(name):
        if call.kind(path) != disk.FILE or path in call.files.written or call.shell.workspace.in_project(path):
            continue
        if not is_binary_program(path):  # building a tool into ~/bin again
            call.write(path)


@program(" ".join(OWN_OPTIONS))
def with_own_option(call: Invocation) -> None:
    call.opaque()
    _replace_named(call, f"-o {OWN_OPTIONS[call.name.rstrip('0123456789.')]}")


@program(CONVERTERS)
def converter(call: Invocation) -> None:
    call.opaque()
    *before, last = call.args or [""]
    has_input = any(call.kind(word) or "." in word.strip("0123456789.%") for word in before)
    if has_input and before[0] != "identify":
        _replace(call, last)


@program("mogrify")
def mogrify(call: Invocation) -> None:
    """Record the images that it changes in place. With another folder or format, it writes new ones."""
    call.opaque()
    if "-path" not in call.args and "-format" not in call.args:
        for name in call.args:
            _replace(call, name)


@program("ffmpeg")
def ffmpeg(call: Invocation) -> None:
    """Record its outputs, which are the files that follow no `-i`. Without `-y`, it keeps one that exists."""
    call.opaque()
    if "-y" in call.args or call.stdin:
        for before, name in zip(call.args, call.args[1:]):
            if before not in ("-i", "-attach") and not before.endswith("_script"):
                _replace(call, name)
