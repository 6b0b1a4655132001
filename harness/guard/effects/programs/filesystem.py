"""Making, copying, moving and removing files."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import UNKNOWN, Action, Write
from harness.guard.effects.options import Options
from harness.guard.effects.planned_disk import Planned
from harness.guard.effects.programs import program
from harness.guard.effects.values import all_possibilities, assigned, possibilities

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

TARGET = "-t --target-directory"


@program("rm grm unlink shred srm")
def rm(call: Invocation) -> None:
    options = Options(call.args, valued="-n -s --iterations --size" if call.name == "shred" else "")
    recursive = options.has("-r -R --recursive")
    leading = Options(call.args, ordered=True)  # to BSD's rm, a `--help` after a file is one more file
    for name in options.operands if not leading.has("--help --version") else ():
        call.delete(name, recursive)
    call.output = ""


@program("rimraf del del-cli premove")
def rimraf(call: Invocation) -> None:
    from harness.base.patterns import is_wild
    from harness.guard.effects.globs import expand_glob

    options = Options(call.args)
    if call.name.startswith("del") and options.has("-d --dry-run"):
        return
    for pattern in options.operands:
        for name in expand_glob(call.files, call.site, pattern, pattern) if is_wild(pattern) else [pattern]:
            call.delete(name, recursive=True)


@program("trash trash-put")
def trash(call: Invocation) -> None:
    for name in Options(call.args).operands:
        call.delete(name, moved_to=call.shell.workspace.home + "/.Trash")


@program("rmdir")
def rmdir(call: Invocation) -> None:
    """Record nothing: only empty folders go, and git does not track those."""


@program("touch")
def touch(call: Invocation) -> None:
    options = Options(call.args, valued="-A -d -t -r --date --reference --time")
    for name in options.operands:
        if call.kind(name) or not options.has("-c --no-create"):
            call.write(name, "touch")


@program("mkdir")
def mkdir(call: Invocation) -> None:
    for name in Options(call.args, valued="-m --mode").operands:
        if not call.kind(name):
            call.write(name, "mkdir")


@program("mkfile")
def mkfile(call: Invocation) -> None:
    for name in Options(call.args).operands[1:]:
        call.write(name)


@program("truncate fallocate")
def truncate(call: Invocation) -> None:
    for name in Options(call.args, valued="-s -r -l -o --size --reference --length").operands:
        call.write(name)


@program("split")
def split(call: Invocation) -> None:
    valued = "-a -b -C -l -n -p -t --bytes --lines --number --line-bytes --separator"
    names = Options(call.args, valued + " --additional-suffix --suffix-length --filter").operands
    call.write([*names[1:], "x"][0] + UNKNOWN, "touch")


@program("dd")
def dd(call: Invocation) -> None:
    given = assigned(call.args)
    call.output = call.read(given.get("if", "-"))
    if "of" in given:
        call.save_output([given["of"]], "edit" if "notrunc" in given.get("conv", "") else "replace")


@program("cp gcp mv gmv install ginstall")
def transfer(call: Invocation) -> None:
    options = _transfer_options(call)
    if call.name.endswith("install") and options.has("-d --directory"):
        for name in options.operands:
            call.write(name, "mkdir")
        return
    moving, keeps = call.name.endswith("mv"), _keeps_existing(call, options)
    takes_folders = moving or options.has("-r -R -a --recursive --archive")
    for source, target in pairs(call, options):
        if call.kind(source) == disk.FOLDER:
            if takes_folders:
                _transfer_folder(call, source, target, keeps)
        elif not (keeps and call.kind(target) == disk.FILE):
            copy(call, source, target, moving)
    call.output = ""


def _transfer_options(call: Invocation) -> Options:
    valued = TARGET + " --suffix --no-preserve --sparse --strip-program"
    if call.name.endswith("install"):
        valued += " -m -o -g -B -f --mode --owner --group"
    with_suffix = Options(call.args, valued + " -S")
    is_flag = with_suffix.has("-S") and (len(with_suffix.operands) < 2 or call.kind(with_suffix.value("-S")))
    return Options(call.args, valued) if is_flag else with_suffix  # BSD's -S takes no value


def _keeps_existing(call: Invocation, options: Options) -> bool:
    unanswered = options.has("-i --interactive") and not options.has("-f --force") and call.stdin is None
    return options.has("-n --no-clobber") or options.value("--update").startswith("none") or unanswered


def _transfer_folder(call: Invocation, source: str, target: str, keeps: bool) -> None:
    """Copy or move a folder. BSD's `cp -R src/ there` copies what is in src, and GNU's src itself: both count."""
    spills = call.name == "cp" and source.endswith("/") and target.endswith("/" + disk.name(source))
    if spills and not keeps and not call.site.host and disk.name(source) != ".":
        overwrite_collisions(call, call.path(source), call.path(disk.parent(target)))
    copy(call, source, target, moving=call.name.endswith("mv"))


@program("ln")
def ln(call: Invocation) -> None:
    options = Options(call.args, valued=TARGET + " -S --suffix")
    if len(options.operands) == 1 and not options.has(TARGET):
        options.operands.append(".")
    for source, target in pairs(call, options):
        link(call, source if options.has("-s --symbolic") else call.path(source), target, options.has("-f --force"))


def link(call: Invocation, points_to: str, name: str, force: bool) -> None:
    for path in call.paths(name, follow=False):
        if force or not call.files.kind(path):
            call.emit(Write(path, "replace"))
            call.files.put(path, Planned(disk.LINK, points_to))


def pairs(call: Invocation, options: Options) -> list[tuple[str, str]]:
    """Each source with the name it gets, for programs that take `SOURCE… TARGET`."""
    names = options.operands + options.values(TARGET)[-1:]
    if len(names) < 2:
        return []
    sources = all_possibilities(names[:-1])
    targets = possibilities(names[-1])
    if len(targets) == len(sources) > 1:  # `mv "$f" "$f.bak"`, for each line of a listing
        return [(source, inside(call, source, target)) for source, target in zip(sources, targets)]
    if _replaces_target(call, options, names[-1]):
        return [(source, target) for source in sources[:1] for target in targets]
    return _into_targets(call, options, sources, targets)


def _replaces_target(call: Invocation, options: Options, target: str) -> bool:
    """Whether the target is itself the new name, even if it is a folder or a link to one."""
    if options.has("-T --no-target-directory"):
        return True
    return call.name == "ln" and options.has("-n -h") and disk.kind(call.path(target, follow=False)) == disk.LINK


def _into_targets(call: Invocation, options: Options, sources: list[str], targets: list[str]) -> list[tuple[str, str]]:
    """Each source with its name at each target, which may be a folder."""
    if options.has("--parents"):
        return [(source, f"{target}/{source}") for source in sources for target in targets]
    slash = "/" if len(sources) > 1 or options.has(TARGET) else ""
    return [(source, inside(call, source, target + slash)) for source in sources for target in targets]


def inside(call: Invocation, source: str, target: str) -> str:
    """The name that `source` gets when it is copied to `target`, which may be a folder."""
    if call.path(source, follow=False) == call.path(target, follow=False):  # `mv src Src`, on a Mac
        return target
    renames_folder = call.kind(source) == disk.FOLDER and not call.kind(target)
    if call.kind(target) == disk.FOLDER or (target.endswith("/") and not renames_folder):
        return f"{target.rstrip('/')}/{disk.name(source)}"
    return target


def copy(call: Invocation, source: str, target: str, moving: bool = False) -> None:
    """Record that a file or folder is copied, or moved, to the name `target`."""
    if call.site.host:
        from harness.guard.effects.remote_writes import copy_there

        copy_there(call, source, target)
        return
    origin, destination = call.path(source, follow=not moving), call.path(target, follow=not moving)
    if origin == destination:
        if moving and disk.name(source) != disk.name(target):  # only the letter case changes
            call.emit(Write(destination, "touch"))
    elif moving:
        _move(call, source, origin, destination)
    else:
        if call.kind(source) == disk.FOLDER:
            _write_folder(call, source, origin, destination)
        else:
            call.write(target, "replace", call.read(source))
        if UNKNOWN not in origin:
            call.files.copy(origin, destination, False)


def _move(call: Invocation, source: str, origin: str, destination: str) -> None:
    if destination.startswith("/dev/"):
        call.emit(Write(destination, "replace"))  # the device itself, not what it takes in
        return
    if call.kind(source) == disk.FOLDER:
        _write_folder(call, source, origin, destination)
    else:
        write = Write(destination, "replace")
        write.content = call.read(source)
        call.emit(write)
        call.shell.flow(write.content, destination)
    if UNKNOWN not in origin:
        call.files.copy(origin, destination, True)
    call.delete(source.rstrip("/") or "/", moved_to=destination)


def _write_folder(call: Invocation, source: str, origin: str, destination: str) -> None:
    from harness.guard.effects.programs.packing import with_stores

    overwrite_collisions(call, origin, destination)
    call.emit(Write(destination, "touch", tree=True))
    # Other secret files keep their names there, and with them what ignores them.
    call.shell.flow(with_stores(call, source), destination)


def overwrite_collisions(call: Invocation, origin: str, destination: str) -> None:
    """Record the files that a folder, copied onto an existing one, would replace."""
    from harness.guard.effects.trees import walk

    def visit(name: str, kind: int, depth: int) -> bool:
        there = call.files.kind(f"{destination}/{name}")
        if there and kind != disk.FOLDER:
            call.emit(Write(f"{destination}/{name}", "replace"))
        elif not there and depth == 1:
            call.emit(Write(f"{destination}/{name}", "touch", tree=kind == disk.FOLDER))
        return bool(there)

    if call.files.kind(destination) == disk.FOLDER and not walk(call.files, origin, visit):
        call.emit(Action("unreadable", f"copy more files onto {destination} than can be checked"))


def delete_extras(call: Invocation, options: Options, source: str, destination: str) -> None:
    """Delete what a mirror has and its source lacks: perhaps everything, if the source is not on this disk."""
    from harness.base.patterns import matches
    from harness.guard.effects.trees import walk

    kept = [] if options.has("--delete-excluded") else [glob.strip("/") for glob in options.values("--exclude")]
    if options.has("--include"):  # `--exclude '*'` then does not keep everything
        kept = [pattern for pattern in kept if pattern.strip("*")]
    origin, root = call.path(source), call.path(destination)
    extras = []

    def visit(name: str, kind: int, depth: int) -> bool:
        if any(matches(pattern, name) or matches(pattern, disk.name(name)) for pattern in kept):
            return False
        if not call.files.kind(f"{origin}/{name}"):
            extras.append(name)
            return False
        return True

    if not walk(call.files, root, visit):
        extras = [UNKNOWN]
    for name in extras:
        call.delete(disk.join(root, name), recursive=True)
