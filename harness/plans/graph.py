"""A plan's dependencies as a Mermaid flowchart."""

from __future__ import annotations

from harness.plans.model import Plan


def _text(label: str) -> str:
    """Punctuation as entity codes, so that no title is read as Mermaid, Markdown or HTML."""
    return "".join(letter if letter.isalnum() or letter in " .,-/" else f"#{ord(letter)};" for letter in label)


def mermaid(plan: Plan) -> str:
    plan.check_listable()
    lines = ["flowchart TD"]
    lines += [f'  t{task.line}["{_text(task.label())} ({task.state})"]' for task in plan.tasks]
    lines += [f"  t{plan.task(id).line} --> t{task.line}" for task in plan.tasks for id in task.depends]
    return "\n".join(lines)
