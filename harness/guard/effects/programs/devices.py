"""Phones and tablets. An app's data on a physical one is an only copy. An emulator or unnamed device is scratch."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.model import REMOTE_HOME, UNKNOWN, Run
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.programs.table import tool
from harness.guard.effects.values import spaced
from harness.text.shell_quotes import in_quotes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.programs.table import Deed

UNINSTALLS: Deed = ("database", "uninstall, with its data on the device, the app {}")
ERASES: Deed = ("database", "erase the device's data")
SHARED_STORAGE = ("/sdcard", "/storage")
APP_DATA = ("/data/data", "/data/user", "/sdcard/Android/data", "/storage/emulated/0/Android/data", REMOTE_HOME)
CACHES = frozenset(("cache", "code_cache"))


@program("adb")
def adb(call: Invocation) -> None:
    call.opaque()
    options = Options(call.args, "-s -t -H -P -L", ordered=True)
    device = _physical_device(call, options)
    if not device or not options.operands:
        return
    verb, *rest = options.operands
    call.by = f"adb {verb}"
    if verb == "uninstall":
        losses = [_package_loss(options.operands)]
    elif verb in ("shell", "exec-out"):
        command = Options(rest, "-e", ordered=True).operands
        if verb == "exec-out":  # unlike `shell`, it quotes the arguments
            command[1:] = map(in_quotes, command[1:])
        losses = [_loss(run) for run in _programs_run(call, command, device)]
    else:
        return
    for loss in filter(None, losses):
        call.act("database", f"{loss} on {device}")


def gradle_uninstalls(call: Invocation, task: str) -> None:
    """Record an Android build's `uninstall…` task, if the call points it at a physical device."""
    if device := _physical_device(call, Options([])):
        call.act("database", f"uninstall the app with its data ({task}) on {device}")


def _physical_device(call: Invocation, options: Options) -> str:
    """The device's name, if it is plainly a physical one. A network address may as well be an emulator's."""
    if options.has("-d"):
        return "the USB device"
    serial = options.value("-s") or ("" if options.has("-e -t") else call.variable("ANDROID_SERIAL"))
    is_unclear = not serial or UNKNOWN in serial or (":" in serial and not serial.startswith("usb:"))
    return "" if is_unclear or serial.lower().startswith("emulator") else f"the device {serial}"


def _programs_run(call: Invocation, command: list[str], device: str) -> list[Run]:
    """The programs that a command starts on the device. Its other effects are dropped: the rules are for computers."""
    effects = call.shell.effects
    first = len(effects)
    text, call.stdin = spaced(command) if command else call.stdin or "", None
    call.run_shell(text, host=device)
    call.output = UNKNOWN
    runs = [effect for effect in effects[first:] if isinstance(effect, Run)]
    del effects[first:]
    return runs


@program("run-as")
def run_as(call: Invocation) -> None:
    """Run a command as an Android app, in its data folder."""
    call.run(Options(call.args[1:], "--user", ordered=True).operands)


def _loss(run: Run) -> str:
    if run.program == "pm":
        return _package_loss(run.args)
    if run.program == "cmd" and run.args[:1] == ["package"]:
        return _package_loss(run.args[1:])
    if run.program != "rm":
        return ""
    options = Options(run.args)
    lost = [name for name in options.operands if _holds_data(disk.join(run.site.cwd, name), options.has("-r -R"))]
    return f"delete {lost[0]}" if lost else ""


def _package_loss(args: list[str]) -> str:
    """What the package manager's `clear` or `uninstall` loses."""
    options = Options(args, "--user --versionCode")
    if options.operands[:1] not in (["clear"], ["uninstall"]) or options.has("-k --cache-only"):
        return ""
    return f"wipe the data of {' '.join(options.operands[1:2])}"


def _holds_data(path: str, recursive: bool) -> bool:
    """Whether a path is in an app's own data, or is a whole folder of the user's."""
    folders = APP_DATA + (SHARED_STORAGE if recursive else ())
    return CACHES.isdisjoint(path.split("/")) and any(disk.within(disk.normal(path), folder) for folder in folders)


# These reach only physical devices.
tool(__name__, "fastboot", {"erase|format* userdata": ERASES, "-w": ERASES}, "-s -S --slot", "-h")
tool(__name__, "devicectl", {"device uninstall app": UNINSTALLS}, "-d --device -j --json-output -t --timeout", "-h")
tool(__name__, "ideviceinstaller", {"uninstall": UNINSTALLS, "-U|--uninstall": UNINSTALLS}, "-u --udid", "-h")
tool(__name__, "idevicerestore", {"-e|--erase": ERASES}, "-u --udid -i --ecid", "-h -n --no-action")
tool(__name__, "cfgutil", {"erase|restore": ERASES, "remove-app": UNINSTALLS}, "-e --ecid")
tool(__name__, "pymobiledevice3", {"apps uninstall": UNINSTALLS, "profile erase-device": ERASES}, "--udid", "-h")
tool(
    __name__,
    "ios-deploy",
    {
        "-r|--uninstall|-9|--uninstall_only": UNINSTALLS,
        "-R|--rm|-X|--rmtree": ("database", "delete the app's files on the device {}"),
    },
    "-i --id -b --bundle -1 --bundle_id -a --args -t --timeout",
)
