"""The world around a program: its variables and folder, the libraries that it calls, and the steps so far."""

from __future__ import annotations

import posixpath

from harness.guard.effects.model import UNKNOWN

from . import WILD, Step, file_calls, outward_calls, value_calls  # noqa: F401 (they fill MEANINGS)
from .calls import ENVIRONMENTS, INPUT, MEANINGS, Call, module
from .operations import OPAQUE, basename, member, method, parent, path, tidy
from .values import ANY, Value, derived, leaks_of, listing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import Environment

PATH_ONLY = frozenset("write_text write_bytes read_text read_bytes unlink touch rglob iterdir with_suffix".split())
INPUTS = ("sys.stdin", "process.stdin", "Bun.stdin")
WIPES = {
    "drop_all": "drop the database's tables with all their data",
    **dict.fromkeys(("dropDatabase", "drop_database"), "drop the database"),
    **dict.fromkeys(("flushall", "flushdb", "flushAll", "flushDb"), "delete every key of the Redis database"),
}


class Library:
    def __init__(self, env: Environment, known: dict[str, Value]) -> None:
        self.steps: list[Step] = []
        self.inherited = env
        self.assigned: dict[str, str] = {}  # the variables that the program itself has set
        self.known = known  # names such as sys.argv
        self.arguments = [item for value in known.values() for item in value.items or ()]  # the command line
        self.cwd = self.setting("PWD", UNKNOWN)
        self.files_read: set[str] = set()
        self.emitted = 0  # also counts a step that repeats the last

    def emit(self, kind: str, *args: str) -> None:
        self.emitted += 1
        if kind == "replace" and tidy(args[0]) in self.files_read:
            kind = "edit"
        prefix = "" if kind in ("shell", "sql", "http") else WILD
        step = Step(kind, tuple(prefix + arg.replace(WILD, "") if WILD in arg else arg for arg in args))
        if kind == "chdir" or self.steps[-1:] != [step]:
            self.steps.append(step)

    def reveal(self, *values: Value, prefix: str = "show") -> None:
        """Take the steps of printing the values or, with the prefix `eval`, of executing them."""
        for step in leaks_of(values):
            if step.kind.startswith((prefix, "unreadable")):
                self.emit(step.kind, *step.args)

    def absolute(self, *parts: str) -> str:
        text = path(*parts).text
        return text if text.startswith(UNKNOWN) else tidy(path(self.cwd, text).text)

    def attribute(self, owner: Value, name: str) -> Value:
        if owner.fields and name in owner.fields:
            return owner.fields[name]
        if owner.name in ENVIRONMENTS and name not in ("get", "copy", "items"):
            return self.variable(name)
        if owner.name in ("<path>", "<file>", "<entry>") and (part := _path_attribute(owner, name)):
            return part
        return self._library_member(owner.name, name) or (ANY if name in OPAQUE else derived(owner))

    def _library_member(self, owner: str, name: str) -> Value | None:
        """What `owner.name` is, if the owner is a library's name."""
        if not owner or owner[0] == "<" or len(owner) >= 99:
            return None
        full = owner if name == "default" else f"{owner}.{name}"
        return INPUT if full in INPUTS else self.known.get(full) or module(full)

    def item(self, owner: Value, key: Value) -> Value:
        if owner.name in ENVIRONMENTS:
            return self.variable(key.text)
        return self.attribute(owner, key.text) if owner.name[:1].isalpha() else member(owner, key.text)

    def setting(self, name: str, default: str) -> str:
        """The text of an environment variable."""
        value = self.variable(name)
        return default if value.name == "<unset>" else value.text

    def variable(self, name: str) -> Value:
        text, leaks = self.assigned.get(name, self.inherited(name)), (Step("show-variable", (name,)),)
        return Value(UNKNOWN, "<unset>", leaks) if text is None else Value(text, "", leaks)

    def call(self, function: Value, args: list[Value], named: dict[str, Value]) -> Value:
        name = function.name[:-4] if function.name.endswith("Sync") else function.name
        if name not in MEANINGS:
            return Value(name="require") if name.endswith("createRequire") else ANY
        call = Call(name, args, named)
        return call.meaning(self, call) or ANY

    def call_method(self, owner: Value, name: str, args: list[Value], named: dict[str, Value]) -> Value:
        self._note_wipe(owner, name, args, named)
        file_calls.note_save(self, name, args, named)
        if _selects_table(owner, name, args):
            return Value(name="<table>")  # every row, until a filter makes something else of it
        if owner.name[:1] not in ("", "<") or name in (owner.fields or ()):
            return self.call(self.attribute(owner, name), args, named)
        return self._call_typed_method(owner, name, args, named)

    def _call_typed_method(self, owner: Value, name: str, args: list[Value], named: dict[str, Value]) -> Value:
        """Call a method of a path, file, database or plain value. Some names alone give the type away."""
        kind = "<path>" if name in PATH_ONLY else "<db>" if name.startswith("execute") else owner.name
        if f"{kind}.{name}" in MEANINGS:
            return self.call(Value(name=f"{kind}.{name}"), [owner, *args], named)
        if kind == "<file>" and name in ("delete", "unlink"):  # Bun.file(path).delete()
            self.emit("delete", owner.text)
        if kind in ("<db>", "<file>"):
            return owner if kind == "<db>" else derived(owner)
        return method(owner, name, args, named)

    def _note_wipe(self, owner: Value, name: str, args: list[Value], named: dict[str, Value]) -> None:
        """Note a call that empties a database. Its name alone tells, as the client mostly comes from the project."""
        given = [*args, *named.values()]
        unfiltered = name in ("deleteMany", "delete_many") and all(value.fields == {} for value in given)
        if name in WIPES or unfiltered or (name == "delete" and owner.name.endswith(("<table>", ".query"))):
            database = next((value.text for value in given if value.name == "<db>"), UNKNOWN)
            self.emit("wipe", database, WIPES.get(name, "delete every row of a table"))


def _selects_table(owner: Value, name: str, args: list[Value]) -> bool:
    """Whether the call is an ORM's query of a whole model, as `session.query(User)` or `User.objects.all()`."""
    of_a_model = name == "query" and len(args) == 1 and args[0].name.rpartition(".")[2][:1].isupper()
    return (of_a_model and owner.name != "<db>") or (name == "all" and owner.name.endswith(".objects"))


def _path_attribute(owner: Value, name: str) -> Value | None:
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
    return path(parent(owner.text)) if name == "parent" else None
