"""SQL clients, and the tools that drop or restore a whole database."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.database_servers import Server
from harness.guard.effects.env_files import setting
from harness.guard.effects.languages.sql import destructive, only_queries
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.programs.database_files import is_command, write_files
from harness.guard.effects.programs.table import naming, tool
from harness.guard.effects.stages import is_test, production_place
from harness.guard.effects.values import loaded, sources_of
from harness.guard.effects.whole import whole
from harness.workspace.secrets import is_credential_store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.programs.table import Meaning

POSTGRES = "-h -p -U -d --host --port --username --dbname"
MYSQL = "-h -P -u -D -S --host --port --user --database --socket"
# The options that give SQL, those that name a file of it, and the others that take a value.
CLIENTS = {
    "psql": ("-c --command", "-f --file", f"{POSTGRES} -v -P -F -R -T -L -o --set --variable --output"),
    "usql": ("-c --command", "-f --file", "-U -v -o"),
    "pgcli": ("", "", POSTGRES),
    "cockroach": ("-e --execute", "-f --file", "-d -u"),
    "sqlcmd": ("-Q -q --query --initial-query", "-i --input-file", "-S -U -P -d -H -v -s -o"),
    "cqlsh": ("-e --execute", "-f --file", "-u -p -k"),
    "snowsql": ("-q --query", "-f --filename", "-a -u -d -s -r -w -c -o -D"),
    "snow": ("-q --query", "-f --filename", "-c -D"),
    "trino": ("-e --execute", "-f --file", ""),
    "spark-sql": ("-e", "-f", ""),
    "beeline": ("-e", "-f", "-u -n -p"),
    **dict.fromkeys(("mysql", "mariadb", "mycli", "mysqlsh"), ("-e --execute --init-command", "--file", MYSQL)),
    **dict.fromkeys(("clickhouse", "clickhouse-client"), ("-q --query", "--queries-file", "-h -u -d -f")),
}
# The clients whose options `server_of` knows.
LOCATED = ("psql", "pgcli", "mysql", "mariadb", "mycli", "sqlcmd", "clickhouse-client")
EMBEDDED_INLINE, EMBEDDED_FILES = "-cmd -c -s -e", "-init -f"  # the same, for SQLite and DuckDB
RELATIVE_INCLUDES = ("\\ir", "\\include_relative")  # from the folder of the file that they stand in
INCLUDES = (*RELATIVE_INCLUDES, "\\i", "\\include", "\\.", "source", ".read", ":r", "!source")
CONNECTS = ("\\c", "\\connect", "\\u", "\\r")
DESCRIBES = ("\\d", "\\l", "\\x", "\\conninfo")
SHELL_ESCAPES = ("\\!", ".shell", ".system")
UTF16_MARKS = ("\udcff\udcfe", "\udcfe\udcff")  # as they look when read as UTF-8


def run_sql(
    call: Invocation, texts: list[str], mysql: bool = False, disposable: bool = False, server: Server | None = None
) -> None:
    """Judge one session's SQL, with the files that it includes and the shell commands that it starts."""
    call.opaque()
    sql = _follow_client_commands(call, texts, disposable)
    write_files(call, sql)
    what = "" if disposable else destructive(sql, mysql, server=server)
    if what:
        call.act("database", what)
    elif call.site.host and UNKNOWN not in sql:
        queries = "\n".join([line for line in sql.split("\n") if not line.strip().startswith(DESCRIBES)])
        call.record.only_queries = "\\" not in queries.replace("\\G", "") and only_queries(queries, mysql)


def server_of(call: Invocation, options: Options, operand: str = "") -> Server:
    """The server that a client's options name. `operand` is the database, where no option gives it."""
    database = options.value("-d -D --dbname --database") or operand
    host = options.value("-h --host")
    if call.name.startswith(("my", "maria")):
        return Server(call, database, host or setting(call, "MYSQL_HOST"))
    if call.name == "sqlcmd":
        return Server(call, database, options.value("-S"))
    return Server(call, database or setting(call, "PGDATABASE"), host or setting(call, "PGHOST"))


def _follow_client_commands(call: Invocation, texts: list[str], disposable: bool) -> str:
    """Run the shell escapes, and return the SQL with each included file in its place."""
    folders = _folders_of(texts)

    def lines_of(content: str) -> list[str]:
        return _lines_backwards(loaded(content) if disposable else whole(call, content))

    pending = [line for text in reversed(texts) for line in lines_of(text)]
    lines, included = [], set()
    while pending:
        line = pending.pop()
        command, _, rest = line.strip().partition(" ")
        name = rest.strip(" ;'\"")
        if command in RELATIVE_INCLUDES:
            name = next(filter(call.kind, [disk.join(folder, name) for folder in reversed(folders)]), name)
        if command in SHELL_ESCAPES:
            call.run_shell(rest)
        elif command.lower() in INCLUDES and name not in included and call.kind(name):
            included.add(name)
            folders.append(disk.parent(call.path(name)))
            pending += lines_of(call.read(name))
        else:
            lines.append(_as_sql(line, command, name))
    return "\n".join(lines)


def _as_sql(line: str, command: str, name: str) -> str:
    """The line, or USE in place of a client's command to connect. More than a name may lead to another server."""
    if command not in CONNECTS:
        return line
    return f"; use {name if name.isidentifier() else 'another'};"


def _folders_of(texts: list[str]) -> list[str]:
    """The folders of the files that these texts were read from."""
    return [disk.parent(source.subject) for text in texts for source in sources_of(text) if source.origin == "file"]


def _lines_backwards(text: str) -> list[str]:
    """The lines, last first, with a `;`: the end of a file or an argument also ends its last statement."""
    if text.startswith(UTF16_MARKS):  # SQL Server's tools save scripts this way
        text = text.encode("utf-8", "surrogateescape").decode("utf-16", "replace")
    return [";", *reversed(text.split("\n"))]


def given_sql(call: Invocation, options: Options, inline: str, files: str) -> list[str]:
    """The SQL from these options, in their order; without any, the input."""
    texts = [
        value if name in inline.split() else call.read(value)
        for name, value in options.given
        if name in f"{inline} {files}".split()
    ]
    return texts or [call.read("-")]


def sql_in(inline: str = "", files: str = "", skipped: int | None = None) -> Meaning:
    """The meaning of a command that takes SQL by these options or, after `skipped` others, as operands."""

    def meaning(call: Invocation, options: Options, rest: list[str]) -> None:
        operands = [] if skipped is None else rest[skipped:]
        run_sql(call, [" ".join(operands)] if operands else given_sql(call, options, inline, files))

    return meaning


def is_disposable(call: Invocation, database: str) -> bool:
    """Whether a database file, given by its path or URL, is in memory, named as a test one or scratch."""
    if any(mark in database for mark in (":memory:", "mode=memory", ":mem:")):
        return True
    scheme, colon, path = database.partition("?")[0].partition(":")
    if colon and not scheme.startswith(("file", "sqlite", "duckdb")):
        return False
    path = (path[2:] if path.startswith("//") else path) if colon else scheme
    return _is_scratch_file(call, path)


def _is_scratch_file(call: Invocation, path: str) -> bool:
    if "." in disk.name(path) and is_test(disk.name(path)) and not production_place(call):
        return True
    if call.site.host:
        from harness.guard.effects.remote_delete import is_in_temp_folder

        return is_in_temp_folder(call.path(path))
    paths = call.paths(path)
    return bool(paths) and all(map(call.shell.workspace.is_scratch, paths))


@program(" ".join(CLIENTS))
def client(call: Invocation) -> None:
    inline, files, valued = CLIENTS.get(call.name, ("", "", ""))
    mysql = call.name.startswith(("my", "maria"))
    options = Options(call.args, f"{inline} {files} {valued}", optional="-p" if mysql else "")
    if options.has("--help --version -?") or options.operands[:1] == ["local"]:  # `clickhouse local` has no server
        call.opaque()
    elif call.name == "sqlcmd" and options.operands[:1] == ["query"]:
        run_sql(call, options.operands[1:] + given_sql(call, options, inline, files))
    else:
        server = server_of(call, options, (options.operands or [""])[0])
        run_sql(call, given_sql(call, options, inline, files), mysql, server=server if call.name in LOCATED else None)
        for name in options.values("-o --output") if call.name in ("psql", "sqlcmd", "usql") else ():
            call.write(name)


@program("sqlite3 sqlite duckdb litecli")
def embedded(call: Invocation) -> None:
    options = _embedded_options(call.args)
    database, *statements = options.operands or [""]
    texts = [*given_sql(call, options, EMBEDDED_INLINE, EMBEDDED_FILES), *statements]
    if options.has("-cmd -init") and not statements:
        texts.append(call.read("-"))
    commands = _commands_in(texts)
    disposable = options.has("-readonly -help -version") or _opens_only_disposable(call, database, commands)
    run_sql(call, texts, disposable=disposable)
    if any(is_command(words[0], ".restore", ".res") for words in commands) and not options.has("-readonly"):
        _restores(call, database, disposable)
    if database and is_credential_store(call.path(database)):
        call.passes_on(call.read(database))


def _restores(call: Invocation, database: str, disposable: bool) -> None:
    if not disposable:
        call.act("database", f"replace all of {database} with a backup")
    if database and ":" not in database:  # neither in memory nor a URL
        call.write(database)


def _embedded_options(args: list[str]) -> Options:
    """Read the options, of which each may have one dash or two."""
    args = [arg[1:] if arg.startswith("--") and arg[2:].isalpha() else arg for arg in args]
    return Options(args, f"{EMBEDDED_INLINE} {EMBEDDED_FILES} -separator -newline -nullvalue -vfs", clusters=False)


def _commands_in(texts: list[str]) -> list[list[str]]:
    """The words of each statement or dot command."""
    return [line.split() for text in texts for line in loaded(text).replace(";", "\n").split("\n") if line.strip()]


def _opens_only_disposable(call: Invocation, database: str, commands: list[list[str]]) -> bool:
    return all(is_disposable(call, name) for name in [database, *map(_opened, commands)] if name)


def _opened(words: list[str]) -> str:
    """The database that a line of `.open` or ATTACH names."""
    if words[0].lower() not in (".open", "attach"):
        return ""
    names = [word for word in words[1:] if word.lower() not in ("database", "if", "not", "exists") and word[0] != "-"]
    return (names or [UNKNOWN])[0].strip("'\"")


def restore(call: Invocation, options: Options, rest: list[str]) -> None:
    server = server_of(call, options)
    if options.has("-C --create") or not server.is_in_scratch():  # with --create, the dump names the database
        call.act("database", f"drop what is in {options.value('-d --dbname')} before restoring it")


def create(call: Invocation, options: Options, rest: list[str]) -> None:
    call.opaque()
    server_of(call, options).note_created("".join(rest[:1]))


def drop(call: Invocation, options: Options, rest: list[str]) -> None:
    server = server_of(call, options, options.value("--maintenance-db"))
    if not server.is_scratch("".join(rest[:1])):
        call.act("database", naming("drop the database {}", rest))


tool(__name__, "dropdb", {"": drop}, f"{POSTGRES} --maintenance-db", "-V --version -?")
tool(__name__, "createdb", {"": create}, f"{POSTGRES} -D -E -l -O -T --owner --template --encoding --locale")
tool(__name__, "dropuser", {"": ("database", "drop the database user {}")}, POSTGRES, "-V --version -?")
tool(__name__, "pg_dropcluster", {"": ("database", "delete the cluster {} with all its data")})
tool(__name__, "pg_resetwal", {"": ("database", "discard the write-ahead log of {}")}, "", "-n --dry-run -V --version")
tool(__name__, "pg_restore", {"-c|--clean -d|--dbname": restore}, f"{POSTGRES} -F -j -n -t -f -L", "-l --list")
tool(
    __name__,
    "mysqladmin mariadb-admin",
    {"... drop": drop, "... create": create, "... shutdown": ("service", "stop the database server")},
    MYSQL,
    clusters=False,
)
tool(
    __name__,
    "bq",
    {
        "query --replace": ("database", "replace the destination table"),
        "query": sql_in(skipped=0),
        "rm|truncate": ("database", "delete {} from BigQuery"),
        "load --replace": ("database", "replace the table {}"),
    },
    "--project_id --dataset_id --location --format --destination_table --parameter -n --max_rows",
    "--dry_run",
)
