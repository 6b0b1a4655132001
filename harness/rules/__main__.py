"""Write what follows from the rule modules: the index in __init__.py, and the manual's table."""

from __future__ import annotations

import importlib
import re
from pathlib import Path

from harness import rules
from harness.files import write_atomic
from harness.rules.model import Rule

FOLDER = Path(__file__).parent


def generated() -> dict[Path, str]:
    """Each file as it should be."""
    names = sorted(path.stem for path in FOLDER.glob("[a-z]*.py"))
    ordered = dict.fromkeys([*(name for name in rules.MODULES if name in names), *names])
    loaded = {name: importlib.import_module(f"{rules.__name__}.{name}") for name in ordered}
    modules = {name: module for name, module in loaded.items() if hasattr(module, "RULES")}
    index = "".join(f'    "{name}": " {module.KINDS} ",\n' for name, module in modules.items())
    records = sorted((rule for module in modules.values() for rule in module.RULES), key=_place)
    table = "".join(f"| {rule.id} | {rule.subject} | {rule.verdict} | {rule.note} |\n" for rule in records)
    return dict(
        [
            _filled(FOLDER / "__init__.py", "MODULES = {\n", r"    .*\n", index),
            _filled(FOLDER.parents[1] / "docs/guardrails.md", "| Notes |\n|---|---|---|---|\n", r"\|.*\n", table),
        ]
    )


def _place(rule: Rule) -> tuple[bool, str]:
    return not rule.id.startswith("R"), rule.id


def _filled(path: Path, opening: str, row: str, rows: str) -> tuple[Path, str]:
    before, rest = path.read_text("utf-8").split(opening)
    return path, before + opening + rows + re.sub(f"^(?:{row})*", "", rest)


if __name__ == "__main__":
    for target, text in generated().items():
        write_atomic(target, text.encode())
