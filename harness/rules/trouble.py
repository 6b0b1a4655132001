"""What the guard says about a call that it cannot read."""

from harness.rules.model import ASK, Rule, actions

UNJUDGED = Rule(
    id="unjudged",
    subject="Calls that cannot be judged: PowerShell, and input past the limits",
    verdict=ASK,
    check=actions("unreadable"),
    why="What this call would do is not known.",
    instead="Use the Bash tool, and split a very large call into smaller ones.",
    stops=("(" * 200 + "ls" + " )" * 200,),
    passes=("( " * 100 + "ls" + " )" * 100,),
)

KINDS = "unreadable"
RULES = [UNJUDGED]
