"""Roles: which there are, and which one a session holds. `hint` runs on every prompt, so this is on the diet."""

from __future__ import annotations

import posix

from harness import KIT
from harness.base import disk, quickjson
from harness.base.store import Store, digest
from harness.clients import ROLE, default_client

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.clients import Event
    from harness.workspace import Workspace

FOLDER = ".claude/roles"


class Role:
    def __init__(self, name: str, path: str, source: str) -> None:
        self.name, self.path, self.source = name, path, source

    @property
    def text(self) -> str:
        return disk.read_text(self.path).replace("\r\n", "\n").replace("\r", "\n").strip()

    @property
    def purpose(self) -> str:
        """The first line of prose, after any frontmatter."""
        text = self.text.partition("\n---")[2] if self.text.partition("\n")[0].strip() == "---" else self.text
        return next((line.strip() for line in text.split("\n") if line.strip() and line[0] != "#"), "")


def in_folder(workspace: Workspace, folder: str, source: str) -> dict[str, Role]:
    found = {}
    for entry in sorted(disk.entries(folder)):
        name, path = entry[:-3].lower(), f"{folder}/{entry}"
        # A cloned repository's link must not put a key or an .env file into the prompt.
        is_markdown = all(spelling.lower().endswith(".md") for spelling in (entry, workspace.real(path)))
        if is_markdown and name != "readme" and entry[0] != "." and name.isprintable() and disk.read_bytes(path, 1):
            found[name] = Role(name, path, source)
    return found


def available(workspace: Workspace) -> dict[str, Role]:
    """The roles by name. The project's replace the user's, which replace the kit's."""
    roles = in_folder(workspace, KIT + "/roles", "kit")
    for name, role in in_folder(workspace, default_client().folder(workspace) + "/roles", "user").items():
        if name not in roles or role.text != roles[name].text:  # the installer puts copies of ours there
            roles[name] = role
    roles.update(in_folder(workspace, _projects(workspace), "project"))
    return dict(sorted(roles.items()))


def _projects(workspace: Workspace) -> str:
    """The work tree's folder of roles. Outside any, that of the closest workspace folder."""
    folder = workspace.real(workspace.cwd)
    if workspace.work_tree(folder):
        return disk.join(workspace.work_tree(folder), FOLDER)
    while not disk.within(workspace.real(workspace.home), folder):
        if disk.kind(disk.join(folder, FOLDER)):
            return disk.join(folder, FOLDER)
        folder = disk.parent(folder)
    return ""


def _record(session: str) -> str:
    return f"roles/{digest(session)}.json"


def held(workspace: Workspace, session: str) -> Role | None:
    """The session's role. It is kept by its path, since the session may move to another folder."""
    record = Store(workspace.home).record(_record(session))
    name, path = record.get("name"), record.get("path")
    if not isinstance(name, str) or not isinstance(path, str):
        return None
    return in_folder(workspace, disk.parent(path), "").get(name) or available(workspace).get(name)


def take(workspace: Workspace, session: str, role: Role) -> None:
    Store(workspace.home).write(_record(session), quickjson.dumps({"name": role.name, "path": role.path}).encode())


def drop(workspace: Workspace, session: str) -> None:
    path = Store(workspace.home).path(_record(session))
    if disk.kind(path):
        posix.unlink(path)


def wording(role: Role) -> str:
    return f"This session holds the role {role.name} ({role.path}).\n\n{role.text}"


def restore(event: Event) -> None:
    role = held(event.workspace, event.caller.session) if event.source == "compact" else None
    if role:
        event.tell(wording(role), ROLE)


def hint(event: Event) -> None:
    """Suggest, once, the role that the session's title names. A title can be set at any time, so prompts count too."""
    if not event.session_title or held(event.workspace, event.caller.session):
        return
    title = _words(event.session_title)
    named = [name for name in available(event.workspace) if _words(name).strip() and _words(name) in title]
    name = max(named, key=len, default="")
    if name:
        _suggest(event, name)


def _suggest(event: Event, name: str) -> None:
    from harness.base.session_notes import NoteKind

    suggested = NoteKind("role")
    if name not in event.notes.of(suggested):
        event.tell(f"This session's title names the role {name}. Suggest `/role {name}` to the user.", ROLE)
        if event.caller.session:
            event.notes.note(suggested, name)


def _words(text: str) -> str:
    from harness.text.words import runs_of

    return f" {' '.join(runs_of(text.lower()))} "
