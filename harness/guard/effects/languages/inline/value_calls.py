"""Library functions that only make a value: a path, a text or a collection."""

from __future__ import annotations

import posixpath

from harness.base import disk
from harness.guard.effects.model import UNKNOWN
from harness.text.shell_quotes import in_quotes

from . import WILD
from .calls import means
from .decoding import decoded
from .operations import basename, method, pairs, parent, path, tidy
from .values import ANY, NONE, Value, concat, derived, elements, listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .calls import Call
    from .library import Library

DECODERS = {
    "base64": "base64.b64decode base64.urlsafe_b64decode base64.decodebytes atob",
    "base32": "base64.b32decode",
    "hex": "bytes.fromhex binascii.unhexlify",
}
ENCODINGS = {name: encoding for encoding, names in DECODERS.items() for name in names.split()}


def _place(call: Call, text: str) -> Value:
    """A path object where the function is pathlib's, and else a string."""
    return Value(concat(Value(text)).text, "<path>" if call.name.startswith(("<path>", "pathlib")) else "")


@means("pathlib.Path pathlib.PurePath pathlib.PosixPath <path>.joinpath os.path.join")
def join(library: Library, call: Call) -> Value:
    return _place(call, path(*(arg.text for arg in call.args)).text)


@means("path.join")
def node_join(library: Library, call: Call) -> Value:
    """The joined path. Unlike Python, Node does not start again at an absolute part."""
    return Value(tidy(concat(*(arg for arg in call.args if arg.text), between="/").text))


@means(
    "os.path.abspath os.path.realpath <path>.resolve <path>.absolute path.resolve fs.realpath os.getcwd "
    "pathlib.Path.cwd process.cwd Deno.cwd"
)
def resolve(library: Library, call: Call) -> Value:
    parts = call.args if call.name == "path.resolve" else call.args[:1]
    return _place(call, library.absolute(*(part.text for part in parts)))


@means("os.path.dirname path.dirname os.path.basename path.basename")
def path_part(library: Library, call: Call) -> Value:
    return Value((parent if call.verb == "dirname" else basename)(call.first.text))


@means("<path>.with_name")
def with_name(library: Library, call: Call) -> Value:
    return path(tidy(path(parent(call.first.text), call.second.text).text))


@means("<path>.with_suffix")
def with_suffix(library: Library, call: Call) -> Value:
    return path(posixpath.splitext(call.first.text)[0] + call.second.text)


@means("URL")
def url(library: Library, call: Call) -> Value:
    text, base = call.first.text, call.second.text
    return Value(text if call.second is NONE else tidy(path(parent(base), text).text) if base[:1] == "/" else UNKNOWN)


@means("os.path.expanduser <path>.expanduser pathlib.Path.home os.homedir")
def expand_user(library: Library, call: Call) -> Value:
    text = call.first.text if call.verb == "expanduser" else "~"
    return _place(call, disk.from_home(text, library.setting("HOME", UNKNOWN)))


@means("os.path.expandvars")
def expand_variables(library: Library, call: Call) -> Value:
    parts = [
        library.variable(part.strip("${}")).text if "$" in part else part for part in call.first.text.split("/", 99)
    ]
    return _place(call, "/".join(parts))


@means("os.getenv os.environ.get Deno.env.get", "key default")
def getenv(library: Library, call: Call) -> Value:
    value = library.variable(call.first.text)
    return Value(call.second.text, "", value.leaks) if value.name and call.second is not NONE else value


@means("tempfile.gettempdir os.tmpdir")
def temp_folder(library: Library, call: Call) -> Value:
    return Value(library.setting("TMPDIR", "/tmp"))


@means("fs.mkdtemp")
def node_temporary(library: Library, call: Call) -> Value:
    return _place(call, call.first.text + "XXXXXX")


@means(
    "tempfile.mkdtemp tempfile.mktemp tempfile.mkstemp tempfile.TemporaryDirectory tempfile.NamedTemporaryFile "
    "Deno.makeTempDir Deno.makeTempFile"
)
def temporary(library: Library, call: Call) -> Value:
    folder = call.option("dir").text if call.has("dir") else library.setting("TMPDIR", "/tmp")
    made = Value(path(folder, "tmpXXXXXX").text, "<file>")
    return listing([Value("3", "<number>"), made]) if call.verb == "mkstemp" else made


@means(
    "glob.glob glob.iglob glob.sync fs.glob <path>.glob <path>.rglob <path>.iterdir os.listdir os.scandir fs.readdir "
    "os.walk",
    "pathname",
)
def glob(library: Library, call: Call) -> Value:
    folder = "." if call.first is NONE else call.first.text
    if call.verb == "walk":
        names = listing([Value(WILD + "*")])
        return listing([listing([Value(path(folder, WILD + "**").text), names, names])])
    if call.verb in ("listdir", "readdir"):
        name = Value(WILD + ("**/*" if call.has("recursive") else "*"))
        return listing([Value(name.text, "<entry>") if call.has("withFileTypes") else name])
    if call.verb in ("iterdir", "scandir"):
        return listing([path(folder, WILD + "*")])
    if call.name.startswith("<path>"):
        return listing([path(folder, WILD + ("**/" if call.verb == "rglob" else "") + call.second.text)])
    head, star, tail = folder.partition("*")  # the mark stays beside the pattern when a folder is put before it
    return listing([Value(head + WILD + star + tail)])


@means("shlex.quote")
def quote(library: Library, call: Call) -> Value:
    return concat(Value(in_quotes(call.first.text)))


@means("shlex.split")
def split(library: Library, call: Call) -> Value:
    import shlex

    try:
        return listing([Value(word) for word in shlex.split(call.first.text)])
    except ValueError:
        return ANY


@means(" ".join([*ENCODINGS, "Buffer.from"]))
def decode(library: Library, call: Call) -> Value:
    encoding = ENCODINGS.get(call.name, call.second.text.replace("base64url", "base64"))
    if encoding not in DECODERS:
        return call.first
    return Value(decoded(call.first.text, encoding).replace(WILD, UNKNOWN), leaks=call.first.leaks)


@means(
    "str String list tuple set sorted reversed iter os.fspath os.path.normpath path.normalize Array.from "
    "util.promisify url.fileURLToPath textwrap.dedent sqlalchemy.text contextlib.closing Set"
)
def same(library: Library, call: Call) -> Value:
    if not call.args:
        return listing([])
    if call.first.fields and call.verb in ("list", "tuple", "set", "sorted"):
        return listing(elements(call.first))  # the keys alone
    return Value(call.first.text, "", call.first.leaks) if call.verb in ("str", "String") else call.first


@means("enumerate")
def enumerate_(library: Library, call: Call) -> Value:
    return listing([listing([ANY, item]) for item in elements(call.first)])


@means("zip")
def zip_(library: Library, call: Call) -> Value:
    columns = [elements(arg) for arg in call.args]
    rows = range(max(map(len, columns), default=0))
    return listing([listing([column[min(row, len(column) - 1)] for column in columns]) for row in rows])


@means("Object.entries Object.keys Object.values")
def members(library: Library, call: Call) -> Value:
    return pairs(call.first) if call.verb == "entries" else method(call.first, call.verb, [], {})


@means(
    "repr dict next bytes compile json.load json.loads json.dumps JSON.parse JSON.stringify yaml.load yaml.safe_load "
    "tomllib.load tomllib.loads csv.reader csv.DictReader base64.b64encode re.findall re.finditer re.search re.match "
    "re.sub re.split pprint.pformat dotenv.parse"
)
def carry(library: Library, call: Call) -> Value:
    """A result that is not known, but gives away whatever the arguments would."""
    return derived(*call.args)
