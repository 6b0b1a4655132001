"""The files that a SQL client writes on its user's side: backups, exports and redirected output."""

from __future__ import annotations

from harness.guard.effects.model import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.guard.effects.invocation import Invocation

# The commands whose last word is a file to replace, each with the shortest form that its client takes.
REPLACING = {
    ".backup": ".bac",
    ".save": ".sav",
    ".output": ".o",
    ".once": ".on",
    ".log": ".log",
    ".trace": ".t",
    "\\out": "\\o",
    "\\write": "\\w",
    "\\gx": "\\g",
}
NO_FILES = ("stdout", "stderr", "pstdout", "program", "on", "off")


def is_command(word: str, name: str, shortest: str) -> bool:
    return name.startswith(word) and word.startswith(shortest)


def write_files(call: Invocation, sql: str) -> None:
    """Record what a session's commands and statements write."""
    for line in sql.split("\n"):
        if line.lstrip().startswith((".", "\\")):
            _follow_command(call, line)
        elif call.name == "psql" and (sending := _sending_command(line)):
            _follow_command(call, sending)
    for statement in sql.split(";"):
        lines = [line for line in statement.split("\n") if not line.lstrip().startswith((".", "\\", "--"))]
        _follow_statement(call, "\n".join(lines))


def _sending_command(line: str) -> str:
    """The `\\g file` after a query, unless it is inside a string or a comment."""
    query, mark, rest = line.rpartition("\\g")
    return mark + rest if mark and query.count("'") % 2 == 0 and "--" not in query else ""


def _follow_command(call: Invocation, line: str) -> None:
    command, *words = _words(line)
    names = [word for word in words if not word.startswith(("-", "(")) and not word.endswith(")")]  # less options
    if command == "\\copy":
        _write(call, _after(words, "to").rstrip(";"))
    elif is_command(command, ".open", ".op") and {"--new", "-new"} & set(words):
        _write(call, "".join(names[-1:]))
    elif command == "\\g" and call.name != "psql":  # to MySQL, it only ends a statement
        return
    elif names and any(is_command(command, *forms) for forms in REPLACING.items()):
        if names[0].startswith("|"):
            call.run_shell(" ".join(words).partition("|")[2])
        else:
            _write(call, names[-1])


def _follow_statement(call: Invocation, statement: str) -> None:
    verb = statement.lstrip()[:6].lower()
    if verb == "vacuum" and (name := _after(_words(statement), "into")):
        call.write(name, "touch")  # SQLite refuses a file that has content
    elif verb.startswith("copy") and call.name == "duckdb":  # elsewhere, the server writes it
        words = _words(statement)
        if words[1:2] not in (["FROM"], ["from"]):  # `COPY FROM DATABASE a TO b` names no file
            _write(call, _after(words, "to"))


def _write(call: Invocation, name: str) -> None:
    if name and name.lower() not in NO_FILES and "://" not in name:
        call.write(name)


def _after(words: list[str], keyword: str) -> str:
    """The word after the last `keyword`; empty if there is none."""
    return next((word for before, word in reversed(list(zip(words, words[1:]))) if before.lower() == keyword), "")


def _words(text: str) -> list[str]:
    import shlex

    reader = shlex.shlex(text, posix=True)
    reader.whitespace_split, reader.commenters, reader.escape = True, "", ""
    try:
        return list(reader)
    except ValueError:  # a quote is left open
        return [text.split()[0], UNKNOWN]
