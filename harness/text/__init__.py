"""Text without secrets, without private parts, and safe to show."""
