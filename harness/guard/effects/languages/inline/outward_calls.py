"""Library functions that reach outside the program: its output, other programs, databases and the network."""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN

from . import Step
from .calls import INPUT, STREAMS, means, module
from .values import ANY, NONE, Value, concat, derived

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .calls import Call
    from .library import Library

HTTP_CLIENTS, HTTP_VERBS = ("requests", "httpx", "axios"), ("get", "head", "post", "put", "patch", "delete")


@means(
    "print pprint.pprint pprint.pp sys.stdout.write sys.stderr.write sys.stdout.writelines sys.stdout.buffer.write "
    "console.log console.error console.info console.warn console.dir console.table process.stdout.write "
    "process.stderr.write"
)
def print_(library: Library, call: Call) -> None:
    if not call.has("file") or call.option("file").name in STREAMS:
        library.reveal(*call.args)


@means("json.dump yaml.dump yaml.safe_dump shutil.copyfileobj <file>.pipe", "obj fp")
def dump(library: Library, call: Call) -> Value:
    if call.second.name in STREAMS:
        library.reveal(call.first)
    return derived(call.first)


@means("input")
def input_(library: Library, call: Call) -> Value:
    return INPUT


@means("exec eval Function vm.runInThisContext vm.runInNewContext")
def evaluate(library: Library, call: Call) -> None:
    library.reveal(*call.args, prefix="eval")


@means(
    "os.system os.popen subprocess.getoutput subprocess.getstatusoutput asyncio.create_subprocess_shell "
    "child_process.exec Bun.$ zx.$",
    "command",
)
def shell(library: Library, call: Call) -> None:
    evaluate(library, call)
    _start(library, call, "shell", call.first.text)


@means(
    "subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen "
    "child_process.spawn child_process.execFile Bun.spawn Deno.Command execa.execa",
    "args",
)
def spawn(library: Library, call: Call) -> None:
    command = (call.first.fields or {}).get("cmd", call.first)
    words = list(command.items or [command])
    if not call.name.startswith("subprocess"):
        words += _separate_arguments(call)
    elif call.has("shell"):
        del words[1:]  # the others are the shell's own arguments
    if call.has("shell"):
        library.reveal(*words, prefix="eval")
        _start(library, call, "shell", concat(*words, between=" ").text)
    else:
        _start(library, call, "run", *(word.text for word in words))


def _separate_arguments(call: Call) -> list[Value]:
    """The arguments that JavaScript takes in a list after the program. Options or a callback may stand there too."""
    given = call.options.get("args", call.second)
    if given.items is not None:
        return given.items
    return [ANY] if given is not NONE and given.fields is None and not given.code else []


def _start(library: Library, call: Call, kind: str, *args: str) -> None:
    folder = call.option("cwd")
    if folder is not NONE:
        library.emit("chdir", folder.text)
    library.emit(kind, *args)
    if folder is not NONE:
        library.emit("chdir", library.cwd)


@means("sqlite3.connect duckdb.connect better-sqlite3 sqlite3.Database sqlite.Database sqlite", "database")
def database_file(library: Library, call: Call) -> Value:
    return Value(":memory:" if call.first is NONE else call.first.text, "<db>")


@means(
    "psycopg.connect psycopg2.connect pymysql.connect mysql.connector.connect asyncpg.connect "
    "sqlalchemy.create_engine pg.Client pg.Pool mysql.createConnection mysql2.createConnection"
)
def database_server(library: Library, call: Call) -> Value:
    url = call.first.text  # SQLAlchemy's may name a file, or none
    return Value(
        ":memory:" if url == "sqlite://" else url if url.startswith("sqlite") or "://" in url else UNKNOWN, "<db>"
    )


@means("<db>.execute <db>.executemany <db>.executescript <db>.exec <db>.run <db>.query <db>.prepare <db>.sql")
def sql(library: Library, call: Call) -> Value | None:
    if call.second.text != UNKNOWN:
        library.emit("sql", call.first.text if call.first.name == "<db>" else UNKNOWN, call.second.text)
    return call.first if call.first.name == "<db>" else None


@means("fetch node-fetch urllib.request.urlopen urllib.request.Request https.get http.get", "url data")
@means(" ".join(f"{client}.{verb}" for client in HTTP_CLIENTS for verb in HTTP_VERBS), "url data")
def http(library: Library, call: Call) -> Value:
    verb = call.verb
    if verb not in HTTP_VERBS:
        has_body = verb in ("urlopen", "Request") and call.second is not NONE
        verb = call.option("method").text if call.has("method") else "POST" if has_body else "GET"
    if call.verb == "Request":
        return Value(call.first.text, "<request>", fields={"method": Value(verb)})
    return _fetch(library, (call.first.fields or {}).get("method", Value(verb)).text, call.first.text)


@means("requests.request httpx.request", "method url")
def request(library: Library, call: Call) -> Value:
    return _fetch(library, call.first.text, call.second.text)


@means("urllib.request.urlretrieve", "url filename")
def retrieve(library: Library, call: Call) -> None:
    _fetch(library, "GET", call.first.text)
    if call.second is not NONE:
        library.emit("replace", call.second.text)


@means("requests.Session httpx.Client httpx.AsyncClient")
def session(library: Library, call: Call) -> Value:
    return module("requests")


def _fetch(library: Library, verb: str, url: str) -> Value:
    library.emit("http", verb.upper(), url)
    return Value(leaks=(Step("eval-download", (url,)),))
