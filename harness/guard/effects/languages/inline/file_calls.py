"""Library functions that read, write, move and remove files."""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN

from . import Step
from .calls import INPUT, STREAMS, means, module
from .operations import path, tidy
from .values import ANY, TRUE, Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .calls import Call, Meaning
    from .library import Library

# A step, the keywords of its paths, and the functions that are just that step.
PLAIN = {
    ("append", "path"): "fs.appendFile",
    ("touch", "path"): "<path>.touch fs.ensureFile",
    ("mkdir", "name"): "os.mkdir os.makedirs <path>.mkdir fs.mkdir fs.ensureDir fs.mkdirp Deno.mkdir",
    ("delete", "path"): "os.remove os.unlink <path>.unlink fs.unlink fs.rm Deno.remove",
    ("delete-tree", "path"): "shutil.rmtree fs.remove fs.emptyDir rimraf rimraf.sync rimraf.rimraf",
    ("rmdir", "path"): "os.rmdir os.removedirs <path>.rmdir fs.rmdir",
    ("move", "src dst"): "os.rename os.renames os.replace shutil.move <path>.rename <path>.replace fs.rename fs.move "
    "Deno.rename",
    ("copy", "src dst"): "shutil.copy shutil.copy2 shutil.copyfile fs.copyFile fs.cp Deno.copyFile",
    ("copy-tree", "src dst"): "shutil.copytree fs.copy",
    ("link", "src dst"): "os.symlink os.link fs.symlink fs.link Deno.symlink",
}
# Functions and methods that save data or an image to a path, whatever library they are from.
SAVING = frozenset(
    "to_csv to_excel to_json to_parquet to_pickle to_feather to_html to_markdown to_netcdf to_file toFile write_csv"
    " write_excel write_json write_parquet write_image write_html write_videofile ExcelWriter save savefig savetxt"
    " savez imwrite imsave".split()
)
PATH_KEYWORDS = ("path", "path_or_buf", "excel_writer", "fname", "filename", "file", "fp", "f")
RECURSIVE = {"delete": "delete-tree", "rmdir": "delete-tree", "copy": "copy-tree"}


def plain(kind: str, paths: int) -> Meaning:
    def meaning(library: Library, call: Call) -> Value:
        step = RECURSIVE.get(kind, kind) if call.has("recursive") else kind
        library.emit(step, *(call.first.text, call.second.text)[:paths])
        return path(call.second.text)

    return meaning


for (kind, keywords), names in PLAIN.items():
    means(names, keywords)(plain(kind, len(keywords.split())))


@means("<path>.symlink_to <path>.hardlink_to")
def link_back(library: Library, call: Call) -> None:
    library.emit("link", call.second.text, call.first.text)


@means("os.chdir process.chdir Deno.chdir", "path")
def chdir(library: Library, call: Call) -> None:
    library.emit("chdir", call.first.text)
    library.cwd = library.absolute(call.first.text)


@means(
    "<path>.read_text <path>.read_bytes fs.readFile fs.readJson fs.createReadStream Bun.file Deno.readFile "
    "Deno.readTextFile dotenv.dotenv_values pandas.read_csv"
)
def read(library: Library, call: Call) -> Value:
    text = ".env" if call.verb == "dotenv_values" and not call.args else call.first.text
    if text in ("0", "/dev/stdin") or call.first is INPUT:
        return INPUT
    if text != UNKNOWN:
        library.files_read.add(tidy(text))
    leaks = (Step("show", (text,)),)
    is_handle = call.meaning is open_ or call.verb in ("file", "createReadStream")
    return Value(text, "<file>", leaks) if is_handle else Value(leaks=leaks)


@means("open io.open codecs.open gzip.open bz2.open tarfile.open zipfile.ZipFile fs.open <path>.open", "file mode")
def open_(library: Library, call: Call) -> Value | None:
    mode = call.second.text.partition(":")[0]  # tarfile has "w:gz" and "r:xz"
    for letter, kind in (("a", "append"), ("x", "touch"), ("w", "replace"), ("+", "edit")):
        if letter in mode and call.first.name != "<number>":
            library.emit(kind, call.first.text)
            if kind != "edit":
                return Value(call.first.text, "<file>")
    return read(library, call)


@means(
    "<path>.write_text <path>.write_bytes fs.writeFile fs.outputFile fs.writeJson fs.createWriteStream fs.truncate "
    "os.truncate Bun.write Deno.writeFile Deno.writeTextFile Deno.create"
)
def write(library: Library, call: Call) -> None:
    flag = call.options.get("flag", call.option("flags")).text
    if call.first.name in STREAMS:
        library.reveal(call.second)
    elif call.first.name != "<number>":
        kind = "append" if "a" in flag or call.has("append") else "touch" if "x" in flag else "replace"
        library.emit(kind, call.first.text)


@means("fileinput.input fileinput.FileInput", "files")
def fileinput(library: Library, call: Call) -> Value:
    files = call.first.items or [call.first]
    if not call.has("inplace") and call.second is not TRUE:
        return Value(leaks=tuple(Step("show", (file.text,)) for file in files))
    for file in files:
        library.emit("edit", file.text)
    return ANY  # what it prints goes into the file


@means("require import __import__ importlib.import_module")
def require(library: Library, call: Call) -> Value | None:
    return read(library, call) if call.first.text.endswith(".json") else module(call.first.text)


def note_save(library: Library, name: str, args: list[Value], named: dict[str, Value]) -> None:
    """Note a call that saves to a file. Its name tells, together with an argument that reads as a file's name."""
    if name not in SAVING:
        return
    given = [*args[:2], *[named[keyword] for keyword in PATH_KEYWORDS if keyword in named]]
    files = [value.text for value in given if value.name != "<file>" and _is_file_name(value.text)]
    if files:
        library.emit("append" if named.get("mode", ANY).text == "a" else "replace", files[0])


def _is_file_name(text: str) -> bool:
    stem, _, ending = text.rpartition(".")
    return bool(stem) and ending.isalnum() and not ending.isdecimal() and UNKNOWN not in text and "://" not in text
