"""Checks that were weakened in CI, lint, type and coverage settings."""

from __future__ import annotations

import re

CHECK = r"\b(?:pytest|tests?|jest|vitest|mocha|tox|lint|eslint|ruff|mypy|tsc|clippy|vet|check|verify)\b"
WEAKENINGS = {
    "a step may now fail": r"(?:continue-?on-?error|allow_failure|soft_fail|ignoreFailures"
    r"|testFailureIgnore)\W{1,5}true"
    rf"|{CHECK}.{{0,200}}\|\| *(?:true|:|exit 0)|--exit-zero|\bset \+e",
    "a step no longer runs": r"\bif: *(?:\$\{\{ *)?false\b|-DskipTests|<skipTests>true",
    "a step now runs after a failure": r"\bif: *(?:\$\{\{ *)?always\(\)",
    "tests are now left out": r"--deselect|--passWithNoTests|testPathIgnorePatterns",
    "a lint or type check was switched off": r"(?:ignore_errors|disable-all)\W{1,5}true"
    r"|(?:strict\w{0,20}|noImplicit\w{1,9}|disallow_\w{1,30}|check_untyped_defs)\W{1,5}false|: *\[?[\"']off[\"']"
    r"|= *\"allow\"",
}
THRESHOLD = (
    r"\b(fail[-_]under(?:-lines)?|branches|functions|lines|statements|minimum|threshold-total|target)"
    r"[\"' =:>]{1,6}(\d{1,3}(?:\.\d+)?)(?![\w.])"
)


def weakenings(old: str, new: str) -> list[str]:
    old, new = (re.sub(r"(?m)(?:^|[ \t])(?:#|//).*", "", text) for text in (old, new))
    found = [
        what
        for what, pattern in WEAKENINGS.items()
        if len(re.findall(pattern, new, re.I)) > len(re.findall(pattern, old, re.I))
        # A new step that uploads logs or cleans up rightly runs always.
        and ("always" not in pattern or _steps(new) <= _steps(old))
    ]
    return found + _weakened_thresholds(_thresholds(old), _thresholds(new))


def _weakened_thresholds(before: dict[str, list[float]], after: dict[str, list[float]]) -> list[str]:
    found = []
    for name, values in before.items():
        now = after.get(name, [])
        if len(now) == len(values) and any(one < other for one, other in zip(now, values)):
            found.append(f"the coverage threshold `{name}` was lowered")
        elif name.startswith("fail") and not after:
            found.append(f"the coverage threshold `{name}` was removed")
    return found


def _steps(text: str) -> int:
    return text.count("run:") + text.count("uses:")


def _thresholds(text: str) -> dict[str, list[float]]:
    found: dict[str, list[float]] = {}
    for name, value in re.findall(THRESHOLD, text):
        found.setdefault(name.replace("-", "_"), []).append(float(value))
    return {name: sorted(values) for name, values in found.items()}
