"""Markdown to tasks, in one pass. Tables, checkboxes and headings may be mixed."""

from __future__ import annotations

import posix

from harness import UserError
from harness.base import disk
from harness.plans import markers, progress
from harness.plans.markers import WRAPPING, fold
from harness.plans.model import Plan, Task
from harness.plans.references import is_id, phase_number
from harness.plans.text import cells, line_end, paths, rejoin_code, take_tags, visible, without_noise

MAX_BYTES = 1 << 26
UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
COLUMNS = {
    "status": ("status", "state", "状態", "ステータス", "状态"),
    "depends": ("depends", "depends on", "dependencies", "deps", "依存", "依赖"),
    "done": ("dod", "definition of done", "完了条件", "验收标准"),
    "title": ("内容", "title", "description", "content", "name"),
    "files": ("files",),
    "id": ("task", "id", "task id", "#", "タスク", "任务"),
}
CRITERIA = ("acceptance", "criteria", "definition of done", "受入", "受け入れ", "完了条件", "完成基準", "验收")
ROLES = {name: role for role, names in COLUMNS.items() for name in names}


def read_plan(path: str, root: str = "") -> Plan:
    """The plan in the file `path`. `root` is its work tree, if the caller knows that."""
    path = str(path)
    if disk.kind(path, follow=True) != disk.FILE:
        raise UserError(f"There is no plan file at {path}.")
    return parse(plan_text(path), path if path[0] == "/" else disk.join(posix.getcwd(), path), root)


def plan_text(path: str) -> str:
    return as_text(disk.read_bytes(path, MAX_BYTES + 1), path).lstrip("\ufeff")


def as_text(data: bytes, path: str) -> str:
    """With its BOM; bytes that are not UTF-8 survive the round trip."""
    if len(data) > MAX_BYTES:
        raise UserError(f"{path} is over {MAX_BYTES >> 20} MB. Move finished work to another file.")
    if data.startswith(UTF16_MARKS):  # it would read as a plan with no tasks
        raise UserError(f"{path} is saved as UTF-16. Save it as UTF-8, then try again.")
    return data.decode("utf-8", "surrogateescape")


def parse(text: str, path: str, root: str = "") -> Plan:
    """A task's columns count in its line `without_noise`."""
    reader = _Reader()
    spaced = without_noise(text).replace("\xa0", " ").replace("\u3000", " ")  # one for one, which moves no column
    tasks = reader.read(spaced.split(line_end(text)))
    if disk.name(path).lower() == "plans.md" or any(task.marker or task.box or task.in_table for task in tasks):
        plan = Plan(path, tasks)
        plan.doubts = reader.doubts
        return plan
    progress_path = progress.path_for(path, root)
    states = progress.states(disk.read_text(progress_path))
    for task in tasks:
        task.state = states.get(task.id.lower(), task.state)
    return Plan(path, tasks, progress_path)


def _split_id(text: str) -> tuple[str, str, bool]:
    """The id that opens `text`, the rest, and whether it was called a task. `3 retries` opens with no id."""
    rest = text.lstrip(WRAPPING)
    called = fold(rest[:5]) in ("task ", "task\t")
    rest = rest[5:].lstrip() if called else rest
    word = rest.replace("\uff1a", ":").replace("\t", " ").replace(":", ": ", 1).partition(" ")[0]
    id = word.rstrip(":.)*`")
    if is_id(id) and (called or word != id or not id.isdigit()):
        return id, rest[len(word) :].lstrip(" :*-\u2013—"), called
    return "", text, False


def _is_key(cell: str) -> bool:
    """An id of the plan's own, such as `API-12`. Ids are typed into commands, so none is an option or holds shell."""
    plain = all(each.isalnum() or each in "#._-/:" for each in cell)
    return cell.isascii() and plain and cell[:1] != "-" and any(map(str.isdigit, cell))


def _mark(task: Task, line: str, start: int, end: int) -> None:
    task.marker, task.column = line[start:end], start
    task.state = markers.STATES[fold(task.marker)]


def _describe(task: Task, title: str, notes: str = "") -> None:
    task.title, task.tags = take_tags(title)
    if "[" in notes:
        task.tags += take_tags(notes)[1]
    task.parallel = "P" in task.tags or "p" in task.tags
    task.tags = [tag for tag in task.tags if tag not in ("P", "p")]
    task.files += paths(title)


def _box(line: str) -> int:
    """The column inside the checkbox of a list item; 0 for any other line."""
    bullet, _, rest = line.replace("\t", " ").lstrip().partition(" ")
    rest = rest.lstrip()
    listed = bullet in ("-", "*", "+") or (bullet[:-1].isdigit() and bullet[-1] in ".)")
    return len(line) - len(rest) + 1 if listed and rest[:4].rstrip() in ("[ ]", "[x]", "[X]") else 0


class _Reader:
    def __init__(self) -> None:
        self.tasks: list[Task] = []
        self.doubts: list[tuple[int, str]] = []
        self.number = 0
        self.headings: list[tuple[int, str, str]] = []  # level, text and phase number of those around this line
        self.section = 0  # the line of the last heading
        self.columns: dict[str, int] | None = None  # of the table that this line is in
        self.width = 0
        self.owner: Task | None = None  # the task whose body this line is in
        self.depth = 0  # the owner's heading level, or its indent
        self.body: list[str] = []
        self.points: list[str] = []  # of the owner's definition of done
        self.needs: list[str] = []  # its `Depends:` lines
        self.in_files = False
        self.plain: dict[Task, int] = {}  # checkboxes with neither id nor marker, and their sections
        self.lists: set[int] = set()  # the sections with checkboxes that are surely tasks

    def read(self, lines: list[str]) -> list[Task]:
        for line, shown in visible(lines):
            self.number += 1
            line = line.rstrip()
            if not (shown and self._starts_something(line)) and self.owner:
                self.body.append(line)
                if shown:
                    self._detail(self.owner, line)
        self._close()
        # Beside real tasks, a list of plain checkboxes holds acceptance criteria or the like.
        checklist = all(task.box and not task.id for task in self.tasks)
        tasks = [task for task in self.tasks if checklist or task not in self.plain or self.plain[task] in self.lists]
        for count, task in enumerate(tasks, 1):
            task.id = task.id or f"#{count}"
            task.files = list(dict.fromkeys(task.files))
            if not task.marker and not task.in_table and (marker := markers.against(task.title, task.state)):
                doubt = f"words follow the marker {marker!r}, so task {task.id} counts as {task.state}"
                self.doubts.append((task.line, doubt))
        self.doubts.sort()
        return tasks

    def _starts_something(self, line: str) -> bool:
        text = line.lstrip()
        indent = len(line) - len(text)
        level = len(text) - len(text.lstrip("#"))
        if level and indent < 4 and text[level : level + 1] in (" ", "\t"):
            self.columns = None
            return self._heading(line, level, indent + level)
        if self.owner and self.owner.box and text and indent <= self.depth:
            self._close()
        if box := _box(line):
            return self._checkbox(line, box, indent)
        if "|" in text:
            return self._row(line)
        if text:
            self.columns = None
        return False

    def _close(self) -> None:
        if self.owner:
            self.owner.body = "\n".join(self.body).strip("\n")
            self.owner.definition_of_done = "\n".join(self.points).lstrip("\n")
            self.owner.depends_text = " ".join([self.owner.depends_text, *self.needs])
        self.owner, self.body, self.points, self.needs, self.in_files = None, [], [], [], False

    def _add(self, task: Task) -> None:
        numbered = [heading for heading in self.headings if heading[2]]
        task.phases = tuple(heading[2] for heading in numbered)
        around = numbered or [heading for heading in self.headings if heading[0] > 1]
        task.phase = around[-1][1] if around else ""
        self.tasks.append(task)

    def _item(self, line: str, start: int) -> tuple[Task, bool]:
        """The heading or list item whose text begins at `start`, and whether it calls itself a task."""
        id, text, called = _split_id(line[start:].strip())
        task = Task(id, "", self.number, "")
        task.column, notes = len(line), ""
        if span := markers.in_line(text):
            offset = len(line) - len(text)
            _mark(task, line, offset + span[0], offset + span[1])
            text, notes = text[: span[0]], text[span[1] :]
            if text[-1:] + notes[:1] in ("``", "[]", "()"):
                text, notes = text[:-1], notes[1:]
            if not text.strip(WRAPPING):
                id, text, called = _split_id(notes.strip())
                task.id, notes = task.id or id, ""
        for part in (notes, text):
            if (at := fold(part).find("depends:")) >= 0:
                task.depends_text = part[at + 8 :].partition("[")[0]
                if part is text:
                    text, notes = text[:at].rstrip("( "), notes + text[at:]
        _describe(task, text.rstrip(" *"), notes)
        return task, called

    def _heading(self, line: str, level: int, start: int) -> bool:
        task, called = self._item(line, start)
        phase = phase_number(line[start:])
        numbered = "." in task.id and line[start:].lstrip().startswith(task.id + ":")
        is_task = not phase and bool(called or numbered or (task.marker and (task.id or level > 2)))
        if self.owner and not self.owner.box and level > self.depth and not is_task:
            return False
        self._close()
        self.section = self.number
        self.headings = [heading for heading in self.headings if heading[0] < level]
        if is_task:
            self._add(task)
            self.owner, self.depth = task, level
        else:
            self.headings.append((level, f"{task.id} {task.title}".strip(), phase))
        return True

    def _checkbox(self, line: str, box: int, indent: int) -> bool:
        task, _ = self._item(line, box + 2)
        if self.owner and not (task.marker and (task.id or self.owner.box)):
            return False
        if not (task.id or task.marker) and self.headings and any(map(fold(self.headings[-1][1]).count, CRITERIA)):
            return False
        self._close()
        task.box = box
        if not task.marker and line[box] != " ":
            task.state = markers.DONE
        if task.id or task.marker:
            self.lists.add(self.section)
        else:
            self.plain[task] = self.section
        self._add(task)
        self.owner, self.depth = task, indent
        return True

    def _row(self, line: str) -> bool:
        row = cells(line)
        if len(row) > self.width:
            row = rejoin_code(row)
        if len(row) < 2 or not line.strip("|-: \t"):
            return False
        id = row[0][1].strip(WRAPPING + "~")
        if not is_id(id):
            roles = [ROLES.get(text.strip(WRAPPING).lower(), "") for _, text in row]
            if self.columns is None or "status" in roles:
                self.columns, self.width = {role: at for at, role in enumerate(roles) if role}, len(row)
                return False
        columns = self.columns or {}
        expected = columns.get("status", len(row) - 1)
        # Stray pipes move the Status cell, so in a row of another width it is the last that opens with a marker.
        exact = "status" in columns and len(row) == self.width
        places = [expected] if exact else range(len(row) - 1, 0 if "status" in columns else len(row) - 2, -1)
        spans = ((at, markers.in_cell(row[at][1])) for at in places)
        status, span = next((found for found in spans if found[1]), (expected, None))
        id = id if is_id(id) else _split_id(id + ":")[0] or id
        named = is_id(id) or ("id" in columns and "status" in columns)
        blank = exact and is_id(id) and ("depends" in columns or "done" in columns)
        if not span and "status" in columns and is_id(id) and (cell := row[status if exact else -1][1].strip(" \t-")):
            outcome = "counts as todo" if blank else "is left out"
            self.doubts.append((self.number, f"the status {cell!r} is not recognised, so task {id} {outcome}"))
        if not (named if span else blank):
            return False
        values = [text.strip().replace("\\|", "|") for _, text in row]
        task = Task(id if _is_key(id) else "", "", self.number, "")
        task.in_table, task.column = True, row[status][0]
        if span:
            _mark(task, line, task.column + span[0], task.column + span[1])
        fields = {role: values[at] for role, at in columns.items() if at < len(row)}
        if not exact and "depends" in columns:
            fields["depends"] = values[min(max(columns["depends"] + status - expected, 0), len(row) - 1)]
            if columns.get("done") == 2 and status > expected:
                fields["done"] = " | ".join(values[2 : status - 1])
        _describe(task, fields.get("title", values[1] if task.id and status > 1 else values[0]))
        task.definition_of_done, task.depends_text = fields.get("done", ""), fields.get("depends", "")
        task.files += paths(fields.get("files", ""), listed=True)
        task.body = " | ".join(values[1:status])
        self._close()
        self._add(task)
        return True

    def _detail(self, task: Task, line: str) -> None:
        """Take what a line of a task's body says of it."""
        text = line.strip()
        bullet = text[:2].replace("\t", " ") in ("- ", "* ", "+ ")
        box = _box(line)
        content = line[box + 2 :].strip() if box else text[2:] if bullet else text
        label, colon, value = content.partition(":")
        role = ROLES.get(label.strip(WRAPPING).lower(), "") if colon else ""
        if text and (box or not bullet or role):
            self.in_files = role == "files"
        listed = self.in_files and colon and "`" in value
        task.files += paths(value.partition(" (")[0], listed=True) if listed else paths(content)
        if role == "depends":
            self.needs.append(value)
        elif role == "done" or ((bullet or box) and not self.in_files):
            self.points.append(value.lstrip("* ") if role == "done" else content)
