"""Whether tests or seeds are pointed at a database that is named as production."""

from __future__ import annotations

from harness.base import disk
from harness.guard.effects.env_files import given_files, resolved, settings_in
from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.script_walk import start_of
from harness.guard.effects.stages import is_production, is_test, production_place
from harness.text.words import words_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

DATABASE_WORDS = frozenset(
    "db database datasource sqlalchemy postgres postgresql pg pghost pgdatabase mysql mongo mongodb"
    " redis supabase".split()
)
ADDRESS_WORDS = frozenset("url uri dsn host hostname server name database db pghost pgdatabase".split())
SCHEMES = ("postgres", "mysql", "mariadb", "mongodb", "jdbc:", "sqlserver", "mssql", "libsql", "cockroach")
INHERITED = ("DATABASE_URL", "TEST_DATABASE_URL")  # from the shell that started the client
STAGE_VARIABLES = ("RAILS_ENV", "RACK_ENV", "MIX_ENV", "APP_ENV", "DJANGO_SETTINGS_MODULE")
SEED_STAGE_VARIABLES = ("NODE_ENV", "FLASK_ENV", "ENV", "ENVIRONMENT", "STAGE")  # in tests, they only pick a build
TEST_ENV_FILES = (".env.test", ".env.testing", ".env.test.local")
# A mention of dotenv in one of these means that the tests load `.env`.
SET_UP_FILES = {
    "pytest": ("conftest.py", "tests/conftest.py"),
    "jest": ("jest.config.js", "jest.config.ts", "jest.setup.js", "jest.setup.ts"),
    "vitest": ("vitest.config.ts", "vitest.config.js", "vitest.config.mts", "vitest.setup.ts", "tests/setup.ts"),
    "rspec": ("Gemfile",),
    "rails": ("Gemfile",),
}


def production_target(call: Invocation, is_seeding: bool) -> str:
    """What points the program at production, for a message; else empty.

    The nearest setting decides: the command line, then the env files that it is given, then the place where it runs,
    and last the files that it finds by itself.
    """
    if place := production_place(call):
        return f"the settings of {place}"
    own = _own_settings(call)
    settings = _addresses(own)
    if target := _named_as_production(settings):
        return target
    for path in reversed(given_files(call)):
        if target := _target_in_file(call, path, settings):
            return target
    if stage := _production_stage(call, is_seeding, own, settings):
        return stage
    return "" if settings else _found_by_itself(call, is_seeding)


def _own_settings(call: Invocation) -> dict[str, str]:
    """The variables that the call sets, and the addresses among the program's arguments."""
    settings = {name: resolved(call, call.variable(name)) for name in sorted({*call.shell.scope.exported(), *call.env})}
    for arg in call.args:
        name, equals, value = arg.partition("=")
        if (arg.startswith(SCHEMES) and "://" in arg) or (arg == UNKNOWN and call.name in ("psql", "mongosh")):
            settings["its database URL"] = resolved(call, arg)
        elif equals:
            settings[name] = value
    return settings


def _addresses(settings: dict[str, str]) -> dict[str, str]:
    """The settings that say where a database is. One such as PROD_DB_URL is only kept at hand, and is left out."""
    return {name: value for name, value in settings.items() if _is_address(name, value) and not is_production(name)}


def _is_address(name: str, value: str) -> bool:
    words = words_of(name)
    if not value or not words:
        return False
    is_url = value.startswith(SCHEMES) and "://" in value
    return (
        is_url
        or words[:2] == ["connection", "strings"]
        or (not DATABASE_WORDS.isdisjoint(words) and words[-1] in ADDRESS_WORDS)
    )


def _named_as_production(addresses: dict[str, str]) -> str:
    for name, address in addresses.items():
        from harness.guard.effects.database_servers import split_address

        if any(map(is_production, split_address(address))):
            return f"the production database in {name}"
    return ""


def _is_elsewhere(address: str) -> bool:
    """Whether the address may be that of another machine."""
    from harness.guard.effects.database_servers import split_address
    from harness.guard.effects.programs.network import is_local

    host, name = split_address(address)
    return not address.startswith(("sqlite", "file:")) and not is_local(host or (name if "." in name else ""))


def _target_in_file(call: Invocation, path: str, settled: dict[str, str]) -> str:
    """The production database that an env file names. Its addresses are added to `settled`, whose own win."""
    name, settings = disk.name(path), settings_in(call, path)
    if settings is None:
        return f"the settings of {name}" if is_production(name) and not settled else ""
    addresses = {key: value for key, value in _addresses(settings).items() if key not in settled}
    settled.update(addresses)
    if target := _named_as_production(addresses):
        return f"{target} of {name}"
    return f"the database of {name}" if is_production(name) and any(map(_is_elsewhere, addresses.values())) else ""


def _production_stage(call: Invocation, is_seeding: bool, settings: dict[str, str], addresses: dict[str, str]) -> str:
    """The framework's own environment, if that is production and no local database is given in its place."""
    if addresses and not any(map(_is_elsewhere, addresses.values())):
        return ""
    stages = [settings.get(name, "") for name in STAGE_VARIABLES + (SEED_STAGE_VARIABLES if is_seeding else ())]
    valued = "--settings -e --env --environment -h --host -d --dbname" if is_seeding else "--settings --ds"
    stages += Options(call.args, valued).values(valued)
    return "the production settings" if any(map(is_production, stages)) else ""


def _found_by_itself(call: Invocation, is_seeding: bool) -> str:
    """The production database that the program would inherit, or find in the env files of its folder."""
    if call.site.host:
        return ""
    settings = {}
    for name in [".env"] if is_seeding else _files_of_tests(call):
        settings.update(_addresses(settings_in(call, call.path(name)) or {}))
    settings.update(_addresses({name: call.shell.workspace.env.get(name, "") for name in INHERITED}))
    for_tests = {name: value for name, value in settings.items() if is_test(name)}
    return _named_as_production(settings if is_seeding or not for_tests else for_tests)


def _files_of_tests(call: Invocation) -> list[str]:
    names = [name for name in TEST_ENV_FILES if call.kind(name) == disk.FILE]
    return [".env", *names] if _tests_load_dotenv(call) else names


def _tests_load_dotenv(call: Invocation) -> bool:
    program = "pytest" if "pytest" in call.args[:2] else call.record.program
    if program in ("artisan", "phpunit", "pest"):  # Laravel does, unless its tests are given a database of their own
        lines = start_of(call, "phpunit.xml").splitlines()
        has_own = any('name="DB_' in line and "<!--" not in line for line in lines) or call.kind(".env.testing")
        return bool(call.kind("artisan")) and not has_own
    return program == "bun" or any("dotenv" in start_of(call, name) for name in SET_UP_FILES.get(program, ()))
