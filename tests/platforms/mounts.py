"""Real disks for a test, mounted where only this process and its children see them."""

import ctypes
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

CLONE_NEWNS = 0x20000


def mount(*words, **options):
    return subprocess.run(["mount", "--no-mtab", *map(str, words)], capture_output=True, text=True, **options)


@contextmanager
def mounted(kind, settings, place, **options):
    """Skips the test where that cannot be done."""
    if sys.platform != "linux" or ctypes.CDLL(None).unshare(CLONE_NEWNS) or mount("--make-rprivate", "/").returncode:
        pytest.skip("no mount namespace can be made: that takes Linux, and root or `unshare -r`")
    place.mkdir()
    done = mount("--internal-only", "-t", kind, "-o", settings, "test-disk", place, **options)
    if done.returncode:
        pytest.skip(f"a {kind} disk cannot be mounted: {done.stderr}")
    try:
        yield place
    finally:
        subprocess.run(["umount", "--no-mtab", "--lazy", place], check=True)


@contextmanager
def caseless_disk(folder):
    """A folder that ignores letter case: on a Mac, `folder` itself."""
    (folder / "stored").mkdir()
    if (folder / "STORED").exists():
        yield folder
        return
    try:
        device = os.open("/dev/fuse", os.O_RDWR)
    except OSError as error:
        pytest.skip(f"the temp folder minds letter case, and FUSE cannot be used: {error}")
    settings = f"fd={device},rootmode=40000,user_id={os.getuid()},group_id={os.getgid()}"
    with mounted("fuse", settings, folder / "disk", pass_fds=[device]) as place:
        command = [sys.executable, Path(__file__).with_name("caseless.py"), str(device), folder / "stored"]
        server = subprocess.Popen(command, pass_fds=[device])
        os.close(device)
        try:
            yield place
        finally:
            server.kill()
            server.wait()
