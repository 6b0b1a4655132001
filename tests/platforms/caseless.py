"""A disk like APFS for Linux: it keeps a name as it was given, and finds it in any letter case or form of accents.

Usage: caseless.py DESCRIPTOR FOLDER. It serves FOLDER on an open /dev/fuse, by version 7.19 of <linux/fuse.h>.
A node is a descriptor of the file. Each spelling has its own, or the kernel would skip a rename that changes only case.
"""

import errno
import os
import resource
import stat
import struct
import sys
from unicodedata import normalize

OPERATIONS = {
    **{1: "lookup", 3: "getattr", 4: "setattr", 5: "readlink", 6: "symlink", 8: "mknod", 9: "mkdir", 10: "unlink"},
    **{11: "rmdir", 12: "rename", 14: "open", 15: "read", 16: "write", 18: "release", 26: "init", 27: "opendir"},
    **{28: "readdir", 29: "releasedir"},
}
UNANSWERED = (2, 36, 42)  # forget, interrupt, and forget many
ROOT, BIG_WRITES, MAX_WRITE = 1, 1 << 5, 1 << 17
SET_MODE, SET_SIZE, SET_MTIME, SET_MTIME_NOW = 1, 1 << 3, 1 << 5, 1 << 8


def folded(name):
    return normalize("NFD", os.fsdecode(name).casefold())


def place(node):
    return b"/proc/self/fd/%d" % node


def stored(folder, name):
    name = name.partition(b"\0")[0]
    if not os.path.lexists(place(folder) + b"/" + name):
        name = next((entry for entry in os.listdir(place(folder)) if folded(entry) == folded(name)), name)
    return place(folder) + b"/" + name


def attributes(node):
    found = os.fstat(node)
    seconds, rest = zip(*[divmod(time, 10**9) for time in (found.st_atime_ns, found.st_mtime_ns, found.st_ctime_ns)])
    owner = (found.st_mode, found.st_nlink, found.st_uid, found.st_gid)
    return struct.pack("6Q10I", found.st_ino, found.st_size, found.st_blocks, *seconds, *rest, *owner, 0, 4096, 0)


class Disk:
    """A method takes the node and the request's bytes, and gives the reply's."""

    def __init__(self):
        self.nodes, self.listings = {}, {}

    def init(self, node, data):
        return struct.pack("4I2HI", 7, 19, 0, BIG_WRITES, 0, 0, MAX_WRITE)

    def lookup(self, folder, name):
        path = stored(folder, name)
        found = os.lstat(path)  # following a link could lead to this very disk, and wait for ever
        key = (folder, name, found.st_ino)
        if key not in self.nodes:
            self.nodes[key] = os.open(path, os.O_PATH | os.O_NOFOLLOW)
        # For speed, the kernel may remember a folder under its stored name: so remove or rename one only by that name.
        seconds = 60 if path.endswith(b"/" + name[:-1]) and stat.S_ISDIR(found.st_mode) else 0
        return struct.pack("Q8xQ16x", self.nodes[key], seconds) + attributes(self.nodes[key])

    def getattr(self, node, data):
        return bytes(16) + attributes(node)

    def setattr(self, node, data):
        wanted, size, seconds, rest, mode = struct.unpack_from("I12xQ16xQ12xI4xI", data)
        if wanted & SET_MODE:
            os.chmod(place(node), mode)
        if wanted & SET_SIZE:
            os.truncate(place(node), size)
        if wanted & SET_MTIME_NOW:
            os.utime(place(node))
        elif wanted & SET_MTIME:
            os.utime(place(node), ns=(seconds * 10**9 + rest,) * 2)
        return self.getattr(node, data)

    def readlink(self, node, data):
        return os.readlink(b"", dir_fd=node)

    def symlink(self, folder, data):
        name, target, _ = data.split(b"\0")
        os.symlink(target, stored(folder, name))
        return self.lookup(folder, name + b"\0")

    def mknod(self, folder, data):
        os.mknod(stored(folder, data[16:]), *struct.unpack_from("I", data))
        return self.lookup(folder, data[16:])

    def mkdir(self, folder, data):
        os.mkdir(stored(folder, data[8:]), *struct.unpack_from("I", data))
        return self.lookup(folder, data[8:])

    def unlink(self, folder, name):
        os.unlink(stored(folder, name))

    def rmdir(self, folder, name):
        os.rmdir(stored(folder, name))

    def rename(self, folder, data):
        (other,), (old, new, _) = struct.unpack_from("Q", data), data[8:].split(b"\0")
        source, target = stored(folder, old), stored(other, new)
        os.rename(source, place(other) + b"/" + new if source == target else target)

    def open(self, node, data):
        return struct.pack("Q8x", os.open(place(node), struct.unpack_from("I", data)[0] & (os.O_ACCMODE | os.O_APPEND)))

    def read(self, node, data):
        file, offset, size = struct.unpack_from("QQI", data)
        return os.pread(file, size, offset)

    def write(self, node, data):
        file, offset = struct.unpack_from("QQ", data)
        return struct.pack("I4x", os.pwrite(file, data[40:], offset))

    def release(self, node, data):
        os.close(*struct.unpack_from("Q", data))

    def opendir(self, node, data):
        handle = max(self.listings, default=0) + 1
        self.listings[handle] = os.listdir(place(node))
        return struct.pack("Q8x", handle)

    def readdir(self, node, data):
        handle, offset, size = struct.unpack_from("QQI", data)
        reply = b""
        for following, name in enumerate(self.listings[handle][offset:], offset + 1):
            entry = struct.pack("QQI4x", following, following, len(name)) + name + bytes(-len(name) % 8)
            if len(reply + entry) > size:
                break
            reply += entry
        return reply

    def releasedir(self, node, data):
        del self.listings[struct.unpack_from("Q", data)[0]]


def serve(device, folder):
    """Until the disk is unmounted."""
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    os.umask(0)
    disk = Disk()
    os.dup2(os.open(folder, os.O_PATH), ROOT)  # the kernel's number for the top folder
    while True:
        try:
            request = os.read(device, 2 * MAX_WRITE)
        except OSError:
            return
        code, serial, node = struct.unpack_from("4xIQQ", request)
        reply, error = b"", 0 if code in OPERATIONS else errno.ENOSYS
        try:
            reply = b"" if error else getattr(disk, OPERATIONS[code])(node, request[40:]) or b""
        except OSError as failure:
            error = failure.errno
        if code not in UNANSWERED:
            os.write(device, struct.pack("IiQ", 16 + len(reply), -error, serial) + reply)


if __name__ == "__main__":
    serve(int(sys.argv[1]), sys.argv[2])
