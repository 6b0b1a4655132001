"""Text without secrets, without private parts, and safe to show."""

ELLIPSIS = "…"  # stands where something was left out
