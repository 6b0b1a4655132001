"""A save in words. Whatever came from the session is on one line after a label, or in a list or a quotation."""

from __future__ import annotations

from typing import Sequence

from harness.base import times
from harness.clients.user_words import NOT_THE_USER
from harness.sessions.clipping import clip, fitting, some
from harness.sessions.save_store import Save
from harness.text.inert import inert

LEANS = 150  # characters in a request that may make no sense without what came before
ROOM = 7500  # of the 10,000 characters that a session's start may add


def dated(save: Save) -> str:
    return times.minute(save.time)


def title(save: Save) -> str:
    return clip(" ".join(save.subject.split()), 90)


def offer(save: Save, root: str, cli: str) -> str:
    where = f" on {_line(save.branch)}" if save.branch else ""
    if save.root != root:
        where += f", in the work tree {_line(save.root)}"
    return (
        f'Unfinished session from {dated(save)}{where}: "{_line(title(save))}"\n'
        f"To pick it up, if the user wants to: {cli} session restore {save.id}"
    )


def handover(save: Save, cli: str) -> str:
    """The hand-over, most important first. Where it is too long, the longest parts lose their last lines."""
    parts = [
        f"# Hand-over {save.id}, saved {dated(save)} ({_line(save.reason)})",
        _labelled("Note", clip(save.note, 400)),
        *_task_and_plan(save, cli),
        _listed("The user's standing instructions and decisions", _standing(save)),
        _listed("Open todos", save.todos[:12]),
        _labelled("The plan file's next task", save.next_task),
        _labelled("Last test", save.last_test),
        *_replies(save),
        _listed("Earlier requests, oldest first", _earlier(save)),
        *_tree(save),
        f"The whole conversation: {cli} session restore {save.id} --full",
    ]
    return _fitted([part.split("\n") for part in parts if part])


def _task_and_plan(save: Save, cli: str) -> list[str]:
    follow_ups = [clip(text, 400) for text in save.follow_ups]
    since = _listed("The user then said" if save.task or save.plan_title else "The user said", follow_ups)
    task = _quoted("Task in hand", save.task)
    if not save.plan_title:
        return [task, since]
    heading = "Plan proposed, not approved" if save.plan_state == "proposed" else "Plan approved before that"
    if not task and save.plan_state != "proposed":
        heading = "Task in hand, an approved plan"
    plan = _labelled(heading, save.plan_title)
    plan += f"\nExcerpts follow. To read it whole: {cli} session show {save.id} --plan"
    plan += _quotation(save.plan_outline)
    return [task, since, plan] if task else [plan, since]


def _standing(save: Save) -> list[str]:
    """Those that are not shown anyway. If there are too many, the first and the latest."""
    shown = "\n".join([save.task, *save.follow_ups])
    rules = [rule for rule in save.standing if rule not in shown]
    first = fitting(rules, 500)
    return first + fitting(rules[len(first) :][::-1], 1000)[::-1]


def _earlier(save: Save) -> list[str]:
    """The request that opened the session and, for a short task, the two before it, less what was pasted into them."""
    shown = ("", save.task, *save.follow_ups, *save.standing)
    latest = [text for text in save.instructions if text not in shown][-2:] if len(save.task) < LEANS else []
    return [clip(_typed(text), 300) for text in (save.goal, *latest) if text not in shown]


def _typed(message: str) -> str:
    """Its lines that are not indented. A pasted message of the client's would pass for a new one."""
    lines = [line.strip() for line in message.splitlines() if not line.startswith((" ", "\t"))]
    return " ".join(line for line in lines if not line.lstrip("⎿⏺●> ").startswith(NOT_THE_USER))


def _replies(save: Save) -> list[str]:
    when, reply = "", save.last_reply
    if save.reply_is_older:  # a short request leans on it, and a long one hardly does
        when, reply = ", from before that task", clip(reply, 1200 if len(save.task) < LEANS else 450)
    label = "The agent ended its turn with" if save.is_answered else "The agent was still at work, and last said"
    if save.is_answered and not save.last_words:
        return [_quoted(label, save.last_reply)]
    is_quoted = any(save.last_words in text for text in save.follow_ups)
    return [
        _quoted(f"The agent's last long reply{when}", reply),
        "" if is_quoted else _labelled(label, save.last_words),
    ]


def _tree(save: Save) -> list[str]:
    edited = set(save.files)
    files = [f"{name}*" if name in save.uncommitted else name for name in save.files]
    marked = " (* uncommitted)" if edited.intersection(save.uncommitted) else ""
    others = [name for name in save.uncommitted if name not in edited]
    return [
        _labelled(f"Files edited, latest first{marked}", some(files, 30, room=1200)),
        _labelled("Other uncommitted files" if files else "Uncommitted files", some(others, 20, room=500)),
        _labelled("Committed in the session", "; ".join(save.commits[-3:])),
        _labelled("Branch", _branch(save)),
    ]


def _branch(save: Save) -> str:
    branch = f"{save.branch or 'none'}, at {save.commit[:10]}" if save.commit else save.branch
    return f"{branch}, with nothing uncommitted" if branch and not save.uncommitted else branch


def _line(text: str) -> str:
    return inert(text, 2000)


def _labelled(label: str, text: str) -> str:
    return f"{label}: {_line(text)}" if text else ""


def _listed(label: str, texts: Sequence[str]) -> str:
    return "\n- ".join([f"{label}:", *map(_line, texts)]) if texts else ""


def _quoted(label: str, text: str) -> str:
    return f"{label}:{_quotation(text)}" if "\n" in text else _labelled(label, text)


def _quotation(text: str) -> str:
    lines = [(len(line) - len(line.lstrip(" ")), _line(line)) for line in text.splitlines()]
    return "".join(f"\n> {' ' * min(indent, 4)}{line}" for indent, line in lines if line)


def _fitted(parts: list[list[str]]) -> str:
    def size(lines: list[str]) -> int:
        return sum(len(line) + 1 for line in lines)

    while sum(map(size, parts)) > ROOM and (long := [part for part in parts if len(part) > 3]):
        max(long, key=size)[-2:] = ["[…]"]
    return "\n".join(line for part in parts for line in part)
