"""The development process: small tasks, plans, work, review and release."""
