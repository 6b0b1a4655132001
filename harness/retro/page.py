"""The metrics as one HTML page, which loads nothing and runs no script."""

from __future__ import annotations

from datetime import date
from html import escape

from harness.retro.metrics import Metrics
from harness.retro.page_tables import LINES, NO_LINES, Table, findings, label, lines_to_add, shown, tables

PLOTS = ("tokens", "stops", "corrections", "failures")
LEFT, TOP, WIDTH, HEIGHT, MOST_BARS = 48, 10, 400, 120, 90
HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Retro</title>
<style>
:root { color-scheme: light dark; --page: #fff; --ink: #1f2328; --soft: #59636e; --line: #d1d9e0; --bar: #0969da }
@media (prefers-color-scheme: dark) {
  :root { --page: #0d1117; --ink: #e6edf3; --soft: #9198a1; --line: #3d444d; --bar: #4493f8 }
}
body { background: var(--page); color: var(--ink); font: 15px/1.45 system-ui, sans-serif;
  max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h2 { font-size: 1.05rem; margin: 1.6rem 0 .4rem } p, th { color: var(--soft) } section { overflow-x: auto }
.plots { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr)); gap: 0 2rem }
rect { fill: var(--bar) } line { stroke: var(--line) } text { fill: var(--soft); font-size: 12px }
table { border-collapse: collapse } td { overflow-wrap: break-word; max-width: 26rem }
th, td { padding: .25rem .7rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top }
.number { text-align: right; font-variant-numeric: tabular-nums }
pre { white-space: pre-wrap; overflow-wrap: anywhere; user-select: all; margin: 0; padding: .8rem 1rem;
  border: 1px solid var(--line); border-left: 4px solid var(--bar); border-radius: 4px }
summary { cursor: pointer; padding: .35rem 0 } details { overflow-x: auto } .day { white-space: nowrap }
</style>
<h1>Retro</h1>
"""


def page(metrics: Metrics) -> str:
    days = metrics["days"]
    sessions = f"Sessions: {metrics['totals']['sessions']:,}"
    period = f"{sessions}, from {min(days)} to {max(days)}" if days else "No sessions in this period."
    lines = f"<pre>{escape(lines_to_add(metrics))}</pre>" if metrics["claude_md"] else f"<p>{NO_LINES}</p>"
    lead = "\n".join(f"<section><h2>{table.title}</h2>{_table(table)}</section>" for table in findings(metrics))
    plots = "".join(_plot(name, {day: counts[name] for day, counts in days.items()}) for name in PLOTS if days)
    counts = "\n".join(
        f"<details><summary>{table.title}</summary>{_table(table)}</details>" for table in tables(metrics)
    )
    return (
        f"{HEAD}<p>{period}</p>\n<section><h2>{LINES}</h2>{lines}</section>\n{lead}\n"
        f'<div class="plots">{plots}</div>\n<h2>Counts</h2>\n{counts}\n</html>\n'
    )


def _plot(name: str, days: dict[str, int]) -> str:
    """Bars on a true time axis: quiet days leave a gap, and a long period has several days to a bar."""
    first, last = (date.fromisoformat(day).toordinal() for day in (min(days), max(days)))
    step = (last - first) // MOST_BARS + 1
    bars = [0] * ((last - first) // step + 1)
    for day, count in days.items():
        bars[(date.fromisoformat(day).toordinal() - first) // step] += count
    top, slot, floor = max(2, max(bars) + max(bars) % 2), WIDTH / len(bars), TOP + HEIGHT
    parts = []
    for value in (0, top // 2, top):
        y = floor - HEIGHT * value / top
        parts.append(f'<line x1="{LEFT}" x2="{LEFT + WIDTH}" y1="{y:.1f}" y2="{y:.1f}"/>')
        parts.append(f'<text x="{LEFT - 6}" y="{y + 4:.1f}" text-anchor="end">{_short(value)}</text>')
    for number, count in enumerate(bars):
        if count:
            height, width = max(1.0, HEIGHT * count / top), min(slot * 0.8, 40)
            x, start = LEFT + slot * (number + 0.5) - width / 2, date.fromordinal(first + number * step)
            box = f'x="{x:.1f}" y="{floor - height:.1f}" width="{width:.1f}" height="{height:.1f}"'
            parts.append(f"<rect {box}><title>{start}: {count:,}</title></rect>")
    parts.append(f'<text x="{LEFT}" y="{floor + 18}">{min(days)}</text>')
    parts.append(f'<text x="{LEFT + WIDTH}" y="{floor + 18}" text-anchor="end">{max(days)}</text>')
    title = f"{label(name)} per {'day' if step == 1 else f'{step} days'}"
    frame = f'viewBox="0 0 {LEFT + WIDTH} {floor + 24}" role="img" aria-label="{title}"'
    return f"<section><h2>{title}</h2><svg {frame}>{''.join(parts)}</svg></section>"


def _short(value: int) -> str:
    units = ((10**9, "B"), (10**6, "M"), (1000, "k"))
    return next((f"{value / size:.3g}{unit}" for size, unit in units if value >= size * 0.9995), str(value))


def _table(table: Table) -> str:
    styles = [' class="number"' if isinstance(cell, int) else "" for cell in table.rows[0]]
    if table.head[-1] == "Last":
        styles[-1] = ' class="day"'

    def row(tag: str, cells: list[str]) -> str:
        inner = "".join(f"<{tag}{style}>{escape(shown(cell))}</{tag}>" for cell, style in zip(cells, styles))
        return f"<tr>{inner}</tr>\n"

    body = "".join(row("td", cells) for cells in table.rows)
    note = table.note and f"<p>{table.note}</p>"
    return f"{note}<table>{row('th', table.head)}{body}</table>"
