"""The one plan model, for Plans.md and superpowers plans, and which plan a branch has."""

CODE_PATHS = ".claude/code-paths"
