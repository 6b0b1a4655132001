"""Markdown to tasks, in one pass. Tables, checkboxes and headings may be mixed."""

from __future__ import annotations

import posix

from harness import UserError
from harness.base import disk
from harness.formats.saved_text import SavedText
from harness.plans import is_plans_file, markers, progress
from harness.plans.items import read_item
from harness.plans.markers import fold
from harness.plans.model import Plan, Task
from harness.plans.references import phase_number
from harness.plans.tables import Row, Table, role_of
from harness.plans.text import heading_level, line_end, paths, visible, without_noise

MAX_BYTES = 1 << 26
CRITERIA = ("acceptance", "criteria", "definition of done", "受入", "受け入れ", "完了条件", "完成基準", "验收")


def read_plan(path: str, root: str = "") -> Plan:
    """The plan in the file `path`. `root` is its work tree, if the caller knows that."""
    path = str(path)
    if disk.kind(path, follow=True) != disk.FILE:
        raise UserError(f"There is no plan file at {path}.")
    return parse(plan_text(path), path if path[0] == "/" else disk.join(posix.getcwd(), path), root)


def plan_text(path: str) -> str:
    return saved_plan(path).text


def saved_plan(path: str) -> SavedText:
    data = disk.read_bytes(path, MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise UserError(f"{path} is over {MAX_BYTES >> 20} MB. Move finished work to another file.")
    return SavedText(data, path)


def parse(text: str, path: str, root: str = "") -> Plan:
    """The plan in `text`. A task's columns count in its line `without_noise`."""
    reader = _Reader()
    spaced = without_noise(text).replace("\xa0", " ").replace("\u3000", " ")  # one for one, which moves no column
    tasks = reader.read(spaced.split(line_end(text)))
    if is_plans_file(disk.name(path)) or any(task.marker or task.box or task.in_table for task in tasks):
        plan = Plan(path, tasks, text=text)
        plan.doubts = reader.doubts
        return plan
    progress_path = progress.path_for(path, root)
    states = progress.states(disk.read_text(progress_path))
    for task in tasks:
        task.state = states.get(task.id.lower(), task.state)
    return Plan(path, tasks, progress_path, text)


def _heads_a_task(task: Task, text: str, level: int) -> bool:
    """Whether a heading that does not call itself a task is one, by its number or its marker."""
    is_numbered = "." in task.id and text.lstrip().startswith(task.id + ":")
    return is_numbered or bool(task.marker and (task.id or level > 2))


def _box(line: str) -> int:
    """The column inside the checkbox of a list item; 0 for any other line."""
    bullet, _, rest = line.replace("\t", " ").lstrip().partition(" ")
    rest = rest.lstrip()
    listed = bullet in ("-", "*", "+") or (bullet[:-1].isdigit() and bullet[-1] in ".)")
    return len(line) - len(rest) + 1 if listed and rest[:4].rstrip() in ("[ ]", "[x]", "[X]") else 0


class _Heading:
    def __init__(self, level: int, text: str, phase: str) -> None:
        self.level = level
        self.text = text
        self.phase = phase  # its number, if the heading names a phase


class _Reader:
    def __init__(self) -> None:
        self.tasks: list[Task] = []
        self.doubts: list[tuple[int, str]] = []
        self.number = 0
        self.headings: list[_Heading] = []  # those around this line
        self.section = 0  # the line of the last heading
        self.table = Table(None, 0)  # the one that this line is in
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
        tasks = self._real_tasks()
        for count, task in enumerate(tasks, 1):
            self._finish(task, count)
        self.doubts.sort()
        return tasks

    def _real_tasks(self) -> list[Task]:
        """Beside real tasks, a list of plain checkboxes holds acceptance criteria or the like, and is left out."""
        if all(task.box and not task.id for task in self.tasks):
            return self.tasks
        return [task for task in self.tasks if task not in self.plain or self.plain[task] in self.lists]

    def _finish(self, task: Task, count: int) -> None:
        task.id = task.id or f"#{count}"
        task.files = list(dict.fromkeys(task.files))
        if not task.marker and not task.in_table and (marker := markers.against(task.title, task.state)):
            doubt = f"words follow the marker {marker!r}, so task {task.id} counts as {task.state}"
            self.doubts.append((task.line, doubt))

    def _starts_something(self, line: str) -> bool:
        text = line.lstrip()
        indent = len(line) - len(text)
        if level := heading_level(line):
            self.table = Table(None, self.table.width)
            return self._heading(line, level, indent + level)
        if self.owner and self.owner.box and text and indent <= self.depth:
            self._close()
        if box := _box(line):
            return self._checkbox(line, box, indent)
        if "|" in text:
            return self._row(line)
        if text:
            self.table = Table(None, self.table.width)
        return False

    def _close(self) -> None:
        if self.owner:
            self.owner.body = "\n".join(self.body).strip("\n")
            self.owner.definition_of_done = "\n".join(self.points).lstrip("\n")
            self.owner.depends_text = " ".join([self.owner.depends_text, *self.needs])
        self.owner, self.body, self.points, self.needs, self.in_files = None, [], [], [], False

    def _add(self, task: Task) -> None:
        numbered = [heading for heading in self.headings if heading.phase]
        task.phases = tuple(heading.phase for heading in numbered)
        around = numbered or [heading for heading in self.headings if heading.level > 1]
        task.phase = around[-1].text if around else ""
        self.tasks.append(task)

    def _heading(self, line: str, level: int, start: int) -> bool:
        task, called = read_item(line, start, self.number)
        phase = phase_number(line[start:])
        is_task = not phase and (called or _heads_a_task(task, line[start:], level))
        if self.owner and not self.owner.box and level > self.depth and not is_task:
            return False
        self._close()
        self.section = self.number
        self.headings = [heading for heading in self.headings if heading.level < level]
        if is_task:
            self._add(task)
            self.owner, self.depth = task, level
        else:
            self.headings.append(_Heading(level, f"{task.id} {task.title}".strip(), phase))
        return True

    def _checkbox(self, line: str, box: int, indent: int) -> bool:
        task, _ = read_item(line, box + 2, self.number)
        if self._is_only_a_point(task):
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

    def _is_only_a_point(self, checkbox: Task) -> bool:
        """Whether a checkbox belongs to the task above it, or to a list of criteria."""
        if self.owner and not (checkbox.marker and (checkbox.id or self.owner.box)):
            return True
        is_plain = not (checkbox.id or checkbox.marker)
        return is_plain and bool(self.headings) and any(map(fold(self.headings[-1].text).count, CRITERIA))

    def _row(self, line: str) -> bool:
        row = Row(line, self.table)
        if row.is_rule:
            return False
        if heading := row.as_heading():
            self.table = heading
            return False
        if doubt := row.doubt():
            self.doubts.append((self.number, doubt))
        if not row.is_task:
            return False
        self._close()
        self._add(row.task(self.number))
        return True

    def _detail(self, task: Task, line: str) -> None:
        """Take what a line of a task's body says of it."""
        detail = _Detail(line)
        if detail.role or detail.ends_list:
            self.in_files = detail.role == "files"
        task.files += detail.paths(self.in_files)
        if detail.role == "depends":
            self.needs.append(detail.value)
        elif detail.role == "effort":
            task.effort_text = task.effort_text or detail.value.strip("* ")
        elif detail.role == "done":
            self.points.append(detail.value.lstrip("* "))
        elif detail.is_item and not self.in_files:
            self.points.append(detail.content)


class _Detail:
    """A line of a task's body. It has a `role` and a `value` if it reads like `Depends: 2.1`."""

    def __init__(self, line: str) -> None:
        text, box = line.strip(), _box(line)
        has_bullet = text[:2].replace("\t", " ") in ("- ", "* ", "+ ")
        self.content = line[box + 2 :].strip() if box else text[2:] if has_bullet else text
        self.is_item = has_bullet or bool(box)
        self.ends_list = bool(text) and (bool(box) or not has_bullet)  # of the files under a `Files:` line
        label, colon, self.value = self.content.partition(":")
        self.role = role_of(label) if colon else ""

    def paths(self, in_files: bool) -> list[str]:
        if in_files and "`" in self.value:
            return paths(self.value.partition(" (")[0], listed=True)
        return paths(self.content)
