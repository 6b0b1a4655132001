"""The user's say in a verdict, and the record of it."""
