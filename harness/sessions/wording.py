"""A save in words."""

from __future__ import annotations

import time

from harness.sessions.save_store import Save


def clip(text: str, limit: int) -> str:
    """Shorten the text in its middle: a long message often ends with what it asks for."""
    return text if len(text) <= limit else f"{text[: limit * 2 // 3]} […] {text[-(limit // 3) :]}"


def some(names: list[str], limit: int, between: str = ", ") -> str:
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return between.join(clip(name, 120) for name in names[:limit]) + more


def dated(save: Save) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(save.time))


def title(save: Save) -> str:
    return clip(" ".join(save.subject.split()), 90)


def offer(save: Save, cli: str) -> str:
    where = f" on {save.branch}" if save.branch else ""
    return (
        f'Unfinished session from {dated(save)}{where}: "{title(save)}"\n'
        f"To pick it up, if the user wants to: {cli} session restore {save.id}"
    )


def handover(save: Save, cli: str) -> str:
    """The hand-over: most important first, and short enough to leave room in the session-start budget."""
    older, latest = save.instructions[:-1], save.instructions[-1:]
    said = [clip(text, 300) for text in older] + latest
    parts = {
        "Note": clip(save.note, 400),
        "Goal": save.goal,
        "The user's latest instructions, oldest first": "".join("\n- " + text.replace("\n", "\n  ") for text in said),
        "Open todos": "\n- " + some(save.todos, 12, "\n- ") if save.todos else "",
        "The plan's next task": save.next_task,
        "Last test": save.last_test,
        "Branch": save.branch,
        "Commit": save.commit[:10],
        "Uncommitted files": clip(some(list(save.uncommitted), 20), 700),
        "Files touched, latest first": clip(some(save.files, 20), 700),
        "The agent's last words": save.last_reply,
        "The whole conversation": f"{cli} session restore {save.id} --full",
    }
    lines = [f"{name}:{text}" if text.startswith("\n") else f"{name}: {text}" for name, text in parts.items() if text]
    return "\n".join([f"# Hand-over {save.id}, saved {dated(save)} ({save.reason})", *lines])
