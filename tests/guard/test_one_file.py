"""A new program or rule is one file: the indexes follow by themselves, in a checkout and once it is installed."""

import json
import shutil

from support import KIT

PROGRAM = """
from harness.guard.effects.programs import program

@program("fleetctl")
def fleetctl(call):
    if call.args == ["sink"]:
        call.act("fleet", "sink the fleet")
"""
RULE = """
from harness.guard.rules.model import DENY, Rule, actions

KINDS = "fleet"
RULES = [Rule("R99", "The fleet", DENY, actions("fleet"), "Ships cost money.")]
"""


def test_a_new_program_and_a_new_rule(fresh):
    checkout = fresh.path("tmp") / "checkout"
    shutil.copytree(KIT, checkout, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests"))
    fresh.write(checkout, {"harness/guard/effects/programs/fleet.py": PROGRAM, "harness/guard/rules/fleet.py": RULE})
    fresh.run("bash install.sh", checkout)
    for cli in (checkout / "bin/harness", "~/.local/bin/harness"):
        assert json.loads(fresh.run(f"{cli} explain 'fleetctl sink' --json", "feature"))["rule"] == "R99"
    payload = json.dumps({"tool_name": "Bash", "tool_input": {"command": "fleetctl sink"}})
    fresh.write("tmp", {"payload": payload})
    said = fresh.run("HARNESS_WARM=0 ~/.claude/hooks/harness.sh pre-tool <{tmp}/payload 2>&1 || echo $?", "feature")
    assert "BLOCKED [R99]: `fleetctl` would sink the fleet." in said
    assert said.endswith("2\n")
