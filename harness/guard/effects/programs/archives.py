"""Packing and unpacking. An archive that is on the disk is opened to see which files it would write."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.options import Options
from harness.guard.effects.programs import file_filters, program
from harness.guard.effects.programs.filesystem import copy, inside
from harness.guard.effects.programs.packing import named_by, packed, worth_a_look
from harness.guard.effects.values import all_possibilities, joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.model import How

MAX_LISTED_BYTES = 1 << 23
TAR_VALUED = (
    "-f -C -T -X -I -b --file --directory --cd --exclude --exclude-from --include --files-from --strip-components"
    " --format --options --transform --uid --gid --uname --gname --owner --group"
    " --exclude-ignore-recursive"
)
SUFFIXES = {"gzip": ".gz", "pigz": ".gz", "bzip2": ".bz2", "xz": ".xz", "zstd": ".zst"}
UNPACKERS = ("gunzip", "bunzip2", "unxz", "unzstd")


@program("tar gtar bsdtar")
def tar(call: Invocation) -> None:
    args = _with_dashes(call.args)
    options = Options(args, TAR_VALUED)
    archive, folder = options.value("-f --file", "-"), options.value("-C --directory --cd", ".")
    if options.has("-x --extract --get") and not options.has("-O --to-stdout"):
        _extract_tar(call, options, archive, folder)
    elif options.has("-c -r -u --create --append --update"):
        how: How = "replace" if options.has("-c --create") else "append"
        pack(call, archive, _tar_contents(call, args), how)
        if options.has("--remove-files"):
            _remove_packed(call, folder, options.operands, archive)


def _remove_packed(call: Invocation, folder: str, operands: list[str], archive: str) -> None:
    for name in all_possibilities(operands):
        call.delete(disk.join(folder, name), moved_to=call.path(archive))


def _tar_contents(call: Invocation, args: list[str]) -> list[str]:
    """What goes into the archive. `-C` and the exclusions bear only on the names after them."""
    before, contents = Options([]), []
    while args:
        options = Options(args, TAR_VALUED, ordered=True)
        before.given += options.given
        folder = "."
        for step in before.values("-C --directory --cd"):
            folder = disk.join(folder, step)
        count = next((at for at, word in enumerate(options.operands) if at and word.startswith("-")), len(args))
        listed = file_filters.lines_in(call, *options.values("-T --files-from"))
        recursive = not before.has("--no-recursion")
        names = named_by(call, folder, options.operands[:count], recursive)
        names += worth_a_look(call, folder, listed, recursive)
        for name in names:
            contents.append(packed(call, disk.join(folder, name), file_filters.for_tar(call, before, folder, name)))
        args = options.operands[count:]
    return contents


def _with_dashes(args: list[str]) -> list[str]:
    """Spell `xzf a.tgz` as `-x -z -f a.tgz`. The values follow in the order of the letters."""
    if not args or args[0].startswith("-"):
        return args
    letters, *rest = args
    spelled = []
    for letter in letters:
        spelled.append("-" + letter)
        if letter in "fCTX" and rest:
            spelled.append(rest.pop(0))
    return spelled + rest


def _extract_tar(call: Invocation, options: Options, archive: str, folder: str) -> None:
    names = _extracted_names(call, options, archive)
    keep = options.has("-k --keep-old-files --skip-old-files")
    if archive == "-" and not keep:
        from harness.guard.effects.programs.git_discards import discard_by_archive

        discard_by_archive(call, call.read(archive), folder)
    _unpack(call, folder, names, keep)


def _extracted_names(call: Invocation, options: Options, archive: str) -> list[str] | None:
    """The files that tar would write, relative to its folder; None if they are not known."""
    strip = options.value("--strip-components", "0")
    names = _members(call, archive) if strip.isdecimal() else None
    if names is None:
        return None
    wanted = [name for name in names if name.startswith(tuple(options.operands))]
    return ["/".join(name.split("/")[int(strip) :]) for name in wanted or names]


@program("ditto")
def ditto(call: Invocation) -> None:
    """Pack, unpack or copy. Of a folder, ditto copies what is in it, never the folder itself."""
    options = Options(call.args, valued="--arch --bom --zlibCompressionLevel")
    *sources, target = options.operands or [""]
    if options.has("-c") and sources:
        names = named_by(call, ".", sources)
        pack(call, target, [packed(call, name, file_filters.nothing) for name in names], "replace")
        return
    for source in sources:
        if options.has("-x"):
            _unpack(call, target, _members(call, source), keep=False)
        else:
            copy(call, source, target if call.kind(source) == disk.FOLDER else inside(call, source, target))


@program("unzip")
def unzip(call: Invocation) -> None:
    options = Options(call.args, valued="-d -P -x")
    if options.operands and not options.has("-l -t -v -p -c -z -Z"):
        names = _members(call, options.operands[0])
        if names and options.has("-j"):
            names = [disk.name(name) for name in names]
        _unpack(call, options.value("-d", "."), names, keep=options.has("-n"))


@program("zip")
def zip_(call: Invocation) -> None:
    args, excluded = _without_patterns(call.args, "-x", "--exclude")
    args, included = _without_patterns(args, "-i", "--include")
    options = Options(args, valued="-P -b -n")
    if not options.operands:
        return
    archive, *operands = options.operands
    recursive = options.has("-r -R --recurse-paths")
    names = named_by(call, ".", operands, recursive)
    if options.has("-@"):
        names += worth_a_look(call, ".", file_filters.lines_in(call, "-"), recursive)
    names = [name for name in names if recursive or call.kind(name) != disk.FOLDER]
    contents = [packed(call, name, file_filters.for_zip(call, excluded, included, name)) for name in names]
    archive += "" if "." in disk.name(archive) or archive == "-" else ".zip"
    pack(call, archive, contents, "append")
    if options.has("-m --move"):
        _remove_packed(call, ".", [name for name in operands if recursive or call.kind(name) != disk.FOLDER], archive)


def _without_patterns(args: list[str], short: str, long: str) -> tuple[list[str], list[str]]:
    """Zip's other arguments, and the patterns of an option: one that is attached, or all up to the next option."""
    others: list[str] = []
    patterns: list[str] = []
    is_listing = False
    for arg in args:
        if arg.startswith("-") or arg == "@":
            is_listing = arg in (short, long)
            if arg.startswith((short, long + "=")) and not is_listing:
                patterns.append(arg[len(short if arg.startswith(short) else long) :].lstrip("="))
            elif not is_listing:
                others.append(arg)
        else:
            (patterns if is_listing else others).append(arg)
    return others, patterns


@program("7z 7za 7zz")
def seven_zip(call: Invocation) -> None:
    options = Options(call.args, optional="-o -p -t -m -x -i")
    verb, archive, *_ = [*options.operands, "", ""]
    if verb in ("x", "e") and "-so" not in call.args:
        _unpack(call, options.value("-o", "."), None, keep=False)
    elif verb in ("a", "u", "d") and archive:
        pack(call, archive, [] if verb == "d" else _7z_contents(call, options), "append")
        if verb != "d" and "-sdel" in call.args:
            _remove_packed(call, ".", options.operands[2:] or ["."], archive)


def _7z_contents(call: Invocation, options: Options) -> list[str]:
    """What goes into the archive. 7z expands wildcards itself, and with no names takes this folder."""
    names = file_filters.with_lists(call, named_by(call, ".", options.operands[2:]))
    wildcards = [name for name in names if "*" in name]
    contents = [packed(call, name, file_filters.for_7z(call, options, name)) for name in names]
    is_stdin = any(arg.startswith("-si") for arg in call.args)
    if not is_stdin and (wildcards or options.has("-i") or not options.operands[2:]):
        contents.append(packed(call, ".", file_filters.for_7z(call, options, ".", ["!" + name for name in wildcards])))
    return contents


@program("cpio")
def cpio(call: Invocation) -> None:
    """Pack the files that the input names. What it unpacks or copies is not known."""
    options = Options(call.args, "-H -F -O -I -C -R -D --format --file --owner --directory")
    if not options.has("-o --create"):
        call.opaque()
        return
    names = worth_a_look(call, ".", file_filters.lines_in(call, "-"), recursive=False)
    pack(call, options.value("-O -F --file", "-"), [call.read(name) for name in names], "replace")


@program(" ".join([*SUFFIXES, *UNPACKERS]))
def compress(call: Invocation) -> None:
    options = Options(call.args, valued="-S -T -o --suffix --threads")
    if options.has("-l -t --list --test"):
        return
    if options.has("-c --stdout") or not options.operands:
        call.passes_on(call.read_all(options.operands))
        return
    keeps_input = options.has("-k --keep") or (call.name in ("zstd", "unzstd") and not options.has("--rm"))
    for name in all_possibilities(options.operands):
        result = _result_name(call.name, options, name)
        call.write(result)
        if not keeps_input:
            call.delete(name, moved_to=call.path(result))


def _result_name(compressor: str, options: Options, name: str) -> str:
    """The file that a compressor makes of the file `name`."""
    if options.value("-o"):
        return options.value("-o")
    if compressor in UNPACKERS or options.has("-d --decompress"):
        return disk.without_ending(name)
    return name + SUFFIXES.get(compressor, ".gz")


def pack(call: Invocation, archive: str, contents: list[str], how: How) -> None:
    call.passes_on(joined(contents))
    call.save_output([archive], how)


def _unpack(call: Invocation, folder: str, names: list[str] | None, keep: bool) -> None:
    if names is None:
        call.write(folder, "touch", tree=True)
        return
    call.files.make_folder(call.path(folder))
    for name in filter(None, names):
        target = f"{folder}/{name}"
        if not (keep and call.kind(target)):
            call.files.make_folder(disk.parent(call.path(target)))
            call.write(target)


def _members(call: Invocation, archive: str) -> list[str] | None:
    """The files in an archive; None if it is not there yet, too large to read quickly, or not understood."""
    path = call.files.on_disk(call.path(archive))
    found = disk.status(path, follow=True)
    if call.site.host or not found or disk.kind(path, follow=True) != disk.FILE or found.st_size > MAX_LISTED_BYTES:
        return None
    return _listed_files(path)


def _listed_files(path: str) -> list[str] | None:
    """The files in a zip or tar archive; None if it is neither."""
    import tarfile
    import zipfile
    import zlib

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as zipped:
                return [name for name in zipped.namelist() if not name.endswith("/")]
        with tarfile.open(path) as packed:
            return [member.name for member in packed if not member.isdir()]
    except (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error):
        return None
