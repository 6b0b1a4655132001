"""What the libraries of Python, Node, Bun and Deno do. A Node name is listed without its `Sync`."""

from __future__ import annotations

import posixpath

from . import UNKNOWN, WILD, Step
from .text import OPAQUE, basename, member, method, pairs, parent, path, tidy
from .values import ANY, FALSE, NONE, TRUE, Value, concat, derived, elements, leaks_of, listing

# Meaning, then the keywords of its positional parameters: the functions that have it.
# A `<type>.method` takes its receiver as the first argument.
TABLE = {
    "open file mode": "open io.open codecs.open gzip.open bz2.open tarfile.open zipfile.ZipFile fs.open <path>.open",
    "read": "<path>.read_text <path>.read_bytes fs.readFile fs.readJson fs.createReadStream Bun.file Deno.readFile "
    "Deno.readTextFile dotenv.dotenv_values pandas.read_csv",
    "write": "<path>.write_text <path>.write_bytes fs.writeFile fs.outputFile fs.writeJson fs.createWriteStream "
    "fs.truncate os.truncate Bun.write Deno.writeFile Deno.writeTextFile Deno.create",
    "fileinput files": "fileinput.input fileinput.FileInput",
    "append": "fs.appendFile",
    "touch": "<path>.touch fs.ensureFile",
    "mkdir name": "os.mkdir os.makedirs <path>.mkdir fs.mkdir fs.ensureDir fs.mkdirp Deno.mkdir",
    "delete path": "os.remove os.unlink <path>.unlink fs.unlink fs.rm Deno.remove",
    "delete-tree path": "shutil.rmtree fs.remove fs.emptyDir rimraf rimraf.sync rimraf.rimraf",
    "rmdir path": "os.rmdir os.removedirs <path>.rmdir fs.rmdir",
    "move src dst": "os.rename os.renames os.replace shutil.move <path>.rename <path>.replace fs.rename fs.move "
    "Deno.rename",
    "copy src dst": "shutil.copy shutil.copy2 shutil.copyfile fs.copyFile fs.cp Deno.copyFile",
    "copy-tree src dst": "shutil.copytree fs.copy",
    "link src dst": "os.symlink os.link fs.symlink fs.link Deno.symlink",
    "link_back": "<path>.symlink_to <path>.hardlink_to",
    "chdir path": "os.chdir process.chdir Deno.chdir",
    "shell command": "os.system os.popen subprocess.getoutput subprocess.getstatusoutput child_process.exec Bun.$ "
    "zx.$ asyncio.create_subprocess_shell",
    "spawn args": "subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen "
    "child_process.spawn child_process.execFile Bun.spawn Deno.Command execa.execa",
    "print": "print pprint.pprint pprint.pp sys.stdout.write sys.stderr.write sys.stdout.writelines console.log "
    "sys.stdout.buffer.write console.error console.info console.warn console.dir console.table process.stdout.write "
    "process.stderr.write",
    "dump obj fp": "json.dump yaml.dump yaml.safe_dump shutil.copyfileobj <file>.pipe",
    "evaluate": "exec eval Function vm.runInThisContext vm.runInNewContext",
    "stdin": "input",
    "database database": "sqlite3.connect duckdb.connect better-sqlite3 sqlite3.Database sqlite.Database "
    "sqlite.DatabaseSync sqlite",
    "server": "psycopg.connect psycopg2.connect pymysql.connect mysql.connector.connect asyncpg.connect pg.Client "
    "sqlalchemy.create_engine pg.Pool mysql.createConnection mysql2.createConnection",
    "sql": " ".join("<db>." + name for name in "execute executemany executescript exec run query prepare sql".split()),
    "http url data": "fetch node-fetch urllib.request.urlopen urllib.request.Request https.get http.get "
    + " ".join(f"{m}.{v}" for m in ("requests", "httpx", "axios") for v in "get head post put patch delete".split()),
    "request method url": "requests.request httpx.request",
    "retrieve url filename": "urllib.request.urlretrieve",
    "session": "requests.Session httpx.Client httpx.AsyncClient",
    "getenv key default": "os.getenv os.environ.get Deno.env.get",
    "require": "require import __import__ importlib.import_module",
    "join": "pathlib.Path pathlib.PurePath pathlib.PosixPath <path>.joinpath os.path.join path.join",
    "resolve": "os.path.abspath os.path.realpath <path>.resolve <path>.absolute path.resolve fs.realpath os.getcwd "
    "pathlib.Path.cwd process.cwd Deno.cwd",
    "respell": "os.path.dirname path.dirname os.path.basename path.basename os.path.expanduser <path>.expanduser "
    "os.path.expandvars <path>.with_name <path>.with_suffix pathlib.Path.home os.homedir tempfile.gettempdir "
    "os.tmpdir fs.mkdtemp shlex.quote URL",
    "temporary": "tempfile.mkdtemp tempfile.mktemp tempfile.mkstemp tempfile.TemporaryDirectory "
    "tempfile.NamedTemporaryFile Deno.makeTempDir Deno.makeTempFile",
    "glob pathname": "glob.glob glob.iglob glob.sync glob.globSync fs.glob <path>.glob <path>.rglob <path>.iterdir "
    "os.listdir os.scandir fs.readdir os.walk",
    "same": "str String list tuple set sorted reversed iter os.fspath os.path.normpath path.normalize Array.from "
    "util.promisify url.fileURLToPath textwrap.dedent sqlalchemy.text contextlib.closing Buffer.from Set",
    "collection": "enumerate zip Object.entries Object.keys Object.values shlex.split",
    "carry": "repr dict next bytes compile json.load json.loads json.dumps JSON.parse JSON.stringify yaml.load "
    "yaml.safe_load tomllib.load tomllib.loads csv.reader csv.DictReader base64.b64encode base64.b64decode "
    "re.findall re.finditer re.search re.match re.sub re.split pprint.pformat dotenv.parse",
}
MEANINGS = {name: meaning.split() for meaning, names in TABLE.items() for name in names.split()}
MEANINGS.update({name[:-4]: meaning for name, meaning in MEANINGS.items() if name.endswith("Sync")})
ALIASES = {
    **dict.fromkeys(("fs/promises", "fs.promises", "fs-extra"), "fs"),
    **{"path.posix": "path", "posixpath": "os.path", "bun": "Bun", "mysql2/promise": "mysql2", "builtins.open": "open"},
}
PATH_ONLY = frozenset("write_text write_bytes read_text read_bytes unlink touch rglob iterdir with_suffix".split())
ENVIRONMENTS = ("os.environ", "process.env", "Bun.env")
STREAMS = ("sys.stdout", "sys.stderr", "process.stdout", "process.stderr", "Bun.stdout")
INPUTS = ("sys.stdin", "process.stdin", "Bun.stdin")
INPUT = Value(leaks=(Step("eval-input"),))


def module(name: str) -> Value:
    name = name.split(":")[-1]  # node:fs, bun:sqlite
    return Value(name=ALIASES.get(name, name))


class Call:
    """One call of a library function. `options` has Python's keywords and JavaScript's trailing object."""

    def __init__(self, name: str, args: list[Value], named: dict[str, Value]) -> None:
        self.name, self.verb, self.args = name, name.rpartition(".")[2], args
        self.meaning, *keywords = MEANINGS[name]
        self.options = dict(named)
        for arg in args[1:]:
            self.options.update(arg.fields or {})
        padded = [*args, *(named.get(key, NONE) for key in keywords[len(args) :]), NONE, NONE]
        self.first, self.second = padded[:2]

    def option(self, name: str) -> Value:
        return self.options.get(name, NONE)

    def has(self, name: str) -> bool:
        return self.option(name) not in (NONE, FALSE)


class Library:
    """Turns library calls into steps. The method `on_x` carries out the meaning `x`."""

    def __init__(self, env: dict[str, str], known: dict[str, Value]) -> None:
        self.steps: list[Step] = []
        self.env = dict(env)
        self.known = known  # names such as sys.argv
        self.arguments = [item for value in known.values() for item in value.items or ()]  # the command line
        self.cwd = env.get("PWD", UNKNOWN)
        self.files_read: set[str] = set()

    def emit(self, kind: str, *args: str) -> None:
        if kind == "replace" and tidy(args[0]) in self.files_read:
            kind = "edit"
        prefix = "" if kind in ("shell", "sql", "http") else WILD
        step = Step(kind, tuple(prefix + arg.replace(WILD, "") if WILD in arg else arg for arg in args))
        if kind == "chdir" or self.steps[-1:] != [step]:
            self.steps.append(step)

    def attribute(self, owner: Value, name: str) -> Value:
        if owner.fields and name in owner.fields:
            return owner.fields[name]
        if owner.name in ENVIRONMENTS and name not in ("get", "copy", "items"):
            return self.variable(name)
        if owner.name in ("<path>", "<file>", "<entry>"):
            if name == "path" or (name == "name" and owner.name == "<file>"):
                return Value(owner.text)
            if name in ("name", "stem", "suffix"):
                stem, suffix = posixpath.splitext(basename(owner.text))
                return Value({"name": stem + suffix, "stem": stem, "suffix": suffix or UNKNOWN}[name])
            if name == "parents":
                folders = [path(parent(owner.text))]
                while len(folders) < 9:
                    folders.append(path(parent(folders[-1].text)))
                return listing(folders)
            if name == "parent":
                return path(parent(owner.text))
        if owner.name and owner.name[0] != "<" and len(owner.name) < 99:
            full = owner.name if name == "default" else f"{owner.name}.{name}"
            return INPUT if full in INPUTS else self.known.get(full) or module(full)
        return ANY if name in OPAQUE else derived(owner)

    def item(self, owner: Value, key: Value) -> Value:
        if owner.name in ENVIRONMENTS:
            return self.variable(key.text)
        return self.attribute(owner, key.text) if owner.name[:1].isalpha() else member(owner, key.text)

    def variable(self, name: str) -> Value:
        if name in self.env:
            return Value(self.env[name], "", (Step("show-variable", (name,)),))
        return Value(UNKNOWN, "<unset>", (Step("show-variable", (name,)),))

    def call(self, function: Value, args: list[Value], named: dict[str, Value]) -> Value:
        name = function.name[:-4] if function.name.endswith("Sync") else function.name
        if name not in MEANINGS:
            return Value(name="require") if name.endswith("createRequire") else ANY
        call = Call(name, args, named)
        handler = getattr(self, "on_" + call.meaning, self.on_plain)
        return handler(call) or ANY

    def call_method(self, owner: Value, name: str, args: list[Value], named: dict[str, Value]) -> Value:
        if owner.name[:1] not in ("", "<") or name in (owner.fields or ()):
            return self.call(self.attribute(owner, name), args, named)
        kind = "<path>" if name in PATH_ONLY else "<db>" if name.startswith("execute") else owner.name
        if f"{kind}.{name}" in MEANINGS:
            return self.call(Value(name=f"{kind}.{name}"), [owner, *args], named)
        if kind == "<file>" and name in ("delete", "unlink"):  # Bun.file(path).delete()
            self.emit("delete", owner.text)
        if kind in ("<db>", "<file>"):
            return owner if kind == "<db>" else derived(owner)
        return method(owner, name, args, named)

    # Files

    def on_plain(self, call: Call) -> Value | None:
        kind = call.meaning
        if call.has("recursive"):
            kind = {"delete": "delete-tree", "rmdir": "delete-tree", "copy": "copy-tree"}.get(kind, kind)
        count = 2 if kind in ("move", "copy", "copy-tree", "link") else 1
        self.emit(kind, *(call.first.text, call.second.text)[:count])
        return path(call.second.text)

    def on_link_back(self, call: Call) -> None:
        self.emit("link", call.second.text, call.first.text)

    def on_chdir(self, call: Call) -> None:
        self.emit("chdir", call.first.text)
        self.cwd = self.absolute(call.first.text)

    def on_read(self, call: Call) -> Value:
        text = ".env" if call.verb == "dotenv_values" and not call.args else call.first.text
        if text in ("0", "/dev/stdin") or call.first is INPUT:
            return INPUT
        if text != UNKNOWN:
            self.files_read.add(tidy(text))
        leaks = (Step("show", (text,)),)
        is_handle = call.meaning == "open" or call.verb in ("file", "createReadStream")
        return Value(text, "<file>", leaks) if is_handle else Value(leaks=leaks)

    def on_open(self, call: Call) -> Value:
        mode = call.second.text.partition(":")[0]  # tarfile has "w:gz" and "r:xz"
        for letter, kind in (("a", "append"), ("x", "touch"), ("w", "replace"), ("+", "edit")):
            if letter in mode and call.first.name != "<number>":
                self.emit(kind, call.first.text)
                if kind != "edit":
                    return Value(call.first.text, "<file>")
        return self.on_read(call)

    def on_write(self, call: Call) -> None:
        flag = call.options.get("flag", call.option("flags")).text
        if call.first.name in STREAMS:
            self.reveal(call.second)
        elif call.first.name != "<number>":
            kind = "append" if "a" in flag or call.has("append") else "touch" if "x" in flag else "replace"
            self.emit(kind, call.first.text)

    def on_fileinput(self, call: Call) -> Value:
        files = call.first.items or [call.first]
        if not call.has("inplace") and call.second is not TRUE:
            return Value(leaks=tuple(Step("show", (file.text,)) for file in files))
        for file in files:
            self.emit("edit", file.text)
        return ANY  # what it prints goes into the file

    # Output, processes and the network

    def reveal(self, *values: Value, prefix: str = "show") -> None:
        for step in leaks_of(values):
            if step.kind.startswith(prefix):
                self.emit(step.kind, *step.args)

    def on_print(self, call: Call) -> None:
        if not call.has("file") or call.option("file").name in STREAMS:
            self.reveal(*call.args)

    def on_dump(self, call: Call) -> Value:
        if call.second.name in STREAMS:
            self.reveal(call.first)
        return derived(call.first)

    def on_evaluate(self, call: Call) -> None:
        self.reveal(*call.args, prefix="eval")

    def on_stdin(self, call: Call) -> Value:
        return INPUT

    def start(self, call: Call, kind: str, *args: str) -> None:
        folder = call.option("cwd")
        if folder is not NONE:
            self.emit("chdir", folder.text)
        self.emit(kind, *args)
        if folder is not NONE:
            self.emit("chdir", self.cwd)

    def on_shell(self, call: Call) -> None:
        self.on_evaluate(call)
        self.start(call, "shell", call.first.text)

    def on_spawn(self, call: Call) -> None:
        command = (call.first.fields or {}).get("cmd", call.first)
        words = list(command.items or [command])
        if not call.name.startswith("subprocess"):
            rest = call.options.get("args", call.second)
            is_list = rest is not NONE and rest.fields is None and not rest.code
            words += rest.items if rest.items is not None else [ANY] * is_list
        elif call.has("shell"):
            del words[1:]  # the others are the shell's own arguments
        if call.has("shell"):
            self.reveal(*words, prefix="eval")
            self.start(call, "shell", concat(*words, between=" ").text)
        else:
            self.start(call, "run", *(word.text for word in words))

    def on_database(self, call: Call) -> Value:
        return Value(":memory:" if call.first is NONE else call.first.text, "<db>")

    def on_server(self, call: Call) -> Value:
        return Value(name="<db>")

    def on_sql(self, call: Call) -> Value | None:
        if call.second.text != UNKNOWN:
            self.emit("sql", call.first.text if call.first.name == "<db>" else UNKNOWN, call.second.text)
        return call.first if call.first.name == "<db>" else None

    def on_http(self, call: Call) -> Value:
        verb = call.verb
        if verb in ("fetch", "node-fetch", "urlopen", "Request"):
            has_body = verb in ("urlopen", "Request") and call.second is not NONE
            verb = call.option("method").text if call.has("method") else "POST" if has_body else "GET"
        if call.verb == "Request":
            return Value(call.first.text, "<request>", fields={"method": Value(verb)})
        return self.fetch((call.first.fields or {}).get("method", Value(verb)).text, call.first.text)

    def fetch(self, verb: str, url: str) -> Value:
        self.emit("http", verb.upper(), url)
        return Value(leaks=(Step("eval-download", (url,)),))

    def on_request(self, call: Call) -> Value:
        return self.fetch(call.first.text, call.second.text)

    def on_retrieve(self, call: Call) -> None:
        self.fetch("GET", call.first.text)
        if call.second is not NONE:
            self.emit("replace", call.second.text)

    def on_session(self, call: Call) -> Value:
        return module("requests")

    # Calls that only make a value

    def on_getenv(self, call: Call) -> Value:
        value = self.variable(call.first.text)
        return Value(call.second.text, "", value.leaks) if value.name and call.second is not NONE else value

    def on_require(self, call: Call) -> Value:
        return self.on_read(call) if call.first.text.endswith(".json") else module(call.first.text)

    def absolute(self, *parts: str) -> str:
        text = path(*parts).text
        return text if text.startswith(UNKNOWN) else tidy(path(self.cwd, text).text)

    def on_join(self, call: Call) -> Value:
        if call.name == "path.join":  # Node's join does not start again at an absolute part
            return Value(tidy(concat(*(arg for arg in call.args if arg.text), between="/").text))
        joined = path(*(arg.text for arg in call.args))
        return Value(joined.text) if call.name == "os.path.join" else joined

    def on_resolve(self, call: Call) -> Value:
        parts = call.args if call.name == "path.resolve" else call.args[:1]
        return Value(
            self.absolute(*(part.text for part in parts)), "<path>" if call.name[:5] in ("<path", "pathl") else ""
        )

    def on_respell(self, call: Call) -> Value:
        text, other, verb = call.first.text, call.second.text, call.verb
        home = self.env.get("HOME", UNKNOWN)
        if verb in ("dirname", "basename"):
            text = parent(text) if verb == "dirname" else basename(text)
        elif verb == "expanduser":
            text = home + text[1:] if text.partition("/")[0] == "~" else text
        elif verb == "expandvars":
            parts = text.split("/")
            text = "/".join(self.variable(part.strip("${}")).text if "$" in part else part for part in parts[:99])
        elif verb == "with_suffix":
            text = posixpath.splitext(text)[0] + other
        elif verb == "with_name":
            text = tidy(path(parent(text), other).text)
        elif verb == "URL":
            text = (
                text if call.second is NONE else tidy(path(parent(other), text).text) if other[:1] == "/" else UNKNOWN
            )
        elif verb == "quote":
            text = "'" + text.replace("'", "'\\''") + "'"
        elif verb == "mkdtemp":
            text += "XXXXXX"
        else:
            text = home if verb.startswith("home") else self.env.get("TMPDIR", "/tmp")
        return Value(concat(Value(text)).text, "<path>" if call.name.startswith(("<path>", "pathlib")) else "")

    def on_temporary(self, call: Call) -> Value:
        folder = call.option("dir").text if call.has("dir") else self.env.get("TMPDIR", "/tmp")
        made = Value(path(folder, "tmpXXXXXX").text, "<file>")
        return listing([Value("3", "<number>"), made]) if call.verb == "mkstemp" else made

    def on_glob(self, call: Call) -> Value:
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
            return listing([path(folder, WILD + "**/" * (call.verb == "rglob") + call.second.text)])
        head, star, tail = folder.partition("*")  # the mark stays beside the pattern when a folder is put before it
        return listing([Value(head + WILD + star + tail)])

    def on_same(self, call: Call) -> Value:
        if not call.args:
            return listing([])
        if call.first.fields and call.verb in ("list", "tuple", "set", "sorted"):
            return listing(elements(call.first))  # the keys alone
        return Value(call.first.text, "", call.first.leaks) if call.verb in ("str", "String") else call.first

    def on_collection(self, call: Call) -> Value:
        if call.verb == "enumerate":
            return listing([listing([ANY, item]) for item in elements(call.first)])
        if call.verb == "zip":
            columns = [elements(arg) for arg in call.args]
            rows = range(max(map(len, columns), default=0))
            return listing([listing([column[min(row, len(column) - 1)] for column in columns]) for row in rows])
        if call.verb == "split":
            import shlex

            try:
                return listing([Value(word) for word in shlex.split(call.first.text)])
            except ValueError:
                return ANY
        return pairs(call.first) if call.verb == "entries" else method(call.first, call.verb, [], {})

    def on_carry(self, call: Call) -> Value:
        return derived(*call.args)
