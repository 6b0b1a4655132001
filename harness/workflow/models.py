"""A score's tier and model, and how the client is made to start a worker on it."""

from __future__ import annotations

import json
import re
from pathlib import Path

from harness import KIT, UserError
from harness.base import disk
from harness.base.atomic import write_atomic
from harness.base.pins import agent_name
from harness.base.store import digest
from harness.clients import default_client
from harness.config.tiers import ALIASES, CHAIN, MODEL_NAME, RANGE, SESSION_MODEL, TIERS
from harness.workflow import GENERATED, WORKER
from harness.workspace import Workspace


class Models:
    def __init__(self, workspace: Workspace, root: str) -> None:
        self.workspace, self.env = workspace, workspace.env
        config = workspace.config(root)
        self.enabled = not config.is_off("modelSelection.enabled")
        self.given = config.values.get("modelSelection.tierMapping", {})

    def tier(self, stated: int, raised: int) -> str:
        """The strongest tier from the stated score up to the raised one, so that no fact lowers it."""
        return max(map(self._nearest, range(stated, raised + 1)), key=list(TIERS).index)

    def _nearest(self, score: int) -> str:
        """The tier whose range is nearest to the score. A range that the user set wins over a default one."""

        def distance(tier: str) -> tuple[int, bool]:
            low, high = self.given.get(f"{tier}.{RANGE}", TIERS[tier][RANGE])
            return max(low - score, score - high, 0), f"{tier}.{RANGE}" not in self.given

        return min(TIERS, key=distance)

    def model(self, tier: str) -> str:
        """The first link of the chain that has a value. Empty keeps the session's model."""
        for link in self.given.get(f"{tier}.{CHAIN}", TIERS[tier][CHAIN]) if self.enabled else ():
            name: str = self.env.get(link[4:], "").strip() if link.lower().startswith("env:") else link
            if name.lower() in (*ALIASES, "inherit"):
                return name.lower() if name.lower() in ALIASES else ""
            if name and not re.fullmatch(MODEL_NAME, name):
                raise UserError(f"The variable {link[4:]} does not hold a model's name. Correct it, or unset it.")
            if name:
                return name
        return ""

    def how_to_start(self, name: str) -> str:
        """How to start a worker on this model. The Agent tool takes only aliases, so any other gets an agent file."""
        for alias, variable in ALIASES.items():
            if name in (alias, self.env.get(variable, "").strip()):
                return f"`subagent_type: {agent_name(WORKER)}` and `model: {alias}`"
        otherwise = (
            f"use `{agent_name(WORKER)}`, which inherits the session's model"
            if name == self.env.get(SESSION_MODEL, "").strip()
            else "start no other in its place: ask the user to restart with `claude --continue`, which loads it"
        )
        return f"`subagent_type: {self._define(name)}` and no `model` (if the client lacks that type, {otherwise})"

    def _define(self, name: str) -> str:
        kind = f"{WORKER}-{digest(name)[-8:]}"
        body = disk.read_text(f"{KIT}/agents/{WORKER}.md").split("---\n", 2)[2]
        head = f"name: {kind}\n{GENERATED}\nmodel: {json.dumps(name)}"
        path = f"{default_client().folder(self.workspace)}/agents/{kind}.md"
        text = f"---\n{head}\n---\n{body}"
        if disk.read_text(path) != text:
            write_atomic(Path(path), text.encode())
        return kind
