"""The env files that a program is given. Their values decide verdicts, and never reach a message."""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN
from harness.guard.effects.options import Options
from harness.guard.effects.script_walk import start_of
from harness.guard.effects.stages import is_production, own_arguments
from harness.guard.effects.values import sources_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation
    from harness.guard.effects.scope import Scope

LOADED = "(env files)"  # a variable with the paths of those that the shell has loaded, one a line
UNEXPORTED = "(env files without export)"  # those of them whose variables the shell keeps to itself
ANY_PROGRAM = "--env-file --env-file-if-exists --envfile --dotenv-path"
# The programs that exist to load env files, with their options for one. Given none, they load `.env`.
LOADERS = {
    "dotenv": "-e -f --file",
    "dotenvx": "-f",
    "godotenv": "-f",
    "env-cmd": "-f --file",
    "foreman": "-e --env",
    "honcho": "-e --env",
    "pipenv": "",
}
PATH_VARIABLES = ("DOTENV_CONFIG_PATH", "UV_ENV_FILE", "PIPENV_DOTENV_LOCATION", "ENV_FILE")


def env_files_in(word: str) -> list[str]:
    """The env files whose text a word holds, as `$(cat .env)` does."""
    from harness.workspace.secrets import is_env_file

    return [source.subject for source in sources_of(word) if source.origin == "file" and is_env_file(source.subject)]


def with_loaded(scope: Scope, paths: list[str]) -> dict[str, str]:
    """The variable that says that these files are loaded too."""
    return {LOADED: "\n".join([scope.text(LOADED), *paths])}


def note_sourced(call: Invocation, name: str) -> None:
    scope, path = call.shell.scope, call.path(name)
    scope.export(with_loaded(scope, [path]))
    if not scope.has_option("allexport") and "export " not in start_of(call, name):
        scope.export({UNEXPORTED: f"{scope.text(UNEXPORTED)}\n{path}"})


def given_files(call: Invocation) -> list[str]:
    """The paths of the env files that the shell or a wrapper loads for this program. Later ones win."""
    paths = []
    for program, args in reversed(own_arguments(call)):
        if program.site.host == call.site.host:
            paths += program.variable(LOADED).split("\n")
        paths += [program.path(name) for name in _named_by(program, args) if name]
    return list(filter(None, paths))


def _named_by(call: Invocation, args: list[str]) -> list[str]:
    program = call.record.program
    valued = f"{ANY_PROGRAM} {LOADERS.get(program, '')}"
    names = [name for value in Options(args, valued, clusters=False).values(valued) for name in value.split(",")]
    names += filter(None, map(call.variable, PATH_VARIABLES))
    if program in LOADERS:
        return names[::-1] or [".env"]  # a loader keeps the first value that it meets
    return names


def settings_in(call: Invocation, path: str) -> dict[str, str] | None:
    """What a local env file sets; None if it cannot be read."""
    outermost = own_arguments(call)[-1][0]  # the program itself may be in a container
    text = start_of(outermost, path)
    if text == UNKNOWN:
        return None
    if not text:
        return {}
    from harness.workspace.secret_content import env_setting

    return {name: value for name, value, _ in map(env_setting, text.splitlines()) if name}


def setting(call: Invocation, name: str) -> str:
    """A variable of the program, as the call or its env files set it, or as it inherits production; else empty."""
    if value := call.variable(name):
        return resolved(call, value)
    inherited = "" if call.site.host else call.shell.workspace.env.get(name, "")
    if is_production(inherited):  # most loaders leave a variable that is already set
        return inherited
    unexported = call.variable(UNEXPORTED).split("\n")
    return _from_files(call, name, [path for path in given_files(call) if path not in unexported])


def resolved(call: Invocation, word: str) -> str:
    """The value of a word that is one variable from an env file; any other word as it is."""
    sources = sources_of(word)
    if word == UNKNOWN and len(sources) == 1 and sources[0].origin == "variable":
        return _from_files(call, sources[0].subject, given_files(call)) or word
    return word


def _from_files(call: Invocation, name: str, paths: list[str]) -> str:
    values = [(settings_in(call, path) or {}).get(name, "") for path in paths]
    return next(filter(None, reversed(values)), "")
