"""The metrics as tables, which the Markdown and the HTML page share."""

from __future__ import annotations

from typing import Any, NamedTuple

from harness.retro.metrics import TOKENS, Metrics
from harness.text.display import markdown_text, printable

OUTCOMES = ("calls", "failed", "misuse", "rejected", "blocked", "unanswered")
COUNTS = ("prompts", "skills", "commands", "compactions", "permission_prompts")


class Table(NamedTuple):
    title: str
    head: list[str]
    rows: list[list[Any]]


def label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def tables(metrics: Metrics) -> list[Table]:
    """Those that have rows."""

    def keyed(title: str, first: str, rows: Metrics, columns: tuple[str, ...]) -> Table:
        cells = [[name, *(row.get(column, 0) for column in columns)] for name, row in rows.items()]
        return Table(title, [first, *map(label, columns)], cells)

    def listed(name: str, columns: tuple[str, ...]) -> Table:
        cells = [[row[column] for column in columns] for row in metrics.get(name, [])]
        return Table(label(name), [*map(label, columns)], cells)

    stops = {
        rule: {**row, "next": ", ".join(f"{what}: {count}" for what, count in row["next"].items())}
        for rule, row in metrics["stops"].items()
    }
    change, compared = metrics.get("change", {}), ("before", "now", "change")
    totals = change.get("totals") or {name: {"count": count} for name, count in metrics["totals"].items()}
    found = [
        keyed("Totals", "What", {label(name): row for name, row in totals.items()}, compared if change else ("count",)),
        keyed("Tokens by model", "Model", metrics["models"], ("replies", *TOKENS)),
        keyed("Tools", "Tool", metrics["tools"], OUTCOMES),
        listed("repeated_failures", ("count", "command", "error")),
        keyed("Stops", "Rule", stops, ("count", "next")),
        keyed("Change in stops", "Rule", change.get("stops", {}), compared),
        keyed("Hook time", "Event", metrics["hooks"], ("runs", "ms", "median_ms", "max_ms")),
        *(Table(label(name), ["Name", "Count"], [list(pair) for pair in metrics[name].items()]) for name in COUNTS),
        listed("corrections", ("time", "session", "kind", "tool", "text")),
        Table("Skipped", ["What", "Count"], [[label(name), n] for name, n in metrics["skipped"].items() if n]),
    ]
    return [table for table in found if table.rows]


def shown(cell: object) -> str:
    return f"{cell:,}" if isinstance(cell, int) else printable(" ".join(str(cell).split()))


def markdown(metrics: Metrics) -> str:
    lines = ["# Session metrics" + (f" since {metrics['since']}" if metrics["since"] else "")]
    for table in tables(metrics):
        rule = ["---:" if isinstance(cell, int) else "---" for cell in table.rows[0]]
        rows = [table.head, rule, *([markdown_text(shown(cell)) for cell in row] for row in table.rows)]
        lines += ["", f"## {table.title}", "", *(f"| {' | '.join(row)} |" for row in rows)]
    return "\n".join(lines) + "\n"
