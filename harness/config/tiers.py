"""The model tiers: their defaults, and the check of `modelSelection.tierMapping`."""

from __future__ import annotations

import re
from typing import Any

from harness.config.source import Source
from harness.config.spelling import spelled
from harness.formats.toml import Place

RANGE, CHAIN = "scoreRange", "fallbackModels"
SESSION_MODEL = "ANTHROPIC_MODEL"
# All that the Agent tool's `model` takes, cheapest first, each with the variable that redefines it.
ALIASES = {alias: f"ANTHROPIC_DEFAULT_{alias.upper()}_MODEL" for alias in ("haiku", "sonnet", "opus", "fable")}
MODEL_NAME = r"[A-Za-z0-9][A-Za-z0-9_.:/@\[\]+-]{0,299}"


def _tier(low: int, high: int, *aliases: str) -> dict[str, Any]:
    variables = [*(ALIASES[alias] for alias in aliases), SESSION_MODEL]
    return {RANGE: [low, high], CHAIN: [*(f"env:{name}" for name in variables), aliases[0]]}


TIERS = {
    "fast": _tier(0, 2, "haiku"),
    "balanced": _tier(3, 4, "sonnet"),
    "quality": _tier(5, 6, "opus"),
    "powerful": _tier(7, 999, "fable", "opus"),
}


def checked(file: Source, place: Place, mapping: Any) -> dict[str, Any] | None:
    """The valid fields, by `tier.field`, so that layers can override one at a time. The rest is rejected."""
    if not isinstance(mapping, dict):
        file.reject(place, f"must be a table of tiers: {', '.join(TIERS)}")
        return None
    valid: dict[str, Any] = {}
    for given, fields in mapping.items():
        if not (tier := spelled(given, TIERS)):
            file.reject_unknown((*place, given), "tier", given, TIERS)
        elif not isinstance(fields, dict):
            file.reject((*place, given), f"must be a table with {RANGE} or {CHAIN}")
        else:
            _add_fields(valid, tier, fields, file, (*place, given))
    return valid


def _add_fields(valid: dict[str, Any], tier: str, fields: dict[str, Any], file: Source, place: Place) -> None:
    for name, value in fields.items():
        field = spelled(name, (RANGE, CHAIN))
        if not field:
            file.reject_unknown((*place, name), "key", name, (RANGE, CHAIN))
        elif fault := _range_fault(value, valid) if field == RANGE else _chain_fault(value):
            file.reject((*place, name), fault)
        else:
            valid[f"{tier}.{field}"] = value


def _range_fault(value: Any, valid: dict[str, Any]) -> str:
    if not isinstance(value, list) or list(map(type, value)) != [int, int] or not 0 <= value[0] <= value[1]:
        return "must be the lowest and the highest score, such as [3, 4]"
    for name, other in valid.items():
        if name.endswith(RANGE) and value[0] <= other[1] and other[0] <= value[1]:
            return f"overlaps {name}, which is {other}"
    return ""


def _chain_fault(value: Any) -> str:
    if not isinstance(value, list) or not value or not all(isinstance(model, str) for model in value):
        return 'must be a list of one or more models, such as ["env:ANTHROPIC_MODEL", "sonnet"]'
    for model in value:
        # A variable's value is printed, so a repository's file must not be able to name one that holds a key.
        if model.lower().startswith("env:"):
            if not re.fullmatch(r"(?ai)env:(\w+_)?MODEL(_NAME|_ID)?", model):
                return f"{model[:60]!r} must name a variable that ends in _MODEL, _MODEL_NAME or _MODEL_ID"
        elif not re.fullmatch(MODEL_NAME, model):
            return f"{model[:60]!r} is not a model's name"
    return ""
