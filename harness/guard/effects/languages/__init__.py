"""What code in other languages does: inline Python and JavaScript, SQL, and task files."""
