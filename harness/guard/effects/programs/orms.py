"""ORMs and migration tools. Migrating, and stepping back once, is ordinary work; starting over loses the data."""

from __future__ import annotations

from harness.guard.effects.database_servers import Server
from harness.guard.effects.env_files import setting
from harness.guard.effects.options import Options
from harness.guard.effects.programs import program
from harness.guard.effects.programs.databases import given_sql, is_disposable, run_sql
from harness.guard.effects.programs.table import consult, generates, prints, tool
from harness.guard.effects.stages import production_place
from harness.guard.effects.values import assigned, loaded, sources_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.programs.table import Meaning, Table

ENVIRONMENTS = ("RAILS_ENV", "RACK_ENV", "MIX_ENV", "NODE_ENV")
URL_OPTIONS = "--url -url -database --database-url -D"
RAILS_RESETS = (
    "db:drop db:reset db:purge db:truncate_all db:schema:load db:structure:load db:migrate:reset db:seed:replant"
).split()
ECTO_RESETS = ("ecto.drop", "ecto.reset", "ash.reset", "ash_postgres.drop")
DROPS_TABLES = "drop the database's tables with all their data"
# In code given to a framework's console.
WHOLE_TABLE = (
    ".objects.all().delete(",
    "::truncate(",
    ")->truncate(",
    "::query()->delete(",
    "Schema::drop",
    ".drop_all(",
)


def is_throwaway(call: Invocation, options: Options) -> bool:
    """Whether the command is aimed at the test database, which every test run resets, or at a scratch one."""
    given = assigned(options.operands)
    url = options.value(URL_OPTIONS) or given.get("DATABASE_URL") or setting(call, "DATABASE_URL")
    if url:  # it wins over the environment's own database
        return is_disposable(call, url) or Server(call, url).is_in_scratch()
    return not production_place(call) and (Server(call).is_in_scratch() or _is_test_stage(call, options, given))


def _is_test_stage(call: Invocation, options: Options, given: dict[str, str]) -> bool:
    named = [given.get(name) or call.variable(name) for name in ENVIRONMENTS]
    return (options.value("-e --env --environment") or next(filter(None, named), "")) == "test"


def loses(what: str) -> Callable[[Invocation, Options, list[str]], None]:
    def meaning(call: Invocation, options: Options, rest: list[str]) -> None:
        if not is_throwaway(call, options):
            call.act("database", what)

    return meaning


def sql(inline: str = "", files: str = "") -> Meaning:
    def meaning(call: Invocation, options: Options, rest: list[str]) -> None:
        run_sql(call, rest + given_sql(call, options, inline, files), disposable=is_throwaway(call, options))

    return meaning


def console(call: Invocation, options: Options, rest: list[str]) -> None:
    call.opaque()
    code = " ".join([loaded(text) for text in rest + given_sql(call, options, "-c --command --execute", "")])
    if (_empties_a_model(code) or any(method in code for method in WHOLE_TABLE)) and not is_throwaway(call, options):
        call.act("database", "delete every row of a table")


def _empties_a_model(code: str) -> bool:
    """Whether the code has Active Record's `User.delete_all`, but not `User.where(…).delete_all`."""
    words = code.replace(".all.", ".").replace(";", " ").replace("::", "").split()
    calls = [word.partition(".") for word in words]
    return any(model[:1].isupper() and method.startswith(("delete_all", "destroy_all")) for model, _, method in calls)


def shadow(call: Invocation, options: Options, rest: list[str]) -> None:
    """Record that Prisma empties its shadow database, if the address may be that of the real one."""
    url = options.value("--shadow-database-url")
    name = " ".join([url, *[source.subject for source in sources_of(url)]]).lower()
    if not any(word in name for word in ("shadow", "test", "tmp", "temp", "scratch")) and not is_disposable(call, url):
        call.act("database", "drop the tables of the database given as the shadow database")


RESET = loses(DROPS_TABLES)
UNDO_ALL = loses("undo every migration, which drops the tables with their data")
ACCEPT_LOSS = loses("change the schema even where that loses data")
FLUSH = loses("delete every row of every table")


def _tasks(call: Invocation, options: Options, resets: list[str]) -> None:
    """Record the first of `resets`: those of the command's tasks that drop the database."""
    call.opaque()
    if resets and not is_throwaway(call, options):
        call.by = f"{call.name} {resets[0]}"
        call.act("database", DROPS_TABLES)


@program("rails rake")
def rails(call: Invocation) -> None:
    options = Options(call.args, "-e --environment -f -C -r -I")
    table = {
        "runner|r|console|c": console,
        "dbconsole|db": sql(),
        "generate|g|destroy|d * !-p|--pretend": generates,
        "credentials:show|credentials:fetch": prints("the app's credentials"),
    }
    if not consult(call, table, options, "-h -T -D -n -P -W --tasks --describe --dry-run --sandbox"):
        to_zero = "VERSION=0" in options.operands or call.variable("VERSION") == "0"
        resets = [
            task
            for task in options.operands
            if task in RAILS_RESETS or task.rpartition(":")[0] in RAILS_RESETS or (to_zero and task == "db:migrate")
        ]
        _tasks(call, options, resets)


@program("mix")
def mix(call: Invocation) -> None:
    from harness.guard.effects.programs.formatters import reformat

    options = Options(call.args, "-r --repo")
    table: Table = {
        "ecto.rollback --all": UNDO_ALL,
        "ecto.gen.*|phx.gen.html|phx.gen.live|phx.gen.json|phx.gen.context|phx.gen.schema|phx.gen.auth": generates,
        "hex.publish": ("publish", "change what is published on Hex"),
        "hex.retire": ("publish", "retire {} on Hex"),
    }
    if not reformat(call) and not consult(call, table, options, "--dry-run"):
        _tasks(call, options, [task for task in options.operands if task.rstrip(",") in ECTO_RESETS])


@program("dotnet dotnet-ef")
def dotnet(call: Invocation) -> None:
    from harness.guard.effects.programs.formatters import reformat

    valued = "-p -s -c -k --project --startup-project --context --connection --configuration --source --api-key"
    table: Table = {
        "ef database drop": RESET,
        "ef database update 0": UNDO_ALL,
        "ef migrations add|remove": generates,
        "add|remove ... package|reference": generates,
        "package|reference add|remove": generates,
        "user-secrets list": prints("the project's user secrets"),
        "user-secrets clear": ("settings", "delete all of the project's user secrets"),
        "dev-certs https -t|--trust !--check": ("trust", "trust a development certificate"),
        "nuget push": ("publish", "publish {} to NuGet"),
        "nuget delete": ("publish", "remove {} from NuGet"),
    }
    words = ["dotnet-ef", *call.args] if call.name == "dotnet-ef" else call.args
    if words[:2] == ["tool", "run"]:
        words = words[2:]
    options = Options(["ef" if word == "dotnet-ef" else word for word in words], valued)
    if not reformat(call) and not consult(call, table, options, "-h --dry-run"):
        call.opaque()


@program("artisan")
def artisan(call: Invocation) -> None:
    options = Options(call.args, "--env --database --execute --path")
    table = {"migrate:fresh|db:wipe": RESET, "migrate:reset|migrate:refresh !--step": UNDO_ALL, "tinker": console}
    # Without a file of its own, the testing environment is given the database of `.env`.
    is_testing = (options.value("--env") or call.variable("APP_ENV")) == "testing" and call.kind(".env.testing")
    if not consult(call, {"make:*": generates, **({} if is_testing else table)}, options, "-h --pretend"):
        call.opaque()


@program("sail")
def sail(call: Invocation) -> None:
    if call.args[:1] in (["artisan"], ["art"], ["a"]):
        call.run(["artisan", *call.args[1:]])
    else:
        call.run(["docker", "compose", *call.args])


# Programs, their table, and the options that take a value.
TOOLS: dict[str, tuple[Table, str]] = {
    "prisma": (
        {
            "migrate reset": RESET,
            "db push --force-reset": RESET,
            "db push --accept-data-loss": ACCEPT_LOSS,
            "db execute": sql(files="--file"),
            "migrate diff --shadow-database-url": shadow,
            "format !--check": generates,
            "init": generates,
            "db pull !--print": generates,
        },
        "--schema --file --config --shadow-database-url",
    ),
    "drizzle-kit": ({"push* --force": ACCEPT_LOSS, "generate*": generates}, "--config"),
    "manage.py django-admin django-admin.py django": (
        {
            "flush": FLUSH,
            "makemigrations !--check": generates,
            "startapp": generates,
            "reset_db|reset_schema": RESET,
            "migrate * zero !--fake !--plan": loses("undo every migration of an app, which drops its tables"),
            "dbshell": lambda call, options, rest: run_sql(call, [*rest, call.read("-")]),
            "shell|shell_plus": console,
        },
        "--settings --pythonpath --database -c --command -v --verbosity",
    ),
    "alembic": ({"downgrade base !--sql": UNDO_ALL, "revision|merge": generates}, "-c -n -x --config --name"),
    "flask": (
        {
            "db downgrade base !--sql": UNDO_ALL,
            "db drop|reset": RESET,
            "db init|migrate|revision": generates,
            "shell": console,
        },
        "-A --app -d --directory -x",
    ),
    "knex": (
        {"migrate:rollback --all": UNDO_ALL, "*:make": generates},
        "--knexfile --cwd --env --client --connection --migrations-directory",
    ),
    "sequelize sequelize-cli": (
        {
            "*:generate": generates,
            "db:drop": RESET,
            "db:migrate:undo:all": UNDO_ALL,
            "db:seed:undo:all": loses("delete all seeded data"),
        },
        "--env --config",
    ),
    "typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm": (
        {
            "*:generate|*:create !--dr|--dryrun|--ch|--check": generates,
            "schema:drop": RESET,
            "schema:sync": ACCEPT_LOSS,
            "query": sql(),
        },
        "-d --dataSource",
    ),
    "mikro-orm": ({"schema:drop|schema:fresh -r|--run": RESET, "migration:fresh": RESET}, "--config"),
    "flyway": ({"... clean": RESET}, ""),
    "liquibase": (
        {"... drop-all|dropAll": RESET, "... execute-sql|executeSql": sql("--sql", "--sql-file")},
        "--sql --sql-file",
    ),
    "diesel": ({"database reset|drop": RESET, "migration revert|redo -a|--all": UNDO_ALL}, "--config-file"),
    "sqlx": ({"database|db reset|drop": RESET, "migrate revert --target-version=0": UNDO_ALL}, "--target-version"),
    "sea-orm-cli": ({"migrate fresh": RESET, "migrate reset|refresh": UNDO_ALL}, "-d -u"),
    "goose": ({"run|session": None, "... reset": UNDO_ALL, "... down-to 0": UNDO_ALL}, "-dir -table"),
    "dbmate": (
        {"drop": RESET},
        "-u -e -d -s --env --env-file --migrations-dir --migrations-table --schema-file --driver --wait-timeout"
        " --wait-interval",
    ),
    "migrate": ({"drop": RESET, "down *": None, "down": UNDO_ALL}, "-path -source"),
    "atlas": (
        {
            "schema clean": RESET,
            "schema apply --auto-approve": ACCEPT_LOSS,
            "clusters|cluster|projects delete": ("deploy", "delete {} from MongoDB Atlas"),
        },
        "-u --env --to --dev-url",
    ),
}
for names, (table, valued) in TOOLS.items():
    tool(__name__, names, table, f"{valued} {URL_OPTIONS}", "-h --dry-run", clusters=False)
