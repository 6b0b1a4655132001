"""Formatting, partitioning and wiping disks. Done to an image file, each is only a write."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.programs.table import consult, tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.programs.table import Meaning, Table

PARTED_CHANGES = frozenset("mklabel mktable mkpart mkpartfs mkfs rm resizepart resize move set toggle name".split())
SGDISK_CHANGES = (
    "-Z -z -o -n -d -t -c -g -G -m -e -R -l -N --zap --zap-all --clear --new --delete --typecode --change-name"
    " --mbrtogpt --randomize-guids --replicate --load-backup --largest-new"
)
VOLUME_CHANGES = {
    "lvremove": "destroy the logical volume {}",
    "lvreduce": "shrink the logical volume {}",
    "vgremove": "destroy the volume group {}",
    "vgreduce": "take disks out of the volume group {}",
    "pvremove": "wipe the physical volume {}",
    "pvcreate": "overwrite the start of {}",
}


def _alter(call: Invocation, verb: str, operands: list[str]) -> None:
    """Record a change to the device or image among the operands. The others are sizes, labels and options' values."""
    names = [name for name in operands if not name.rstrip("kKmMgGsiB%").isdecimal()]
    if not names:
        return
    devices = [name for name in names if _is_device(call.path(name))]
    target = devices[0] if devices else _likeliest_image(call, names)
    if devices or target.startswith(UNKNOWN):
        call.act("disk", f"{verb} {target}")
    else:
        call.write(target, "edit")


def _is_device(path: str) -> bool:
    return path.startswith("/dev/") and not path.startswith(("/dev/shm/", "/dev/null"))


def _likeliest_image(call: Invocation, names: list[str]) -> str:
    """The last name that is a file, or else the last that looks like one, or else the last."""
    files = [name for name in names if call.kind(name) == disk.FILE]
    return (files or [name for name in names if "." in name] or names)[-1]


def _alters(verb: str) -> Meaning:
    return lambda call, options, rest: _alter(call, verb, rest)


@program("mkfs mke2fs mkswap mkdosfs mkntfs mkexfatfs newfs newfs_apfs newfs_hfs newfs_msdos newfs_exfat")
def mkfs(call: Invocation) -> None:
    options = Options(call.args, "-t -L -U -O -E -d --type --label")
    rehearsal = options.has("-n") and call.name.startswith(("mke2fs", "mkfs.ext"))  # elsewhere it gives a label
    if not rehearsal and not options.has("--help --version -V"):
        _alter(call, "format", options.operands)


@program("parted")
def parted(call: Invocation) -> None:
    operands = Options(call.args, "-a --align").operands
    if operands[1:2] != ["help"] and not PARTED_CHANGES.isdisjoint(" ".join(operands[1:]).split()):
        _alter(call, "repartition", operands[:1])


@program("lvm lvresize " + " ".join(VOLUME_CHANGES))
def lvm(call: Invocation) -> None:
    words = call.args if call.name == "lvm" else [call.name, *call.args]
    options = Options(words, "-L -l -S --size --extents --select")
    table: Table = {name: ("disk", what) for name, what in VOLUME_CHANGES.items()}
    table["lvresize -L=-*|--size=-*|-l=-*|--extents=-*"] = table["lvreduce"]
    consult(call, table, options, "-t --test -h")
    call.by = call.name


@program("diskutil")
def diskutil(call: Invocation) -> None:
    verbs = [word.lower() for word in call.args[:3] if not word.startswith("/")]
    target = " ".join(call.args[-1:])
    if "deletesnapshot" in verbs:
        call.act("backup", "delete an APFS snapshot")
    elif UNKNOWN in target and "erasevolume" in verbs:
        return  # the usual way to make a RAM disk: `erasevolume HFS+ RAM $(hdiutil attach -nomount ram://…)`
    elif any(
        verb.startswith(("erase", "delete", "secureerase", "zerodisk", "randomdisk", "reformat"))
        or verb in ("partitiondisk", "splitpartition", "mergepartitions", "resetfusion")
        for verb in (verbs if verbs[:1] in (["apfs"], ["ap"], ["cs"], ["corestorage"], ["quiet"]) else verbs[:1])
    ):
        call.act("disk", f"erase or repartition {target}")


def _device_tool(names: str, table: Table, valued: str = "", harmless: str = "", clusters: bool = True) -> None:
    tool(__name__, names, {**table, "": None}, valued, harmless, clusters)


LISTING = "-l --list -V --version -h"
_device_tool("fdisk gdisk cfdisk cgdisk", {"!-x|-s|-d": _alters("repartition")}, harmless=LISTING)
_device_tool(
    "sfdisk", {"!-d|--dump|-J|--json|-s|-F|--list-free|--verify": _alters("repartition")}, "", LISTING + " -n --no-act"
)
_device_tool("sgdisk", {SGDISK_CHANGES.replace(" ", "|"): _alters("repartition")}, "-n -d -t -c -i -b", "-P --pretend")
_device_tool("wipefs", {"-a|--all|-o|--offset": _alters("wipe")}, "-o -t -O --offset --types", "-n --no-act")
_device_tool("blkdiscard", {"!-h": _alters("wipe")})
_device_tool("badblocks", {"-w": _alters("wipe")}, "-o -i")
_device_tool("blockdev", {"--setro|--setrw|--setbsz": _alters("change the mode of")})
_device_tool("hdparm", {"--security-erase|--security-erase-enhanced|--trim-sector-ranges": _alters("wipe")})
_device_tool("nvme", {"format|sanitize|delete-ns|write-zeroes": _alters("wipe")})
_device_tool("asr", {"restore --erase|-erase": ("disk", "erase the target volume")}, clusters=False)
_device_tool("dmsetup", {"remove|remove_all|wipe_table|clear": ("disk", "remove the mapped device {}")})
_device_tool(
    "cryptsetup",
    {
        "luksFormat|reencrypt": _alters("format"),
        "erase|luksErase|luksRemoveKey|luksKillSlot|luksHeaderRestore": _alters("destroy encryption keys of"),
    },
    "-d -c -s -h -S --key-file --type --cipher --key-size --hash --key-slot --header-backup-file",
)
_device_tool(
    "mdadm",
    {"-C|--create|--zero-superblock|-S|--stop|-f|--fail|-r|--remove|-G|--grow": ("disk", "change the RAID array {}")},
)
_device_tool(
    "zpool",
    {"destroy|labelclear|remove|detach": ("disk", "destroy or take apart the pool {}")},
    harmless="-n",
)
_device_tool(
    "zfs",
    {
        "destroy *@*|*#*": lambda call, options, rest: call.act("backup", f"destroy {options.operands[1]}"),
        "destroy": ("disk", "destroy the dataset {}"),
        "rollback": ("backup", "discard everything newer than the snapshot {}"),
    },
    harmless="-n",
)
_device_tool(
    "btrfs",
    {
        "su* d*": ("backup", "delete the subvolume or snapshot {}"),
        "dev* remove|delete": ("disk", "take a disk out of the file system: {}"),
        "check --repair|--init-csum-tree|--init-extent-tree": _alters("rewrite the file system on"),
    },
)
