"""The examples of a file's custom rules, judged. A hook never does this, so a wrong example stops no rule."""

from __future__ import annotations

from harness import LimitError
from harness.config.file import ConfigFile
from harness.config.schema import CUSTOM
from harness.guard.effects import command_effects
from harness.guard.rules.custom import custom_rule
from harness.guard.rules.model import JudgedCall
from harness.workspace import Workspace


def check_examples(file: ConfigFile, workspace: Workspace) -> None:
    """Add to the file's errors each example that comes out wrong in the workspace's folder."""
    for index, entry in file.custom.items():
        rule = custom_rule({**entry, "root": ""})
        for kind, wrong in (("stops", "does not match"), ("passes", "matches")):
            for number, command in enumerate(entry[kind]):
                place = (CUSTOM, index, kind, number)
                try:
                    if any(rule.check(JudgedCall(command_effects(command, workspace), workspace))) != (kind == "stops"):
                        file.reject(place, f"the rule {rule.id} {wrong} `{command}`")
                except LimitError as error:
                    file.reject(place, f"this example cannot be judged: {error}")
