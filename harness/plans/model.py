"""A plan and its tasks."""

from __future__ import annotations

from harness import UserError
from harness.base import disk
from harness.plans.markers import BLOCKED, FINISHED, SPELLINGS, TODO, WIP
from harness.plans.references import Index, check_links


class Task:
    def __init__(self, id: str, title: str, line: int, phase: str) -> None:
        self.id = id  # `#3` for the third task, if the file gives it none
        self.title = title
        self.line = line  # from 1
        self.phase = phase  # the heading that it stands under
        self.phases: tuple[str, ...] = ()  # the numbers of all the phases around it
        self.state = TODO
        self.marker = ""  # as the file spells it
        self.column = 0  # where the marker is in its line, or would go
        self.box = 0  # the column inside its checkbox, if it has one
        self.in_table = False
        self.definition_of_done = ""
        self.effort_text = ""  # as the file spells it
        self.depends_text = ""
        self.depends: list[str] = []  # ids, with ranges and phases resolved
        self.unknown_depends: list[str] = []
        self.tags: list[str] = []
        self.files: list[str] = []
        self.body = ""
        self.parallel = False

    @property
    def finished(self) -> bool:
        return self.state in FINISHED

    @property
    def effort(self) -> str:
        """One of `effort.EFFORTS`; empty if the plan states none."""
        from harness.plans.effort import effort_in

        return effort_in(self.effort_text)

    def label(self) -> str:
        from harness.text.display import cut

        return f"{self.id} {cut(self.title, 100)}".strip()


class Plan:
    def __init__(self, path: str, tasks: list[Task], progress_path: str = "", text: str = "") -> None:
        self.path = path
        self.text = text
        self.tasks = tasks
        self.progress_path = progress_path  # only a superpowers plan has one
        self.doubts: list[tuple[int, str]] = []  # the lines whose status was not understood
        self.index = Index(tasks)
        self._waits: dict[int, list[Task]] = {}  # by the identity of a `depends`, which tasks share
        for task in tasks:
            task.depends, task.unknown_depends = self.index.dependencies(task)

    @property
    def design(self) -> str:
        """The agreed design, in Markdown; empty if the plan has none. Each use reads the whole text."""
        from harness.plans.design import design_in

        return design_in(self.text, {task.line for task in self.tasks})

    def open_tasks(self) -> list[Task]:
        return [task for task in self.tasks if not task.finished]

    def waits_for(self, task: Task) -> list[Task]:
        """The unfinished tasks that `task` depends on."""
        key = id(task.depends)
        if key not in self._waits:
            self._waits[key] = [other for other in map(self.task, task.depends) if not other.finished]
        return self._waits[key]

    def check_listable(self) -> None:
        """Before every dependency is printed. Reading costs less, since tasks share their lists."""
        check_links(sum(len(task.depends) for task in self.tasks))

    def next_task(self) -> Task | None:
        """The task in progress, else the first open one that is not blocked and waits for none."""
        tasks = self.open_tasks()
        started = next((task for task in tasks if task.state == WIP), None)
        return started or next((task for task in tasks if task.state != BLOCKED and not self.waits_for(task)), None)

    def task(self, id: str) -> Task:
        position = self.index.position(id)
        if position is None:
            known = f"Its tasks run from {self.tasks[0].id} to {self.tasks[-1].id}" if self.tasks else "It has none"
            raise UserError(f"{self.path} has no task {id!r}. {known}.")
        return self.tasks[position]

    def select(self, wanted: str) -> list[Task]:
        """The tasks named by `2.1`, `3-5`, `Phase 2` or a list, in the plan's order. `all` is the open ones."""
        if wanted.strip().lower() == "all":
            return self.open_tasks()
        positions, unknown = self.index.resolve(wanted)
        if unknown or not positions:
            return [self.task(unknown[0] if unknown else wanted)]
        return [self.tasks[position] for position in sorted(set(positions))]

    def summary(self) -> str:
        """A few lines, however long the plan."""
        name = disk.name(self.path)
        if not self.tasks:
            return f"Plan {name}: no tasks listed."
        states = [task.state for task in self.tasks]
        counts = ", ".join(f"{states.count(state)} {state}" for state in SPELLINGS if state in states)
        lines = [f"Plan {name}: {len(states) - len(self.open_tasks())} of {len(states)} tasks finished ({counts})."]
        lines += [*self._listed("In progress", WIP), *self._listed("Blocked", BLOCKED)]
        if self.doubts:
            lines.append(f"Rows with an unrecognised status: {len(self.doubts)}, from line {self.doubts[0][0]}.")
        following = self.next_task()
        if following and following.state != WIP:
            lines.append(f"Next: {following.label()}")
        return "\n".join(lines)

    def _listed(self, heading: str, state: str) -> list[str]:
        """A line that names the first few tasks in this state, if there are any."""
        from harness.text.counts import first_few

        labels = [task.label() for task in self.tasks if task.state == state]
        return [f"{heading}: {first_few(labels, 3, '; ')}"] if labels else []
