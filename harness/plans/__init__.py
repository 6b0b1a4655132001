"""The one plan model, for Plans.md and superpowers plans, and which plan a branch has."""

CODE_PATHS = ".claude/code-paths"


def is_plans_file(name: str) -> bool:
    """Whether the name is Plans.md, in whatever letter case."""
    return name.lower() == "plans.md"
